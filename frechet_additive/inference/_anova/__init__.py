"""Fréchet analysis of variance."""
