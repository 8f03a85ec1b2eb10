"""From the options of ``fit`` to the arguments of an estimator."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import click
import pandas as pd

from .._signatures import parameters_of
from ..protocol import Array
from ..registry import get_space
from ..responses import (
    FORMS,
    ID_JOINER,
    SERIES_SPACES,
    DataChangedWarning,
    Responses,
    Table,
    is_table,
    load,
    usual_space,
)
from ..smoothers import Kind, parse_kind
from ._forms import FORM_OPTIONS
from ._options import READING, given


class TrainingData(NamedTuple):
    """What ``fit`` needs, and in ``metadata`` what ``predict`` will."""

    X: pd.DataFrame
    y: Responses
    terms: dict[str, Kind]
    groups: Array | None
    weights: Array | None
    metadata: dict[str, Any]


def read_training(options: dict[str, Any]) -> TrainingData:
    """Read, convert and join the files."""
    conversion = _conversion(options)
    table, responses = _open(options)
    columns, terms = _terms(options["terms"], table)
    roles = {role: table.find(name) for role, name in given(options, ["groups", "weights"]).items()}
    spellings = {table.find(name): name for name in columns or ()}
    further = [name for name in dict.fromkeys(roles.values()) if name not in spellings]
    if "weights" in roles and not table.is_numeric(roles["weights"]):
        raise ValueError(f'The weights in "{roles["weights"]}" are text. Name a column of numbers.')
    read = partial(
        load,
        table,
        responses,
        form=options["form"],
        id=_single(options["id"]),
        response_id=_single(options["response_id"]),
        columns=columns and columns + further,
        where=options["where"],
        missing="drop" if options["drop_missing"] else "raise",
        unmatched="drop" if options["drop_unmatched"] else "raise",
        invalid=options["invalid"],
        **conversion,
    )
    X, y = read(**_space(options, read))
    unused = further if columns else [*further, *table.find_all(options["id"])]
    if set(further) - set(X.columns) or set(X.columns) <= set(unused):
        raise ValueError("It is not clear which columns are predictors. List them in --terms.")
    values = {role: X[spellings.get(name, name)].to_numpy() for role, name in roles.items()}
    metadata = {
        "id": options["id"] or (X.index.name.split(ID_JOINER) if X.index.name else []),
        "text": options["text"] or [],
        "form": options["form"],
        "unit": options["unit"],
    }
    X = X.drop(columns=unused, errors="ignore")
    return TrainingData(X, y, terms, values.get("groups"), values.get("weights"), metadata)


def _conversion(options: dict[str, Any]) -> dict[str, Any]:
    """Return the options of the form's own function."""
    form = options["form"]
    conversion: dict[str, Any] = {}
    flags = {str(option.name): option.opts[0] for option in FORM_OPTIONS}
    known = [*parameters_of(FORMS[form]), *["unweighted"] * (form == "edges")]
    for name, value in given(options, flags).items():
        if name not in known:
            own = ", ".join(flags[key] for key in known if key in flags)
            bound = f" To bound the space, pass --space-param {name}={value}."
            raise click.UsageError(
                f"{flags[name]} does not apply to {form}, whose options are {own}."
                + bound * (name in ("lower", "upper"))
            )
        conversion |= {"weight": False} if name == "unweighted" else {name: value}
    return conversion


def _space(options: dict[str, Any], read: Callable[..., tuple[Any, Responses]]) -> dict[str, Any]:
    """Return the conversion's ``space``. A bare name leaves the parameters to the data."""
    if not options["space_param"]:
        return given(options, ["space"])
    form = options["form"]
    name = options["space"] or parameters_of(FORMS[form])["space"].default
    if name is None and form == "time_series":
        name = SERIES_SPACES[options["kind"] or "correlation"]
    elif name is None:  # only the matrices themselves show their space
        with warnings.catch_warnings(action="ignore", category=DataChangedWarning):
            name = usual_space(read(space="euclidean")[1].points)
    return {"space": get_space(name, **dict(options["space_param"]))}


def _open(options: dict[str, Any]) -> tuple[Table, Any]:
    """Open the predictors and, unless they share that file or are arrays, the responses."""
    reading = given(options, READING)
    text, responses = reading.pop("text", []), options["responses"]
    table = Table(options["predictors"], **reading)
    if responses == options["predictors"] or not is_table(responses):
        return table.with_text(text), None if responses == options["predictors"] else responses
    other = Table(responses, **reading)
    theirs = [name for name in text if other.like(name)]
    ours = [name for name in text if name not in theirs or table.like(name)]
    return table.with_text(ours), other.with_text(theirs)


def _terms(items: list[str] | None, table: Table) -> tuple[list[str] | None, dict[str, Kind]]:
    """Split the items COLUMN[:KIND] into the columns, and the kinds that were given."""
    if items is None:
        return None, {}
    columns: dict[str, str] = {}
    kinds = {}
    for item in items:
        name = item
        if ":" in item and not table.like(item):
            name, _, kind = (part.strip() for part in item.rpartition(":"))
            kinds[name] = parse_kind(kind, name)
        if table.find(name) in columns:
            raise click.UsageError(f'--terms names "{name}" twice.')
        columns[table.find(name)] = name
    return list(columns.values()), kinds


def _single(names: list[str] | None) -> Any:
    """Return one name as text, which may also be the name of an array in a file."""
    return names[0] if names is not None and len(names) == 1 else names
