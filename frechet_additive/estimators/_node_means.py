"""One term's Fréchet regression, at its nodes."""

from typing import Any

import numpy as np

from ..errors import NoFrechetMeanError
from ..geometry import Geometry
from ..means import signed_means
from ..protocol import Array
from ..smoothers import NodeSmoother

NODES_AT_ONCE = 32


def node_means(
    geometry: Geometry, smoother: NodeSmoother, points: Array, solver: Any, start: Array
) -> Array:
    """Return the signed Fréchet mean of ``points`` at each node, from guesses ``start``.

    A node whose signed mean does not exist, as can happen at the edge of the data, takes the
    mean under its positive weights alone: a local average in place of a local line.
    """
    if geometry.linear and solver == "auto":
        return geometry.project(geometry.from_chart(smoother.average(geometry.to_chart(points))))
    means = np.broadcast_to(start, (len(smoother.matrix), *geometry.shape)).copy()
    for first in range(0, len(means), NODES_AT_ONCE):
        block = slice(first, first + NODES_AT_ONCE)
        weights = smoother.weights(block)
        found, solved = signed_means(geometry, points, weights, solver, means[block])
        if not solved.all():
            positive = np.maximum(weights[~solved], 0)
            found[~solved], solved = signed_means(
                geometry, points, positive / positive.sum(axis=1)[:, None], solver
            )
        if not solved.all():
            raise NoFrechetMeanError(
                "The partial residuals have no Fréchet mean near some predictor values. Use "
                "refine=True, which needs no such means."
            )
        means[block] = found
    return geometry.project(means)
