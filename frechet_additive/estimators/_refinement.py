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

from .._blocks import row_blocks
from ..geometry import Frame
from ..protocol import Array
from ..smoothers import AdditiveSmoother
from ._backfitting import Sweep
from ._transports import AdditiveModel

STEPS = (1.0, 0.3)
# Shares of the fit's sampling variance. A sweep that gains more than RETUNING has outdated the
# choice of smoothing, and one that gains less than LAST_GAIN is the last. A move shorter than
# NEGLIGIBLE is not made.
RETUNING = 0.25
LAST_GAIN = 0.1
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
    coefficients: Array
    model: AdditiveModel
    fitted: Array
    loss: float
    penalised_loss: float
    target: _State


def refined_sweeps(frame: Frame, points: Array, smoother: AdditiveSmoother) -> Iterator[Sweep]:
    """Yield composed models, from the tangent fit on, for as long as their penalised loss falls."""
    weights, cross = smoother.sample.weights, smoother.cross
    current = _evaluate(frame, points, smoother, _State(np.zeros(cross.shape[1]), cross))
    gain = np.inf
    yield Sweep(current.model, current.fitted, smoother.degrees_of_freedom)
    while True:
        sampling_variance = current.loss * (1 + smoother.degrees_of_freedom.sum()) / len(weights)
        shortest = NEGLIGIBLE * sampling_variance
        if gain > RETUNING * sampling_variance:
            smoother = smoother.retuned(_partial_residuals(frame, points, smoother, current))
            if (
                _size(smoother, smoother.solve(current.state.cross) - current.coefficients)
                > shortest
            ):
                current = _evaluate(frame, points, smoother, current.state)
        shift = current.target.offset - current.state.offset
        length = shift @ shift + _size(
            smoother, smoother.solve(current.target.cross) - current.coefficients
        )
        gain = 0.0
        for step in [step for step in STEPS if step**2 * length > shortest]:
            trial = _evaluate(frame, points, smoother, current.state.towards(current.target, step))
            if trial.penalised_loss < current.penalised_loss:
                gain, current = current.penalised_loss - trial.penalised_loss, trial
                break
            del trial  # as large as the data
        settled = bool(gain <= LAST_GAIN * sampling_variance)
        yield Sweep(current.model, current.fitted, smoother.degrees_of_freedom, settled)


def _evaluate(frame: Frame, points: Array, smoother: AdditiveSmoother, state: _State) -> _Iterate:
    weights, coefficients = smoother.sample.weights, smoother.solve(state.cross)
    moved, carried = frame.moved(frame.geometry.project(frame.points(state.offset)), coefficients)
    model = AdditiveModel.centred(moved, smoother.design.bases, carried, composed=True)
    fitted = model.predict(smoother.design)
    explained = smoother.gram @ coefficients
    loss, offset, cross = 0.0, state.offset.copy(), explained.copy()
    for rows in row_blocks(len(points), len(offset)):
        residuals = frame.residuals(fitted[rows], points[rows])
        loss += weights[rows] @ np.vecdot(residuals, residuals)
        offset += weights[rows] @ residuals
        cross += smoother.design.cross(weights, residuals, rows)
    penalty = np.vdot(coefficients, state.cross - explained)  # ⟨f, z − f⟩, for any smoother f = Sz
    return _Iterate(state, coefficients, model, fitted, loss, loss + penalty, _State(offset, cross))


def _size(smoother: AdditiveSmoother, coefficients: Array) -> float:
    """Return the mean square of the tangent vectors that coefficients make."""
    return float(np.vdot(coefficients, smoother.gram @ coefficients))


def _partial_residuals(
    frame: Frame, points: Array, smoother: AdditiveSmoother, current: _Iterate
) -> Array:
    """Return the sum of all terms and the residual, centred."""
    working = smoother.design.times(current.coefficients)
    for rows in row_blocks(*working.shape):
        working[rows] += frame.residuals(current.fitted[rows], points[rows])
    working -= smoother.sample.weights @ working
    return working
