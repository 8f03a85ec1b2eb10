import numpy as np
import pandas as pd
import pytest
from scipy import stats

import frechet_additive as fa
from frechet_additive import InvalidPointError
from frechet_additive import responses as r

LEVELS = (np.arange(100) + 0.5) / 100


def test_a_samples_quantile_is_its_inverted_cdf(rng):
    samples = [rng.integers(9, size=size) for size in (1, 7, 61, 333)]
    expected = [np.quantile(sample, LEVELS, method="inverted_cdf") for sample in samples]
    np.testing.assert_array_equal(r.from_samples(samples), expected)


def test_a_level_on_a_step_of_the_cdf_takes_the_lower_value():
    sample = [np.arange(1, 201)]
    np.testing.assert_array_equal(r.from_samples(sample)[0], np.arange(1, 200, 2))
    weighted = r.from_samples(sample, weight=[np.full(200, 0.1)])
    np.testing.assert_array_equal(weighted[0], np.arange(1, 200, 2))


def test_unsorted_weighted_samples_equal_repeated_sorted_ones(rng):
    table = pd.DataFrame({"unit": rng.choice(list("abc"), 90), "x": rng.normal(size=90).round(1)})
    table["n"] = rng.integers(5, size=90)
    repeated = table.loc[table.index.repeat(table["n"]), ["unit", "x"]].sort_values("x")
    levels = np.linspace(0, 1, 41)
    expected = r.from_samples(repeated, levels=levels)
    for y in r.from_samples(table, weight="n", levels=levels), r.from_counts(table, levels=levels):
        np.testing.assert_array_equal(y, expected)
        assert (y.ids, y.labels) == (["a", "b", "c"], list(levels))


def test_conversion_leaves_the_users_samples_as_they_were():
    sample, table = np.array([3.0, 1, 2]), pd.DataFrame({"unit": "a", "x": [3.0, 1, 2]})
    r.from_samples([sample]), r.from_samples(table)
    assert list(sample) == list(table["x"]) == [3, 1, 2]


def test_an_unnamed_second_column_of_numbers_is_not_ignored():
    table = pd.DataFrame({"unit": ["a"], "value": [1], "weight": [2]})
    with pytest.raises(ValueError, match='value= with one of "value", "weight"'):
        r.from_samples(table)


def test_missing_samples_are_counted_named_and_dropped_only_on_request():
    samples = {"a": [1, np.nan, 3], "b": [2], "c": [np.nan]}
    with pytest.raises(ValueError, match=r'2 rows with missing values.*"a", "c"'):
        r.from_samples(samples)
    with pytest.warns(r.DataChangedWarning):
        y = r.from_samples(samples, missing="drop", levels=2)
    assert (y.ids, y.dropped, y.points.tolist()) == (["a", "b"], ["c"], [[1, 3], [2, 2]])


def test_a_histogram_equals_its_own_fine_sample():
    edges, counts = np.array([0, 1, 5, 10, 30]), np.array([3, 0, 5, 2])
    fine = [np.linspace(*edges[k : k + 2], 10_000 * count) for k, count in enumerate(counts)]
    y = r.from_histograms([counts], edges=edges)
    np.testing.assert_allclose(y, r.from_samples([np.concatenate(fine)]), atol=2e-3)


@pytest.mark.parametrize(
    "names",
    [
        ["d0", "d1_4", "d5_9", "d10plus"],
        ["age_0", "age_1_4", "age_5_9", "age_10"],
        ["0-1", "1-5", "5-10", "10+"],
        ["[0, 1)", "[1, 5)", "[5, 10)", "[10, inf)"],
        ["<1", "1-4", "5-9", "10-19"],
    ],
)
def test_bins_are_read_from_their_names_in_any_order(names):
    wide = pd.DataFrame([["a", 1, 2, 3, 4]], columns=["unit", *names]).iloc[:, ::-1]
    long = wide.melt("unit", var_name="bin", value_name="count")
    expected = r.from_histograms([[1, 2, 3, 4]], edges=[0, 1, 5, 10, 20])
    for table in wide, long:
        np.testing.assert_allclose(r.from_histograms(table, lower=0, upper=20), expected)


def test_each_unit_of_a_long_table_has_its_own_bins():
    table = pd.DataFrame({"id": list("aba"), "left": [2, 0, 0], "right": [None, 8, 2], "n": 1})
    y = r.from_histograms(table, upper=6, levels=[0.25, 0.75])
    np.testing.assert_allclose(y, [[1, 4], [2, 6]])
    with pytest.raises(ValueError, match="upper="):
        r.from_histograms(table)
    with pytest.raises(ValueError, match='"a" overlap'):
        r.from_histograms(table.assign(left=[1, 0, 0]), upper=6)


def test_names_that_could_be_midpoints_or_edges_are_refused():
    with pytest.raises(ValueError, match="edges="):
        r.from_histograms(pd.DataFrame({"b0": [1], "b5": [1], "b10": [1]}))


