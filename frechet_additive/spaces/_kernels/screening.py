"""Quick tests of symmetry and definiteness."""

import numpy as np

from ..._compile import compiled
from ...protocol import Array, Mask
from .symmetric import as_stack

# Both tolerances are relative to the matrix's own scale, so units never matter.
SYMMETRY_TOLERANCE = 1e-6  # lets single-precision rounding pass
RANK_TOLERANCE = 1e-12


def indefinite(stack: Array, tolerance: float) -> Mask:
    """Tell which matrices have an eigenvalue below −tolerance times their mean eigenvalue."""
    return _near_singular(as_stack(stack), -tolerance / stack.shape[-1])


@compiled
def cholesky_into(matrix: Array, shift: float, factor: Array) -> bool:
    """Write the lower factor of ``matrix − shift · I``, and tell whether there is one."""
    # Column by column, the entries do not wait for each other as they would along a row.
    for j in range(len(matrix)):
        rest = matrix[j, j] - shift
        for k in range(j):
            rest -= factor[j, k] ** 2
        if not rest > 0:
            return False
        factor[j, j] = np.sqrt(rest)
        inverse = 1 / factor[j, j]
        for i in range(np.uintp(j + 1), np.uintp(len(matrix))):  # unsigned: no test for i < 0
            rest = matrix[i, j]
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            factor[i, j] = rest * inverse
    return True


@compiled
def _factors(stack: Array) -> Array:
    """Return lower factors. Singular matrices get one too, by a shift at the rank tolerance."""
    factors = np.zeros_like(stack)
    for row in range(len(stack)):
        shift = RANK_TOLERANCE * abs(np.trace(stack[row]))
        if not cholesky_into(stack[row], 0.0, factors[row]):
            while 0 < shift < np.inf and not cholesky_into(stack[row], -shift, factors[row]):
                shift *= 10
    return factors


@compiled
def _near_singular(stack: Array, tolerance: float) -> Mask:
    found = np.empty(len(stack), np.bool_)
    factor = np.empty(stack.shape[1:])
    for row in range(len(stack)):
        shift = tolerance * abs(np.trace(stack[row]))
        found[row] = not cholesky_into(stack[row], shift, factor)
    return found


@compiled
def _asymmetric(stack: Array) -> Mask:
    found = np.empty(len(stack), np.bool_)
    for row in range(len(stack)):
        scale = gap = 0.0
        for i in range(stack.shape[1]):
            for j in range(i + 1):
                scale = max(scale, abs(stack[row, i, j]))
                gap = max(gap, abs(stack[row, i, j] - stack[row, j, i]))
        found[row] = gap > SYMMETRY_TOLERANCE * scale
    return found
