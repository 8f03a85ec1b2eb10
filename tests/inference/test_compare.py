import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, KFold, LeaveOneOut, cross_val_predict

import frechet_additive as fa
from frechet_additive.inference import compare
from frechet_additive.responses import Responses


@pytest.fixture
def data(rng):
    X = pd.DataFrame({"a": rng.uniform(-1, 1, 80), "b": rng.uniform(-1, 1, 80)})
    return X, np.column_stack([2 * X.a**2, X.b]) + 0.2 * rng.normal(size=(80, 2))


def test_the_global_row_is_scikit_learns_cross_validation(data):
    X, y = data
    table = compare(X, y, "euclidean", cv=KFold(4))
    mean, line = (
        np.linalg.norm(cross_val_predict(model, X, y, cv=KFold(4)) - y, axis=1)
        for model in (DummyRegressor(), LinearRegression())
    )
    assert list(table.index) == ["mean", "global", "additive"]
    assert not table.loc["mean"].any()
    assert table.r2["global"] == pytest.approx(1 - np.sum(line**2) / np.sum(mean**2))
    assert table.mper["global"] == pytest.approx(np.mean(mean - line))
    assert table.mper_se["global"] == pytest.approx(np.std(mean - line, ddof=1) / np.sqrt(80))
    assert table.r2["additive"] > table.r2["global"] + 0.2


def test_linear_terms_make_the_additive_model_the_global_one(data):
    X, y = data
    table = compare(X, y[:, 0], "euclidean", terms={"a": "linear", "b": "linear"})
    np.testing.assert_allclose(table.loc["additive"], table.loc["global"], atol=1e-6)


def test_the_order_of_rows_does_not_matter_and_ids_align(data, rng):
    X, y = data
    ids, weights = [f"unit {k}" for k in range(80)], rng.uniform(size=80)
    one, other = rng.permutation(80), rng.permutation(80)
    shuffled = compare(
        X.set_axis(ids).iloc[one],
        Responses(y, ids)[other],
        "euclidean",
        sample_weight=pd.Series(weights, ids).iloc[other],
    )
    pd.testing.assert_frame_equal(shuffled, compare(X, y, "euclidean", sample_weight=weights))


def test_a_zero_weight_drops_a_row(data):
    X, y = data
    weighted = compare(X, y, "euclidean", sample_weight=7.0 * (np.arange(80) >= 10))
    pd.testing.assert_frame_equal(weighted, compare(X[10:], y[10:], "euclidean"))


def test_copies_within_a_group_add_no_information(data):
    X, y = data
    rows, options = np.arange(80).repeat(3), {"models": {"additive": None}}
    copied = compare(X.iloc[rows], y[rows], "euclidean", rows, GroupKFold(80), **options)
    pd.testing.assert_frame_equal(copied, compare(X, y, "euclidean", cv=LeaveOneOut(), **options))


def test_a_model_of_another_space_is_scored_in_the_given_one(data):
    X, y = data
    matrices = np.exp(y)[:, :, None] * np.eye(2)
    models = {"other": fa.GlobalFrechetRegressor("log_cholesky"), "additive": None}
    # On diagonal matrices both models fit the logarithms, which log-Cholesky measures at half size.
    table = compare(X, matrices, "log_euclidean", models=models)
    np.testing.assert_allclose(table.loc["other"], table.loc["global"])


def test_a_category_that_training_lacks_is_averaged_over_the_others():
    X = pd.DataFrame({"site": ["a"] * 6 + ["b"] * 2 + ["rare"]})
    y = np.array([0.0] * 6 + [4.0] * 2 + [11.0])
    with pytest.warns(UserWarning, match=r'X\[8\]: the category in column "site"'):
        table = compare(X, y, "euclidean", cv=LeaveOneOut())
    baseline = np.sum((y - (y.sum() - y) / 8) ** 2)
    np.testing.assert_allclose(table.r2[1:], 1 - (11 - 1) ** 2 / baseline)


def test_a_prediction_outside_the_space_names_its_model_and_row():
    x = np.array([9.0, 0, 1, 2, 3, 4])[:, None]
    y = np.column_stack([0 * x, np.maximum(5 - x, 0.5)])
    with pytest.raises(fa.InvalidPointError, match=r'"plain" .* X\[0\]') as caught:
        compare(x, y, "wasserstein", cv=6, models={"plain": LinearRegression()})
    assert caught.value.rows == [0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cv": 1}, "cv is 1"),
        ({"cv": "five"}, "cv is 'five'"),
        ({"n_repeats": 0}, "n_repeats is 0"),
        ({"groups": np.arange(80) % 3}, "only 3 independent"),
        ({"groups": np.arange(80) % 8, "cv": KFold(4)}, "both sides"),
        ({"models": [LinearRegression()]}, "mapping"),
        ({"models": {"odd": fa.GlobalFrechetRegressor("sphere")}}, '"odd" could not be fitted'),
    ],
)
@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_bad_arguments_are_named(data, options, message):
    with pytest.raises(ValueError, match=message):
        compare(*data, "euclidean", **options)


def test_equal_responses_are_refused(data):
    with pytest.raises(ValueError, match="All responses are equal"):
        compare(data[0], np.ones(80), "euclidean")
