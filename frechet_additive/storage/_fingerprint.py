"""What a space computes at a few of a model's points, to tell it from any other space.

The model's arrays are in the space's own coordinates. A space that reads them otherwise, and would
give wrong predictions, gives itself away here.
"""

from typing import Any

import numpy as np

from ..protocol import Array
from ._checks import numbers

TOLERANCE = 1e-5  # far above the rounding of another processor


def write_fingerprint(
    model: Any, pair: tuple[Array, Array], corners: tuple[Array, Array, Array]
) -> dict[str, Array]:
    """Return the record of a geodesic and a distance of two points, and a transport of three."""
    example, distance = _between(model, pair)
    triangle = np.stack(corners)
    transport = _transport(model, triangle)
    return {"example": example, "distance": distance, "triangle": triangle, "transport": transport}


def check_fingerprint(record: dict[str, Any], model: Any, pair: tuple[Array, Array]) -> None:
    """Refuse a space that does not reproduce the record."""
    example, distance = _between(model, pair)
    slack, length = TOLERANCE * np.abs(example).max(), numbers(record, "distance")
    if not (
        np.abs(example - record["example"]).max() <= slack
        and abs(distance - length) <= slack + TOLERANCE * abs(length)
    ):
        raise ValueError(
            f"{model.space_!r} gives other distances or geodesics than the space of the fit gave"
        )
    triangle = numbers(record, "triangle", 3, *model.geometry_.shape)
    recorded = numbers(record, "transport", *model.geometry_.shape, finite=False)
    slack = TOLERANCE * np.abs(triangle).max()
    if not np.allclose(_transport(model, triangle), recorded, rtol=0, atol=slack, equal_nan=True):
        raise ValueError(f"{model.space_!r} gives another transport than the space of the fit gave")


def _between(model: Any, pair: tuple[Array, Array]) -> tuple[Array, Array]:
    """Return a user's point between two working points, and how far apart those are."""
    geometry = model.geometry_
    a, b = (np.asarray(point)[None] for point in pair)
    between = geometry.decode(geometry.geodesic(a, b, np.array([0.25])))
    return np.asarray(between[0]), np.asarray(geometry.distance(a, b)[0])


def _transport(model: Any, triangle: Array) -> Array:
    return np.asarray(model.geometry_.transport(*triangle[:, None])[0])
