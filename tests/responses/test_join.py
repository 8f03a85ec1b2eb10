import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold, cross_val_score, train_test_split

import frechet_additive as fa
from frechet_additive import responses as r


@pytest.fixture
def y():
    return r.Responses([[7.0], [70.0], [264.0]], ids=["007", "7", "NA"])


@pytest.fixture
def table():
    return pd.DataFrame({"unit": ["NA", "7", "007"], "x": [264, 70, 7]})


def test_rows_are_matched_by_id_in_a_file_a_column_or_an_index(table, y, tmp_path):
    table.to_csv(tmp_path / "x.csv", index=False)
    for predictors in table, table.set_index("unit"), tmp_path / "x.csv":
        X, joined = r.join(predictors, y)
        np.testing.assert_array_equal(X, joined)
        assert list(X.index) == joined.ids == ["007", "7", "NA"]


def test_an_id_on_one_side_or_twice_is_named(table, y):
    with pytest.raises(ValueError, match='Only the responses have "NA"'):
        r.join(table[1:], y, "unit")
    with pytest.raises(ValueError, match='"7" more than once'):
        r.join(table.iloc[[0, 1, 1, 2]], y, "unit")
    with pytest.warns(r.DataChangedWarning, match='1 id on one side only: "NA"'):
        assert r.join(table[1:], y, "unit", unmatched="drop")[1].ids == ["007", "7"]


def test_a_table_without_the_ids_is_never_matched_by_position(table, y):
    with pytest.raises(ValueError, match="Pass id="):
        r.join(table[["x"]], y)


def test_missing_predictors_count_only_in_the_chosen_columns(table, y):
    table["z"] = [1, None, 3]
    assert len(r.join(table, y, columns=["x"])[0]) == 3
    with pytest.raises(ValueError, match='1 row with missing values in "z": "7"'):
        r.join(table, y)
    with pytest.warns(r.DataChangedWarning):
        X, joined = r.join(table, y, missing="drop")
    assert X["x"].tolist() == joined[:, 0].tolist() == [7, 264]
    assert joined.notes == ['Dropped 1 row with missing values in "z": "7".']


@pytest.mark.parametrize("id", [None, "unit"])
def test_rows_stay_aligned_whichever_side_drops_them(id):
    table = pd.DataFrame({"unit": list("edcba"), "x": [1, 2, None, 4, 5], "a": [None, 2, 3, 4, 5]})
    table["b"] = [9, 9, 9, 0, 9]
    with pytest.warns(r.DataChangedWarning):
        X, y = r.load(
            table,
            form="vectors",
            id=id,
            columns=["x"],
            space="wasserstein",
            missing="drop",
            invalid="drop",
        )
    assert X["x"].tolist() == y[:, 0].tolist()
    assert sorted(X["x"]) == [2, 5]
    assert len(y.notes) == 3


def test_join_checks_plain_arrays_against_a_space():
    points = np.array([np.eye(2), -np.eye(2), 3 * np.eye(2)])
    with pytest.raises(fa.InvalidPointError, match=r"Y\[1\]"):
        r.join([[1], [2], [3]], points, space="log_cholesky")
    with pytest.warns(r.DataChangedWarning):
        X, y = r.join([[1], [2], [3]], points, space="log_cholesky", invalid="drop")
    assert X.iloc[:, 0].tolist() == y[:, 0, 0].tolist() == [1, 3]
    with pytest.warns(r.DataChangedWarning):
        r.join([[1], [2], [3]], points, space="log_cholesky", invalid="nearest")
    assert points[1, 0, 0] == -1


def test_dates_match_in_any_spelling():
    y = r.from_samples({np.datetime64("2024-01-31"): [31], np.datetime64("2024-02-01"): [1]})
    for days in ["01/02/2024", "31/01/2024"], pd.to_datetime(["2024-02-01", "2024-01-31"]):
        X, joined = r.join(pd.DataFrame({"day": days, "x": [1, 31]}), y)
        assert X["x"].tolist() == joined[:, 0].tolist() == [31, 1]


def test_a_predictor_must_be_constant_within_a_unit_of_a_shared_table():
    table = pd.DataFrame({"site": list("aab"), "height": [5, 6, 9], "rain": [1, 3, 2]})
    with pytest.raises(ValueError, match='row 1, column "height": "6" differs'):
        r.load(table, form="samples", value="rain")


def test_an_option_of_another_form_is_named(table):
    with pytest.raises(ValueError, match="upper= does not apply to samples"):
        r.load(table, form="samples", upper=3)


def test_scikit_learn_splits_responses_with_their_ids_and_labels(rng):
    x = rng.uniform(size=30)
    y = r.Responses((1 + x)[:, None, None] * np.eye(2), range(30), ["left", "right"])
    train, _, kept, _ = train_test_split(np.arange(30), y, random_state=0)
    assert (kept.ids, kept.labels) == ([str(row) for row in train], ["left", "right"])
    model = fa.GlobalFrechetRegressor("frobenius")
    np.testing.assert_allclose(cross_val_score(model, x[:, None], y, cv=KFold(3)), 1)


@pytest.mark.parametrize("damaged", ["", "n/a", "1.23457E+11"])
def test_a_lost_id_does_not_become_a_unit(damaged):
    with pytest.raises(ValueError, match='row 1, column "unit"'):
        r.from_samples(pd.DataFrame({"unit": ["1", damaged], "x": [1, 2]}), id="unit")


def test_a_whole_number_saved_with_a_point_is_the_same_id():
    table = pd.DataFrame({"unit": ["12", "12.0", "012"], "x": [1, 2, 3]})
    assert r.from_samples(table, id="unit").ids == ["012", "12"]


def test_repeated_ids_name_the_column_that_tells_their_rows_apart():
    table = pd.DataFrame({"name": list("aabbcc"), "size": range(6), "sex": list("fmfmfm")})
    wanted = r'"a" more than once, and 2 other ids too.*column "sex".*where=.*id='
    with pytest.raises(ValueError, match=wanted):
        r.load(table, form="vectors", id="name", value="size")
