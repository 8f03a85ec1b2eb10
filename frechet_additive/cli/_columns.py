"""Predictions as a table, in the terms in which the responses were given."""

import re
from typing import Any

import numpy as np
import pandas as pd

from .._phrases import name_some, quoted
from ..protocol import Array, Labels, Quantity
from ..responses import TURNS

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
    space, labels = model.space_, model.labels_
    offered = space.describe(points, labels) if hasattr(space, "describe") else []
    name = (wanted or QUANTITY_OF_FORM.get(metadata.get("form", ""), "point")).lower()
    for quantity in offered:
        if quantity.name.lower() in (name, re.sub("[_-]", " ", name)):
            unit: Any = metadata.get("unit") or "degrees"
            turns = TURNS.get(unit, unit) / 360 if quantity.name == "direction" else 1
            return _table(quantity) * turns
    if wanted is not None and name != "point":
        choices = name_some(quoted(["point", *(quantity.name for quantity in offered)]))
        raise ValueError(f'This space has no quantity "{wanted}". Choose from {choices}.')
    return _table(_whole(points, labels, offered))


def _whole(points: Array, labels: Labels, offered: list[Quantity]) -> Quantity:
    """Return all entries of the points, without those that symmetry repeats."""
    triangles = any(quantity.cells is not None for quantity in offered)
    if triangles and points.ndim == 3 and points.shape[1] == points.shape[2]:
        slack = 1e-9 * np.abs(points).max(axis=(1, 2), keepdims=True)
        if np.all(np.abs(points - points.mT) <= slack):
            return Quantity.of_matrices("point", points, labels, diagonal=True)
    if points.ndim == 2:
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
