"""Discovery, with throwaway distributions laid out on the path as pip installs them."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone

import frechet_additive as fa
from frechet_additive import registry
from frechet_additive.spaces import Euclidean

LINE = """
class Line:
    def __init__(self, scale=1.0):
        self.scale = scale
    def distance(self, a, b):
        return self.scale * float(((a - b) ** 2).sum() ** 0.5)
    def geodesic(self, a, b, t):
        return a + t * (b - a)
    def transport(self, a, b, c):
        return c + b - a
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Install a one-module distribution whose entry point is its ``Line``."""
    monkeypatch.setattr(registry, "registered", {})
    modules = []

    def write(distribution, name, source=LINE):
        module = distribution.replace("-", "_")
        modules.append(module)
        (tmp_path / f"{module}.py").write_text(source)
        metadata = tmp_path / f"{module}-1.0.dist-info"
        metadata.mkdir()
        (metadata / "METADATA").write_text(f"Name: {distribution}\nVersion: 1.0\n")
        (metadata / "entry_points.txt").write_text(f"[{registry.GROUP}]\n{name} = {module}:Line\n")
        monkeypatch.syspath_prepend(tmp_path)
        os.utime(tmp_path, (len(modules), len(modules)))  # listings are cached by this time
        return metadata

    registry.installed.cache_clear()
    yield write
    registry.installed.cache_clear()
    for module in modules:
        sys.modules.pop(module, None)


def run(code, folder):
    result = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def test_a_plugin_is_found_by_name_and_takes_parameters(install):
    install("line-one", "line")
    assert "line" in fa.list_spaces()
    assert fa.get_space("line", scale=2).distance(np.zeros(2), np.array([3, 4])) == 10


def test_a_plugin_installed_while_python_runs_is_found(install):
    assert "line" not in fa.list_spaces()
    install("line-one", "line")
    assert fa.get_space("line").scale == 1
    install("line-two", "ray")
    assert "ray" in fa.list_spaces()


def test_listing_imports_no_space(install, tmp_path):
    install("line-one", "line")
    heavy = ("line_one", "frechet_additive.spaces", "geomstats", "numba", "sklearn")
    code = (
        "import sys, frechet_additive as fa\n"
        f"print('line' in fa.list_spaces(), [m for m in sys.modules if m.startswith({heavy})])"
    )
    assert run(code, tmp_path) == "True []"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import absent_dependency", "No module named 'absent_dependency'"),
        ("def (", "SyntaxError"),
        ("", "has no attribute 'Line'"),
        ("raise SystemExit('no licence')", "no licence"),
    ],
)
def test_a_plugin_that_fails_to_load_harms_only_itself_and_says_why(install, source, cause):
    install("line-one", "line")
    install("line-bad", "bad", source)
    with pytest.raises(ImportError, match=f"line-bad:bad.*{cause}"):
        fa.get_space("bad")
    assert fa.get_space("line").scale == 1


def test_a_distribution_with_damaged_metadata_harms_only_itself(install):
    install("line-one", "line")
    damaged = install("line-bad", "bad") / "entry_points.txt"
    damaged.write_text(f"[{registry.GROUP}]\nbad line_bad:Line\n")
    assert fa.get_space("line").scale == 1
    with pytest.raises(ValueError, match="entry points of line-bad cannot be read"):
        fa.get_space("bad")


@pytest.mark.parametrize(
    ("source", "cause"),
    [("class Line: distance = min", "lacks geodesic, transport"), ("Line = 3", "line-bad:bad")],
)
def test_an_entry_point_that_is_no_space_is_refused(install, source, cause):
    install("line-bad", "bad", source)
    with pytest.raises(TypeError, match=cause):
        fa.get_space("bad")


def test_a_duplicate_name_must_be_qualified(install):
    install("line-one", "line")
    install("line_two", "line", LINE.replace("1.0", "2.0"))
    with pytest.raises(ValueError, match='"line-one:line" or "line-two:line"'):
        fa.get_space("line")
    assert fa.get_space("line-one:line").scale == 1
    assert fa.get_space("Line_Two:line").scale == 2


def test_a_plugin_cannot_silently_take_a_built_in_name(install):
    install("line-one", "euclidean")
    with pytest.raises(ValueError, match="2 installed distributions"):
        fa.get_space("euclidean")
    assert isinstance(fa.get_space("frechet-additive:euclidean"), Euclidean)


@pytest.mark.parametrize("typed", ["wasserstien", "Wasserstein", "frechet-additive:wasserstien"])
def test_a_mistyped_name_suggests_the_near_ones(typed):
    with pytest.raises(ValueError, match='Did you mean "wasserstein"'):
        fa.get_space(typed)


def test_an_unknown_parameter_names_the_known_ones():
    with pytest.raises(TypeError, match=r'"wasserstein".*lowr.*levels, lower, upper'):
        fa.get_space("wasserstein", lowr=0)


@pytest.mark.usefixtures("install")
def test_registering_replaces_a_name_only_on_request():
    fa.register_space("mine", Euclidean)
    fa.register_space("mine", Euclidean)
    assert "mine" in fa.list_spaces()
    for name in "mine", "wasserstein":
        with pytest.raises(ValueError, match="replace=True"):
            fa.register_space(name, lambda: Euclidean(2))
    fa.register_space("mine", lambda: Euclidean(2), replace=True)
    assert fa.get_space("mine").point_ndim == 2


@pytest.mark.usefixtures("install")
def test_classes_instances_and_names_are_not_confused():
    with pytest.raises(TypeError, match="Pass the class itself"):
        fa.register_space("mine", Euclidean())
    with pytest.raises(TypeError, match="name first"):
        fa.register_space(Euclidean, "mine")
    with pytest.raises(TypeError, match="Pass an instance"):
        fa.frechet_mean([[1.0]], Euclidean)
    with pytest.raises(TypeError, match="takes the name"):
        fa.get_space(Euclidean())


def test_a_plugin_space_survives_clone_and_pickle(install):
    install("line-one", "line")
    space = fa.get_space("line", scale=3)
    assert clone(space, safe=False).scale == pickle.loads(pickle.dumps(space)).scale == 3


def test_joblib_workers_find_a_plugin_by_name_and_by_instance(install, tmp_path):
    install("line-one", "line")
    code = (
        "import joblib, frechet_additive as fa\n"
        "from frechet_additive.registry import resolve_space\n"
        "def scale(space): return resolve_space(space).scale\n"
        "spaces = 'line', fa.get_space('line', scale=3)\n"
        "print(joblib.Parallel(2)(joblib.delayed(scale)(space) for space in spaces))"
    )
    assert run(code, tmp_path) == "[1.0, 3]"
