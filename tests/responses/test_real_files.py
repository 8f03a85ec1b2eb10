"""Each real data set, from its files to a fitted model in at most five lines."""

import numpy as np
import pandas as pd
import pytest

import frechet_additive as fa
from frechet_additive.responses import DataChangedWarning, Distributions, load, read_table

pytestmark = pytest.mark.filterwarnings("ignore::frechet_additive.responses.DataChangedWarning")
LIFE_TABLE = {"form": "histograms", "id": ["name", "year", "sex"], "upper": 105}


@pytest.fixture(autouse=True)
def _in_data_folder(data_folder, monkeypatch):
    monkeypatch.chdir(data_folder)


def test_flight_delays():
    files = "flight_delays/airport_days.csv", "flight_delays/delays_long.csv.gz"
    X, y = load(*files, form="samples", columns=["temp", "precip", "weekday"], missing="drop")
    model = fa.AdditiveFrechetRegressor("wasserstein").fit(X, y)
    assert len(y) == 1092
    assert model.score(X, y) > 0.1


def test_life_tables():
    table = read_table("mortality_wpp/life_tables.csv").query("sex == 'female'")
    X, y = load(table, columns=["year", "tfr"], **LIFE_TABLE)
    model = fa.AdditiveFrechetRegressor("wasserstein").fit(X, y)
    assert y.ids[0] == "Afghanistan|1950|female"
    assert model.score(X, y) > 0.6


@pytest.mark.parametrize(("file", "form"), [("corr", "matrices"), ("timeseries", "time_series")])
def test_brain_connectivity(file, form):
    X, y = load("fmri_cni/subjects.csv", f"fmri_cni/{file}_dmn12.npz", form=form, id="subject")
    model = fa.AdditiveFrechetRegressor("correlation").fit(X[["age", "sex"]], y)
    stored = np.load("fmri_cni/corr_dmn12.npz")
    np.testing.assert_allclose(y, stored["corr"], atol=1e-12)
    assert (y.ids, y.labels) == (list(stored["subjects"]), list(stored["regions"]))
    assert model.score(X[["age", "sex"]], y) > 0


def test_116_regions_are_refused_as_singular_and_fit_with_shrinkage():
    files = "fmri_cni/subjects.csv", "fmri_cni/timeseries_aal116_subset.npz"
    options = {"form": "time_series", "columns": ["age"], "unmatched": "drop"}
    with pytest.raises(fa.InvalidPointError, match=r'"sub-\d+" is singular.*shrinkage=') as error:
        load(*files, **options)
    assert len(error.value.rows) == 12
    X, y = load(*files, shrinkage="ledoit_wolf", **options)
    assert fa.GlobalFrechetRegressor("log_cholesky").fit(X, y).score(X, y) > 0


def test_the_28_indefinite_tensors_are_named():
    table = pd.read_csv("dti_small64/tensors.csv")
    entries = table[["Dxx", "Dxy", "Dxz", "Dxy", "Dyy", "Dyz", "Dxz", "Dyz", "Dzz"]]
    bad = table[np.linalg.eigvalsh(entries.to_numpy().reshape(-1, 3, 3))[:, 0] < 0]
    with pytest.raises(fa.InvalidPointError, match="28 invalid points") as error:
        load("dti_small64/tensors.csv", form="matrices", id=["i", "j", "k"])
    assert error.value.rows == list(bad.index)
    assert all(f'"{row.i}|{row.j}|{row.k}"' in str(error.value) for row in bad.itertuples())


@pytest.mark.parametrize(("invalid", "count"), [("drop", 972), ("nearest", 1000)])
def test_diffusion_tensors(invalid, count):
    with pytest.warns(DataChangedWarning, match="28 invalid points"):
        X, y = load("dti_small64/tensors.csv", form="matrices", invalid=invalid)
    model = fa.AdditiveFrechetRegressor("log_cholesky").fit(X, y)
    assert X.shape == (count, 3)
    assert model.score(X, y) > 0.1


def test_taxi_networks():
    X, y = load("taxi_networks/days.csv", "taxi_networks/laplacians.npz", form="matrices")
    model = fa.AdditiveFrechetRegressor("laplacian").fit(X[["day_of_week", "avg_temp"]], y)
    assert (y.space, y.ids[0]) == ("laplacian", "2017-01-01")
    assert model.score(X[["day_of_week", "avg_temp"]], y) > 0.2


def test_ant_networks():
    X, y = load("ants_colony1/edges.csv", form="edges", id="day", columns=["day"])
    model = fa.GlobalFrechetRegressor("laplacian").fit(X, y)
    stacked = fa.responses.from_adjacency("ants_colony1/adjacency_days1to11.npz")
    np.testing.assert_array_equal(y, stacked)
    assert (y.ids, y.labels) == (stacked.ids, stacked.labels)
    assert model.score(X, y) > 0.1


def test_wind_directions():
    table = read_table("wind_direction/hourly.csv").query("wind_speed > 0 and origin == 'JFK'")
    X, y = load(table, form="angles", value="wind_dir", columns=["humid"], missing="drop")
    model = fa.GlobalFrechetRegressor("sphere").fit(X, y)
    assert len(y) == len(table.dropna(subset=["wind_dir", "humid"]))
    np.testing.assert_allclose(np.linalg.norm(model.predict(X[:5]), axis=1), 1)


def test_budget_shares():
    columns = ["totexp", "income", "age", "children"]
    X, y = load("budget_uk/budget.csv", form="compositions", columns=columns)
    model = fa.AdditiveFrechetRegressor("sphere").fit(X, y)
    assert y.labels == ["wfood", "wfuel", "wcloth", "walc", "wtrans", "wother"]
    assert model.score(X, y) > 0.03


def test_life_expectancy_equals_the_mean_age_at_death():
    table = pd.read_csv("mortality_wpp/life_tables.csv")[::20]
    edges = np.array([0, 1, *range(5, 110, 5)])
    deaths = table.filter(regex=r"^d\d").to_numpy()
    direct = deaths @ (edges[1:] + edges[:-1]) / 2 / deaths.sum(axis=1)
    y = fa.responses.from_histograms(table, upper=105, levels=2000)
    np.testing.assert_allclose(Distributions(y).mean(), direct, atol=0.005)


@pytest.mark.parametrize(
    ("files", "options"),
    [
        (
            ["flight_delays/airport_days.csv", "flight_delays/delays_long.csv.gz"],
            {"form": "samples", "missing": "drop"},
        ),
        (["mortality_wpp/life_tables.csv"], LIFE_TABLE),
        (["ants_colony1/edges.csv"], {"form": "edges", "id": "day", "columns": ["day"]}),
        (["dti_small64/tensors.csv"], {"form": "matrices", "id": list("ijk"), "invalid": "drop"}),
    ],
)
def test_shuffling_the_rows_changes_nothing(files, options, tmp_path):
    copies = [tmp_path / f"{k}.csv" for k in range(len(files))]
    for file, copy in zip(files, copies, strict=True):
        pd.read_csv(file, dtype=str).sample(frac=1, random_state=0).to_csv(copy, index=False)
    (X, y), (shuffled_X, shuffled_y) = load(*files, **options), load(*copies, **options)
    pd.testing.assert_frame_equal(X, shuffled_X, check_exact=True)
    np.testing.assert_array_equal(y, shuffled_y)
    assert (y.ids, y.labels) == (shuffled_y.ids, shuffled_y.labels)
