"""Checks of a fitted model: its residuals, its terms, and its dependence on their order."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import median_abs_deviation
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from ..errors import name_some
from ..estimators import AdditiveFrechetRegressor, FrechetRegressor, mean_square_distance
from ..protocol import Array
from ..smoothers import Design
from ._arguments import check_count, own_columns
from ._projection import Projection
from ._runner import run_tasks
from ._sieve import Sieve
from ._study import Study

# A unit is outlying beyond so many robust standard deviations of distance^(2/3), which is close
# to normal in any dimension (Wilson and Hilferty 1931).
OUTLYING_SCORE = 3.5
HIGH_CONCURVITY = 0.8
HIGH_ORDER_DEPENDENCE = 0.2
# A residual below this share of the points' own size is rounding.
ROUNDING = 1e-7


@dataclass(frozen=True, repr=False)
class Diagnostics:
    """The result of ``diagnose``.

    Attributes
    ----------
    residuals : DataFrame
        A row for each unit of positive weight, by id: its ``distance`` from its prediction, and
        whether that is ``outlying``.
    terms : DataFrame
        A row for each column: its ``kind``; its ``concurvity``, the share of its effect that the
        other terms could mimic; and, for an additive model, its ``degrees_of_freedom``.
    r2 : float
        The Fréchet R² on these rows.
    converged, n_iter : bool and int, or None
        Of the backfitting, where there is one.
    order_dependence : float or None
        The most that another order of the terms moved the predictions, as a share of the
        residuals (both root mean squares). It is 0 in a flat space, and None without transports.
    """

    residuals: pd.DataFrame
    terms: pd.DataFrame
    r2: float
    converged: bool | None = None
    n_iter: int | None = None
    order_dependence: float | None = None

    @property
    def outliers(self) -> pd.Series:
        """The distances of the outlying units, by id, the largest first."""
        return self.residuals["distance"][self.residuals["outlying"]].sort_values(ascending=False)

    def findings(self) -> list[tuple[bool, str]]:
        """Return a pair for each check: whether it passed, and what it found, in plain words."""
        found = [self._on_outliers(), self._on_concurvity()]
        if self.converged is not None:
            sweeps = f"{self.n_iter} sweep{'s' * (self.n_iter != 1)} over the predictors"
            unsettled = f"The fit did not converge in {sweeps}. Raise max_iter."
            text = f"The fit converged in {sweeps}." if self.converged else unsettled
            found.insert(0, (self.converged, text))
        if self.order_dependence == 0:
            found.append((True, "The order of the predictors does not change the fit."))
        elif self.order_dependence is not None:
            small = self.order_dependence < HIGH_ORDER_DEPENDENCE
            text = (
                "Listing the predictors in another order moves the predictions by up to "
                f"{self.order_dependence:.1%} of their typical error."
            )
            remedy = "With compose=False (and refine=True) the order does not matter."
            found.append(
                (small, f"{text}{'' if small else ' Read single effects with care.'} {remedy}")
            )
        return found

    def summary(self) -> str:
        """Return the fit's quality, its terms and the findings as text."""
        distances = self.residuals["distance"]
        return "\n".join(
            [
                f"Fréchet R² {self.r2:.3f} on {len(distances)} rows. Residual distance: median "
                f"{distances.median():.3g}, largest {distances.max():.3g}.",
                self.terms.round(2).to_string(),
                *(f"{'ok   ' if passed else 'CHECK'} {text}" for passed, text in self.findings()),
            ]
        )

    def __repr__(self) -> str:
        return self.summary()

    def _on_outliers(self) -> tuple[bool, str]:
        if self.outliers.empty:
            return True, "No observation lies unusually far from its prediction."
        return False, (
            f"Unusually far from their predictions: {len(self.outliers):,} of the "
            f"{len(self.residuals):,} observations ({name_some(self.outliers.index, 3)})."
        )

    def _on_concurvity(self) -> tuple[bool, str]:
        high = self.terms.index[self.terms["concurvity"] > HIGH_CONCURVITY]
        if high.empty:
            return True, "No predictor's effect could be largely mimicked by the others."
        return False, (
            f"The other predictors could mimic over {HIGH_CONCURVITY:.0%} of the effect of "
            f"{name_some(high)}, so the data say little about which one deserves the credit."
        )


