import numpy as np
import pandas as pd
import pytest
from sklearn.covariance import ledoit_wolf

from frechet_additive import responses as r

MATRIX = np.array([[4.0, 1, 2], [1, 5, 3], [2, 3, 6]])


@pytest.fixture
def series(rng):
    return {"s1": rng.normal(size=(20, 3)), "s2": rng.normal(size=(31, 3))}


@pytest.fixture
def recordings(series):
    frames = [pd.DataFrame(x, columns=list("abc")).assign(unit=k) for k, x in series.items()]
    return pd.concat(frames).rename_axis("time").reset_index().sample(frac=1, random_state=0)


def test_every_layout_of_series_gives_the_sample_covariance(series, recordings, tmp_path):
    np.savez(tmp_path / "each.npz", **series)
    joined = np.vstack(list(series.values()))
    np.savez(tmp_path / "one.npz", x=joined, offsets=[0, 20, 51], subjects=list(series))
    files = {name: tmp_path / f"{name}.csv" for name in series}
    for name, order in ("s1", list("abc")), ("s2", list("cab")):
        pd.DataFrame(series[name], columns=list("abc"))[order].to_csv(files[name], index=False)
    readings = recordings.melt(["unit", "time"])
    for data in series, recordings, readings, files, tmp_path / "each.npz", tmp_path / "one.npz":
        y = r.from_time_series(data, kind="covariance")
        np.testing.assert_allclose(y, [np.cov(x.T) for x in series.values()])
        assert y.ids == ["s1", "s2"]


def test_correlation_and_shrinkage_match_their_peers(series):
    x = series["s1"]
    np.testing.assert_allclose(r.from_time_series([x])[0], np.corrcoef(x.T))
    shrunk = r.from_time_series([x], kind="covariance", shrinkage="ledoit_wolf")
    np.testing.assert_allclose(shrunk[0], ledoit_wolf(x)[0])
    half = r.from_time_series([x * [1, 1e3, 1e-3]], shrinkage=0.5)
    np.testing.assert_allclose(half[0], (np.corrcoef(x.T) + np.eye(3)) / 2)


def test_a_clock_does_not_pass_as_a_variable(recordings):
    with pytest.raises(ValueError, match='"scan", rises in even steps'):
        r.from_time_series(recordings.rename(columns={"time": "scan"}))


def test_a_constant_variable_is_named(recordings):
    with pytest.raises(ValueError, match='"s1" is constant in variable "b"'):
        r.from_time_series(recordings.assign(b=1.0))


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("D{}{}", list("xyz")),
        ("s_{}_{}", ["1", "2", "10"]),
        ("cov[{},{}]", list("abc")),
        ("{}_{}", ["one", "three", "two"]),
        ("{}-{}", ["Angular_L", "Angular_R", "Precuneus_L"]),
    ],
)
@pytest.mark.parametrize("triangle", [np.triu_indices(3), np.tril_indices(3)])
def test_entries_are_placed_by_the_names_of_their_columns(name, labels, triangle):
    entries = {
        name.format(labels[i], labels[j]): [MATRIX[i, j]] for i, j in zip(*triangle, strict=True)
    }
    y = r.from_matrices(pd.DataFrame(entries).assign(age=3, Day=2, birth_year=1).iloc[:, ::-1])
    np.testing.assert_array_equal(y[0], MATRIX)
    assert y.labels == labels


def test_a_long_table_needs_each_entry_once():
    row, column = np.triu_indices(3)
    table = pd.DataFrame({"unit": "a", "row": row, "col": column, "x": MATRIX[row, column]})
    np.testing.assert_array_equal(r.from_matrices(table[::-1])[0], MATRIX)
    with pytest.raises(ValueError, match="second value"):
        r.from_matrices(pd.concat([table, table[:1]]))
    with pytest.raises(ValueError, match=r'missing values.*"a"'):
        r.from_matrices(table.drop(1))


def test_correlations_without_a_diagonal_need_one():
    table = pd.DataFrame({"a:b": [0.1], "a:c": [0.2], "b:c": [0.3]})
    with pytest.raises(ValueError, match="diagonal=1"):
        r.from_matrices(table)
    assert r.from_matrices(table, diagonal=1)[0, 2].tolist() == [0.2, 0.3, 1]


