"""A loaded model is the saved one: in its predictions, its parameters and all its state."""

import datetime as dt
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import frechet_additive as fa
from frechet_additive import registry
from frechet_additive.estimators import FrechetRegressor
from frechet_additive.storage._document import SCHEMAS

Additive, Global, Local = (schema.estimator for schema in SCHEMAS.values())
FIXTURES = Path(__file__).parent / "format_1"


class Scaled:
    """Three methods for single points, as in a notebook."""

    def __init__(self, power=1.0):
        self.power = power

    def distance(self, a, b):
        return np.linalg.norm(a**self.power - b**self.power)

    def geodesic(self, a, b, t):
        return ((1 - t) * a**self.power + t * b**self.power) ** (1 / self.power)

    def transport(self, a, b, c):
        return (c**self.power + b**self.power - a**self.power) ** (1 / self.power)


class Stretching(Scaled):
    def transport(self, a, b, c):
        return c * b / a


class Forgetful(Scaled):
    def __init__(self, half=0.5):
        self.power, self.half = 2 * half, 0.5


@pytest.fixture(autouse=True)
def _own_registry():
    before = dict(registry.registered)
    yield
    registry.registered.clear()
    registry.registered.update(before)


def assert_same(a, b, where="model"):
    """Compare everything that two objects hold, so that state the format misses is found."""
    if isinstance(a, np.ndarray | np.generic):
        np.testing.assert_array_equal(a, b, err_msg=where, strict=True)
        assert np.isfortran(np.asarray(a)) == np.isfortran(np.asarray(b)), where
    elif isinstance(a, list | tuple):
        assert (type(a), len(a)) == (type(b), len(b)), where
        for position, pair in enumerate(zip(a, b, strict=True)):
            assert_same(*pair, f"{where}[{position}]")
    elif isinstance(a, dict):
        keys = set(a) - {"_manifolds"}  # a cache
        assert keys == set(b) - {"_manifolds"}, where
        for key in keys:
            assert_same(a[key], b[key], f"{where}.{key}")
    elif type(a).__module__.startswith("frechet_additive") or isinstance(a, Scaled):
        assert type(a) is type(b), where
        assert_same(vars(a), vars(b), where)
    else:
        assert a == b, where


def round_trip(model, X, y, path, **options):
    fa.save(model.fit(X, y), path)
    loaded = fa.load(path, **options)
    assert loaded.predict(X[:6]).tobytes() == model.predict(X[:6]).tobytes()
    assert_same(model, loaded)
    return loaded


def points_of(name, X, rng):
    vectors = 0.1 * rng.normal(size=(40, 3)) + 0.3 * X[["dose"]].to_numpy() * [1, -1, 0]
    positive = np.exp(vectors)
    roots = np.eye(3) + 0.1 * rng.normal(size=(40, 3, 3)) + 0.3 * vectors[:, None]
    matrices = roots @ roots.mT
    scales = np.sqrt(matrices.diagonal(axis1=1, axis2=2))
    edges = positive[:, None] * positive[:, :, None]
    shares = positive / positive.sum(axis=1, keepdims=True)
    turns = np.cross(np.eye(3), vectors[:, None])
    return {
        "euclidean": vectors[:, 0],
        "wasserstein": positive.cumsum(axis=1),
        "log_quantile_density": positive.cumsum(axis=1),
        "correlation": matrices / scales[:, None] / scales[:, :, None],
        "laplacian": edges.sum(axis=1)[:, None] * np.eye(3) - edges,
        "sphere": np.sqrt(shares),
        "aitchison": shares,
        "composition": shares,
        "fold_change": positive,
        "gaussian": np.concatenate([vectors[:, None], matrices], axis=1),
        "hyperbolic": vectors / 2,
        "rotation": np.linalg.solve(np.eye(3) - turns, np.eye(3) + turns),
        "torus": np.stack([np.cos(vectors), np.sin(vectors)], axis=-1)[:, :2],
    }.get(name, matrices)


def test_every_estimator_has_a_schema():
    ours = [c for c in FrechetRegressor.__subclasses__() if c.__module__.startswith("frechet_")]
    assert set(ours) == {Additive, Global, Local}


@pytest.mark.parametrize("estimator", [Additive, Global, Local])
@pytest.mark.parametrize("name", fa.list_spaces())
def test_every_estimator_in_every_space(estimator, name, X, rng, path):
    round_trip(estimator(name), X[["dose"]], points_of(name, X, rng), path)


@pytest.mark.parametrize(
    "model",
    [
        Additive("wasserstein", {"hour": fa.Periodic(24), "dose": "linear"}, select=True),
        Additive("wasserstein", {"hour": "periodic=24"}, "local_linear", refine=False),
        Additive(fa.get_space("wasserstein", levels=np.linspace(0, 1, 6), upper=np.inf)),
        Global("wasserstein", {"hour": fa.Periodic(24)}, fa.means.RSVRG(seed=np.int32(3))),
        Local("wasserstein", "epanechnikov", {"dose": 2, "hour": 30.0, "ward": np.inf}),
        Local("euclidean", bandwidth=(1, np.float32(9.1), 2)),
    ],
    ids=repr,
)
def test_parameters_survive_and_the_model_refits(model, X, quantiles, path):
    X = X.assign(copy=X["ward"]) if isinstance(model, Additive) else X
    loaded = round_trip(model, X, quantiles, path)
    assert_same(clone(loaded).fit(X, quantiles), loaded.fit(X, quantiles))
    assert_same(loaded, model)


def test_an_array_keeps_its_integer_keys(X, quantiles, path):
    model = Additive("wasserstein", {1: fa.Periodic(24)}, "local_linear", {0: 0.3, 1: 4})
    assert 1 in round_trip(model, X[["dose", "hour"]].to_numpy(), quantiles, path).terms


