"""The network closest to a signed one, in the Bures-Wasserstein metric of the pseudo-inverses.

The Frobenius projection is no substitute: it treats weak ties, on which this metric turns, as
negligible. On the complement of 1, with R Rᵀ the signed Laplacian, the squared distance of a
Laplacian K is tr K⁻¹ − 2 tr (Rᵀ K R)^(−1/2) plus a constant. Projected Newton steps (Bertsekas
1982) minimise it over non-negative edge weights, from the network without its negative edges.
The problem is not convex: far from the networks, the minimum found may be a local one.

Most networks never need these steps, because the far cheaper ``settle_edges`` solves them first.
"""

import numpy as np

from ..._conjugate_gradients import conjugate_gradients
from ..._threads import side_by_side
from ...protocol import Array, Mask
from .edge_multipliers import settle_edges
from .networks import complement, edge_weights, from_edge_weights, restrict
from .newton import SUFFICIENT_DECREASE
from .screening import DISCONNECTED, RANK_TOLERANCE, breaks
from .symmetric import as_stack, diagonals, from_triangle, to_triangle

MOST_EVALUATIONS = 2000
MOST_REVISIONS = 4
# The length of the gradient, relative to the root of tr K⁻¹. Very uneven edges leave too much
# rounding error for the first bound, and a few more steps are then tried below the second.
TOLERANCE, ACCEPTABLE = 1e-9, 1e-5
MOST_POLISHES = 12
ATTAINABLE = 1e-14  # by products of matrices whose largest entry is 1
# Networks that descend together share the cost of each call, but all wait for the slowest.
BLOCK_ENTRIES = 2**14


