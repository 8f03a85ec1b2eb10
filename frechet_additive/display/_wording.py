"""Names and numbers as plots and pages write them."""

from numbers import Real
from typing import Any

import numpy as np

from ..protocol import Quantity


def number(value: Any, digits: int = 3, signed: bool = False) -> str:
    """Round a number to a few significant digits, but keep a whole part whole. Text stays.

    >>> number(1987.4), number(-0.012345), number(25300, signed=True), number("JFK")
    ('1987', '−0.0123', '+25,300', 'JFK')
    """
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    size = abs(float(value))
    style = ".0f" if size < 1e4 else ",.0f"
    text = format(float(value) + 0.0, style if 10**digits - 1 <= size < 1e12 else f".{digits}g")
    return ("+" if signed and float(value) > 0 else "") + text.replace("-", "−")


def term_name(term: Any) -> str:
    """Name a column. Those of an array have only positions."""
    return f"column {term}" if isinstance(term, int | np.integer) else str(term)


def noun(quantity: Quantity, response: str | None) -> str:
    """Say what a quantity measures. One in the response's own units takes the user's word."""
    if quantity.name == "response" or quantity.layout == "quantiles":
        return response or "the response"
    return f"{quantity.name} ({quantity.unit})" if quantity.unit else quantity.name


def subject(quantity: Quantity, entry: Any, response: str | None) -> str:
    """Name one row of ``entries_of`` as the subject of a sentence."""
    name, whole = entry["entry"], noun(quantity, response)
    if quantity.layout == "quantiles":
        return f"the {name:.3g} quantile of {whole}"
    if quantity.cells is not None:
        row, column = entry["row"], entry["column"]
        return f"the {whole} of {row} with {'itself' if row == column else column}"
    if quantity.name == "response" and name == "mean":
        return f"the mean {response or 'response'}"
    if quantity.name == "response":
        return whole if quantity.values.size == 1 else str(name)
    return f"the {name} ({quantity.unit})" if quantity.unit else f"the {whole} of {name}"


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
