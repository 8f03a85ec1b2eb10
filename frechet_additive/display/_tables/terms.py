"""Which terms of a fitted model are shown, and at which values."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ..._phrases import name_some
from ...inference import check_additive
from ...protocol import Array

# A term with fewer degrees of freedom has no effect, but for rounding.
NO_FREEDOM = 1e-6
# Knots are sparse where they lie so many times farther apart than is usual for their term.
SPARSE = 1.5


def chosen_terms(model: Any, terms: Any) -> list[Any]:
    """Check a fitted additive model, and return the columns asked for or else all that vary."""
    check_additive(model)
    check_is_fitted(model)
    varying = [name for name, kind in model.terms_.items() if kind != "constant"]
    if not varying:
        raise ValueError("Every predictor is constant, so there is no effect to show. Check X.")
    names = varying if terms is None else list(terms) if np.ndim(terms) else [terms]
    if not names or any(name not in varying for name in names):
        raise ValueError(
            f"There is no effect to show for {names!r}. Name some of the columns that vary: "
            f"{name_some(map(repr, varying))}."
        )
    return names


def acting_terms(model: Any) -> list[Any]:
    """Return the columns to which the fit gives any effect."""
    return [name for name, freedom in model.degrees_of_freedom_.items() if freedom > NO_FREEDOM]


def values_along(model: Any, name: Any, shares: Array, tails: bool = True) -> Array:
    """Return a category's levels, or values at shares of the way along a term's knots.

    The model keeps no training data, but its knots span them and crowd where they do. Without
    ``tails``, the sparse knots at either end are left out, and with them any outliers.
    """
    term = list(model.terms_).index(name)
    if model.predictors_[term].levels is not None:
        return np.array(model.predictors_[term].levels, dtype=object)
    breaks = getattr(model.model_.bases[term], "breaks", None)
    if breaks is None:  # a term that selection removed has no knots, and no effect anywhere
        return np.zeros(len(shares))
    if not tails:
        widths = np.diff(breaks)
        crowded = np.flatnonzero(widths <= SPARSE * np.median(widths))
        breaks = breaks[crowded[0] : crowded[-1] + 2]
    return np.asarray(np.interp(shares, np.linspace(0, 1, len(breaks)), breaks))
