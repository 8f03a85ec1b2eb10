"""What only a real process shows: its imports, its pipes, its terminal, and the manual's shell."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import frechet_additive as fa
from frechet_additive.cli._spaces import BUILT_IN
from frechet_additive.registry import installed

PROGRAM = [sys.executable, "-m", "frechet_additive"]
PREDICT = [*PROGRAM, "predict", "delays.model", "airport_days.csv"]
PAGE = Path(__file__).parents[2] / "docs" / "command-line.md"


@pytest.mark.parametrize("arguments", ["--help", "fit -h", "predict --help", "spaces", "--version"])
def test_help_and_spaces_import_nothing_heavy(arguments):
    line = [sys.executable, "-X", "importtime", *PROGRAM[1:], *arguments.split()]
    result = subprocess.run(line, capture_output=True, text=True, check=True)
    assert result.stdout
    assert not re.search(r"\| +(pandas|sklearn|numba|scipy|matplotlib)$", result.stderr, re.M)


def test_spaces_lists_and_describes_them_all(command):
    assert [line.split()[0] for line in command("spaces").out.splitlines()] == fa.list_spaces()
    assert set(BUILT_IN) == {e.name for e in installed() if e.dist.name == "frechet-additive"}


def test_a_closed_pipe_is_quiet_and_a_second_predict_compiles_nothing(fit):
    fit()
    with subprocess.Popen(PREDICT, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    verbose = os.environ | {"NUMBA_DEBUG_CACHE": "1"}
    log = subprocess.run(PREDICT, capture_output=True, text=True, env=verbose).stdout
    assert "data loaded" in log
    assert "data saved" not in log


def test_progress_shows_only_on_a_terminal(fit, monkeypatch):
    assert fit().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "2/3 Fitting" in fit().err


def test_the_shell_examples_of_the_manual_run(days, tmp_path):
    script = "".join(re.findall(r"^```sh\n(.*?)^```", PAGE.read_text("utf-8"), re.S | re.M))
    program = f'frechet-additive() {{ "{sys.executable}" -m frechet_additive "$@"; }}\n'
    result = subprocess.run(
        ["bash", "-ec", program + script], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert len((tmp_path / "predictions.csv").read_text().splitlines()) == 4
    assert "<html" in (tmp_path / "jfk.html").read_text("utf-8")

    scores = dict(re.findall(r"^  (mean|global|additive) +(\S+) ±", result.stdout, re.M))
    assert float(scores["additive"]) > float(scores["global"]) > float(scores["mean"]) == 0
    assert (tmp_path / "demo-output/effects.png").read_bytes().startswith(b"\x89PNG")
    assert "day_of_year" in fa.load(tmp_path / "demo-output/delays.model").terms_
    assert "departure delay" in (tmp_path / "demo-output/report.html").read_text("utf-8")
