"""From histograms to quantile functions."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._phrases import name_some, quoted
from ...protocol import Array, SpaceLike
from .._layouts.curves import ABOVE, BELOW, COUNT_NAMES, numbers_in, read_curves
from .._layouts.units import Units, group_table, id_columns
from .._responses import Responses
from .._screening import Invalid, Missing, Screening
from .._tables.table import Table, as_table, is_table
from .levels import as_levels
from .pieces import invert_pieces
from .support import bounded_by

LEFT_NAMES = ("left", "lower", "low", "from", "start", "bin_left", "bin_start")
RIGHT_NAMES = ("right", "upper", "high", "to", "end", "bin_right", "bin_end")
OPEN_ABOVE = re.compile(rf"{ABOVE}|\+$|\d\W+inf", re.IGNORECASE)
OPEN_BELOW = re.compile(rf"{BELOW}|-inf", re.IGNORECASE)


def from_histograms(
    data: Any,
    *,
    id: Any = None,
    count: Any = None,
    edges: Any = None,
    lower: float | None = None,
    upper: float | None = None,
    levels: Any = 100,
    space: SpaceLike = "wasserstein",
    missing: Missing = "raise",
    invalid: Invalid = "raise",
) -> Responses:
    """Turn histograms into quantile functions, with each bin's mass spread evenly over it.

    Parameters
    ----------
    data : table, or counts of shape (n, k)
        A wide table has a column for each bin, with a name such as ``d1_4``, ``[5, 10)`` or
        ``100+``. A long one has a row for each bin.
    count : column name, or the k columns of a wide table
        Counts or masses, not heights of a density.
    edges : k + 1 numbers, or column names
        A long table has either two columns of edges, or one of bins' names.
    lower, upper : float, optional
        Where an open first bin starts, and where an open last bin ends.
    space : str or space
        "wasserstein", by name, is bounded by the outer edges. An instance keeps its own bounds.
    id, levels, missing, invalid
        As for ``from_samples``. A missing count drops its whole unit.

    Examples
    --------
    >>> from_histograms([[2, 2]], edges=[0, 1, np.inf], upper=5, levels=4).points
    array([[0.25, 0.75, 2.  , 4.  ]])
    """
    screening = Screening(missing, invalid)
    table = as_table(data) if is_table(data) else None
    names = [] if table is None else _edge_columns(table, edges)
    if table is not None and names:
        units = _read_long(table, id, names, count, screening)
    else:
        bins = None if edges is None else np.column_stack([edges[:-1], edges[1:]])
        source = data if table is None else table
        units = read_curves(source, id, ("edges", bins), ("count", count), screening, _named_bins)
    left, right, masses = units.rows.T
    _close(left, masses, "lower", lower)
    _close(right, masses, "upper", upper)
    units.refuse((masses < 0) | np.isinf(masses), "hold a negative or infinite count. Correct it.")
    units.refuse(
        right < left, "hold a bin that ends before it starts. Check edges, lower and upper."
    )
    grid = as_levels(levels, len(units))
    units.sort()
    overlaps = units.follows() & (left[1:] < right[:-1] - 1e-9 * np.abs(left[1:]))
    if overlaps.any():
        raise ValueError(
            f"The bins of {units.name(units.owner(overlaps.argmax()))} overlap. Remove the "
            "repeated ones, or list in id= all the columns that identify a unit."
        )
    points = invert_pieces(units.rows, np.zeros(len(masses)), units.offsets, grid)
    return screening.finish(points, units.ids, grid, bounded_by(left, right, space))


def _close(ends: Array, masses: Array, option: str, edge: float | None) -> None:
    """Put the user's edge in place of the open ends on one side."""
    is_open = np.isinf(ends)
    if edge is None:
        if np.any(masses[is_open] > 0):
            raise ValueError(f"A bin is open at its {option} end. Pass {option}= to close it.")
    elif is_open.any() or edge in ends:
        ends[is_open] = edge
    else:
        raise ValueError(
            f"No bin is open at its {option} end, so {option}={edge} closes none. Check that "
            "count= and edges= cover every bin."
        )


def _edge_columns(table: Table, edges: Any) -> list[str]:
    """Return the columns that describe the bins of a long table, and none for a wide one."""
    if edges is not None:
        return table.find_all(edges) if isinstance(edges[0], str) else []
    left, right = table.like(*LEFT_NAMES), table.like(*RIGHT_NAMES)
    return left + right if len(left) == len(right) == 1 else table.like("bin")


def _read_long(table: Table, id: Any, edges: list[str], count: Any, screening: Screening) -> Units:
    candidates = table.like(*COUNT_NAMES) or table.numeric_columns(edges + id_columns(table, id))
    count = table.choose("count", count, candidates)
    if len(edges) == 1:
        codes, names = table.labels(edges[0])
        bins = np.vstack([_named_bins(names, "edges"), [np.nan, np.nan]])[codes]
    else:
        bins = np.column_stack([table.numbers(column, infinite=True) for column in edges])
        bins[np.isnan(bins[:, 1]), 1] = np.inf
    screening.columns = [*edges, count]
    rows = np.column_stack([bins, table.numbers(count)])
    return group_table(table, id_columns(table, id, screening.columns), rows)


def _named_bins(names: Sequence[str], option: str) -> Array:
    """Return the edges (k, 2) of bins from their names. Beside 5-9, the bin 0-4 ends at 5."""
    numbers = [numbers_in(name) for name in names]
    if all(len(pair) in (1, 2) for pair in numbers):
        bins = np.array([[pair[0], pair[-1]] for pair in numbers])
        bins[[bool(OPEN_BELOW.search(name)) for name in names], 0] = -np.inf
        bins[[bool(OPEN_ABOVE.search(name)) for name in names], 1] = np.inf
        order = np.argsort(bins[:, 0])
        left, right = bins[order].T
        if len(left) > 1 and right[-1] == left[-1] and right[-2] > left[-2]:
            right[-1] = np.inf  # a lone 85 after 80-84 is the open bin
        gaps = left[1:] - right[:-1]
        closed = gaps[np.isfinite(left[:-1])]
        step = closed[0] if len(closed) else 0
        if (
            np.any(right > left)
            and np.all(closed == step)
            and step in (0, 1)
            and set(gaps) <= {0, step}
        ):
            bins[order, 1] = [*left[1:], right[-1] + step]
            return bins
    raise ValueError(
        f"The names {name_some(quoted(names), 5)} do not show adjoining bins. Pass {option}= with "
        "the edges, one more than there are bins."
    )
