"""Figures that need neither a screen nor pyplot, and their common look."""

import io
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

# Okabe and Ito's colours, which stay apart under every common kind of colour blindness.
COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
INK, MUTED, FAINT = "#22272e", "#6a737d", "#d5d9de"


class Plot(Figure):
    """A matplotlib figure that pyplot does not track, and that a notebook still shows."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def new_plot(width: float, height: float) -> Plot:
    """Return an empty figure of so many inches."""
    layout = ConstrainedLayoutEngine(h_pad=0.08, w_pad=0.06)
    return Plot(figsize=(width, height), dpi=110, layout=layout)


def quieten(axes: Axes) -> None:
    """Leave a panel only the frame that it needs."""
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(MUTED)
    axes.tick_params(colors=MUTED, labelcolor=INK, labelsize=9, length=3)


def mark_no_effect(axes: Axes) -> None:
    """Say why a panel is empty."""
    box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.85}
    axes.text(
        0.5, 0.7, "no effect found", transform=axes.transAxes, ha="center", color=MUTED, bbox=box
    )


def label_axes(figure: Plot, across: str, up: str) -> None:
    """Say once, for all panels, what the axes are."""
    if across:
        figure.supxlabel(literal(across, 90), fontsize=10, color=INK)
    if up:
        figure.supylabel(literal(up), fontsize=10, color=INK)


def literal(name: Any, most: int = 60) -> str:
    r"""Turn users' text into a label that matplotlib draws as it stands, on one line.

    >>> print(literal("$x$ in a very long name", most=12))
    \$x\$ in …name
    """
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    if len(text) > most:  # names often differ only in their ends
        text = f"{text[: most - 1 - most // 3]}…{text[-(most // 3) :]}"
    return text.replace("$", r"\$")
