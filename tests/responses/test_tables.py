import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from frechet_additive import limits
from frechet_additive.responses import from_matrices, read_table, write_table

CLEAN = (
    "unit,day,mean_temp,sky\n007,2024-01-31,1234.5,rain\n7,2024-02-01,-2,sun\nNA,2024-02-02,,sun\n"
)
EXPECTED = pd.DataFrame(
    {
        "unit": ["007", "7", "NA"],
        "day": ["2024-01-31", "2024-02-01", "2024-02-02"],
        "mean_temp": [1234.5, -2, None],
        "sky": ["rain", "sun", "sun"],
    }
)
SEMICOLONS = CLEAN.replace(",", ";")
SPELLINGS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal comma": SEMICOLONS.replace("1234.5", "1.234,5"),
    "spaced thousands": SEMICOLONS.replace("1234.5", "1\u202f234,5"),
    "quoted thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "byte order mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old line ends": CLEAN.replace("\n", "\r"),
    "separator line": "sep=;\n" + SEMICOLONS,
    "title": "Weather, by day\n\n" + CLEAN,
    "padded title": "Weather,,,\n,,,\n" + CLEAN,
    "empty rows": CLEAN.replace("rain\n", "rain\n\n  \n,,,\n") + ",,\n",
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "spaced quotes": CLEAN.replace(",sun", ', "sun"'),
    "row of groups": "Place,,Weather,\n" + CLEAN,
    "padding": CLEAN.replace(",", " , "),
    "header in words": CLEAN.replace("unit,day,mean_temp", "UNIT,Day ,Mean Temp"),
    "day first": CLEAN.replace("2024-01-31", "31/01/2024").replace("2024-02-01", "01/02/2024"),
    "month first": CLEAN.replace("2024-01-31", "1/31/2024").replace("2024-02-01", "2/1/2024"),
    "month names": CLEAN.replace("2024-01-31", "31 Jan 2024").replace("02-01", "02-01 00:00:00"),
    "missing word": CLEAN.replace(",,", ",#N/A,"),
    "typographic minus": CLEAN.replace(",-2", ",−２"),
}


@pytest.fixture
def saved(tmp_path):
    def save(text, name="table.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


def assert_clean(path, **options):
    table = read_table(path, list(EXPECTED), text="unit", **options)
    pd.testing.assert_frame_equal(table, EXPECTED)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_respelled_file_gives_the_clean_result(spelling, saved):
    assert_clean(saved(SPELLINGS[spelling]))


@pytest.mark.parametrize("suffix", ["csv.gz", "csv.bz2", "csv.xz", "csv.zip", "xlsx", "parquet"])
def test_every_format_gives_the_clean_result(suffix, tmp_path):
    dated = EXPECTED.assign(day=pd.to_datetime(EXPECTED["day"]))
    write = {"xlsx": dated.to_excel, "parquet": dated.to_parquet}.get(suffix, dated.to_csv)
    write(tmp_path / f"table.{suffix}", index=False)
    assert_clean(tmp_path / f"table.{suffix}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,x\np,1\n\nq,2\nr,about 3\n", 'row 5, column "x": "about 3" is not a number'),
        ("a,x\np,1\nq,#DIV/0!\n", 'row 3, column "x"'),
        ("a,x\np,12%\nq,13%\n", '"12%" is not a number'),
        ("a,x\np,1\nq,inf\n", "is infinite"),
        ("a,x\n,kg\np,1\nq,2\n", '"kg" is not a number'),
        ("a,x\nsun,1\nsun,2\nSun,3\n", 'row 4, column "a": "Sun" differs from "sun"'),
        ("a;x\np;1.234\nq;12\n", "decimal="),
        ('a,x\np,"1,234"\nq,12\n', "decimal="),
        ("a,x\n01/02/2024,1\n03/04/2024,2\n", "dayfirst="),
        ("a,x\np,1\nq,2\nTotal,3\n", "row 4, starts with"),
        ("a,x\np,1\nq,2,5\nr,3\n", "row 3, has 3 cells"),
        ("a,x\np,1,5\nq,2,5\nr,3,5\n", "row 2, has more cells than the header"),
        ('x,a\n1,p\n2,"q\n3,r\n', "quote"),
        ("date,x\n45322,1\n45323,2\n", "serial date"),
        ("a,x\np,1\n#REF!,2\n", 'row 3, column "a"'),
        ("x,x\n1,2\n", "repeats"),
        ("3,2\n1,2\n", "no header"),
        ("a,x\n", "no rows"),
        ("", "is empty"),
        ("a,x\né,1\n".encode("cp1252"), "encoding="),
    ],
)
def test_an_ambiguous_or_broken_file_gets_a_message_with_the_cause(text, message, saved):
    with pytest.raises(ValueError, match=message):
        read_table(saved(text))


def test_options_and_other_columns_settle_what_a_column_leaves_open(saved):
    assert read_table(saved("a;x\np;1.234\n"), decimal=",")["x"][0] == 1234
    assert read_table(saved("w;x\n0,5;1.234\n"))["x"][0] == 1234
    assert read_table(saved("w;x\n0.5;1.234\n"))["x"][0] == 1.234
    assert read_table(saved("a,x\n01/02/2024,1\n"), dayfirst=False)["a"][0] == "2024-01-02"
    assert read_table(saved("a,x\nAA,1\nAa,2\n"), text="a")["a"].tolist() == ["AA", "Aa"]
    assert_clean(saved(CLEAN.encode("utf-16")), encoding="utf-16")


