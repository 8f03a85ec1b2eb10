"""What ``frechet_mean`` returns by default on the curved spaces."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import frechet_additive as fa
from frechet_additive.geometry import resolve_geometry
from frechet_additive.means import signed_means
from frechet_additive.spaces import GeomstatsSpace, Sphere

MATRICES = ["affine", "bures_wasserstein"]
matrices = pytest.mark.parametrize("space", MATRICES)
CASES = [f"spd_{model}_{space}" for model in ("global", "local") for space in MATRICES]


def wishart(rng, count, size):
    factors = rng.normal(size=(count, size, 3 * size))
    return factors @ factors.mT / (3 * size)


def extrapolating(count, *queries):
    x = np.linspace(-1, 1, count)
    return (1 + np.outer(queries, x) / x.var()) / count


def on_circle(angles):
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def objective(space, candidates, points, weights):
    return space.distance(candidates[:, None], points) ** 2 @ weights.T


def reference_weights(case):
    """Each query's weights give the intercept of a weighted linear fit around it."""
    for query in case["X_new"]:
        gaps = np.array(case["X"]) - query
        scaled = gaps / (case["bandwidth"] or np.inf)
        gaussian = case["kernel"] == "gaussian"
        kernel = (np.exp(-(scaled**2) / 2) if gaussian else np.maximum(1 - scaled**2, 0)).prod(1)
        design = np.column_stack([np.ones(len(gaps)), gaps])
        yield np.linalg.solve(design.T * kernel @ design, design.T * kernel)[0]


@pytest.mark.parametrize("name", [*CASES, "sphere_global", "sphere_local"])
def test_reference_cases(name):
    case = json.loads((Path(__file__).parents[1] / "reference" / f"{name}.json").read_text())
    means = fa.frechet_mean(case["Y"], case["space"], list(reference_weights(case)))
    assert_allclose(means, case["expected"], rtol=0, atol=case["atol"])


@pytest.mark.parametrize("size", [1, 3, 30])
def test_commuting_matrices_have_closed_forms(size, rng):
    values, weights = rng.uniform(1, 3, size=(5, size)), extrapolating(5, 0, 1)
    points = values[..., None] * np.eye(size)
    forms = np.exp(weights @ np.log(values)), (weights @ np.sqrt(values)) ** 2
    for space, form in zip(MATRICES, forms, strict=True):
        means = fa.frechet_mean(points, space, weights)
        assert_allclose(means, form[..., None] * np.eye(size), atol=1e-7)


@matrices
@pytest.mark.parametrize("size", [4, 14, 30])  # lanes, LAPACK, Newton steps
def test_every_row_meets_the_tolerance(space, size, rng):
    points = wishart(rng, 10, size)
    weights = np.vstack([extrapolating(10, 0, 0.4, -1.2), np.eye(10)[:3].mean(axis=0)])
    logs = fa.get_space(space).log(fa.frechet_mean(points, space, weights)[:, None], points)
    gradients = np.linalg.norm(np.einsum("kn,knij->kij", weights, logs), axis=(1, 2))
    assert (gradients <= 1e-9 * np.vecdot(abs(weights), np.linalg.norm(logs, axis=(2, 3)))).all()


@matrices
@pytest.mark.parametrize("size", [3, 30])
@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_means_follow_a_change_of_axes_and_units(space, size, unit, rng):
    points, weights = wishart(rng, 8, size), extrapolating(8, 0, 1.2)
    change = np.linalg.qr(rng.normal(size=(size, size)))[0] * np.sqrt(unit)
    change *= rng.uniform(0.5, 2, size) if space == "affine" else 1
    expected = change @ fa.frechet_mean(points, space, weights) @ change.T
    found = fa.frechet_mean(change @ points @ change.T, space, weights)
    assert_allclose(found, expected, atol=1e-7 * unit)


