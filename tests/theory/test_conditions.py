"""The Bures-Wasserstein conditions, against closed forms and against the solver."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import frechet_additive as fa
from frechet_additive import theory

SPACE = "bures_wasserstein"
NETWORKS = fa.get_space("laplacian", metric=SPACE, signed=True)


def near_identity(rng, count, spread):
    factors = np.eye(3) + spread * rng.normal(size=(count, 3, 3))
    return factors @ factors.mT


def test_the_problem_without_a_solution_is_reported_not_refused():
    points, weights = [np.eye(2), 9 * np.eye(2)], [[2, -1], [-2, 4], [1, 0]]
    dominance = theory.spectral_dominance(points, weights)
    np.testing.assert_allclose(dominance.margin, [-1, 5, 1])
    assert dominance.holds.tolist() == [False, True, True]
    assert not dominance
    np.testing.assert_allclose(theory.eigenvalue_bounds(points, weights), [[0, 25, 1]] * 2)
    assert str(theory.uniqueness(points, weights[0])).startswith("not certified")


def test_dominance_is_not_necessary():
    points = [np.diag([1.0, 100.0])] * 2
    assert not theory.spectral_dominance(points, [2, -1])
    np.testing.assert_allclose(fa.frechet_mean(points, SPACE, [2, -1]), points[0], atol=1e-7)


def test_the_pairwise_condition_takes_the_worst_pair_and_ignores_zero_weights():
    points, weights = np.reshape([1.0, 25, 4, 1e-4], (4, 1, 1)), [1, 1, -1, 0]
    assert theory.spectral_dominance(points, weights).margin == pytest.approx(1 + 5 - 2)
    pairwise = theory.pairwise_condition(points, weights)
    assert (pairwise.positive, pairwise.negative, pairwise.holds) == (2, 2, False)


def test_the_bounds_contain_the_mean_wherever_dominance_holds(rng):
    points, weights = near_identity(rng, 8, 0.15), 1 + 4 * rng.normal(size=(60, 8))
    weights = weights[weights.sum(axis=1) > 1]
    holds = theory.spectral_dominance(points, weights).holds
    assert 10 < holds.sum() < len(weights)
    assert not theory.pairwise_condition(points, weights[~holds]).holds.any()
    lower, upper = theory.eigenvalue_bounds(points, weights[holds])
    values = np.linalg.eigvalsh(fa.frechet_mean(points, SPACE, weights[holds]))
    assert np.all((lower < values[:, 0]) & (values[:, -1] < upper))


def test_the_radii_of_uniqueness_meet_the_conditions_with_equality():
    found = theory.uniqueness([np.eye(2), 1.21 * np.eye(2), 99 * np.eye(2)], [2, -1, 0])
    assert found.needed_radius == pytest.approx(3 * 0.05 * np.sqrt(2))
    assert found.boundary_limit == pytest.approx((1.05 - found.boundary_limit) / 2)
    x = 2 * found.curvature_limit * np.sqrt(1.5) / (1.05 - found.curvature_limit)
    assert x / np.tanh(x) == pytest.approx(2)


def test_a_certified_mean_lies_in_the_ball_and_is_reached_from_every_start(rng):
    points, weights = near_identity(rng, 5, 0.02), [1, 1, 1, -1, -1]
    found = theory.uniqueness(points, weights)
    assert found
    assert theory.spectral_dominance(points, weights)
    mean = fa.frechet_mean(points, SPACE, weights)
    assert fa.get_space(SPACE).distance(mean, found.centre) < found.needed_radius
    for start in near_identity(rng, 4, 0.1):
        trace = fa.means.trace_mean(points, SPACE, weights, start=start)
        np.testing.assert_allclose(trace.point, mean, atol=1e-7)


@pytest.mark.parametrize("at", [{}, {"dose": 0.8}])
def test_the_margin_vanishes_at_the_ends_of_the_guaranteed_range(rng, at):
    X = pd.DataFrame(rng.normal(size=(30, 2)) @ [[1, 0.5], [0, 1]], columns=["dose", "age"])
    points = near_identity(rng, 30, 0.15)
    ends = theory.guaranteed_range(fa.GlobalFrechetRegressor(SPACE).fit(X, points), "age", at)
    rows = [[1, at.get("dose", X["dose"].mean()), age] for age in (*ends, np.mean(ends))]
    weights = rows @ np.linalg.pinv(np.column_stack([np.ones(30), X]))
    *edges, middle = theory.spectral_dominance(points, weights).margin
    np.testing.assert_allclose(edges, 0, atol=1e-12)
    assert middle > 0


def test_the_range_follows_a_category_and_may_be_empty():
    X = pd.DataFrame({"x": [0, 1, 0, 1], "site": list("aabb")})
    model = fa.GlobalFrechetRegressor(SPACE).fit(X, np.reshape([1, 4, 9, 16], (4, 1, 1)))
    assert theory.guaranteed_range(model, "x", {"site": "b"})[0] == pytest.approx(-3)
    with pytest.raises(ValueError, match='"site" is categorical'):
        theory.guaranteed_range(model, "site")
    with pytest.raises(ValueError, match="Name one of x, site"):
        theory.guaranteed_range(model)
    model.fit(X.assign(site=[0, 0, 1, 1]), [np.diag([1.0, 1e4])] * 4)
    assert theory.guaranteed_range(model, "x", {"site": 2}) is None


def test_a_network_is_judged_by_its_pseudo_inverse():
    triangle = 3 * np.eye(3) - 1  # its other eigenvalues are 3
    bounds = theory.eigenvalue_bounds([triangle / 12, triangle / 3], [2, -1], NETWORKS)
    np.testing.assert_allclose(bounds, [9, 9])


def test_another_metric_is_named():
    with pytest.raises(ValueError, match="say nothing about LogEuclidean"):
        theory.spectral_dominance([np.eye(2)], [1], "log_euclidean")


def test_dominance_holds_on_days_4_to_8_of_the_ants_as_the_paper_embeds_them(data_folder):
    data = np.load(data_folder / "ants_colony1" / "adjacency_days1to11.npz")
    days, adjacency = data["days"], data["adjacency"]
    laplacians = adjacency.sum(axis=2)[..., None] * np.eye(113) - adjacency
    embedded = np.linalg.inv(laplacians + 1 / 113)
    weights = 1 + np.outer(stats.zscore(days), stats.zscore(days))
    assert days[theory.spectral_dominance(embedded, weights).holds].tolist() == [4, 5, 6, 7, 8]
    ends = theory.guaranteed_range(fa.GlobalFrechetRegressor(SPACE).fit(days[:, None], embedded))
    assert np.floor(ends).tolist() == [3, 8]
    assert theory.spectral_dominance(laplacians, weights, NETWORKS)
