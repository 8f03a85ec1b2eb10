"""Quantile functions: transports with atoms, quadrature and the isotonic projection."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.isotonic import isotonic_regression

import frechet_additive as fa

SPACE = fa.get_space("wasserstein")
with_atoms = st.lists(st.integers(-3, 3), min_size=8, max_size=8).map(lambda q: np.sort(q) / 3)


@given(with_atoms, with_atoms, with_atoms)
def test_transport_laws_hold_exactly_with_atoms(a, b, c):
    np.testing.assert_allclose(SPACE.transport(a, b, a), b, atol=1e-14)
    np.testing.assert_allclose(SPACE.transport(a, a, c), c, atol=1e-14)
    assert np.all(np.diff(SPACE.transport(a, b, c)) >= -1e-14)


def test_transport_between_normal_laws_is_affine_inside_the_range():
    z = stats.norm.ppf(SPACE.quantile_levels(50))
    np.testing.assert_allclose(SPACE.transport(z, 1 + 3 * z, z / 2 + 0.1), 1.3 + 1.5 * z)


def test_uneven_levels_give_the_distance_of_the_laws():
    levels = np.linspace(0, 1, 400) ** 3
    distance = fa.get_space("wasserstein", levels=levels).distance(levels, 0 * levels)
    assert distance == pytest.approx(3**-0.5, abs=1e-4)


def test_a_signed_mean_is_the_bounded_isotonic_regression_of_the_average(rng):
    space = fa.get_space("wasserstein", levels=np.sort(rng.uniform(size=30)), lower=0, upper=1)
    points, weights = np.sort(rng.beta(0.3, 0.3, (3, 30)), axis=1), np.array([3.0, -2.5, 0.5])
    expected = isotonic_regression(
        weights @ points, sample_weight=space.masses(30), y_min=0, y_max=1
    )
    assert np.diff(weights @ points).min() < 0
    np.testing.assert_allclose(fa.frechet_mean(points, space, weights), expected, atol=1e-12)


def test_levels_follow_the_labels_of_the_columns():
    Y = pd.DataFrame([[0.0, 1, 2], [1, 2, 4], [2, 3, 5]], columns=[0.1, 0.2, 0.9])
    model = fa.GlobalFrechetRegressor("wasserstein").fit([[0], [1], [2]], Y)
    np.testing.assert_allclose(model.space_.masses(3), [0.15, 0.4, 0.45])
    with pytest.raises(ValueError, match="other quantile levels"):
        fa.frechet_mean(Y, fa.get_space("wasserstein", levels=[0.25, 0.5, 0.75]))


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"lower": 0.5}, r"points\[0\] spans 0 to 1, outside the bounds"),
        ({"levels": [0.1, 0.5, 0.9]}, "3 levels but .* 2 columns"),
        ({"levels": [25, 75]}, "Divide percentages"),
        ({"lower": 1, "upper": 0}, "less than upper"),
    ],
)
def test_bad_parameters_are_named(params, message):
    with pytest.raises(ValueError, match=message):
        fa.frechet_mean([[0.0, 1.0]], fa.get_space("wasserstein", **params))


@pytest.mark.parametrize("size", [1, 2, 7, 8, 9, 30, 101])
def test_transport_interpolates_and_goes_on_with_slope_one(rng, size):
    a, b = np.sort(rng.normal(size=(2, 20, size)))
    c = rng.normal(size=(20, size)) * rng.choice([0.01, 1, 9], (20, 1))
    c[::2].sort()
    beyond = c - np.clip(c, a[:, :1], a[:, -1:])
    expected = [np.interp(*rows) for rows in zip(c, a, b, strict=True)] + beyond
    np.testing.assert_allclose(SPACE.transport(a, b, c), expected, atol=1e-12)


@pytest.mark.parametrize("size", [3, 8, 21, 60])
def test_a_value_in_an_atom_takes_the_nearest_level_of_that_atom(rng, size):
    for _ in range(20):
        a, b = np.sort(rng.integers(0, 5, size)), np.sort(rng.normal(size=size))
        c = np.sort(rng.choice(a, size))
        levels = np.clip(np.arange(size), a.searchsorted(c), a.searchsorted(c, "right") - 1)
        assert np.array_equal(SPACE.transport(a, b, c), b[levels])
