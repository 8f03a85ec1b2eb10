"""The bandwidths of the local estimator, by leaving out one row, or one group, at a time."""

from collections.abc import Callable

import numpy as np

from ...protocol import Array
from .._sample import Sample
from .product_kernel import local_weights

# Cross-validation is quadratic in the rows that it uses.
MOST_ROWS = 1500
MOST_QUERIES = 600
# With more predictors than this, all bandwidths are one multiple of the standard deviations.
MOST_SEPARATE = 10
# The search's first trials and its bound, as log₂ of a bandwidth over its predictor's spread.
LEVELS = (3.0, -0.5, -2.5, -4.5)
WIDEST = 8.0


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
    # Single precision tells bandwidths apart as well as double, in half the time.
    scale = np.sqrt(weights @ np.vecdot(responses, responses) / weights.sum()) or 1
    responses = np.clip(responses / scale, -1e9, 1e9).astype(np.float32)
    # Nor may the wild extrapolation to one isolated row outweigh all the others.
    squares = np.vecdot(responses, responses)
    caps = 4 * (squares[queries] + squares.mean())

    def error(exponents: Array) -> float:
        scaled = features / (spreads * 2.0**exponents)[owners]
        signed, reached = local_weights(scaled, weights, scaled[queries], kernel, units, np.float32)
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
    """Minimise over log₂ bandwidths: all together on a grid, then along one line after another."""
    known: dict[bytes, float] = {}

    def at(exponents: Array) -> float:
        if (key := exponents.tobytes()) not in known:
            known[key] = error(exponents) if np.abs(exponents).max() <= WIDEST else np.inf
        return known[key]

    best = min((np.full(size, level) for level in LEVELS), key=at)
    if at(best) == np.inf:
        return np.full(size, WIDEST)
    moves = [np.ones(size), *np.eye(size)[active if 1 < len(active) <= MOST_SEPARATE else []]]
    best = _line_search(at, best, moves[0])
    for lines in moves[1:], moves, moves:
        start = best
        for move in lines:
            best = _line_search(at, best, move)
        if np.abs(best - start).max() < 1.5:  # too little to have shifted the other lines' minima
            break
    return best


def _line_search(error: Callable[[Array], float], best: Array, move: Array) -> Array:
    """Walk downhill by whole moves, then try the vertex of the parabola through three points."""
    for step in -move, move:
        while error(best + step) < error(best) * (1 - 1e-4):
            best = best + step
    below, here, above = error(best - move), error(best), error(best + move)
    share = -0.5 if below == np.inf else 0.0  # a narrower kernel left some row without neighbours
    if 0 < (bend := below - 2 * here + above) < np.inf:
        share = round(min(max((below - above) / (2 * bend), -0.5), 0.5) * 4) / 4
    return min(best, best + share * move, key=error)
