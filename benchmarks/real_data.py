"""Cross-validated R² of the additive and the global model on real data sets.

FRECHET_ADDITIVE_DATA=folder python benchmarks/real_data.py
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold
from timing import print_table

import frechet_additive as fa

ESTIMATORS = fa.AdditiveFrechetRegressor, fa.GlobalFrechetRegressor


def cases(folder):
    """Yield the name, space, X, Y, groups and terms of each case."""
    X, y, dates = fa.datasets.load_flight_delays()
    columns = ["temp", "humid", "visib", "day_of_year", "precip"]
    yield "Flight delays", "wasserstein", X[columns], y, dates, None

    table = pd.read_csv(folder / "mortality_wpp/life_tables.csv").query("sex == 'female'")
    y = fa.responses.from_histograms(
        table.filter(regex="^d").to_numpy(), edges=[0, 1, *range(5, 106, 5)]
    )
    yield (
        "Female ages at death",
        "wasserstein",
        table[["year", "tfr", "growthrate"]],
        y,
        table["name"],
        None,
    )

    X = pd.read_csv(folder / "fmri_cni/subjects.csv")[
        ["age", "sex", "diagnosis", "fsiq", "handedness"]
    ]
    yield (
        "fMRI connectivity",
        "correlation",
        X,
        np.load(folder / "fmri_cni/corr_dmn12.npz")["corr"],
        None,
        None,
    )

    columns = ["day_of_week", "day_of_year", "avg_temp", "total_precipitation", "avg_humidity"]
    days, Y = (
        pd.read_csv(folder / "taxi_networks/days.csv"),
        np.load(folder / "taxi_networks/laplacians.npz")["laplacians"],
    )
    weeks = pd.to_datetime(days["date"]).dt.strftime("%G-%V")
    yield "Taxi networks", "laplacian", days[columns], Y, weeks, {"day_of_year": "periodic=365"}

    table = pd.read_csv(folder / "dti_small64/tensors.csv")
    Y = (
        table[["Dxx", "Dxy", "Dxz", "Dxy", "Dyy", "Dyz", "Dxz", "Dyz", "Dzz"]]
        .to_numpy()
        .reshape(-1, 3, 3)
    )
    valid = np.linalg.eigvalsh(Y)[:, 0] > 0
    for space in ("log_euclidean", "affine", "bures_wasserstein"):
        yield "Diffusion tensors", space, table.loc[valid, ["i", "j", "k"]], Y[valid], None, None

    table = (
        pd.read_csv(folder / "wind_direction/hourly.csv")
        .dropna(subset=["wind_dir", "temp", "humid"])
        .query("wind_dir > 0")
    )
    y = fa.responses.from_angles(table["wind_dir"].to_numpy(), unit="degrees")
    terms = {"hour": "periodic=24", "day_of_year": "periodic=365"}
    for columns in (list(terms), [*terms, "temp", "humid"]):
        yield "Wind direction", "sphere", table[columns], y, table["day_of_year"], terms


def pooled_r2(model, X, Y, groups):
    predictions, units = np.empty_like(Y), np.arange(len(Y)) if groups is None else groups
    for train, test in GroupKFold(5, shuffle=True, random_state=0).split(X, groups=units):
        model.fit(X.iloc[train], Y[train], groups=None if groups is None else groups[train])
        predictions[test] = model.predict(X.iloc[test])
    distance = model.space_.distance
    return 1 - np.sum(distance(predictions, Y) ** 2) / np.sum(
        distance(fa.frechet_mean(Y, model.space_), Y) ** 2
    )


def row(name, space, X, y, groups, terms):
    arrays = X.reset_index(drop=True), np.asarray(y), None if groups is None else np.asarray(groups)
    scores = (pooled_r2(estimator(space, terms=terms), *arrays) for estimator in ESTIMATORS)
    return [name, f"`{space}`", len(X), ", ".join(X.columns), *(f"{score:.3f}" for score in scores)]


if __name__ == "__main__":
    if "FRECHET_ADDITIVE_DATA" not in os.environ:
        sys.exit("Set FRECHET_ADDITIVE_DATA to the folder of real data sets.")
    rows = (row(*case) for case in cases(Path(os.environ["FRECHET_ADDITIVE_DATA"])))
    print_table(["Data", "Space", "n", "Predictors", "Additive", "Global"], rows)
