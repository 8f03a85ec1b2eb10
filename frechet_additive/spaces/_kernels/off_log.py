"""Newton's method in SIMD lanes for the y at which d = diag exp(A + diag y) is 1.

It solves log d = 0, which is exact along the vector 1 and nearly linear elsewhere. With
B = A + diag y, the derivative of d is ∫ exp(s B) ∘ exp((1 − s) B) ds over [0, 1], and a Gauss rule
is close enough to it. Steps are not damped, so a matrix far from the identity may stay unsolved.
"""

import numpy as np

from ..._compile import compiled
from ...protocol import Array, Mask
from .cholesky import factor, solve
from .newton import TOLERANCE
from .products import compose
from .simd import WIDTH, Lanes, as_lanes, load, spread, store, store_numbers, workspace
from .tridiagonal import diagonalise

MOST_STEPS = 20
_ROOTS, _WEIGHTS = np.polynomial.legendre.leggauss(6)
# The integrand is symmetric about ½, so the nodes below it are enough.
NODES, WEIGHTS = (1 + _ROOTS[:3]) / 2, _WEIGHTS[:3].copy()


@compiled
def quick_unit_exponential(hollow: Array) -> tuple[Array, Mask]:
    """Return exp(A + diag y) for matrices A (n, m, m), and whether each has a unit diagonal."""
    count, size, _ = hollow.shape
    solutions, solved = np.empty_like(hollow), np.empty(count, np.bool_)
    block, work = workspace(size, size), as_lanes(workspace(6, size))
    a, squares = as_lanes(block), as_lanes(workspace(5 * size, size))
    vectors, hessian = squares[:size], squares[size : 2 * size]
    values, mapped, diagonal, step = work[2], work[3], work[4], work[5]
    for first in range(0, count, WIDTH):
        load(hollow, first, block)
        _start(a)
        for steps in range(MOST_STEPS + 1):
            for i in range(size):
                for j in range(i + 1):
                    vectors[i, j] = a[i, j]
            diagonalise(vectors, values, work)
            error = _exponentiate(vectors, values, mapped, diagonal)
            if steps == MOST_STEPS or not np.any(error > TOLERANCE):
                break
            _derivative(vectors, values, mapped, hessian, squares[2 * size :], step)
            for i in range(size):
                step[i] = diagonal[i] * np.log(diagonal[i])
            factor(hessian)
            solve(hessian, step)
            for i in range(size):
                a[i, i] -= np.where(error > TOLERANCE, step[i], 0)
        compose(vectors, mapped, a, hessian)
        store(block, solutions, first)
        store_numbers(error <= TOLERANCE, solved, first)
    return solutions, solved


@compiled
def _start(a: Lanes) -> None:
    """Set the diagonal that is right to second order, and exact for m = 2: −log cosh ‖row‖."""
    for i in range(len(a)):
        squares = spread(0)
        for j in range(len(a)):
            squares += a[i, j] * a[i, j]
        growth = np.exp(np.sqrt(squares))
        a[i, i] = -np.log((growth + 1 / growth) / 2)


@compiled
def _exponentiate(vectors: Lanes, values: Lanes, mapped: Lanes, diagonal: Lanes) -> Lanes:
    """Write the eigenvalues and the diagonal of the exponential, and return the latter's error."""
    error = largest = poison = spread(0)
    for k in range(len(values)):
        mapped[k] = np.exp(values[k])
        largest = max(abs(values[k]), largest)
    for i in range(len(values)):
        total = spread(0)
        for k in range(len(values)):
            total += vectors[k, i] * vectors[k, i] * mapped[k]
        diagonal[i] = total
        error = max(abs(total - 1), error)
        poison += 0 * total  # max overlooks a NaN
    return error / (1 + largest) + poison


@compiled
def _derivative(
    vectors: Lanes, values: Lanes, mapped: Lanes, hessian: Lanes, squares: Lanes, powers: Lanes
) -> None:
    size = len(values)
    early, late, work = squares[:size], squares[size : 2 * size], squares[2 * size :]
    for node in range(len(NODES)):
        for k in range(size):
            powers[k] = np.exp(NODES[node] * values[k])
        compose(vectors, powers, early, work)
        for k in range(size):
            powers[k] = mapped[k] / powers[k]
        compose(vectors, powers, late, work)
        for i in range(size):
            for j in range(i + 1):
                term = WEIGHTS[node] * early[i, j] * late[i, j]
                hessian[i, j] = hessian[i, j] + term if node else term
