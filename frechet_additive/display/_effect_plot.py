"""One panel for each predictor: how the response changes along it."""

import calendar
import math
import textwrap
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ..estimators import AdditiveFrechetRegressor
from ..inference import Band
from ..protocol import Array
from ._description import entries_of
from ._effects import Effect, Effects, acting_terms, effect_curves, values_along, with_bands
from ._figure import (
    COLOURS,
    FAINT,
    INK,
    MUTED,
    Plot,
    label_axes,
    literal,
    mark_no_effect,
    new_plot,
    quieten,
)
from ._wording import axes_of, change_of, number, term_name, value_name

# Of more entries than there are colours, so many are coloured and so many drawn in grey.
PICKED, BACKDROP = 3, 200
MOST_TICKS = 24
# Whole curves are drawn for so many levels, or at these shares of the way along a term's knots.
FAMILY, FAMILY_SHARES = 7, np.linspace(0, 1, 4)
LETTERS_PER_INCH = 11
# A map takes the distance between every two of its points.
CURVE_GRID, MAP_GRID = 150, 25


def plot_effects(
    model: AdditiveFrechetRegressor,
    quantity: str | None = None,
    *,
    terms: Sequence[Any] | None = None,
    grid: int | Mapping[Any, Any] | None = None,
    bands: Mapping[Any, Band] | None = None,
    response: str | None = None,
) -> Plot:
    """Draw each predictor's effect, all on one scale.

    Where a quantity has many entries, those that change most are coloured. As they are picked
    from the data, their bands hold for all entries together. A space that describes nothing
    gets the size of each effect, and a map of the effects. "density" is drawn whole, at a few
    values of each predictor. A term that the fit removed is marked "no effect found".

    Parameters
    ----------
    model, quantity, terms, grid, bands
        As in ``effects``, but the default grid has 150 values.
    response : str, optional
        What a distribution or a vector measures, such as "delay (minutes)".

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> x = np.linspace(0, 2, 50)[:, None]
    >>> model = AdditiveFrechetRegressor("wasserstein").fit(x, 3 * x + [0.0, 1.0])
    >>> plot_effects(model, response="delay").axes[0].get_ylabel()
    'Change in delay'
    """
    along = "distance" if quantity == "map" else quantity
    found = effect_curves(model, along, terms, grid, bands, CURVE_GRID)
    if found.baseline.layout == "curve" and bands is None and not isinstance(grid, Mapping):
        inner = {
            x.term: values_along(model, x.term, FAMILY_SHARES, tails=False) for x in found.terms
        }
        found = effect_curves(model, along, terms, inner, None)
    idle = [effect.term not in acting_terms(model) for effect in found.terms]
    mapped = found.baseline.name == "distance" and quantity != "distance"
    shown = _coloured(found, all(idle))
    if bands is not None:
        found = with_bands(model, found, bands, joint=len(shown) < found.baseline.values.size)

    count = len(found.terms) + mapped
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    figure = new_plot(max(3.1 * columns + 0.6, 9), 2.5 * rows + 1.3)
    figure.suptitle("The effect of each predictor, with the others held fixed", color=INK)
    panels = [figure.add_subplot(rows, columns, position + 1) for position in range(count)]
    for axes in panels:
        quieten(axes)
    for axes in compress(panels, idle):
        mark_no_effect(axes)
    room = int(LETTERS_PER_INCH * figure.get_figwidth() / columns)
    if found.baseline.layout == "curve":
        _draw_families(figure, found, response, idle, room)
        return figure
    limits = _limits(found, shown)
    for axes, effect in zip(panels, found.terms, strict=False):
        axes.set_ylim(limits)
        axes.axhline(0, color=MUTED, linewidth=0.8)
        axes.set_xlabel(literal(term_name(effect.term), room), fontweight="bold", color=INK)
        if all(idle) and (bands is None or not len(shown)):
            axes.set_yticks([0])
        if effect.discrete:
            _draw_levels(axes, effect, shown)
        else:
            _draw_curves(axes, effect, shown, found.baseline.period)
    for axes in panels[: len(found.terms) : columns]:
        axes.set_ylabel(textwrap.fill(literal(change_of(found.baseline, response)), 30), size=9)
    if mapped:
        coarse = grid if isinstance(grid, Mapping) else None
        _draw_map(panels[-1], effect_curves(model, "map", terms, coarse, bands, MAP_GRID))
    if len(shown):
        _add_legend(figure, found, shown, bands)
    return figure


