import numpy as np
import pytest
from frechet_additive_gaussian import pack, unpack
from scipy.linalg import sqrtm

import frechet_additive as fa

rng = np.random.default_rng(0)
X = rng.uniform(-1, 1, (120, 2))
MEANS = X @ [[1, 0], [0.5, -1]] + 0.05 * rng.normal(size=(120, 2))
FACTORS = 2 * np.eye(2) + np.tensordot(X, [np.eye(2), [[0, 0.5], [0.3, 0]]], 1)
FACTORS += 0.05 * rng.normal(size=FACTORS.shape)
Y = pack(MEANS, FACTORS @ FACTORS.mT)


@fa.testing.parametrize_with_laws({"gaussian": ("gaussian", Y)})
def test_the_space_obeys_the_laws(check):
    check()


def test_the_distance_is_the_wasserstein_distance_of_normal_laws():
    (m, n), (a, b) = unpack(Y[:2])
    squared = np.sum((m - n) ** 2) + np.trace(a + b - 2 * sqrtm(sqrtm(a) @ b @ sqrtm(a)))
    assert fa.get_space("gaussian").distance(Y[0], Y[1]) ** 2 == pytest.approx(squared)


def test_on_the_line_means_and_standard_deviations_are_averaged():
    laws = pack([[0], [2]], [[[1]], [[9]]])
    np.testing.assert_allclose(fa.frechet_mean(laws, "gaussian", [-1, 2]), [[4], [25]])
    with pytest.raises(fa.NoFrechetMeanError):
        fa.frechet_mean(laws, "gaussian", [2, -1])


@pytest.mark.parametrize(
    "estimator", [fa.AdditiveFrechetRegressor, fa.GlobalFrechetRegressor, fa.LocalFrechetRegressor]
)
def test_every_estimator_predicts_new_rows(estimator):
    assert estimator("gaussian").fit(X[:80], Y[:80]).score(X[80:], Y[80:]) > 0.95


def test_a_wrong_layout_or_covariance_is_named():
    with pytest.raises(ValueError, match="do not go with"):
        pack([0, 0, 0], np.eye(2))
    with pytest.raises(ValueError, match=r"pack\(means, covariances\)"):
        fa.frechet_mean([np.eye(2)], "gaussian")
    with pytest.raises(fa.InvalidPointError, match=r"points\[1\] has a covariance that is sing"):
        fa.frechet_mean(pack([0, 0], [np.eye(2), np.ones((2, 2))]), "gaussian")
