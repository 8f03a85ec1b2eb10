"""The exact quantiles of densities that are linear on each of their pieces."""

import numpy as np

from ..._compile import compiled
from ...protocol import Array
from .levels import JUST_BELOW


@compiled
def invert_pieces(pieces: Array, tilts: Array, offsets: Array, levels: Array) -> Array:
    """Return each unit's quantiles, or NaN if it lacks a value or holds no mass.

    Pieces are sorted rows (left, right, mass). A tilt in [−1, 1] is the density's rise over a
    piece, divided by the sum of its two ends.
    """
    points = np.full((len(offsets) - 1, len(levels)), np.nan)
    for unit in range(len(points)):
        piece, last, total, gaps = offsets[unit] - 1, 0, 0.0, False
        for row in range(offsets[unit], offsets[unit + 1]):
            total += pieces[row, 2]
            gaps |= np.isnan(pieces[row, 0]) or np.isnan(pieces[row, 1])
            if pieces[row, 2] > 0:
                last = row
        if gaps or not total > 0:
            continue
        reached, highest = 0.0, -np.inf
        for k in range(len(levels)):
            target = levels[k] * total
            while piece < last and (reached == 0 or reached < target * JUST_BELOW):
                piece += 1
                reached += pieces[piece, 2]
            left, right, tilt = pieces[piece, 0], pieces[piece, 1], tilts[piece]
            along = min(max(1 - (reached - target) / pieces[piece, 2], 0.0), 1.0)
            if tilt != 0 and along > 0:  # the root t of tilt · t² + (1 − tilt) · t = along
                along *= 2 / (1 - tilt + np.sqrt(max((1 - tilt) ** 2 + 4 * tilt * along, 0.0)))
            highest = max(highest, min(left + along * (right - left), right))  # rounding overshoots
            points[unit, k] = highest
    return points
