"""How far the observations lie from their predictions."""

import numpy as np

from ...inference import Diagnostics
from .figure import COLOURS, INK, Plot, literal, new_plot, quieten

NAMED = 3
# Beyond so many dots, a vector image would be larger and slower than a picture of them.
MOST_VECTOR_DOTS = 1500


def plot_residuals(diagnostics: Diagnostics) -> Plot:
    """Draw each unit's residual distance in the order of the data, and name the farthest."""
    distances, outlying = (diagnostics.residuals[x].to_numpy() for x in ("distance", "outlying"))
    figure, many = new_plot(9, 2.9), len(distances) > MOST_VECTOR_DOTS
    axes = figure.add_subplot()
    quieten(axes)
    for chosen, colour, alpha in (~outlying, COLOURS[0], 0.4), (outlying, COLOURS[1], 0.9):
        rows = np.flatnonzero(chosen)
        axes.scatter(
            rows + 1,
            distances[rows],
            6 if many else 16,
            colour,
            alpha=alpha,
            linewidths=0,
            rasterized=many,
        )
    top, places = 1.1 * distances.max() or 1.0, list[tuple[float, float]]()
    for row in np.argsort(-distances)[: min(NAMED, outlying.sum())]:
        x, y = row / len(distances), distances[row] / top
        if all(abs(x - a) > 0.4 or abs(y - b) > 0.07 for a, b in places):
            places.append((x, y))
            axes.annotate(
                literal(diagnostics.residuals.index[row], 36),
                (row + 1, distances[row]),
                (-5 if x > 0.6 else 5, 0),
                textcoords="offset points",
                ha="right" if x > 0.6 else "left",
                va="center",
                fontsize=8,
                color=INK,
            )
    axes.set_ylim(0, top)
    axes.set_xlabel("Observations, in the order of the data", fontsize=9)
    axes.set_ylabel("Distance from the prediction", fontsize=9)
    return figure
