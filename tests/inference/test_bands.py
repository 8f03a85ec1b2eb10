import numpy as np
import pandas as pd
import pytest
from scipy import stats

import frechet_additive as fa
from frechet_additive.inference import contrast_band, effect_bands

MODEL = fa.AdditiveFrechetRegressor("euclidean")


def first(points):
    return points[:, 0]


def test_a_category_gets_students_intervals(rng):
    X, y = pd.DataFrame({"site": list("ab") * 10}), rng.normal(size=20)
    band = effect_bands(MODEL, X, y)["site"]
    assert list(band.grid) == ["a", "b"]
    for k in range(2):
        low, high = stats.ttest_1samp(y[k::2], 0).confidence_interval()
        assert band.points[k] == pytest.approx((low + high) / 2)
        assert band.pointwise_radius[k] == pytest.approx((high - low) / 2)
    assert np.all(band.radius > band.pointwise_radius)


def test_a_contrast_of_grouped_rows_is_the_t_test_on_group_means(rng):
    groups = np.arange(64) // 4
    X, y = pd.DataFrame({"dose": groups % 2}), rng.normal(size=16)[groups] + rng.normal(size=64)
    band = contrast_band(MODEL, X, y, {"dose": 0}, {"dose": 1}, groups, n_resamples=5000)
    means = y.reshape(16, 4).mean(axis=1)
    low, high = stats.ttest_ind(means[1::2], means[::2]).confidence_interval()
    assert band.radius[0] == pytest.approx((high - low) / 2)
    change = band.summarise(lambda points: points, change=True)
    np.testing.assert_allclose([change.lower[0], change.upper[0]], [low, high], atol=0.03)


def test_bands_cover_an_effect_that_the_fit_shrinks_away(rng):
    covered = []
    for _ in range(120):
        X = rng.uniform(size=(150, 2))
        y = rng.normal(size=(150, 10))
        y[:, :2] += [3, 0.3] * np.sin(5 * X)
        band = effect_bands(MODEL, X, y, grid={1: np.linspace(0.05, 0.95, 15)}, n_resamples=250)[1]
        truth = np.zeros((15, 10))
        truth[:, 0], truth[:, 1] = 3 * np.sin(5 * X[:, 0]).mean(), 0.3 * np.sin(5 * band.grid)
        covered.append(band.contains(truth).all())
    assert 0.89 <= np.mean(covered) < 1


def test_fitted_and_reference_are_the_models_own(rng):
    X = rng.uniform(size=(100, 2))
    y = X[:, :1] + (1 + X[:, 1:]) * np.linspace(-1, 1, 9) + 0.1 * rng.normal(size=(100, 1))
    model = fa.AdditiveFrechetRegressor("wasserstein").fit(X, y)
    band = effect_bands(model, X, y, grid=7)[1]
    np.testing.assert_allclose(band.fitted, model.transports_[1](band.grid), atol=1e-6)
    np.testing.assert_allclose(band.reference[0], model.base_point_, atol=0.01)
    assert band.contains(band.fitted).all()
    assert len(band.summarise(lambda points: points).to_frame()) == 7 * 9


def test_joint_bands_are_wider_than_single_and_pointwise_ones(rng):
    X, y = rng.uniform(size=(100, 1)), rng.normal(size=(100, 5))
    band = effect_bands(MODEL, X, y)[0]
    single, joint = (band.summarise(lambda points: points, joint=flag) for flag in (False, True))
    assert np.all(joint.upper > single.upper)
    assert np.all(single.upper > single.pointwise_upper)


def test_angles_near_the_cut_get_the_band_of_the_ball(rng):
    X, angles = rng.uniform(size=(100, 1)), np.pi + 0.2 * rng.normal(size=100)
    y = np.column_stack([np.cos(angles), np.sin(angles)])
    band = effect_bands(fa.AdditiveFrechetRegressor("sphere"), X, y, n_resamples=4000)[0]
    summary = band.summarise(
        lambda points: np.arctan2(points[:, 1], points[:, 0]), period=2 * np.pi
    )
    np.testing.assert_allclose(summary.upper - summary.estimate, band.radius, rtol=0.06)


