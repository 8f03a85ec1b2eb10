"""Importing the package is light and leaves the process as it was."""

import subprocess
import sys

import frechet_additive as fa

SCRIPT = """
import logging, sys, warnings
state = lambda: (logging.root.level, list(logging.root.handlers), list(warnings.filters))
before = state()
import frechet_additive as fa
assert state() == before
fa.list_spaces()
heavy = {"sklearn", "geomstats", "pymanopt", "numba", "matplotlib", "pandas"} & set(sys.modules)
assert not heavy, heavy
assert not [name for name in sys.modules if name.startswith("frechet_additive.spaces.")]
"""


def test_import_is_silent_and_loads_nothing_heavy():
    result = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_every_public_name_loads_and_is_documented():
    assert [name for name in fa.__all__ if not getattr(fa, name).__doc__] == []
