"""Networks under both metrics: projection, validity, and the pseudo-inverse."""

import numpy as np
import pytest
from scipy.optimize import minimize, nnls

import frechet_additive as fa
from frechet_additive.geometry import geometry_for
from frechet_additive.spaces import Laplacian

BURES = Laplacian("bures_wasserstein")


def laplacian(weights):
    weights = np.triu(weights, 1)
    weights = weights + weights.mT
    return weights.sum(axis=-1)[..., None] * np.eye(weights.shape[-1]) - weights


def path(*weights):
    return laplacian(np.diag(np.array(weights, dtype=float), 1))


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
@pytest.mark.parametrize("size", [2, 3, 9])
def test_projection_matches_non_negative_least_squares(rng, size, unit):
    targets = rng.normal(size=(10, size, size)) + np.eye(size)
    nodes = np.eye(size)
    edges = [laplacian(np.outer(nodes[i], nodes[j])).ravel() for j in range(size) for i in range(j)]
    edges = np.transpose(edges)
    expected = [edges @ nnls(edges, target.ravel())[0] for target in targets]
    projected = Laplacian().project(unit * targets)
    assert not Laplacian().faults(projected)
    np.testing.assert_allclose(projected.reshape(10, -1) / unit, expected, atol=1e-11)


def test_projection_leaves_a_network_exactly_as_it_is():
    networks = np.stack([path(0.1, 0.7, 0), path(0, 0, 0)])
    assert np.array_equal(Laplacian().project(networks), networks)


@pytest.mark.parametrize("space", [Laplacian(), BURES])
@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (1 - np.eye(3), "row 0 sums to 2, not 0. Convert adjacency"),
        (path(5, -1), "nodes 1 and 2 has the negative weight -1"),
        (path(1, 1) + np.eye(3, k=1), "not symmetric"),
    ],
)
def test_invalid_networks_are_named_and_can_be_repaired(space, matrix, cause):
    points = np.stack([path(1, 1), matrix])
    with pytest.raises(fa.InvalidPointError, match=rf"points\[1\] .*{cause}"):
        fa.frechet_mean(points, space)
    if np.trace(matrix):
        assert not space.faults(space.nearest(points))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_disconnected_network_is_refused_by_name_under_bures_wasserstein(dtype):
    points = np.stack([path(1, 1, 1, 1), path(0.1, 0.7, 0, 0.3)]).astype(dtype)
    assert not Laplacian().faults(points)
    with pytest.raises(fa.InvalidPointError, match=r"points\[1\] is a disconnected.*node 3, 4"):
        fa.frechet_mean(points, BURES)
    assert not BURES.faults(BURES.nearest(points))


def test_a_single_node_has_a_frobenius_mean_only():
    assert fa.frechet_mean(np.zeros((2, 1, 1)), "laplacian").tolist() == [[0]]
    with pytest.raises(ValueError, match="at least 2 nodes"):
        fa.frechet_mean(np.zeros((2, 1, 1)), BURES)


def test_only_the_frobenius_metric_looks_flat():
    assert geometry_for(Laplacian(), path(1, 2)).flat
    curved = geometry_for(BURES, path(1, 2))
    assert curved.has_log
    assert not curved.linear


def test_the_bures_wasserstein_mean_is_that_of_the_pseudo_inverses(rng):
    networks, weights = laplacian(rng.uniform(1, 2, (4, 5, 5))), [0.6, 0.4, 0.3, -0.3]
    embedded = np.linalg.pinv(networks, rtol=1e-10) + 1 / 5
    expected = np.linalg.inv(fa.frechet_mean(embedded, "bures_wasserstein", weights)) - 1 / 5
    np.testing.assert_allclose(fa.frechet_mean(networks, BURES, weights), expected, atol=1e-6)


def test_the_shift_is_the_distance_from_the_signed_mean_to_the_projected_one():
    networks = np.stack([path(1, 9), path(9, 1)])
    signed = fa.frechet_mean(networks, Laplacian("bures_wasserstein", signed=True))
    shift = BURES.projection_shift(signed)
    assert shift > 1e-3
    assert shift == pytest.approx(BURES.distance(signed, fa.frechet_mean(networks, BURES)))
    np.testing.assert_allclose(BURES.projection_shift(networks), 0, atol=1e-7)


@pytest.mark.filterwarnings("ignore:Values in x were outside bounds")  # SciPy 1.13, in the oracle
def test_projection_under_bures_wasserstein_matches_a_general_optimiser(rng):
    def network(edges):
        weights = np.zeros((5, 5))
        weights[np.triu_indices(5, 1)] = edges
        return laplacian(weights)

    def squared_distance(edges, target):
        return BURES.distance(network(edges), target) ** 2

    targets = BURES.geodesic(
        path(1, 1, 1, 1), [path(*rng.uniform(0.1, 9, 4)) for _ in range(3)], 0.5
    )
    for target, projected in zip(targets, BURES.project(targets), strict=True):
        assert BURES.faults(target[None])
        bounds = [(1e-9, None)] * 10
        best = minimize(squared_distance, np.ones(10), target, "SLSQP", bounds=bounds, tol=1e-15)
        np.testing.assert_allclose(projected, network(best.x), atol=1e-3)
        assert BURES.distance(projected, target) ** 2 <= best.fun + 1e-12


def test_a_projection_that_does_not_converge_raises(monkeypatch):
    monkeypatch.setattr("frechet_additive.spaces._kernels.nearest_connected.MOST_EVALUATIONS", 2)
    with pytest.raises(ValueError, match=r"closest network .* was not found"):
        BURES.project(BURES.geodesic(path(1, 9, 1e-7), path(9, 1, 1e-7), 0.5))


@pytest.mark.parametrize("size", [4, 15, 40])
def test_products_alone_find_the_network_that_newton_steps_find(rng, monkeypatch, size):
    ends = laplacian(rng.gamma(0.2, size=(2, 6, size, size)) + 0.01)
    targets = BURES.geodesic(*ends, 0.5)
    assert BURES.faults(targets)
    with monkeypatch.context() as patch:
        patch.setattr("frechet_additive.spaces._kernels.nearest_connected.ATTAINABLE", np.inf)
        expected = BURES.project(targets)
    monkeypatch.setattr("frechet_additive.spaces._kernels.nearest_connected.MOST_EVALUATIONS", 0)
    np.testing.assert_allclose(BURES.project(targets), expected, atol=1e-6)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
@pytest.mark.parametrize(("bridge", "valid"), [(1e-10, True), (1e-13, False)])
def test_a_bridge_counts_down_to_the_rank_tolerance(bridge, valid, unit):
    assert (not BURES.faults(unit * path(1, 1, bridge, 1, 1)[None])) == valid


def test_projection_moves_the_mean_of_the_ant_networks_little(data_folder):
    adjacency = np.load(data_folder / "ants_colony1" / "adjacency_days1to11.npz")["adjacency"]
    networks = laplacian(adjacency)
    mean = fa.frechet_mean(networks, Laplacian("bures_wasserstein", signed=True))
    assert BURES.projection_shift(mean) < 0.05 * BURES.distance(mean, networks).mean()


def test_a_network_without_a_mean_is_named_among_others():
    with pytest.raises(fa.NoFrechetMeanError) as caught:
        fa.frechet_mean([path(9, 9), path(1, 1)], BURES, [[1, 1], [2, -1], [1, 3]])
    assert caught.value.rows == [1]