@pytest.mark.parametrize(
    "levels",
    [
        ["007", "7", "é\n"],
        [1, 2, 2**70],
        [0.1, 2.5, np.inf],
        [True, False],
        ["1", 1],
        [b"a", b"\xff"],
        [Decimal("0.10"), Decimal(2)],
        [dt.date(2024, 1, 31), dt.date(1200, 2, 1)],
        [dt.time(6), dt.time(18, 30)],
        pd.date_range("2024-03-30", periods=3, tz="Europe/Paris"),
        pd.period_range("2024Q1", periods=3, freq="Q"),
        pd.to_timedelta([1, 36], unit="h"),
        pd.interval_range(0, 3),
    ],
    ids=lambda levels: type(levels[0]).__name__,
)
def test_levels_of_any_plain_type(levels, quantiles, path):
    X = pd.DataFrame({"kind": pd.Series((list(levels) * 20)[:40], dtype=object)})
    round_trip(Additive("wasserstein", {"kind": "categorical"}), X, quantiles, path)


def test_labels_and_metadata_survive(X, quantiles, path):
    model = Global("wasserstein").fit(X, pd.DataFrame(quantiles, columns=np.arange(1, 7) / 8))
    model.metadata_ = {"cohort": [2023, 2024]}
    fa.save(model, path)
    assert_same(model, fa.load(path))


def test_directions_all_round_the_circle_keep_their_frame(rng, path):
    X = rng.uniform(-1, 1, (200, 2))
    y = X + 0.02 * rng.normal(size=X.shape)
    y /= np.linalg.norm(y, axis=1, keepdims=True)
    assert round_trip(Additive("sphere"), X, y, path).combination_ == "ambient"


@pytest.mark.parametrize(
    "space", ["scaled", "squared", Scaled(2.0)], ids=["scaled", "squared", "instance"]
)
def test_a_registered_space_is_found_again(space, X, quantiles, path):
    fa.register_space("scaled", Scaled)
    fa.register_space("squared", lambda: Forgetful(1.0))
    round_trip(Additive(space), X[["dose"]], quantiles + 9, path)
    registry.registered.clear()
    with pytest.raises(ValueError, match=r'needs the space "s\w+".*register_space'):
        fa.load(path)


@pytest.mark.parametrize("bases", [(Scaled,), (Scaled, fa.spaces.Space)])
def test_annotations_may_name_what_only_a_type_checker_imports(bases, X, quantiles, path):
    class Annotated(*bases):
        batched = False

        def __init__(self, power: Exponent = 1.0):  # noqa: F821
            self.power = power

    fa.register_space("annotated", Annotated)
    fa.save(Global(Annotated(2.0)).fit(X, quantiles + 9), path)
    assert fa.load(path).space_.power == 2
    with pytest.raises(TypeError, match="Its parameters are: power"):
        fa.get_space("annotated", exponent=2)


@pytest.mark.parametrize("estimator", [Additive, Global, Local])
def test_a_space_without_a_name_is_passed_to_load(estimator, X, quantiles, path):
    round_trip(estimator(Scaled(2.0)), X[["dose"]], quantiles + 9, path, space=Scaled(2.0))
    with pytest.raises(ValueError, match=r"Scaled.*fa.load\(path, space="):
        fa.load(path)
    with pytest.raises(ValueError, match=r"other distances.*same parameters"):
        fa.load(path, space=Scaled(1.0))


def test_a_space_that_its_parameters_do_not_rebuild_is_not_stored_by_name(X, quantiles, path):
    fa.register_space("forgetful", Forgetful)
    fa.save(Global(Forgetful(1.0)).fit(X, quantiles + 9), path)
    with pytest.raises(ValueError, match="space="):
        fa.load(path)


def test_a_bare_geomstats_manifold(X, rng, path):
    sphere = fa.spaces.GeomstatsSpace.geomstats_module("hypersphere").Hypersphere
    model = Global(fa.spaces.GeomstatsSpace(sphere(2))).fit(X, points_of("sphere", X, rng))
    fa.save(model, path)
    loaded = fa.load(path, space=fa.spaces.GeomstatsSpace(sphere(2)))
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X))


def test_saving_a_loaded_model_gives_the_same_bytes(X, quantiles, path):
    fa.save(round_trip(Additive("wasserstein"), X, quantiles, path), copy := path.with_stem("copy"))
    assert copy.read_bytes() == path.read_bytes()


@pytest.mark.parametrize("file", sorted(FIXTURES.glob("*.model")), ids=lambda file: file.stem)
def test_files_of_format_1_predict_as_when_they_were_written(file):
    """Never write these files again: they stand for the ones that users hold."""
    fa.register_space("scaled", Scaled)
    predictions = fa.load(file).predict(pd.read_csv(FIXTURES / "rows.csv"))
    np.testing.assert_allclose(predictions, np.load(file.with_suffix(".npy")), rtol=1e-6, atol=1e-8)


def test_each_estimator_has_a_file_of_format_1():
    assert {file.stem.partition("-")[0] for file in FIXTURES.glob("*.model")} == set(SCHEMAS)


@pytest.mark.parametrize("estimator", [Additive, Global, Local])
@pytest.mark.parametrize("size", [1, 6])
def test_a_space_with_another_transport_is_refused(estimator, size, X, quantiles, path):
    fa.save(estimator(Scaled()).fit(X[["dose", "hour"]], quantiles[:, :size] + 9), path)
    with pytest.raises(ValueError, match=r"another transport.*same parameters"):
        fa.load(path, space=Stretching())
