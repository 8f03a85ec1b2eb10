"""Points as numbers that people read: the space's own quantities, and those every space has."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from ..._phrases import name_some
from ...geometry import Geometry
from ...protocol import Array, Labels, Quantity
from ...responses import Distributions

DENSITY_CELLS = 60


def describe(geometry: Geometry, labels: Labels, points: Array, name: str | None) -> Quantity:
    """Return one quantity of users' points, of which the first is the baseline.

    "distance" and "map" need only a metric, and "density" follows from quantiles.
    """
    own = own_quantities(geometry.space, labels, points)
    name = next(iter(own), "distance") if name is None else name
    quantiles = [
        quantity
        for quantity in own.values()
        if quantity.layout == "quantiles" and len(quantity.labels) > 1
    ]
    if name in own:
        return own[name]
    if name == "density" and quantiles:
        return _density(quantiles[0])
    working = geometry.encode(points)
    if name == "distance":
        return Quantity(name, geometry.distance(working[0], working)[:, None], [name])
    if name == "map":
        return Quantity(name, scaling_map(geometry, working), ["axis 1", "axis 2"], "plane")
    offered = [*own, *["density"] * bool(quantiles), "distance", "map"]
    raise ValueError(
        f"{geometry.space!r} has no quantity {name!r}. Use one of {name_some(map(repr, offered))}."
    )


def own_quantities(space: Any, labels: Labels, points: Array) -> dict[str, Quantity]:
    """Return what the space itself says of a stack of points, by name."""
    found = space.describe(points, labels) if hasattr(space, "describe") else []
    return {quantity.name: quantity for quantity in found}


def entries_of(quantity: Quantity) -> pd.DataFrame:
    """Name each column of a quantity's values: its ``entry``, and a matrix's row and column."""
    cells = quantity.cells
    if cells is None:
        return pd.DataFrame({"entry": list(quantity.labels)})
    rows, columns = ([quantity.labels[k] for k in positions] for positions in cells)
    names = [f"{row} ↔ {column}" for row, column in zip(rows, columns, strict=True)]
    return pd.DataFrame({"entry": names, "row": rows, "column": columns})


def scaling_map(geometry: Geometry, points: Array) -> Array:
    """Place working points in a plane by classical multidimensional scaling, the first at 0."""
    squares = np.zeros((len(points), len(points)))
    for row in range(1, len(points)):
        squares[row, :row] = geometry.distance(points[row], points[:row]) ** 2
    squares += squares.T
    squares -= squares.mean(axis=0)
    gram = (squares.mean(axis=1, keepdims=True) - squares) / 2
    energies, vectors = eigh(gram, subset_by_index=[len(gram) - 2, len(gram) - 1])
    places = ((vectors - vectors[0]) * np.sqrt(np.maximum(energies, 0)))[:, ::-1]
    return np.asarray(places * np.sign(places[np.abs(places).argmax(axis=0), [0, 1]]))


def _density(quantiles: Quantity) -> Quantity:
    low, high = quantiles.values.min(), quantiles.values.max()
    grid = np.linspace(low, high if high > low else low + 1, DENSITY_CELLS)
    # The mass beyond the outermost levels is left out: it would show as a bump at each end.
    levels = np.asarray(quantiles.labels)
    inner = Distributions(quantiles.values, (levels - levels[0]) / np.ptp(levels))
    densities = np.ptp(levels) * inner.density(grid)
    return Quantity("density", densities, grid.tolist(), "curve")
