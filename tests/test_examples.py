"""The example scripts run at small sizes, and save their figures."""

import runpy
from pathlib import Path

import pytest
from matplotlib.image import imread

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize(
    ("script", "options", "figures"),
    [
        ("ant_networks", ["--ants", "40"], 3),
        ("tensor_helix", ["--tensors", "200", "--runs", "1"], 2),
        ("wind_direction", ["--every", "41"], 1),
    ],
)
def test_an_example_saves_its_figures(script, options, figures, tmp_path, monkeypatch, request):
    if script != "tensor_helix":
        request.getfixturevalue("data_folder")
    monkeypatch.setattr("sys.argv", [script, str(tmp_path / "figures"), *options])
    runpy.run_path(str(EXAMPLES / f"{script}.py"), run_name="__main__")
    images = [imread(path) for path in tmp_path.glob("figures/*.png")]
    assert len(images) == figures
    assert all(image[..., :3].std() > 0.05 for image in images)
