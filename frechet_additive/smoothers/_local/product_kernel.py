"""Local-linear weights over any number of predictors, with a product of one kernel for each."""

import numpy as np
from numpy.typing import DTypeLike

from ..._compile import compiled
from ...protocol import Array, Mask

KERNELS = ("gaussian", "epanechnikov")
# A Gaussian weight this far below a query's largest is zero, so that none is ever subnormal.
LEAST_EXPONENT = -50.0
FAINTEST = 2 * np.exp(LEAST_EXPONENT)
# Of each feature's mean square. Where the neighbours give no slope, this leaves their average.
RIDGE = 1e-11
CHUNK = 1024  # rows whose moments are summed while they are in the cache


def local_weights(
    features: Array,
    weights: Array,
    queries: Array,
    kernel: str,
    units: Array | None = None,
    dtype: DTypeLike = np.float64,
) -> tuple[Array, Mask]:
    """Return signed weights (q, n) whose rows sum to 1, and which queries have any neighbour.

    ``features`` (n, f) and ``queries`` (q, f) are centred and in units of the bandwidths. With
    ``units`` (n,), the queries are the first q rows, and none uses a row of its own unit.
    """
    columns, queries = np.ascontiguousarray(features.T), np.ascontiguousarray(queries)
    units = np.empty(0, np.intp) if units is None else units
    near, reached = np.empty((len(queries), len(weights)), dtype), np.empty(len(queries), bool)
    if kernel == "gaussian":
        _gaussian_exponents(near, columns, np.log(weights.max() / weights), queries, units)
        np.exp(near, out=near)
    else:
        _epanechnikov(near, columns, weights / weights.max(), queries, units)
    _tilt(near, columns, queries, reached)
    return near, reached


@compiled
def _gaussian_exponents(
    near: Array, columns: Array, log_ratios: Array, queries: Array, units: Array
) -> None:
    """Write the logarithm of each weight, less that of the query's largest."""
    count = len(log_ratios)
    costs, least = np.empty(count), np.empty(1)
    # Positive numbers are ordered as their bits are, and a minimum of integers is vectorised.
    bits, least_bits = costs.view(np.int64), least.view(np.int64)
    for q in range(len(queries)):
        for i in range(count):
            costs[i] = log_ratios[i]
        for a in range(len(columns)):
            at = queries[q, a]
            for i in range(count):
                costs[i] += (columns[a, i] - at) ** 2 / 2
        own = units[q] if len(units) else 0
        for i in range(len(units)):
            costs[i] = 1e300 if units[i] == own else costs[i]
        lowest = bits[0]
        for i in range(count):
            lowest = min(lowest, bits[i])
        least_bits[0] = lowest
        shift = least[0]
        for i in range(count):
            near[q, i] = max(shift - costs[i], LEAST_EXPONENT)


@compiled
def _epanechnikov(
    near: Array, columns: Array, weights: Array, queries: Array, units: Array
) -> None:
    for q in range(len(queries)):
        for i in range(len(weights)):
            near[q, i] = weights[i]
        for a in range(len(columns)):
            at = queries[q, a]
            for i in range(len(weights)):
                near[q, i] *= max(1 - (columns[a, i] - at) ** 2, 0)
        for i in range(len(units)):
            near[q, i] = 0 if units[i] == units[q] else near[q, i]


@compiled
def _tilt(near: Array, columns: Array, queries: Array, reached: Mask) -> None:
    """Multiply each kernel by 1 + (x − mean)ᵀ Cov⁻¹ (query − mean), and scale it to sum 1."""
    width, count = columns.shape
    kernel, line, scaled = np.empty(count), np.empty(count), np.empty(CHUNK)
    mean, slopes, moments = np.empty(width), np.empty(width), np.empty((width, width))
    for q in range(len(queries)):
        mass = 0.0
        for i in range(count):
            kernel[i] = near[q, i] if near[q, i] > FAINTEST else 0.0
            mass += kernel[i]
        reached[q] = mass > 0
        if not reached[q]:
            continue
        mean[:], moments[:] = 0.0, 0.0
        for start in range(0, count, CHUNK):
            first, size = np.uintp(start), np.uintp(min(CHUNK, count - start))
            for a in range(width):
                total = 0.0
                for i in range(size):
                    scaled[i] = kernel[first + i] * columns[a, first + i]
                    total += scaled[i]
                mean[a] += total / mass
                for b in range(a + 1):
                    total = 0.0
                    for i in range(size):
                        total += scaled[i] * columns[b, first + i]
                    moments[a, b] += total / mass
        _solve_slopes(moments, mean, queries, q, slopes)
        for i in range(count):
            line[i] = 1.0
        for a in range(width):
            slope, centre = slopes[a], mean[a]
            for i in range(count):
                line[i] += slope * (columns[a, i] - centre)
        total = 0.0
        for i in range(count):
            line[i] *= kernel[i]
            total += line[i]
        total = 1 / total
        for i in range(count):
            near[q, i] = line[i] * total


@compiled
def _solve_slopes(moments: Array, mean: Array, queries: Array, q: int, slopes: Array) -> None:
    """Write Cov⁻¹ (query − mean), by a Cholesky factor that replaces the lower second moments."""
    for a in range(len(mean)):
        ridge, slopes[a] = RIDGE * moments[a, a] + 1e-30, queries[q, a] - mean[a]
        for b in range(a + 1):
            rest = moments[a, b] - mean[a] * mean[b]
            for k in range(b):
                rest -= moments[a, k] * moments[b, k]
            if b < a:
                moments[a, b] = rest / moments[b, b]
                slopes[a] -= moments[a, b] * slopes[b]
            else:
                moments[a, a] = np.sqrt(max(rest, 0) + ridge)
                slopes[a] /= moments[a, a]
    for a in range(len(mean) - 1, -1, -1):
        slopes[a] /= moments[a, a]
        for b in range(a):
            slopes[b] -= moments[a, b] * slopes[a]
