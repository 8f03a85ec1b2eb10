"""Diagnostics and term importance, on data whose answers are known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

import frechet_additive as fa

REGRESSORS = [fa.AdditiveFrechetRegressor, fa.GlobalFrechetRegressor, fa.LocalFrechetRegressor]


@pytest.fixture
def directions(rng):
    X = pd.DataFrame(rng.uniform(-1, 1, size=(150, 2)), columns=["a", "b"])
    space, pole = fa.get_space("sphere"), np.array([0.0, 0, 1])
    first, second = (space.exp(pole, np.outer(X[x], v)) for x, v in zip(X, np.eye(3), strict=False))
    noise = space.exp(pole, rng.normal(0, 0.02, (150, 3)))
    return X, space.transport(pole, noise, space.transport(pole, second, first))


@pytest.mark.parametrize("regressor", REGRESSORS)
def test_residuals_are_listed_by_id_and_the_planted_outlier_is_found(regressor, rng):
    X = pd.DataFrame({"x": rng.uniform(size=100)}, index=[f"u{k}" for k in range(100)])
    y = X.to_numpy() + rng.normal(0, 0.1, (100, 4))
    y[31] += 1
    shuffled = fa.responses.Responses(y, X.index)[rng.permutation(100)]
    model = regressor("euclidean").fit(X, shuffled)
    found = fa.diagnose(model, X.assign(unused="text"), shuffled)
    assert found.residuals.index.equals(X.index)
    distances = np.linalg.norm(y - model.predict(X), axis=1)
    np.testing.assert_allclose(found.residuals["distance"], distances)
    assert found.outliers.index.tolist() == ["u31"]
    assert "(u31)" in found.summary()


def test_a_perfect_fit_has_no_outliers(rng):
    x = rng.normal(size=(100, 1))
    assert fa.diagnose(fa.GlobalFrechetRegressor("euclidean").fit(x, x), x, x).outliers.empty


@pytest.mark.parametrize("regressor", REGRESSORS[:2])
def test_the_concurvity_of_lines_is_their_squared_correlation(regressor, rng):
    X = rng.multivariate_normal([0, 0, 0], [[1, 0.95, 0], [0.95, 1, 0], [0, 0, 1]], 2000)
    y = X + rng.normal(size=X.shape)
    found = fa.diagnose(regressor("euclidean", dict.fromkeys(range(3), "linear")).fit(X, y), X, y)
    np.testing.assert_allclose(found.terms["concurvity"], [0.95**2, 0.95**2, 0], atol=0.015)
    assert "mimic over 80% of the effect of 0, 1," in found.summary()


def test_concurvity_sees_dependence_that_correlation_misses(rng):
    x = rng.uniform(-1, 1, 500)
    X = np.column_stack([x, x**2 + rng.normal(0, 0.03, 500)])
    y = np.column_stack([np.sin(4 * x), X[:, 1]]) + rng.normal(0, 0.02, (500, 2))
    found = fa.diagnose(fa.AdditiveFrechetRegressor("euclidean").fit(X, y), X, y)
    assert found.terms["concurvity"][1] > 0.95


@pytest.mark.parametrize(
    "options", [{"compose": True}, {"smoother": "local_linear", "bandwidth": {"a": 0.3, "b": 0.6}}]
)
def test_order_dependence_is_the_change_from_swapping_the_columns(directions, options):
    X, y = directions
    model = fa.AdditiveFrechetRegressor("sphere", **options).fit(X, y)
    swapped, distance = clone(model).fit(X[["b", "a"]], y), model.space_.distance
    moved, error = (np.linalg.norm(distance(model.predict(X), z)) for z in (swapped.predict(X), y))
    assert moved > 0.01 * error
    assert fa.diagnose(model, X, y).order_dependence == pytest.approx(moved / error, rel=1e-3)


def test_the_order_check_names_a_remedy_that_works(directions):
    model = fa.AdditiveFrechetRegressor("sphere", compose=True).fit(*directions)
    assert "compose=False" in fa.diagnose(model, *directions).summary()
    model.set_params(compose=False).fit(*directions)
    assert fa.diagnose(model, *directions).order_dependence < 1e-4


def test_order_does_not_matter_in_a_flat_space(directions):
    model = fa.AdditiveFrechetRegressor("euclidean").fit(*directions)
    assert fa.diagnose(model, *directions).order_dependence == 0


def test_an_unconverged_fit_is_flagged(directions):
    model = fa.AdditiveFrechetRegressor("sphere", refine=False, max_iter=1)
    with pytest.warns(ConvergenceWarning):
        summary = fa.diagnose(model.fit(*directions), *directions).summary()
    assert "CHECK The fit did not converge in 1 sweep" in summary


@pytest.mark.parametrize("regressor", REGRESSORS[:2])
def test_importance_is_each_independent_terms_share_of_the_variance(regressor, rng):
    X = pd.DataFrame(rng.normal(size=(3000, 2)), columns=["idle", "strong"])
    X["arm"], X["fixed"] = rng.choice(["a", "b"], 3000), 1.0
    y = 2 * X["strong"] + np.where(X["arm"] == "a", 1, -1) + rng.normal(size=3000)
    table = fa.term_importance(regressor("euclidean"), X, y)
    assert table.index[:2].tolist() == ["strong", "arm"]
    np.testing.assert_allclose(table["importance"], [4 / 6, 1 / 6, 0, 0], atol=0.03)
    # The delta method, for the loss 1 + 2 · arm · noise over a squared response of mean 6.
    assert table["importance_se"]["arm"] == pytest.approx((5.28 / 3000) ** 0.5 / 6, rel=0.15)


def test_predictors_that_stand_in_for_each_other_get_little_importance(rng):
    x = rng.normal(size=(300, 1))
    X = x + rng.normal(0, 0.01, (300, 2))
    table = fa.term_importance(fa.GlobalFrechetRegressor("euclidean"), X, x)
    assert table["importance"].abs().max() < 0.01


def test_groups_keep_a_label_of_the_group_from_looking_important(rng):
    groups = np.repeat(np.arange(12), 15)
    X, y = groups[:, None] * 1.0, rng.normal(size=(12, 5))[groups] + rng.normal(0, 0.1, (180, 5))
    model = fa.AdditiveFrechetRegressor("euclidean")
    assert fa.term_importance(model, X, y)["importance"][0] > 0.8
    assert fa.term_importance(model, X, y, groups)["importance"][0] < 0.1
