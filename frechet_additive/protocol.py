"""The contract between spaces and everything else: three methods, and optional abilities.

A point is a float64 array. Observations lie on axis 0. A space that sets ``batched = True``
broadcasts its points, and ``t``, over leading axes; any other is called on single points.

No space needs to inherit from these classes: an ability is found by its methods' names.
"""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]
Labels: TypeAlias = Sequence[Any] | None


@runtime_checkable
class GeodesicTransportSpace(Protocol):
    """A geodesic metric space with the transport Γ of Song and Müller's Assumption 1."""

    @abstractmethod
    def distance(self, a: Array, b: Array) -> Array:
        """Return the distance, not squared, between ``a`` and ``b``."""

    @abstractmethod
    def geodesic(self, a: Array, b: Array, t: ArrayLike) -> Array:
        """Return the point a share ``t`` in [0, 1] of the way from ``a`` to ``b``."""

    @abstractmethod
    def transport(self, a: Array, b: Array, c: Array) -> Array:
        """Return Γ(a, b, c): where the move from ``a`` to ``b`` takes ``c``."""


@runtime_checkable
class HasLogExp(Protocol):
    """Tangent vectors, as arrays that may be added and scaled."""

    def log(self, base: Array, point: Array) -> Array:
        """Return the velocity at ``base`` of the geodesic that reaches ``point`` at time 1."""

    def exp(self, base: Array, vector: Array) -> Array:
        """Return the point reached at time 1 by leaving ``base`` with velocity ``vector``."""


@runtime_checkable
class HasChart(Protocol):
    """Coordinates in which distances are Euclidean and geodesics are straight.

    A space also sets ``flat = True`` if Γ(a, b, c) = c + b − a in these coordinates.
    """

    def to_chart(self, points: Array) -> Array:
        """Return the coordinates of points."""

    def from_chart(self, coordinates: Array) -> Array:
        """Undo ``to_chart``, without projecting."""


@runtime_checkable
class HasMean(Protocol):
    """The space's own Fréchet mean."""

    def mean(self, points: Array, weights: Array) -> Array:
        """Return k means of n points, for signed weights (k, n) whose rows sum to 1.

        A mean that does not exist is filled with NaN.
        """


@runtime_checkable
class HasProjection(Protocol):
    """A way back for spaces with constraints, which Γ and signed averages can break."""

    def project(self, points: Array) -> Array:
        """Return the closest points, in the space's own metric, that meet the constraints."""


@runtime_checkable
class HasValidation(Protocol):
    """A test of which arrays are points."""

    def faults(self, points: Array) -> dict[int, str]:
        """Map each invalid row of a finite stack to its cause and remedy.

        The text continues the row's name, as in "is not symmetric. Average it with its
        transpose." A stack of the wrong shape raises ``ValueError``.
        """


@runtime_checkable
class HasRepair(Protocol):
    """A repair of invalid data, for users who ask for one. The fallback is ``project``."""

    def nearest(self, points: Array) -> Array:
        """Return valid points close to a stack of invalid ones."""


@runtime_checkable
class HasAdaptation(Protocol):
    """Parameters that follow from the data."""

    def adapt(self, shape: tuple[int, ...], labels: Labels) -> GeodesicTransportSpace:
        """Return the space for points of this shape, whose last axis has these labels."""


SpaceLike: TypeAlias = str | GeodesicTransportSpace
