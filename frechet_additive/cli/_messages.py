"""Errors, warnings and progress, on standard error and in the command line's own terms."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

PHRASES = {
    'missing="drop"': "--drop-missing",
    'There, unmatched="drop"': "--drop-unmatched",
    "; before cross-validation, put both in one order with fa.responses.join": "",
    " in fa.responses": "",
    "with fa.responses": "with --as",
    "dayfirst=True or False": "--day-first or --month-first",
    "directed=True": "--directed",
    "weight= with a column's name, or False": "--response-weight with a column, or --unweighted",
    "Leave out the empty ones with columns=": "Leave the empty columns out of --terms",
    "make it the index of X": "pass it as --id, or leave it out of --terms",
    "Raise max_iter": "Raise --model-param max_iter",
    "sample_weight": "--weights",
    "Omit groups": "Omit --groups",
    "AdditiveFrechetRegressor": "--model additive",
    "call fa.register_space first": "register it and predict in Python",
    "call fa.load(path, space=...)": "call fa.load(path, space=...) in Python",
}
RENAMED = {"columns": "terms", "weight": "response-weight", "form": "as"}
OPTIONS = (
    "at column columns count decimal density diagonal edges encoding form grid id invalid kind "
    "labels latitude levels longitude lower nodes row sheet shrinkage source target text time "
    "unit upper value variable weight where"
)
PARAMETERS = {
    "--space-param": "alpha dimension metric signed",
    "--model-param": "bandwidth compose kernel refine select smoother solver",
}
FLAGS = {name: f"--{RENAMED.get(name, name)} " for name in OPTIONS.split()} | {
    name: f"{flag} {name}=" for flag, names in PARAMETERS.items() for name in names.split()
}
PYTHON = re.compile(
    rf"(?P<phrase>{'|'.join(map(re.escape, PHRASES))})"
    r'|\b[XY]\[\d+\] \(id (?:"(?P<row>row \d+)"|(?P<unit>".*?"))\)'
    r"|\bY\[(?P<position>\d+)\]"
    r"|\b[A-Z]\w+\([^()]*"  # a space, as it prints itself
    r"|(?P<count> such rows): [^)]*"
    r"""|terms=\{['"]?(?P<column>.*?)['"]?: "categorical"\}"""
    rf"|(?<![\w/-])(?<!-param )(?P<name>{'|'.join(FLAGS)})="
    r'(?P<values>"[^"]*"(?:(?:, | or )"[^"]*")*|True|-?\d+|(?=[\s.,]|$))'
    r'|"[^"]*"'  # users' own text stays as it is
)


def reworded(message: str) -> str:
    """Turn the Python parameters that a message names into options.

    >>> reworded('Y[3] (id "unit=7") is singular. Pass invalid="drop" or "nearest", or id=.')
    'unit "unit=7" is singular. Pass --invalid drop or nearest, or --id.'
    """

    def rewrite(found: re.Match[str]) -> str:
        if found["name"]:
            values = re.sub(r'"(\w[\w-]+)"', r"\1", found["values"]).replace("True", "true")
            return (FLAGS[found["name"]] + values).rstrip()
        if found["column"]:
            return f"--terms {found['column']}:categorical"
        if found["position"]:
            return f"no. {int(found['position']) + 1}"
        if found["unit"]:
            return f"unit {found['unit']}"
        return found["row"] or found["count"] or PHRASES.get(found["phrase"], found[0])

    return PYTHON.sub(rewrite, message)


def show(label: str, message: str, reword: bool = True) -> None:
    """Write one line. Control characters from a file never reach the terminal."""
    text = re.sub(r"\s*[\x00-\x1f\x7f-\x9f]\s*", " ", reworded(message) if reword else message)
    click.echo(f"{label}: {text}", err=True)


def show_warning(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
    """Stand in for ``warnings.showwarning``. What the user asked for is only a note."""
    _on_terminal("")
    show("Note" if category.__name__ == "DataChangedWarning" else "Warning", str(message))


@contextmanager
def step(text: str, number: int, count: int) -> Iterator[None]:
    """Show on a terminal, and nowhere else, how far a command has come."""
    _on_terminal(f"[{'#' * 4 * (number - 1):-<{4 * count}}] {number}/{count} {text}")
    try:
        yield
    finally:
        _on_terminal("")


def _on_terminal(line: str) -> None:
    if sys.stderr.isatty():
        click.echo(f"\r\x1b[K{line}\r", err=True, nl=False)
