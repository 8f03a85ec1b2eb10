"""The commands give what the Python calls give."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import frechet_additive as fa
from frechet_additive.cli._fit import MODELS
from frechet_additive.cli._forms import FORMS

FILES = "airport_days.csv", "delays_long.csv.gz"
DOSES = np.linspace(0, 1, 12)


@pytest.mark.parametrize("kind", MODELS)
def test_predictions_equal_those_of_python(kind, fit, command, days):
    result = fit(
        f"--model {kind} --terms temp,day_of_year:periodic=365,origin --groups date "
        "--weights humid --space wasserstein --space-param lower=-60 --levels 5"
    )
    X, y = fa.responses.load(*FILES, form="samples", levels=5)
    space = fa.get_space("wasserstein", lower=-60)
    model = getattr(fa, MODELS[kind])(space, terms={"day_of_year": fa.Periodic(365)})
    model.fit(X[["temp", "day_of_year", "origin"]], y, X["humid"], X["date"])
    table = command("predict delays.model airport_days.csv").table
    assert list(table) == ["unit", "q0.1", "q0.3", "q0.5", "q0.7", "q0.9"]
    assert list(table["unit"]) == list(days.index)
    np.testing.assert_array_equal(table.iloc[:, 1:], model.predict(days))
    assert f"91 units in {days['date'].nunique()} groups" in result.out
    assert f"{model.score(X, y, X['humid']):.3f}" in result.out
    assert result.err == ""
    held = y[0].tobytes() in Path("delays.model").read_bytes()
    assert held == ("holds the training data" in result.out) == (kind == "local")


def test_without_terms_all_other_columns_are_predictors(fit, days):
    assert fit("--groups date --model global").status == 0
    assert list(fa.load("delays.model").terms_) == list(days.columns.drop("date"))


def test_a_filter_and_a_model_parameter(fit, days):
    result = fit("--terms temp --where origin=jfk --model-param select=true")
    assert f"{sum(days['origin'] == 'JFK')} units" in result.out
    assert fa.load("delays.model").select is True


def test_every_form_is_offered():
    assert list(FORMS) == list(fa.responses.FORMS)


WIDE = {
    "quantiles": {"p25": DOSES, "p75": DOSES + 1},
    "matrices": {"a:a": 2 + DOSES, "a:b": DOSES, "b:b": 3.0},
    "adjacency": {"a:a": 0, "a:b": 1 + DOSES, "b:b": 0},
    "compositions": {"rent": 0.25, "food": np.full(12, 0.75)},
    "angles --unit 24": {"hour": 17 + DOSES / 100},
    "coordinates": {"lat": np.full(12, 48.0), "lon": -3.0},
    "vectors": {"=height": DOSES, "mass": -DOSES},
}
EXPECTED = {
    "quantiles": {"q0.25": 0, "q0.75": 1},
    "matrices": {"a:a": 2, "a:b": 0, "b:b": 3},
    "adjacency": {"a:b": 1},
    "compositions": {"rent": 0.25, "food": 0.75},
    "angles --unit 24": {"direction": 17},
    "coordinates": {"latitude": 48, "longitude": -3},
    "vectors": {"'=height": 0, "mass": 0},
}


@pytest.mark.parametrize("form", WIDE)
def test_predictions_come_in_the_terms_of_the_responses(form, command):
    pd.DataFrame({"dose": DOSES} | WIDE[form]).to_csv("wide.csv", index=False)
    space = "--space frobenius" * (form == "matrices")
    assert not command(f"fit --predictors wide.csv --terms dose --as {form} {space} --out m").err
    first = command("predict m wide.csv").table.iloc[0].to_dict()
    assert first == pytest.approx(EXPECTED[form], abs=1e-6)


@pytest.mark.parametrize(
    ("form", "columns", "median"),
    [
        ("counts", {"1": 1, "2": 5, "3": 1}, 2),
        ("histograms --edges 0,2,6", {"low": 1, "high": 1}, 2),
        ("densities", {"0": 1, "1": 1, "4": 1}, 2),
    ],
)
def test_the_other_forms_of_distributions(form, columns, median, command):
    pd.DataFrame({"dose": DOSES} | columns).to_csv("wide.csv", index=False)
    assert not command(f"fit --predictors wide.csv --terms dose --as {form} --levels 1 --out m").err
    np.testing.assert_allclose(command("predict m wide.csv").table["q0.5"], median)


def test_predicted_matrices_can_be_fitted_again(command, rng):
    roots = rng.normal(size=(12, 3, 9))
    np.save("stack.npy", roots @ roots.mT)
    pd.DataFrame({"dose": DOSES}).to_csv("doses.csv", index=False)
    command("fit --predictors doses.csv --responses stack.npy --as matrices --out m")
    assert command("predict m doses.csv --out out.csv.gz") == (0, "", "")
    expected = fa.load("m").predict(DOSES[:, None])
    np.testing.assert_allclose(fa.responses.from_matrices("out.csv.gz"), expected, rtol=1e-14)
    spread = command("predict m doses.csv --quantity standard_deviation").table
    np.testing.assert_allclose(spread**2, expected.diagonal(axis1=1, axis2=2))


def test_ids_and_codes_stay_text_in_a_table_too_small_to_show_it(command):
    codes = ["NA", "7", "007", "x"] * 3
    rows = "".join(f"u{k},{code},{k % 4}\n" for k, code in enumerate(codes))
    Path("train.csv").write_text("site,code,level\n" + rows)
    options = "--id site --terms code --text code --model global"
    assert not command(f"fit --predictors train.csv --as vectors {options} --out m").err
    Path("new.csv").write_text("Code,Site\n007,007\n7,NA\nNA,=1+1\n7,NA\n")
    result = command("predict m new.csv")
    ids = [line.split(",")[0] for line in result.out.split()]
    assert ids == ["site", "007", "NA", "'=1+1", "NA"]
    np.testing.assert_allclose(result.table["level"], [2, 1, 0, 1], atol=1e-12)


def test_a_model_saved_in_python_predicts(command):
    X = pd.DataFrame({"treated": [True, False] * 4, "arm": [1, 1, 2, 2] * 2})
    y = 10.0 * X["treated"].to_numpy() + X["arm"].to_numpy()
    fa.save(fa.GlobalFrechetRegressor("euclidean", {"arm": "categorical"}).fit(X, y), "named")
    fa.save(fa.GlobalFrechetRegressor("euclidean").fit(X[["arm"]].to_numpy(), y), "plain")
    Path("new.csv").write_text("arm,treated\n2.0,TRUE\n1,false\n")
    np.testing.assert_allclose(command("predict named new.csv").table["y"], [12, 1])
    np.testing.assert_allclose(command("predict plain new.csv --id treated").table["y"], [7, 6])


def test_a_row_without_a_predictor_is_an_error_or_stays_empty(fit, command):
    fit()
    Path("new.csv").write_text("temp,weekday\n50,Monday\nNA,Monday\n60,friday\n")
    refusal = command("predict delays.model new.csv")
    assert (refusal.status, refusal.out) == (1, "")
    assert '"temp": row 3. Fill them in, or pass --allow-missing' in refusal.err
    result = command("predict delays.model new.csv --allow-missing")
    assert result.table["q0.505"].isna().tolist() == [False, True, False]
    assert result.err.startswith("Note:")
