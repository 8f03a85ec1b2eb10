"""The spread of each group about its Fréchet mean, for many assignments of rows to groups."""

import numpy as np

from ..._compile import compiled
from ...errors import NoFrechetMeanError
from ...geometry import Geometry
from ...means import signed_means
from ...protocol import Array

BLOCK_WEIGHTS = 2**20  # that are held at once


class GroupMoments:
    """The paper's V and σ²: the mean and the variance of the squared distances in each group."""

    def __init__(self, geometry: Geometry, points: Array) -> None:
        self.geometry = geometry
        self._rows = np.ascontiguousarray(geometry.to_chart(points)) if geometry.linear else points

    def __call__(self, codes: Array) -> tuple[Array, Array]:
        """Return V and σ², each (b, k), for b assignments (b, n) with the same group sizes."""
        sizes = np.bincount(codes[0])
        # The groups of all assignments are numbered in one sequence.
        groups = codes + len(sizes) * np.arange(len(codes))[:, None]
        sizes = np.tile(sizes, len(codes))
        squares = (self._in_chart if self.geometry.linear else self._curved)(groups, sizes)
        variances = np.bincount(groups.ravel(), squares.ravel()) / sizes
        sigma2 = np.bincount(groups.ravel(), (squares - variances[groups]).ravel() ** 2) / sizes
        return variances.reshape(len(codes), -1), sigma2.reshape(len(codes), -1)

    def _in_chart(self, groups: Array, sizes: Array) -> Array:
        """Return the squared distances (b, n) where means are averages, at any number of groups."""
        geometry, sums = self.geometry, np.zeros((len(sizes), self._rows.shape[1]))
        _add_to_groups(sums, groups, self._rows)
        means = geometry.to_chart(geometry.project(geometry.from_chart(sums / sizes[:, None])))
        return _squared_gaps(np.ascontiguousarray(means), groups, self._rows)

    def _curved(self, groups: Array, sizes: Array) -> Array:
        """Return the squared distances (b, n) from means that a solver finds."""
        geometry, points, means = self.geometry, self._rows, []
        height, each = max(BLOCK_WEIGHTS // len(points), 1), len(sizes) // len(groups)
        for top in range(0, len(sizes), height):
            block = np.arange(top, min(top + height, len(sizes)))[:, None]
            weights = (groups[block[:, 0] // each] == block) / sizes[block]
            found, solved = signed_means(geometry, points, weights)
            if not solved.all():
                raise NoFrechetMeanError(
                    "The Fréchet mean of a group was not found: its points may be spread too "
                    "evenly to have one. Check the space with fa.testing.check_space, or choose "
                    "another."
                )
            means.append(geometry.project(found))
        return geometry.distance(np.concatenate(means)[groups], points) ** 2


@compiled
def _add_to_groups(sums: Array, groups: Array, rows: Array) -> None:
    for assignment in groups:
        for i in range(len(rows)):
            total, row = sums[assignment[i]], rows[i]
            for d in range(len(row)):
                total[d] += row[d]


@compiled
def _squared_gaps(means: Array, groups: Array, rows: Array) -> Array:
    squares = np.empty(groups.shape)
    for b in range(len(groups)):
        for i in range(len(rows)):
            mean, row, total = means[groups[b, i]], rows[i], 0.0
            for d in range(len(row)):
                total += (row[d] - mean[d]) ** 2
            squares[b, i] = total
    return squares
