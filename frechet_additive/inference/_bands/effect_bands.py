"""Bands for each term's effect, and for the contrast between covariate profiles."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..._phrases import name_some
from ...estimators import AdditiveFrechetRegressor, Table, Training
from ...protocol import Array
from ...smoothers import Periodic, Term
from .._arguments import check_count
from .band import Band
from .corrected_fit import CorrectedFit, Estimate

# The default grid leaves out this share of the rows at each end, where few data say little.
TAIL = 0.02


def effect_bands(
    model: AdditiveFrechetRegressor,
    X: Any,
    y: Any,
    groups: Any = None,
    *,
    grid: int | Mapping[Any, Any] = 40,
    level: float = 0.95,
    n_resamples: int = 1000,
    sample_weight: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> dict[Any, Band]:
    """Return pointwise and simultaneous bands for T_j(x)(μ), the effect of each term.

    Effects are centred over the rows of X, as in the fit.

    Parameters
    ----------
    model : AdditiveFrechetRegressor
        Fitted or not: a copy is fitted to X and y.
    X, y, groups, sample_weight
        As in ``fit``. Whole groups are resampled.
    grid : int or dict
        The number of values for each predictor, over the central 96% of its rows; a predictor
        with fewer values, or a category, gets all of them. Or a mapping from the columns that
        are wanted to their values.
    level : float
    n_resamples : int
    random_state : int, Generator or None
    n_jobs : int, optional

    Returns
    -------
    dict
        A ``Band`` for each column that is not constant.

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 200, 1))
    >>> band = effect_bands(AdditiveFrechetRegressor("wasserstein"), x, x + noise + [0, 1, 2])[0]
    >>> median = band.summarise(lambda quantiles: quantiles[:, 1], change=True)
    >>> bool(median.upper[0] < 0 < median.lower[-1])
    True
    """
    fit = CorrectedFit(model, X, y, groups, sample_weight, level, n_resamples, random_state)
    sample, base = fit.training.sample, fit.linear.base[None]
    estimates = {}
    for j, values in _grids(fit.training, grid).items():
        predictor = fit.training.predictors[j]
        encoded = np.repeat(sample.X[:1], len(values), axis=0)
        encoded[:, j] = predictor.encode(values, None)
        rows = fit.sieve.at(encoded) * np.isin(fit.sieve.owners, [-1, j])
        effects = fit.linear.effect(fit.fitted.model_, encoded, j)
        intercept = np.eye(1, rows.shape[1])
        estimates[predictor.name] = Estimate(values, effects, rows, base, intercept)
    bands = fit.bands(list(estimates.values()), change=False, n_jobs=n_jobs)
    return dict(zip(estimates, bands, strict=True))


def contrast_band(
    model: AdditiveFrechetRegressor,
    X: Any,
    y: Any,
    baseline: Any,
    profiles: Any,
    groups: Any = None,
    *,
    level: float = 0.95,
    n_resamples: int = 1000,
    sample_weight: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Band:
    """Return a band for the move from the prediction at ``baseline`` to those at ``profiles``.

    The ball around each profile's point holds the place to which the true move takes the band's
    ``reference``. In a space with a chart the move is a difference there, such as that of two
    quantile functions; elsewhere it is the transport. So a contrast is significant where
    ``band.contains(band.reference)`` is False, and ``band.summarise(summary, change=True)`` gives
    it in the field's units.

    Parameters
    ----------
    baseline, profiles : DataFrame, array, or one row as a dict or a Series
        Values of all predictors. ``baseline`` has one row, or one for each profile.
    model, X, y, groups, level, n_resamples, sample_weight, random_state, n_jobs
        As in ``effect_bands``.

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 200, 1))
    >>> band = contrast_band(AdditiveFrechetRegressor("euclidean"), x, x + noise, [0], [[0], [1]])
    >>> band.contains(band.reference)
    array([ True, False])
    """
    fit = CorrectedFit(model, X, y, groups, sample_weight, level, n_resamples, random_state)
    tables = [Table.of(_as_rows(given)) for given in (baseline, profiles)]
    start, end = (fit.fitted.encoded(table) for table in tables)
    if len(start) not in (1, len(end)):
        raise ValueError(
            f"baseline has {len(start)} rows and profiles has {len(end)}. Give one baseline, or "
            "one for each profile."
        )
    labels = np.arange(len(end)) if tables[1].ids is None else np.asarray(tables[1].ids)
    estimate = Estimate(
        labels, fit.predict(end), fit.sieve.at(end), fit.predict(start), fit.sieve.at(start)
    )
    return fit.bands([estimate], change=True, n_jobs=n_jobs)[0]


def _as_rows(profiles: Any) -> Any:
    if isinstance(profiles, Mapping | pd.Series):
        return pd.DataFrame([dict(profiles)])
    return [profiles] if np.ndim(profiles) == 1 else profiles


def _grids(training: Training, grid: Any) -> dict[int, Array]:
    """Return the values of each term that gets a band."""
    sample, names = training.sample, [predictor.name for predictor in training.predictors]
    varying = [j for j, term in enumerate(sample.terms) if term.kind != "constant"]
    if not isinstance(grid, Mapping):
        check_count("grid", grid, 2)
        levels = [predictor.levels for predictor in training.predictors]
        return {
            j: _default_grid(sample.terms[j], sample.X[:, j], grid)
            if levels[j] is None
            else np.array(levels[j], dtype=object)
            for j in varying
        }
    grids = {}
    for name, given in grid.items():
        if name not in names or names.index(name) not in varying or not np.size(given):
            raise ValueError(
                f"grid has no use for {name!r}. Map some of the columns that vary "
                f"({name_some(names[j] for j in varying)}) to one or more values."
            )
        j = names.index(name)
        categorical = training.predictors[j].levels is not None
        grids[j] = np.ravel(np.array(given, dtype=object if categorical else None))
    return grids


def _default_grid(term: Term, x: Array, size: int) -> Array:
    if len(term.values) <= size:
        return term.values
    if isinstance(term.kind, Periodic):
        return np.linspace(0, term.kind.period, size)
    low, high = np.quantile(x, [TAIL, 1 - TAIL])
    return np.linspace(low, high, size) if low < high else np.linspace(x.min(), x.max(), size)
