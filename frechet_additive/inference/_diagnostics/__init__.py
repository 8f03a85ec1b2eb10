"""Checks of a fitted model against its training data."""
