"""A head start for the sweeps over many rows, from a few of them.

Most of what the first sweeps do is to turn a sum of tangent vectors into a composition. Where
residuals are differences in one chart, that change depends on the predictors alone. So a tenth of
the rows show it well, once their responses are replaced by the tangent fit, which has no noise.
"""

import numpy as np

from ...geometry import MovingFrame
from ...protocol import Array
from ...smoothers import AdditiveSmoother, Design
from .model import AdditiveModel

SHARE = 0.1
ROWS_PER_COEFFICIENT = 20
# No loss guides these steps, so they stop short: the sweeps cannot undo a step past the best fit.
STEPS = (1.0, 0.5)


def head_start(frame: MovingFrame, smoother: AdditiveSmoother) -> tuple[Array, Array] | None:
    """Return the base point's offset (D,) and the change (K, D) of the tangent fit's coefficients.

    With them the composed model comes near that fit. There is no head start with few rows,
    without a chart, or if the steps do not shrink.
    """
    count = int(SHARE * len(smoother.sample))
    if not frame.geometry.linear or count < ROWS_PER_COEFFICIENT * smoother.design.size:
        return None
    design = Design(smoother.design.bases, smoother.sample.typical_rows(count))
    weights, smoother = np.full(count, 1 / count), smoother.in_full_rank()
    start = smoother.solve(smoother.cross)
    points = frame.points(design.times(start))
    offset, change, lengths = np.zeros(start.shape[1]), np.zeros_like(start), []
    for share in STEPS:
        model = AdditiveModel.about(frame, offset, design.bases, start + change)
        residuals = frame.residuals(model.predict(design), points)
        shift = weights @ residuals
        step = smoother.solve(design.cross(weights, residuals - shift))
        offset, change = offset + share * shift, change + share * step
        lengths.append(shift @ shift + np.vdot(step, smoother.gram @ step))
    return (offset, change) if lengths[-1] < lengths[0] / 4 else None
