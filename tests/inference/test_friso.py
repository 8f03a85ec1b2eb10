"""FRiSO against the reference case, a closed form and its definition."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy import stats
from scipy.linalg import hadamard

import frechet_additive as fa

CASE = json.loads((Path(__file__).parents[1] / "reference/friso.json").read_bytes())


class ThreeMethods:
    batched = True
    plane = fa.get_space("euclidean")
    distance, geodesic, transport = plane.distance, plane.geodesic, plane.transport


def test_the_reference_case_is_met():
    result = fa.friso(CASE["X"], CASE["Y"], CASE["space"], CASE["tau"], cv=None)
    expected = CASE["expected"]
    np.testing.assert_allclose(result.allowances, expected["lambda"], rtol=0, atol=CASE["atol"])
    np.testing.assert_allclose(result.path["objective"], expected["objective"], rtol=0, atol=1e-7)
    assert (result.tau, result.selected) == (20, [0, 2, 3, 4, 5])


@pytest.mark.parametrize("space", ["euclidean", ThreeMethods()], ids=["chart", "three methods"])
def test_orthogonal_predictors_have_a_closed_form(space):
    """The error is Σ β² / (1 + λ)², so 1 + λ is in proportion to β^(2/3) where λ > 0."""
    X = hadamard(8)[:, 1:4].astype(float)
    result = fa.friso(X, X @ [[27], [8], [1]], space, [1, 11, 25], cv=None)
    expected = [[1, 0, 0], [8, 3, 0], [17, 7, 1]]
    np.testing.assert_allclose(result.allowances, expected, atol=1e-3)


@pytest.mark.parametrize("name", ["sphere", "bures_wasserstein", "frobenius"])
def test_no_exchange_of_allowance_lowers_the_error(rng, name):
    X, space = rng.normal(size=(30, 3)), fa.get_space(name)
    y = [0, 0, 1] + 0.4 * X @ rng.normal(size=(3, 3)) + 0.1 * rng.normal(size=(30, 3))
    if name == "sphere":
        y = y / np.linalg.norm(y, axis=1, keepdims=True)
    else:
        y = y[:, :, None] * y[:, None] + (name != "frobenius") * np.eye(3)
    z = stats.zscore(X)

    def error(allowances):
        weights = 1 + z @ np.linalg.solve(z.T @ z / 30 + np.diag(1 / allowances), z.T)
        return np.mean(space.distance(fa.frechet_mean(y, space, weights), y) ** 2)

    result = fa.friso(X, y, space, 12, cv=None)
    [best], least = result.allowances.to_numpy(), result.path["objective"].item()
    assert error(best) == pytest.approx(least)
    for exchange in 0.03 * (np.eye(3) - np.roll(np.eye(3), 1, axis=0)):
        assert min(error(best + exchange), error(best - exchange)) > least


def test_cross_validation_selects_columns_by_name_and_a_category_as_a_whole(rng):
    X = pd.DataFrame(rng.normal(size=(120, 4)), columns=list("abcd"))
    X = X.assign(site=rng.choice(list("xyz"), 120), one=1.0)
    y = X["c"] + 2 * (X["site"] == "y") + 0.3 * rng.normal(size=120)
    result = fa.friso(X, y, "euclidean")
    assert result.selected == ["c", "site"]
    np.testing.assert_allclose(result.allowances.sum(axis=1), result.path.index)


def test_whole_groups_are_held_out_so_that_copies_of_noise_select_nothing(rng):
    groups = np.arange(200) // 10
    X, y = rng.normal(size=(20, 8))[groups], rng.normal(size=(20, 5))[groups]
    assert len(fa.friso(X, y, "euclidean").selected) > 4
    assert fa.friso(X, y, "euclidean", groups=groups).selected == []


def test_a_weight_of_two_counts_a_row_twice(rng):
    X, y, counts = np.array(CASE["X"]), np.array(CASE["Y"]), rng.integers(0, 3, 50)
    weighted = fa.friso(X, y, "wasserstein", 5, cv=None, sample_weight=counts)
    repeated = fa.friso(X.repeat(counts, 0), y.repeat(counts, 0), "wasserstein", 5, cv=None)
    np.testing.assert_allclose(weighted.allowances, repeated.allowances, atol=1e-5)


def test_a_fold_may_lack_the_only_predictor(rng):
    X = np.eye(20)[:, :1]
    assert np.isfinite(fa.friso(X, rng.normal(size=20), "euclidean").path["cv_error"]).all()


def test_a_tau_at_which_a_fit_is_missing_is_reported_and_never_chosen():
    X, y = np.c_[:6], np.reshape([1e-2] * 5 + [100], (6, 1, 1))
    with pytest.warns(UserWarning, match="no minimum at tau = 50"):
        result = fa.friso(X, y, "bures_wasserstein", [0.1, 50], cv=None)
    assert result.tau == 0.1
    assert result.path["converged"].tolist() == [True, False]


@pytest.mark.parametrize("tau", [-1, [], [1, np.nan]])
def test_an_unusable_tau_is_refused(tau):
    with pytest.raises(ValueError, match="tau is"):
        fa.friso(CASE["X"], CASE["Y"], "wasserstein", tau)


def test_workers_share_the_path_without_changing_it(rng):
    X = rng.normal(size=(30, 2))
    y = fa.get_space("sphere").retract(
        np.column_stack([0.3 * X[:, 0], 0.1 * X[:, 1] ** 2, np.ones(30)])
    )
    with parallel_config("threading"):
        one, two = (fa.friso(X, y, "sphere", [0.5, 2, 8], n_jobs=n) for n in (1, 2))
    pd.testing.assert_frame_equal(one.path, two.path, check_exact=True)
