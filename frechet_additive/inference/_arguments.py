"""Checks of the arguments that several inference functions take."""

from numbers import Integral, Real
from typing import Any

from ..estimators import AdditiveFrechetRegressor


def check_count(name: str, value: Any, least: int) -> None:
    """Refuse anything but a whole number of at least ``least``."""
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} is {value!r}. Use a whole number of at least {least}.")


def check_level(level: Any) -> None:
    """Refuse a level that is not a probability."""
    if not (isinstance(level, Real) and 0 < float(level) < 1):
        raise ValueError(f"level is {level!r}. Use a number between 0 and 1, such as 0.95.")


def check_additive(model: Any) -> None:
    """Refuse a model that has no additive terms."""
    if not isinstance(model, AdditiveFrechetRegressor):
        raise TypeError(
            f"model is {model!r}, which has no additive terms. Pass an AdditiveFrechetRegressor; "
            'its terms may all be "linear".'
        )
