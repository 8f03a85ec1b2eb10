"""The default sweeps: backfitting without Algorithm 1's bias, for all terms at once.

Term j's partial residual is its own tangent vector plus the residual log_Ŷ(Y), carried to the
sample mean. That residual averages to zero at the true model on any space, which undoing
transports on a noisy Y does not. It is also the same for every term, so a sweep applies p
transports to each row and not p², and one joint solve replaces the cycle over the terms. Its
average moves the base point.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..._blocks import row_batches
from ...geometry import MovingFrame
from ...protocol import Array
from ...smoothers import AdditiveSmoother
from .backfitting import Sweep
from .head_start import head_start
from .model import AdditiveModel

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

    def towards(self, target: _State, step: float) -> _State:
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


def refined_sweeps(
    frame: MovingFrame, points: Array, smoother: AdditiveSmoother
) -> Iterator[Sweep]:
    """Yield composed models, from the tangent fit on, for as long as their penalised loss falls."""
    weights, offset, gain = smoother.sample.weights, np.zeros(smoother.cross.shape[1]), np.inf
    if start := head_start(frame, smoother):
        offset, change = start
        responses = frame.coordinates(points)
        smoother.design.add_times(responses, change)
        smoother, gain = smoother.retuned(responses), 0.0
        del responses  # as large as the data
    current = _evaluate(frame, points, smoother, _State(offset, smoother.cross))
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


def _evaluate(
    frame: MovingFrame, points: Array, smoother: AdditiveSmoother, state: _State
) -> _Iterate:
    weights, coefficients = smoother.sample.weights, smoother.solve(state.cross)
    model = AdditiveModel.about(frame, state.offset, smoother.design.bases, coefficients)
    fitted, design = np.empty_like(points), smoother.design

    def residual_sums(blocks: list[slice]) -> list[Any]:
        """Fit some rows, and return their part of the loss, the mean residual and its BᵀWZ."""
        loss, offset, cross = 0.0, np.zeros_like(state.offset), np.zeros_like(state.cross)
        for rows in blocks:
            fitted[rows] = model.predict_rows(design, rows)
            residuals = frame.residuals(fitted[rows], points[rows])
            loss += weights[rows] @ np.vecdot(residuals, residuals)
            offset += weights[rows] @ residuals
            cross += design.cross(weights, residuals, rows)
        return [loss, offset, cross]

    parts = frame.geometry.each(residual_sums, row_batches(len(points), points[0].size))
    loss, offset, cross = map(sum, zip(*parts, strict=True))
    explained = smoother.gram @ coefficients
    target = _State(state.offset + offset, explained + cross)
    penalty = np.vdot(coefficients, state.cross - explained)  # ⟨f, z − f⟩, for any smoother f = Sz
    return _Iterate(state, coefficients, model, fitted, loss, loss + penalty, target)


def _size(smoother: AdditiveSmoother, coefficients: Array) -> float:
    """Return the mean square of the tangent vectors that coefficients make."""
    return float(np.vdot(coefficients, smoother.gram @ coefficients))


def _partial_residuals(
    frame: MovingFrame, points: Array, smoother: AdditiveSmoother, current: _Iterate
) -> Array:
    """Return the sum of all terms and the residual, centred."""
    working = np.empty((len(points), current.coefficients.shape[1]))
    centre = current.target.offset - current.state.offset  # the terms themselves average to zero

    def fill(blocks: list[slice]) -> None:
        for rows in blocks:
            working[rows] = frame.residuals(current.fitted[rows], points[rows]) - centre
            smoother.design.add_times(working[rows], current.coefficients, rows=rows)

    frame.geometry.each(fill, row_batches(len(points), points[0].size))
    return working
