"""Penalised splines: their modes, their smoothing, their rank, and the choice of terms."""
