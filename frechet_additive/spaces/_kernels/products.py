"""Products of square matrices in SIMD lanes.

Every sum runs along rows, because steps down a column can collide in the cache. Four sums go
together, so that each entry read serves two of them. A last odd row is simply done twice.
"""

from ..._compile import compiled
from .simd import Lanes, spread


@compiled
def transpose(a: Lanes, result: Lanes) -> None:
    """Write Aᵀ."""
    for i in range(len(a)):
        for j in range(len(a)):
            result[j, i] = a[i, j]


@compiled
def times_transpose(a: Lanes, b: Lanes, result: Lanes) -> None:
    """Write A Bᵀ."""
    size = len(a)
    for upper in range((size + 1) // 2):
        i, next_i = 2 * upper, min(2 * upper + 1, size - 1)
        for left in range((size + 1) // 2):
            j, next_j = 2 * left, min(2 * left + 1, size - 1)
            first = second = third = fourth = spread(0)
            for k in range(size):
                first += a[i, k] * b[j, k]
                second += a[i, k] * b[next_j, k]
                third += a[next_i, k] * b[j, k]
                fourth += a[next_i, k] * b[next_j, k]
            result[i, j], result[i, next_j] = first, second
            result[next_i, j], result[next_i, next_j] = third, fourth


@compiled
def compose(vectors: Lanes, values: Lanes, result: Lanes, work: Lanes) -> None:
    """Write Σ λ v vᵀ over the rows v of ``vectors``, which ``result`` may replace."""
    size = len(vectors)
    transpose(vectors, work)
    for upper in range((size + 1) // 2):
        i, next_i = 2 * upper, min(2 * upper + 1, size - 1)
        for left in range(upper + 1):
            j, next_j = 2 * left, min(2 * left + 1, size - 1)
            first = second = third = fourth = spread(0)
            for k in range(size):
                own, following = work[i, k] * values[k], work[next_i, k] * values[k]
                first += own * work[j, k]
                second += own * work[next_j, k]
                third += following * work[j, k]
                fourth += following * work[next_j, k]
            result[i, j] = result[j, i] = first
            result[i, next_j] = result[next_j, i] = second
            result[next_i, j] = result[j, next_i] = third
            result[next_i, next_j] = result[next_j, next_i] = fourth
