"""Eigenproblems in SIMD lanes, by Householder reflections and implicit QR steps.

The method is that of Golub and Van Loan, Matrix Computations, section 8.3. As in LAPACK, errors
are relative to the largest eigenvalue.
"""

import numpy as np

from ..._compile import compiled
from .simd import Lanes, spread

MOST_STEPS = 60  # for one eigenvalue, which takes about three
EPSILON = np.finfo(float).eps
UNDERFLOW = 1e-280  # a sum of squares below it has lost digits
SMALLEST = np.finfo(float).tiny


@compiled
def diagonalise(a: Lanes, values: Lanes, work: Lanes) -> None:
    """Replace a symmetric matrix by its eigenvectors, one in each row, and write the eigenvalues.

    Only the lower triangle is read. ``work`` has two rows.
    """
    size, scale = len(a), spread(SMALLEST)
    for i in range(size):
        for j in range(i + 1):
            scale = max(abs(a[i, j]), scale)
    inverse = 1 / scale
    for i in range(size):
        for j in range(i + 1):
            a[i, j] *= inverse
    _reflect(a, values, work[0], work[1])
    _accumulate(a)
    _rotate(a, values, work[0])
    for i in range(size):
        values[i] *= scale


@compiled
def _reflect(a: Lanes, diagonal: Lanes, beside: Lanes, image: Lanes) -> None:
    """Make the matrix tridiagonal from the last row up. Row i keeps the u of its I − u uᵀ."""
    for i in range(len(a) - 1, 0, -1):
        squares = spread(0)
        for j in range(i):
            squares += a[i, j] * a[i, j]
        length = np.copysign(np.sqrt(squares), a[i, i - 1])
        diagonal[i], beside[i - 1] = a[i, i], -length
        scale = np.where(squares > UNDERFLOW, 1 / np.sqrt(squares + length * a[i, i - 1]), 0)
        a[i, i - 1] += length
        for j in range(i):
            a[i, j] *= scale
        for j in range(i):
            own = a[i, j]
            total = a[j, j] * own
            for k in range(j):
                total += a[j, k] * a[i, k]
                image[k] += a[j, k] * own
            image[j] = total
        half = spread(0)
        for j in range(i):
            half += 0.5 * image[j] * a[i, j]
        for j in range(i):
            image[j] -= half * a[i, j]
            own, other = a[i, j], image[j]
            for k in range(j + 1):
                a[j, k] = a[j, k] - own * image[k] - other * a[i, k]
    diagonal[0] = a[0, 0]


@compiled
def _accumulate(a: Lanes) -> None:
    """Replace the reflections by their product."""
    for i in range(len(a)):
        for j in range(i):
            total = spread(0)
            for k in range(i):
                total += a[j, k] * a[i, k]
            for k in range(i):
                a[j, k] -= total * a[i, k]
        for j in range(i):
            a[i, j] = a[j, i] = spread(0)
        a[i, i] = spread(1)


@compiled
def _rotate(vectors: Lanes, diagonal: Lanes, beside: Lanes) -> None:
    """Split off one eigenvalue after another, from the last row up."""
    negligible = EPSILON * abs(diagonal[0])
    for i in range(1, len(vectors)):
        negligible = max(EPSILON * (abs(diagonal[i]) + 2 * abs(beside[i - 1])), negligible)
    for last in range(len(vectors) - 1, 0, -1):
        for _ in range(MOST_STEPS):
            if not np.any(abs(beside[last - 1]) > negligible):
                break
            _step(vectors, diagonal, beside, last, negligible)
        else:
            raise ValueError("The eigenvalues of a matrix did not converge. Rescale the data.")


@compiled
def _step(vectors: Lanes, diagonal: Lanes, beside: Lanes, last: int, negligible: Lanes) -> None:
    """Chase a bulge down to row ``last``. It starts afresh wherever a lane's matrix has split."""
    gap, corner = (diagonal[last - 1] - diagonal[last]) / 2, beside[last - 1] * beside[last - 1]
    root = np.sqrt(gap * gap + corner + UNDERFLOW)
    shift = diagonal[last] - corner / (gap + np.copysign(root, gap))  # Wilkinson's
    cosine, sine, lead, joined = spread(1), spread(0), spread(0), spread(0)
    for i in range(last):
        going = abs(beside[i]) > negligible
        entry = np.where(going, beside[i], 0)
        x = np.where(joined, lead, diagonal[i] - shift)
        bulge = np.where(joined, sine * entry, entry)
        entry = np.where(joined, cosine * entry, entry)
        squares = x * x + bulge * bulge
        length, turns = np.sqrt(squares), going * (squares > UNDERFLOW)
        inverse = 1 / length
        cosine, sine = np.where(turns, x * inverse, 1), np.where(turns, bulge * inverse, 0)
        if i:
            beside[i - 1] = np.where(joined, np.where(turns, length, x), 0)
        mixed = (diagonal[i + 1] - diagonal[i]) * sine + 2 * cosine * entry
        diagonal[i] += sine * mixed
        diagonal[i + 1] -= sine * mixed
        lead, joined = cosine * mixed - entry, going
        for k in range(len(vectors)):
            upper, lower = vectors[i, k], vectors[i + 1, k]
            vectors[i, k] = cosine * upper + sine * lower
            vectors[i + 1, k] = cosine * lower - sine * upper
    beside[last - 1] = lead
