"""One self-contained HTML page about a model."""

import os
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
from sklearn.base import clone

from ..._atomic import writable, written_whole
from ...estimators import FrechetRegressor
from ...inference import FEWEST_RESAMPLES, check_count, own_columns
from .._plots.residuals import plot_residuals
from .._tables.profiles import profile_moves
from .._wording import number, percent, split_unit, term_name, value_name
from .analysis import Analysis
from .effects_section import effects_section
from .image import inline_image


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
        parts["effects"] = effects_section(analysis, response, quantity, profiles)
    if analysis.diagnostics is not None:
        parts["residuals"] = inline_image(plot_residuals(analysis.diagnostics))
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


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("frechet_additive.display"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=number, value=value_name, term=term_name, percent=percent)
    return environment.get_template("report.html.jinja")


def _distance_unit(space: Any, response: str | None) -> str:
    unit = getattr(space, "distance_unit", "the space's distance")
    return (split_unit(response)[1] or "the response's units") if unit == "response" else unit


def _space_name(space: Any) -> str:
    """Name a space with those of its parameters that are words or single numbers."""
    parameters = space.get_params() if hasattr(space, "get_params") else {}
    brief = [f"{k}={v}" for k, v in parameters.items() if isinstance(v, str | int | float)]
    return type(space).__name__ + (f" ({', '.join(brief)})" if brief else "")
