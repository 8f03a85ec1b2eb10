"""Figure 2 of Song and Müller, for every space: profiles by terms, on one scale."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.ticker import PercentFormatter

from ..estimators import AdditiveFrechetRegressor
from ..protocol import Array, Quantity
from ._description import own_quantities
from ._effects import Effects, acting_terms, chosen_terms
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
from ._profiles import profile_moves
from ._wording import axes_of, change_of, number, term_name, value_name

MOST_PANELS = 200
MOST_TICKS = 16
LOWER, HIGHER = COLOURS[:2]


def plot_transports(
    model: AdditiveFrechetRegressor,
    profiles: Any = None,
    quantity: str | None = None,
    *,
    X: Any = None,
    terms: Sequence[Any] | None = None,
    response: str | None = None,
) -> Plot:
    """Draw a row for each profile: each term's transport of the base point, then all together.

    Parameters
    ----------
    model : AdditiveFrechetRegressor
        Fitted.
    profiles : DataFrame, array or dict, optional
        Values of all predictors. A DataFrame's index names the rows, as do the keys of
        ``{"low risk": {"age": 60, ...}, ...}``. By default a low, a middle and a high profile,
        in which a category takes the levels whose effects differ most.
    quantity : str, optional
        As in ``effects``. The paper shows "Cholesky factor". By default the whole quantile
        function or matrix, or the map for a space that describes nothing.
    X : DataFrame or array, optional
        Its 10th, 50th and 90th percentiles make the default profiles. Without it, they lie that
        far along each term's knots.
    terms : list, optional
        The columns to show. "All together" always includes every term.
    response : str, optional
        What a distribution or a vector measures, such as "delay (minutes)".

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> X = np.random.default_rng(0).uniform(size=(50, 2))
    >>> model = AdditiveFrechetRegressor("wasserstein").fit(X, X.cumsum(axis=1))
    >>> len(plot_transports(model).axes)
    9
    """
    found = profile_moves(model, profiles, quantity or _fullest(model), X, terms)
    rows, columns = len(found.terms[-1].grid), len(found.terms)
    if rows * columns > MOST_PANELS:
        raise ValueError(
            f"{rows} profiles by {columns} columns are more than {MOST_PANELS} panels. Pass fewer "
            "profiles or terms. To take profiles from the percentiles of your data, pass X=X."
        )
    matrices = found.baseline.cells is not None
    margin = 2.4 if matrices else 1.2
    figure = new_plot(max(2.0 * columns + margin, 7), 2.05 * rows + margin - 0.4)
    panels = figure.subplots(rows, columns, squeeze=False)
    reach = float(max(np.abs(effect.change).max() for effect in found.terms)) or 1.0
    acting = acting_terms(model)
    for (row, column), axes in np.ndenumerate(panels):
        effect, last = found.terms[column], column == columns - 1
        quieten(axes)
        _draw(axes, found, effect.change[row], reach)
        if not (acting if last else effect.term in acting):
            mark_no_effect(axes)
        value = value_name(effect.grid[row]) + " predictors" * (last and profiles is None)
        name, value = (textwrap.fill(literal(x, 44), 23) for x in (term_name(effect.term), value))
        gap = "\n" if len(name + value) > 21 else " "
        title = f"{name}{':' if last else ' ='}{gap}{value}"
        axes.set_title(title, fontsize=9, color=INK, fontweight="bold" if last else "normal")
        axes.tick_params(labelleft=column == 0, labelbottom=row == rows - 1)
    across, up = axes_of(found.baseline, response)
    label_axes(figure, across + ", from the grey arrow" * _on_a_dial(found.baseline), up)
    if matrices:
        bar = figure.colorbar(panels[0, 0].images[0], ax=panels, shrink=0.6, aspect=28, pad=0.02)
        bar.set_label(literal(change_of(found.baseline, response)))
        bar.outline.set_visible(False)
    figure.suptitle("What each predictor contributes to a prediction", color=INK)
    return figure


def _fullest(model: Any) -> str | None:
    """Name the quantile function if there is one, and the map if there is no quantity."""
    chosen_terms(model, None)
    own = own_quantities(model.space_, model.labels_, model.base_point_[None])
    whole = (name for name, quantity in own.items() if quantity.layout == "quantiles")
    return next(whole, None) if own else "map"


def _on_a_dial(quantity: Quantity) -> bool:
    return quantity.period is not None and quantity.values.size == 1


def _draw(axes: Axes, found: Effects, change: Array, reach: float) -> None:
    baseline = found.baseline
    if baseline.cells is not None:
        _draw_matrix(axes, baseline, change, reach)
    elif baseline.layout == "plane":
        _draw_arrow(axes, change, HIGHER)
        axes.plot(0, 0, "+", color=INK)
        axes.set(xlim=(-1.15 * reach, 1.15 * reach), ylim=(-1.15 * reach, 1.15 * reach), aspect=1)
    elif _on_a_dial(baseline):
        _draw_dial(axes, baseline, float(change[0]))
    elif baseline.layout == "curve":
        axes.fill_between(baseline.labels, baseline.values[0], color=FAINT, linewidth=0)
        axes.plot(baseline.labels, baseline.values[0] + change, color=LOWER)
        axes.set_ylim(0, 1.05 * max(effect.estimate.max() for effect in found.terms))
    else:
        changes = np.concatenate([[0.0], *(effect.change.ravel() for effect in found.terms)])
        margin = 0.06 * float(np.ptp(changes)) or 1.0
        limits = changes.min() - margin, changes.max() + margin
        draw = _draw_shift if baseline.layout == "quantiles" else _draw_bars
        draw(axes, baseline, change, limits)


def _draw_matrix(axes: Axes, baseline: Quantity, change: Array, reach: float) -> None:
    matrix, skipped = np.full((len(baseline.labels),) * 2, np.nan), int(baseline.layout == "pairs")
    matrix[baseline.cells] = change
    size = len(matrix) - skipped
    norm = CenteredNorm(halfrange=reach)
    axes.imshow(matrix[skipped:, :size], cmap="RdBu_r", norm=norm, interpolation="none")
    axes.set_xticks(*_ticks(baseline.labels[:size]), rotation=90)
    axes.set_yticks(*_ticks(baseline.labels[skipped:]))
    axes.tick_params(length=0, labelsize=7.5)
    axes.spines[:].set_color(FAINT)


def _draw_shift(axes: Axes, baseline: Quantity, change: Array, limits: tuple[float, float]) -> None:
    for side, colour in (change < 0, LOWER), (change > 0, HIGHER):
        axes.fill_between(
            baseline.labels, change, where=side, interpolate=True, color=colour, alpha=0.35, lw=0
        )
    axes.axhline(0, color=MUTED, linewidth=0.8)
    axes.plot(baseline.labels, change, color=INK, linewidth=1.2)
    axes.set(xlim=(0, 1), ylim=limits, xticks=[0.1, 0.5, 0.9])
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def _draw_bars(axes: Axes, baseline: Quantity, change: Array, limits: tuple[float, float]) -> None:
    axes.barh(range(len(change)), change, color=np.where(change < 0, LOWER, HIGHER).tolist())
    axes.axvline(0, color=MUTED, linewidth=0.8)
    axes.set_yticks(*_ticks(baseline.labels))
    axes.set(xlim=limits, ylim=(len(change) - 0.4, -0.6))
    axes.locator_params(axis="x", nbins=4)


def _draw_dial(axes: Axes, baseline: Quantity, change: float) -> None:
    """Draw the turn on a dial that runs clockwise from the top, as a compass does."""
    start, period = baseline.values[0, 0], baseline.period or 1.0

    def rim(angles: Any) -> Array:
        radians = 2 * np.pi * np.asarray(angles) / period
        return np.array([np.sin(radians), np.cos(radians)])

    axes.plot(*rim(np.linspace(0, period, 90)), color=FAINT)
    swept = np.column_stack([[0, 0], rim(np.linspace(start, start + change, 40))])
    axes.fill(*swept, color=HIGHER, alpha=0.2, linewidth=0)
    _draw_arrow(axes, rim(start), MUTED)
    _draw_arrow(axes, rim(start + change), HIGHER)
    for angle in np.arange(4) * period / 4:
        x, y = 1.22 * rim(angle)
        axes.text(x, y, number(angle), ha="center", va="center", size=7, color=MUTED)
    turn = number(round(change, 1), signed=True)
    x, y = -0.45 * rim(start + change / 2)
    axes.text(x, y, turn, ha="center", va="center", color=HIGHER)
    axes.set(xlim=(-1.4, 1.4), ylim=(-1.4, 1.4), aspect=1)
    axes.set_axis_off()


def _draw_arrow(axes: Axes, tip: Array, colour: str) -> None:
    style = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0, "linewidth": 1.5}
    axes.annotate("", (tip[0], tip[1]), (0, 0), arrowprops=style)


def _ticks(labels: Sequence[Any]) -> tuple[range, list[str]]:
    ticks = range(0, len(labels), max(math.ceil(len(labels) / MOST_TICKS), 1))
    return ticks, [literal(labels[tick], 22) for tick in ticks]
