"""One term's Fréchet regression, at its nodes."""

from typing import Any

import numpy as np
from scipy.interpolate import make_interp_spline

from ...errors import NoFrechetMeanError
from ...geometry import Frame
from ...means import signed_means
from ...protocol import Array
from ...smoothers import NodeSmoother, Spline

NODES_AT_ONCE = 32
FIRST_SENSITIVITY = 0.03
STRIDE = 7  # nodes: half a bandwidth
BEND = 5e-4  # of the spread: an offset whose line and cubic differ by more is solved for


class NodeMeans:
    """The signed Fréchet means at one term's nodes, as coordinates, from sweep to sweep.

    A mean is the average of the points' coordinates, plus an offset that curvature causes. The
    offset needs a logarithm for each pair of a node and a row, but moves far less than the
    average does. So it is solved for anew only once it may be further off than the last sweep
    moved the average. When the sweeps converge, they do so at the true means.
    """

    def __init__(self, frame: Frame, smoother: NodeSmoother, solver: Any) -> None:
        self.frame, self.smoother, self.solver = frame, smoother, solver
        self.offset = np.zeros(())
        self.previous = self.anchor = np.zeros(())  # the averages last seen, and last solved at
        self.sensitivity: float | None = None  # the most that the offset has moved with the average

    def __call__(self, points: Array) -> Array:
        """Return the coordinates (nodes, D) of the means of ``points``."""
        frame, geometry = self.frame, self.frame.geometry
        coordinates = frame.coordinates(points)
        average = self.smoother.average(coordinates)
        if geometry.linear and self.solver == "auto":
            return frame.coordinates(geometry.project(frame.points(average)))
        moved, drift = (float(np.linalg.norm(average - x)) for x in (self.previous, self.anchor))
        self.previous = average
        spread = float(np.sqrt(np.vdot(coordinates, coordinates) / len(coordinates)))
        if self.sensitivity is None:  # the first offset comes from the points' own spread
            drift += spread * np.sqrt(len(average))
        if moved < (self.sensitivity or FIRST_SENSITIVITY) * drift:
            offset = self._means(points, average, BEND * spread) - average
            seen = 2 * float(np.linalg.norm(offset - self.offset)) / (drift or 1)
            self.sensitivity = max(seen, self.sensitivity or 0)
            self.offset, self.anchor = offset, average
        return np.asarray(average + self.offset)

    def _means(self, points: Array, average: Array, bend: float) -> Array:
        """Solve at some nodes, and at the others only where the offsets bend between those."""
        means, basis = average + self.offset, self.smoother.nodes.bases[0]
        left = np.ones(len(means), dtype=bool)
        steady = (self.sensitivity or 0) < 1  # not so where data reach round the space
        if steady and isinstance(basis, Spline) and len(means) > 8 * STRIDE:
            places, some = basis.breaks[: len(means)], np.r_[: len(means) - 2 : STRIDE, -1]
            offsets = self._solve(points, some, means[some]) - average[some]
            line, cubic = (make_interp_spline(places[some], offsets, k)(places) for k in (1, 3))
            left = np.linalg.norm(cubic - line, axis=1) > bend
            means = average + np.where(left[:, None], line, cubic)
        if left.any():
            means[left] = self._solve(points, np.flatnonzero(left), means[left])
        return np.asarray(means)

    def _solve(self, points: Array, nodes: Array, guesses: Array) -> Array:
        """Return the coordinates of the means at some nodes.

        A node whose signed mean does not exist, as can happen at the edge of the data, takes the
        mean under its positive weights alone: a local average in place of a local line.
        """
        geometry, means = self.frame.geometry, self.frame.points(guesses)
        for first in range(0, len(means), NODES_AT_ONCE):
            block = slice(first, first + NODES_AT_ONCE)
            weights = self.smoother.weights(nodes[block])
            found, solved = signed_means(geometry, points, weights, self.solver, means[block])
            if not solved.all():
                positive = np.maximum(weights[~solved], 0)
                positive /= positive.sum(axis=1, keepdims=True)
                found[~solved], solved = signed_means(geometry, points, positive, self.solver)
            if not solved.all():
                raise NoFrechetMeanError(
                    "The partial residuals have no Fréchet mean near some predictor values. Use "
                    "refine=True, which needs no such means."
                )
            means[block] = found
        return self.frame.coordinates(geometry.project(means))
