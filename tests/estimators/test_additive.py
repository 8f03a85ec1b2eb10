"""The default additive fit: its classical special cases, its terms and its accuracy."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import frechet_additive as fa


def additive(space="euclidean", **params):
    return fa.AdditiveFrechetRegressor(space, **params)


def error(model, X, truth):
    return np.mean(model.space_.distance(model.predict(X), truth) ** 2)


@pytest.mark.parametrize("params", [{}, {"refine": False}, {"smoother": "local_linear"}])
def test_linear_and_categorical_terms_are_least_squares(params, rng):
    X = pd.DataFrame({"x": rng.normal(size=80), "kind": rng.choice(list("abc"), 80)})
    y = X["x"] + (X["kind"] == "b") + rng.normal(size=80)
    new = X.assign(x=3 * X["x"])
    expected = LinearRegression().fit(pd.get_dummies(X), y).predict(pd.get_dummies(new))
    model = additive(terms={"x": "linear"}, tol=1e-20, **params).fit(X, y)
    np.testing.assert_allclose(model.predict(new), expected, atol=1e-7)
    assert model.degrees_of_freedom_ == pytest.approx({"x": 1, "kind": 2})


def test_a_scalar_fit_is_the_fixed_point_of_classical_backfitting(rng):
    X = rng.uniform(size=(300, 2)) @ [[1, 0.5], [0, 1]]
    y = np.sin(5 * X[:, 0]) + X[:, 1] ** 2 + rng.normal(0, 0.3, 300)
    joint, swept = (additive(refine=refine).fit(X, y) for refine in (True, False))
    np.testing.assert_allclose(joint.predict(X), swept.predict(X), atol=2e-3)
    effects = [joint.transports_[j](X[:, j]) - y.mean() for j in range(2)]
    np.testing.assert_allclose(np.mean(effects, axis=1), 0, atol=1e-10)
    np.testing.assert_allclose(y.mean() + sum(effects), joint.predict(X), atol=1e-10)


def test_a_composed_prediction_applies_the_first_transport_first(from_model):
    X, Y, _ = from_model("sphere", 300)
    model = additive("sphere").fit(X, Y)
    point = model.base_point_
    for j, transport in model.transports_.items():
        (point,) = transport([X[0, j]], point)
    assert model.combination_ == "composed"
    np.testing.assert_allclose(point, model.predict(X[:1])[0], atol=1e-12)


@pytest.mark.parametrize("name", ["wasserstein", "sphere", "affine", "bures_wasserstein"])
def test_the_error_falls_with_n_and_beats_the_tangent_model(name, from_model):
    small, large = from_model(name, 400), from_model(name, 6400)
    errors = [error(additive(name).fit(X, Y), X, truth) for X, Y, truth in (small, large)]
    X, Y, truth = large
    assert errors[1] < errors[0] / 3
    assert errors[1] < error(additive(name, compose=False).fit(X, Y), X, truth) / 3


def test_effects_that_add_in_quantiles_are_not_forced_to_compose(rng):
    X = rng.uniform(size=(300, 2))
    truth = 10 * X[:, :1] + (1 + X[:, 1:]) * np.linspace(-1, 1, 30)
    model = additive("wasserstein").fit(X, truth + rng.normal(0, 0.1, (300, 1)))
    assert model.combination_ == "tangent"
    assert error(model, X, truth) < 5e-4


def test_low_rank_shrinkage_removes_a_fit_of_pure_noise(rng):
    X, Y = rng.uniform(size=(200, 3)), rng.normal(size=(200, 40))
    spread = [np.var(additive(refine=r).fit(X, Y).predict(X), axis=0).sum() for r in (True, False)]
    assert spread[0] < spread[1] / 5


@pytest.mark.parametrize("params", [{}, {"smoother": "local_linear", "refine": False}])
@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.integers(0, 3, 500),
        lambda rng: rng.integers(0, 7, 500),
        lambda rng: rng.lognormal(0, 1.5, 500),
        lambda rng: rng.exponential(size=500) * (rng.uniform(size=500) > 0.7),
        lambda rng: np.append(rng.uniform(size=499), 1e3),
        lambda rng: rng.uniform(size=500) + 50 * rng.integers(0, 2, 500),
    ],
    ids=["three values", "ordinal", "skewed", "mostly zero", "outlier", "two clusters"],
)
def test_awkward_predictors_work_with_default_settings(draw, params, rng):
    x = draw(rng)[:, None].astype(float)
    truth = np.sqrt(np.minimum(x[:, 0], 60))
    model = additive(**params).fit(x, truth + rng.normal(0, 0.2, 500))
    assert error(model, x, truth) < 0.01
    assert (
        np.abs(model.predict(np.linspace(x.min(), x.max(), 200)[:, None])).max() < 4 * truth.max()
    )


@pytest.mark.parametrize("params", [{}, {"refine": False}, {"smoother": "local_linear"}])
def test_a_periodic_term_repeats(params, rng):
    hour = rng.uniform(0, 24, (400, 1))
    truth = np.cos(hour[:, 0] * np.pi / 12 + 1)
    model = additive(terms={0: fa.Periodic(24)}, **params).fit(
        hour, truth + rng.normal(0, 0.2, 400)
    )
    np.testing.assert_allclose(model.predict(hour - 48), model.predict(hour), atol=1e-9)
    np.testing.assert_allclose(*model.predict([[1e-9], [24 - 1e-9]]), atol=1e-6)
    assert error(model, hour, truth) < 3e-3


def test_a_smooth_term_holds_its_last_value_beyond_the_data(rng):
    x = rng.uniform(size=(100, 1))
    model = additive().fit(x, x[:, 0] ** 2)
    np.testing.assert_allclose(model.predict([[-9], [9]]), model.predict([[x.min()], [x.max()]]))


def test_knots_are_added_for_a_very_wiggly_effect(rng):
    x = rng.uniform(size=(2000, 1))
    truth = np.sin(100 * x[:, 0])
    assert error(additive().fit(x, truth + rng.normal(0, 0.3, 2000)), x, truth) < 0.01


@pytest.mark.parametrize("params", [{}, {"smoother": "local_linear", "refine": False}])
def test_repeated_rows_in_groups_do_not_undersmooth(params, rng):
    X = rng.uniform(size=(80, 2))
    truth = np.sin(4 * X[:, 0]) + X[:, 1]
    y, groups = truth + rng.normal(0, 0.4, 80), np.repeat(np.arange(80), 15)
    once = error(additive(**params).fit(X, y), X, truth)
    assert error(additive(**params).fit(X[groups], y[groups], groups=groups), X, truth) < 2 * once
    assert error(additive(**params).fit(X[groups], y[groups]), X, truth) > 2.5 * once


def test_populations_as_weights_do_not_undersmooth(rng):
    X, weights = rng.uniform(size=(600, 2)), rng.lognormal(15, 1.5, 600)
    model = additive().fit(X, X.sum(axis=1) + rng.normal(size=600), sample_weight=weights)
    assert sum(model.degrees_of_freedom_.values()) < 7


@pytest.mark.parametrize("name", ["wasserstein", "log_cholesky", "sphere"])
def test_selection_keeps_the_active_terms(name, from_model, rng):
    X, Y, _ = from_model(name, 300)
    X = np.column_stack([X, 0.3 * X[:, :1] + rng.uniform(size=(300, 20))])
    model = additive(name, select=True).fit(X, Y)
    assert model.selected_[:3] == [0, 1, 2]
    assert len(model.selected_) <= 4
    dropped = next(j for j in range(23) if j not in model.selected_)
    np.testing.assert_allclose(model.transports_[dropped]([0.2])[0], model.base_point_, atol=1e-9)


def test_the_summary_lists_each_term(rng):
    X = pd.DataFrame({"age": rng.uniform(size=50), "sex": rng.choice(["F", "M"], 50)})
    lines = additive().fit(X, X["age"]).summary().splitlines()
    assert lines[1].startswith("Converged")
    assert lines[-1].split() == ["sex", "categorical", "1.0"]


@pytest.mark.parametrize("far", [99, 999_999])
def test_one_far_value_neither_erases_a_term_nor_makes_it_swing(far, rng):
    x = rng.uniform(size=(200, 1))
    truth = np.sin(6 * x[:, 0])
    x[0] = far
    model = additive().fit(x, truth + rng.normal(0, 0.1, 200))
    assert error(model, x[1:], truth[1:]) < 2e-3
    assert np.abs(model.predict(np.geomspace(1, far, 300)[:, None])).max() < 3


def test_a_gap_in_the_data_is_bridged_tamely(rng):
    x = rng.uniform(size=(200, 1)) + 100 * rng.integers(0, 2, (200, 1))
    model = additive().fit(x, np.sin(6 * x[:, 0]) + rng.normal(0, 0.1, 200))
    assert np.abs(model.predict(np.linspace(0, 101, 2000)[:, None])).max() < 4


def test_the_noise_of_a_few_groups_is_not_interpolated(rng):
    groups = np.repeat(range(6), 30)
    X = np.column_stack([np.array([0, 0.1, 0.11, 0.5, 0.51, 1])[groups], rng.uniform(size=180)])
    shifts = np.array([0, 0.5, -0.5, 0.5, -0.5, 0])[groups]
    y = X[:, 0] + 3 * np.sin(6 * X[:, 1]) + shifts + rng.normal(0, 0.1, 180)
    effect = additive().fit(X, y, groups=groups).transports_[0]([0.25, 0.75])
    assert effect[1] - effect[0] == pytest.approx(0.5, abs=0.3)


def test_directions_spread_round_the_circle_add_in_the_plane(rng):
    X = rng.uniform(-1, 1, size=(600, 2))
    truth, Y = (
        v / np.linalg.norm(v, axis=1)[:, None] for v in (X, X + rng.normal(0, 0.2, X.shape))
    )
    model = additive("sphere").fit(X, Y)
    assert model.combination_ == "ambient"
    assert error(model, X, truth) < 0.03


def test_effects_that_cancel_only_in_a_sum_are_added_or_refused():
    rng = np.random.default_rng(0)
    x, z = rng.uniform(size=(2, 200))
    logs = [np.sin(5 * x), 1.5 * (2 * x**2 - 1) ** 2 + 0.6 * np.cos(6 * z)]
    Y = np.exp(logs + 0.2 * rng.normal(size=(2, 200))).T[:, :, None] * np.eye(2)
    X = np.column_stack([x, x**2, z])
    model = fa.AdditiveFrechetRegressor("bures_wasserstein").fit(X, Y)
    assert model.combination_ == "tangent"
    assert model.score(X, Y) > 0.85
    with pytest.raises(ValueError, match=r"diverged.*Drop predictors"):
        model.set_params(compose=True).fit(X, Y)
