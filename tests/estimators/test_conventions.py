"""What all estimators promise: scikit-learn's conventions, invariances and clear errors."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import frechet_additive as fa

ESTIMATORS = {
    "additive": fa.AdditiveFrechetRegressor,
    "algorithm 1": partial(fa.AdditiveFrechetRegressor, smoother="local_linear", refine=False),
    "global": fa.GlobalFrechetRegressor,
    "local": fa.LocalFrechetRegressor,
}
RELATIVE_WEIGHTS = {"check_sample_weight_equivalence_on_dense_data": "weights are relative"}


@pytest.fixture(params=ESTIMATORS)
def estimator(request):
    return ESTIMATORS[request.param]


@pytest.fixture
def table(rng):
    X = pd.DataFrame({"age": rng.uniform(size=60), "site": rng.choice(["a", "b"], 60)})
    return X, np.sort(rng.normal(size=(60, 8)), axis=1) + X[["age"]].to_numpy()


@parametrize_with_checks(
    [ESTIMATORS[name]("euclidean") for name in ("additive", "global", "local")],
    expected_failed_checks=lambda _: RELATIVE_WEIGHTS,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_matrix_responses_pass_through_scikit_learn(estimator, from_model):
    X, Y, _ = from_model("log_cholesky", 90)
    pipeline = make_pipeline(StandardScaler(), estimator("log_cholesky"))
    assert cross_val_score(pipeline, X, Y, cv=3).min() > 0.5
    search = GridSearchCV(estimator("log_cholesky"), {"space": ["log_cholesky", "frobenius"]}, cv=2)
    best = search.fit(X, Y).best_estimator_
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(best)).predict(X), best.predict(X))
    np.testing.assert_array_equal(clone(best).fit(X, Y).predict(X), best.predict(X))


def test_a_registered_name_reaches_worker_processes(from_model, monkeypatch):
    monkeypatch.setitem(fa.registry.registered, "mine", lambda: fa.get_space("log_cholesky"))
    X, Y, _ = from_model("log_cholesky", 60)
    scores = cross_val_score(fa.GlobalFrechetRegressor("mine"), X, Y, cv=2, n_jobs=2)
    expected = cross_val_score(fa.GlobalFrechetRegressor("log_cholesky"), X, Y, cv=2)
    np.testing.assert_allclose(scores, expected)


def test_the_score_is_r2_in_a_euclidean_space(estimator, rng):
    X, weights = rng.uniform(size=(80, 2)), rng.uniform(size=80)
    y = X[:, 0] + rng.normal(0, 0.3, 80)
    model = estimator("euclidean").fit(X, y)
    expected = 1 - weights @ (y - model.predict(X)) ** 2 / (
        weights @ (y - np.average(y, weights=weights)) ** 2
    )
    assert model.score(X, y, weights) == pytest.approx(expected)


def test_row_order_units_and_the_scale_of_weights_change_nothing(estimator, from_model, rng):
    X, Y, _ = from_model("wasserstein", 100)
    weights, order = rng.uniform(size=100), rng.permutation(100)
    expected = estimator("wasserstein").fit(X, Y, weights).predict(X)
    for unit in (1e-9, 1e9):
        model = estimator("wasserstein").fit(
            X[order] / unit, Y[order] * unit, weights[order] * unit
        )
        np.testing.assert_allclose(model.predict(X / unit) / unit, expected, atol=1e-6)


def test_a_zero_weight_drops_its_row(estimator, table):
    X, Y = table
    weights = np.arange(60) >= 10
    dropped = estimator("wasserstein").fit(X[10:], Y[10:]).predict(X)
    np.testing.assert_allclose(estimator("wasserstein").fit(X, Y, weights).predict(X), dropped)


@pytest.mark.parametrize("extra", [lambda X: 5.0, lambda X: X["age"]], ids=["constant", "copy"])
def test_a_constant_or_copied_column_changes_nothing(estimator, extra, table):
    X, Y = table
    wider = X.assign(extra=extra)
    model = estimator("wasserstein").fit(wider, Y)
    assert model.terms_["extra"] == "constant"
    np.testing.assert_allclose(
        model.predict(wider), estimator("wasserstein").fit(X, Y).predict(X), atol=1e-6
    )


@pytest.mark.parametrize("name", ["wasserstein", "log_cholesky", "sphere", "bures_wasserstein"])
def test_equal_responses_are_predicted_as_they_are(estimator, name, from_model):
    X, Y, _ = from_model(name, 30)
    Y = np.repeat(Y[:1], 30, axis=0)
    np.testing.assert_allclose(estimator(name).fit(X, Y).predict(X), Y, atol=1e-9)


def test_rows_are_matched_by_id_and_columns_by_name(estimator, table, rng):
    X, Y = table
    X.index = [f"unit {row}" for row in range(60)]
    shuffled = pd.DataFrame(Y, index=X.index).iloc[rng.permutation(60)]
    predictions = estimator("wasserstein").fit(X, shuffled).predict(X[["site", "age"]].assign(z=0))
    np.testing.assert_allclose(predictions, estimator("wasserstein").fit(X, Y).predict(X))
    with pytest.raises(ValueError, match='Only the predictors have "unit 7"'):
        estimator("wasserstein").fit(X, shuffled.drop("unit 7"))


def test_a_failed_fit_leaves_the_model_as_it_was(table):
    X, Y = table
    model = fa.LocalFrechetRegressor("wasserstein").fit(X, Y)
    expected = model.predict(X)
    with pytest.raises(ValueError, match="bandwidth is -1"):
        model.set_params(bandwidth=-1).fit(X[["age"]], Y)
    np.testing.assert_array_equal(model.predict(X), expected)


def changed(array, index, value):
    array = array.astype(object) if isinstance(value, str) else array.copy()
    (array.iloc if isinstance(array, pd.DataFrame) else array)[index] = value
    return array


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X, Y: (changed(X, (3, 0), np.nan), Y), r'X\[3\], column "age", is missing'),
        (lambda X, Y: (changed(X, (3, 0), np.inf), Y), r'X\[3\], column "age", .*infinity'),
        (lambda X, Y: (changed(X, (4, 1), None), Y), r'X\[4\], column "site", is missing'),
        (lambda X, Y: (changed(X, (5, 0), "n/a"), Y), r"X\[5\], column \"age\", is 'n/a'"),
        (lambda X, Y: (changed(X, (5, 0), "?").astype(str), Y), r"X\[5\].*where a number belongs"),
        (lambda X, Y: (X, changed(Y, (2, 1), np.nan)), r"Y\[2\] contains NaN"),
        (lambda X, Y: (X, changed(Y, (7, 3), 99)), r"Y\[7\] .*decreases.*column 4"),
        (lambda X, Y: (X, Y[1:]), "60 rows but Y has 59"),
        (lambda X, Y: (X[:1], Y[:1]), "Too few rows"),
        (lambda X, Y: (X.assign(id=[f"s{k}" for k in range(60)]), Y), '"id" has 60 levels'),
        (lambda X, Y: (X.assign(day=pd.Timestamp(0)), Y), '"day" holds dates'),
        (lambda X, Y: (X, Y, -np.ones(60)), r"sample_weight\[0\] is -1"),
        (lambda X, Y: (X, Y, None, [1, 2]), "groups has shape"),
        (lambda X, Y: (X, Y, None, np.ones(60)), "one group"),
    ],
)
def test_bad_input_is_named(spoil, message, table):
    with pytest.raises(ValueError, match=message):
        fa.AdditiveFrechetRegressor("wasserstein").fit(*spoil(*table))


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"space": "waserstein"}, 'Did you mean "wasserstein"'),
        ({"terms": {"aeg": "linear"}}, 'Did you mean "age"'),
        ({"terms": {"age": "periodic"}}, "positive period"),
        ({"terms": {"site": "smooth"}}, "where a number belongs"),
        ({"bandwidth": 0.1}, 'smoother="local_linear"'),
        ({"smoother": "loess"}, '"spline" or "local_linear"'),
    ],
)
def test_bad_parameters_are_named(params, message, table):
    with pytest.raises(ValueError, match=message):
        fa.AdditiveFrechetRegressor(**{"space": "wasserstein"} | params).fit(*table)


def test_an_unseen_category_and_a_missing_column_are_named(estimator, table):
    X, Y = table
    model = estimator("wasserstein").fit(X, Y)
    with pytest.raises(ValueError, match=r"X\[2\], column \"site\", is 'c'.*Use one of 'a', 'b'"):
        model.predict(changed(X, (2, 1), "c"))
    with pytest.raises(ValueError, match='lacks the column "site"'):
        model.predict(X[["age"]])


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (lambda x: x.map("{:.3f}".format).str.replace(".", ","), "where a number belongs"),
        (lambda x: x.map("{:.0%}".format), "where a number belongs"),
        (lambda x: (5 * x).astype(int).astype(str).mask(x.index == 3, "?"), r"X\[3\].*is '\?'"),
        (lambda x: x.map(lambda v: f"2024-01-{int(10 + 9 * v)}"), "holds dates"),
        (lambda x: pd.to_datetime(9 * x, unit="D").dt.date, "holds dates"),
    ],
)
def test_misread_numbers_and_dates_never_become_categories(column, message, table):
    X, Y = table
    with pytest.raises(ValueError, match=message):
        fa.AdditiveFrechetRegressor("wasserstein").fit(X.assign(age=column(X["age"])), Y)


def test_an_index_in_two_orders_and_masked_entries_are_refused(table):
    X, Y = table
    model = fa.GlobalFrechetRegressor("wasserstein")
    with pytest.raises(ValueError, match="same index in different orders"):
        model.fit(X.sort_values("age"), pd.DataFrame(Y))
    with pytest.raises(ValueError, match=r"Y\[0\] contains NaN"):
        model.fit(X, np.ma.masked_equal(Y, Y[0, 0]))


def test_lists_and_integer_names_mean_what_a_named_table_does(estimator, table):
    X, Y = table
    expected = estimator("wasserstein").fit(X, Y).predict(X)
    model = estimator("wasserstein").fit(X.to_numpy().tolist(), Y)
    np.testing.assert_allclose(model.predict(X.set_axis([0, 1], axis=1)[[1, 0]]), expected)


def test_a_column_that_differs_only_by_rounding_is_constant(estimator, table):
    X, Y = table
    assert (
        estimator("wasserstein").fit(X.assign(c=[0.3, 0.1 + 0.2] * 30), Y).terms_["c"] == "constant"
    )
