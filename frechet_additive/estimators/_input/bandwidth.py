"""The ``bandwidth`` parameter, as users may write it."""

from typing import Any

import numpy as np

from ...protocol import Array


def per_predictor(bandwidth: Any, kinds: dict[Any, Any]) -> Array:
    """Validate one number, or one for each predictor, in order or by name. Return one for each."""
    given, bandwidths = bandwidth, np.empty(len(kinds))
    if isinstance(bandwidth, dict):
        given = [
            bandwidth.get(name, np.inf if kind in ("categorical", "constant") else 0)
            for name, kind in kinds.items()
        ]
    try:
        bandwidths[:] = given
    except (TypeError, ValueError):
        bandwidths[:] = 0
    if not bandwidths.min() > 0:
        raise ValueError(
            f"bandwidth is {bandwidth!r}. Pass None to choose it from the data, one positive "
            f"number, or one for each of the {len(kinds)} predictors."
        )
    return bandwidths
