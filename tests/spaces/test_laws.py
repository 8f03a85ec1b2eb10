"""Every built-in space obeys the laws, and has the invariances of its geometry."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

import frechet_additive as fa
from frechet_additive import registry
from frechet_additive.testing import check_space, parametrize_with_laws

COUNT = 8


def covariances(rng, size, rank=None):
    factors = rng.normal(size=(COUNT, size, rank or 2 * size + 2))
    return factors @ factors.mT / factors.shape[2]


def singular(rng, size):
    return covariances(rng, size, rank=size - 1)


def correlations(rng, size):
    matrices = covariances(rng, size)
    scales = np.einsum("nii->ni", matrices) ** -0.5
    return matrices * scales[:, :, None] * scales[:, None, :]


def laplacians(rng, size):
    weights = np.triu(rng.exponential(size=(COUNT, size, size)), 1)
    weights *= (rng.random(weights.shape) < 0.6) | np.eye(size, k=1, dtype=bool)
    weights += weights.mT
    return weights.sum(axis=2)[:, :, None] * np.eye(size) - weights


def vectors(rng, size):
    return rng.normal(size=(COUNT, size))


def directions(rng, size):
    points = vectors(rng, size)
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def quantiles(rng, size):
    return np.sort(rng.uniform(size=(COUNT, 3 * size)), axis=1)


CASES = {
    "affine": ("affine", {}, covariances),
    "bures_wasserstein": ("bures_wasserstein", {}, covariances),
    "off_log": ("correlation", {}, correlations),
    "correlation_frobenius": ("correlation", {"metric": "frobenius"}, correlations),
    "euclidean": ("euclidean", {}, vectors),
    "frobenius": ("frobenius", {}, singular),
    "laplacian": ("laplacian", {}, laplacians),
    "laplacian_signed": ("laplacian", {"signed": True}, laplacians),
    "laplacian_bures": ("laplacian", {"metric": "bures_wasserstein"}, laplacians),
    "log_cholesky": ("log_cholesky", {}, covariances),
    "log_euclidean": ("log_euclidean", {}, covariances),
    "log_quantile_density": ("log_quantile_density", {}, quantiles),
    "power": ("power", {}, singular),
    "power_two": ("power", {"alpha": 2}, covariances),
    "sphere": ("sphere", {}, directions),
    "wasserstein": ("wasserstein", {}, quantiles),
    "wasserstein_bounded": ("wasserstein", {"lower": 0, "upper": 1}, quantiles),
}
# The power of a change of units by which distances change.
DEGREES = {
    "euclidean": 1,
    "frobenius": 1,
    "laplacian": 1,
    "laplacian_bures": -0.5,
    "log_euclidean": 0,
    "power": 0.5,
    "power_two": 2,
    "wasserstein": 1,
}
seeds, sizes = st.integers(0, 2**32), st.integers(2, 6)


def draw(case, seed=0, size=4):
    name, params, sample = CASES[case]
    return fa.get_space(name, **params), sample(np.random.default_rng(seed), size)


def assert_equivariant(space, points, move, stretch=1.0):
    """Distances scale by ``stretch``, and geodesics, transports and means move with the points."""
    a, b, c = points[:3]
    assert space.distance(move(a), move(b)) == pytest.approx(
        stretch * space.distance(a, b), abs=0, rel=1e-7
    )
    weights = [0.6, 0.6, -0.2] if hasattr(space, "to_chart") else [0.5, 0.3, 0.2]
    for operation in (
        lambda x: space.geodesic(x[0], x[1], 0.3),
        lambda x: space.transport(*x),
        lambda x: fa.frechet_mean(x, space, weights),
    ):
        expected = move(operation(np.stack([a, b, c])))
        found = operation(np.stack([move(a), move(b), move(c)]))
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-6 * np.abs(expected).max())


@parametrize_with_laws({case: draw(case) for case in CASES})
def test_built_in_spaces_obey_the_laws(check):
    check()


def test_no_built_in_space_is_left_out():
    built_in = {x.name for x in registry.installed() if x.module.startswith("frechet_additive.")}
    assert built_in == {name for name, _, _ in CASES.values()}


@pytest.mark.parametrize("case", CASES)
def test_spaces_survive_clone_and_pickle(case):
    space, (a, b, *_) = draw(case)
    for copy in clone(space), pickle.loads(pickle.dumps(space)):
        assert repr(copy) == repr(space)
        assert copy.distance(a, b) == space.distance(a, b)


@pytest.mark.parametrize("case", CASES)
def test_single_precision_data_is_valid_and_gives_the_same_mean(case):
    space, points = draw(case, size=6)
    mean = fa.frechet_mean(points.astype(np.float32), space)
    assert mean.dtype == np.float64
    np.testing.assert_allclose(mean, fa.frechet_mean(points, space), atol=2e-4)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
@pytest.mark.parametrize("case", [*DEGREES, "log_cholesky", "log_quantile_density"])
def test_the_laws_hold_in_any_units(case, unit):
    space, points = draw(case, size=3)
    check_space(space, unit * points)


@pytest.mark.parametrize("case", DEGREES)
@given(seed=seeds, size=sizes, unit=st.sampled_from([1e-9, 1e9]))
def test_a_change_of_units_only_rescales(case, seed, size, unit):
    assert_equivariant(*draw(case, seed, size), lambda x: unit * x, unit ** DEGREES[case])


@pytest.mark.parametrize("case", ["euclidean", "frobenius", "log_euclidean", "power", "power_two"])
@given(seed=seeds, size=sizes)
def test_a_rotation_changes_no_distance(case, seed, size):
    turn = np.linalg.qr(np.random.default_rng(seed + 1).normal(size=(size, size)))[0]
    assert_equivariant(
        *draw(case, seed, size), lambda x: turn @ x @ turn.T if x.ndim == 2 else turn @ x
    )


@pytest.mark.parametrize(
    "case", ["off_log", "correlation_frobenius", "laplacian", "laplacian_bures"]
)
@given(seed=seeds, order=sizes.flatmap(lambda size: st.permutations(range(size))))
def test_the_order_of_regions_changes_no_distance(case, seed, order):
    assert_equivariant(*draw(case, seed, len(order)), lambda x: x[order][:, order])


@pytest.mark.parametrize("case", ["off_log", "correlation_frobenius", "log_cholesky"])
@given(seed=seeds, size=sizes)
def test_the_sign_of_a_variable_changes_no_distance(case, seed, size):
    signs = np.random.default_rng(seed + 1).choice([-1, 1], size)
    assert_equivariant(*draw(case, seed, size), lambda x: x * np.outer(signs, signs))


@given(seed=seeds, size=sizes)
def test_inversion_changes_no_log_euclidean_distance(seed, size):
    assert_equivariant(*draw("log_euclidean", seed, size), np.linalg.inv)


@given(seed=seeds, size=sizes, unit=st.sampled_from([1e-9, 1e9]))
def test_log_cholesky_means_follow_the_units_although_distances_do_not(seed, size, unit):
    space, points = draw("log_cholesky", seed, size)
    mean = fa.frechet_mean(unit * points, space) / unit
    np.testing.assert_allclose(mean, fa.frechet_mean(points, space), atol=1e-12)


@pytest.mark.parametrize("case", ["euclidean", "log_quantile_density", "wasserstein"])
@given(seed=seeds, size=sizes, shift=st.floats(-100, 100))
def test_a_shift_or_a_reflection_changes_no_distance(case, seed, size, shift):
    assert_equivariant(*draw(case, seed, size), lambda x: x + shift)
    assert_equivariant(*draw(case, seed, size), lambda x: -x[::-1])
