"""Signed Fréchet means from distance, geodesic and Γ alone."""

import numpy as np

from ..geometry import Geometry, combine, pairwise_average, reanchored
from ..protocol import Array, Mask

# Curvature biases the mean by the square of 2^−HALVINGS, and rounding by its inverse.
HALVINGS = 12
DRIFT_HALVINGS = 8  # for formulas whose rounding leaves the space
ROUNDS = 300
# Steps relative to the spread: the goal, and what will do once rounding stops all progress.
TOLERANCE = 1e-9
ROUNDING_TOLERANCE = 1e-6


def three_method_means(
    geometry: Geometry, points: Array, weights: Array, start: Array | None
) -> tuple[Array, Mask]:
    """Return the mean for each row of ``weights`` (k, n), and which of them were found."""
    _require_working_methods(geometry, points)
    means, solved = np.zeros((len(weights), *geometry.shape)), np.zeros(len(weights), dtype=bool)
    attempts = [False, True]  # whether to guard against formulas that drift off the space
    for row, signed in enumerate(weights):
        used = np.abs(signed) > 1e-12 / len(signed)
        if start is None:
            guess = pairwise_average(geometry, points, np.maximum(signed, 0) * used)
        else:
            guess = np.broadcast_to(start, means.shape)[row, ...].copy()
        with np.errstate(all="ignore"):  # a search for a mean that is not there leaves the space
            for drifts in attempts:
                means[row], solved[row] = _descend(
                    geometry, points[used], signed[used], guess, drifts
                )
                if solved[row]:
                    attempts = [drifts, not drifts]
                    break
    return means, solved


def _descend(
    geometry: Geometry, points: Array, weights: Array, mean: Array, drifts: bool
) -> tuple[Array, bool]:
    """Iterate mean ← exp(rate · Σ w log), with a rate that halves whenever the objective rises."""
    distances = geometry.distance(mean, points)
    spread, extent = distances.max(), np.abs(points - mean).max()
    if extent <= 1e-14 * np.abs(mean).max() or spread == 0:
        return mean, True
    rate, previous = 1.0, np.inf
    for _ in range(ROUNDS):
        detour = geometry.geodesic(mean, points[distances.argmax()], 1 / 64)
        try:
            trial = combine(
                geometry,
                mean,
                points,
                rate * weights,
                DRIFT_HALVINGS if drifts else HALVINGS,
                detour,
            )
            if drifts:
                trial = reanchored(geometry, points[distances.argmax()], trial, HALVINGS)
            reached = geometry.distance(trial, points)
        except ValueError:  # the space's way of saying that the step has left it
            reached = np.full(len(points), np.nan)
        if not weights @ (reached**2 - distances**2) <= (1e-6 if drifts else 1e-10) * spread**2:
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


def _require_working_methods(geometry: Geometry, points: Array) -> None:
    """Try each method on the data, so that a fault of the space is not taken for a missing mean."""
    with np.errstate(all="ignore"):
        halfway = geometry.geodesic(points[0], points, 0.5)
        results = (
            geometry.distance(points[0], points),
            halfway,
            geometry.transport(points[0], halfway, points[0]),
        )
    for method, result in zip(("distance", "geodesic", "transport"), results, strict=True):
        bad = np.flatnonzero(~np.isfinite(result.reshape(len(points), -1)).all(axis=1))
        if len(bad):
            raise ValueError(
                f"The space's {method} gives NaN or infinity between point 0 and point {bad[0]}. "
                "Check that both belong to the space, and test it with fa.testing.check_space."
            )
