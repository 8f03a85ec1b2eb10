"""The short cut to means of directions, and the rows that it must leave to the search."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import frechet_additive as fa
from frechet_additive.spaces import Sphere


@pytest.mark.parametrize("size", [3, 30])
@pytest.mark.parametrize("spread", [1e-9, 1e-4, 0.3])
def test_the_gradient_vanishes_at_easy_means(rng, size, spread):
    sphere = Sphere()
    points = sphere.nearest(1 + spread * rng.normal(size=(2000, size)))
    weights = 1 + 2 * rng.normal(size=(40, 2000))
    weights /= weights.sum(axis=1, keepdims=True)
    means = sphere.easy_means(points, weights, 1e-9)
    gradients = np.einsum("kn,knm->km", weights, sphere.log(means[:, None], points))
    assert np.abs(gradients).max() < 2e-9 * spread + 1e-14


def test_a_saddle_is_no_easy_mean():
    # By symmetry the pole is stationary, but its negative weight drives the mean to the other.
    points = np.array([[0, 0, 1], [np.sin(1.2), 0, np.cos(1.2)], [-np.sin(1.2), 0, np.cos(1.2)]])
    weights = np.array([[-1.0, 1, 1]])
    assert np.isnan(Sphere().easy_means(points, weights, 1e-9)).all()
    assert_allclose(fa.frechet_mean(points, "sphere", weights[0]), [0, 0, -1], atol=1e-9)


def test_easy_and_hard_rows_keep_their_places():
    points = np.array([[1, 0, 0], [np.cos(1), np.sin(1), 0], [np.cos(3), np.sin(3), 0]])
    weights = np.array([[0.5, 0.5, 0], [0.9, 0, 0.1], [0.2, 0.8, 0]])
    assert np.isnan(Sphere().easy_means(points, weights, 1e-9)[:, 0]).tolist() == [0, 1, 0]
    angles = weights @ [0, 1, 3]
    expected = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(3)])
    assert_allclose(fa.frechet_mean(points, "sphere", weights), expected, atol=1e-7)


@pytest.mark.parametrize("slope", [0, 1.5, 3])
def test_easy_means_of_diffuse_directions_are_global_minima(rng, slope):
    sphere = Sphere()
    points = sphere.nearest(rng.normal(size=(12, 3)) + np.array([0, 0, 1.0]))
    points[0] = sphere.nearest(np.array([1, 0, -0.5]))
    weights = rng.dirichlet(np.ones(12), 300) + slope * rng.uniform(-1, 1, (300, 12)) / 24
    weights /= weights.sum(axis=1, keepdims=True)
    means = sphere.easy_means(points, weights, 1e-9)
    beyond = (means @ points.T < 0).any(axis=1)  # found, with a point past a quarter turn
    assert beyond.sum() > 20
    grid = sphere.nearest(rng.normal(size=(20_000, 3)))
    found = np.vecdot(sphere.distance(means[beyond, None], points) ** 2, weights[beyond])
    assert (found <= (sphere.distance(grid[:, None], points) ** 2 @ weights[beyond].T).min(0)).all()


def test_the_circle_s_mean_under_equal_weights_is_that_of_a_weighted_row(rng):
    points = Sphere().nearest(rng.normal(size=(200, 2)))
    weighted = fa.frechet_mean(points, "sphere", [np.ones(200), rng.random(200)])[0]
    assert_allclose(fa.frechet_mean(points, "sphere"), weighted, atol=1e-12)
