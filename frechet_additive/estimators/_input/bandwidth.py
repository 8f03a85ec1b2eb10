"""The ``bandwidth`` parameter, as users may write it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..._phrases import name_some, quoted
from ...protocol import Array


def per_predictor(bandwidth: Any, needed: dict[Any, bool]) -> Array:
    """Validate one number, or one for each column, in order or by name. Return one for each.

    ``needed`` tells for each column whether it must be among the names. Others are infinite.
    """
    given, bandwidths = bandwidth, np.empty(len(needed))
    if isinstance(bandwidth, Mapping) or _is_labelled(bandwidth, needed):
        if unknown := quoted(name for name in dict(bandwidth) if name not in needed):
            raise ValueError(
                f"bandwidth names {name_some(unknown)}, which X lacks. Use its columns: "
                f"{name_some(needed)}."
            )
        if absent := quoted(name for name in needed if needed[name] and name not in bandwidth):
            raise ValueError(
                f"bandwidth lacks the column {name_some(absent)}. Add a number for it."
            )
        given = [bandwidth.get(name, np.inf) for name in needed]
    try:
        bandwidths[:] = given
    except TypeError, ValueError:
        bandwidths[:] = 0
    if not bandwidths.min() > 0:
        raise ValueError(
            f"bandwidth is {bandwidth!r}. Pass None to choose it from the data, one positive "
            f"number, or one for each of the {len(needed)} predictors."
        )
    return bandwidths


def _is_labelled(bandwidth: Any, columns: dict[Any, bool]) -> bool:
    """Tell whether a Series has an index of its own, and the columns have names to match it."""
    if not isinstance(bandwidth, pd.Series) or bandwidth.index.equals(pd.RangeIndex(len(columns))):
        return False
    return list(columns) != list(range(len(columns))) or bandwidth.index.dtype.kind in "iu"
