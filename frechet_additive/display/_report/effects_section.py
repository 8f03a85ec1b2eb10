"""The report's figures and headlines on what each predictor does."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .._plots.effects import plot_effects
from .._plots.figure import COLOURS
from .._plots.transports import plot_transports
from .._tables.description import entries_of
from .._tables.effects import effect_curves
from .._tables.moves import Effect, Effects
from .._wording import noun, subject, unit_of
from .analysis import FINEST_GRID, Analysis
from .image import inline_image

# The figures show the most important terms; the tables list all.
EFFECT_PANELS, TRANSPORT_COLUMNS = 12, 4
# An extreme is no headline where its band is so many times wider than is usual for its term.
SHAKY = 5


def effects_section(
    analysis: Analysis, response: str | None, quantity: str | None, profiles: Any
) -> dict[str, Any]:
    """Return what the template shows of an additive model's effects."""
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
        "curves": inline_image(banded or curves()),
        "curve_count": min(len(ranked), EFFECT_PANELS),
        "transports": inline_image(transports),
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
