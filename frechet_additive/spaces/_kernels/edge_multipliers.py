"""The Bures-Wasserstein projection of a well-connected network, by matrix products alone.

Let Λ hold a multiplier for each edge. The conditions for K to be the network closest to the signed
Laplacian S are then K = T S T, with the positive definite transport map T = I − K Λ K, and for
each pair of nodes: Kᵢⱼ ≤ 0, Λᵢⱼ ≥ 0, and one of the two is 0. So one number x serves a pair: it is
Kᵢⱼ where negative, and D Λᵢⱼ where positive, with D the rate at which Λᵢⱼ lowers Kᵢⱼ. The solution
is a fixed point of x ↦ x + T S T − K, which Anderson's (1965) extrapolation finds.
"""

import numpy as np

from ..._compile import compiled
from ...protocol import Array
from .cholesky import factor, solve

MOST_ITERATIONS = 150
MEMORY = 12
RIDGE = 1e-10  # the latest residuals are often all but dependent


@compiled
def settle_edges(signed: Array, tolerance: float, network: Array) -> bool:
    """Write the closest network (m, m), and tell whether ‖T S T − K‖ fell to the tolerance.

    The largest degree of ``signed`` must be about 1.
    """
    size = len(signed)
    rates, x = _rates_and_start(signed)
    images, residuals = np.zeros((MEMORY, len(x))), np.zeros((MEMORY, len(x)))
    gram, multipliers = np.zeros((MEMORY, MEMORY)), np.zeros((size, size))
    for iteration in range(MOST_ITERATIONS):
        _split(x, rates, network, multipliers)
        transport = network @ multipliers @ network
        for i in range(size):
            transport[i, i] -= 1  # this is −T, whose sign cancels
        slot = iteration % MEMORY
        error = _compare(transport @ signed @ transport, network, residuals[slot])
        if not tolerance < error < size:
            return bool(error <= tolerance and factor(-transport))
        for pair in range(len(x)):
            images[slot, pair] = x[pair] + residuals[slot, pair]
        x = _mixture(residuals, gram, slot, min(iteration + 1, MEMORY)) @ images
    return False


@compiled
def _rates_and_start(signed: Array) -> tuple[Array, Array]:
    """To first order, Λ lowers K by K Λ K² + K² Λ K. D is the diagonal of that map, at K = S."""
    square, pairs = signed @ signed, len(signed) * (len(signed) - 1) // 2
    rates, x, pair = np.empty(pairs), np.empty(pairs), 0
    for i in range(len(signed)):
        for j in range(i):
            own = signed[i, i] * square[j, j] + signed[j, j] * square[i, i]
            rates[pair], x[pair] = own + 2 * signed[i, j] * square[i, j], signed[i, j]
            pair += 1
    return rates, x


@compiled
def _split(x: Array, rates: Array, network: Array, multipliers: Array) -> None:
    start = 0
    for i in range(len(network)):
        own, own_rates = x[start : start + i], rates[start : start + i]
        for j in range(i):
            network[i, j] = network[j, i] = min(own[j], 0.0)
            multipliers[i, j] = multipliers[j, i] = max(own[j], 0.0) / own_rates[j]
        start += i
    for i in range(len(network)):
        network[i, i] = degree = 0.0
        for j in range(len(network)):
            degree -= network[i, j]
        network[i, i] = degree


@compiled
def _compare(moved: Array, network: Array, residual: Array) -> float:
    """Write the gap at each pair of nodes, and return the Frobenius norm of the whole gap."""
    start, squares = 0, 0.0
    for i in range(len(network)):
        own = residual[start : start + i]
        for j in range(i):
            own[j] = moved[i, j] - network[i, j]
            squares += 2 * own[j] * own[j]
        squares += (moved[i, i] - network[i, i]) * (moved[i, i] - network[i, i])
        start += i
    return float(np.sqrt(squares))


@compiled
def _mixture(residuals: Array, gram: Array, newest: int, known: int) -> Array:
    """Return the weights, of sum 1, under which the known residuals add up to the shortest one."""
    products = residuals @ residuals[newest]
    system, weights = np.empty((known, known)), np.zeros(MEMORY)
    for i in range(known):
        gram[i, newest] = gram[newest, i] = products[i]
    for i in range(known):
        for j in range(i + 1):
            system[i, j] = gram[i, j]
        system[i, i] *= 1 + RIDGE
        weights[i] = 1
    factor(system)
    solve(system, weights[:known])
    return np.asarray(weights / weights.sum())
