"""Linear algebra on many small matrices at once, one matrix in each SIMD lane.

Arrays are indexed [block, column, row, lane]. Every innermost loop runs over the lanes, so that the
compiler vectorises it whatever m is. Columns come first because a rotation of two columns is only
vectorised if they do not interleave in memory. An operand with one block serves all blocks.
"""

import numpy as np

from .._compile import compiled
from ..protocol import Array

MAX_SWEEPS = 40
ORTHOGONAL = 1e-31  # the squared cosine between columns that rounding leaves


@compiled
def pack(stack: Array, rows: Array, lanes: int) -> Array:
    """Lay ``stack[rows]`` out in lanes. The last matrix fills the last block."""
    size = stack.shape[1]
    packed = np.empty((-(-len(rows) // lanes), size, size, lanes))
    for block in range(len(packed)):
        for lane in range(lanes):
            row = rows[min(block * lanes + lane, len(rows) - 1)]
            for i in range(size):
                for j in range(size):
                    packed[block, j, i, lane] = stack[row, i, j]
    return packed


@compiled
def unpack(packed: Array, count: int) -> Array:
    """Undo ``pack``."""
    blocks, size, _, lanes = packed.shape
    stack = np.empty((count, size, size))
    for block in range(blocks):
        for lane in range(min(lanes, count - block * lanes)):
            for i in range(size):
                for j in range(size):
                    stack[block * lanes + lane, i, j] = packed[block, j, i, lane]
    return stack


@compiled
def factor_in_place(a: Array) -> bool:
    """Replace matrices by their lower Cholesky factors, and tell whether all have one."""
    blocks, size, _, lanes = a.shape
    failures = 0
    for block in range(blocks):
        for j in range(size):
            for i in range(j):
                for lane in range(lanes):
                    a[block, j, i, lane] = 0.0
            for i in range(j, size):
                for k in range(j):
                    for lane in range(lanes):
                        a[block, j, i, lane] -= a[block, k, i, lane] * a[block, k, j, lane]
            for lane in range(lanes):
                failures += not 0 < a[block, j, j, lane] < np.inf
                a[block, j, j, lane] = np.sqrt(a[block, j, j, lane])
            for i in range(j + 1, size):
                for lane in range(lanes):
                    a[block, j, i, lane] /= a[block, j, j, lane]
    return failures == 0


@compiled
def solve(lower: Array, right: Array, transposed: bool) -> Array:
    """Return L⁻¹ B, or L⁻ᵀ B."""
    _, size, _, lanes = lower.shape
    x = np.empty((max(len(lower), len(right)), size, size, lanes))
    for block in range(len(x)):
        a, b = block % len(lower), block % len(right)
        for step in range(size):
            i = size - 1 - step if transposed else step
            for j in range(size):
                for lane in range(lanes):
                    x[block, j, i, lane] = right[b, j, i, lane]
                for k in range(i + 1, size) if transposed else range(i):
                    p, q = max(i, k), min(i, k)
                    for lane in range(lanes):
                        x[block, j, i, lane] -= lower[a, q, p, lane] * x[block, j, k, lane]
                for lane in range(lanes):
                    x[block, j, i, lane] /= lower[a, i, i, lane]
    return x


@compiled
def times(left: Array, right: Array, transposed: bool) -> Array:
    """Return A B, or Aᵀ B."""
    _, size, _, lanes = left.shape
    product = np.empty((max(len(left), len(right)), size, size, lanes))
    for block in range(len(product)):
        a, b = block % len(left), block % len(right)
        for i in range(size):
            for j in range(size):
                for lane in range(lanes):
                    product[block, j, i, lane] = 0.0
                for k in range(size):
                    p, q = (k, i) if transposed else (i, k)
                    for lane in range(lanes):
                        product[block, j, i, lane] += left[a, q, p, lane] * right[b, j, k, lane]
    return product


@compiled
def compose(columns: Array, values: Array) -> Array:
    """Return U diag(values) Uᵀ, for values (blocks, m, lanes)."""
    blocks, size, _, lanes = columns.shape
    result = np.empty_like(columns)
    total = np.empty(lanes)
    for b in range(blocks):
        for i in range(size):
            for j in range(i + 1):
                for lane in range(lanes):
                    total[lane] = 0.0
                for k in range(size):
                    for lane in range(lanes):
                        scaled = columns[b, k, i, lane] * values[b, k, lane]
                        total[lane] += scaled * columns[b, k, j, lane]
                for lane in range(lanes):
                    result[b, j, i, lane] = total[lane]
                for lane in range(lanes):
                    result[b, i, j, lane] = total[lane]
    return result


@compiled
def singular_in_place(a: Array) -> Array:
    """Replace matrices by their left singular vectors, and return their singular values.

    One-sided Jacobi rotates pairs of columns until all are orthogonal. It never forms A Aᵀ, so
    small singular values keep their digits.
    """
    blocks, size, _, lanes = a.shape
    values = np.empty((blocks, size, lanes))
    inner, cosines, sines = np.empty(lanes), np.empty(lanes), np.empty(lanes)
    slant, turn = np.empty(lanes), np.empty(lanes)
    for b in range(blocks):
        unsettled = 1
        for sweep in range(MAX_SWEEPS + 1):
            for j in range(size):
                for lane in range(lanes):
                    values[b, j, lane] = 0.0
                for i in range(size):
                    for lane in range(lanes):
                        values[b, j, lane] += a[b, j, i, lane] ** 2
            if not unsettled or sweep == MAX_SWEEPS:
                break
            for lane in range(lanes):
                slant[lane] = turn[lane] = 0.0
            for p in range(size):
                for q in range(p + 1, size):
                    for lane in range(lanes):
                        inner[lane] = a[b, p, 0, lane] * a[b, q, 0, lane]
                    for i in range(1, size):
                        for lane in range(lanes):
                            inner[lane] += a[b, p, i, lane] * a[b, q, i, lane]
                    for lane in range(lanes):
                        first, second, dot = values[b, p, lane], values[b, q, lane], inner[lane]
                        gap = (second - first) / 2
                        overlap = dot * dot / abs(first * second)
                        tangent = dot / (gap + np.copysign(np.sqrt(gap * gap + dot * dot), gap))
                        tangent = tangent if overlap > ORTHOGONAL else 0.0
                        slant[lane] += overlap
                        turn[lane] += tangent * tangent
                        cosines[lane] = 1 / np.sqrt(1 + tangent * tangent)
                        sines[lane] = tangent * cosines[lane]
                        inner[lane] = tangent * dot
                    for lane in range(lanes):
                        values[b, p, lane] -= inner[lane]
                        values[b, q, lane] += inner[lane]
                    for i in range(size):
                        for lane in range(lanes):
                            x, y = a[b, p, i, lane], a[b, q, i, lane]
                            a[b, p, i, lane] = cosines[lane] * x - sines[lane] * y
                            a[b, q, i, lane] = sines[lane] * x + cosines[lane] * y
            # A sweep leaves cosines no larger than those it met times the angles it turned by.
            unsettled = 0
            for lane in range(lanes):
                unsettled += slant[lane] * turn[lane] > ORTHOGONAL * size**2
        for j in range(size):
            for lane in range(lanes):
                values[b, j, lane] = np.sqrt(values[b, j, lane])
            for i in range(size):
                for lane in range(lanes):
                    a[b, j, i, lane] /= values[b, j, lane]
    return values
