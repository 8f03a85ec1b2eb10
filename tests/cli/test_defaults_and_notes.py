"""What the commands choose when they are not told, and what they point out."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import frechet_additive as fa

DEATHS = "fit --predictors deaths.csv --id name,year --as histograms --upper 105 --out m"


@pytest.fixture
def deaths(tmp_path, rng):
    table = pd.DataFrame({"name": list("abcd") * 10, "year": np.arange(40) // 4, "tfr": range(40)})
    table[["d0_4", "d5_59", "d60plus"]] = rng.uniform(1, 9, (40, 3))
    table.to_csv(tmp_path / "deaths.csv", index=False)


@pytest.mark.parametrize(
    ("options", "bounds"),
    [("", (0, 105)), ("--space wasserstein", (0, 105)), ("--space-param lower=-1", (-1, None))],
)
def test_a_histograms_edges_bound_the_model(options, bounds, command, deaths):
    assert command(f"{DEATHS} {options}").status == 0
    space = fa.load("m").space_
    assert (space.lower, space.upper) == bounds


def test_no_column_of_the_id_is_a_term_unless_it_is_listed(command, deaths):
    command(f"{DEATHS} --groups name")
    assert list(fa.load("m").terms_) == ["tfr"]
    command(DEATHS)
    assert list(fa.load("m").terms_) == ["tfr"]


@pytest.mark.parametrize("form", ["matrices", "time_series"])
def test_parameters_reach_a_default_space_that_depends_on_the_data(form, command, rng):
    series = rng.normal(size=(12, 20, 3))
    np.save("y.npy", [np.corrcoef(one.T) for one in series] if form == "matrices" else series)
    pd.DataFrame({"dose": range(12)}).to_csv("x.csv", index=False)
    files = "--predictors x.csv --responses y.npy --out m"
    assert not command(f"fit {files} --as {form} --space-param metric=frobenius").err
    assert repr(fa.load("m").space) == repr(fa.get_space("correlation", metric="frobenius"))


def test_a_wiggly_term_suggests_groups_but_many_categories_do_not(command, rng):
    day = np.arange(60).repeat(20)
    level = rng.normal(size=60)[day] + rng.normal(0, 0.05, len(day))
    pd.DataFrame({"day": day, "level": level}).to_csv("t.csv", index=False)
    fit = "fit --predictors t.csv --as vectors --value level --out m --terms day"
    assert all(text in command(fit).err for text in ('"day" takes', "--groups"))
    assert not command(f"{fit} --groups day").err
    assert not command(f"{fit}:categorical").err


def test_predict_counts_the_rows_beyond_a_smooth_terms_range(command, fit, days):
    fit("--terms temp,humid:linear,day_of_year:periodic=365")
    new = pd.DataFrame({"temp": [-99, days["temp"].max(), 200], "humid": 900, "day_of_year": 999})
    new.to_csv("new.csv", index=False)
    (line,) = command("predict delays.model new.csv").err.splitlines()
    assert f'2 rows outside the training range of "temp" ({days["temp"].min():g} to' in line
    assert not command("predict delays.model airport_days.csv").err


def test_dropped_rows_are_numbered_as_in_the_file(command):
    rows = ["0,1,1", "1,2,", "1,,3", *(f"1,{k},{k}" for k in range(9))]
    Path("t.csv").write_text("\n".join(["use,dose,size", *rows]))
    options = "--as vectors --value size --terms dose --where use=1 --drop-missing"
    notes = command(f"fit --predictors t.csv {options} --out m").err.splitlines()
    assert [note.rpartition(": ")[2] for note in notes] == ["row 3.", "row 4."]


def test_the_report_takes_a_title_and_the_responses_name(fit):
    fit("--terms temp --report page.html --title Lateness --response-name 'minutes late'")
    page = Path("page.html").read_text(encoding="utf-8")
    assert "<title>Lateness" in page
    assert "minutes late" in page
