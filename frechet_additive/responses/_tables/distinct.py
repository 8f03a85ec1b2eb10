"""The distinct cells of a column, so that each is interpreted once."""

import numpy as np
import pandas as pd

from ...protocol import Array
from .._text.names import as_text

SAMPLED_CELLS = 2**16


def distinct_cells(cells: pd.Series) -> tuple[Array, list[str]]:
    """Return codes into the distinct cells, as text. The last text is empty, for the code −1."""
    if cells.dtype == object and _shares_objects(cells.to_numpy()):
        # Addresses hash faster than strings, so only one cell for each is compared by value.
        codes, addresses = pd.factorize(_addresses(cells.to_numpy()), size_hint=SAMPLED_CELLS)
        examples = np.empty(len(addresses), np.intp)
        examples[codes] = np.arange(len(codes))
        merged, distinct = pd.factorize(cells.iloc[examples])
        merged.take(codes, out=codes, mode="wrap")
    else:
        codes, distinct = pd.factorize(cells, size_hint=1024)
    return np.require(codes, np.intp, "W"), [*map(as_text, distinct.tolist()), ""]


def _shares_objects(cells: Array) -> bool:
    """Tell whether a long column repeats a few objects, as it does after a merge or read_csv."""
    first = _addresses(cells[:SAMPLED_CELLS])
    return len(cells) > SAMPLED_CELLS and 2 * len(pd.unique(first)) < SAMPLED_CELLS


def _addresses(objects: Array) -> Array:
    return np.frombuffer(objects.tobytes(), np.intp)
