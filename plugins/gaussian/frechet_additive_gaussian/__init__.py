"""Multivariate normal laws under the 2-Wasserstein metric, as a space for frechet-additive."""

from ._gaussian import Gaussian
from ._layout import pack, unpack

__all__ = ["Gaussian", "pack", "unpack"]
