"""The ways in which terms can combine, and the choice between them."""

from collections.abc import Sequence
from typing import NamedTuple

from ...geometry import Frame
from ...protocol import Array
from ...smoothers import AdditiveSmoother, Design
from .divergence import check_distance
from .model import AdditiveModel, mean_square_distance

# A sum replaces the paper's composition only if it wins by this many times df / n. The ambient
# sum has a direction more in which to fit noise.
MARGINS = {"composed": 0.0, "tangent": 0.25, "ambient": 0.5}


class Fit(NamedTuple):
    """A model with its training design and, if they are known already, its fitted points."""

    model: AdditiveModel
    design: Design
    degrees_of_freedom: Array
    converged: bool = True
    fitted: Array | None = None


def summed_fit(frame: Frame, smoother: AdditiveSmoother) -> Fit:
    """Return the fit whose terms add in a frame, which needs no sweeps."""
    design = smoother.design
    model = AdditiveModel.centred(frame, design.bases, smoother.coefficients, composed=False)
    return Fit(model, design, smoother.degrees_of_freedom)


def best_fit(fits: Sequence[Fit], points: Array, weights: Array) -> Fit:
    """Return the fit that leaves the smallest squared distances, after its margin."""

    def handicapped(fit: Fit) -> float:
        margin = MARGINS[fit.model.combination] * fit.degrees_of_freedom.sum() / len(points)
        return float((1 + margin) * _loss(fit, points, weights))

    return min(fits, key=handicapped) if len(fits) > 1 else fits[0]


def check_fit(composed: Fit, summed: Fit, points: Array, weights: Array, slack: float) -> None:
    """Refuse a composition that falls short of the sum by ``slack`` Fréchet variances."""
    frame = summed.model.frame
    variance = mean_square_distance(frame.geometry, weights, frame.base, points)
    excess = _loss(composed, points, weights) - _loss(summed, points, weights)
    check_distance(excess, variance, slack)


def _loss(fit: Fit, points: Array, weights: Array) -> float:
    fitted = fit.model.predict(fit.design) if fit.fitted is None else fit.fitted
    return mean_square_distance(fit.model.frame.geometry, weights, fitted, points)
