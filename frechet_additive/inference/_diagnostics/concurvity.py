"""How much of each term's effect the other terms could mimic."""

from typing import Any

import numpy as np

from ...smoothers import Design
from .._linear.projection import Projection
from .._linear.sieve import Sieve
from .._study import Study


def concurvity(model: Any, study: Study) -> list[float]:
    """Return the adjusted R² of each term's effect on the bases of the others.

    Where there is no fitted effect, the term's straight line or its categories stand in.
    """
    sample, additive = study.training.sample, getattr(model, "model_", None)
    freedom = getattr(model, "degrees_of_freedom_", dict.fromkeys(model.terms_, 1.0))
    sieve, shares = Sieve(sample, freedom.values()), []
    design = None if additive is None else Design(additive.bases, sample.X)
    for j, term in enumerate(sample.terms):
        if term.kind == "constant":  # the intercept, or the column that it copies, does its work
            shares.append(1.0)
            continue
        effect = sieve.modes.values(j, 1 if term.curved else None)
        if design is not None and additive is not None:
            fitted = design.times(additive.coefficients, j)
            effect = fitted - sample.weights @ fitted if np.ptp(fitted, axis=0).any() else effect
        others = Projection(sample, sieve.without(j))
        left = np.sum(others.residuals(effect) ** 2) / np.sum(sample.weights @ effect**2)
        chance = (len(sample) - 1) / max(len(sample) - others.basis.shape[1], 1)
        shares.append(float(np.clip(1 - left * chance, 0, 1)))
    return shares
