"""The exact quantiles of a density that is linear on each of its pieces."""

import numpy as np

from ...protocol import Array
from .levels import JUST_BELOW


def invert_pieces(left: Array, right: Array, masses: Array, tilts: Array, levels: Array) -> Array:
    """Return the quantiles of sorted pieces, or NaN if they hold no mass.

    A tilt in [−1, 1] is the density's rise over a piece, divided by the sum of its two ends.
    """
    held = np.flatnonzero(masses > 0)
    if not len(held):
        return np.full(len(levels), np.nan)
    cumulative = np.cumsum(masses[held])
    targets = levels * cumulative[-1]
    found = cumulative.searchsorted(targets * JUST_BELOW)
    piece = held[found]
    share = np.clip(1 - (cumulative[found] - targets) / masses[piece], 0, 1)
    tilt = tilts[piece]
    # The root of tilt · t² + (1 − tilt) · t = share, in the form that survives a tilt of 0.
    divisor = 1 - tilt + np.sqrt(np.maximum((1 - tilt) ** 2 + 4 * tilt * share, 0))
    along = 2 * share / np.where(divisor > 0, divisor, 1)
    quantiles = left[piece] + along * (right[piece] - left[piece])
    return np.maximum.accumulate(np.minimum(quantiles, right[piece]))  # rounding may overshoot
