"""The contract between spaces and everything else: three methods, and optional abilities.

A point is a float64 array. Observations lie on axis 0. A space that sets ``batched = True``
broadcasts its points, and ``t``, over leading axes; any other is called on single points. One
that sets ``thread_safe = True`` may be called from several threads at once, on large inputs.

No space needs to inherit from these classes: an ability is found by its methods' names.
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[Any]
type Mask = NDArray[np.bool_]
type Labels = Sequence[Any] | None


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
    """Tangent vectors, as arrays that may be added and scaled.

    Three attributes make means faster. ``isometric_log = True`` says that the Euclidean length of a
    logarithm is the distance, and that ``exp`` takes any array of that shape. ``unique_means =
    True`` says that under positive weights the mean is the only stationary point.
    ``point_shaped_log = True`` says that a logarithm has the shape of a point.
    """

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
class HasEasyMeans(Protocol):
    """A fast way to the means of the rows that need no search."""

    def easy_means(self, points: Array, weights: Array, tolerance: float) -> Array:
        """Return what ``mean`` would, to a relative tolerance, and NaN for the rows left over."""


@runtime_checkable
class HasIsometry(Protocol):
    """Another space in disguise, in which means are found."""

    def isometry(
        self,
    ) -> tuple[GeodesicTransportSpace, Callable[[Array], Array], Callable[[Array], Array]]:
        """Return that space, the map of a stack of points into it, and the map back."""


@runtime_checkable
class HasTangentProjection(Protocol):
    """Every tangent direction, so that a solver can leave a saddle in one that the data lack."""

    def to_tangent(self, base: Array, array: Array) -> Array:
        """Project an array, shaped like a logarithm, on the tangent space at ``base``."""


@runtime_checkable
class HasHessian(Protocol):
    """Newton steps for large points. It needs ``isometric_log``, and vectors shaped like points."""

    def log_and_hessian(
        self, base: Array, points: Array
    ) -> tuple[Array, Callable[[Array, Array], Array]]:
        """Return n logarithms, and the map from a vector and weights (n,) to H · vector.

        H is the Hessian at ``base`` of Σ w d² / 2, for weights that sum to 1.
        """


@runtime_checkable
class HasRoughMean(Protocol):
    """A cheap start for the solvers."""

    def rough_mean(self, points: Array, weights: Array) -> Array:
        """Return a point near the mean of n points, for positive weights (n,) that sum to 1."""


@runtime_checkable
class HasBoundary(Protocol):
    """An edge at a finite distance. A mean that reaches it does not exist."""

    def boundary_distance(self, points: Array) -> Array:
        """Return the distance from each point of a stack to the edge."""


@runtime_checkable
class HasOpposite(Protocol):
    """One farthest point, as on a sphere. A negative weight can put a mean exactly there."""

    def opposite(self, points: Array) -> Array:
        """Return the point farthest from each point of a stack."""


@runtime_checkable
class HasDifferentiableDistance(Protocol):
    """Means from pymanopt and autograd, for a space without ``log`` and ``exp``."""

    def pymanopt_manifold(self, shape: tuple[int, ...]) -> Any:
        """Return the pymanopt manifold of points of this shape."""

    def squared_distance(self, a: Array, b: Array) -> Array:
        """Return ``distance(a, b) ** 2``, written with ``autograd.numpy``."""


@runtime_checkable
class HasProjection(Protocol):
    """A way back for spaces with constraints, which Γ and signed averages can break."""

    def project(self, points: Array) -> Array:
        """Return the closest points, in the space's own metric, that meet the constraints."""


@runtime_checkable
class HasRetraction(Protocol):
    """A curved space that lies in a vector space, as a sphere does.

    The additive fit then also tries adding its terms in that vector space.
    """

    def retract(self, arrays: Array) -> Array:
        """Return the points closest to arbitrary arrays of a point's shape."""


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


@dataclass(frozen=True)
class Quantity:
    """Something that can be read off n points, in the field's own units.

    Attributes
    ----------
    name : str
        A noun, such as "correlation". The name "response" stands for the response's own units.
    values : array of shape (n, k)
    labels : sequence
        One for each of the k entries or, for a matrix, for each of its rows.
    layout : {"list", "curve", "quantiles", "plane", "triangle", "pairs"}
        Separate entries; a function of the labels; quantiles at the labels; two coordinates; the
        lower triangle of a matrix, row by row; or that triangle without its diagonal.
    unit : str
    period : float, optional
        The full turn of values that are angles.
    """

    name: str
    values: Array
    labels: Sequence[Any]
    layout: str = "list"
    unit: str = ""
    period: float | None = None

    @classmethod
    def of_entries(cls, name: str, values: Array, labels: Labels) -> Quantity:
        """List vectors (n, k). Without labels, their entries are numbered."""
        return cls(name, values, labels or [f"entry {k}" for k in range(values.shape[1])])

    @classmethod
    def of_matrices(cls, name: str, matrices: Array, labels: Labels, diagonal: bool) -> Quantity:
        """List the lower triangles of matrices (n, m, m), with their diagonals or without."""
        size = matrices.shape[-1]
        values = matrices[:, *np.tril_indices(size, 0 if diagonal else -1)]
        return cls(name, values, labels or range(size), "triangle" if diagonal else "pairs")

    @classmethod
    def of_angles(cls, name: str, degrees: Array, labels: Sequence[Any]) -> Quantity:
        """List angles (n, k), whose changes are taken the shorter way round."""
        return cls(name, degrees, labels, unit="degrees", period=360.0)

    @property
    def cells(self) -> tuple[Array, ...] | None:
        """The row and the column of each entry, if the layout is that of a matrix."""
        offset = {"triangle": 0, "pairs": -1}.get(self.layout)
        return None if offset is None else np.tril_indices(len(self.labels), offset)


@runtime_checkable
class HasDescription(Protocol):
    """Tables and plots in the field's own units. The fallback shows distances, and a map.

    The attribute ``distance_unit`` names the unit of distances: a word, or "response".
    """

    def describe(self, points: Array, labels: Labels) -> list[Quantity]:
        """Return quantities of a stack of points whose last axis has these labels.

        The most telling one comes first. A row of values depends on its own point alone.
        """


type SpaceLike = str | GeodesicTransportSpace
