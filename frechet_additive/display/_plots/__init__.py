"""Figures of effects, transports and residuals."""