def _coloured(found: Effects, idle: bool) -> Array:
    """Return the entries that get a colour. Where nothing changes, none is singled out."""
    baseline = found.baseline
    if baseline.values.size <= len(COLOURS):
        return np.arange(baseline.values.size)
    if baseline.layout == "quantiles":
        return np.unique(np.abs(np.subtract.outer([0.1, 0.5, 0.9], baseline.labels)).argmin(axis=1))
    if idle:
        return np.arange(0)
    reach = np.max([np.abs(effect.change).max(axis=0) for effect in found.terms], axis=0)
    return np.argsort(-reach, kind="stable")[:PICKED]


def _limits(found: Effects, shown: Array) -> tuple[float, float]:
    """Span every estimate and nearly all of the bands: their widest ends would flatten the rest."""
    ends, bounds = [0.0], []
    for effect in found.terms:
        turns = effect.turns(found.baseline.period)
        ends += [(effect.change + turns).min(), (effect.change + turns).max()]
        if effect.band is not None:
            bounds += [
                (x + turns)[:, shown].ravel() for x in (effect.band.lower, effect.band.upper)
            ]
    finite = np.concatenate([[0.0], *bounds])
    ends += np.quantile(finite[np.isfinite(finite)], [0.005, 0.995]).tolist()
    margin = 0.06 * float(np.ptp(ends)) or 1.0
    return min(ends) - margin, max(ends) + margin


def _bounds(axes: Axes, effect: Effect, turns: Array | float = 0.0) -> Array | None:
    """Return the band (2, m, k). One that is infinite runs off the panel."""
    if effect.band is None:
        return None
    low, high = axes.get_ylim()
    bounds = np.stack([effect.band.lower, effect.band.upper]) + turns
    return np.asarray(np.clip(bounds, 2 * low - high, 2 * high - low))


def _backdrop(effect: Effect, shown: Array) -> Array:
    order = np.argsort(-np.abs(effect.change).max(axis=0))
    return np.asarray(order[~np.isin(order, shown)][:BACKDROP])


def _draw_curves(axes: Axes, effect: Effect, shown: Array, period: float | None) -> None:
    x, turns = effect.grid.astype(float), effect.turns(period)
    change, bounds = effect.change + turns, _bounds(axes, effect, turns)
    others = [np.column_stack([x, change[:, k]]) for k in _backdrop(effect, shown)]
    axes.add_collection(LineCollection(others, colors=FAINT, linewidths=0.6, zorder=0))
    for k, colour in zip(shown, COLOURS, strict=False):
        if bounds is not None:
            axes.fill_between(x, *bounds[..., k], color=colour, alpha=0.14, linewidth=0)
        axes.plot(x, change[:, k], color=colour, linewidth=1.8)
    axes.locator_params(axis="x", nbins=5)
    axes.ticklabel_format(axis="x", useOffset=False)


def _draw_levels(axes: Axes, effect: Effect, shown: Array) -> None:
    names = [value_name(level, 6) for level in effect.grid]
    order, bounds = _calendar_order(names), _bounds(axes, effect)
    x, size = np.arange(len(order)), 5 if len(order) <= MOST_TICKS else 2
    others = effect.change[:, _backdrop(effect, shown)][order]
    axes.plot(np.repeat(x, others.shape[1]), others.ravel(), "_", color=FAINT, zorder=0)
    offsets = (np.arange(len(shown)) - (len(shown) - 1) / 2) * min(0.6 / max(len(shown), 1), 0.12)
    for k, colour, offset in zip(shown, COLOURS, offsets, strict=False):
        if bounds is not None:
            low, high = bounds[:, order, k]
            axes.vlines(x + offset, low, high, colour, linewidth=size * 0.7, alpha=0.3)
        axes.plot(x + offset, effect.change[order, k], "o", color=colour, markersize=size - 1)
    ticks = x[:: math.ceil(len(x) / MOST_TICKS)]
    labels = [literal(names[order[tick]], 20) for tick in ticks]
    axes.set_xticks(ticks, labels)
    if (max(map(len, labels)) + 1) * len(labels) > 34:
        axes.set_xticklabels(
            labels,
            rotation=40 if len(labels) < 12 else 90,
            rotation_mode="anchor",
            ha="right",
            va="center",
        )
    axes.set_xlim(-0.6, len(x) - 0.4)


