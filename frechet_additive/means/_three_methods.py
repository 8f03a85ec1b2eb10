"""Signed Fréchet means from distance, geodesic and Γ alone."""

import numpy as np

from ..geometry import Geometry, combine, pairwise_average
from ..protocol import Array, Mask

# Curvature biases the mean by the square of 2^−HALVINGS, and rounding by its inverse.
HALVINGS = 12
ROUNDS = 300
# Steps relative to the spread: the goal, and what will do once rounding stops all progress.
TOLERANCE = 1e-9
ROUNDING_TOLERANCE = 1e-6


def three_method_means(
    geometry: Geometry, points: Array, weights: Array, start: Array | None
) -> tuple[Array, Mask]:
    """Return the mean for each row of ``weights`` (k, n), and which of them were found."""
    means, solved = np.zeros((len(weights), *geometry.shape)), np.zeros(len(weights), dtype=bool)
    for row, signed in enumerate(weights):
        used = np.abs(signed) > 1e-12 / len(signed)
        if start is None:
            guess = pairwise_average(geometry, points, np.maximum(signed, 0) * used)
        else:
            guess = np.broadcast_to(start, means.shape)[row, ...].copy()
        try:
            with np.errstate(
                all="ignore"
            ):  # a search for a mean that is not there can leave the space
                means[row], solved[row] = _descend(geometry, points[used], signed[used], guess)
        except np.linalg.LinAlgError:
            means[row] = guess
    return means, solved


def _descend(geometry: Geometry, points: Array, weights: Array, mean: Array) -> tuple[Array, bool]:
    """Iterate mean ← exp(rate · Σ w log), with a rate that halves whenever the objective rises."""
    distances = geometry.distance(mean, points)
    spread, extent = distances.max(), np.abs(points - mean).max()
    if extent <= 1e-14 * np.abs(mean).max() or spread == 0:
        return mean, True
    rate, previous = 1.0, np.inf
    for _ in range(ROUNDS):
        detour = geometry.geodesic(mean, points[distances.argmax()], 1 / 64)
        trial = combine(geometry, mean, points, rate * weights, HALVINGS, detour)
        reached = geometry.distance(trial, points)
        if not weights @ (reached**2 - distances**2) <= 1e-10 * spread**2:
            rate /= 2
            if rate < 1e-3:
                break
            continue
        # Entries resolve small steps better than distances do, but can jump, as angles do.
        step = np.abs(trial - mean).max() / extent / rate
        if step > 1e-2:
            step = geometry.distance(trial, mean) / spread / rate
        mean, distances = trial, reached
        if step <= TOLERANCE or previous <= step <= ROUNDING_TOLERANCE:
            return mean, True
        if step > previous and step < 1e-3:  # swings too small for the objective to show
            rate /= 2
        previous = step
    return mean, False
