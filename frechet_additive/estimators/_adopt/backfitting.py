"""Transport backfitting: Algorithm 1 of Song and Müller, with their equation numbers."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ...geometry import Frame
from ...means import sample_mean
from ...protocol import Array
from ...smoothers import AdditiveSmoother, Design
from .divergence import check_distance, watching_for_divergence
from .model import AdditiveModel, mean_square_distance
from .node_means import NodeMeans


class Sweep(NamedTuple):
    """The state after one pass over the terms.

    ``settled`` tells that whatever further sweeps could gain is lost in the fit's sampling error.
    """

    model: AdditiveModel
    fitted: Array
    degrees_of_freedom: Array
    settled: bool = False


def backfit(
    sweeps: Iterator[Sweep], frame: Frame, points: Array, weights: Array, tol: float, max_iter: int
) -> tuple[Sweep, list[float], bool]:
    """Sweep until the fit settles. Return it, each sweep's change, and whether it converged."""
    variance = mean_square_distance(frame.geometry, weights, frame.base, points)
    fitted, history = frame.base, []  # line 1
    with watching_for_divergence():
        for sweep in islice(sweeps, max_iter):  # line 2
            history.append(mean_square_distance(frame.geometry, weights, fitted, sweep.fitted))
            fitted = sweep.fitted
            check_distance(history[-1], variance)
            if history[-1] <= tol * variance or sweep.settled:  # line 8
                return sweep, history, True
    return sweep, history, False


def published_sweeps(
    frame: Frame, points: Array, smoother: AdditiveSmoother, solver: Any
) -> Iterator[Sweep]:
    """Yield the sweeps of Algorithm 1, whose base point μ is the sample Fréchet mean."""
    geometry, mean, sample = frame.geometry, frame.base, smoother.sample
    terms = range(len(sample.terms))
    smoothers = [smoother.at_nodes(j) for j in terms]
    regressions = [NodeMeans(frame, one, solver) for one in smoothers]
    design = Design([one.nodes.bases[0] for one in smoothers], sample.X)

    # Line 1: T_j = Γ(centres[j], targets[j], ·) starts at the joint fit in the tangent space.
    targets = [frame.points(smoother.design.times(smoother.coefficients, j)) for j in terms]
    centres = [mean for _ in terms]

    def undo(others: Iterable[int], moved: Array) -> Array:
        for k in others:
            moved = geometry.transport(targets[k], centres[k], moved)
        return moved

    residual = undo(terms, points) if geometry.flat else None
    while True:
        coefficients = []
        for j in terms:  # line 3
            if residual is None:  # equation 10, applied to μ
                partial_residual = geometry.transport(mean, points, undo(reversed(terms[:j]), mean))
                partial_residual = undo(reversed(terms[j + 1 :]), partial_residual)
            else:  # transports that commute can stay undone from one term to the next
                partial_residual = geometry.transport(centres[j], targets[j], residual)

            # Line 4: g_j by local Fréchet regression at the nodes, interpolated to the rows.
            coefficients.append(regressions[j](partial_residual))
            targets[j] = frame.points(smoothers[j].nodes.times(coefficients[j]))
            # Line 5, equation 11.
            centres[j] = sample_mean(geometry, targets[j], sample.weights, solver)
            residual = None if residual is None else undo([j], partial_residual)
        model = AdditiveModel(
            frame, design.bases, np.concatenate(coefficients), np.array(centres), composed=True
        )
        yield Sweep(model, model.predict(design), smoother.degrees_of_freedom)  # line 7
