"""Each space's description, against closed forms."""

import numpy as np
import pytest

import frechet_additive as fa

COVARIANCE = np.array([[4.0, 3.0], [3.0, 9.0]])


def described(space, point, labels=None, **parameters):
    found = fa.get_space(space, **parameters).describe(np.array([point], dtype=float), labels)
    return {quantity.name: quantity for quantity in found}


@pytest.mark.parametrize("space", ["wasserstein", "log_quantile_density"])
def test_a_uniform_law_has_its_mean_and_percentiles(space):
    summary = described(space, 10 * (np.arange(100) + 0.5) / 100)["response"]
    assert summary.labels == ["mean", "10th percentile", "median", "90th percentile"]
    np.testing.assert_allclose(summary.values, [[5, 1, 5, 9]])


def test_percentiles_beyond_the_levels_are_left_out():
    summary = described("wasserstein", [1, 3], levels=[0.25, 0.75])["response"]
    assert summary.labels == ["mean", "median"]


@pytest.mark.parametrize(
    "space", ["log_cholesky", "log_euclidean", "affine", "bures_wasserstein", "frobenius", "power"]
)
def test_a_covariance_gives_correlations_and_its_cholesky_factor(space):
    found = described(space, COVARIANCE, ["a", "b"])
    np.testing.assert_allclose(found["covariance"].values, [[4, 3, 9]])
    np.testing.assert_allclose(found["correlation"].values, [[0.5]])
    np.testing.assert_allclose(found["standard deviation"].values, [[2, 3]])
    np.testing.assert_allclose(found["Cholesky factor"].values, [[2, 1.5, 6.75**0.5]])
    assert found["correlation"].labels == ["a", "b"]


@pytest.mark.parametrize(
    ("matrix", "factor"), [(np.ones((2, 2)), [1, 1, 0]), (np.zeros((2, 2)), [0, 0, 0])]
)
def test_a_singular_matrix_is_described_without_nan(matrix, factor):
    found = described("frobenius", matrix)
    np.testing.assert_allclose(found["Cholesky factor"].values, [factor], atol=1e-5)
    assert found["correlation"].values == matrix[0, 1]


def test_a_laplacian_gives_its_edge_weights():
    found = described("laplacian", [[1, -1, 0], [-1, 10, -9], [0, -9, 9]])
    np.testing.assert_allclose(found["edge weight"].values, [[1, 0, 9]])
    np.testing.assert_allclose(found["node strength"].values, [[1, 10, 9]])


@pytest.mark.parametrize(
    ("convert", "given", "expected"),
    [
        ("from_angles", [350], [350]),
        ("from_coordinates", [[40, -74]], [40, -74]),
    ],
)
def test_the_sphere_gives_back_the_users_degrees(convert, given, expected):
    y = getattr(fa.responses, convert)(given)
    first = next(iter(described("sphere", y[0], y.labels).values()))
    np.testing.assert_allclose(first.values, [expected])
    assert first.period == 360


def test_roots_of_named_parts_are_read_as_shares():
    first = next(iter(described("sphere", np.sqrt([0.2, 0.3, 0.5]), list("abc")).values()))
    np.testing.assert_allclose(first.values, [[0.2, 0.3, 0.5]])
