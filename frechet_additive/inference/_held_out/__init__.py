"""Answers from cross-validation: comparisons, importance and prediction regions."""