def test_names_that_fit_units_and_variables_alike_are_not_guessed(tmp_path):
    np.savez(tmp_path / "m.npz", m=[MATRIX] * 3, rois=list("xyz"), subjects=list("abc"))
    with pytest.raises(ValueError, match="could name the units or the variables"):
        r.from_matrices(tmp_path / "m.npz")
    y = r.from_matrices(tmp_path / "m.npz", id="subject")
    assert (y.ids, y.labels) == (list("abc"), list("xyz"))


def test_pickles_and_cut_files_are_refused(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}, {}]))
    with pytest.raises(ValueError, match="Python objects"):
        r.from_matrices(tmp_path / "objects.npy")
    np.savez(tmp_path / "cut.npz", m=[MATRIX])
    (tmp_path / "cut.npz").write_bytes((tmp_path / "cut.npz").read_bytes()[:100])
    with pytest.raises(ValueError, match="damaged"):
        r.from_matrices(tmp_path / "cut.npz")


def test_edges_add_up_and_nodes_sort_by_number():
    edges = pd.DataFrame({"day": 1, "from": ["n10", "n2", "n2", "n2"], "to": ["n1"] * 3 + ["n2"]})
    y = r.from_edges(edges)
    assert y.labels == ["n1", "n2", "n10"]
    np.testing.assert_array_equal(y[0], [[3, -2, -1], [-2, 2, 0], [-1, 0, 1]])
    assert r.from_edges(edges, nodes=["n2", "n1", "n10", "alone"])[0, 0].tolist() == [2, -2, 0, 0]
    with pytest.raises(ValueError, match='whether "km" weighs'):
        r.from_edges(edges.assign(km=3), id="day")


def test_both_directions_agree_or_are_added_on_request():
    edges = pd.DataFrame({"day": 1, "source": ["a", "b"], "target": ["b", "a"], "weight": [2, 3]})
    assert r.from_edges(edges.assign(weight=2))[0, 0, 0] == 2
    assert r.from_edges(edges, directed=True)[0, 0, 0] == 5
    with pytest.raises(ValueError, match="directed=True"):
        r.from_edges(edges)


def test_too_many_nodes_are_refused():
    edges = pd.DataFrame({"day": 1, "source": range(3000), "target": range(1, 3001)})
    with pytest.raises(ValueError, match="limit is 2,000"):
        r.from_edges(edges)


def test_directions_are_unit_vectors():
    np.testing.assert_allclose(r.from_angles([360, 90]), [[1, 0], [0, 1]], atol=1e-15)
    with pytest.raises(ValueError, match="unit="):
        r.from_angles([1, 3])
    places = pd.DataFrame({"Lon": [0, 180], "Lat": [90, 0]})
    np.testing.assert_allclose(r.from_coordinates(places), [[0, 0, 1], [-1, 0, 0]], atol=1e-15)
    with pytest.raises(ValueError, match=r"latitude beyond 90.*row 1"):
        r.from_coordinates(places, latitude="lon", longitude="lat")


def test_an_empty_variable_is_missing_not_ignored(recordings):
    with pytest.raises(ValueError, match="51 rows with missing values"):
        r.from_time_series(recordings.assign(b=""))


@pytest.mark.parametrize(("space", "point"), [("sphere", [0.6, 0.8]), ("euclidean", [0.36, 0.64])])
def test_only_the_sphere_gets_roots_of_shares(space, point):
    y = r.from_compositions([[9, 16]], space=space)
    np.testing.assert_allclose(y.points[0], point)


def test_covariances_default_to_the_log_euclidean_space(rng):
    assert r.from_matrices([MATRIX]).space == "log_euclidean"
    assert (
        r.from_time_series(rng.normal(size=(2, 9, 3)), kind="covariance").space == "log_euclidean"
    )


def test_laplacians_passed_as_adjacency_matrices_are_recognised():
    with pytest.raises(ValueError, match=r'Laplacians already.*form="matrices"'):
        r.from_adjacency([[[2, -2], [-2, 2]]])
    assert not r.from_adjacency(np.zeros((1, 2, 2))).points.any()


def test_a_series_with_time_across_is_told_its_orientation(rng):
    with pytest.raises(ValueError, match=r"3 time points of 40 variables.*transpose.*shrinkage"):
        r.from_time_series(rng.normal(size=(2, 3, 40)))