@matrices
@pytest.mark.parametrize("size", [3, 14, 30])
def test_condition_1e10_settles_on_the_geodesic_of_two_points(space, size, rng):
    change = np.linalg.qr(rng.normal(size=(size, size)))[0] * np.logspace(0, -5, size)
    a, b = change @ (wishart(rng, 2, size) + np.eye(size)) @ change.T
    geometry = fa.get_space(space)
    means = fa.frechet_mean([a, b], space, [[0.7, 0.3], [-0.2, 1.2]])
    errors = geometry.distance(means, geometry.geodesic(a, b, [0.3, 1.2]))
    assert errors.max() < (1e-4 if space == "affine" else 1e-8)


@pytest.mark.parametrize("space", [*MATRICES, "sphere"])
@pytest.mark.parametrize("gap", [0, 1e-15, 1e-11])
def test_equal_and_nearly_equal_points_are_their_own_mean(space, gap, rng):
    point = np.array([0.6, 0, 0.8]) if space == "sphere" else wishart(rng, 1, 3)[0]
    points = point * (1 + gap * rng.normal(size=(5, *point.shape)))
    assert_allclose(fa.frechet_mean(points, space, extrapolating(5, 0, 2)), [point] * 2, atol=1e-9)
    assert_allclose(fa.frechet_mean([point], space), point, atol=1e-14)


@pytest.mark.parametrize(
    ("diagonal", "weights"),
    [([9, 9], [2, -1]), ([9, 9], [1.5, -0.5]), ([9, 1], [1.5, -0.5]), ([9] * 30, [2, -1])],
)
def test_a_minimum_on_the_boundary_of_the_cone_is_no_mean(diagonal, weights):
    points = [np.eye(len(diagonal)), np.diag(diagonal)]
    with pytest.raises(fa.NoFrechetMeanError, match="row 1 of") as caught:
        fa.frechet_mean(points, "bures_wasserstein", [[1.49, -0.49], weights])
    assert caught.value.rows == [1]


def test_a_row_without_a_mean_is_marked_and_harms_no_other():
    geometry, points = resolve_geometry("bures_wasserstein", [np.eye(2), 9 * np.eye(2)])
    weights = np.array([[0.5, 0.5], [2, -1], [1.25, -0.25]])
    for start in None, points[0], points[[1, 0, 1]]:
        means, solved = signed_means(geometry, points, weights, "auto", start)
        assert solved.tolist() == [True, False, True]
        assert_allclose(means[solved], [4 * np.eye(2), np.eye(2) / 4], atol=1e-8)


@pytest.mark.parametrize("size", [2, 8, 30])
def test_an_affine_saddle_is_left(size):
    """By symmetry the identity is stationary, but the negative weights bend the objective down."""
    rates = np.array([0, 4, -4])[:, None] * np.r_[1, -1, np.zeros(size - 2)]
    points, weights = np.exp(rates)[..., None] * np.eye(size), np.array([2, -0.5, -0.5])
    from_saddle, _ = signed_means(
        *resolve_geometry("affine", points), weights[None], start=points[0]
    )
    candidates = np.array([fa.frechet_mean(points, "affine", weights), *from_saddle, points[0]])
    *found, saddle = objective(fa.get_space("affine"), candidates, points, weights)
    assert max(found) < saddle - 0.1


@pytest.mark.parametrize("method", ["auto", "gradient_descent", "trust_regions"])
@pytest.mark.parametrize("adapted", [False, True])
def test_directions_round_the_equator_have_a_pole_as_their_mean(method, adapted):
    points = np.column_stack([on_circle(np.arange(5) * 2 * np.pi / 5), np.zeros(5)])
    space = GeomstatsSpace(Sphere().make_manifold((3,))) if adapted else "sphere"
    assert_allclose(abs(fa.frechet_mean(points, space, method=method)), [0, 0, 1], atol=1e-7)


def test_the_circle_s_mean_is_the_global_minimum_however_spread_the_data(rng):
    points, grid = on_circle(rng.uniform(0, 2 * np.pi, 40)), on_circle(np.linspace(0, 7, 10_000))
    weights = np.vstack([rng.dirichlet(np.ones(40), 10), extrapolating(40, *range(10))])
    found = objective(Sphere(), fa.frechet_mean(points, "sphere", weights), points, weights)
    assert (found.diagonal() <= objective(Sphere(), grid, points, weights).min(0) + 1e-12).all()


