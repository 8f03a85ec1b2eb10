"""What each predictor does, in the field's own units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from ..errors import name_some
from ..estimators import AdditiveFrechetRegressor
from ..inference import Band, SummaryBand, check_additive, check_count
from ..protocol import Array, Labels, Quantity
from ._description import describe, entries_of, own_quantities

BOUNDS = "lower", "upper", "pointwise_lower", "pointwise_upper"
# A term with fewer degrees of freedom has no effect, but for rounding.
NO_FREEDOM = 1e-6
# Knots are sparse where they lie so many times farther apart than is usual for their term.
SPARSE = 1.5


@dataclass(frozen=True)
class Effect:
    """The moves of the base point at m values of one term, for a quantity of k entries.

    ``size`` (m,) is the distance moved; ``estimate`` and ``change`` have shape (m, k).
    """

    term: Any
    grid: Array
    size: Array
    estimate: Array
    change: Array
    band: SummaryBand | None = None

    @property
    def discrete(self) -> bool:
        """Whether the values stand apart, and make no curve."""
        return self.grid.dtype == object or len(np.unique(self.grid)) <= 2

    @property
    def unbounded(self) -> bool:
        """Whether the band is infinite at some value."""
        return self.band is not None and bool(np.isinf(self.band.upper).any())

    def turns(self, period: float | None) -> Array:
        """Return what to add to each change, so that a curve of angles never jumps by a turn."""
        if period is None or self.discrete:
            return np.zeros_like(self.change)
        turns = np.unwrap(self.change, period=period, axis=0) - self.change
        return np.asarray(turns - period * np.round(np.median(turns, axis=0) / period))


@dataclass(frozen=True)
class Effects:
    """Several terms' effects on one quantity. ``baseline`` is that quantity at the base point."""

    baseline: Quantity
    terms: list[Effect]

    @classmethod
    def of(
        cls, model: Any, moves: Sequence[tuple[Any, Array, Array]], quantity: str | None
    ) -> "Effects":
        """Describe (term, grid, points) triples together, so that they share a scale or a map."""
        points = np.concatenate([model.base_point_[None], *(stack for _, _, stack in moves)])
        found, sizes = (
            describe(model.geometry_, model.labels_, points, name)
            for name in (quantity, "distance")
        )
        changes = found.values - found.values[0]
        if not acting_terms(model):  # a plot would blow rounding errors up to its full scale
            changes[:] = 0
        if found.period is not None:
            changes -= found.period * np.round(changes / found.period)
        starts = np.cumsum([1, *(len(grid) for _, grid, _ in moves)])[:-1]
        parts = [np.split(x, starts)[1:] for x in (sizes.values[:, 0], found.values, changes)]
        return cls(
            replace(found, values=found.values[:1]),
            [Effect(move[0], move[1], *rest) for move, *rest in zip(moves, *parts, strict=True)],
        )

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each term, value and entry."""
        entries, frames = entries_of(self.baseline), []
        for effect in self.terms:
            count, width = effect.change.shape
            frame = entries.iloc[np.tile(np.arange(width), count)].assign(
                baseline=np.tile(self.baseline.values[0], count),
                estimate=effect.estimate.ravel(),
                change=effect.change.ravel(),
                size=np.repeat(effect.size, width),
                **{name: getattr(effect.band, name).ravel() for name in BOUNDS if effect.band},
            )
            frame.insert(0, "quantity", self.baseline.name)
            frame.insert(0, "value", np.repeat(effect.grid, width))
            frame.insert(0, "term", [effect.term] * len(frame))
            frames.append(frame)
        return pd.concat(frames, ignore_index=True)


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


def _values(space: Any, labels: Labels, name: str, points: Array) -> Array:
    return own_quantities(space, labels, points)[name].values


def _size_band(band: Band) -> SummaryBand:
    """Bound the distance moved, by the triangle inequality."""
    size = band.to_frame()[["size"]].to_numpy()
    radii = band.radius[:, None], band.pointwise_radius[:, None]
    bounds = [np.maximum(size + sign * radius, 0) for radius in radii for sign in (-1, 1)]
    return SummaryBand(band.grid, size, *bounds)
