"""The ways to draw one predictor's effect: curves, levels, whole densities or a map."""

import calendar
import math

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ...protocol import Array
from .._tables.moves import Effect, Effects
from .._wording import axes_of, term_name, value_name
from .figure import COLOURS, FAINT, INK, Plot, label_axes, literal

MOST_TICKS = 24
# So many of the entries that get no colour are drawn in grey.
BACKDROP = 200
# Whole curves are drawn for so many levels of a category.
FAMILY = 7


def draw_curves(axes: Axes, effect: Effect, shown: Array, period: float | None) -> None:
    """Draw the changes along a numeric predictor, with the entries ``shown`` in colour."""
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


def draw_levels(axes: Axes, effect: Effect, shown: Array) -> None:
    """Draw the changes at each level of a category, with the entries ``shown`` in colour."""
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


def draw_families(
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


def draw_map(axes: Axes, places: Effects) -> None:
    """Draw the path of every term on one map."""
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


def _calendar_order(names: list[str]) -> list[int]:
    """Order distinct levels as they come, but weekdays and months as the calendar does."""
    rows = [names.index(name) for name in dict.fromkeys(names)]
    for words in calendar.day_abbr, calendar.day_name, calendar.month_abbr, calendar.month_name:
        ranks = {word.casefold(): rank for rank, word in enumerate(words[:])}
        if all(name.casefold() in ranks for name in names):
            return [row for _, row in sorted((ranks[names[row].casefold()], row) for row in rows)]
    return rows
