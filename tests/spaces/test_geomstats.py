import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

import frechet_additive as fa
from frechet_additive.spaces import GeomstatsSpace

geomstats_module = GeomstatsSpace.geomstats_module


def sphere(dimension=2):
    return geomstats_module("hypersphere").Hypersphere(dimension)


def ball():
    return geomstats_module("poincare_ball").PoincareBall(2)


def product(*factors):
    return geomstats_module("product_manifold").ProductManifold(factors)


def rotations():
    return geomstats_module("special_orthogonal").SpecialOrthogonal(3)


MANIFOLDS = {
    "sphere": (sphere, [1, 0, 0]),
    "ball": (ball, [0.2, 0]),
    "stiefel": (lambda: geomstats_module("stiefel").Stiefel(4, 2), np.eye(4, 2)),
    "rotations": (rotations, np.eye(3)),
    "hyperboloid": (lambda: geomstats_module("hyperboloid").Hyperboloid(2), [1, 0, 0]),
    "product": (lambda: product(sphere(), ball()), [1, 0, 0, 0.2, 0]),
    "torus": (lambda: product(sphere(1), sphere(1)), [[1, 0], [0, 1]]),
}


@pytest.fixture(params=MANIFOLDS)
def sample(request, rng):
    make, centre = MANIFOLDS[request.param]
    space = GeomstatsSpace(make())
    noise = 0.2 * rng.normal(size=(6, *np.shape(centre)))
    return space, space.exp(centre, space.to_tangent(centre, noise))


def test_transport_meets_assumption_1_and_keeps_lengths(sample):
    space, points = sample
    a, b, c = points[:2, None], points[2:5], points[5]
    moved = space.transport(a, b, c)
    assert_allclose(space.transport(a, b, a), np.broadcast_to(b, moved.shape), atol=1e-6)
    assert_allclose(space.transport(b, b, c), np.broadcast_to(c, b.shape), atol=1e-6)
    assert_allclose(space.distance(c, moved), space.distance(a, b), rtol=0.02)


def test_geodesics_have_constant_speed_down_to_tiny_distances(sample):
    space, (a, b, *_) = sample
    shares = np.array([0, 1e-9, 0.5, 1])
    distances = space.distance(a, space.geodesic(a, b, shares))
    assert_allclose(distances, shares * space.manifold.metric.dist(a, b), rtol=1e-4, atol=1e-10)


def test_a_signed_mean_of_two_points_continues_their_geodesic(sample):
    space, (a, b, *_) = sample
    mean = fa.frechet_mean([a, b], space, [-0.5, 1.5])
    assert_allclose(mean, space.exp(a, 1.5 * space.log(a, b)), atol=1e-6)


def test_the_mean_zeroes_geomstats_own_gradient(sample):
    space, points = sample
    weights = np.array([0.5, 0.4, -0.3, 0.2, 0.1, 0.1])
    logs = space.manifold.metric.log(points, fa.frechet_mean(points, space, weights))
    assert_allclose(np.tensordot(weights, logs, 1), 0, atol=1e-6)


def test_a_space_survives_pickle_and_clone(sample):
    space, points = sample
    for copy in pickle.loads(pickle.dumps(space)), clone(space):
        assert_allclose(copy.distance(points[0], points), space.distance(points[0], points))


def test_a_manifold_that_holds_a_lambda_pickles():
    manifold = sphere()
    manifold.double = lambda x: 2 * x
    assert pickle.loads(pickle.dumps(GeomstatsSpace(manifold))).manifold.double(2) == 4


def test_the_pole_ladder_on_the_ball_is_the_hyperboloid_s_parallel_transport(rng):
    def lift(x):
        squares = np.sum(x**2, axis=-1, keepdims=True)
        return np.concatenate([1 + squares, 2 * x], axis=-1) / (1 - squares)

    points = rng.uniform(-0.5, 0.5, size=(3, 8, 2))
    expected = GeomstatsSpace(MANIFOLDS["hyperboloid"][0]()).transport(*lift(points))
    assert_allclose(lift(GeomstatsSpace(ball()).transport(*points)), expected, rtol=1e-7)


@pytest.mark.parametrize("point", [[1.0, 0], [0.6, 0.8], [0, 0, 1.0], [0.6, 0, 0.8]])
def test_the_logarithm_of_an_antipode_is_not_zero(point):
    space = GeomstatsSpace(sphere(len(point) - 1))
    assert_allclose(
        space.exp(point, space.log(point, np.negative(point))), -np.array(point), 0, 1e-6
    )


def test_points_off_the_manifold_or_of_another_shape_are_named():
    with pytest.raises(fa.InvalidPointError, match=r"points\[1\] does not lie"):
        fa.frechet_mean([[0, 0], [1, 1]], GeomstatsSpace(ball()))
    with pytest.raises(ValueError, match=r"no points of shape \(3,\)"):
        fa.frechet_mean(np.zeros((2, 3)), GeomstatsSpace(ball()))
    with pytest.raises(TypeError, match="not a geomstats manifold"):
        GeomstatsSpace("sphere")


def test_geomstats_loads_only_when_needed_and_leaves_logging_alone():
    script = """
import logging, pickle, sys
import frechet_additive as fa
fa.frechet_mean([[0.6, 0.8, 0], [1, 0, 0]], "sphere")
fa.frechet_mean([[[1.0]], [[2.0]]], "affine")
assert not {"geomstats", "pymanopt"} & set(sys.modules)
pickle.loads(sys.stdin.buffer.read()).distance([0, 0], [0.5, 0])
assert (logging.root.level, logging.root.handlers) == (logging.WARNING, [])
"""
    pickled = pickle.dumps(GeomstatsSpace(ball()))
    result = subprocess.run([sys.executable, "-c", script], input=pickled, capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")
