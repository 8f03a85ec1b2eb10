"""The log quantile density chart against location-scale families, and its ties."""

import numpy as np
import pandas as pd
import pytest

import frechet_additive as fa
from frechet_additive.spaces import LogQuantileDensity

LEVELS = np.array([0.0, 0.1, 0.5, 0.9, 1.0])
SHAPE = np.array([-3.0, -1.0, 0.0, 1.0, 3.0])


def test_distance_joins_the_shift_and_the_log_of_the_stretch():
    space = LogQuantileDensity(LEVELS, unit=2)
    assert space.distance(SHAPE, 6 + np.exp(4) * SHAPE) == pytest.approx(5)


def test_a_fit_is_exact_where_location_and_log_scale_are_linear(rng):
    X = rng.uniform(size=(40, 2))
    y = pd.DataFrame(5 * X[:, :1] + np.exp(X[:, 1:]) * SHAPE, columns=LEVELS)
    model = fa.AdditiveFrechetRegressor("log_quantile_density").fit(X, y)
    np.testing.assert_allclose(model.predict(X), y, atol=1e-4)
    np.testing.assert_array_equal(model.space_.levels, LEVELS)


@pytest.mark.parametrize(
    ("row", "cause"), [([0, 1, 1], "columns 1 and 2 tie at 1"), ([0, 2, 1], "decreases")]
)
def test_ties_and_falls_are_named(row, cause):
    with pytest.raises(fa.InvalidPointError, match=rf"points\[1\].*{cause}"):
        fa.frechet_mean([[0, 1, 2], row], "log_quantile_density")


def test_nearest_parts_ties_and_keeps_means_and_valid_rows():
    rows = np.array([[0, 1, 2], [0, 0, 2], [0, 2, 1], [0, 0, 0], [1e12, 1e12, 1e12]])
    space = LogQuantileDensity()
    repaired = space.nearest(rows)
    assert not space.faults(repaired)
    np.testing.assert_array_equal(repaired[0], rows[0])
    np.testing.assert_allclose(repaired.mean(axis=1), rows.mean(axis=1), atol=1e-12)
    np.testing.assert_allclose(repaired[1], rows[1], atol=1e-3)


def test_a_single_level_is_refused():
    with pytest.raises(ValueError, match="2 levels or more"):
        fa.frechet_mean([[0.0], [1.0]], "log_quantile_density")
