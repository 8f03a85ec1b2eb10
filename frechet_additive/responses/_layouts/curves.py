"""A number at each of a unit's positions, from a long table, a wide one or an array."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from ..._phrases import name_some, quoted
from ...protocol import Array
from .._screening import Screening
from .._tables.table import Table, as_table, is_table, listed
from .stacks import read_stack
from .units import Units, group_table, id_columns, row_ids

# A hyphen after a digit is no minus sign: it joins two numbers, as in 0-4.
NUMBER = re.compile(r"(?:(?<![\d.])[-−])?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]\d+)?")
THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2},\d{3}(?!\d)")
# The words of an open bin. Those of two letters count only where they stand alone.
BELOW = r"under|below|less|fewer|younger|up[ _]?to|(?<![a-z])l[te](?![a-z])|[<≤]"
ABOVE = r"over|above|more|greater|older|plus|at[ _]?least|(?<![a-z])g[te](?![a-z])|[>≥]"
OPEN_END = re.compile(rf"(?<![a-z])(?:{BELOW}|{ABOVE})(?![a-z])", re.IGNORECASE)
COUNT_NAMES = ("count", "counts", "n", "freq", "frequency", "weight", "mass")
USUAL_NAMES = {
    "count": COUNT_NAMES,
    "density": ("density", "pdf"),
    "grid": ("grid", "x"),
    "at": ("level", "probability", "p", "tau"),
    "value": ("value",),
}


def numbers_in(name: str) -> list[float]:
    """Return the numbers in a column's name.

    >>> numbers_in("d1_4"), numbers_in("[-10, -5)"), numbers_in("0-4"), numbers_in("q0,25")
    ([1.0, 4.0], [-10.0, -5.0], [0.0, 4.0], [0.25])
    """
    if not name.startswith(("(", "[")):
        if THOUSANDS.search(name):
            raise ValueError(
                f'The name "{name}" has decimals or thousands. Write its numbers with a decimal '
                "point, and without commas."
            )
        name = re.sub(r"(?<=\d),(?=\d)", ".", name)
    return [float(number.replace("−", "-")) for number in NUMBER.findall(name)]


def single_numbers(names: Sequence[str], option: str) -> Array:
    """Return the one number in each column's name."""
    for name in names:
        if len(numbers_in(name)) != 1:
            raise ValueError(f'The name "{name}" holds no single number. Pass them as {option}=.')
    return np.array([numbers_in(name) for name in names])


def numbered_families(table: Table, besides: Sequence[str]) -> list[list[str]]:
    """Return the sets of several columns that are named by one prefix and a number."""
    families = defaultdict(list)
    for column in table.without(besides).columns:
        if number := NUMBER.search(column):
            prefix = column[: number.start()].casefold()
            families[re.sub(rf"{BELOW}|{ABOVE}|than|inf|[\W_]", "", prefix)].append(column)
    return [family for family in families.values() if len(family) > 1]


def read_curves(
    data: Any,
    id: Any,
    position: tuple[str, Any],
    height: tuple[str, Any],
    screening: Screening,
    from_names: Callable[[Sequence[str], str], Array] = single_numbers,
) -> Units:
    """Return rows (position..., height). Both come as an option's name and the user's value.

    Positions are a column of a long table or, for a wide one, numbers that are given or that
    ``from_names`` reads in the names of the columns.
    """
    (position_option, positions), (height_option, heights) = position, height
    if not is_table(data):
        matrix, ids, names = read_stack(data, id, heights, None, 2)
    else:
        table = as_table(data)
        taken = id_columns(table, id)
        families = numbered_families(table, taken)
        named = isinstance(positions, str) or isinstance(heights, str)
        if named or (positions is None and heights is None and not families):
            return _read_long(table, id, position, height, screening)
        if heights is None and positions is not None and not families:
            families = [table.numeric_columns(taken)]
        if heights is None and len(families) > 1:
            raise ValueError(
                f"{table.source} has several sets of numbered columns, starting with "
                f"{name_some(quoted(family[0] for family in families))}. List one in "
                f"{height_option}=."
            )
        screening.columns = names = table.find_all(listed(heights)) or families[0]
        if heights is None:
            _refuse_left_out(table.without(taken), names, height_option)
        matrix, ids = table.matrix(names), row_ids(table, taken)
        screening.name_rows = table.name_rows
    if positions is None and names is None:
        raise ValueError(
            f"The columns have no names. Say what they stand for with {position_option}=."
        )
    places = from_names(names, position_option) if positions is None else np.array(positions, float)
    if len(places) != matrix.shape[1]:
        raise ValueError(
            f"{position_option}= describes {len(places)} columns, but the data have "
            f"{matrix.shape[1]}. Correct it, or list the columns in {height_option}=."
        )
    places = places.reshape(len(places), -1)
    cells = np.empty((*matrix.shape, places.shape[1] + 1))
    cells[..., :-1], cells[..., -1] = places, matrix
    rows = cells.reshape(-1, cells.shape[-1])
    return Units(ids, np.arange(len(matrix) + 1) * len(places), rows, screening.name_rows)


def sort_curves(units: Units) -> None:
    """Put rows (position, height) in order, and refuse infinity or a position that repeats."""
    if np.isinf(units.rows).any():
        units.refuse(np.isinf(units.rows).any(axis=1), "hold infinity. Leave out that position.")
    units.sort()
    positions = units.rows[:, 0]
    repeated = np.flatnonzero(units.follows() & (positions[1:] == positions[:-1]))
    if len(repeated):
        raise ValueError(
            f"The data of {units.name(units.owner(repeated[0]))} have two values at "
            f"{positions[repeated[0]]:g}. Remove one, or list in id= all the columns that "
            "identify a unit."
        )


def _refuse_left_out(table: Table, family: list[str], option: str) -> None:
    """Refuse a column of numbers that stands among a family's, or beside them as an open end."""
    places = [place for place, column in enumerate(table.columns) if column in family]
    if not places:
        raise ValueError(f"{table.source} has no columns of numbers. List them in {option}=.")
    among = set(table.columns[places[0] : places[-1]])
    for column in table.columns[max(places[0] - 1, 0) : places[-1] + 2]:
        if (
            column not in family
            and (column in among or OPEN_END.search(column))
            and table.is_numeric(column)
        ):
            raise ValueError(
                f'{table.source}, column "{column}", seems to belong with "{family[0]}", but '
                f"is not named like it. Rename it, or list the columns in {option}=."
            )


def _read_long(
    table: Table, id: Any, position: tuple[str, Any], height: tuple[str, Any], screening: Screening
) -> Units:
    roles = dict([position, height])
    found = {
        option: table.find_all(given) or table.like(*USUAL_NAMES[option])
        for option, given in roles.items()
    }
    rest = table.numeric_columns(chain(id_columns(table, id), *found.values()))
    screening.columns = [table.choose(option, None, found[option] or rest) for option in roles]
    if len(set(screening.columns)) == 1:
        raise ValueError(
            f"{table.source} needs two columns. Name them with {'= and '.join(roles)}=."
        )
    rows = table.matrix(screening.columns)
    return group_table(table, id_columns(table, id, screening.columns), rows)