def test_codes_stay_text_and_na_is_missing_unless_it_is_a_country(saved):
    table = read_table(saved("zip,country,sex,drug\n02134,NA,F,None\n10001,ZA,NA,aspirin\n"))
    assert table.fillna("").to_numpy().tolist() == [
        ["02134", "NA", "F", "None"],
        ["10001", "ZA", "", "aspirin"],
    ]


def test_export_details_above_two_columns_are_skipped(saved):
    table = read_table(saved("Source,survey\nExported,today\n\na,x\np,1\nq,2\nr,3\n"))
    assert table.to_dict("list") == {"a": ["p", "q", "r"], "x": [1, 2, 3]}


def test_a_workbook_keeps_shown_zeros_and_asks_which_sheet(tmp_path):
    book = openpyxl.Workbook()
    for row in ["A title"], [], ["unit", "x"], [7, 1.234], [12, 2]:
        book.active.append(row)
    book.active["A4"].number_format = book.active["A5"].number_format = "000"
    book.create_sheet("Notes").append(["A remark"])
    book.save(tmp_path / "notes.xlsx")
    book.create_sheet("More").append(["unit", "y"])
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(ValueError, match=r"Sheet, Notes.*sheet="):
        read_table(tmp_path / "book.xlsx")
    for table in (
        read_table(tmp_path / "book.xlsx", sheet="Sheet"),
        read_table(tmp_path / "notes.xlsx"),
    ):
        assert table.to_dict("list") == {"unit": ["007", "012"], "x": [1.234, 2]}


@pytest.mark.parametrize("name", ["cut.csv.gz", "cut.xlsx", "cut.parquet"])
def test_a_damaged_file_is_named(name, saved):
    with pytest.raises(ValueError, match=f"{name} is damaged"):
        read_table(saved(gzip.compress(CLEAN.encode())[:-9], name))


def test_files_that_unpack_past_a_limit_are_refused(saved, tmp_path, monkeypatch):
    for limit in "MAX_UNPACKED_BYTES", "MAX_WORKBOOK_BYTES":
        monkeypatch.setattr(limits, limit, 10_000)
    np.savez_compressed(tmp_path / "big.npz", np.zeros((100, 9, 9)))
    pd.DataFrame({"x": range(500)}).to_excel(tmp_path / "big.xlsx")
    for read, path in [
        (read_table, saved(gzip.compress(b"a,b\n" * 9000), "big.csv.gz")),
        (read_table, tmp_path / "big.xlsx"),
        (from_matrices, tmp_path / "big.npz"),
    ]:
        with pytest.raises(ValueError, match="unpacked, would take more than the limit"):
            read(path)


def test_formulas_are_written_as_text_and_read_back_as_they_were(tmp_path):
    ids = ["=SUM(A1)", "@x", "-a", "+1+1", "-5"]
    table = pd.DataFrame({"=x": [-1.5] * 5}, index=pd.Index(ids, name="unit"))
    write_table(table, stream := io.StringIO())
    assert stream.getvalue().split()[:2] == ["unit,'=x", "'=SUM(A1),-1.5"]
    assert stream.getvalue().count("'") == 5
    write_table(table, tmp_path / "out.csv.gz")
    pd.testing.assert_frame_equal(read_table(tmp_path / "out.csv.gz"), table.reset_index())


def test_a_failed_write_leaves_the_old_file(saved):
    path = saved(CLEAN)
    with pytest.raises(UnicodeEncodeError):
        write_table(pd.DataFrame({"a": pd.Series([b"x", "\ud800"], dtype=object)}), path)
    assert path.read_text() == CLEAN
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    "text", ["a,,x\np,u,r\nq,v,s\n", ",x\n0,1.5\n1,2\n", "x,a,\n1,p,u\n2,q,v\n"]
)
def test_a_header_with_an_unnamed_column_is_still_the_header(text, saved):
    assert len(read_table(saved(text))["x"]) == 2


def test_a_stream_that_grows_too_fast_is_refused_before_its_end(saved, monkeypatch):
    monkeypatch.setattr(limits, "ANY_RATIO_BYTES", 2**20)
    with pytest.raises(ValueError, match="more than the limit"):
        read_table(saved(gzip.compress(bytes(2**22)) * 2000 + b"never reached", "big.csv.gz"))


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
def test_a_workbooks_decimal_commas_reach_its_text_but_not_its_numbers(options, tmp_path):
    cells = {"price": ["1,5", "2,25"], "sold": ["4.036", "1.200"], "mass": [4.036, "n/a"]}
    pd.DataFrame(cells).to_excel(tmp_path / "sales.xlsx", index=False)
    table = read_table(tmp_path / "sales.xlsx", **options)
    np.testing.assert_array_equal(table, [[1.5, 4036, 4.036], [2.25, 1200, np.nan]])


@pytest.mark.filterwarnings("ignore:.*infer_string")
def test_a_missing_label_stays_missing_whatever_pandas_does_with_strings(saved):
    with pd.option_context("future.infer_string", False):
        table = read_table(saved("dose,sex\n1,F\n2,\n3,M\n"))
    assert table["sex"].isna().tolist() == [False, True, False]
