"""The types of options' values, and the options that several commands share."""

import csv
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from .._atomic import writable

READING = ("text", "decimal", "dayfirst", "sheet", "encoding")


def names(text: str) -> list[str]:
    """Split a list at its commas. Quotes protect a name that holds one.

    >>> names('age, "height, cm"')
    ['age', 'height, cm']
    """
    found = [name.strip() for name in next(csv.reader([text], skipinitialspace=True), [])]
    if not found or "" in found:
        raise click.BadParameter(f'"{text}" lacks a name. Separate the names by single commas.')
    return found


def one_or_more(text: str) -> str | list[str]:
    """Return one name as it is, and several as a list."""
    found = names(text)
    return found[0] if len(found) == 1 else found


def literal(text: str) -> Any:
    """Read a number, true or false, a list with commas, or else text.

    >>> [literal(text) for text in ("20", ".5,1", "True", "oas")]
    [20, [0.5, 1], True, 'oas']
    """
    if "," in text:
        return [literal(part.strip()) for part in text.split(",")]
    for read in int, float:
        with suppress(ValueError):
            return read(text)
    return {"true": True, "false": False}.get(text.lower(), text)


def count_or_levels(text: str) -> int | list[float]:
    """Read how many quantiles to keep, or which."""
    try:
        return int(text) if text.isdecimal() else [float(part) for part in text.split(",")]
    except ValueError:
        raise click.BadParameter(
            f'"{text}" is neither a count nor a list such as 0.1,0.5,0.9.'
        ) from None


def assignment(text: str) -> tuple[str, Any]:
    """Split NAME=VALUE."""
    name, _, value = (part.strip() for part in text.partition("="))
    if not name or not value:
        raise click.BadParameter(f'"{text}" is not NAME=VALUE.')
    return name.replace("-", "_"), literal(value)


def option(flags: str, metavar: str, help: str, type: Any = str, **more: Any) -> click.Option:
    """Declare an option that takes a value."""
    return click.Option(flags.split(), metavar=metavar, help=help, type=type, **more)


def flag(flags: str, help: str, **more: Any) -> click.Option:
    """Declare an option that takes none."""
    return click.Option(flags.split(), is_flag=True, help=help, **more)


def reading_options() -> list[click.Option]:
    """Return the options that settle what a table leaves open."""
    return [
        option("--text", "COLUMNS", "Keep these columns as text, whatever they look like.", names),
        option("--decimal", ".|,", "The decimal mark.", click.Choice([".", ","])),
        flag("--day-first/--month-first dayfirst", "How to read 01/02/2024.", default=None),
        option("--sheet", "NAME", "The sheet of a workbook that has several."),
        option("--encoding", "NAME", "Such as cp1252 or utf-16. By default utf-8."),
    ]


def given(options: dict[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    """Return those of some options that the user set."""
    return {key: options[key] for key in keys if options[key] is not None}


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """Refuse, before any work, a file that cannot be written or that would replace another."""
    taken = [Path(name).expanduser().resolve() for name in inputs if name is not None]
    for name in (name for name in outputs if name is not None):
        path = writable(name)
        if any(path == o or (path.exists() and o.exists() and path.samefile(o)) for o in taken):
            raise click.BadParameter(
                f"Cannot write {name}: this command also uses it. Name another file."
            )
        taken.append(path)


class Command(click.Command):
    """A command whose help lists the options, and rows (term, meaning), under headings."""

    def __init__(self, callback: Callable[..., None], sections: dict[str, list[Any]]) -> None:
        self.sections = sections
        parameters = [parameter for section in sections.values() for parameter in section]
        parameters = [row for row in parameters if not isinstance(row, tuple)]
        super().__init__(
            callback.__name__.lstrip("_"), None, callback, parameters, help=callback.__doc__
        )

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, section in self.sections.items():
            rows = [row if isinstance(row, tuple) else row.get_help_record(ctx) for row in section]
            with formatter.section(heading):
                formatter.write_dl([row for row in rows if row], col_max=26)