def diagnose(
    model: FrechetRegressor,
    X: Any,
    y: Any,
    groups: Any = None,
    *,
    sample_weight: Any = None,
    n_orders: int = 3,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Diagnostics:
    """Check a fitted model against its training data.

    Parameters
    ----------
    model : additive, global or local regressor
        Fitted.
    X, y, groups, sample_weight
        As they were passed to ``fit``.
    n_orders : int
        How many other orders of the terms are fitted: the reverse, then random ones.
    random_state : int, Generator or None
    n_jobs : int, optional

    Returns
    -------
    Diagnostics
        Its ``summary()`` is the text to read first.

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).uniform(size=(2, 100, 1))
    >>> noise[17] = 9
    >>> model = AdditiveFrechetRegressor("euclidean").fit(x, x + noise)
    >>> diagnose(model, x, x + noise).outliers.index.tolist()
    [17]
    """
    check_is_fitted(model)
    check_count("n_orders", n_orders, 1)
    study = Study.of(own_columns(model, X), y, model.space, model.terms, sample_weight, groups)
    r2 = model.score(study.X, study.y, study.training.sample.weights)
    geometry, points = study.training.geometry, study.training.points
    distances = geometry.distance(geometry.encode(model.predict(study.X)), points)
    floor = ROUNDING * np.abs(points).max() + 1e-300
    terms = pd.DataFrame(
        {"kind": map(str, model.terms_.values()), "concurvity": _concurvity(model, study)},
        index=pd.Index(list(model.terms_), name="term", tupleize_cols=False),
    )
    found = Diagnostics(_residuals(study, distances, floor), terms, r2)
    if not isinstance(model, AdditiveFrechetRegressor):
        return found
    terms.insert(1, "degrees_of_freedom", list(model.degrees_of_freedom_.values()))
    moved = _largest_reordering(model, study, n_orders, np.random.default_rng(random_state), n_jobs)
    error = np.sqrt(study.training.sample.weights @ distances**2)
    return replace(
        found,
        converged=bool(model.converged_),
        n_iter=model.n_iter_,
        order_dependence=float(moved / max(error, floor)) if moved > floor else 0.0,
    )


def _residuals(study: Study, distances: Array, floor: float) -> pd.DataFrame:
    order = np.argsort(study.positions)
    rows, distances = study.positions[order], distances[order]
    roots = distances ** (2 / 3)
    limit = np.median(roots) + OUTLYING_SCORE * median_abs_deviation(roots, scale="normal")
    ids = pd.Index(rows, name="row") if study.ids is None else pd.Index(study.ids)[rows]
    outlying = (roots > limit) & (distances > floor)
    return pd.DataFrame({"distance": distances, "outlying": outlying}, index=ids)


def _concurvity(model: Any, study: Study) -> list[float]:
    """Return the adjusted R² of each term's effect on the bases of the others.

    Where there is no fitted effect, the term's straight line or its categories stand in.
    """
    sample, additive = study.training.sample, getattr(model, "model_", None)
    freedom = getattr(model, "degrees_of_freedom_", dict.fromkeys(model.terms_, 1.0))
    sieve, shares = Sieve(sample, np.array(list(freedom.values()))), []
    design = None if additive is None else Design(additive.bases, sample.X)
    for j, term in enumerate(sample.terms):
        if term.kind == "constant":  # the intercept, or the column that it copies, does its work
            shares.append(1.0)
            continue
        effect = sieve.modes.values(j, 1 if term.curved else None)
        if design is not None and additive is not None:
            fitted = design.times(additive.coefficients, j)
            effect = fitted - sample.weights @ fitted if np.ptp(fitted, axis=0).any() else effect
        modes = np.concatenate([[], *sieve.kept[:j], *sieve.kept[j + 1 :]])
        others = Projection(sample, sieve.at(sample.X, modes))
        left = np.sum(others.residuals(effect) ** 2) / np.sum(sample.weights @ effect**2)
        chance = (len(sample) - 1) / max(len(sample) - others.basis.shape[1], 1)
        shares.append(float(np.clip(1 - left * chance, 0, 1)))
    return shares


def _largest_reordering(
    model: Any, study: Study, count: int, rng: np.random.Generator, n_jobs: int | None
) -> float:
    """Return the largest root mean square change of the fit under other orders of the terms."""
    geometry, given = study.training.geometry, tuple(range(len(model.terms_)))
    if geometry.flat or len(given) == 1:
        return 0.0
    drawn = (tuple(rng.permutation(given).tolist()) for _ in range(count - 1))
    orders = list(dict.fromkeys([given, given[::-1], *drawn]))
    # The columns get names, under which their terms and bandwidths move with them.
    names = [f"column {j}" for j in given]
    named = clone(model).set_params(
        terms={names[j]: kind for j, kind in enumerate(model.terms_.values()) if kind != "constant"}
    )
    if model.smoother == "local_linear":
        named.set_params(bandwidth=dict(zip(names, model.bandwidth_, strict=True)))
    study = replace(study, X=pd.DataFrame(study.X).set_axis(names, axis=1))
    first, *others = run_tasks(partial(_fitted_in_order, named, study), orders, n_jobs, "orders")
    weights = study.training.sample.weights
    return max(
        float(np.sqrt(mean_square_distance(geometry, weights, first, other))) for other in others
    )


def _fitted_in_order(model: Any, study: Study, order: tuple[int, ...]) -> Array:
    X = study.X.iloc[:, list(order)]
    return study.training.geometry.encode(replace(study, X=X).fit(model).predict(X))
