"""The short cut to means of small matrices, and the rows that it must leave to the solver."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import frechet_additive as fa
from frechet_additive.spaces import Affine, BuresWasserstein

pytestmark = pytest.mark.parametrize("space", [Affine(), BuresWasserstein()], ids=repr)


def wishart(rng, count, size):
    factors = rng.normal(size=(count, size, 2 * size))
    return factors @ factors.mT / (2 * size)


@pytest.mark.parametrize(("count", "size"), [(2, 1), (5, 3), (130, 3), (9, 20)])
@pytest.mark.parametrize("power", [1, 3])
@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_gradient_vanishes_at_easy_means(space, count, size, power, unit, rng):
    points = unit * np.linalg.matrix_power(wishart(rng, count, size), power)
    weights = rng.dirichlet(np.ones(count), 2)
    means = space.easy_means(points, weights, 1e-9)
    logs = space.log(means[:, None], points)
    gradients = np.linalg.norm(np.einsum("kn,knij->kij", weights, logs), axis=(1, 2))
    assert (gradients <= 1e-9 * np.vecdot(weights, np.linalg.norm(logs, axis=(2, 3)))).all()
    assert (means == means.mT).all()


def test_a_row_with_a_negative_weight_is_left_to_the_solver(space, rng):
    points, shares = wishart(rng, 2, 3) + np.eye(3), np.array([0.3, -0.2, 0.9])
    weights = np.column_stack([1 - shares, shares])
    assert np.isnan(space.easy_means(points, weights, 1e-9)[:, 0, 0]).tolist() == [0, 1, 0]
    expected = space.geodesic(*points, shares)
    assert_allclose(fa.frechet_mean(points, space, weights), expected, atol=1e-8)


def test_a_tolerance_out_of_reach_gives_no_easy_mean(space, rng):
    assert np.isnan(space.easy_means(wishart(rng, 9, 4), np.full((1, 9), 1 / 9), 1e-20)).all()
