"""Checks of the arguments that several inference functions take."""

from numbers import Integral, Real
from typing import Any

import pandas as pd

from .._phrases import name_some, quoted
from ..estimators import AdditiveFrechetRegressor, FrechetRegressor

FEWEST_RESAMPLES = 20


def check_count(name: str, value: Any, least: int) -> None:
    """Refuse anything but a whole number of at least ``least``."""
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} is {value!r}. Use a whole number of at least {least}.")


def check_level(level: Any) -> None:
    """Refuse a level that is not a probability."""
    if not (isinstance(level, Real) and 0 < float(level) < 1):
        raise ValueError(f"level is {level!r}. Use a number between 0 and 1, such as 0.95.")


def check_regressor(model: Any) -> None:
    """Refuse a model that is none of this library's estimators."""
    if not isinstance(model, FrechetRegressor):
        raise TypeError(f"model is {model!r}. Pass an additive, global or local Fréchet regressor.")


def check_additive(model: Any) -> None:
    """Refuse a model that has no additive terms."""
    if not isinstance(model, AdditiveFrechetRegressor):
        raise TypeError(
            f"model is {model!r}, which has no additive terms. Pass an AdditiveFrechetRegressor; "
            'its terms may all be "linear".'
        )


def own_columns(model: Any, X: Any) -> Any:
    """Check the kind of model, and drop the columns of a DataFrame that its fit did not use."""
    check_regressor(model)
    names = list(getattr(model, "terms_", []))
    if not (isinstance(X, pd.DataFrame) and hasattr(model, "feature_names_in_")):
        return X
    if absent := quoted(name for name in names if name not in X.columns):
        raise ValueError(
            f"X lacks {name_some(absent)}. Pass the data that the model was fitted to."
        )
    return X[names]
