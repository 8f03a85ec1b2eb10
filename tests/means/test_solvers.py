"""The solvers by name, their settings, their traces and their errors."""

import pickle

import autograd.numpy as anp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pymanopt import manifolds
from sklearn.base import clone

import frechet_additive as fa
from frechet_additive import means
from frechet_additive.geometry import resolve_geometry
from frechet_additive.spaces import Affine, Sphere

solvers = pytest.mark.parametrize("name", means.SOLVERS)
SIGNED = (1 + 3 * np.linspace(-1, 1, 12)) / 12
BURES = "bures_wasserstein"


class Delegate:
    """The three required methods of another space, and none of its abilities."""

    batched = True

    def __init__(self, inner):
        self.distance, self.geodesic = inner.distance, inner.geodesic
        self.transport = inner.transport


class PlainAffine(Delegate):
    """Ordinary tangent vectors, whose Euclidean length is not their length."""

    def __init__(self):
        super().__init__(Affine())

    def log(self, base, point):
        lower = np.linalg.cholesky(base)
        return lower @ Affine().log(base, point) @ lower.mT

    def exp(self, base, vector):
        inverse = np.linalg.inv(np.linalg.cholesky(base))
        return Affine().exp(base, inverse @ vector @ inverse.mT)


class DifferentiableSphere(Delegate):
    def __init__(self):
        super().__init__(Sphere())

    def pymanopt_manifold(self, shape):
        return manifolds.Sphere(*shape)

    def squared_distance(self, a, b):
        return anp.arccos(anp.sum(a * b, axis=-1)) ** 2


class EighAffine(Delegate):
    """Differentiates through eigenvectors, which autograd gets wrong at equal eigenvalues."""

    def __init__(self):
        super().__init__(Affine())

    def pymanopt_manifold(self, shape):
        return manifolds.SymmetricPositiveDefinite(shape[0])

    def squared_distance(self, a, b):
        values, vectors = anp.linalg.eigh(a)
        inverse_root = (vectors / anp.sqrt(values)) @ vectors.T
        return anp.sum(anp.log(anp.linalg.eigh(inverse_root @ b @ inverse_root)[0]) ** 2, axis=-1)


@pytest.fixture
def matrices(rng):
    factors = rng.normal(size=(12, 3, 12))
    return factors @ factors.mT / 12


@pytest.fixture
def directions(rng):
    return Sphere().nearest(rng.normal(size=(12, 3)) + 2)


def tolerance_of(name):
    return 20 * means.SOLVERS[name]().tolerance


@solvers
@pytest.mark.parametrize("space", ["affine", BURES, "log_cholesky", "sphere", PlainAffine()])
def test_every_solver_finds_the_mean_with_default_settings(name, space, matrices, directions):
    points, weights = directions if space == "sphere" else matrices, [SIGNED, np.ones(12)]
    expected = fa.frechet_mean(points, space if isinstance(space, str) else "affine", weights)
    assert_allclose(
        fa.frechet_mean(points, space, weights, name), expected, atol=tolerance_of(name)
    )


@solvers
@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_no_solver_depends_on_the_units(name, unit, matrices):
    found = fa.frechet_mean(unit * matrices, BURES, SIGNED, name) / unit
    assert_allclose(found, fa.frechet_mean(matrices, BURES, SIGNED), atol=tolerance_of(name))


@solvers
def test_every_solver_settles_at_the_rounding_of_condition_1e10(name, matrices, rng):
    change = np.linalg.qr(rng.normal(size=(3, 3)))[0] * [1, 1e-2, 1e-5]
    found = fa.frechet_mean(change @ matrices @ change.T, "affine", SIGNED, name)
    expected = change @ fa.frechet_mean(matrices, "affine", SIGNED) @ change.T
    assert Affine().distance(found, expected) < max(1e-4, tolerance_of(name))


@solvers
def test_stopping_short_is_an_error_of_its_own_but_can_be_traced(name, matrices):
    solver = means.SOLVERS[name](max_iterations=1)
    with pytest.raises(means.ConvergenceError, match="stopped short of its tolerance for row 0"):
        fa.frechet_mean(matrices, BURES, SIGNED, solver)
    with pytest.raises(means.ConvergenceError):
        means.signed_means(*resolve_geometry(BURES, matrices), SIGNED[None], solver)
    trace = means.trace_mean(matrices, BURES, SIGNED, solver)
    assert not trace.converged
    assert trace.objective[-1] < trace.objective[0]


