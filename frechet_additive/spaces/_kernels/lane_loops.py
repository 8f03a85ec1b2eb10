"""Linear algebra on many small matrices at once, one matrix in each SIMD lane.

Arrays are indexed [block, column, row, lane]. Every innermost loop runs over the lanes, so that the
compiler vectorises it whatever m is. Columns come first because a rotation of two columns is only
vectorised if they do not interleave in memory. An operand with one block serves all blocks.
"""

import numpy as np

from ..._compile import compiled
from ...protocol import Array

MAX_SWEEPS = 40
ORTHOGONAL = 1e-31  # the squared cosine between columns that rounding leaves
SETTLED = 1e-28
CACHE_LINE = 64  # bytes


@compiled
def _aligned(blocks: int, columns: int, rows: int, lanes: int) -> Array:
    """Allocate at the start of a cache line: vectors that straddle two cost a quarter more."""
    count = blocks * columns * rows * lanes
    raw = np.empty(count + CACHE_LINE // 8)
    skip = -np.intp(raw.ctypes.data) % CACHE_LINE // 8
    return raw[skip : skip + count].reshape((blocks, columns, rows, lanes))


@compiled
def pack(stack: Array, rows: Array, lanes: int) -> Array:
    """Lay ``stack[rows]`` out in lanes. The last matrix fills the last block."""
    size = stack.shape[1]
    packed = _aligned(-(-len(rows) // lanes), size, size, lanes)
    own = np.empty(lanes, np.uintp)
    for block in range(len(packed)):
        for lane in range(lanes):
            own[lane] = rows[min(block * lanes + lane, len(rows) - 1)]
        for i in range(size):
            for j in range(size):
                for lane in range(lanes):
                    packed[block, j, i, lane] = stack[own[lane], i, j]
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
    x = _aligned(max(len(lower), len(right)), size, size, lanes)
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
    product = _aligned(max(len(left), len(right)), size, size, lanes)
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
    result = _aligned(blocks, size, size, lanes)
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
    work = _aligned(1, 1, 5, lanes)[0, 0]
    for block in range(blocks):
        columns, squares = a[block], values[block]
        _square_columns(columns, squares)
        for _ in range(MAX_SWEEPS):
            settled = _sweep(columns, squares, work)
            _square_columns(columns, squares)
            if settled:
                break
        for j in range(size):
            for lane in range(lanes):
                squares[j, lane] = np.sqrt(squares[j, lane])
            for i in range(size):
                for lane in range(lanes):
                    columns[j, i, lane] /= squares[j, lane]
    return values


@compiled
def _square_columns(a: Array, squares: Array) -> None:
    size, _, lanes = a.shape
    for j in range(size):
        for lane in range(lanes):
            squares[j, lane] = 0.0
        for i in range(size):
            for lane in range(lanes):
                squares[j, lane] += a[j, i, lane] ** 2


@compiled
def _sweep(a: Array, squares: Array, work: Array) -> bool:
    """Make each pair of columns orthogonal in turn, and tell whether all now are."""
    size, _, lanes = a.shape
    inner, cosines, sines, slant, turn = work[0], work[1], work[2], work[3], work[4]
    for lane in range(lanes):
        slant[lane] = turn[lane] = 0.0
    for q in range(size):
        for p in range(q):
            for lane in range(lanes):
                inner[lane] = a[p, size - 1, lane] * a[q, size - 1, lane] * (size % 2)
            for half in range(size // 2):  # two rows a pass halve the traffic on the sums
                i, j = 2 * half, 2 * half + 1
                for lane in range(lanes):
                    inner[lane] += a[p, i, lane] * a[q, i, lane] + a[p, j, lane] * a[q, j, lane]
            for lane in range(lanes):
                first, second, dot = squares[p, lane], squares[q, lane], inner[lane]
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
                squares[p, lane] -= inner[lane]
                squares[q, lane] += inner[lane]
            for i in range(size):
                for lane in range(lanes):
                    x, y = a[p, i, lane], a[q, i, lane]
                    a[p, i, lane] = cosines[lane] * x - sines[lane] * y
                    a[q, i, lane] = sines[lane] * x + cosines[lane] * y
    # A sweep leaves cosines far below those it met times the angles it turned by.
    unsettled = 0
    for lane in range(lanes):
        unsettled += slant[lane] * turn[lane] > SETTLED * size**2
    return unsettled == 0
