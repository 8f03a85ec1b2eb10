"""The ways to draw one move of the base point: a matrix, an arrow, a dial, a curve or bars."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.ticker import PercentFormatter

from ...protocol import Array, Quantity
from .._tables.moves import Effects
from .._wording import number
from .figure import COLOURS, FAINT, INK, MUTED, literal

MOST_TICKS = 16
LOWER, HIGHER = COLOURS[:2]


def draw_move(axes: Axes, found: Effects, change: Array, reach: float) -> None:
    """Draw a change as its quantity's layout demands. ``reach`` is the largest in the figure."""
    baseline = found.baseline
    if baseline.cells is not None:
        _draw_matrix(axes, baseline, change, reach)
    elif baseline.layout == "plane":
        _draw_arrow(axes, change, HIGHER)
        axes.plot(0, 0, "+", color=INK)
        axes.set(xlim=(-1.15 * reach, 1.15 * reach), ylim=(-1.15 * reach, 1.15 * reach), aspect=1)
    elif on_a_dial(baseline):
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


def on_a_dial(quantity: Quantity) -> bool:
    """Tell whether a quantity is one angle."""
    return quantity.period is not None and quantity.values.size == 1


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