def _draw_families(
    figure: Plot, found: Effects, response: str | None, idle: list[bool], room: int
) -> None:
    """Draw a whole curve for a few values of each predictor, over that of the baseline."""
    x, top = found.baseline.labels, max(effect.estimate.max() for effect in found.terms)
    for axes, effect, flat in zip(figure.axes, found.terms, idle, strict=True):
        names = [literal(value_name(value), room) for value in effect.grid]
        order = _calendar_order(names)
        count = min(FAMILY if effect.discrete else 4, len(order))
        rows = [order[round(k)] for k in np.linspace(0, len(order) - 1, count)]
        axes.fill_between(x, found.baseline.values[0], color=FAINT, alpha=0.6, linewidth=0)
        if not flat:
            axes.set_prop_cycle(color=colormaps["viridis"](np.linspace(0, 0.9, count)))
            lines = axes.plot(x, effect.estimate[rows].T, linewidth=1.4)
            axes.legend(lines, [f" {names[row]}" for row in rows], frameon=False, fontsize=8)
        axes.set_title(literal(term_name(effect.term), room), size=10, weight="bold", color=INK)
        axes.set_ylim(0, 1.05 * top)
    label_axes(figure, *axes_of(found.baseline, response))


def _calendar_order(names: list[str]) -> list[int]:
    """Order distinct levels as they come, but weekdays and months as the calendar does."""
    rows = [names.index(name) for name in dict.fromkeys(names)]
    for words in calendar.day_abbr, calendar.day_name, calendar.month_abbr, calendar.month_name:
        ranks = {word.casefold(): rank for rank, word in enumerate(words[:])}
        if all(name.casefold() in ranks for name in names):
            return [row for _, row in sorted((ranks[names[row].casefold()], row) for row in rows)]
    return rows


def _draw_map(axes: Axes, places: Effects) -> None:
    quieten(axes)
    for position, effect in enumerate(places.terms):
        colour = COLOURS[position % len(COLOURS)]
        curve = not effect.discrete
        style = {"linestyle": "-", "markevery": [-1]} if curve else {"linestyle": ""}
        axes.plot(*effect.change.T, marker="o", markersize=4, color=colour, **style)
        axes.annotate(
            literal(term_name(effect.term), 18),
            effect.change[-1 if curve else effect.size.argmax()],
            (0, 5),
            textcoords="offset points",
            ha="center",
            color=colour,
            fontsize=8,
        )
    axes.plot(0, 0, "+", color=INK, markersize=9)
    axes.margins(0.18)
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_xlabel("Map of the effects: + is the baseline,\nand a path ends at its highest value")
    axes.xaxis.label.set_fontsize(9)


def _add_legend(
    figure: Plot, found: Effects, shown: Array, bands: Mapping[Any, Band] | None
) -> None:
    baseline = found.baseline
    entries, keys = entries_of(baseline)["entry"], list[tuple[Any, str]]()
    for k, colour in zip(shown, COLOURS, strict=False):
        name = literal(value_name(entries[k]), 48)
        if baseline.layout == "quantiles":
            name = f"{100 * entries[k]:.3g}% quantile"
        if baseline.name != "distance":
            name += f" (baseline {number(baseline.values[0, k])})"
        keys.append((Line2D([], [], color=colour, linewidth=2), name))
    if len(shown) < len(entries):
        keys.append((Line2D([], [], color=FAINT), f"the other {len(entries) - len(shown)}"))
    if bands:
        level = next(iter(bands.values())).level
        name = f"{100 * level:g}% confidence band"
        if any(effect.unbounded for effect in found.terms):
            name += " (full height: the data set no limit)"
        keys.append((Patch(color=MUTED, alpha=0.25), name))
    room = int(14 * figure.get_figwidth()) // (max(len(name) for _, name in keys) + 7)
    rows = math.ceil(len(keys) / max(room, 1))
    figure.legend(
        [handle for handle, _ in keys],
        [f" {name}" for _, name in keys],  # matplotlib 3.9 drops a label that starts with "_"
        loc="outside lower center",
        ncols=math.ceil(len(keys) / rows),
        frameon=False,
        fontsize=9,
    )
