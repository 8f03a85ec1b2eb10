"""The flat matrix spaces against closed forms, peers and the reference cases."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.linalg import logm, sqrtm

import frechet_additive as fa
from frechet_additive.spaces import Correlation, Frobenius, LogEuclidean, Power

REFERENCE = Path(__file__).parents[1] / "reference"
SPD_SPACES = ["log_euclidean", "frobenius", "power"]


def with_spectrum(rng, values):
    turn = np.linalg.qr(rng.normal(size=(len(values), len(values))))[0]
    return (turn * values) @ turn.T


def correlation(rng, size, condition):
    matrix = with_spectrum(rng, np.geomspace(1, condition, size))
    return matrix / np.sqrt(np.outer(np.diag(matrix), np.diag(matrix)))


def regression_weights(case, query):
    """The weights of the intercept in a linear fit that is centred at the query."""
    offsets = np.array(case["X"]) - query
    kernel = np.ones(len(offsets))
    if case["model"] == "local":
        u = offsets / case["bandwidth"]
        gaussian = case["kernel"] == "gaussian"
        kernel = (np.exp(-(u**2) / 2) if gaussian else np.maximum(1 - u**2, 0)).prod(axis=1)
    design = np.column_stack([np.ones(len(offsets)), offsets])
    return np.linalg.solve(design.T * kernel @ design, design.T * kernel)[0]


@pytest.mark.parametrize(
    "name",
    ["correlation_global", "network_global", "network_local"]
    + [f"spd_{model}_{space}" for model in ("global", "local") for space in SPD_SPACES],
)
def test_signed_means_match_the_reference(name):
    case = json.loads((REFERENCE / f"{name}.json").read_text(encoding="utf-8"))
    weights = [regression_weights(case, query) for query in case["X_new"]]
    means = fa.frechet_mean(case["Y"], fa.get_space(case["space"], **case["space_params"]), weights)
    np.testing.assert_allclose(means, case["expected"], rtol=0, atol=case["atol"])


@pytest.mark.parametrize(
    ("space", "chart"),
    [
        (LogEuclidean(), logm),
        (Frobenius(), np.asarray),
        (Power(), lambda x: 2 * sqrtm(x)),
        (Power(2), lambda x: x @ x / 2),
        (Correlation(), lambda x: logm(x) * (1 - np.eye(5))),
        (Correlation("frobenius"), np.asarray),
    ],
)
def test_distances_follow_their_formulas(rng, space, chart):
    a, b = correlation(rng, 5, 50), correlation(rng, 5, 50)
    assert space.distance(a, b) == pytest.approx(np.linalg.norm(chart(a) - chart(b)))
    assert space.distance(a, a) == 0
    near = space.geodesic(a, b, 1e-9)
    assert space.distance(a, near) / space.distance(a, b) == pytest.approx(1e-9, rel=1e-3, abs=0)


@pytest.mark.parametrize(("name", "mean"), [("log_euclidean", 3), ("frobenius", 5), ("power", 4)])
def test_one_by_one_matrices_have_the_classical_means(name, mean):
    assert fa.frechet_mean([[[1]], [[9]]], name) == pytest.approx(np.array([[mean]]))


@pytest.mark.parametrize("space", [Correlation(), Correlation("frobenius")])
def test_one_by_one_correlations_are_all_the_same(space):
    assert fa.frechet_mean(np.ones((3, 1, 1)), space).tolist() == [[1]]


@pytest.mark.parametrize("name", SPD_SPACES)
@pytest.mark.parametrize("spectrum", [[1, 1e-5, 1e-10], [1.7e-3, 4e-4, 3e-4]])
def test_small_eigenvalues_survive_a_mean(rng, name, spectrum):
    matrix = with_spectrum(rng, spectrum)
    values = np.linalg.eigvalsh(fa.frechet_mean([matrix, matrix], name))
    np.testing.assert_allclose(values[::-1], spectrum, rtol=1e-4)


@pytest.mark.parametrize("space", [*SPD_SPACES, "correlation", Correlation("frobenius")])
@pytest.mark.parametrize("entries", [(2, 2, "not positive"), (0.1, 0.2, "not symmetric")])
def test_invalid_matrices_are_named_and_can_be_repaired(space, entries):
    above, below, cause = entries
    points = np.array([np.eye(2), [[1, above], [below, 1]]])
    with pytest.raises(fa.InvalidPointError, match=rf"points\[1\] is {cause}"):
        fa.frechet_mean(points, space)
    space = fa.get_space(space) if isinstance(space, str) else space
    repair = space.nearest if hasattr(space, "nearest") else space.project
    assert not space.faults(repair(points))


def test_singular_matrices_are_valid_only_without_a_logarithm():
    points = np.array([np.eye(2), np.ones((2, 2))])
    for space in Frobenius(), Power(), Correlation("frobenius"):
        assert not space.faults(points)
    for space in LogEuclidean(), Correlation():
        assert "rank 1 of 2" in space.faults(points)[1]
        with pytest.raises(ValueError, match="not positive definite"):
            space.distance(np.eye(2), -np.eye(2))


def test_rounding_in_a_zero_eigenvalue_is_not_blown_up_by_a_small_power(rng):
    projector = with_spectrum(rng, [1, 1, 0, 0, 0])
    assert Power(0.1).distance(projector, np.zeros((5, 5))) == pytest.approx(10 * np.sqrt(2))


@pytest.mark.parametrize("alpha", [0, -1, np.nan, "half"])
def test_a_power_must_be_positive(alpha):
    with pytest.raises(ValueError, match="positive number"):
        Power(alpha)


@pytest.mark.parametrize("size", [2, 3, 30, 200])
@pytest.mark.parametrize("condition", [1, 10, 1e10])
def test_the_off_log_chart_is_inverted_with_an_exact_unit_diagonal(rng, size, condition):
    space, matrix = Correlation(), correlation(rng, size, condition)
    back = space.from_chart(space.to_chart(matrix))
    assert np.all(np.diag(back) == 1)
    assert np.array_equal(back, back.T)
    np.testing.assert_allclose(back, matrix, atol=1e-7 if condition > 10 else 1e-12, rtol=0)


def test_any_off_log_coordinates_give_a_correlation_matrix(rng):
    space, coordinates = Correlation(), rng.normal(size=(4, 5, 21))
    matrices = space.from_chart(coordinates)
    assert not space.faults(matrices.reshape(20, 7, 7))
    np.testing.assert_allclose(space.to_chart(matrices), coordinates, atol=1e-9)


def test_an_extrapolation_to_a_singular_correlation_is_refused():
    with pytest.raises(fa.InvalidPointError, match="singular"):
        fa.frechet_mean([np.eye(2), [[1, 0.9], [0.9, 1]]], "correlation", [-999, 1000])


@pytest.mark.parametrize("scale", [0.5, 5, 500])
def test_the_nearest_correlation_matrix_meets_the_optimality_conditions(rng, scale):
    targets = scale * rng.normal(size=(20, 8, 8))
    targets += targets.mT
    space = Correlation("frobenius")
    nearest = space.project(targets)
    assert not space.faults(nearest)
    # X − G is Z + diag(y) for some y and a semidefinite Z with Z X = 0, which fixes y.
    gap = nearest - targets
    slack = gap - np.einsum("nij,nji->ni", gap, nearest)[:, :, None] * np.eye(8)
    assert np.abs(slack @ nearest).max() < 1e-8 * scale**2
    assert np.linalg.eigvalsh(slack).min() > -1e-8 * scale**2


def test_a_projection_that_does_not_converge_raises(rng, monkeypatch):
    monkeypatch.setattr("frechet_additive.spaces._kernels.newton.MOST_EVALUATIONS", 2)
    with pytest.raises(ValueError, match="No valid matrix was found for 1 of 1"):
        Correlation("frobenius").project(9 * rng.normal(size=(6, 6)))


def test_a_covariance_matrix_is_refused_as_a_correlation_and_repaired_by_scaling():
    covariance = np.array([[[4.0, 3.0], [3.0, 9.0]]])
    assert "diagonal entry 1 is 9, not 1" in Correlation().faults(covariance)[0]
    np.testing.assert_allclose(Correlation().nearest(covariance), [[[1, 0.5], [0.5, 1]]])


def test_abilities_follow_the_metric():
    space = Correlation()
    assert not hasattr(space, "project")
    assert hasattr(space.set_params(metric="frobenius"), "project")
    with pytest.raises(ValueError, match='Use "off_log" or "frobenius"'):
        Correlation("offlog")


@pytest.mark.parametrize("size", [1, 3, 12])
@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
@pytest.mark.parametrize("space", [LogEuclidean(), Power()])
def test_many_matrices_at_once_have_the_charts_of_single_ones(rng, space, size, unit):
    points = unit * np.array([correlation(rng, size, 100) for _ in range(150)])
    coordinates = space.to_chart(points.reshape(3, 50, size, size)).reshape(150, -1)
    singly = np.array([space.to_chart(point) for point in points])
    np.testing.assert_allclose(coordinates, singly, atol=1e-12 * np.abs(singly).max() + 1e-15)
    np.testing.assert_allclose(space.from_chart(coordinates), points, atol=1e-12 * unit)


def test_many_singular_matrices_keep_their_zero_eigenvalues(rng):
    projectors = [with_spectrum(rng, [1, 1, 0, 0, 0]) for _ in range(200)]
    zeros = np.zeros((200, 5, 5))
    np.testing.assert_allclose(Power(0.1).distance(np.array(projectors), zeros), 10 * np.sqrt(2))


def test_many_ill_conditioned_correlations_are_inverted(rng):
    space, points = Correlation(), np.array([correlation(rng, 8, 1e9) for _ in range(100)])
    np.testing.assert_allclose(space.from_chart(space.to_chart(points)), points, atol=1e-7, rtol=0)
