"""Running commands in a folder of small files made from the bundled flight delays."""

import io
import shlex
from typing import NamedTuple

import pandas as pd
import pytest

import frechet_additive as fa
from frechet_additive.cli import run


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def table(self):
        assert self.status == 0, self.err
        return pd.read_csv(io.StringIO(self.out), engine="pyarrow")


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(line):
        return Result(run(shlex.split(line)), *capsys.readouterr())

    return call


@pytest.fixture
def days(tmp_path):
    """Write 91 airport-days, with 10 of each one's quantiles standing in for its flights."""
    X, y, _ = fa.datasets.load_flight_delays()
    X, delays = X[::12], y.points[::12, 5::10]
    X.to_csv(tmp_path / "airport_days.csv")
    X[:3].to_csv(tmp_path / "new_days.csv")
    flights = pd.DataFrame({"unit": X.index.repeat(10), "delay": delays.ravel()})
    flights.to_csv(tmp_path / "delays_long.csv.gz", index=False)
    return X


@pytest.fixture
def fit(command, days):
    files = "--predictors airport_days.csv --responses delays_long.csv.gz --out delays.model"
    return lambda options="--terms temp,weekday": command(f"fit {files} --as samples {options}")
