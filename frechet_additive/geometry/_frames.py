"""Coordinates around a base point, in which smoothers can work."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ..protocol import Array
from ._geometry import Geometry

# A vector is carried at this share of its length, where Γ acts on it linearly.
CARRY_SCALE = 1e-3


@dataclass(frozen=True)
class Frame(ABC):
    """Linear coordinates (..., D) for the tangent space at ``base``."""

    geometry: Geometry
    base: Array

    @abstractmethod
    def coordinates(self, points: Array) -> Array:
        """Return the logarithms of points."""

    @abstractmethod
    def points(self, coordinates: Array) -> Array:
        """Return the exponentials of coordinates, without projecting."""


class MovingFrame(Frame):
    """A frame that is true to the geometry at its base, so that vectors can be carried to it."""

    @abstractmethod
    def residuals(self, fitted: Array, observed: Array) -> Array:
        """Bring each step from ``fitted`` to ``observed`` into this frame.

        The result is linear in log_fitted(observed), so it averages to zero where the fit is
        the conditional Fréchet mean. That keeps a fit free of bias on a curved space.
        """

    @abstractmethod
    def moved(self, base: Array, vectors: Array) -> tuple[MovingFrame, Array]:
        """Return the frame at a nearby base, and ``vectors`` (k, D) carried into it."""


@dataclass(frozen=True)
class TangentFrame(MovingFrame):
    """The frame that a geometry's own ``log`` and ``exp`` give."""

    def coordinates(self, points: Array) -> Array:
        return self.geometry.log(self.base, points)

    def points(self, coordinates: Array) -> Array:
        return self.geometry.exp(self.base, coordinates)

    def residuals(self, fitted: Array, observed: Array) -> Array:
        if self.geometry.linear:
            return self.geometry.log(fitted, observed)
        return self.coordinates(self.geometry.transport(fitted, observed, self.base))

    def moved(self, base: Array, vectors: Array) -> tuple[MovingFrame, Array]:
        frame = TangentFrame(self.geometry, base)
        if self.geometry.linear:
            return frame, vectors
        carried = self.geometry.transport(self.base, self.points(CARRY_SCALE * vectors), base)
        return frame, np.asarray(frame.coordinates(carried) / CARRY_SCALE)


@dataclass(frozen=True)
class AmbientFrame(Frame):
    """Coordinates of the vector space around a space, measured from the data's average there.

    They have no cut, so they suit data that spread all round a closed space.
    """

    centre: Array

    @classmethod
    def of(cls, geometry: Geometry, points: Array, weights: Array) -> AmbientFrame:
        """Return the frame of points (n, ...) with weights (n,) that sum to 1."""
        centre = weights @ geometry.embed(points)
        return cls(geometry, geometry.retract(centre), centre)

    def coordinates(self, points: Array) -> Array:
        return np.asarray(self.geometry.embed(points) - self.centre)

    def points(self, coordinates: Array) -> Array:
        return self.geometry.retract(self.centre + coordinates)
