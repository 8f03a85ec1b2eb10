"""Parameters, names, labels and levels as JSON. Only the types listed here are ever built."""

import datetime as dt
import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._signatures import arguments_of
from ..means import SOLVERS
from ..protocol import GeodesicTransportSpace
from ..registry import get_space, name_of, provides
from ..smoothers import Periodic
from ._checks import require

MAX_RANGE_LENGTH = 2**20
SOLVER_NAMES = {solver: name for name, solver in SOLVERS.items()}
SCALARS = {np.dtype(code).name: np.dtype(code).type for code in "?bhilqBHILQefd"}


class UnsavableError(TypeError):
    """The format has no place for a value."""


class MissingSpaceError(ValueError):
    """A file needs a space that this process does not have."""


class Codec(NamedTuple):
    """How one type is split into simpler values, and built from them."""

    type: Any
    split: Callable[[Any], Any]
    build: Callable[[Any], Any]


def _split_space(space: GeodesicTransportSpace) -> list[Any]:
    name = name_of(space)
    if name is None:
        raise UnsavableError(f"The space {space!r} has no name. Register its class.")
    if hasattr(space, "get_params"):
        return [name, space.get_params(deep=False)]
    try:
        return [name, arguments_of(space)]
    except AttributeError as error:
        raise UnsavableError(f"The space {space!r} does not keep its parameters.") from error


def build_space(name: str, parameters: dict[str, Any]) -> GeodesicTransportSpace:
    """Build a space by "distribution:name" or, if it has moved since, by its name alone."""
    distribution, _, short = name.rpartition(":")
    known = next(filter(provides, (name, short)), None)
    if known is None:
        raise MissingSpaceError(
            f'needs the space "{short}". '
            + (
                f'Install the plugin "{distribution}", which provides it.'
                if distribution
                else "Install its plugin, or call fa.register_space first."
            )
        )
    return get_space(known, **parameters)


def _build_range(parts: list[int]) -> range:
    """Build a range that is short enough to list: its three numbers may stand for any length."""
    numbers = range(*parts)
    require(not numbers[MAX_RANGE_LENGTH:], f"a range has over {MAX_RANGE_LENGTH:,} items")
    return numbers


# A subclass comes before its base.
CODECS = {
    "numpy_date": Codec(np.datetime64, str, np.datetime64),
    "numpy_number": Codec(
        np.bool_ | np.integer | np.float16 | np.float32,
        lambda x: [x.dtype.name, x.item()],
        lambda parts: SCALARS[parts[0]](parts[1]),
    ),
    "float": Codec(float, lambda x: repr(float(x)), float),
    "decimal": Codec(Decimal, str, Decimal),
    "bytes": Codec(bytes, bytes.hex, bytes.fromhex),
    "tuple": Codec(tuple, list, tuple),
    "range": Codec(range, lambda x: [x.start, x.stop, x.step], _build_range),
    "mapping": Codec(Mapping, lambda x: [list(pair) for pair in x.items()], dict),
    "object_array": Codec(np.ndarray, np.ndarray.tolist, lambda x: np.array(x, dtype=object)),
    "index": Codec(pd.Index, pd.Index.tolist, pd.Index),
    "series": Codec(pd.Series, lambda x: [x.tolist(), x.index], lambda parts: pd.Series(*parts)),
    "timestamp": Codec(pd.Timestamp, pd.Timestamp.isoformat, pd.Timestamp),
    "datetime": Codec(dt.datetime, dt.datetime.isoformat, dt.datetime.fromisoformat),
    "date": Codec(dt.date, dt.date.isoformat, dt.date.fromisoformat),
    "time": Codec(dt.time, dt.time.isoformat, dt.time.fromisoformat),
    "duration": Codec(dt.timedelta, lambda x: pd.Timedelta(x).isoformat(), pd.Timedelta),
    "period": Codec(pd.Period, lambda x: [str(x), x.freqstr], lambda parts: pd.Period(*parts)),
    "interval": Codec(
        pd.Interval, lambda x: [x.left, x.right, x.closed], lambda parts: pd.Interval(*parts)
    ),
    "periodic": Codec(Periodic, lambda x: x.period, Periodic),
    "solver": Codec(
        tuple(SOLVER_NAMES),
        lambda x: [SOLVER_NAMES.get(type(x)) or _refuse(x), x.get_params()],
        lambda parts: SOLVERS[parts[0]](**parts[1]),
    ),
    "space": Codec(GeodesicTransportSpace, _split_space, lambda parts: build_space(*parts)),
}


def encode(value: Any) -> Any:
    """Return a value as JSON's types and plain arrays.

    >>> encode([1, ("a", float("inf"))])
    [1, {'type': 'tuple', 'value': ['a', {'type': 'float', 'value': 'inf'}]}]
    """
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, list):
        return [encode(item) for item in value]
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return value
    for name, codec in CODECS.items():
        if isinstance(value, codec.type):
            return {"type": name, "value": encode(codec.split(value))}
    return _refuse(value)


def decode(node: Any) -> Any:
    """Undo ``encode``."""
    if isinstance(node, list):
        return [decode(item) for item in node]
    if isinstance(node, dict):
        return CODECS[node["type"]].build(decode(node["value"]))
    return node


def _refuse(value: Any) -> Any:
    raise UnsavableError(
        f"The model holds {value!r}, and a {type(value).__name__} cannot be saved. Use text, "
        "numbers or dates for names and levels, and a solver of fa.means."
    )
