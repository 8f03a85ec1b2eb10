"""The default sweeps: backfitting without Algorithm 1's bias, for all terms at once.

Term j's partial residual is its own tangent vector plus the residual log_Ŷ(Y), carried to the
sample mean. That residual averages to zero at the true model on any space, which undoing
transports on a noisy Y does not. It is also the same for every term, so a sweep applies p
transports to each row and not p², and one joint solve replaces the cycle over the terms. Its
average moves the base point.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..geometry import Frame
from ..protocol import Array
from ..smoothers import AdditiveSmoother
from ._backfitting import Sweep
from ._transports import AdditiveModel, row_blocks

STEPS = (1.0, 0.5, 0.2)
# Shares of the fit's sampling variance. A sweep that gains more than RETUNING has outdated the
# choice of smoothing; one that moves the fit by less than NEGLIGIBLE is the last.
RETUNING = 0.25
NEGLIGIBLE = 0.1**2


class _State(NamedTuple):
    """The offset (D,) of the base point from the sample mean, and BᵀWZ of the partial residuals."""

    offset: Array
    cross: Array

    def towards(self, target: "_State", step: float) -> "_State":
        return _State(*(a + step * (b - a) for a, b in zip(self, target, strict=True)))


class _Iterate(NamedTuple):
    """The model of a state, its losses, and the state that a full sweep would lead to."""

    state: _State
    model: AdditiveModel
    fitted: Array
    loss: float
    penalised_loss: float
    target: _State


def refined_sweeps(
    frame: Frame, points: Array, smoother: AdditiveSmoother, cross: Array
) -> Iterator[Sweep]:
    """Yield composed models, from the tangent fit on, for as long as their penalised loss falls."""
    weights = smoother.sample.weights
    # Coordinates need not have the units of distances.
    units = (
        weights
        @ frame.geometry.distance(frame.base, points) ** 2
        / _mean_square(weights, frame.coordinates(points))
    )
    current = _evaluate(frame, points, smoother, _State(np.zeros(cross.shape[1]), cross))
    gain = np.inf
    yield Sweep(current.model, current.fitted, smoother.degrees_of_freedom)
    while True:
        sampling_variance = current.loss * (1 + smoother.degrees_of_freedom.sum()) / len(weights)
        if gain > RETUNING * sampling_variance:
            smoother = smoother.retuned(_partial_residuals(frame, points, smoother, current))
            current = _evaluate(frame, points, smoother, current.state)
        gain = 0.0
        length = _squared_length(smoother, current)
        for step in STEPS:
            if step**2 * length <= NEGLIGIBLE * sampling_variance:
                break
            trial = _evaluate(frame, points, smoother, current.state.towards(current.target, step))
            if trial.penalised_loss < current.penalised_loss:
                gain, current = current.penalised_loss - trial.penalised_loss, trial
                break
            del trial  # as large as the data
        negligible = NEGLIGIBLE * sampling_variance * units
        yield Sweep(current.model, current.fitted, smoother.degrees_of_freedom, negligible)


def _evaluate(frame: Frame, points: Array, smoother: AdditiveSmoother, state: _State) -> _Iterate:
    weights, coefficients = smoother.sample.weights, smoother.solve(state.cross)
    moved, carried = frame.moved(frame.geometry.project(frame.points(state.offset)), coefficients)
    model = AdditiveModel.centred(moved, smoother.design.bases, carried, composed=True)
    fitted = model.predict(smoother.design)
    residuals = np.zeros((len(points), len(state.offset)))
    _add_residuals(frame, fitted, points, residuals)
    explained, loss = smoother.gram @ coefficients, _mean_square(weights, residuals)
    penalty = np.vdot(coefficients, state.cross - explained)  # ⟨f, z − f⟩, for any smoother f = Sz
    target = _State(state.offset + weights @ residuals, explained + smoother.cross(residuals))
    return _Iterate(state, model, fitted, loss, loss + penalty, target)


def _squared_length(smoother: AdditiveSmoother, current: _Iterate) -> float:
    """Return the mean squared change of the tangent vectors that a full step would make."""
    shift, cross = (b - a for a, b in zip(current.state, current.target, strict=True))
    change = smoother.solve(cross)
    return float(shift @ shift + np.vdot(change, smoother.gram @ change))


def _partial_residuals(
    frame: Frame, points: Array, smoother: AdditiveSmoother, current: _Iterate
) -> Array:
    """Return the sum of all terms and the residual, centred."""
    working = smoother.design.times(smoother.solve(current.state.cross))
    _add_residuals(frame, current.fitted, points, working)
    working -= smoother.sample.weights @ working
    return working


def _add_residuals(frame: Frame, fitted: Array, points: Array, total: Array) -> None:
    for rows in row_blocks(*total.shape):
        total[rows] += frame.residuals(fitted[rows], points[rows])


def _mean_square(weights: Array, vectors: Array) -> float:
    return float(weights @ np.vecdot(vectors, vectors))
