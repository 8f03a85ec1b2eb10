"""Linear algebra on many small matrices at once, one matrix in each SIMD lane.

Arrays are indexed [block, column, row, lane], so each block holds its matrices transposed. An
operand with one block serves all blocks.
"""

import numpy as np

from ..._compile import compiled
from ...protocol import Array
from . import products
from .cholesky import factor
from .simd import WIDTH, Lanes, as_lanes, spread, workspace
from .tridiagonal import diagonalise

MAX_SWEEPS = 40
ORTHOGONAL = 1e-31  # the squared cosine between columns that rounding leaves
SETTLED = 1e-28
# Small matrices are rotated several blocks at a time, which hides the wait for square roots.
MOST_BLOCKS, CACHED_ENTRIES = 6, 600


@compiled
def allocate(blocks: int, size: int) -> Array:
    """Return room for blocks of matrices."""
    return workspace(blocks * size, size).reshape((blocks, size, size, WIDTH))


@compiled
def pack(stack: Array, rows: Array) -> Array:
    """Lay ``stack[rows]`` out in lanes. The last matrix fills the last block."""
    size = stack.shape[1]
    packed = allocate(-(-len(rows) // WIDTH), size)
    own = np.empty(WIDTH, np.uintp)
    for block in range(len(packed)):
        for lane in range(WIDTH):
            own[lane] = rows[min(block * WIDTH + lane, len(rows) - 1)]
        for i in range(size):
            for j in range(size):
                for lane in range(WIDTH):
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
def factor_in_place(packed: Array) -> bool:
    """Replace matrices by their lower Cholesky factors, and tell whether all have one."""
    size = packed.shape[1]
    a, lower, failures = as_lanes(packed), as_lanes(workspace(size, size)), spread(0)
    for block in range(len(a)):
        for i in range(size):
            for j in range(i + 1):
                lower[i, j] = a[block, j, i]
        failures += 1 - factor(lower)
        for j in range(size):
            failures += 1 - (lower[j, j] < np.inf)
            for i in range(size):
                a[block, j, i] = lower[i, j] if i >= j else spread(0)
    return not np.any(failures)


@compiled
def solve(lower: Array, right: Array, transposed: bool) -> Array:
    """Return L⁻¹ B, or L⁻ᵀ B."""
    size = lower.shape[1]
    solutions = allocate(max(len(lower), len(right)), size)
    a, b, x = as_lanes(lower), as_lanes(right), as_lanes(solutions)
    row = as_lanes(workspace(1, size))[0]
    for block in range(len(x)):
        in_a, in_b = min(block, len(a) - 1), min(block, len(b) - 1)
        for step in range(size):
            i = size - 1 - step if transposed else step
            start, stop = np.uintp(i + 1 if transposed else 0), np.uintp(size if transposed else i)
            for k in range(start, stop):
                row[k] = a[in_a, i, k] if transposed else a[in_a, k, i]
            inverse = 1 / a[in_a, i, i]
            for pair in range((size + 1) // 2):
                j, next_j = 2 * pair, min(2 * pair + 1, size - 1)
                first, second = b[in_b, j, i], b[in_b, next_j, i]
                for k in range(start, stop):
                    first -= row[k] * x[block, j, k]
                    second -= row[k] * x[block, next_j, k]
                x[block, j, i], x[block, next_j, i] = first * inverse, second * inverse
    return solutions


@compiled
def times(left: Array, right: Array, transposed: bool) -> Array:
    """Return A B, or Aᵀ B."""
    size = left.shape[1]
    result = allocate(max(len(left), len(right)), size)
    a, b, product = as_lanes(left), as_lanes(right), as_lanes(result)
    work = as_lanes(workspace(size, size))
    for block in range(len(result)):
        in_a, in_b = min(block, len(a) - 1), min(block, len(b) - 1)
        if transposed:
            products.times_transpose(b[in_b], a[in_a], product[block])
        else:
            products.transpose(a[in_a], work)
            products.times_transpose(b[in_b], work, product[block])
    return result


@compiled
def compose(columns: Array, values: Array) -> Array:
    """Return U diag(values) Uᵀ, for values (blocks, m, lanes)."""
    size = columns.shape[1]
    result, work = allocate(len(columns), size), as_lanes(workspace(size, size))
    vectors, weights, composed = as_lanes(columns), as_lanes(values), as_lanes(result)
    for block in range(len(result)):
        products.compose(vectors[block], weights[block], composed[block], work)
    return result


@compiled
def eigen_in_place(packed: Array) -> Array:
    """Replace symmetric matrices by their eigenvectors, and return their eigenvalues."""
    values, work = workspace(len(packed), packed.shape[1]), as_lanes(workspace(2, packed.shape[1]))
    a, own = as_lanes(packed), as_lanes(values)
    for block in range(len(a)):
        diagonalise(a[block], own[block], work)
    return values


@compiled
def singular_by_squaring(packed: Array, limit: float) -> Array:
    """Do as ``singular_in_place``, through A Aᵀ where its eigenvalues' ratio passes the limit."""
    size = packed.shape[1]
    values, work = workspace(len(packed), size), as_lanes(workspace(size, size))
    a, own, square = as_lanes(packed), as_lanes(values), as_lanes(workspace(size, size))
    for block in range(len(a)):
        for i in range(size):
            own[block, i] = spread(1)
        products.compose(a[block], own[block], square, work)
        diagonalise(square, own[block], work)
        largest = sound = spread(0)
        for i in range(size):
            largest = max(own[block, i], largest)
        for i in range(size):
            sound += own[block, i] > limit * largest
        if np.any(sound < size):
            _orthogonalise(a[block : block + 1], own[block : block + 1])
            continue
        for j in range(size):
            own[block, j] = np.sqrt(own[block, j])
            for i in range(size):
                a[block, j, i] = square[j, i]
    return values


@compiled
def singular_in_place(packed: Array) -> Array:
    """Replace matrices by their left singular vectors, and return their singular values.

    One-sided Jacobi rotates pairs of columns until all are orthogonal. It never forms A Aᵀ, so
    small singular values keep their digits.
    """
    size = packed.shape[1]
    values, height = workspace(len(packed), size), min(1 + CACHED_ENTRIES // size**2, MOST_BLOCKS)
    a, own = as_lanes(packed), as_lanes(values)
    for first in range(0, len(a), height):
        _orthogonalise(a[first : first + height], own[first : first + height])
    return values


@compiled
def _orthogonalise(a: Lanes, lengths: Lanes) -> None:
    scales = as_lanes(workspace(1, len(a)))[0]
    _normalise(a, scales)  # a sweep takes fourth powers of the entries, which must not overflow
    _square_columns(a, lengths)
    for _ in range(MAX_SWEEPS):
        settled = _sweep(a, lengths)
        _square_columns(a, lengths)
        if settled:
            break
    for block in range(len(a)):
        for j in range(a.shape[1]):
            length = np.sqrt(lengths[block, j])
            lengths[block, j], inverse = length * scales[block], 1 / length
            for i in range(a.shape[1]):
                a[block, j, i] *= inverse


@compiled
def _normalise(a: Lanes, scales: Lanes) -> None:
    for block in range(len(a)):
        largest = spread(0)
        for j in range(a.shape[1]):
            for i in range(a.shape[1]):
                largest = max(abs(a[block, j, i]), largest)
        scales[block] = np.where(largest > 1e-300, largest, 1)
        inverse = 1 / scales[block]
        for j in range(a.shape[1]):
            for i in range(a.shape[1]):
                a[block, j, i] *= inverse


@compiled
def _square_columns(a: Lanes, squares: Lanes) -> None:
    for block in range(len(a)):
        for j in range(a.shape[1]):
            total = spread(0)
            for i in range(a.shape[1]):
                total += a[block, j, i] * a[block, j, i]
            squares[block, j] = total


@compiled
def _sweep(a: Lanes, squares: Lanes) -> bool:
    """Make each pair of columns orthogonal in turn, and tell whether all now are."""
    size = a.shape[1]
    slant = turn = spread(0)
    for total in range(1, 2 * size - 2):  # pairs with the same p + q do not wait for each other
        for p in range(np.uintp(max(0, total - size + 1)), np.uintp((total + 1) // 2)):
            q = np.uintp(total) - p
            for b in range(len(a)):
                dot = spread(0)
                for i in range(size):
                    dot += a[b, p, i] * a[b, q, i]
                gap = 0.5 * (squares[b, q] - squares[b, p])
                overlap = dot * dot / abs(squares[b, p] * squares[b, q])
                tangent = dot / (gap + np.copysign(np.sqrt(gap * gap + dot * dot), gap))
                tangent = np.where(overlap > ORTHOGONAL, tangent, 0)
                slant, turn = slant + max(overlap, 0), turn + max(tangent * tangent, 0)  # no NaN
                cosine = 1 / np.sqrt(1 + tangent * tangent)
                sine = tangent * cosine
                squares[b, p] -= tangent * dot
                squares[b, q] += tangent * dot
                for i in range(size):
                    x, y = a[b, p, i], a[b, q, i]
                    a[b, p, i], a[b, q, i] = cosine * x - sine * y, sine * x + cosine * y
    # A sweep leaves cosines far below those it met times the angles it turned by.
    return not np.any(slant * turn > SETTLED * size**2)
