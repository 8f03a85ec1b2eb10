"""The default sweeps: backfitting without Algorithm 1's bias, for all terms at once.

Term j's partial residual is its own tangent vector plus the residual log_Ŷ(Y), carried to the
sample mean. That residual averages to zero at the true model on any space, which undoing
transports on a noisy Y does not. It is also the same for every term, so a sweep applies p
transports to each row and not p², and one joint solve replaces the cycle over the terms. Its
average moves the base point.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..geometry import Frame
from ..protocol import Array
from ..smoothers import AdditiveSmoother
from ._backfitting import Sweep
from ._transports import AdditiveModel, row_blocks

STEPS = (1.0, 0.5, 0.2)
# A sweep that moves the fit by under a tenth of its standard error is the last.
NEGLIGIBLE = 0.1**2


@dataclass(frozen=True)
class _Iterate:
    """A model, the ``offset`` of its base point and the ``cross`` products that it came from."""

    offset: Array
    cross: Array
    coefficients: Array
    model: AdditiveModel
    fitted: Array
    residuals: Array
    loss: float
    objective: float


def tangent_model(frame: Frame, smoother: AdditiveSmoother, cross: Array) -> AdditiveModel:
    """Return the additive fit in the tangent space, which is the whole fit if the space is flat."""
    return AdditiveModel.centred(
        frame, smoother.design.bases, smoother.solve(cross), composed=False
    )


def refined_sweeps(
    frame: Frame, points: Array, smoother: AdditiveSmoother, cross: Array
) -> Iterator[Sweep]:
    """Yield composed models, from the tangent fit on, each with a lower penalised loss."""
    weights = smoother.sample.weights
    variance = float(weights @ frame.geometry.distance(frame.base, points) ** 2)

    def evaluate(offset: Array, cross: Array) -> _Iterate:
        coefficients = smoother.solve(cross)
        moved, carried = frame.moved(frame.geometry.project(frame.points(offset)), coefficients)
        model = AdditiveModel.centred(moved, smoother.design.bases, carried, composed=True)
        fitted = model.predict(smoother.design)
        residuals = np.empty((len(points), len(offset)))
        for rows in row_blocks(len(points), len(offset)):
            residuals[rows] = frame.residuals(fitted[rows], points[rows])
        loss = _mean_square(weights, residuals)
        # Any linear smoother f = Sz penalises its fit by ⟨f, z − f⟩.
        penalty = float(np.vdot(coefficients, cross - smoother.gram @ coefficients))
        return _Iterate(offset, cross, coefficients, model, fitted, residuals, loss, loss + penalty)

    current = evaluate(np.zeros(cross.shape[1]), cross)
    spread = _mean_square(weights, frame.coordinates(points))
    tuned_loss = spread - np.vdot(
        current.coefficients, 2 * cross - smoother.gram @ current.coefficients
    )
    yield Sweep(current.model, current.fitted, smoother.degrees_of_freedom)
    while True:
        sampling_share = (1 + smoother.degrees_of_freedom.sum()) / len(weights)
        shift = weights @ current.residuals
        target = smoother.gram @ current.coefficients + smoother.cross(current.residuals)
        if current.loss < (1 - sampling_share) * tuned_loss:
            # The smoothing was chosen for more noise than there turns out to be.
            working = smoother.design.times(current.coefficients)
            working += current.residuals
            working -= shift
            smoother, tuned_loss = smoother.retuned(working), current.loss
            del working
            offset, cross = current.offset, current.cross
            del current  # its arrays are as large as the data
            current = evaluate(offset, cross)
        for step in STEPS:
            trial = evaluate(
                current.offset + step * shift, current.cross + step * (target - current.cross)
            )
            if trial.objective < current.objective:
                current = trial
                del trial
                break
            del trial
        negligible = NEGLIGIBLE * sampling_share * variance * current.loss / spread
        yield Sweep(current.model, current.fitted, smoother.degrees_of_freedom, negligible)


def _mean_square(weights: Array, vectors: Array) -> float:
    return float(weights @ np.vecdot(vectors, vectors))
