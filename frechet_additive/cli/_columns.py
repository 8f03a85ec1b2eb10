"""Predictions as a table, in the terms in which the responses were given."""

from typing import Any

import numpy as np
import pandas as pd

from ..display._description import own_quantities
from ..errors import name_some
from ..protocol import Array, Labels, Quantity
from ..responses._text import folded, quoted
from ..responses._vectors import TURNS
from ..spaces._matrices import SymmetricMatrices

# These forms' points are not what their files hold.
QUANTITY_OF_FORM = {
    "edges": "edge weight",
    "adjacency": "edge weight",
    "angles": "direction",
    "coordinates": "position",
    "compositions": "share",
}


def as_columns(model: Any, points: Array, wanted: str | None) -> pd.DataFrame:
    """Return a row for each point, under names that ``fit`` reads again."""
    metadata = getattr(model, "metadata_", {})
    name = wanted or QUANTITY_OF_FORM.get(metadata.get("form", ""), "point")
    if name != "point":
        offered = own_quantities(model.space_, model.labels_, points)
        for quantity in offered.values():
            if folded(quantity.name) == folded(name):
                unit: Any = metadata.get("unit") or "degrees"
                turns = TURNS.get(unit, unit) / 360 if quantity.name == "direction" else 1
                return _table(quantity) * turns
        if wanted is not None:
            choices = name_some(quoted(["point", *offered]))
            raise ValueError(f'This space has no quantity "{wanted}". Choose from {choices}.')
    return _table(_whole(model.space_, model.labels_, points))


def _whole(space: Any, labels: Labels, points: Array) -> Quantity:
    """Return all entries of the points, without those that symmetry repeats."""
    if isinstance(space, SymmetricMatrices):
        return Quantity.of_matrices("point", points, labels, diagonal=True)
    if points.ndim == 2:
        offered = own_quantities(space, labels, points).values()
        if quantiles := [quantity for quantity in offered if quantity.layout == "quantiles"]:
            return quantiles[0]
        if labels is not None:
            return Quantity("point", points, labels)
    places = np.ndindex(points.shape[1:])
    names = ["_".join(["y", *(str(k + 1) for k in place)]) for place in places]
    return Quantity("point", points.reshape(len(points), -1), names)


def _table(quantity: Quantity) -> pd.DataFrame:
    labels = quantity.labels
    if quantity.cells is not None:
        pairs = zip(*quantity.cells, strict=True)
        numbered = isinstance(labels, range)
        names = [f"s_{j + 1}_{i + 1}" if numbered else f"{labels[j]}:{labels[i]}" for i, j in pairs]
    elif quantity.layout == "quantiles":
        names = [f"q{level:.12g}" for level in labels]
    else:
        names = [str(label) for label in labels]
    return pd.DataFrame(quantity.values + 0.0, columns=names)  # + 0.0 turns −0.0 into 0.0
