"""The tutorial on writing a space shows the template plugin as it is."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_tutorial_shows_each_file_of_the_template_verbatim():
    page = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
    shown = dict(re.findall(r"^`(\S+)`:\n\n```\w+\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
    template = ROOT / "plugins" / "template"
    files = [template / "pyproject.toml", *template.glob("[!.]*/*.py")]
    assert shown == {
        file.relative_to(template).as_posix(): file.read_text(encoding="utf-8") for file in files
    }
