"""Every failure is one line that names the cause and an option, and harms no file."""

from pathlib import Path

import pytest

import frechet_additive as fa
from frechet_additive.cli._messages import reworded


def assert_refused(result, text):
    assert result.status != 0
    assert result.out == ""
    assert result.err.startswith("Error: ")
    assert result.err.count("\n") == 1
    assert text in result.err


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ("--terms tmp", 'no column "tmp"'),
        ("--terms temp,Temp", '"Temp" twice'),
        ("--terms temp:wiggly", "periodic="),
        ("--terms temp,,humid", "single commas"),
        ("--terms origin:linear", "--terms origin:categorical"),
        ("--terms temp --space waserstein", 'Did you mean "wasserstein"'),
        ("--terms temp --space wasserstein --space-param low=0", "levels, lower, upper"),
        ("--terms temp --space wasserstein --space-param lower=0", "--invalid drop or nearest"),
        ("--terms temp --space-param lower=0", "outside the bounds [0, inf]"),
        ("--title Delays", "Pass --report too"),
        ("--levels many", "neither a count"),
        ("--terms temp --value delay,unit", "--value takes one column"),
        ("--lower 0", "--space-param lower=0"),
        ("--model-param kernel=gaussian", 'no parameter "kernel"'),
        ("--terms temp --weights origin", "are text"),
        ("--terms temp --where origin=ORD", 'never holds "ORD"'),
        ("--out airport_days.csv", "also uses it"),
        ("--report ./delays.model", "also uses it"),
        ("--terms tmp --report absent/page.html", "no folder"),
        ("--out .", "it is a folder"),
        ("--predictors absent.csv", "There is no file absent.csv"),
        ("--colour red", "fit --help"),
    ],
)
def test_a_bad_option_of_fit(options, text, fit):
    before = {file: file.read_bytes() for file in Path().iterdir()}
    assert_refused(fit(options), text)
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_dropping_is_asked_for_and_reported(fit, days):
    days.assign(temp=days["temp"].shift())[:-1].to_csv("airport_days.csv")
    assert_refused(fit(), "--drop-unmatched keeps")
    assert "or pass --drop-missing." in fit("--terms temp --drop-unmatched").err
    result = fit("--terms temp --drop-unmatched --drop-missing")
    assert "89 units" in result.out
    assert [line[:15] for line in result.err.splitlines()] == ["Note: Dropped 1"] * 2


@pytest.mark.parametrize(
    ("table", "options", "text"),
    [
        ("temp,weekday\n50,Funday\n", "", "row 2, column \"weekday\", is 'Funday'"),
        ("temp,weekday\nwarm,Monday\n", "", 'row 2, column "temp": "warm" is not a number'),
        ("temp,humid\n50,3\n", "", 'no column "weekday"'),
        ("temp,weekday\n", "", "no rows"),
        ("temp;weekday\n1,234;Monday\n", "", '--decimal "." or ","'),
        ("temp,weekday\n50,Monday\n", "--out new.csv", "also uses it"),
        ("temp,weekday\n50,Monday\n", "--out out.xlsx", "Name it .csv"),
        ("temp,weekday\n50,Monday\n", "--quantity area", '"point", "response"'),
    ],
)
def test_a_bad_table_for_predict(table, options, text, fit, command):
    fit()
    Path("new.csv").write_text(table)
    assert_refused(command(f"predict delays.model new.csv {options}"), text)


def test_swapped_arguments(fit, command):
    fit()
    assert_refused(command("predict new_days.csv delays.model"), "is not a saved model")


def test_an_interruption_keeps_the_old_model(fit, monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    Path("delays.model").write_text("old")
    monkeypatch.setattr(fa.AdditiveFrechetRegressor, "_fit", interrupt)
    result = fit()
    assert (result.status, result.err.strip()) == (130, "Error: Interrupted.")
    assert Path("delays.model").read_text() == "old"


@pytest.mark.parametrize(
    ("python", "shell"),
    [
        ('with shrinkage="ledoit_wolf" or drop', "with --shrinkage ledoit_wolf or drop"),
        ("pass row=, column= and value=.", "pass --row, --column and --value."),
        ("Y[0] of Sphere(dimension=2)", "no. 1 of Sphere(dimension=2)"),
        ("or pass signed=True.", "or pass --space-param signed=true."),
        ('as in encoding="cp1252" or "utf-16".', "as in --encoding cp1252 or utf-16."),
        ('runs/id=3/x.csv: "text=" is odd', 'runs/id=3/x.csv: "text=" is odd'),
    ],
)
def test_parameters_become_options_and_users_text_stays(python, shell):
    assert reworded(python) == shell
