"""The objective Σ w d²(x, y) of several rows of weights, and its gradient."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np

from ..._threads import one_by_one
from ...geometry import Geometry
from ...protocol import Array, Mask
from .state import SCALARS, State, weighted_sums
from .tangents import Tangents

BLOCK_FLOATS = 2**17  # logarithms held at once: they stay in the cache
MIN_PAIRS = 16  # among which the work on a large base point is shared
BLOCKS_AT_ONCE = 32
THREADED_FLOATS = 2**20  # in the logarithms of one pass: less does not repay starting threads
NEGLIGIBLE = 1e-13  # a weight below this share of the largest moves a mean by rounding only
JITTER = 4 * np.finfo(float).eps


class Problem:
    """Working points (n, ...) and weights (k, n), in a geometry with ``log`` and ``exp``."""

    def __init__(self, geometry: Geometry, points: Array, weights: Array) -> None:
        self.geometry, self.points, self.weights = geometry, points, weights
        self.random = np.random.default_rng(0)
        self.tangents = Tangents(geometry, points, self.random)

    def select(self, rows: Array) -> Self:
        """Return the problem of some of the rows."""
        return type(self)(self.geometry, self.points, self.weights[rows])

    @cached_property
    def signed(self) -> Mask:
        """The rows that have a negative weight."""
        return np.asarray(self.weights.min(axis=1) < 0)

    @cached_property
    def convex(self) -> Mask:
        """The rows whose only stationary point is known to be the minimum."""
        unique = getattr(self.geometry.space, "unique_means", False)
        return np.asarray(self.geometry.linear | (unique & ~self.signed))

    @cached_property
    def depths(self) -> Array:
        """How far each row's points lie from the space's boundary, on average."""
        sizes = np.abs(self.weights)
        depths = sizes @ self.geometry.space.boundary_distance(self.points)
        return np.asarray(depths / sizes.sum(axis=1))

    def rough_start(self) -> Array:
        """Return one point (1, ...) among the data, from which all rows can start."""
        pooled = np.abs(self.weights).sum(axis=0)
        if hasattr(self.geometry.space, "rough_mean") and not self.geometry.linear:
            rough = self.geometry.space.rough_mean(self.points, pooled / pooled.sum())
            return np.asarray(rough)[None]
        return self.points[[pooled.argmax()]]

    def evaluate(self, bases: Array, rows: Array | None = None) -> State:
        """Return each row's state at its base. Rows that share one base share the work."""
        rows = np.arange(len(self.weights)) if rows is None else rows
        if len(bases) < len(rows) or self._support is None:
            sums = self.sums(bases, self.weights[rows])
        else:
            sums = self.sums(bases, *(table[rows] for table in self._support))
        return self.state(bases, sums)

    def state(self, bases: Array, sums: Array) -> State:
        """Return the state that a table of ``weighted_sums`` describes."""
        objective, spread, extent = sums[:, :SCALARS].T
        descent = sums[:, SCALARS:]
        bases = np.broadcast_to(bases, (len(sums), *self.geometry.shape)).copy()
        return State(
            bases, objective, descent, self.tangents.norm(bases, descent, extent), spread, extent
        )

    def improve(
        self, steps: Array, state: State, rows: Array, tolerance: float
    ) -> tuple[Array, Array]:
        """Return the best known steps from the latest state, and bounds on the norms they reach."""
        return steps, np.full(len(rows), np.inf)

    def attempt(self, state: State, steps: Array, rows: Array | None = None) -> State:
        """Evaluate after a step. A row whose step leaves the space gets an infinite objective."""
        rows = np.arange(len(self.weights)) if rows is None else rows
        try:
            reached = self.evaluate(self.tangents.move(state.point, steps), rows)
        except ValueError, ArithmeticError:
            reached = state[np.arange(len(rows))]
            reached.objective[:] = np.inf
            for half in np.array_split(np.arange(len(rows)), 2) if len(rows) > 1 else ():
                reached[half] = self.attempt(state[half], steps[half], rows[half])
        reached.objective[~np.isfinite(reached.objective + reached.norm)] = np.inf
        return reached

    def sums(self, bases: Array, weights: Array, columns: Array | None = None) -> Array:
        """Return the ``weighted_sums`` of weights on ``points[columns]``, block by block."""
        count, width = weights.shape
        pairs = max(BLOCK_FLOATS // math.prod(self.geometry.shape), MIN_PAIRS)
        height = count if len(bases) == 1 else max(1, pairs // width)
        tops, lefts = range(0, count, height), range(0, width, pairs)

        def block_sums(corner: tuple[int, int]) -> Array:
            rows, part = slice(corner[0], corner[0] + height), slice(corner[1], corner[1] + pairs)
            own, points = (
                bases[rows, None],
                self.points[part if columns is None else columns[rows, part]],
            )
            distances = None if self.tangents.isometric else self.geometry.distance(own, points)
            return weighted_sums(self.geometry.log(own, points), distances, weights[rows, part])

        corners = list(product(tops, lefts))
        totals: dict[int, Array] = {}
        # A batch at a time, because the sums of one block can be as large as its logarithms.
        for first in range(0, len(corners), BLOCKS_AT_ONCE):
            batch = corners[first : first + BLOCKS_AT_ONCE]
            for (top, _), table in zip(
                batch, self.each(block_sums, batch, len(bases) * width), strict=True
            ):
                totals[top] = totals.get(top, 0) + table
        return np.concatenate(list(totals.values()))

    def each[Item, Result](
        self, task: Callable[[Item], Result], blocks: Sequence[Item], pairs: int
    ) -> list[Result]:
        """Run a task on blocks: side by side, if they hold enough ``pairs`` of base and point."""
        if pairs * math.prod(self.geometry.shape) < THREADED_FLOATS:
            return one_by_one(task, blocks)
        return self.geometry.each(task, blocks)

    @cached_property
    def counts(self) -> Mask:
        """The weights that are not negligible."""
        sizes = np.abs(self.weights)
        return np.asarray(sizes > NEGLIGIBLE * sizes.max(axis=1, keepdims=True))

    @cached_property
    def _support(self) -> tuple[Array, Array] | None:
        """Each row's weights that count and their columns, if skipping the others pays."""
        width = self.counts.sum(axis=1).max()
        if width > 0.9 * len(self.points):
            return None
        columns = np.argsort(~self.counts, axis=1, kind="stable")[:, :width]
        return np.take_along_axis(self.weights, columns, axis=1), columns

    def rounding(self, state: State, rows: Array | None = None) -> Array:
        """Return how much the gradient changes when the last bits of the point do.

        No solver can bring the gradient norm below this, whatever its tolerance.
        """
        jittered = state.point * (1 + JITTER * self.random.normal(size=self.geometry.shape))
        try:
            change = self.evaluate(jittered, rows).descent - state.descent
            size = self.tangents.norm(
                state.point, self.tangents.project(state.point, change), state.extent
            )
        except ValueError, ArithmeticError:
            return np.zeros(len(jittered))
        return np.nan_to_num(size, posinf=0)

    def distances(self, bases: Array) -> Array:
        """Return the distances (bases, n) to all points."""
        height = max(1, BLOCK_FLOATS // self.points.size)
        blocks = (bases[top : top + height, None] for top in range(0, len(bases), height))
        return np.concatenate([self.geometry.distance(block, self.points) for block in blocks])
