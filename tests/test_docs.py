"""Every Python example of the manual runs as written."""

import re
from pathlib import Path

import pytest

import frechet_additive as fa

ROOT = Path(__file__).parents[1]
PAGES = {
    str(page.relative_to(ROOT)): blocks
    for page in [
        ROOT / "README.md",
        *sorted(ROOT.glob("docs/**/*.md")),
        *sorted(ROOT.glob("plugins/*/README.md")),
    ]
    if (blocks := re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.S | re.M))
}


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_of_a_page_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for number, block in enumerate(PAGES[page], 1):
        exec(compile(block, f"{page}, example {number}", "exec"), namespace)


def test_the_api_page_lists_every_public_name():
    listed = re.findall(r"`fa\.(\w+)`", (ROOT / "docs/api.md").read_text("utf-8"))
    assert sorted(listed) == sorted(fa.__all__)
