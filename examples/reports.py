"""Write a report on each of four real data sets, and say how long each took.

    FRECHET_ADDITIVE_DATA=data python examples/reports.py [FOLDER]

The flight delays are bundled. The others are skipped where the data folder lacks them.
"""

import os
import sys
import time
from pathlib import Path

import pandas as pd

import frechet_additive as fa
from frechet_additive.responses import load, read_table

YEARLY = {"day_of_year": fa.Periodic(365)}


def flight_delays(folder, page):
    """New York's three airports in 2013 (nycflights13). One day's airports share its weather."""
    X, y, dates = fa.datasets.load_flight_delays()
    model = fa.AdditiveFrechetRegressor("wasserstein", YEARLY)
    fa.report(model, X.drop(columns="date"), y, page, dates, response="departure delay (minutes)")


def mortality_wpp(folder, page):
    """Life tables from the United Nations' World Population Prospects 2019, grouped by country."""
    X, y = load(
        folder / "life_tables.csv",
        form="histograms",
        id=["name", "year", "sex"],
        columns=["name", "year", "sex", "area_name", "tfr"],
        upper=105,
    )
    countries = X.pop("name")
    X = X.rename(columns={"area_name": "continent", "tfr": "children per woman"})
    model = fa.AdditiveFrechetRegressor(fa.get_space("wasserstein", lower=0))
    fa.report(model, X, y, page, countries, response="age at death (years)")


def taxi_networks(folder, page):
    """Daily taxi traffic in Manhattan (Zhou, Iao and Müller 2025), grouped by week."""
    X, y = load(folder / "days.csv", folder / "laplacians.npz", form="matrices")
    X = X[["day_of_week", "day_of_year", "avg_temp", "total_precipitation"]]
    weeks = pd.to_datetime(X.index).strftime("%G-%V")
    model = fa.AdditiveFrechetRegressor("laplacian", YEARLY)
    fa.report(model, X, y, page, weeks, response="taxi traffic between districts")


def wind_direction(folder, page):
    """The hourly wind at JFK airport in 2013 (nycflights13), grouped by day."""
    table = read_table(folder / "hourly.csv").query("wind_speed > 0 and origin == 'JFK'")
    columns = ["hour", "day_of_year", "humid"]
    X, y = load(
        table, form="angles", value="wind_dir", id="time_hour", columns=columns, missing="drop"
    )
    model = fa.AdditiveFrechetRegressor("sphere", YEARLY | {"hour": fa.Periodic(24)})
    fa.report(model, X, y, page, X["day_of_year"], response="the wind's direction")


if __name__ == "__main__":
    output = Path(sys.argv[1] if len(sys.argv) > 1 else "demo-output")
    output.mkdir(parents=True, exist_ok=True)
    for write in flight_delays, mortality_wpp, taxi_networks, wind_direction:
        name, start = write.__name__, time.process_time()
        folder = Path(os.environ.get("FRECHET_ADDITIVE_DATA", ""), name)
        if write is flight_delays or folder.is_dir():
            write(folder, output / f"{name}.html")
            print(f"{output / name}.html: {time.process_time() - start:.1f} CPU seconds")
        else:
            print(f"Skipped: set FRECHET_ADDITIVE_DATA to the folder that holds {name}.")
