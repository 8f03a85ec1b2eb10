"""The global and the local estimator against their classical forms."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import frechet_additive as fa


def test_the_global_fit_is_weighted_least_squares(rng):
    X = pd.DataFrame({"x": rng.normal(size=60), "hour": rng.uniform(0, 24, 60)})
    X["kind"] = rng.choice(list("abc"), 60)
    Y, weights = rng.normal(size=(60, 4)), rng.uniform(size=60)
    angle = X["hour"] * np.pi / 12
    columns = pd.get_dummies(X.assign(hour=np.sin(angle), cosine=np.cos(angle)))
    model = fa.GlobalFrechetRegressor("euclidean", terms={"hour": "periodic=24"})
    expected = LinearRegression().fit(columns, Y, weights).predict(columns)
    np.testing.assert_allclose(model.fit(X, Y, weights).predict(X), expected, atol=1e-10)


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov"])
def test_the_local_fit_is_least_squares_under_the_kernel(kernel, rng):
    X, y, at = rng.uniform(size=(200, 3)), rng.normal(size=200), np.array([[0.3, 0.5, 0.9]])
    scaled = (X - at) / [0.4, 0.6, 0.5]
    near = np.exp(-(scaled**2) / 2) if kernel == "gaussian" else np.maximum(1 - scaled**2, 0)
    model = fa.LocalFrechetRegressor("euclidean", kernel, [0.4, 0.6, 0.5]).fit(X, y)
    expected = LinearRegression().fit(X, y, near.prod(axis=1)).predict(at)
    np.testing.assert_allclose(model.predict(at), expected, atol=1e-8)


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov"])
@pytest.mark.parametrize("n", [300, 5000])
def test_the_chosen_bandwidth_is_nearly_as_good_as_the_best(kernel, n, rng):
    x, grid = rng.uniform(size=(n, 1)), np.linspace(0.02, 0.98, 100)[:, None]
    Y = np.sin(9 * x) + rng.normal(0, 0.4, (n, 5))

    def error(bandwidth):
        model = fa.LocalFrechetRegressor("euclidean", kernel, bandwidth).fit(x, Y)
        return np.mean((model.predict(grid) - np.sin(9 * grid)) ** 2)

    assert error(None) < 1.4 * min(error(h) for h in np.geomspace(0.015, 0.3, 15))


def test_a_useless_predictor_gets_a_wide_bandwidth(rng):
    X = rng.uniform(size=(400, 2))
    model = fa.LocalFrechetRegressor("euclidean").fit(
        X, np.sin(9 * X[:, :1]) + rng.normal(0, 0.2, (400, 3))
    )
    assert model.bandwidth_[1] > 4 * model.bandwidth_[0]


def test_a_query_out_of_the_kernels_reach_is_named(rng):
    x = rng.uniform(size=(50, 1))
    model = fa.LocalFrechetRegressor("euclidean", "epanechnikov", 0.2).fit(x, x)
    with pytest.raises(fa.NoFrechetMeanError, match=r"X\[1\].*Widen the bandwidth"):
        model.predict([[0.5], [3.0]])


def test_a_prediction_without_a_mean_names_its_rows():
    model = fa.GlobalFrechetRegressor("bures_wasserstein").fit(
        [[0], [1]], [np.eye(2), 9 * np.eye(2)]
    )
    with pytest.raises(fa.NoFrechetMeanError, match=r"X\[1\].*closer to the training") as caught:
        model.predict([[0.5], [-1.0]])
    assert caught.value.rows == [1]


def test_a_prediction_that_overflows_is_refused(from_model):
    X, Y, _ = from_model("log_cholesky", 40)
    with pytest.raises(fa.InvalidPointError, match=r"no valid prediction for X\[0\]"):
        fa.GlobalFrechetRegressor("log_cholesky").fit(X, Y).predict([[1e6, 1e6, -1e6]])


def test_a_far_value_upsets_neither_the_bandwidth_nor_extrapolation(rng):
    x = rng.uniform(size=(200, 1))
    y = np.sin(6 * x[:, 0]) + rng.normal(0, 0.1, 200)
    assert np.abs(fa.LocalFrechetRegressor("euclidean").fit(x, y).predict([[5], [-50]])).max() < 2
    x[0] = 999
    assert fa.LocalFrechetRegressor("euclidean").fit(x, y).bandwidth_[0] < 0.1


@pytest.mark.parametrize("kind", [dict, pd.Series])
def test_named_bandwidths_go_to_their_columns(kind, rng):
    X, y = pd.DataFrame(rng.uniform(size=(40, 2)), columns=["a", "b"]), rng.normal(size=40)

    def fit(**bandwidths):
        return fa.LocalFrechetRegressor("euclidean", bandwidth=kind(bandwidths)).fit(X, y)

    assert fit(b=0.2, a=3).bandwidth_.tolist() == [3, 0.2]
    with pytest.raises(ValueError, match='names "c", which X lacks'):
        fit(a=1, b=1, c=1)
    with pytest.raises(ValueError, match='lacks the column "b"'):
        fit(a=1)


def test_a_row_that_is_no_table_is_explained(rng):
    X = pd.DataFrame(rng.uniform(size=(20, 2)), columns=["a", "b"])
    model = fa.GlobalFrechetRegressor("euclidean").fit(X, X["a"])
    with pytest.raises(ValueError, match=r"X\.iloc\[\[0\]\]"):
        model.predict(X.iloc[0])
    with pytest.raises(ValueError, match=r"pandas\.DataFrame"):
        model.predict({"a": [1], "b": [2]})
