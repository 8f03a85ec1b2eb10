"""The vectors in which an additive model's errors are linear, and the way back to its space."""

from dataclasses import dataclass
from typing import ClassVar, cast

import numpy as np

from ...estimators import AdditiveModel
from ...geometry import AmbientFrame, Frame, MovingFrame, frame_at
from ...protocol import Array
from ...smoothers import Design
from .sampling_error import SamplingError

# So many sets of steps measure how residuals respond to a move of the fit.
TRIAL_MOVES = 4
SMALLEST_SLOPE = 0.1


def linearise(model: AdditiveModel, points: Array) -> Linearisation:
    """Return the linearisation that suits how a model of these points combines its terms."""
    frame = model.frame
    if isinstance(frame, AmbientFrame):
        return _Ambient(frame)
    return Linearisation(frame_at(frame.geometry, frame.base, points))


@dataclass(frozen=True)
class Linearisation:
    """Residuals are carried to the base point. A *place*, which they move, is a working point."""

    frame: Frame
    # So many errors convert lengths into distances.
    measuring_draws: ClassVar[int] = 24

    @property
    def base(self) -> Array:
        """The place of the base point."""
        return self.frame.base

    def predict(self, model: AdditiveModel, X: Array) -> Array:
        """Return the model's places at encoded predictors."""
        return model.predict(Design(model.bases, X))

    def effect(self, model: AdditiveModel, X: Array, term: int) -> Array:
        """Return the places to which one term alone moves the base point."""
        targets = model.targets(Design(model.bases, X), term)
        return self.frame.geometry.transport(model.centres[term], targets, self.base)

    def residuals(self, places: Array, observed: Array) -> Array:
        """Return the vectors from places to working points."""
        return cast(MovingFrame, self.frame).residuals(places, observed)

    def slope(self, places: Array, observed: Array) -> float:
        """Return the share of a move of the places by which the residuals shrink, on average.

        On a sphere it is under 1, as a response on the far side pulls the other way once the fit
        has moved past its antipode. The trial steps are half of other rows' residuals.
        """
        if not self.frame.geometry.embedded:
            return 1.0
        residuals, response = self.residuals(places, observed), 0.0
        for move in range(1, TRIAL_MOVES + 1):
            steps = np.roll(residuals, move * len(places) // (TRIAL_MOVES + 1), axis=0) / 2
            for step in steps, -steps:
                left = self.residuals(self.shifted(places, step), observed)
                response -= float(np.vdot(step, left))
        total = float(TRIAL_MOVES * np.vdot(residuals, residuals) / 2)
        return float(np.clip(response / total, SMALLEST_SLOPE, 1)) if total else 1.0

    def shifted(self, places: Array, vectors: Array) -> Array:
        """Move places by vectors. This undoes ``residuals``."""
        geometry = self.frame.geometry
        if geometry.linear:
            return geometry.exp(places, vectors)
        return geometry.transport(self.base, self.frame.points(vectors), places)

    def points(self, places: Array) -> Array:
        """Return the working points of places."""
        return places

    def blur(self, places: Array, error: SamplingError) -> Array | float:
        """Return the ``blur`` of the estimates of some places."""
        return 0.0

    def visible(self, dimension: float) -> float:
        """Return how many of an error's dimensions move a point."""
        return dimension


@dataclass(frozen=True)
class _Ambient(Linearisation):
    """The terms add in the space around a sphere, and a place is the mean vector there.

    Its direction is the prediction, and its length says how concentrated the responses are. The
    turn that a term makes depends on both, so no tangent space has additive residuals.
    """

    frame: AmbientFrame
    # Only a part of each error turns the vector, and that part varies from draw to draw.
    measuring_draws: ClassVar[int] = 1000

    @property
    def base(self) -> Array:
        return self.frame.centre

    def predict(self, model: AdditiveModel, X: Array) -> Array:
        return self.shifted(self.base, Design(model.bases, X).times(model.coefficients))

    def effect(self, model: AdditiveModel, X: Array, term: int) -> Array:
        return self.shifted(self.base, Design(model.bases, X).times(model.coefficients, term))

    def residuals(self, places: Array, observed: Array) -> Array:
        return np.asarray(self.frame.geometry.embed(observed) - places)

    def shifted(self, places: Array, vectors: Array) -> Array:
        return np.asarray(places + vectors)

    def points(self, places: Array) -> Array:
        return self.frame.geometry.retract(places)

    def blur(self, places: Array, error: SamplingError) -> Array:
        return np.asarray(np.sqrt(error.variances() / (np.vecdot(places, places) + 1e-100)))

    def visible(self, dimension: float) -> float:
        return max(dimension * (1 - 1 / len(self.base)), 1.0)
