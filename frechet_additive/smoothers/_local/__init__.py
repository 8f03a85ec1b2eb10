"""Local-linear weights, for one term and for all predictors at once, and their bandwidths."""
