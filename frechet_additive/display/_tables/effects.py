"""What each predictor does, in the field's own units."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..._phrases import name_some
from ...estimators import AdditiveFrechetRegressor
from ...inference import Band, SummaryBand, check_count
from ...protocol import Array, Labels
from .description import own_quantities
from .moves import BOUNDS, Effects
from .terms import chosen_terms, values_along


def effects(
    model: AdditiveFrechetRegressor,
    quantity: str | None = None,
    *,
    terms: Sequence[Any] | None = None,
    grid: int | Mapping[Any, Any] | None = None,
    bands: Mapping[Any, Band] | None = None,
) -> pd.DataFrame:
    """Tabulate how each term moves the base point, in the field's own units.

    Parameters
    ----------
    model : AdditiveFrechetRegressor
        Fitted.
    quantity : str, optional
        One that the space describes, such as "quantile", "density" or "correlation"; by default
        its first. Every space also has "distance" and "map" (multidimensional scaling).
    terms : list, optional
        The columns to show. By default, all that vary.
    grid : int or dict, optional
        The number of values over each predictor's training range, 40 by default; a category gets
        its levels. Or a mapping from the columns that are wanted to their values.
    bands : dict, optional
        The result of ``effect_bands``. They bring their own values, so pass ``grid`` there.

    Returns
    -------
    DataFrame
        A row for each ``term``, ``value`` of it and ``entry`` of the ``quantity``; a matrix's
        entries also have a ``row`` and a ``column``. ``change`` is ``estimate`` − ``baseline``,
        the shorter way round for angles, and ``size`` is the distance that the whole point
        moves. With bands, ``lower`` and ``upper`` bound the change over the whole grid at once,
        and the ``pointwise_`` pair at each value alone. They are infinite where the data set no
        limit: see ``Band``.

    Examples
    --------
    >>> x = np.linspace(0, 2, 50)[:, None]
    >>> model = AdditiveFrechetRegressor("wasserstein").fit(x, 3 * x + [0.0, 1.0])
    >>> effects(model, "quantile", grid={0: [2.0]})[["entry", "change"]].round(2)
       entry  change
    0   0.25     3.0
    1   0.75     3.0
    """
    found = effect_curves(model, quantity, terms, grid, bands)
    return (found if bands is None else with_bands(model, found, bands)).to_frame()


def effect_curves(
    model: Any,
    quantity: str | None,
    terms: Any,
    grid: Any,
    bands: Mapping[Any, Band] | None,
    count: int = 40,
) -> Effects:
    """Return each term's effect along its grid. See ``effects``; ``count`` is the default grid."""
    names = chosen_terms(model, terms)
    if bands is not None:
        if not (isinstance(bands, Mapping) and all(isinstance(b, Band) for b in bands.values())):
            raise TypeError("bands must be the result of effect_bands(model, X, y). Pass that.")
        if grid is not None:
            raise ValueError(
                "Bands hold only at the values that they were computed for, so grid cannot be "
                "given with them. Pass it to effect_bands(model, X, y, grid=...) instead."
            )
        grid = {name: band.grid for name, band in bands.items()}
    if isinstance(grid, Mapping):
        names = chosen_terms(model, list(grid)) if terms is None else names
        if absent := [repr(name) for name in names if not np.size(grid.get(name, []))]:
            raise ValueError(f"The grid or the bands have no values of {name_some(absent)}.")
        types = [object if model.terms_[name] == "categorical" else float for name in names]
        grids = [np.array(grid[x], dtype, ndmin=1) for x, dtype in zip(names, types, strict=True)]
    else:
        grid = count if grid is None else grid
        check_count("grid", grid, 2)
        grids = [values_along(model, name, np.linspace(0, 1, grid)) for name in names]
    transports = model.transports_
    moves = [(name, x, transports[name](x)) for name, x in zip(names, grids, strict=True)]
    return Effects.of(model, moves, quantity)


def with_bands(
    model: Any, found: Effects, bands: Mapping[Any, Band], joint: bool = False
) -> Effects:
    """Add bands for the changes. With ``joint``, each holds for all entries together."""
    name, period = found.baseline.name, found.baseline.period
    own = name in own_quantities(model.space_, model.labels_, model.base_point_[None])
    if not own and name != "distance":
        raise ValueError(f"The quantity {name!r} has no bands. Omit them, or use another.")
    summary, terms = partial(_values, model.space_, model.labels_, name), []
    for effect in found.terms:
        if own:
            band = bands[effect.term].summarise(summary, change=True, joint=joint, period=period)
        else:
            band = _size_band(bands[effect.term])
        if period is not None:  # put each interval on the same turn as its change
            turns = period * np.round((effect.change - band.estimate) / period)
            band = replace(band, **{x: getattr(band, x) + turns for x in ("estimate", *BOUNDS)})
        terms.append(replace(effect, band=band))
    return replace(found, terms=terms)


def _values(space: Any, labels: Labels, name: str, points: Array) -> Array:
    return own_quantities(space, labels, points)[name].values


def _size_band(band: Band) -> SummaryBand:
    """Bound the distance moved, by the triangle inequality."""
    size = band.to_frame()[["size"]].to_numpy()
    radii = band.radius[:, None], band.pointwise_radius[:, None]
    bounds = [np.maximum(size + sign * radius, 0) for radius in radii for sign in (-1, 1)]
    return SummaryBand(band.grid, size, *bounds)
