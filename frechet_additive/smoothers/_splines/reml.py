"""The amount and the order of each term's smoothing, weighed by restricted likelihood.

A mode of frequency ω has prior variance (κ / ω)^(2m) σ² / n: the penalty of order m that halves
frequency κ. Each term sees its modes with all other modes integrated out, scores a grid of
(m, κ), and averages their shrinkage under those scores.
"""

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from ..._compile import compiled
from ...protocol import Array
from .modes import Modes

ORDERS = np.arange(1, 5)
CUTOFFS = np.geomspace(0.2, 600, 56)
CUTOFF_POWERS = (CUTOFFS ** (2 * ORDERS[:, None]))[..., None]
# Keeps collinear predictors solvable, as a share of the information in a mode.
RIDGE = 1e-10
# Rounding leaves at least this share of a sum of squares unexplained.
RESOLUTION = 1e-13


class Penalties:
    """The candidate penalties of a set of modes."""

    def __init__(self, modes: Modes) -> None:
        self.modes = modes
        self.free = modes.frequencies == 0
        periods = (~self.free / (modes.frequencies + self.free)) ** (2 * ORDERS[:, None])
        self._ratios = (CUTOFF_POWERS * periods[:, None]).reshape(CUTOFF_POWERS.size, -1)
        self._bounds = np.array([0, *(block.stop for block in modes.blocks)])

    def halving(self, frequency: float) -> Array:
        """Return the second-order penalty (K,) that halves a frequency in every term."""
        return np.asarray(RIDGE + (self.modes.frequencies / frequency) ** 4)

    def root(self, penalty: Array) -> Array:
        """Return the triangle R with RᵀR = (gram + diag(penalty))⁻¹."""
        matrix = self.modes.gram.copy()
        matrix.reshape(-1)[:: len(matrix) + 1] += penalty
        factor, _ = dpotrf(matrix.T, lower=True, overwrite_a=True)
        return np.asarray(dtrtri(factor, lower=True, overwrite_c=True)[0])

    def choose(self, cross: Array, total: float, inflation: Array, start: Array | None) -> Array:
        """Return the diagonal penalty (K,) that d responses share.

        Parameters
        ----------
        cross : array of shape (K, d)
            Mean products of the modes with the centred responses.
        total : float
            The responses' mean sum of squares.
        inflation : array of shape (p,)
            How many times dependent rows or unequal weights inflate each term's noise.
        start : array of shape (K,), or None
            The penalty of a similar fit.
        """
        penalty = self.halving(8.0) if start is None else start.copy()
        residual_count = max(len(self.modes.sample) - 1 - int(self.free.sum()), 1)
        for _ in range(20):
            root = self.root(penalty)
            solution = root.T @ (root @ cross)
            noise = max(total - np.vdot(solution, cross), RESOLUTION * total) / residual_count
            energy, variance = np.vecdot(solution, solution) / noise, np.vecdot(root.T, root.T)
            change = _update(
                penalty, variance, energy, cross.shape[1], self._ratios, self._bounds, inflation
            )
            if change < 0.03:
                break
        return penalty


@compiled
def _update(
    penalty: Array,
    variance: Array,
    energy: Array,
    responses: int,
    ratios: Array,
    bounds: Array,
    inflation: Array,
) -> float:
    """Update the penalty in place, and return the largest change in a mode's shrinkage."""
    largest = 0.0
    scores, information, evidence = (
        np.empty(len(ratios)),
        np.empty(len(penalty)),
        np.empty(len(penalty)),
    )
    removed = np.zeros(len(penalty))
    for term in range(len(bounds) - 1):
        first, last = bounds[term], bounds[term + 1]
        while first < last and ratios[0, first] == 0:
            first += 1
        for k in range(first, last):
            information[k] = max(1 / variance[k] - penalty[k], 1e-12)
            evidence[k] = energy[k] / variance[k] ** 2 / information[k] / inflation[term]
        for candidate in range(len(ratios)):
            deviance, volume = 0.0, 1.0
            for k in range(first, last):
                spread = 1 + information[k] * ratios[candidate, k]
                deviance += evidence[k] / spread
                volume *= spread
                if volume > 1e200:
                    deviance, volume = deviance + np.log(volume), 1.0
            scores[candidate] = -responses * (deviance + np.log(volume)) / 2
        best, mass = max(scores), 0.0
        for candidate in range(len(ratios)):
            if scores[candidate] > best - 12:
                weight = np.exp(scores[candidate] - best)
                mass += weight
                for k in range(first, last):
                    removed[k] += weight / (1 + information[k] * ratios[candidate, k])
        for k in range(first, last):
            before = penalty[k] * variance[k]
            # A damped step stops two correlated terms from both giving up a wave that they share.
            after = min(0.1 * before + 0.9 * removed[k] / mass, 1 - 1e-9)
            penalty[k] = max(information[k] * after / (1 - after), RIDGE)
            largest = max(largest, abs(after - before))
    return largest
