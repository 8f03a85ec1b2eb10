import pickle
import subprocess
import sys

import numpy as np
import pytest
from frechet_additive_manifolds import from_angles, to_angles
from scipy.spatial.transform import Rotation
from sklearn.base import clone

import frechet_additive as fa

rng = np.random.default_rng(0)
X = rng.uniform(-1, 1, (120, 2))
VECTORS = X @ [[0.6, 0, 0.2], [0, -0.5, 0.3]] + 0.03 * rng.normal(size=(120, 3))
LENGTHS = np.linalg.norm(VECTORS, axis=1, keepdims=True)
POINTS = {
    "rotation": (Rotation.from_rotvec([0, 3, 0]) * Rotation.from_rotvec(VECTORS)).as_matrix(),
    "hyperbolic": VECTORS * np.tanh(LENGTHS / 2) / LENGTHS,
    "torus": from_angles(np.pi + VECTORS),
}


@fa.testing.parametrize_with_laws({name: (name, points) for name, points in POINTS.items()})
def test_the_spaces_obey_the_laws(check):
    check()


@pytest.mark.parametrize("name", POINTS)
@pytest.mark.parametrize(
    "estimator", [fa.AdditiveFrechetRegressor, fa.GlobalFrechetRegressor, fa.LocalFrechetRegressor]
)
def test_every_estimator_predicts_new_rows(name, estimator):
    model = clone(estimator(fa.get_space(name))).fit(X[:80], POINTS[name][:80])
    assert pickle.loads(pickle.dumps(model)).score(X[80:], POINTS[name][80:]) > 0.95


def test_rotations_agree_with_geomstats():
    space = fa.get_space("rotation")
    peer = fa.spaces.GeomstatsSpace(space.make_manifold((3, 3)))
    a, b, c = POINTS["rotation"][:12].reshape(3, 4, 3, 3)
    np.testing.assert_allclose(space.distance(a, b), peer.distance(a, b))
    np.testing.assert_allclose(np.sqrt(2) * space.log(a, b), peer.log(a, b), atol=1e-9)
    np.testing.assert_allclose(space.transport(a, b, c), peer.transport(a, b, c), atol=1e-9)


def test_a_half_turn_has_a_midpoint():
    space, half_turn = fa.get_space("rotation"), np.diag([1.0, -1.0, -1.0])
    middle = space.geodesic(np.eye(3), half_turn, 0.5)
    np.testing.assert_allclose(space.distance(middle, [np.eye(3), half_turn]), np.pi / 2)


def test_the_hyperbolic_distance_from_the_centre_has_its_closed_form():
    distances = fa.get_space("hyperbolic").distance(np.zeros(3), POINTS["hyperbolic"])
    np.testing.assert_allclose(distances, LENGTHS[:, 0])


def test_the_mean_on_the_torus_wraps_around():
    mean = fa.frechet_mean(from_angles(np.radians([[350, 10], [30, 50]])), "torus")
    np.testing.assert_allclose(np.degrees(to_angles(mean)), [10, 30])


@pytest.mark.parametrize(
    ("name", "point", "cause"),
    [
        ("rotation", np.diag([1, 1, -1]), "is not an orthogonal matrix of determinant 1"),
        ("rotation", 2 * np.eye(3), "is not an orthogonal matrix of determinant 1"),
        ("hyperbolic", [0, 2, 0], "has length 2"),
        ("torus", np.ones((3, 2)), "is not made of unit vectors"),
    ],
)
def test_invalid_points_are_named(name, point, cause):
    with pytest.raises(fa.InvalidPointError, match=rf"points\[1\] {cause}"):
        fa.frechet_mean([POINTS[name][0], point], name)


def test_logging_is_left_as_it_was():
    code = (
        "import logging, frechet_additive as fa\n"
        "fa.get_space('hyperbolic').distance([0, 0], [0, 0.5])\n"
        "assert logging.root.level == logging.WARNING and not logging.root.handlers"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
