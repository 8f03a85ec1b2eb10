import numpy as np
import pytest
from numpy.testing import assert_allclose

import frechet_additive as fa

SPHERE = fa.get_space("sphere")
sizes = pytest.mark.parametrize("size", [2, 3, 7])


def directions(rng, *shape):
    vectors = rng.normal(size=shape)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@sizes
def test_operations_match_geomstats(size, rng):
    a, b, c = directions(rng, 3, 20, size)
    metric = SPHERE.make_manifold((size,)).metric
    vectors = metric.log(b, a)
    moved = metric.exp(metric.parallel_transport(vectors, a, end_point=c), c)
    assert_allclose(SPHERE.distance(a, b), metric.dist(a, b), atol=1e-10)
    assert_allclose(SPHERE.log(a, b), vectors, atol=1e-8)
    assert_allclose(SPHERE.exp(a, vectors / 2), metric.exp(vectors / 2, a), atol=1e-10)
    assert_allclose(SPHERE.transport(a, b, c), moved, atol=1e-8)


@sizes
def test_rotations_commute_with_transport_over_any_leading_axes(size, rng):
    points = directions(rng, 4, 1, size), directions(rng, 5, size), directions(rng, size)
    turn = np.linalg.qr(rng.normal(size=(size, size)))[0]
    moved = SPHERE.transport(*points)
    assert moved.shape == (4, 5, size)
    assert_allclose(SPHERE.transport(*(x @ turn for x in points)), moved @ turn, atol=1e-12)


@pytest.mark.parametrize("angle", [0, 1e-12, 1e-8, np.pi - 1e-9])
def test_extreme_angles_keep_their_digits(angle):
    point = [np.cos(angle), np.sin(angle), 0]
    assert_allclose(SPHERE.distance([1, 0, 0], point), angle, rtol=1e-14)
    assert_allclose(SPHERE.log([1, 0, 0], point), [0, angle, 0], rtol=1e-14, atol=1e-30)


@sizes
def test_antipodes_are_joined_by_a_true_geodesic(size, rng):
    a, b = directions(rng, 2, 20, size)
    assert_allclose(SPHERE.distance(a, a), 0, atol=0)
    assert_allclose(SPHERE.exp(a, SPHERE.log(a, -a)), -a, atol=1e-14)
    assert_allclose(SPHERE.distance(a, SPHERE.geodesic(a, -a, 0.25)), np.pi / 4)
    assert_allclose(SPHERE.transport(a, -a, a), -a, atol=1e-14)
    assert_allclose(SPHERE.distance(-a, SPHERE.transport(a, b, -a)), SPHERE.distance(a, b))


def test_exp_ignores_the_part_of_a_vector_that_is_not_tangent():
    assert_allclose(SPHERE.exp([1, 0, 0], [0.01, 1, 0]), [np.cos(1), np.sin(1), 0])


def test_rounded_unit_vectors_are_accepted_and_give_exact_ones(rng):
    points = directions(rng, 50, 3)
    for rounded in points.astype(np.float32), points.round(6):
        assert SPHERE.faults(rounded) == {}
        assert_allclose(np.linalg.norm(SPHERE.geodesic(rounded[0], rounded, 0.5), axis=1), 1, 1e-14)


def test_other_lengths_are_named_and_can_be_repaired():
    points = np.array([[1, 0], [3, 4], [0, 0.0]])
    faults = SPHERE.faults(points)
    assert list(faults) == [1, 2]
    assert "length is 5" in faults[1]
    assert_allclose(SPHERE.nearest(points)[1], [0.6, 0.8])
    assert list(SPHERE.faults(SPHERE.nearest(points))) == [2]
    with pytest.raises(ValueError, match="not a unit vector"):
        SPHERE.distance(points[0], points[1])


def test_wrong_shapes_are_refused():
    with pytest.raises(ValueError, match="from_angles"):
        fa.frechet_mean([0.1, 0.2], "sphere")
    with pytest.raises(ValueError, match="3 entries"):
        fa.frechet_mean(np.eye(3), fa.spaces.Sphere(dimension=1))
    with pytest.raises(ValueError, match="one shape"):
        SPHERE.distance([1, 0], [1, 0, 0])
