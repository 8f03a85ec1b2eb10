"""Local-linear weights over any number of predictors, and the choice of their bandwidths."""

from collections.abc import Callable

import numpy as np

from ..protocol import Array, Mask
from ._sample import Sample

KERNELS = ("gaussian", "epanechnikov")
# Cross-validation is quadratic in the rows that it uses.
MOST_ROWS = 1500
MOST_QUERIES = 600
# With more predictors than this, all bandwidths are one multiple of the standard deviations.
MOST_SEPARATE = 10


def local_weights(
    features: Array, weights: Array, queries: Array, kernel: str, hidden: Mask | None = None
) -> tuple[Array, Mask]:
    """Return signed weights (q, n) whose rows sum to 1, and which queries have any neighbour.

    ``features`` (n, f) and ``queries`` (q, f) are centred and in units of the bandwidths.
    ``hidden`` (q, n) marks the rows that a query may not use.
    """
    count, width = features.shape
    ones = np.column_stack([np.ones(count), features])
    if kernel == "gaussian":
        ones[:, 0] = np.log(weights) - np.vecdot(features, features) / 2
        near = np.column_stack([np.ones(len(queries)), queries]) @ ones.T
        ones[:, 0] = 1
        if hidden is not None:
            np.copyto(near, -1e300, where=hidden)
        near -= near.max(axis=1, keepdims=True)
        # The floor keeps the products clear of subnormal numbers, which are slow.
        near = np.exp(np.maximum(near, -300, out=near), out=near)
    else:
        near = np.tile(weights, (len(queries), 1)) if hidden is None else weights * ~hidden
        for x, query in zip(features.T, queries.T, strict=True):
            near *= np.maximum(1 - np.subtract.outer(query, x) ** 2, 0)
    moments = np.stack([near @ (ones * column[:, None]) for column in ones.T], axis=1)
    mass = moments[:, 0, 0].copy()
    reached = mass > 0
    mass[~reached] = 1
    moments /= mass[:, None, None]
    mean = moments[:, 0, 1:]
    covariance = moments[:, 1:, 1:] - mean[:, :, None] * mean[:, None]
    # Where the neighbours give no slope, this leaves their plain weighted average.
    ridge = 1e-11 * np.einsum("qff->qf", moments[:, 1:, 1:]) + 1e-30
    covariance[:, range(width), range(width)] += ridge
    slopes = np.linalg.solve(covariance, (queries - mean)[..., None])[..., 0]
    near *= np.column_stack([1 - np.vecdot(slopes, mean), slopes]) / mass[:, None] @ ones.T
    near /= np.where(reached, near.sum(axis=1), 1)[:, None]
    return near, reached


def choose_product_bandwidths(
    sample: Sample, features: Array, owners: Array, responses: Array, kernel: str
) -> Array:
    """Return each predictor's bandwidth, by leaving out one row, or one group, at a time."""
    rows = sample.shuffled(responses)[:MOST_ROWS]
    # One far value must not set the scale, so the quartiles cap each standard deviation.
    deviations = np.sqrt(sample.weights @ features**2)
    ordered = np.sort(features[rows], axis=0)
    middle = ordered[-1 - len(rows) // 4] - ordered[len(rows) // 4]
    deviations = np.where(middle > 0, np.minimum(deviations, middle), deviations)
    spreads = np.sqrt(np.bincount(owners, deviations**2, len(sample.terms)))
    spreads = np.where(spreads > 0, spreads, 1) * (1 if kernel == "gaussian" else 2.2)
    features, responses, weights, units = (
        a[rows] for a in (features, responses, sample.weights, sample.units)
    )
    queries = slice(min(max(300_000 // (1 + len(owners)) ** 2, 100), MOST_QUERIES))
    hidden = units[queries, None] == units
    # Nor may the wild extrapolation to one isolated row outweigh all the others.
    squares = np.vecdot(responses, responses)
    caps = 4 * (squares[queries] + squares.mean())

    def error(exponents: Array) -> float:
        scaled = features / (spreads * 2.0**exponents)[owners]
        signed, reached = local_weights(scaled, weights, scaled[queries], kernel, hidden)
        gaps = signed @ responses - responses[queries]
        return (
            float(weights[queries] @ np.minimum(np.vecdot(gaps, gaps), caps))
            if reached.all()
            else np.inf
        )

    exponents = _search(error, len(spreads), np.unique(owners))
    # The best bandwidth shrinks as n^(−1 / (p + 4)) in the number of independent units.
    used = len(np.unique(units)) / (sample.units.max() + 1)
    # On a grid of values, a kernel that misses the neighbours would make the fit a staircase.
    floors = [np.median(np.diff(term.values)) / 3 if term.curved else 0 for term in sample.terms]
    return np.asarray(
        np.maximum(
            spreads * 2.0**exponents * used ** (1 / (len(spreads) + 4)),
            np.multiply(floors, 1 if kernel == "gaussian" else 3.3),
        )
    )


def _search(error: Callable[[Array], float], size: int, active: Array) -> Array:
    """Minimise over log₂ bandwidths: all together on a grid, then by steps that halve."""
    least, best = min(
        ((error(np.full(size, level)), np.full(size, level)) for level in (3.0, -0.5, -2.5, -4.5)),
        key=lambda pair: pair[0],
    )
    moves = [np.ones(size), *np.eye(size)[active if 1 < len(active) <= MOST_SEPARATE else []]]
    for step in (1.0, 0.5):
        for move in moves:
            for sign in (-step, step):
                start = best
                while np.abs(best + sign * move).max() <= 8 and (
                    trial := error(best + sign * move)
                ) < least * (1 - 1e-4):
                    least, best = trial, best + sign * move
                    if len(moves) == 1:  # one step further is a point already tried
                        break
                if best is not start:
                    break
    return best if least < np.inf else np.full(size, 8.0)
