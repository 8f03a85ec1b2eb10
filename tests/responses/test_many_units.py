"""Conversions treat all units in one pass, and no unit may affect its neighbours."""

import numpy as np
import pandas as pd
import pytest
from sklearn import covariance

from frechet_additive import responses

LEVELS = np.linspace(0, 1, 11)


@pytest.fixture
def curves():
    """A shuffled long table, in which each unit has a grid of its own from 0 to 1."""
    rng = np.random.default_rng(0)
    frames = [
        pd.DataFrame({"unit": f"u{size}", "x": [0, *np.sort(rng.uniform(size=size)), 1]})
        for size in range(6)
    ]
    table = pd.concat(frames, ignore_index=True)
    return table.assign(y=np.exp(table["x"])).sample(frac=1, random_state=0)


def test_quantiles_are_interpolated_as_numpy_does(curves):
    y = responses.from_quantiles(curves, id="unit", at="x", value="y", levels=LEVELS)
    units = curves.sort_values("x").groupby("unit")
    np.testing.assert_allclose(y, [np.interp(LEVELS, rows["x"], rows["y"]) for _, rows in units])


def test_a_linear_density_has_its_closed_form_on_any_grid(curves):
    y = responses.from_densities(curves.assign(y=curves["x"]), grid="x", density="y", levels=LEVELS)
    np.testing.assert_allclose(y, np.tile(np.sqrt(LEVELS), (6, 1)), atol=1e-7)


def test_a_repeated_position_names_its_own_unit(curves):
    again = pd.DataFrame({"unit": ["u3"], "x": [0.0], "y": [1.0]})
    with pytest.raises(ValueError, match='"u3" have two values at 0'):
        responses.from_quantiles(pd.concat([curves, again]), id="unit", at="x", value="y")


def test_the_outermost_quantiles_skip_empty_bins():
    y = responses.from_histograms([[0, 1, 0], [1, 0, 1]], edges=[0, 1, 2, 3], levels=[0, 0.5, 1])
    np.testing.assert_allclose(y, [[1, 1.5, 2], [0, 1, 3]])


@pytest.mark.parametrize("shrinkage", ["ledoit_wolf", "oas"])
@pytest.mark.parametrize("kind", ["covariance", "correlation"])
def test_shrinkage_is_scikit_learns_and_leaves_the_input_alone(shrinkage, kind):
    rng = np.random.default_rng(0)
    series = [rng.normal(50, [1, 2, 9], (length, 3)).cumsum(axis=1) for length in (9, 30)]
    copies = [rows.copy() for rows in series]
    y = responses.from_time_series(series, kind=kind, shrinkage=shrinkage)
    for point, rows, copy in zip(y, series, copies, strict=True):
        np.testing.assert_array_equal(rows, copy)
        scaled = rows / rows.std(axis=0) if kind == "correlation" else rows
        np.testing.assert_allclose(point, getattr(covariance, shrinkage)(scaled)[0])


def test_a_constant_is_found_although_its_mean_rounds():
    series = np.column_stack([np.full(30, 0.1), np.arange(30.0) ** 2])
    with pytest.raises(ValueError, match="constant in variable 0"):
        responses.from_time_series([series])
