"""Rotations, hyperbolic space and the torus, as spaces for frechet-additive, through geomstats."""

from ._hyperbolic import Hyperbolic
from ._rotation import Rotation
from ._torus import Torus, from_angles, to_angles

__all__ = ["Hyperbolic", "Rotation", "Torus", "from_angles", "to_angles"]
