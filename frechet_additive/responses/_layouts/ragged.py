"""Arrays of unequal lengths in NumPy's files."""

from typing import Any

import numpy as np

from .._formats.arrays import ArrayFile
from .units import Units, group_ragged


def read_ragged(
    file: ArrayFile, id: Any, value: Any, ndim: int, labels: Any = None
) -> tuple[Units, Any]:
    """Return units whose arrays have ``ndim`` axes, and the labels of their columns.

    The file holds one long array and its ``offsets``, a stack, or an array for each unit.
    """

    def numeric(axes: int) -> Any:
        return lambda array: array.ndim == axes and array.dtype.kind in "fiu"

    if "offsets" in file.arrays:
        offsets = file.take("offsets", "offsets", numeric(1))
        rows = file.take("value", value, numeric(ndim))
        if [*offsets[:1], *offsets[-1:]] != [0, len(rows)] or np.any(offsets[1:] < offsets[:-1]):
            raise ValueError(
                f"The offsets in {file.path} do not rise from 0 to {len(rows)}, the number of "
                "rows. Give the start of each unit, then the end of the last."
            )
        items: Any = np.split(rows, offsets[1:-1].astype(int))
    elif value is None and len(file.arrays) > 1 and all(map(numeric(ndim), file.arrays.values())):
        return group_ragged(file.arrays, None), labels
    else:
        items = file.take("value", value, numeric(ndim + 1))
    size = items[0].shape[-1] if ndim == 2 and len(items) else -1
    id, labels = file.ids_and_labels(id, labels, len(items), size)
    return group_ragged(items, id), labels
