"""Broadcasting for compiled loops, which read each operand through an index instead of a copy."""

import math

import numpy as np

from ...protocol import Array


def indexed(points: Array, point_ndim: int, leading: tuple[int, ...]) -> tuple[Array, Array]:
    """Return points as one contiguous stack, and its row for each item of the shape ``leading``."""
    own = points.shape[: points.ndim - point_ndim]
    stack = np.ascontiguousarray(points, dtype=float).reshape(-1, *points.shape[len(own) :])
    rows = np.empty(leading, dtype=np.uintp)  # unsigned: loops need no test for negative rows
    rows[...] = np.arange(math.prod(own), dtype=np.uintp).reshape(own)
    return stack, rows.ravel()


def leading_shape(point_ndim: int, *operands: Array) -> tuple[int, ...]:
    """Return the shape to which the operands' leading axes broadcast."""
    shapes = {x.shape[x.ndim - point_ndim :] for x in operands}
    if len(shapes) > 1 or min(x.ndim for x in operands) < point_ndim:
        raise ValueError(
            f"Arrays of shapes {', '.join(str(x.shape) for x in operands)} do not hold points of "
            f"one shape in their last {point_ndim} axes. Put the observations on the first axis."
        )
    return np.broadcast_shapes(*(x.shape[: x.ndim - point_ndim] for x in operands))
