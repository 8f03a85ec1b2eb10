"""Low-rank shrinkage: the directions of the response in which a fit rises above its noise.

A fit is a signal plus noise with ``df`` rows and the residuals' covariance. A signal of energy θ
in one direction shows as (θ + own)(θ + other) / θ, where ``own`` is the fit's noise in that
direction and ``other`` is one row's noise in all the rest. This is the spiked model of Gavish and
Donoho (2017), with each direction's own measured variance in place of white noise.
"""

import numpy as np
from scipy.linalg.lapack import dsyevd

from ...protocol import Array
from .reml import RESOLUTION

# A remainder that would keep less than this share of itself is dropped.
SMALLEST_SHARE = 0.15
# A direction that keeps this share of itself is clear enough to choose its own smoothing.
STRONG_SHARE = 0.5
# Directions share their smoothing while their ratios of signal to noise are within this factor.
BAND_WIDTH = 5.0


def principal_directions(rows: Array) -> tuple[Array, Array]:
    """Return the right singular vectors (D, r) of a matrix, and its squared singular values."""
    wide = rows.shape[0] < rows.shape[1]
    energies, vectors, _ = dsyevd(rows @ rows.T if wide else rows.T @ rows)
    kept = np.flatnonzero(energies > RESOLUTION * energies[-1])[::-1]
    energies, vectors = energies[kept], vectors[:, kept]
    return rows.T @ vectors / np.sqrt(energies) if wide else vectors, energies


def shrinkage(
    energies: Array, row_noise: Array, total_row_noise: float, df: Array
) -> tuple[Array, Array]:
    """Return the share of each direction to keep, and which directions stand out alone.

    Parameters
    ----------
    energies : array of shape (r,)
        What the fit explains in each direction.
    row_noise : array of shape (r,)
        The noise of one row of the fit in each direction.
    total_row_noise : float
        The same over all directions of the response.
    df : array of shape (r,)
        How many rows of such noise the fit holds.
    """
    own, other = df * row_noise, np.maximum(total_row_noise - np.cumsum(row_noise), 0)
    spikes = energies > (np.sqrt(own) + np.sqrt(other)) ** 2
    half = (energies - own - other) / 2
    root = np.sqrt(np.maximum(half**2 - own * other, 0))
    shares = np.where(spikes, 2 * root / energies, 0)  # (θ² − own · other) / (θ · energy)
    if not spikes.all():
        # Weak effects in many directions show only together: James and Stein's estimate.
        rows = max(df @ row_noise / row_noise.sum() - spikes.sum(), 0)
        rest = (
            1 - rows * max(total_row_noise - row_noise[spikes].sum(), 0) / energies[~spikes].sum()
        )
        shares = np.maximum(shares, rest if rest > SMALLEST_SHARE else 0)
    return shares, spikes & (shares > STRONG_SHARE)


def bands(strengths: Array, members: Array) -> list[Array]:
    """Split directions into sets of similar strength, strongest first."""
    members = members[np.argsort(-strengths[members])]
    found = []
    while len(members):
        count = np.count_nonzero(strengths[members] >= strengths[members[0]] / BAND_WIDTH)
        found.append(members[:count])
        members = members[count:]
    return found
