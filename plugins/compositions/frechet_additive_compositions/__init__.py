"""Shares of a whole, as spaces for frechet-additive."""

from ._aitchison import Aitchison
from ._composition import Composition

__all__ = ["Aitchison", "Composition"]
