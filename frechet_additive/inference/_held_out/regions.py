"""Conformal prediction regions: balls around the predictions."""

import math
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from ...estimators import Table, responses_for
from ...geometry import Geometry
from ...protocol import Array, Mask
from .._arguments import check_count, check_level, check_regressor
from .._runner import run_tasks
from .._study import Study
from .._units import count_units
from .folds import by_row, random_folds
from .scoring import distances_of, held_out_distances, warn_of_unseen

SUBSAMPLES = 200


@dataclass(frozen=True)
class PredictionRegions:
    """Balls that hold a new response with probability ``level``, on average over predictors.

    Attributes
    ----------
    points : array of shape (m, ...)
        The centres, which are the predictions.
    radius : float
        In the space's distance.
    level : float
    """

    points: Array = field(repr=False)
    radius: float
    level: float
    _geometry: Geometry = field(repr=False)
    _table: Table = field(repr=False)

    def contains(self, y: Any) -> Mask:
        """Tell whether each ball holds its response. Rows are matched by id, as in ``fit``."""
        geometry, points = responses_for(self._table, y, self._geometry.space)
        if geometry.point_shape != self._geometry.point_shape:
            raise ValueError(
                f"Y holds points of shape {geometry.point_shape}, but the regions are for shape "
                f"{self._geometry.point_shape}. Convert them as the training responses were."
            )
        return np.asarray(geometry.distance(geometry.encode(self.points), points) <= self.radius)


def prediction_regions(
    model: Any,
    X: Any,
    y: Any,
    X_new: Any,
    groups: Any = None,
    *,
    level: float = 0.9,
    cv: int | str = 10,
    sample_weight: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> PredictionRegions:
    """Return a ball for each row of ``X_new`` that holds its response with probability ``level``.

    Parameters
    ----------
    model : additive, global or local estimator
        Only its parameters are used: copies are fitted to X and y.
    X, y, groups, sample_weight
        As in ``fit``. With groups, the promise is for a row of a new group. Weights act on the
        fits; in the promise every independent row or group counts the same.
    X_new : DataFrame or array of shape (m, p)
    level : float
    cv : int or "split"
        The radius comes from the held-out errors of so many folds, and the centres from a fit to
        all rows. "split" fits one half and calibrates on the other: the balls are wider, and the
        level is guaranteed in any sample size.
    random_state : int, Generator or None
    n_jobs : int, optional

    Examples
    --------
    >>> from frechet_additive import GlobalFrechetRegressor
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 200, 1))
    >>> regions = prediction_regions(GlobalFrechetRegressor("euclidean"), x, x + noise, [[0], [9]])
    >>> regions.contains([[1.0], [1.0]])
    array([ True, False])
    """
    check_level(level)
    check_regressor(model)
    study = Study.of(X, y, model.space, model.terms, sample_weight, groups)
    units, rng = study.training.sample.units, np.random.default_rng(random_state)
    count, name = count_units(units), type(model).__name__
    if cv == "split":
        _require_units(count, 2 * _fewest_units(level) - 1, level)
        folds = random_folds(units, 2, rng)[:1]
        fitted = study.fit(model, folds[0].train)
        points = fitted.predict(X_new)
        errors = distances_of(study, name, fitted, folds[0])
        radius = _guaranteed_radius(errors, units[folds[0].test], level)
    else:
        check_count("cv", cv, 2)
        _require_units(count, _fewest_units(level), level)
        folds = random_folds(units, min(int(cv), count), rng)
        points = study.fit(model).predict(X_new)
        found = run_tasks(partial(held_out_distances, study, name, model), folds, n_jobs, "folds")
        radius = _subsampled_radius(by_row(folds, found), units, level, rng)
    warn_of_unseen(study, folds)
    return PredictionRegions(points, radius, level, study.training.geometry, Table.of(X_new))


def _fewest_units(level: float) -> int:
    return math.ceil(level / (1 - level) - 1e-9)


def _require_units(count: int, needed: int, level: float) -> None:
    if count < needed:
        raise ValueError(
            f"A region of level {level:g} needs at least {needed} independent rows or groups, but "
            f"there are {count}. Lower the level, or add data."
        )


def _guaranteed_radius(errors: Array, units: Array, level: float) -> float:
    """Return the quantile in which each unit has equal mass, and a new one lies at infinity."""
    sizes, order = np.bincount(units), np.argsort(errors)
    masses = np.cumsum(1 / sizes[units[order]]) / (np.count_nonzero(sizes) + 1)
    return float(errors[order[np.searchsorted(masses, level - 1e-9)]])


def _subsampled_radius(errors: Array, units: Array, level: float, rng: Any) -> float:
    """Return the conformal quantile of one row from each unit, averaged over choices of rows.

    One row of each unit is exchangeable with a new one, however a unit's rows depend on each
    other. The average is taken over ranks, on which the coverage depends linearly.
    """
    sizes, order = np.bincount(units), np.argsort(errors)
    ranks = np.empty(len(errors))
    ranks[order] = np.cumsum(1 / sizes[units[order]])
    choices = SUBSAMPLES if sizes.max() > 1 else 1
    rows = np.cumsum(sizes) - sizes + rng.integers(sizes, size=(choices, len(sizes)))
    rank = np.quantile(ranks[rows], level, axis=1, method="weibull").mean()
    return float(np.interp(rank, ranks[order], errors[order]))
