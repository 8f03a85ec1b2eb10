"""One self-contained HTML page about a model."""

import base64
import io
import os
import warnings
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
import numpy as np
import pandas as pd
from sklearn.base import clone

from .._atomic import writable, written_whole
from ..estimators import FrechetRegressor
from ..inference import FEWEST_RESAMPLES, check_count, own_columns
from ._analysis import FINEST_GRID, Analysis
from ._description import entries_of
from ._effect_plot import plot_effects
from ._effects import Effect, Effects, effect_curves
from ._figure import COLOURS, Plot
from ._profiles import profile_moves
from ._residual_plot import plot_residuals
from ._transport_plot import plot_transports
from ._wording import noun, number, split_unit, subject, term_name, unit_of, value_name

# The figures show the most important terms; the tables list all.
EFFECT_PANELS, TRANSPORT_COLUMNS = 12, 4
# An extreme is no headline where its band is so many times wider than is usual for its term.
SHAKY = 5


def report(
    model: FrechetRegressor,
    X: Any,
    y: Any,
    path: str | os.PathLike[str],
    groups: Any = None,
    sample_weight: Any = None,
    n_jobs: int | None = None,
    *,
    title: str | None = None,
    response: str | None = None,
    quantity: str | None = None,
    profiles: Any = None,
    n_resamples: int = 499,
    random_state: Any = 0,
) -> Path:
    """Write a page on how well a model predicts, what each predictor does, and what to check.

    The page needs no network and runs no script. For a global or a local model it leaves out the
    tests and the effects. A part that the data do not allow is replaced by the reason.

    Parameters
    ----------
    model : additive, global or local regressor
        Fitted or not: a copy is fitted to X and y.
    X, y, groups, sample_weight
        As in ``fit``.
    path : str or Path
        The file appears whole or not at all.
    n_jobs : int, optional
    title : str, optional
    response : str, optional
        What the response measures, with any unit in brackets: "age at death (years)".
    quantity, profiles : optional
        As in ``plot_transports``.
    n_resamples : int
        For the bands and the tests.
    random_state : int, Generator or None

    Returns
    -------
    Path
        The file that was written.
    """
    target = writable(path)
    check_count("n_resamples", n_resamples, FEWEST_RESAMPLES)
    X = own_columns(model, X)
    fitted = clone(model).fit(X, y, sample_weight, groups)
    has_effects = hasattr(fitted, "transports_") and set(fitted.terms_.values()) != {"constant"}
    if has_effects:  # refuse wrong profiles or a wrong quantity before the long work
        profile_moves(fitted, profiles, quantity, None, None)
    options = {"sample_weight": sample_weight, "random_state": random_state, "n_jobs": n_jobs}
    analysis = Analysis.of(fitted, X, y, groups, n_resamples, **options)
    parts: dict[str, Any] = {"effects": None, "residuals": None}
    if has_effects:
        parts["effects"] = _effects_part(analysis, response, quantity, profiles)
    if analysis.diagnostics is not None:
        parts["residuals"] = _image(plot_residuals(analysis.diagnostics))
    page = _template().render(
        parts,
        analysis=analysis,
        model=analysis.model,
        title=title or f"What explains {response or 'the response'}?",
        response=split_unit(response)[0] or "the response",
        distance_unit=_distance_unit(fitted.space_, response),
        space=_space_name(analysis.model.space_),
        version=version("frechet-additive"),
        notes=getattr(y, "notes", []),
        grouped=groups is not None,
        weighted=sample_weight is not None,
    )
    with written_whole(target) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
    return target


