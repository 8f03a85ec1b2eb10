"""The affine and the Bures-Wasserstein space."""

import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_allclose

import frechet_additive as fa

AFFINE, BURES = fa.get_space("affine"), fa.get_space("bures_wasserstein")
both = pytest.mark.parametrize("space", [AFFINE, BURES], ids=repr)
sizes = pytest.mark.parametrize("size", [1, 2, 3, 10, 14])  # in lanes, and by LAPACK


def wishart(rng, *shape):
    factors = rng.normal(size=(*shape, 3 * shape[-1]))
    return factors @ factors.mT / (3 * shape[-1])


def rotation(rng, size):
    return np.linalg.qr(rng.normal(size=(size, size)))[0]


@both
@pytest.mark.parametrize("size", [2, 3, 10, 14])  # geomstats fails on 1 × 1 matrices
def test_distances_and_geodesics_match_geomstats(space, size, rng):
    a, b = wishart(rng, 2, 5, size)
    metric = space.make_manifold((size, size)).metric
    assert_allclose(space.distance(a, b), metric.dist(a, b), rtol=1e-9)
    assert_allclose(space.geodesic(a, b, 0.3), metric.exp(0.3 * metric.log(b, a), a), atol=1e-11)


@sizes
def test_affine_transport_is_geomstats_parallel_transport(size, rng):
    a, b, c = wishart(rng, 3, 5, size)
    metric = AFFINE.make_manifold((size, size)).metric
    expected = metric.exp(metric.parallel_transport(metric.log(b, a), a, end_point=c), c)
    assert_allclose(AFFINE.transport(a, b, c), expected, atol=1e-10)


@sizes
def test_bures_wasserstein_transport_applies_the_optimal_map(size, rng):
    a, b, c = wishart(rng, 3, size)
    optimal = np.linalg.solve(a, scipy.linalg.sqrtm(a @ b))
    assert_allclose(BURES.transport(a, b, c), optimal @ c @ optimal, atol=1e-11)
    assert_allclose(BURES.log(a, b), (optimal - np.eye(size)) @ np.linalg.cholesky(a), atol=1e-12)


@both
@pytest.mark.parametrize("size", [3, 14])
def test_a_batch_gives_what_single_matrices_give(space, size, rng):
    a, b, c = wishart(rng, 3, 1, size), wishart(rng, 50, size), wishart(rng, size)
    moved, logs = space.transport(a, b, c), space.log(a, b)
    for i, j in (0, 0), (1, 23), (2, 49):
        assert_allclose(moved[i, j], space.transport(a[i, 0], b[j], c), atol=1e-11)
    assert_allclose(space.exp(a, logs), np.broadcast_to(b, logs.shape), atol=1e-12)
    assert space.distance(b[:0], c).shape == (0,)


@both
@sizes
def test_equal_and_nearly_equal_matrices_keep_their_distance(space, size, rng):
    a = wishart(rng, size)
    assert space.distance(a, a) == 0
    expected = np.sqrt(size) if space is AFFINE else np.sqrt(np.trace(a)) / 2
    assert_allclose(space.distance(a, (1 + 1e-10) * a), 1e-10 * expected, rtol=1e-4)


@pytest.mark.parametrize("size", [3, 14])
def test_condition_1e10_costs_no_more_digits_than_rounding_the_input(size, rng):
    turn, values = rotation(rng, size), np.logspace(0, -10, size)
    a, b = turn * values @ turn.T, turn * values[::-1] @ turn.T
    assert_allclose(AFFINE.distance(a, b), np.linalg.norm(np.log(values / values[::-1])), rtol=1e-6)
    assert_allclose(BURES.distance(a, b), np.linalg.norm(values**0.5 - values[::-1] ** 0.5), 1e-9)
    assert_allclose(BURES.distance(a, 4 * a), np.sqrt(values.sum()), rtol=1e-9)


@both
@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_a_change_of_axes_and_units_commutes_with_the_geometry(space, unit, rng):
    points = wishart(rng, 3, 6, 4)
    change = np.sqrt(unit) * (rng.normal(size=(4, 4)) if space is AFFINE else rotation(rng, 4))
    changed = change @ points @ change.T
    factor = 1 if space is AFFINE else np.sqrt(unit)
    assert_allclose(space.distance(*changed[:2]), factor * space.distance(*points[:2]), rtol=1e-9)
    expected = change @ space.transport(*points) @ change.T
    assert_allclose(space.transport(*changed), expected, atol=1e-9 * unit)


@both
def test_single_precision_input_is_worked_on_in_double(space, rng):
    a, b = wishart(rng, 2, 3).astype(np.float32)
    assert space.distance(a, b) == space.distance(a.astype(float), b.astype(float))


@both
@pytest.mark.parametrize("size", [2, 14])
@pytest.mark.parametrize("last", [0, -1, np.nan])
def test_a_matrix_outside_the_cone_is_an_error_not_a_number(space, size, last):
    with pytest.raises(ValueError, match="not positive definite"):
        space.distance(np.eye(size), np.diag([*[1] * (size - 1), last]))


@both
def test_the_hessian_gives_the_second_derivative_along_a_geodesic(space, rng):
    points, base, weights = wishart(rng, 3, 5), wishart(rng, 5), np.array([0.9, 0.6, -0.5])
    vector = space.to_tangent(base, rng.normal(size=(5, 5)))
    logs, hessian = space.log_and_hessian(base, points)
    path = space.exp(base, 1e-4 * np.multiply.outer([-1, 0, 1], vector))
    second = [1, -2, 1] @ (space.distance(path[:, None], points) ** 2 / 2 @ weights) / 1e-8
    assert_allclose(np.vdot(vector, hessian(vector, weights)), second, rtol=1e-4)
    assert_allclose(logs, space.log(base, points), atol=1e-12)
