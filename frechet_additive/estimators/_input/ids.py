"""Matching responses to predictors by id."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..._phrases import name_some, quoted
from ...protocol import Array


def match_ids(x_ids: Iterable[Any], y_ids: Iterable[Any], others: str = "responses") -> Array:
    """Return, for each predictor row, the position of the response with the same id.

    Ids are compared as text. One that stands on one side only, or twice, is an error. Its
    message calls the second side ``others``.

    >>> match_ids(["b", "a"], ["a", "b"])
    array([1, 0])
    """
    sides = {"predictors": [str(x) for x in x_ids], others: [str(y) for y in y_ids]}
    for side, ids in sides.items():
        if len(set(ids)) < len(ids):
            repeated = [name for name, count in Counter(ids).items() if count > 1]
            raise ValueError(
                f"The {side} hold an id more than once: {name_some(quoted(repeated))}. "
                "Give each row its own id, from more columns if need be, or keep one row for each."
            )
    predictors, responses = sides.values()
    if set(predictors) != set(responses):
        alone = {
            "predictors": sorted(set(predictors) - set(responses)),
            others: sorted(set(responses) - set(predictors)),
        }
        listing = " ".join(
            f"Only the {side} have {name_some(quoted(ids))}." for side, ids in alone.items() if ids
        )
        raise ValueError(
            f"The ids of predictors and {others} differ. {listing} Correct or remove those rows; "
            "before cross-validation, put both in one order with fa.responses.join."
        )
    position = {name: row for row, name in enumerate(responses)}
    return np.array([position[name] for name in predictors])