@solvers
def test_every_solver_says_when_no_mean_exists(name):
    with pytest.raises(fa.NoFrechetMeanError):
        fa.frechet_mean([np.eye(2), 9 * np.eye(2)], BURES, [2, -1], name)
    solver = means.SOLVERS[name](max_iterations=40)
    assert not means.trace_mean([np.eye(2), 9 * np.eye(2)], BURES, [2, -1], solver).converged


@solvers
def test_a_trace_runs_from_the_start_to_the_returned_point(name, matrices):
    trace = means.trace_mean(matrices, BURES, SIGNED, name, start=matrices[0])
    logs = fa.get_space(BURES).log(np.array([matrices[0], trace.point])[:, None], matrices)
    gradients = np.linalg.norm(np.einsum("n,knij->kij", SIGNED, logs), axis=(1, 2))
    assert trace.converged
    assert_allclose(trace.objective[[0, -1]], (logs**2).sum(axis=(2, 3)) @ SIGNED)
    assert_allclose(trace.gradient_norm[[0, -1]], gradients, atol=1e-14)


def test_gradient_descent_takes_the_paper_s_step():
    solver = means.GradientDescent(max_iterations=1)
    trace = means.trace_mean([[[4.0]], [[1.0]]], BURES, [2, -1], solver, start=[[1.0]])
    assert_allclose(trace.point, [[(2 / 3 + (2 * 2 - 1) / 3) ** 2]])


@pytest.mark.parametrize("kind", [means.RSGD, means.RSVRG, means.RSRG, means.RSPIDER])
def test_the_seed_fixes_a_stochastic_run(kind, matrices):
    first, again, other = (
        means.trace_mean(
            matrices, BURES, SIGNED, kind(1e-12, 15, batch_size=8, seed=seed)
        ).objective
        for seed in (1, 1, 2)
    )
    assert len(first) == 16
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_pymanopt_finishes_rows_that_the_descent_leaves_moving(matrices, monkeypatch):
    expected, hurried = fa.frechet_mean(matrices, BURES, SIGNED), means.AcceleratedDescent(1e-9, 1)
    monkeypatch.setattr("frechet_additive.means._iteration.AcceleratedDescent", lambda: hurried)
    assert_allclose(fa.frechet_mean(matrices, BURES, SIGNED), expected, atol=1e-8)


def test_a_solver_is_a_parameter_that_can_be_cloned_and_saved():
    solver = means.RSVRG(tolerance=1e-6, batch_size=8).set_params(seed=3)
    assert solver.get_params()["seed"] == 3
    assert clone(solver) == pickle.loads(pickle.dumps(solver)) == solver


def test_bad_solvers_and_settings_are_named(matrices):
    with pytest.raises(ValueError, match='Did you mean "trust_regions"'):
        fa.frechet_mean(matrices, "log_cholesky", method="trust_region")
    with pytest.raises(TypeError, match="Pass a name, or an instance"):
        fa.frechet_mean(matrices, BURES, method=means.RSGD)
    with pytest.raises(ValueError, match="batch_size=0"):
        means.RSGD(batch_size=0)
    with pytest.raises(TypeError, match="no log and exp"):
        fa.frechet_mean(matrices, Delegate(Affine()), method="rsgd")


@pytest.mark.parametrize("method", ["auto", "conjugate_gradient"])
def test_a_differentiable_distance_gives_the_mean(method, directions):
    weights = [SIGNED, np.ones(12)]
    found = fa.frechet_mean(directions, DifferentiableSphere(), weights, method)
    assert_allclose(found, fa.frechet_mean(directions, "sphere", weights), atol=1e-7)


def test_a_mean_at_a_data_point_survives_a_derivative_that_fails_there(directions):
    found = fa.frechet_mean(directions, DifferentiableSphere(), np.eye(12)[3])
    assert_allclose(found, directions[3], atol=1e-7)


def test_a_gradient_through_eigh_is_used_where_right_and_refused_where_wrong(matrices):
    expected = fa.frechet_mean(matrices, "affine", SIGNED)
    assert_allclose(fa.frechet_mean(matrices, EighAffine(), SIGNED), expected, atol=1e-7)
    points = [np.eye(3), 100 * np.eye(3), *matrices[:2]]
    with pytest.raises(ValueError, match=r"gradient of EighAffine\.squared_distance is wrong"):
        fa.frechet_mean(points, EighAffine())
