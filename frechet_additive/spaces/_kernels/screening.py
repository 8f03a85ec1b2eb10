"""One pass over a stack of matrices, which flags every condition that each of them breaks."""

import numpy as np

from ..._compile import compiled
from ...protocol import Array, Mask
from .cholesky import factor
from .simd import WIDTH, Lanes, as_lanes, load, spread, store_numbers, workspace
from .symmetric import as_stack

# Tolerances are relative to the matrix's own scale, so units never matter.
RANK_TOLERANCE = 1e-12
CONSTRAINT_TOLERANCE = 1e-6  # lets single-precision rounding pass

ASYMMETRIC = 1
NOT_UNIT_DIAGONAL = 2
UNBALANCED = 4  # a row does not sum to 0
NEGATIVE_EDGE = 8
# At most one of these can be asked for. Each costs a Cholesky factorisation, of a shifted matrix:
# a plain one can succeed although the matrix is singular.
NEAR_SINGULAR = 16  # an eigenvalue is below RANK_TOLERANCE times the trace
DISCONNECTED = 32  # the same for a Laplacian, on the complement of the vector 1
INDEFINITE = 64  # an eigenvalue is below −CONSTRAINT_TOLERANCE times their mean
BARELY_INDEFINITE = 128  # the same with RANK_TOLERANCE
SPECTRAL = NEAR_SINGULAR | DISCONNECTED | INDEFINITE | BARELY_INDEFINITE


def breaks(matrices: Array, conditions: int) -> Mask:
    """Tell which matrices (..., m, m) break any of the conditions."""
    return np.asarray(screen(as_stack(matrices), conditions) > 0).reshape(matrices.shape[:-2])


@compiled
def screen(stack: Array, conditions: int) -> Array:
    """Return, for each matrix (n, m, m), the sum of the conditions that it breaks."""
    size = stack.shape[1]
    flags, block = np.zeros(len(stack), np.uint8), workspace(size, size)
    a = as_lanes(block)
    for first in range(0, len(stack) if size else 0, WIDTH):
        load(stack, first, block)
        found = _entry_flags(a)
        if conditions & DISCONNECTED:
            _fill_null_space(a)
        if conditions & SPECTRAL:
            _shift(a, conditions)
            found += (conditions & SPECTRAL) * (1 - factor(a))
        store_numbers(found, flags, first)
    for row in range(len(flags)):
        flags[row] &= conditions
    return flags


@compiled
def _entry_flags(a: Lanes) -> Lanes:
    scale = asymmetry = off_unit = imbalance = highest = spread(0)
    for i in range(len(a)):
        total = spread(0)
        for j in range(len(a)):
            total += a[i, j]
        for j in range(i):
            scale = max(abs(a[i, j]), scale)
            asymmetry = max(abs(a[i, j] - a[j, i]), asymmetry)
            highest = max(max(a[i, j], a[j, i]), highest)
        scale = max(abs(a[i, i]), scale)
        off_unit = max(abs(a[i, i] - 1), off_unit)
        imbalance = max(abs(total), imbalance)
    allowed = CONSTRAINT_TOLERANCE * scale
    return (
        ASYMMETRIC * (asymmetry > allowed)
        + NOT_UNIT_DIAGONAL * (off_unit > CONSTRAINT_TOLERANCE)
        + UNBALANCED * (imbalance > allowed)
        + NEGATIVE_EDGE * (highest > allowed)
    )


@compiled
def _fill_null_space(a: Lanes) -> None:
    """Give a Laplacian's vector 1 an eigenvalue of a fraction of the mean degree."""
    # Degrees are added up afresh: stored in single precision, they would hide a missing link.
    trace = spread(0)
    for i in range(len(a)):
        a[i, i] = degree = spread(0)
        for j in range(i):
            degree -= a[i, j]
            a[j, j] -= a[i, j]
        a[i, i] = degree
        trace += 2 * degree
    share = trace / len(a) ** 3
    for i in range(len(a)):
        for j in range(i + 1):
            a[i, j] += share


@compiled
def _shift(a: Lanes, conditions: int) -> None:
    share = RANK_TOLERANCE
    if conditions & (INDEFINITE | BARELY_INDEFINITE):
        share = -(CONSTRAINT_TOLERANCE if conditions & INDEFINITE else RANK_TOLERANCE) / len(a)
    trace = spread(0)
    for i in range(len(a)):
        trace += a[i, i]
    for i in range(len(a)):
        a[i, i] -= share * abs(trace)
