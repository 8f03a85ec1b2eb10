"""Names and numbers as plots and pages write them."""

import re
from numbers import Real
from typing import Any

import numpy as np

from ..protocol import Quantity


def number(value: Any, digits: int = 3, signed: bool = False) -> str:
    """Round a number to a few significant digits, but keep a whole part whole. Text stays.

    >>> number(1987.4), number(-0.012345), number(25300, signed=True), number("JFK")
    ('1,987', '−0.0123', '+25,300', 'JFK')
    """
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    size = abs(float(value))
    text = format(float(value) + 0.0, ",.0f" if 10**digits - 1 <= size < 1e12 else f".{digits}g")
    return ("+" if signed and float(value) > 0 else "") + text.replace("-", "−")


def value_name(value: Any, digits: int = 3) -> str:
    """Write a predictor's value or an entry's label. It may be a year, so it gets no commas.

    >>> value_name(1987.4), value_name("Paris, Texas")
    ('1987', 'Paris, Texas')
    """
    return number(value, digits).replace(",", "") if isinstance(value, Real) else str(value)


def percent(share: float) -> str:
    """Write a share as a percentage, with a second decimal below 1%."""
    digits = 2 if 0 < abs(share) < 0.01 else 1
    return f"{round(100 * share, digits) + 0.0:.{digits}f}%".replace("-", "−")


def split_unit(response: str | None) -> tuple[str | None, str]:
    """Part a response's name from the unit in brackets at its end.

    >>> split_unit("age at death (years)"), split_unit("income")
    (('age at death', 'years'), ('income', ''))
    """
    found = re.fullmatch(r"(.+) \(([^()]+)\)", response or "")
    return (found[1], found[2]) if found else (response, "")


def unit_of(quantity: Quantity, response: str | None) -> str:
    """Return the unit of a quantity's values, or nothing where it is unknown."""
    return split_unit(response)[1] if _in_own_units(quantity) else quantity.unit


def term_name(term: Any) -> str:
    """Name a column. Those of an array have only positions."""
    return f"column {term}" if isinstance(term, int | np.integer) else str(term)


def noun(quantity: Quantity, response: str | None) -> str:
    """Say what a quantity measures. One in the response's own units takes the user's word."""
    if _in_own_units(quantity):
        return response or "the response"
    return f"{quantity.name} ({quantity.unit})" if quantity.unit else quantity.name


def subject(quantity: Quantity, entry: Any, response: str | None) -> str:
    """Name one row of ``entries_of`` as the subject of a sentence, without its unit."""
    response = split_unit(response)[0]
    name = entry["entry"]
    whole = noun(quantity, response) if _in_own_units(quantity) else quantity.name
    if quantity.layout == "quantiles":
        return f"the {name:.3g} quantile of {whole}"
    if quantity.cells is not None:
        row, column = entry["row"], entry["column"]
        return f"the {whole} of {row} with {'itself' if row == column else column}"
    if quantity.name == "response" and name == "mean":
        return f"the mean {response or 'response'}"
    if quantity.name == "response":
        return whole if quantity.values.size == 1 else str(name)
    return f"the {name}" if quantity.unit else f"the {whole} of {name}"


def change_of(quantity: Quantity, response: str | None) -> str:
    """Label an axis of changes."""
    if quantity.name == "distance":
        return "Distance from the baseline"
    return f"Change in {noun(quantity, response)}"


def axes_of(quantity: Quantity, response: str | None) -> tuple[str, str]:
    """Label the two axes of panels that each show a whole quantity. A matrix needs neither."""
    change, values = change_of(quantity, response), response or "the response"
    return {
        "quantiles": ("Percentile of the distribution", change),
        "curve": (f"Value of {values} (grey: the baseline)", quantity.name.capitalize()),
        "plane": ("Moves from the baseline (+), on a map that keeps distances where it can", ""),
        "list": (change, ""),
    }.get(quantity.layout, ("", ""))


def _in_own_units(quantity: Quantity) -> bool:
    return quantity.name == "response" or quantity.layout == "quantiles"