def test_what_the_data_cannot_show_has_an_infinite_radius(rng):
    X = pd.DataFrame({"site": ["a", "b"] * 20 + ["rare"]})
    band = effect_bands(MODEL, X, rng.normal(size=(41, 2)))["site"]
    assert np.isinf(band.radius).tolist() == [False, False, True]
    assert np.isinf(band.summarise(first).upper).tolist() == [False, False, True]
    x = rng.uniform(size=60)
    bands = effect_bands(MODEL, np.column_stack([x, 2 * x]), rng.normal(size=60), grid=2)
    assert np.isinf(bands[0].radius).all()


def test_responses_without_noise_get_no_width(rng):
    band = effect_bands(MODEL, rng.uniform(size=(40, 1)), np.ones((40, 2)))[0]
    np.testing.assert_allclose(band.radius, 0, atol=1e-12)
    np.testing.assert_allclose(band.summarise(first).lower, 1)


def test_rounding_does_not_make_a_profile_differ_from_itself(rng):
    X = rng.uniform(size=(60, 2))
    band = contrast_band(MODEL, X, X + rng.normal(size=(60, 2)), X[0], X[:8])
    assert band.radius[0] < 1e-14
    assert band.contains(band.reference + 1e-14)[0]
    assert not band.contains(band.reference + 1e-9)[0]


def test_a_contrast_of_distributions_is_that_of_their_quantiles(rng):
    X = rng.uniform(size=(200, 1))
    y = np.maximum(np.linspace(-4, 2, 40) + 2 * X + 0.3 * rng.normal(size=X.shape), 0)
    found, expected = (
        contrast_band(model, X, y / scale, [0.1], [0.9]).radius
        for model, scale in [(fa.AdditiveFrechetRegressor("wasserstein"), 1), (MODEL, 40**0.5)]
    )
    assert found == pytest.approx(expected, rel=0.25)


def test_a_slope_whose_error_comes_from_two_groups_has_few_degrees_of_freedom(rng):
    groups, model = np.arange(240) // 20, fa.AdditiveFrechetRegressor("euclidean", {0: "linear"})
    x = np.tile([-1.0, 1], 120) + np.append([0.5, -0.5], np.zeros(10))[groups]
    y = rng.normal(size=12)[groups] + 0.01 * rng.normal(size=240)
    wide, narrow = (
        contrast_band(model, x[:, None], y, [0], [1], groups, level=level).pointwise_radius[0]
        for level in (0.99, 0.9)
    )
    most, least = stats.t.ppf(0.995, [1, 3]) / stats.t.ppf(0.95, [1, 3])
    assert least < wide / narrow < most


def test_bad_arguments_are_named(rng):
    X, y = pd.DataFrame({"age": rng.uniform(size=30)}), rng.normal(size=(30, 2))
    for options, message in [
        ({"level": 95}, "level is 95"),
        ({"n_resamples": 3}, "n_resamples is 3"),
        ({"grid": {"Age": [1]}}, "no use for 'Age'"),
        ({"grid": {"age": [np.nan]}}, "missing"),
    ]:
        with pytest.raises(ValueError, match=message):
            effect_bands(MODEL, X, y, **options)
    with pytest.raises(ValueError, match="lacks the column"):
        contrast_band(MODEL, X, y, {"age": 0}, {"sex": 1})
    with pytest.raises(ValueError, match="baseline has 2 rows"):
        contrast_band(MODEL, X, y, X[:2], X[:3])
    with pytest.raises(ValueError, match="one row for each point"):
        effect_bands(MODEL, X, y)["age"].summarise(np.mean)


@pytest.mark.parametrize(
    "options", [{"smoother": "local_linear", "refine": False}, {"select": True}]
)
def test_the_band_hardly_depends_on_the_fit_that_it_corrects(rng, options):
    X, weights = rng.uniform(size=(200, 2)), rng.uniform(0.5, 2, 200)
    y = np.sin(3 * X[:, :1]) + rng.normal(size=(200, 2))
    usual, other = (
        effect_bands(model, X, y, sample_weight=weights)
        for model in (MODEL, fa.AdditiveFrechetRegressor("euclidean", **options))
    )
    for name, band in usual.items():
        assert band.contains(other[name].points).all()
    # A width grows with the freedom that a fit used, on which all agree for the idle term.
    assert np.median(other[1].radius / usual[1].radius) == pytest.approx(1, abs=0.3)
