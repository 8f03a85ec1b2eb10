"""From edge lists and adjacency matrices to graph Laplacians."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from ..._compile import compiled
from ..._phrases import name_some, quoted
from ...protocol import Array, SpaceLike
from .._layouts.curves import COUNT_NAMES
from .._layouts.entries import pair_codes, pair_columns, read_squares
from .._layouts.stacks import check_matrices
from .._layouts.units import id_columns, unit_codes
from .._responses import Responses
from .._screening import Invalid, Missing, Screening, name_units
from .._tables.table import as_table
from .._text.names import as_text
from .matrices import usual_space


def from_edges(
    data: Any,
    *,
    id: Any = None,
    source: str | None = None,
    target: str | None = None,
    weight: str | Literal[False] | None = None,
    nodes: Sequence[Any] | None = None,
    directed: bool = False,
    space: SpaceLike = "laplacian",
    missing: Missing = "raise",
    invalid: Invalid = "raise",
) -> Responses:
    """Turn an edge list into one graph Laplacian for each unit.

    Repeated rows add up, an absent pair has weight 0, and loops do not enter a Laplacian.

    Parameters
    ----------
    data : table
    source, target : column names
    weight : column name, or False to count each row once
    nodes : sequence, optional
        All nodes, in order. By default those that occur, sorted.
    directed : bool
        Whether to add up the two directions of a pair. If not, both must agree where both occur.
    id, space, missing, invalid
        As for ``from_samples``. A missing weight drops its whole network.

    Examples
    --------
    >>> import pandas as pd
    >>> from_edges(pd.DataFrame({"day": [1], "from": ["a"], "to": ["b"], "weight": [3]}))[0]
    array([[ 3., -3.],
           [-3.,  3.]])
    """
    screening = Screening(missing, invalid)
    table = as_table(data)
    ends = pair_columns(table, {"source": source, "target": target})
    weights = [] if weight is False else table.find_all(weight) or table.like(*COUNT_NAMES)
    screening.columns = ends + weights
    id = id_columns(table, id, screening.columns)
    unsure = weights[1:] if weights else table.numeric_columns(ends + id)
    if weight is None and unsure:
        raise ValueError(
            f"{table.source} does not show whether {name_some(quoted(unsure))} weighs the edges. "
            "Pass weight= with a column's name, or False."
        )
    units, ids = unit_codes(table, id)
    first, second, labels = pair_codes(table, ends)
    if nodes is not None:
        places = {as_text(node): place for place, node in enumerate(nodes)}
        if unknown := [label for label in labels if label not in places]:
            raise ValueError(f"nodes= lacks {name_some(quoted(unknown))}. List every node.")
        moved = np.array([places[label] for label in labels])
        first, second, labels = moved[first], moved[second], [as_text(node) for node in nodes]
    check_matrices(len(ids), len(labels))
    values = table.numbers(weights[0]) if weights else np.ones(len(table))
    shape = len(ids), len(labels), len(labels)
    cells = np.ravel_multi_index((units, first, second), shape)
    stated = np.zeros(shape, bool)
    stated.ravel()[cells] = True
    if np.count_nonzero(stated) < len(cells):  # the order of the rows must not reach a sum's digits
        order = np.argsort(values)
        cells, values = cells[order], values[order]
    adjacency = np.bincount(cells, values, stated.size).reshape(shape)
    if not directed:
        adjacency = np.where(stated, adjacency, adjacency.mT)
    return screening.finish(_laplacians(adjacency, directed, ids, screening), ids, labels, space)


def from_adjacency(
    data: Any,
    *,
    id: Any = None,
    value: Any = None,
    labels: Any = None,
    directed: bool = False,
    space: SpaceLike = "laplacian",
    missing: Missing = "raise",
    invalid: Invalid = "raise",
) -> Responses:
    """Turn adjacency matrices into graph Laplacians.

    Parameters
    ----------
    data, id, value, labels
        As for ``from_matrices``.
    directed : bool
        Whether to add up the two directions of a pair. If not, they must agree.
    space, missing, invalid
        As for ``from_samples``.

    Examples
    --------
    >>> from_adjacency([[[0, 1], [2, 0]]], directed=True)[0]
    array([[ 3., -3.],
           [-3.,  3.]])
    """
    screening = Screening(missing, invalid)
    adjacency, ids, labels = read_squares(data, id, value, (None, None), labels, 0, screening)
    if (adjacency.diagonal(axis1=1, axis2=2) > 0).any() and usual_space(adjacency) == "laplacian":
        raise ValueError(
            "The matrices are graph Laplacians already: each of their rows sums to 0. Load them "
            'with form="matrices".'
        )
    return screening.finish(_laplacians(adjacency, directed, ids, screening), ids, labels, space)


def _laplacians(
    adjacency: Array, directed: bool, ids: list[str] | None, screening: Screening
) -> Array:
    laplacians, one_way = _fold(np.ascontiguousarray(adjacency), 1.0 if directed else 0.5)
    if not directed and one_way.any():
        named = name_some(name_units(ids, one_way, screening.name_rows))
        raise ValueError(
            f"The two directions of a pair differ in weight in {named}. "
            "Pass directed=True to add them up, or correct the data."
        )
    return laplacians


@compiled
def _fold(adjacency: Array, share: float) -> tuple[Array, Array]:
    """Return Laplacians of a share of both directions' sum, and where the directions differ."""
    laplacians, one_way = np.zeros(adjacency.shape), np.zeros(len(adjacency), np.bool_)
    for unit in range(len(adjacency)):
        for i in range(adjacency.shape[1]):
            for j in range(i):
                there, back = adjacency[unit, i, j], adjacency[unit, j, i]
                weight = share * (there + back)
                if not np.isfinite(weight):
                    weight = np.nan
                elif abs(there - back) > 1e-6 * min(abs(there), abs(back)):
                    one_way[unit] = True
                laplacians[unit, i, j] = laplacians[unit, j, i] = 0 - weight
                laplacians[unit, i, i] += weight
                laplacians[unit, j, j] += weight
    return laplacians, one_way
