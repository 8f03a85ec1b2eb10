"""Figure 2 of Song and Müller, for every space: profiles by terms, on one scale."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...estimators import AdditiveFrechetRegressor
from .._tables.description import own_quantities
from .._tables.profiles import profile_moves
from .._tables.terms import acting_terms, chosen_terms
from .._wording import axes_of, change_of, term_name, value_name
from .figure import INK, Plot, label_axes, literal, mark_no_effect, new_plot, quieten
from .transport_panels import draw_move, on_a_dial

MOST_PANELS = 200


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
        draw_move(axes, found, effect.change[row], reach)
        if not (acting if last else effect.term in acting):
            mark_no_effect(axes)
        value = value_name(effect.grid[row]) + " predictors" * (last and profiles is None)
        name, value = (textwrap.fill(literal(x, 44), 23) for x in (term_name(effect.term), value))
        gap = "\n" if len(name + value) > 21 else " "
        title = f"{name}{':' if last else ' ='}{gap}{value}"
        axes.set_title(title, fontsize=9, color=INK, fontweight="bold" if last else "normal")
        axes.tick_params(labelleft=column == 0, labelbottom=row == rows - 1)
    across, up = axes_of(found.baseline, response)
    label_axes(figure, across + ", from the grey arrow" * on_a_dial(found.baseline), up)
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
