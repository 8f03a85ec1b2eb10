"""Choosing rows with where=."""

import numpy as np
import pandas as pd
import pytest

from frechet_additive.responses import DataChangedWarning, load

UNITS = pd.DataFrame(
    {
        "unit": list("abcd"),
        "sex": ["Female", "Male", "Female", "Other"],
        "age": [20, 30, 40, 50],
        "seen": ["31/01/2024", "01/02/2024", "02/02/2024", "03/02/2024"],
    }
)
SCORES = pd.DataFrame({"unit": list("dcba"), "score": [4.0, 3.0, 2.0, 1.0]})
OPTIONS = {"form": "vectors", "id": "unit", "columns": ["age"]}


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("sex=female", "ac"),
        ("Sex == male, other", "bd"),
        ("sex!=Female", "bd"),
        ("age=20,40.0", "ac"),
        (["age>20", "age<=40"], "bc"),
        ("seen>=2024-02-02", "cd"),
        ("unit!=a", "bcd"),
    ],
)
@pytest.mark.parametrize("tables", [(UNITS, SCORES), (UNITS.merge(SCORES),)], ids=["two", "one"])
def test_only_the_chosen_units_are_kept(where, ids, tables):
    X, y = load(*tables, where=where, **OPTIONS)
    assert list(X.index) == y.ids == list(ids)
    np.testing.assert_array_equal(y.points[:, 0], X["age"] / 10 - 1)


def test_responses_without_ids_follow_their_rows():
    scores = np.array([[1.0], [2.0], [np.nan], [4.0]])
    with pytest.warns(DataChangedWarning):
        X, y = load(UNITS, scores, form="vectors", columns=["age"], where="age>20", missing="drop")
    assert (X["age"].tolist(), y.points.tolist()) == ([30, 50], [[2], [4]])


def test_an_id_on_one_side_only_is_still_named():
    with pytest.raises(ValueError, match='Only the responses have "d"'):
        load(UNITS[:3], SCORES, where="sex=female", **OPTIONS)


def test_a_row_that_cannot_be_judged_is_a_missing_value():
    units = UNITS.assign(sex=["Female", None, "Female", "Male"])
    with pytest.raises(ValueError, match='missing values in "sex": row 1'):
        load(units, SCORES, where="sex!=male", **OPTIONS)
    assert load(units, SCORES, where=["sex!=male", "age!=30"], **OPTIONS)[1].ids == ["a", "c"]


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("sex=femal", 'never holds "femal"'),
        ("sex>f", "needs a column of numbers"),
        ("age=old", "numbers to text"),
        ("age>99", "No row"),
        ("age", "is no condition"),
        ("height>1", 'no column "height"'),
    ],
)
def test_a_slip_in_a_condition_is_named(where, cause):
    with pytest.raises(ValueError, match=cause):
        load(UNITS, SCORES, where=where, **OPTIONS)