def _effects_part(
    analysis: Analysis, response: str | None, quantity: str | None, profiles: Any
) -> dict[str, Any]:
    model, ranked, bands = analysis.model, analysis.ranked, analysis.bands
    along = None if quantity in ("density", "map") else quantity  # these two have no bands
    found = effect_curves(model, along, ranked, None, bands, FINEST_GRID)
    curves = partial(plot_effects, model, along, terms=ranked[:EFFECT_PANELS], response=response)
    banded = analysis.attempt("bands", partial(curves, bands=bands)) if bands else None
    shown = [name for name in model.terms_ if name in ranked[:TRANSPORT_COLUMNS]]
    X = pd.DataFrame(dict(zip(model.terms_, analysis.sample.X.T, strict=True)))
    transports = plot_transports(model, profiles, quantity, X=X, terms=shown, response=response)
    return {
        "baseline": found.baseline,
        "noun": noun(found.baseline, response),
        "unit": unit_of(found.baseline, response),
        "moving": any(effect.change.any() for effect in found.terms),
        "picked": found.baseline.values.size > len(COLOURS),
        "extremes": [_extremes(analysis, found, effect, response) for effect in found.terms],
        "unbounded": [x for x in ranked if bands and np.isinf(bands[x].radius).any()],
        "curves": _image(banded or curves()),
        "curve_count": min(len(ranked), EFFECT_PANELS),
        "transports": _image(transports),
        "transport_count": len(shown),
        "default_quantity": quantity is None,
        "own_profiles": profiles is not None,
    }


def _extremes(
    analysis: Analysis, found: Effects, effect: Effect, response: str | None
) -> dict[str, Any]:
    """Find where a term takes an entry lowest and highest: the mean, or what it moves most."""
    baseline, bands, grid = found.baseline, analysis.bands, effect.grid
    entries = entries_of(baseline)
    names = entries["entry"].tolist()
    change = effect.change + effect.turns(baseline.period)
    k = names.index("mean") if "mean" in names else int(np.ptp(change, axis=0).argmax())
    low, high = change[:, k].argmin(), change[:, k].argmax()
    radii = bands[effect.term].radius if bands else np.ones(len(change))
    seen = analysis.sample.terms[list(analysis.model.terms_).index(effect.term)].values
    if not effect.discrete and len(seen) > len(grid) and not (seen % 1).any():
        grid = grid.round()  # whole days or years, which lie closer together than the grid
    return {
        "term": effect.term,
        "subject": subject(baseline, entries.iloc[k], response),
        "firm": radii[[low, high]].max() < SHAKY * np.median(radii),
        "entry": names[k],
        "low": (grid[low], change[low, k]),
        "high": (grid[high], change[high, k]),
        "gap": change[high, k] - change[low, k],
    }


def _image(figure: Plot) -> dict[str, Any]:
    """Return a figure as a data URL and its width. An image cannot run what it holds."""
    drawing = io.BytesIO()
    # The browser sets the text, in any script.
    settings = matplotlib.rc_context({"svg.fonttype": "none"})
    with settings, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(drawing, format="svg", dpi=200, metadata={"Date": None})
    encoded = base64.b64encode(drawing.getvalue()).decode()
    return {"url": f"data:image/svg+xml;base64,{encoded}", "width": 104 * figure.get_figwidth()}


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("frechet_additive.display"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=number, value=value_name, term=term_name, percent=_percent)
    return environment.get_template("report.html.jinja")


def _distance_unit(space: Any, response: str | None) -> str:
    unit = getattr(space, "distance_unit", "the space's distance")
    return (split_unit(response)[1] or "the response's units") if unit == "response" else unit


def _space_name(space: Any) -> str:
    """Name a space with those of its parameters that are words or single numbers."""
    parameters = space.get_params() if hasattr(space, "get_params") else {}
    brief = [f"{k}={v}" for k, v in parameters.items() if isinstance(v, str | int | float)]
    return type(space).__name__ + (f" ({', '.join(brief)})" if brief else "")


def _percent(share: float) -> str:
    digits = 2 if 0 < abs(share) < 0.01 else 1
    return f"{round(100 * share, digits) + 0.0:.{digits}f}%".replace("-", "−")
