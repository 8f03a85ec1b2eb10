"""The additive model, and the sweeps that fit it."""
