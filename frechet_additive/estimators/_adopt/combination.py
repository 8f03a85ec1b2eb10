"""The ways in which terms can combine, and the choice between them."""

from collections.abc import Sequence
from typing import NamedTuple

from ...geometry import Frame
from ...protocol import Array
from ...smoothers import AdditiveSmoother, Design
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
        fitted = fit.model.predict(fit.design) if fit.fitted is None else fit.fitted
        margin = MARGINS[fit.model.combination] * fit.degrees_of_freedom.sum() / len(points)
        loss = mean_square_distance(fit.model.frame.geometry, weights, fitted, points)
        return float((1 + margin) * loss)

    return min(fits, key=handicapped)
