"""Directions that spread all round the circle."""

import numpy as np
import pytest

import frechet_additive as fa

MODEL = fa.AdditiveFrechetRegressor("sphere")


def directions(angles):
    return np.column_stack([np.cos(angles), np.sin(angles)])


def winds(rng, n=1500):
    """Return X and directions whose mean vector is 0.15 + 0.5 x₀ + 0.5 i x₁."""
    X = rng.uniform(-1, 1, size=(n, 3))
    means = 0.15 + 0.5 * X[:, 0] + 0.5j * X[:, 1]
    spreads = np.sqrt(-2 * np.log(np.abs(means)))  # of a wrapped normal law
    return X, directions(np.angle(means) + spreads * rng.normal(size=n))


def test_terms_that_add_in_the_plane_are_tested_there(rng):
    X, y = winds(rng)
    assert MODEL.fit(X, y).combination_ == "ambient"
    found, expected = (
        fa.term_tests(model, X, y) for model in (MODEL, fa.AdditiveFrechetRegressor("euclidean"))
    )
    assert found.p_value[:2].tolist() == [1 / 200] * 2
    np.testing.assert_allclose(found.iloc[:, 1:], expected.iloc[:, 1:], atol=0.02)


def test_the_radius_is_the_angle_that_the_mean_vectors_error_spans(rng):
    X, y = winds(rng)
    grid = {1: [-0.8, 0.8]}
    band, plane = (
        fa.effect_bands(model, X, y, grid=grid)[1]
        for model in (MODEL, fa.AdditiveFrechetRegressor("euclidean"))
    )
    lengths = np.linalg.norm(plane.points, axis=1)
    np.testing.assert_allclose(band.points, plane.points / lengths[:, None], atol=1e-6)
    across = plane.pointwise_radius * 1.96 / 2.45  # normal quantiles of one and two dimensions
    np.testing.assert_allclose(band.pointwise_radius, np.arcsin(across / lengths), rtol=0.2)
    assert band.contains(directions(np.arctan2([-0.4, 0.4], 0.15))).all()


def test_a_mean_vector_near_zero_has_no_direction(rng):
    X, y = winds(rng)
    band = fa.effect_bands(MODEL, X, y, grid={0: [-0.3, 0.8]})[0]
    assert np.isinf(band.radius).tolist() == [True, False]
    assert np.isinf(band.summarise(lambda points: points[:, 1]).upper).tolist() == [True, False]
    assert np.isinf(fa.contrast_band(MODEL, X, y, [-0.3, 0, 0], [0.8, 0, 0]).radius[0])


def test_a_longer_mean_vector_is_no_contrast_of_directions(rng):
    X, y = winds(rng)
    band = fa.contrast_band(MODEL, X, y, [0.3, 0, 0], [[0.9, 0, 0], [0.3, 0.8, 0]], level=0.99)
    assert band.contains(band.reference).tolist() == [True, False]


def test_bands_allow_for_responses_on_the_far_side(rng):
    x, angles = np.arange(6000) % 2, rng.normal(0, 1.4, 6000)
    model = fa.AdditiveFrechetRegressor("sphere", compose=True)
    band = fa.effect_bands(model, x[:, None], directions(angles))[0]
    # Hotz and Huckemann (2015): the mean's variance is σ² / n (1 − 2π f(antipode))².
    antipode = 2 * np.exp(-((np.pi / 1.4) ** 2) / 2) / (1.4 * np.sqrt(2 * np.pi))
    error = np.angle(np.exp(1j * angles)).std() / np.sqrt(3000) / (1 - 2 * np.pi * antipode)
    assert band.pointwise_radius == pytest.approx(1.96 * error, rel=0.15)
