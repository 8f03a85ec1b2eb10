"""Confidence bands for effects and contrasts."""
