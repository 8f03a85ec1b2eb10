"""One panel for each predictor: how the response changes along it."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ...estimators import AdditiveFrechetRegressor
from ...inference import Band
from ...protocol import Array
from .._tables.description import entries_of
from .._tables.effects import effect_curves, with_bands
from .._tables.moves import Effects
from .._tables.terms import acting_terms, values_along
from .._wording import change_of, number, term_name, value_name
from .effect_panels import draw_curves, draw_families, draw_levels, draw_map
from .figure import COLOURS, FAINT, INK, MUTED, Plot, literal, mark_no_effect, new_plot, quieten

# Of more entries than there are colours, so many are coloured.
PICKED = 3
# Whole curves are drawn at these shares of the way along a term's knots.
FAMILY_SHARES = np.linspace(0, 1, 4)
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

    figure, columns = _empty_panels(len(found.terms) + mapped)
    panels = figure.axes
    for axes in compress(panels, idle):
        mark_no_effect(axes)
    room = int(LETTERS_PER_INCH * figure.get_figwidth() / columns)
    if found.baseline.layout == "curve":
        draw_families(figure, found, response, idle, room)
        return figure
    limits = _limits(found, shown)
    for axes, effect in zip(panels, found.terms, strict=False):
        axes.set_ylim(limits)
        axes.axhline(0, color=MUTED, linewidth=0.8)
        axes.set_xlabel(literal(term_name(effect.term), room), fontweight="bold", color=INK)
        if all(idle) and (bands is None or not len(shown)):
            axes.set_yticks([0])
        if effect.discrete:
            draw_levels(axes, effect, shown)
        else:
            draw_curves(axes, effect, shown, found.baseline.period)
    for axes in panels[: len(found.terms) : columns]:
        axes.set_ylabel(textwrap.fill(literal(change_of(found.baseline, response)), 30), size=9)
    if mapped:
        coarse = grid if isinstance(grid, Mapping) else None
        draw_map(panels[-1], effect_curves(model, "map", terms, coarse, bands, MAP_GRID))
    if len(shown):
        _add_legend(figure, found, shown, bands)
    return figure


def _empty_panels(count: int) -> tuple[Plot, int]:
    """Return a figure of so many panels, and the number in a row."""
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    figure = new_plot(max(3.1 * columns + 0.6, 9), 2.5 * rows + 1.3)
    figure.suptitle("The effect of each predictor, with the others held fixed", color=INK)
    for position in range(count):
        quieten(figure.add_subplot(rows, columns, position + 1))
    return figure, columns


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
