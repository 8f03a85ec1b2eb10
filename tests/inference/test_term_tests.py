import numpy as np
import pandas as pd
import pytest
from scipy import stats

import frechet_additive as fa
from frechet_additive.inference import term_tests

MODEL = fa.AdditiveFrechetRegressor("euclidean")


def test_each_kind_of_term_gets_both_p_values(rng):
    X = pd.DataFrame(rng.uniform(size=(200, 4)), columns=["curve", "line", "declared", "hour"])
    X = X.assign(site=rng.choice(list("abc"), 200), flag=rng.integers(2, size=200), fixed=1.0)
    y = np.sin(6 * X.curve) + X.line + 8 * (X.declared - 0.5) ** 2 + np.cos(2 * np.pi * X.hour)
    y += (X.site == "a") + X.flag + 0.1 * rng.normal(size=200)
    model = fa.AdditiveFrechetRegressor("euclidean", {"hour": fa.Periodic(1), "declared": "linear"})
    table = term_tests(model, X, y, random_state=0)
    assert list(table.index) == list(X.columns)
    assert (table.p_value[["curve", "line", "hour", "site", "flag"]] == 1 / 200).all()
    assert (table.p_nonlinear[["curve", "declared", "hour"]] == 1 / 200).all()
    assert table.p_nonlinear["line"] > 0.05
    assert (table.p_nonlinear[["site", "flag", "fixed"]] == 1).all()
    assert table.p_value["fixed"] == 1


def test_a_linear_term_agrees_with_the_t_test(rng):
    x, noise = rng.normal(size=(2, 600))
    y = 0.02 * x + noise
    model = fa.AdditiveFrechetRegressor("euclidean", {0: "linear"})
    found = term_tests(model, x[:, None], y, n_permutations=9999, random_state=0).p_value[0]
    assert found == pytest.approx(stats.linregress(x, y).pvalue, rel=0.2)


@pytest.mark.parametrize("size", [1, 6])
def test_null_p_values_are_uniform_beside_a_correlated_curve(rng, size):
    groups, found = np.arange(120) // size, []
    for _ in range(100):
        shared = rng.normal(size=(120, 4))[groups]
        X = np.column_stack([shared[:, 0] + rng.normal(size=120), shared[:, 0]])
        y = np.sin(2 * X[:, :1]) + shared[:, 1:] + 0.5 * rng.normal(size=(120, 3))
        found.append(term_tests(MODEL, X, y, groups, 99, rng).p_value[1])
    assert stats.kstest(found, "uniform").pvalue > 0.01


def test_order_units_and_fitting_do_not_matter(rng):
    X, y, order = rng.uniform(size=(70, 2)), rng.normal(size=(70, 3)), rng.permutation(70)
    fitted = fa.AdditiveFrechetRegressor("euclidean").fit(X, y)
    pd.testing.assert_frame_equal(
        term_tests(fitted, 1e6 * X[order], 1e-9 * y[order], random_state=1),
        term_tests(MODEL, X, y, random_state=1),
    )


def test_a_term_that_others_determine_is_not_needed(rng):
    site = rng.integers(4, size=80)
    X = pd.DataFrame({"site": pd.Categorical(site), "height": site**2.0})
    assert term_tests(MODEL, X, site + rng.normal(size=80)).p_value["height"] == 1


def test_rounding_errors_are_no_evidence(rng):
    X = rng.uniform(size=(80, 2))
    table = term_tests(MODEL, X, 3 * X[:, 0], random_state=0)
    assert table.p_value.tolist() == [1 / 200, 1]
    assert table.p_nonlinear.tolist() == [1, 1]
    assert (term_tests(MODEL, X, np.ones(80)).p_value == 1).all()


def test_four_groups_cannot_give_less_than_one_eighth(rng):
    X = rng.uniform(size=(80, 1))
    table = term_tests(MODEL, X, 9 * X + rng.normal(size=X.shape), np.arange(80) % 4, 999, 0)
    assert 1 / 8 <= table.p_value[0] < 0.2


def test_bad_arguments_are_named(rng):
    X = rng.uniform(size=(30, 1))
    with pytest.raises(ValueError, match="n_permutations is 0"):
        term_tests(MODEL, X, X, n_permutations=0)
    with pytest.raises(TypeError, match="Pass an AdditiveFrechetRegressor"):
        term_tests(fa.GlobalFrechetRegressor("euclidean"), X, X)