@pytest.mark.parametrize("method", ["accelerated", "gradient_descent", "conjugate_gradient"])
def test_a_named_solver_does_not_rest_in_a_local_minimum_of_the_circle(method, rng):
    points, weights = on_circle(rng.uniform(0, 2 * np.pi, 40)), rng.dirichlet(np.ones(40), 10)
    expected = fa.frechet_mean(points, "sphere", weights)
    assert_allclose(fa.frechet_mean(points, "sphere", weights, method), expected, atol=1e-7)


def test_widely_spread_directions_reach_the_minimum_over_a_grid(rng):
    points, grid = (Sphere().nearest(rng.normal(size=(count, 3))) for count in (20, 20_000))
    weights = extrapolating(20, *np.linspace(-2, 2, 9))
    found = objective(Sphere(), fa.frechet_mean(points, "sphere", weights), points, weights)
    assert (found.diagonal() <= objective(Sphere(), grid, points, weights).min(0)).all()


def test_extrapolation_on_the_sphere_ends_opposite_the_negative_weight():
    points = [[1, 0, 0], [np.cos(1), np.sin(1), 0]]
    assert_allclose(fa.frechet_mean(points, "sphere", [-3, 4]), [-1, 0, 0], atol=1e-12)


def test_zero_weights_are_skipped_and_change_nothing(rng):
    points, weights = wishart(rng, 30, 3), np.zeros((2, 30))
    weights[0, 3:7], weights[1, 20:22] = 0.25, [1.2, -0.2]
    expected = [fa.frechet_mean(points[row != 0], "affine", row[row != 0]) for row in weights]
    assert_allclose(fa.frechet_mean(points, "affine", weights), expected, atol=1e-8)


def test_memory_stays_far_below_one_logarithm_for_each_weight(rng):
    points = Sphere().nearest(rng.normal(size=(2000, 50)) + 5)
    weights = rng.dirichlet(np.ones(2000), 150)
    fa.frechet_mean(points[:2], "sphere")
    tracemalloc.start()
    fa.frechet_mean(points, "sphere", weights)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150 * points.nbytes / 4


def test_a_small_mean_takes_little_memory(rng):
    points, weights = wishart(rng, 50, 3), extrapolating(50, 1)
    fa.frechet_mean(points, "affine", weights)
    tracemalloc.start()
    fa.frechet_mean(points, "affine", weights)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100 * points.nbytes


def test_a_forecast_does_not_end_a_strongly_curved_extrapolation_early(rng):
    """Unequal scales make the first Newton step mostly flat, and so deceptively accurate."""
    space, weights = fa.get_space("affine"), np.array([-0.5, 1.5])
    for _ in range(60):
        vectors = 1.3 * rng.normal(size=(2, 25, 25)) / 5
        points = space.exp(np.eye(25), vectors + vectors.mT) * rng.lognormal(size=(2, 1, 1))
        logs = space.log(fa.frechet_mean(points, space, weights), points)
        spread = abs(weights) @ np.linalg.norm(logs, axis=(1, 2))
        assert np.linalg.norm(np.tensordot(weights, logs, 1)) <= 1e-9 * spread


@pytest.mark.parametrize("name", ["affine", "bures_wasserstein"])
@pytest.mark.parametrize("size", [2, 12, 30])
def test_the_signed_mean_of_copies_of_a_point_is_that_point(name, size, rng):
    for _ in range(5):
        factor = rng.normal(size=(size, 2 * size))
        for point in factor @ factor.T, np.diag(rng.uniform(0.1, 10, size)):
            mean = fa.frechet_mean([point, point], name, [-1, 2])
            np.testing.assert_allclose(mean, point, atol=1e-9 * point.max())


@pytest.mark.parametrize("scale", [1e-100, 1e100])
def test_bures_wasserstein_distances_scale_with_the_root_of_the_matrices(scale, rng):
    factors, space = rng.normal(size=(2, 40, 3, 6)), fa.get_space("bures_wasserstein")
    a, b = factors @ factors.mT
    found = space.distance(scale * a, scale * b)
    np.testing.assert_allclose(found / np.sqrt(scale), space.distance(a, b), rtol=1e-9)
