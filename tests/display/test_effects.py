"""The tables of effects, against the closed forms of their data."""

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

import frechet_additive as fa
from frechet_additive.display import profile_effects


def test_a_shift_moves_the_mean_and_every_percentile_alike(fitted):
    table = fa.effects(fitted("wasserstein")[0], terms=["dose"])
    np.testing.assert_allclose(table["change"], 3 * table["value"], atol=1e-4)
    np.testing.assert_allclose(table["size"], 3 * table["value"].abs(), atol=1e-4)
    np.testing.assert_allclose(table["baseline"][:4], [5, 1, 5, 9], atol=1e-4)
    assert (table["value"].min(), table["value"].max()) == (-1, 1)


def test_the_density_of_a_shifted_uniform_law_is_flat_on_its_new_support(fitted):
    table = fa.effects(fitted("wasserstein")[0], "density", grid={"dose": [1]})
    np.testing.assert_allclose(table.query("3.5 < entry < 12.5")["estimate"], 0.1, atol=1e-4)
    np.testing.assert_allclose(table.query("entry < 2.5")["estimate"], 0)


def test_matrix_entries_carry_the_names_of_their_regions(fitted):
    table = fa.effects(fitted("log_cholesky")[0], "correlation", grid={"dose": [1]})
    changed = table[table["change"].abs() > 1e-4]
    assert changed[["row", "column"]].to_numpy().tolist() == [["B", "A"]]
    np.testing.assert_allclose(changed["change"], 0.5 / np.hypot(0.5, 1), atol=1e-4)


def test_a_turn_across_north_is_taken_the_short_way_and_so_is_its_band(fitted):
    model, X, y = fitted("sphere", noise=0.1)
    table = fa.effects(model, bands=fa.effect_bands(model, X, y, grid={"dose": [-1, 1]}))
    np.testing.assert_allclose(table["estimate"], [335, 15], atol=1)
    np.testing.assert_allclose(table["change"], [-20, 20], atol=1)
    np.testing.assert_allclose(table[["lower", "upper"]], [[-20, -20], [20, 20]], atol=3)
    assert (table["lower"] < table["pointwise_lower"]).all()


def test_a_space_without_a_description_gets_sizes_and_a_map_that_keeps_distances(fitted):
    model = fitted("bare")[0]
    sizes = fa.effects(model, grid=5)
    np.testing.assert_allclose(sizes["change"], [3, 1.5, 0, 1.5, 3, 4, 4], atol=1e-4)
    places = fa.effects(model, "map", grid=5)["change"].to_numpy().reshape(-1, 2)
    np.testing.assert_allclose(np.linalg.norm(places, axis=1), sizes["change"], atol=1e-4)
    assert np.linalg.norm(places[4] - places[5]) == pytest.approx(5, abs=1e-4)


def test_bands_on_sizes_hold_the_true_sizes(fitted):
    model, X, y = fitted("bare", noise=0.2)
    bands = fa.effect_bands(model, X, y, grid={"dose": [-0.8, 0, 0.8]}, n_resamples=200)
    table = fa.effects(model, bands=bands)
    assert ((table["lower"] <= [2.4, 0, 2.4]) & (table["upper"] >= [2.4, 0, 2.4])).all()
    assert table["lower"][0] > 1.5


def test_all_together_is_the_models_prediction(fitted, odd):
    model = fitted("log_cholesky")[0]
    profiles = {"mild": {"dose": -0.5, odd: "a"}, "severe": {"dose": 1, odd: "<script>$b$"}}
    table = profile_effects(model, profiles, "Cholesky factor").query("term == 'all together'")
    factors = np.linalg.cholesky(model.predict(pd.DataFrame(profiles.values())))
    np.testing.assert_allclose(
        table["estimate"], factors[:, *np.tril_indices(4)].ravel(), atol=1e-9
    )
    assert table["profile"].unique().tolist() == ["mild", "severe"]


def test_default_profiles_are_percentiles_of_x(fitted):
    model, X, _ = fitted("euclidean")
    skewed = X.assign(dose=X["dose"] ** 3)
    values = profile_effects(model, X=skewed).query("term == 'dose'")["value"].unique()
    assert values.tolist() == skewed["dose"].iloc[[11, 59, 107]].tolist()  # of 120, in order


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"quantity": "correlation"}, "no quantity 'correlation'. Use one of 'response'"),
        ({"terms": ["does"]}, "columns that vary: 'dose'"),
        ({"grid": 1}, "grid is 1"),
        ({"grid": {"dose": []}}, "no values of 'dose'"),
    ],
)
def test_a_wrong_argument_is_named(fitted, options, message):
    with pytest.raises(ValueError, match=message):
        fa.effects(fitted("wasserstein")[0], **options)


def test_only_a_fitted_additive_model_has_effects():
    with pytest.raises(NotFittedError):
        fa.effects(fa.AdditiveFrechetRegressor("euclidean"))
    with pytest.raises(TypeError, match="no additive terms"):
        fa.effects(fa.GlobalFrechetRegressor("euclidean"))


@pytest.mark.parametrize("show", ["effects", "plot_effects"])
def test_a_grid_beside_bands_is_sent_to_effect_bands(fitted, show):
    model, X, y = fitted("euclidean", noise=0.1)
    with pytest.raises(ValueError, match="Pass it to effect_bands"):
        getattr(fa, show)(model, bands=fa.effect_bands(model, X, y), grid={"dose": [0, 1]})