def test_densities_give_the_quantiles_of_their_law():
    grid = np.linspace(-8, 8, 2001)
    long = pd.DataFrame({"unit": "a", "x": grid, "density": 3 * stats.norm.pdf(grid)})[::-1]
    np.testing.assert_allclose(r.from_densities(long)[0], stats.norm.ppf(LEVELS), atol=1e-4)
    triangle = r.from_densities(pd.DataFrame({"0": [0], "1": [1], "4": [0]}))
    np.testing.assert_allclose(triangle[0], stats.triang.ppf(LEVELS, 0.25, scale=4))


@pytest.mark.parametrize(
    "names", [("p10", "p50", "p90"), ("q0.1", "q0.5", "q0.9"), (0.1, 0.5, 0.9)]
)
def test_quantiles_keep_the_levels_in_their_names(names):
    table = pd.DataFrame([[1, 2, 4]], columns=names)
    assert r.from_quantiles(table).labels == [0.1, 0.5, 0.9]
    assert r.from_quantiles(table, levels=[0.7])[0] == pytest.approx(3)
    with pytest.raises(ValueError, match=r"cover the levels 0\.1 to 0\.9"):
        r.from_quantiles(table, levels=100)


def test_quartile_numbers_are_not_taken_for_percentages():
    with pytest.raises(ValueError, match="at="):
        r.from_quantiles(pd.DataFrame({"q1": [1], "q2": [2], "q3": [3]}))


def test_crossing_quantiles_are_refused_or_pooled_on_request():
    data, at = [[1, 3, 2]], [1 / 6, 1 / 2, 5 / 6]
    with pytest.raises(InvalidPointError, match="decreases"):
        r.from_quantiles(data, at=at)
    with pytest.raises(ValueError, match="would hide"):
        r.from_quantiles(data, at=at, levels=at[::2])
    with pytest.warns(r.DataChangedWarning, match="Repaired 1"):
        np.testing.assert_allclose(
            r.from_quantiles(data, at=at, invalid="nearest"), [[1, 2.5, 2.5]]
        )


def test_quantile_functions_give_back_their_law():
    law, x = stats.gamma(3, scale=2), np.linspace(1, 15, 141)
    back = r.Distributions([law.ppf((np.arange(5000) + 0.5) / 5000)])
    np.testing.assert_allclose(back.cdf(x)[0], law.cdf(x), atol=1e-5)
    np.testing.assert_allclose(back.tail(9), law.sf(9), atol=1e-5)
    np.testing.assert_allclose(back.density(x)[0], law.pdf(x), atol=1e-4)
    np.testing.assert_allclose(back.quantile(0.9), law.ppf(0.9), rtol=1e-5)
    np.testing.assert_allclose([back.mean(), back.std()], [[6], [12**0.5]], rtol=2e-3)


def test_the_cdf_counts_an_atom_in_full():
    back = r.Distributions([0, 0, 0, 4, 4], levels=np.linspace(0, 1, 5))
    np.testing.assert_allclose(back.cdf([-1, 0, 2, 4]), [0, 0.5, 0.625, 1])


def test_an_open_bin_that_was_not_recognised_is_not_left_out():
    with pytest.raises(ValueError, match="closes none"):
        r.from_histograms(pd.DataFrame({"0-4": [1], "5-9": [1], "rest": [2]}), upper=20)


def test_a_series_of_samples_keeps_its_index_as_ids():
    samples = pd.DataFrame({"unit": [5, 5, 3], "x": [1, 2, 3]}).groupby("unit")["x"].apply(list)
    assert r.from_samples(samples).ids == ["3", "5"]


def test_outer_edges_and_grid_ends_bound_the_space():
    for y, bounds in [
        (r.from_histograms([[2, 2]], edges=[0, 1, np.inf], upper=5), (0, 5)),
        (r.from_histograms([[2, 0]], edges=[0, 1, np.inf]), (0, None)),
        (r.from_densities([[0, 1, 2]], grid=[-1, 0, 3]), (-1, 3)),
    ]:
        assert (y.space.lower, y.space.upper) == bounds


@pytest.mark.parametrize("space", [fa.get_space("wasserstein"), "log_quantile_density"])
def test_a_users_own_space_gets_no_bounds(space):
    assert r.from_histograms([[2, 2]], edges=[0, 1, 2], space=space).space is space


@pytest.mark.parametrize("space", [None, "wasserstein"])
def test_bounds_outlast_a_join_and_indexing_and_hold_predictions(space):
    y = r.from_histograms([[1, 9], [5, 5], [9, 1], [3, 3]], edges=[0, 1, 10])
    X, y = r.join([[0], [1], [2], [1]], y, space=space)
    model = fa.GlobalFrechetRegressor("wasserstein").fit(X.to_numpy()[:3], y[:3])
    predicted = model.predict([[-20], [20]])
    assert (predicted.min(), predicted.max()) == pytest.approx((0, 10))
