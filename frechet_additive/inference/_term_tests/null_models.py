"""The fit with all terms, and the null models that are cut from it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...estimators import AdditiveFrechetRegressor, AdditiveModel, Training
from ...protocol import Array
from ...smoothers import Design
from .._linear.linearisation import Linearisation, linearise
from .._linear.sieve import Sieve
from .._units import correlation_within


class Hypothesis(NamedTuple):
    """That a term is absent or, if ``linear``, a straight line."""

    term: int
    linear: bool
    seed: int


@dataclass(frozen=True)
class FullFit:
    """The fit with all terms, from which every null model is cut."""

    model: AdditiveModel
    training: Training
    linear: Linearisation
    sieve: Sieve
    correlation: float

    @classmethod
    def of(cls, fitted: AdditiveFrechetRegressor, training: Training) -> FullFit:
        """Linearise a model that was fitted to these rows."""
        model, sample, points = fitted.model_, training.sample, training.points
        linear = linearise(model, points)
        sieve = Sieve(sample, fitted.degrees_of_freedom_.values())
        residuals = linear.residuals(linear.predict(model, sample.X), points)
        return cls(model, training, linear, sieve, correlation_within(sample, residuals))

    def null_residuals(self, j: int, straight: bool) -> Array:
        """Return the residuals with term j removed, or straightened.

        Where transports do not commute, the other terms interact in every frame, and no additive
        basis could take that out of the responses themselves.
        """
        model, sample = self.model, self.training.sample
        design, coefficients = Design(model.bases, sample.X), model.coefficients.copy()
        block = design.blocks[j]
        if straight:
            line = sample.X[:, j] - sample.weights @ sample.X[:, j]
            moments = design.cross(sample.weights, line[:, None])[block]
            gram = Design(model.bases[j : j + 1], sample.X[:, [j]]).gram(sample.weights)
            slope = moments.T @ coefficients[block] / (sample.weights @ line**2)
            coefficients[block] = np.linalg.lstsq(gram, moments)[0] @ slope
        else:
            coefficients[block] = 0
        fitted = self.linear.predict(replace(model, coefficients=coefficients), sample.X)
        return self.linear.residuals(fitted, self.training.points)
