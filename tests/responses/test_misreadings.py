"""Files that could pass for something else get the right points, or a message with the cause."""

import numpy as np
import pandas as pd
import pytest

from frechet_additive import responses as r


@pytest.fixture
def saved(tmp_path):
    def save(text, name="table.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("ours", "theirs", "ids"),
    [("unit", "Unit", "abc"), ("unit", "unit", "123"), ("unit", "site", "abc"), ("", "", "abc")],
)
def test_tables_that_both_hold_ids_are_not_matched_by_position(ours, theirs, ids, saved):
    a, b, c = ids
    predictors = saved(f"{ours},x\n{a},10\n{b},20\n{c},30\n", "x.csv")
    responses = saved(f"{theirs},v\n{c},30\n{a},10\n{b},20\n")
    with pytest.raises(ValueError, match=r"may identify the units. Pass id="):
        r.load(predictors, responses, form="vectors", columns="x")
    id, response_id = (name or "Unnamed: 0" for name in (ours, theirs))
    X, y = r.load(predictors, responses, form="vectors", id=id, response_id=response_id)
    np.testing.assert_array_equal(X, y)


def test_tables_without_ids_are_matched_by_position(saved):
    X, y = r.load(saved(",x\n0,2\n1,1\n", "x.csv"), saved(",v\n0,2\n1,1\n"), form="vectors")
    assert X["x"].tolist() == y[:, 0].tolist() == [2, 1]


def test_a_stray_word_among_numbered_ids_is_no_unit(saved):
    path = saved("unit,x,v\n1,5,1\n1,5,2\n2,6,1\noops,6,2\n2,6,3\n3,7,1\n3,7,2\n")
    options = {"form": "samples", "id": "unit", "value": "v"}
    with pytest.raises(ValueError, match='row 5, column "unit": "oops" is a word'):
        r.load(path, **options)
    assert r.load(r.Table(path, text="unit"), **options)[1].ids == ["1", "2", "3", "oops"]
    whole = saved("unit,x,v\n007,5,1\n007,5,2\n7,6,1\n7,6,3\nNA,7,1\nNA,7,2\n")
    assert r.load(whole, **options)[1].ids == ["007", "7", "NA"]


@pytest.mark.parametrize(
    ("head", "cause"),
    [
        ("unit,temp,rain\n,C,mm", "Row 2 holds words above numbers, as a row of units"),
        ("Place,Weather,Weather\nunit,temp,rain", "a second row of the header"),
        ("Place,Heat,Wet\nunit,temp,rain", "a second row of the header"),
        ("unit,temp,\n,min,max", "If the header has two rows"),
        ("unit,temp,rain\nz,0,0\nunit,temp,rain", "row 3.*repeats the header"),
    ],
)
def test_a_second_header_is_named(head, cause, saved):
    with pytest.raises(ValueError, match=cause):
        r.read_table(saved(f"{head}\na,1,2\nb,2,3\nc,4,5\n"), ["unit", "temp"])


@pytest.mark.parametrize(
    ("first", "last"),
    [("less than 5", "more than 15"), ("below 5", "above 15"), ("lt5", "ge15"), ("Up to 5", "15+")],
)
def test_open_bins_in_words_are_kept(first, last, saved):
    path = saved(f"unit,{first},5-10,10-15,{last}\na,1,1,1,1\n")
    y = r.from_histograms(path, id="unit", lower=0, upper=20, levels=4)
    np.testing.assert_allclose(y[0], [2.5, 7.5, 12.5, 17.5])


@pytest.mark.parametrize(
    ("form", "text", "cause"),
    [
        ("histograms", "a0_5,a5_10,older\n1,1,9\n", '"older", seems to belong'),
        ("histograms", '"0-1,000","1,000-2,000"\n1,1\n', "decimals or thousands"),
        ("counts", 'n500,"n1,000"\n1,1\n', "decimals or thousands"),
        ("quantiles", "q25,median,q75\n1,2,9\n", '"median", seems to belong'),
        ("compositions", "rent,food,All\n1,3,4\n2,2,4\n", '"All" is the sum'),
        ("edges", "day,from,to,weight\n1,a,b,0\n1,b,a,3\n", "two directions"),
        ("time_series", "unit,time,T,P,H\na,1,5,3,2\na,2,7,1,1\n", '"T" is the time or a'),
    ],
)
def test_a_column_is_not_left_out_or_taken_for_another(form, text, cause, saved):
    with pytest.raises(ValueError, match=cause):
        r.FORMS[form](saved(text))


def test_a_variable_that_the_first_series_lacks_is_named(rng):
    whole = pd.DataFrame(rng.normal(size=(9, 3)), columns=list("pqz"))
    with pytest.raises(ValueError, match='"z", which the first series lacks'):
        r.from_time_series([whole[["p", "q"]], whole])
    y = r.from_time_series([whole, whole[["z", "q", "p"]]])
    np.testing.assert_allclose(y, [whole.corr()] * 2)


def test_a_missing_value_in_the_only_column_keeps_its_row(saved):
    np.testing.assert_array_equal(r.read_table(saved('x\n\n1\n""\n3\n\n'))["x"], [1, np.nan, 3])


def test_a_missing_date_leaves_the_others_dates(saved):
    days = r.read_table(saved("day,x\n31/01/2024,1\nNA,2\n2024-01-31,3\n"))["day"]
    assert days.fillna("").tolist() == ["2024-01-31", "", "2024-01-31"]


def test_equal_ids_in_separate_objects_are_one_unit():
    names = np.array(["a1", "b", "".join(["a", "1"])], dtype=object)
    codes = np.arange(90_000) % 3
    table = pd.DataFrame({"unit": pd.Series(names[codes], dtype=object), "x": codes})
    y = r.from_samples(table, id="unit", levels=2)
    assert (y.ids, y.points.tolist()) == (["a1", "b"], [[0, 2], [1, 1]])
    table.loc[80_000, "unit"] = None
    with pytest.raises(ValueError, match=r"row 80000.*missing id"):
        r.from_samples(table, id="unit")


@pytest.mark.parametrize(
    ("suffix", "old", "new"), [("npy", b"), }", b"(((("), ("parquet", b"north", b"nor\xffh")]
)
def test_damage_to_a_files_own_notes_names_the_file(suffix, old, new, tmp_path):
    np.save(tmp_path / "t.npy", np.ones((3, 2)))
    pd.DataFrame({"unit": ["north"]}).to_parquet(tmp_path / "t.parquet", compression=None)
    path = tmp_path / f"t.{suffix}"
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(ValueError, match=f"t.{suffix} is damaged"):
        r.read_table(path)
