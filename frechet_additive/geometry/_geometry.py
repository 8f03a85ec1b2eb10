"""The batched operations that means, estimators and inference work with."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._threads import side_by_side
from ..protocol import Array, GeodesicTransportSpace


class Geometry:
    """A space fixed to points of one shape, with every operation batched.

    Operations take *working points*: ``encode`` makes them from users' points and ``decode``
    turns them back. The two differ only in a flat space, which is worked on in its chart.

    Attributes
    ----------
    space : GeodesicTransportSpace
    point_shape, shape : tuple of int
        The shapes of one user's point and of one working point.
    has_log : bool
        Whether ``log`` and ``exp`` exist. Their tangent vectors are always (..., D).
    linear : bool
        Whether one chart makes all geodesics straight, so that means are projected averages.
    flat : bool
        Whether transports are translations of that chart, and so commute.
    constrained : bool
        Whether Γ and signed averages can leave the space, so that ``project`` has work to do.
    """

    has_log = False
    linear = False
    flat = False

    def __init__(self, space: GeodesicTransportSpace, example: Array) -> None:
        self.space: Any = space
        self.point_shape: tuple[int, ...] = example.shape
        self.shape = self.point_shape
        self.constrained = hasattr(space, "project")

    def encode(self, points: Array) -> Array:
        """Turn users' points into working points."""
        return points

    def decode(self, points: Array) -> Array:
        """Turn working points into users' points, within the space's constraints."""
        return self.project(points)

    def distance(self, a: Array, b: Array) -> Array:
        """Return distances, not squared."""
        return self._call(self.space.distance, (), (a, self.shape), (b, self.shape))

    def geodesic(self, a: Array, b: Array, t: ArrayLike) -> Array:
        """Return the points a share ``t`` in [0, 1] of the way from ``a`` to ``b``."""
        arguments = (a, self.shape), (b, self.shape), (np.asarray(t, dtype=float), ())
        return self._call(self.space.geodesic, self.shape, *arguments)

    def transport(self, a: Array, b: Array, c: Array) -> Array:
        """Return Γ(a, b, c)."""
        shape = self.shape
        return self._call(self.space.transport, shape, (a, shape), (b, shape), (c, shape))

    def project(self, points: Array) -> Array:
        """Return the closest working points that meet the space's constraints."""
        if not self.constrained:
            return points
        return self._call(self.space.project, self.shape, (points, self.shape))

    def log(self, base: Array, points: Array) -> Array:
        """Return the tangent vectors (..., D) at ``base`` that reach ``points``."""
        raise TypeError(f"{self.space!r} has no log and exp. Use a method that needs neither.")

    def exp(self, base: Array, vectors: Array) -> Array:
        """Return the points that tangent vectors (..., D) at ``base`` reach."""
        raise TypeError(f"{self.space!r} has no log and exp. Use a method that needs neither.")

    def to_chart(self, points: Array) -> Array:
        """Return the coordinates (..., D) of a ``linear`` geometry, in which means are averages."""
        raise TypeError(f"{self.space!r} has no chart.")

    def from_chart(self, coordinates: Array) -> Array:
        """Undo ``to_chart``, without projecting."""
        raise TypeError(f"{self.space!r} has no chart.")

    @property
    def embedded(self) -> bool:
        """Whether the space's points are vectors of the space around it, by ``retract``."""
        return hasattr(self.space, "retract") and not self.linear

    def embed(self, points: Array) -> Array:
        """Return points as vectors (..., D) of the space around them."""
        return _flatten(points, self.shape)

    def retract(self, vectors: Array) -> Array:
        """Return the points closest to vectors (..., D) of the space around them."""
        arrays = vectors.reshape(vectors.shape[:-1] + self.shape)
        return self._call(self.space.retract, self.shape, (arrays, self.shape))

    def each[Item, Result](
        self, task: Callable[[Item], Result], blocks: Sequence[Item]
    ) -> list[Result]:
        """Run a task on blocks of work: on several cores, if the space is ``thread_safe``."""
        if getattr(self.space, "thread_safe", False):
            return side_by_side(task, blocks)
        return [task(block) for block in blocks]

    def _call(
        self,
        method: Callable[..., Any],
        result: tuple[int, ...],
        *arguments: tuple[Array, tuple[int, ...]],
    ) -> Array:
        """Apply a method to (stack, shape of one item) pairs, item by item if it is not batched."""
        if getattr(self.space, "batched", False):
            return np.asarray(method(*[stack for stack, _ in arguments]), dtype=float)
        leading = np.broadcast_shapes(*(x.shape[: x.ndim - len(item)] for x, item in arguments))
        stacks = [
            np.broadcast_to(x, leading + item).reshape(-1, *item).copy() for x, item in arguments
        ]
        results = [method(*items) for items in zip(*stacks, strict=True)]
        return np.array(results, dtype=float).reshape(leading + result)


