"""The objective Σ w d²(x, y) of several rows of weights, and the calculus that solvers need."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self, cast

import numpy as np

from ..geometry import Geometry, TangentGeometry, frame_at
from ..protocol import Array, Mask

BLOCK_FLOATS = 2**17  # logarithms held at once: they stay in the cache
MIN_PAIRS = 16  # among which the work on a large base point is shared
NEGLIGIBLE = 1e-13  # a weight below this share of the largest moves a mean by rounding only
NEARLY_SETTLED = (
    1e-4  # the gradient, as a share of the spread, below which the objective is quadratic
)
WALL = 1e-3  # how much nearer to the boundary than its data and its next step a stuck row lies
PROBE = 1e-3  # the share of the data's extent at which the metric is measured
SCALARS = 3  # columns of a table of weighted sums that come before the descent
JITTER = 4 * np.finfo(float).eps


@dataclass
class State:
    """Where k rows stand."""

    point: Array
    objective: Array
    descent: Array
    """Σ w log(point, y), of shape (k, D): minus the gradient of half the objective."""
    norm: Array
    """The length of ``descent`` in the metric."""
    spread: Array
    """Σ |w| d(point, y), which bounds ``norm``. Tolerances are shares of it."""
    extent: Array
    """The same sum over the Euclidean lengths of the logarithms."""

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(*(field[rows] for field in vars(self).values()))

    def __setitem__(self, rows: Array, other: Self) -> None:
        for field, new in zip(vars(self).values(), vars(other).values(), strict=True):
            field[rows] = new


class Problem:
    """Working points (n, ...) and weights (k, n), in a geometry with ``log`` and ``exp``."""

    def __init__(self, geometry: Geometry, points: Array, weights: Array) -> None:
        self.geometry, self.points, self.weights = geometry, points, weights
        self.isometric = geometry.linear or getattr(geometry.space, "isometric_log", False)
        self.projects = self.isometric or hasattr(geometry.space, "to_tangent")
        self.random = np.random.default_rng(0)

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
    def _depths(self) -> Array:
        """How far each row's points lie from the boundary, on average."""
        sizes = np.abs(self.weights)
        depths = sizes @ self.geometry.space.boundary_distance(self.points)
        return np.asarray(depths / sizes.sum(axis=1))

    def at_wall(self, state: State, rows: Array) -> Mask:
        """Tell which rows are far nearer to the boundary than their data, yet still pulled."""
        if not (len(rows) and hasattr(self.geometry.space, "boundary_distance")):
            return np.zeros(len(rows), dtype=bool)
        depths = self.geometry.space.boundary_distance(state.point)
        limits = WALL * np.minimum(state.norm, self._depths[rows])
        return np.asarray(self.signed[rows] & (depths < limits))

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
        return State(bases, objective, descent, self.norm(bases, descent, extent), spread, extent)

    def improve(
        self, steps: Array, state: State, rows: Array, tolerance: float
    ) -> tuple[Array, Array]:
        """Return the best known steps from the latest state, and bounds on the norms they reach."""
        return steps, np.full(len(rows), np.inf)

    def attempt(self, state: State, steps: Array, rows: Array | None = None) -> State:
        """Evaluate after a step. A row whose step leaves the space gets an infinite objective."""
        rows = np.arange(len(self.weights)) if rows is None else rows
        try:
            reached = self.evaluate(self.move(state.point, steps), rows)
        except (ValueError, ArithmeticError):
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
        blocks = []
        for top in range(0, count, height):
            rows = slice(top, top + height)
            parts = [slice(left, left + pairs) for left in range(0, width, pairs)]
            terms = (
                self._terms(
                    bases[rows, None],
                    self.points[part if columns is None else columns[rows, part]],
                    weights[rows, part],
                )
                for part in parts
            )
            blocks.append(sum(terms, start=np.zeros(())))
        return np.concatenate(blocks)

    def _terms(self, bases: Array, points: Array, weights: Array) -> Array:
        distances = None if self.isometric else self.geometry.distance(bases, points)
        return weighted_sums(self.geometry.log(bases, points), distances, weights)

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
            size = self.norm(state.point, self.tangent(state.point, change), state.extent)
        except (ValueError, ArithmeticError):
            return np.zeros(len(jittered))
        return np.nan_to_num(size, posinf=0)

    def move(self, bases: Array, vectors: Array) -> Array:
        """Return the points that tangent vectors reach."""
        return self.geometry.exp(bases, vectors)

    def path(self, bases: Array, targets: Array) -> Array:
        """Undo ``move``."""
        return self.geometry.log(bases, targets)

    def distances(self, bases: Array) -> Array:
        """Return the distances (bases, n) to all points."""
        height = max(1, BLOCK_FLOATS // self.points.size)
        blocks = (bases[top : top + height, None] for top in range(0, len(bases), height))
        return np.concatenate([self.geometry.distance(block, self.points) for block in blocks])

    def norm(self, bases: Array, vectors: Array, extent: Array) -> Array:
        """Return lengths in the metric, found by a short step if coordinates do not give them."""
        lengths = np.asarray(np.linalg.norm(vectors, axis=-1))
        if self.isometric:
            return lengths
        scale = _stretch(lengths, PROBE * extent)
        reached = self.geometry.exp(bases, scale[:, None] * vectors)
        return np.asarray(self.geometry.distance(bases, reached) / scale)

    def inner(self, base: Array, first: Array, second: Array, extent: Array) -> float:
        """Return the inner product of two vectors (1, D), by polarisation if need be."""
        if self.isometric:
            return float(np.vdot(first, second))
        scale = _stretch(np.linalg.norm(second, axis=-1), np.linalg.norm(first, axis=-1))
        diagonals = np.concatenate([first + scale * second, first - scale * second])
        longer, shorter = self.norm(base, diagonals, np.repeat(extent, 2)) ** 2
        return float((longer - shorter) / (4 * scale[0]))

    def tangent(self, bases: Array, arrays: Array) -> Array:
        """Make arrays (k, D) fit for ``move``, if the space says how."""
        if self.isometric or not self.projects:
            return arrays
        geometry = cast(TangentGeometry, self.geometry)
        shaped = arrays.reshape(len(arrays), *geometry.vector_shape)
        if getattr(geometry.space, "batched", False):
            return np.reshape(geometry.space.to_tangent(bases, shaped), arrays.shape)
        return np.reshape(list(map(geometry.space.to_tangent, bases, shaped)), arrays.shape)

    def carry(self, state: State, vector: Array, target: Array) -> Array:
        """Bring a vector (1, D) from the point of a one-row state to a nearby target (1, ...)."""
        if self.projects:
            return self.tangent(target, vector)
        scale = _stretch(np.linalg.norm(vector, axis=-1), state.extent)
        frame = frame_at(self.geometry, state.point[0], self.points)
        return np.asarray(frame.moved(target[0], scale * vector)[1] / scale)

    def random_directions(self, state: State) -> Array:
        """Return tangent vectors of length ``extent`` that share no symmetry of the data."""
        if self.projects:
            draw = self.random.normal(size=state.descent.shape[1])
            vectors = self.tangent(state.point, np.tile(draw, (len(state.point), 1)))
        else:
            some = self.points[self.random.integers(len(self.points), size=16)]
            vectors = self.random.normal(size=16) @ self.geometry.log(state.point[:, None], some)
        return _stretch(np.linalg.norm(vectors, axis=-1), state.extent)[:, None] * vectors


def weighted_sums(logs: Array, distances: Array | None, weights: Array) -> Array:
    """Tabulate objective, spread, extent and descent, from logarithms (k or 1, n, D).

    Without distances, the lengths of the logarithms stand for them.
    """
    lengths = np.sqrt(np.einsum("...i,...i->...", logs, logs))
    distances, sizes = lengths if distances is None else distances, np.abs(weights)
    scalars = [(weights, distances**2), (sizes, distances), (sizes, lengths)]
    descent = weights @ logs[0] if len(logs) == 1 else (weights[:, None] @ logs)[:, 0]
    return np.column_stack([*(np.vecdot(*pair) for pair in scalars), descent])


def _stretch(lengths: Array, wanted: Array) -> Array:
    """Return the factors that give vectors the wanted lengths, and 1 where either is zero."""
    usable = (lengths > 0) & (wanted > 0)
    return np.asarray(np.divide(wanted, lengths, out=np.ones_like(lengths), where=usable))