def nearest_connected(laplacians: Array) -> Array:
    """Project Laplacians (..., m, m) of rank m − 1 onto those without negative edges."""
    stack = as_stack(laplacians)
    weights = edge_weights(stack)
    outside = weights.min(axis=(1, 2)) < -RANK_TOLERANCE * weights.max(axis=(1, 2))
    networks = from_edge_weights(np.maximum(weights, 0))
    if outside.any():
        # One that has lost rank is at the edge of the space; it is left for faults() to name.
        networks[outside] = stack[outside]
        rows = np.flatnonzero(outside & ~breaks(stack, DISCONNECTED))
        height = max(1, BLOCK_ENTRIES // stack[0].size)
        blocks = np.split(rows, range(height, len(rows), height))
        projected = side_by_side(lambda block: _project(stack[block]), blocks)
        networks[rows] = np.concatenate(projected)
    return networks.reshape(np.shape(laplacians))


def _project(signed: Array) -> Array:
    units = diagonals(signed).max(axis=1)[:, None, None]
    targets = from_edge_weights(edge_weights(signed / units))
    # An error E in K moves it by at most ‖E‖ / λ₂ of the root of tr K⁻¹.
    tolerances = TOLERANCE * np.linalg.eigvalsh(targets)[:, 1]
    networks = np.empty_like(targets)
    unsettled = [
        row
        for row, tolerance in enumerate(tolerances)
        if tolerance < ATTAINABLE or not settle_edges(targets[row], tolerance, networks[row])
    ]
    if unsettled:
        networks[unsettled] = _descend(targets[unsettled])
    return np.asarray(units * networks)


def _descend(targets: Array) -> Array:
    factors = np.linalg.cholesky(restrict(targets))
    weights = np.maximum(_pairs(-targets), 0)
    steps, gradients = np.zeros_like(weights), np.zeros_like(weights)
    values, lengths = np.full(len(weights), np.inf), np.ones(len(weights))
    gains, polishes = values.copy(), np.zeros(len(weights), dtype=int)
    rows = np.arange(len(weights))
    for _ in range(MOST_EVALUATIONS):
        if not len(rows):
            return _laplacians(weights)
        proposed = np.maximum(weights[rows] + lengths[rows, None] * steps[rows], 0)
        trial = _SquaredDistance(proposed, factors[rows])
        slopes = np.minimum(np.vecdot(gradients[rows], proposed - weights[rows]), 0)
        descended = trial.value < values[rows] + SUFFICIENT_DECREASE * slopes
        moved = rows[descended]
        weights[moved], values[moved] = proposed[descended], trial.value[descended]
        gradients[moved], steps[moved], gains[moved] = trial.descent(descended)
        gains[moved] /= trial.inverses[descended].sum(axis=1)
        lengths[rows] = np.where(descended, 1.0, lengths[rows] / 2)
        polishes[rows] += gains[rows] <= ACCEPTABLE**2
        rows = rows[gains[rows] > TOLERANCE**2]
        rows = rows[(polishes[rows] < MOST_POLISHES) | (gains[rows] > ACCEPTABLE**2)]
    raise ValueError(
        "The closest network without negative edges was not found for some of the matrices. "
        'Use signed=True or metric="frobenius".'
    )


class _SquaredDistance:
    """The objective at edge weights (n, m (m − 1) / 2), infinite where the network falls apart."""

    def __init__(self, weights: Array, factors: Array) -> None:
        self.weights, basis = weights, complement(factors.shape[1] + 1)
        values, vectors = np.linalg.eigh(restrict(_laplacians(weights)))
        connected = values[:, 0] > RANK_TOLERANCE * values[:, -1]
        values[~connected] = 1
        roots = np.sqrt(values)
        left, self.singular, right = np.linalg.svd(roots[:, :, None] * vectors.mT @ factors)
        # As a sum of squares, the distance keeps the digits that a difference of traces loses.
        gap = vectors / roots[:, None, :] @ left - np.linalg.solve(factors.mT, right.mT)
        self.value = np.where(connected, np.sum(gap**2, axis=(1, 2)), np.inf)
        self.inverses, self.own, self.joint = (
            1 / values,
            basis @ vectors,
            basis @ factors @ right.mT,
        )

    def descent(self, rows: Mask) -> tuple[Array, Array, Array]:
        """Return gradients, steps, and what could still be gained by changing single edges."""
        own, joint, weights = self.own[rows], self.joint[rows], self.weights[rows]
        p, q = self.inverses[rows, None, :], 1 / self.singular[rows, None, :]
        gradient = _across_edges(joint * q**3 @ joint.mT - own * p**2 @ own.mT)
        diagonal = _across_edges(own * p**1.5 @ own.mT) ** 2 / 2 + 1e-100
        # The divided differences of −x⁻² and −x^(−3/2), at the eigenvalues of K and of Rᵀ K R.
        first = p * p.mT * (p + p.mT)
        second = q**2 * q.mT**2 * (q**2 + q * q.mT + q.mT**2) / (q + q.mT)
        free = (gradient <= 0) | (weights > 0.01 * gradient / diagonal)

        def hessian(steps: Array) -> Array:
            change = _laplacians(steps)
            image = own @ (first * (own.mT @ change @ own)) @ own.mT
            image -= joint @ (second * (joint.mT @ change @ joint)) @ joint.mT
            return np.asarray(free * _across_edges(image))

        blocked = np.zeros_like(free)
        for _ in range(MOST_REVISIONS):
            free &= ~blocked
            step = conjugate_gradients(
                hessian, diagonal, free * gradient, np.full(len(own), 0.03)
            ).steps
            # An edge that would vanish at the very start of the step spoils the rest of it.
            blocked = free & (weights < -0.1 * step) & ((gradient > 0) | (weights == 0))
            if not blocked.any():
                break
        gains = np.vecdot(gradient, np.minimum(gradient / diagonal, weights))
        return gradient, np.where(free, step, -weights), gains


def _pairs(matrices: Array) -> Array:
    return np.asarray(to_triangle(matrices, diagonal=False) / np.sqrt(2))


def _laplacians(weights: Array) -> Array:
    return from_edge_weights(from_triangle(np.sqrt(2) * weights, diagonal=False))


def _across_edges(matrices: Array) -> Array:
    """Turn a derivative with respect to a Laplacian into one with respect to its edge weights."""
    diagonal = diagonals(matrices)
    return _pairs(diagonal[:, :, None] + diagonal[:, None, :] - 2 * matrices)
