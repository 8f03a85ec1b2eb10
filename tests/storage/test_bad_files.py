"""Files that cannot be read, models that cannot be saved, and writes that fail."""

import errno
import pickle
import sys
import zipfile

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

import frechet_additive as fa
from frechet_additive import limits

ESTIMATORS = [fa.AdditiveFrechetRegressor, fa.GlobalFrechetRegressor, fa.LocalFrechetRegressor]


@pytest.fixture
def model(X, quantiles, path):
    fitted = fa.AdditiveFrechetRegressor("wasserstein").fit(X, quantiles)
    fa.save(fitted, path)
    return fitted


def test_a_file_cut_anywhere_is_refused(model, path):
    whole = path.read_bytes()
    for size in range(0, len(whole), 97):
        path.write_bytes(whole[:size])
        with pytest.raises(ValueError, match=r"fit.model is (damaged|not a saved model: it is em)"):
            fa.load(path)


def test_a_changed_byte_is_refused_or_harmless(model, X, path):
    whole, expected = path.read_bytes(), model.predict(X)
    refusals = []
    for place in range(0, len(whole), 23):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 16]) + whole[place + 1 :])
        try:
            np.testing.assert_array_equal(fa.load(path).predict(X), expected)
        except ValueError as error:
            refusals.append(str(error))
    assert refusals
    assert all("fit.model" in message for message in refusals)


def test_foreign_files_are_named(model, path):
    path.write_bytes(pickle.dumps(model))
    with pytest.raises(ValueError, match="not a saved model: it is a pickle"):
        fa.load(path)
    path.write_text("unit,temp\n")
    with pytest.raises(ValueError, match="no zip archive"):
        fa.load(path)
    for member, cause in ("table.csv", "has no model.json"), ("model.json", "another program's"):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(member, "[]")
        with pytest.raises(ValueError, match=cause):
            fa.load(path)


def test_a_newer_format_asks_for_an_upgrade(model, path, edit):
    edit(path, lambda document: document.update(format=2, written_by="3.1", fit={"npy": "new"}))
    with pytest.raises(ValueError, match=r"format 2, from frechet-additive 3.1.*Upgrade"):
        fa.load(path)


def test_a_missing_plugin_is_named_and_nothing_is_imported(model, path, edit):
    edit(path, lambda document: document["space"]["fitted"].update(value=["this:tree", []]))
    with pytest.raises(ValueError, match=r'needs the space "tree". Install the plugin "this"'):
        fa.load(path)
    assert "this" not in sys.modules


def test_pickled_arrays_are_not_loaded(model, path, edit):
    edit(path, arrays={"arrays/0.npy": np.array([{}], dtype=object)})
    with pytest.raises(ValueError, match=r"damaged.*allow_pickle"):
        fa.load(path)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_every_array_of_a_wrong_shape_is_refused(estimator, X, quantiles, path, edit):
    fitted = estimator("wasserstein").fit(X, quantiles)
    fa.save(fitted, path)
    with np.load(path) as members:
        arrays = {f"{name}.npy": members[name] for name in members if name.startswith("arrays")}
    free = getattr(fitted, "history_", None)
    for name, array in arrays.items():
        for axis in range(0 if np.array_equal(array, free) else array.ndim):
            edit(path, arrays=arrays | {name: np.delete(array, -1, axis)})
            with pytest.raises(ValueError, match="does not make a consistent model"):
                fa.load(path)


@pytest.mark.parametrize(
    "change",
    [
        lambda document: document["predictors"][2]["levels"].append("west"),
        lambda document: document["predictors"].pop(),
        lambda document: document["fit"]["terms"][0]["basis"].update(degree=40),
        lambda document: document["fit"].pop("centres"),
        lambda document: document.update(estimator="os.system"),
        lambda document: document.update(labels={"type": "builtins.eval", "value": "1"}),
        lambda document: document["space"].update(fitted="sphere"),
    ],
)
def test_an_inconsistent_document_is_refused(change, model, path, edit):
    edit(path, change)
    with pytest.raises(ValueError, match=r"fit\.model does not make a consistent model"):
        fa.load(path)


@pytest.mark.parametrize(
    ("parameter", "value", "cause"),
    [
        ("kernel", "gausian", "kernel is unknown"),
        ("solver", None, "not a solver"),
        ("terms", {"type": "range", "value": [0, 2**21, 1]}, "a range has over"),
    ],
)
def test_a_damaged_parameter_is_refused(parameter, value, cause, X, quantiles, path, edit):
    fa.save(fa.LocalFrechetRegressor("wasserstein").fit(X, quantiles), path)
    edit(path, lambda document: document["parameters"].update({parameter: value}))
    with pytest.raises(ValueError, match=cause):
        fa.load(path)


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_MODEL_JSON_BYTES"])
def test_the_limits_hold_for_both_directions(limit, model, path, monkeypatch):
    monkeypatch.setattr(limits, limit, 500)
    with pytest.raises(ValueError, match="more than the limit"):
        fa.load(path)
    with pytest.raises(ValueError, match="more than the limit"):
        fa.save(model, path)


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_a_failed_write_leaves_the_old_file_and_no_litter(fault, model, path, monkeypatch):
    def fail(*arguments, **options):
        raise fault

    before = path.read_bytes()
    monkeypatch.setattr(np, "save", fail)
    with pytest.raises(type(fault)):
        fa.save(model, path)
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == before


def test_saving_again_keeps_a_file_private_and_follows_a_link(model, path):
    path.chmod(0o600)
    (link := path.with_stem("latest")).symlink_to(path)
    fa.save(model, link)
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o600


def test_what_cannot_be_saved_says_why(model, path):
    with pytest.raises(NotFittedError):
        fa.save(fa.GlobalFrechetRegressor("sphere"), path)
    with pytest.raises(TypeError, match="A Pipeline cannot be saved"):
        fa.save(make_pipeline(model), path)
    with pytest.raises(FileNotFoundError, match="no folder"):
        fa.save(model, path.parent / "absent" / "fit.model")
    model.metadata_ = {"made by": object()}
    with pytest.raises(TypeError, match="object cannot be saved"):
        fa.save(model, path)