class TangentGeometry(Geometry):
    """The geometry of a space that has its own ``log`` and ``exp``."""

    has_log = True

    def __init__(self, space: GeodesicTransportSpace, example: Array) -> None:
        super().__init__(space, example)
        self.vector_shape: tuple[int, ...] = self.shape
        if not getattr(space, "point_shaped_log", False):
            self.vector_shape = np.shape(self.space.log(example, example))

    def log(self, base: Array, points: Array) -> Array:
        vectors = self._call(
            self.space.log, self.vector_shape, (base, self.shape), (points, self.shape)
        )
        return _flatten(vectors, self.vector_shape)

    def exp(self, base: Array, vectors: Array) -> Array:
        vectors = vectors.reshape(vectors.shape[:-1] + self.vector_shape)
        return self._call(
            self.space.exp, self.shape, (base, self.shape), (vectors, self.vector_shape)
        )


class ChartGeometry(Geometry):
    """The geometry of a space with an isometric chart, in which log is a subtraction."""

    has_log = linear = True

    def __init__(self, space: GeodesicTransportSpace, example: Array) -> None:
        super().__init__(space, example)
        self.chart_shape: tuple[int, ...] = np.shape(self.space.to_chart(example))

    def log(self, base: Array, points: Array) -> Array:
        return np.asarray(self.to_chart(points) - self.to_chart(base))

    def exp(self, base: Array, vectors: Array) -> Array:
        return self.from_chart(self.to_chart(base) + vectors)

    def to_chart(self, points: Array) -> Array:
        return self._to_chart(points)

    def from_chart(self, coordinates: Array) -> Array:
        return self._from_chart(coordinates)

    def _to_chart(self, points: Array) -> Array:
        coordinates = self._call(self.space.to_chart, self.chart_shape, (points, self.point_shape))
        return _flatten(coordinates, self.chart_shape)

    def _from_chart(self, vectors: Array) -> Array:
        coordinates = vectors.reshape(vectors.shape[:-1] + self.chart_shape)
        return self._call(self.space.from_chart, self.point_shape, (coordinates, self.chart_shape))


class FlatGeometry(ChartGeometry):
    """The geometry of a flat space, whose working points are its coordinates."""

    flat = True

    def __init__(self, space: GeodesicTransportSpace, example: Array) -> None:
        super().__init__(space, example)
        self.shape = (math.prod(self.chart_shape),)

    def encode(self, points: Array) -> Array:
        return self._to_chart(points)

    def decode(self, points: Array) -> Array:
        points = self._from_chart(points)
        if not self.constrained:
            return points
        return self._call(self.space.project, self.point_shape, (points, self.point_shape))

    def distance(self, a: Array, b: Array) -> Array:
        gap = a - b
        return np.asarray(np.sqrt(np.vecdot(gap, gap)))

    def geodesic(self, a: Array, b: Array, t: ArrayLike) -> Array:
        return np.asarray(a + np.asarray(t)[..., None] * (b - a))

    def transport(self, a: Array, b: Array, c: Array) -> Array:
        return np.asarray(c + (b - a))

    def project(self, points: Array) -> Array:
        return self.encode(self.decode(points)) if self.constrained else points

    def to_chart(self, points: Array) -> Array:
        return points

    def from_chart(self, coordinates: Array) -> Array:
        return coordinates


def _flatten(stack: Array, item: tuple[int, ...]) -> Array:
    return stack.reshape(*stack.shape[: stack.ndim - len(item)], math.prod(item))
