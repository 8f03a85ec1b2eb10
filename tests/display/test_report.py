"""The page: what it says, that it stands alone, and that it is never half written."""

import base64
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import frechet_additive as fa


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.pieces = set(), [], []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join("".join(self.pieces).split())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.pieces.append(data)

    def values(self, name):
        return [value for key, value in self.attributes if key == name]


@pytest.fixture(scope="module")
def page(fitted, tmp_path_factory):
    model, X, y = fitted("wasserstein", noise=0.1)
    y.points[17] += 9
    path = tmp_path_factory.mktemp("report") / "page.html"
    return Page(fa.report(model, X, y, path, response="<u>time\x00", n_resamples=99))


def test_users_text_stays_text(page, odd):
    assert not page.tags & {"b", "i", "u", "script"}
    assert all(name in page.text for name in (odd, "<script>$b$", "<i>17", "<u>time"))


def test_the_page_holds_all_that_it_shows(page):
    assert {link[1:] for link in page.values("href")} <= set(page.values("id"))
    sources = [source.split(",") for source in page.values("src")]
    assert [kind for kind, _ in sources] == ["data:image/svg+xml;base64"] * 3
    for _, drawing in sources:
        assert ElementTree.fromstring(base64.b64decode(drawing)).tag.endswith("svg")


def test_the_summary_states_the_true_effects(page, odd):
    assert f"clear evidence of an effect for dose and {odd}." in page.text
    gap = page.text.split("when dose goes from −1 to 1, ")[1].split("rises by about ")[1].split()[0]
    assert float(gap.rstrip(".")) == pytest.approx(6, abs=0.5)
    assert "1 of the 120 observations (<i>17)" in page.text


def test_noise_is_reported_as_noise(rng, tmp_path):
    X, y = rng.normal(size=(2, 80, 2))
    model = fa.AdditiveFrechetRegressor("euclidean")
    text = Page(fa.report(model, X, y, tmp_path / "page.html", n_resamples=99)).text
    assert "not clearly better than the plain average" in text
    assert "No predictor has a clear effect." in text
    assert not hasattr(model, "model_")


@pytest.mark.parametrize("regressor", [fa.GlobalFrechetRegressor, fa.LocalFrechetRegressor])
def test_other_models_get_the_parts_that_apply(fitted, regressor, tmp_path):
    _, X, y = fitted("euclidean", noise=0.1, n=60)
    page = Page(fa.report(regressor("euclidean"), X, y, tmp_path / "page.html"))
    assert page.values("id") == ["accuracy", "predictors", "checks", "method"]
    assert "could not be computed" not in page.text


def test_a_part_that_the_data_do_not_allow_is_replaced_by_the_reason(tmp_path):
    X = pd.DataFrame({"a": [0.0, 1, 2], "b": [1.0, 0, 3]})
    model = fa.GlobalFrechetRegressor("euclidean")
    text = Page(fa.report(model, X, [0.0, 2, 1], tmp_path / "page.html")).text
    assert "The accuracy could not be computed." in text
    assert "Too few rows" in text


def test_a_band_without_limits_is_explained(rng, tmp_path):
    X, model = (
        pd.DataFrame({"site": ["a", "b"] * 20 + ["c"]}),
        fa.AdditiveFrechetRegressor("euclidean"),
    )
    with pytest.warns(UserWarning, match="absent from the training fold"):
        page = Page(fa.report(model, X, rng.normal(size=41), tmp_path / "page.html"))
    assert "For some values of site the data set no limit" in page.text
    assert b"the data set no limit" in base64.b64decode(page.values("src")[0].split(",")[1])


def test_rows_of_zero_weight_are_left_out(fitted, tmp_path):
    model, X, y = fitted("euclidean", noise=0.1, n=40)
    X.iloc[0, 0], weights = np.nan, np.arange(40) > 0
    text = Page(fa.report(model, X, y, tmp_path / "page.html", sample_weight=weights)).text
    assert "39 weighted observations" in text
    assert "could not be computed" not in text


@pytest.mark.parametrize(
    ("options", "message"),
    [({"quantity": "share"}, "no quantity"), ({"profiles": {"dose": 1}}, "needs a value of")],
)
def test_a_failure_leaves_the_old_file(fitted, tmp_path, options, message):
    path = tmp_path / "page.html"
    path.write_text("old")
    with pytest.raises(ValueError, match=message):
        fa.report(*fitted("euclidean"), path, **options)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_missing_folder_is_named(fitted, tmp_path):
    with pytest.raises(OSError, match="no folder"):
        fa.report(*fitted("euclidean"), tmp_path / "absent" / "page.html")


def test_amounts_carry_their_unit_and_commas_but_years_stay_whole_and_bare(rng, tmp_path):
    X = pd.DataFrame({"year": np.arange(1900, 2001)})
    y, model = 61.5 * X["year"] + rng.normal(size=101), fa.AdditiveFrechetRegressor("euclidean")
    text = Page(fa.report(model, X, y, tmp_path / "page.html", response="pay (euros)")).text
    assert "when year goes from 1902 to 1998, pay rises by about 5,900 euros." in text
    assert "(MPER),in euros" in text


def test_a_direction_turns_in_degrees_and_its_distances_are_radians(fitted, tmp_path):
    text = Page(fa.report(*fitted("sphere", noise=0.01), tmp_path / "page.html")).text
    assert "the direction turns by about 40 degrees." in text
    assert "(MPER),in radians" in text
