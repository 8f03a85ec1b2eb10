"""Cholesky factors of one matrix, whose entries are doubles or SIMD lanes."""

import numpy as np

from ..._compile import compiled
from .simd import Lanes


@compiled
def factor(a: Lanes) -> Lanes:
    """Replace the lower triangle by the factor, and tell whether there is one."""
    # Column by column, the entries do not wait for each other as they would along a row.
    for j in range(len(a)):
        rest = a[j, j]
        for k in range(j):
            rest -= a[j, k] * a[j, k]
        a[j, j] = np.sqrt(rest)
        inverse = 1 / a[j, j]
        for i in range(np.uintp(j + 1), np.uintp(len(a))):  # unsigned: no test for i < 0
            rest = a[i, j]
            for k in range(j):
                rest -= a[i, k] * a[j, k]
            a[i, j] = rest * inverse
    return a[-1, -1] > 0  # a pivot that is not positive turns all later ones into NaN


@compiled
def solve(lower: Lanes, x: Lanes) -> None:
    """Replace the vector x by (L Lᵀ)⁻¹ x."""
    for i in range(len(x)):
        rest = x[i]
        for k in range(i):
            rest -= lower[i, k] * x[k]
        x[i] = rest / lower[i, i]
    for i in range(len(x) - 1, -1, -1):
        x[i] /= lower[i, i]
        for k in range(i):
            x[k] -= lower[i, k] * x[i]
