"""Vector arithmetic from geodesics and Γ alone.

Close to one point every space is nearly flat. So points are pulled towards it, combined there,
and the result is pushed back out. Geodesics are only ever followed for t in [0, 1].
"""

import numpy as np

from ..protocol import Array
from ._geometry import Geometry


def pairwise_average(geometry: Geometry, points: Array, weights: Array) -> Array:
    """Average points (n, ...) by merging them two at a time along geodesics.

    ``weights`` (n,) or (n, k) are not negative, and give one average or k.
    """
    if weights.ndim == 1:
        points, weights = points[weights > 0], weights[weights > 0]
    else:
        points = np.broadcast_to(points[:, None], (*weights.shape, *geometry.shape))
    while len(points) > 1:
        half = len(points) // 2
        first, second, odd = slice(half), slice(half, 2 * half), slice(2 * half, None)
        totals = weights[first] + weights[second]
        shares = np.divide(weights[second], totals, out=np.zeros_like(totals), where=totals > 0)
        a, b = (points[part].reshape(-1, *geometry.shape) for part in (first, second))
        merged = geometry.geodesic(a, b, shares.ravel()).reshape(points[first].shape)
        points, weights = (
            np.concatenate([merged, points[odd]]),
            np.concatenate([totals, weights[odd]]),
        )
    return np.asarray(points[0])


def combine(
    geometry: Geometry,
    base: Array,
    points: Array,
    coefficients: Array,
    halvings: int,
    detour: Array | None = None,
) -> Array:
    """Return exp_base(Σ c_i log_base(points_i)), for coefficients (n,) or (n, k) of either sign.

    The points are pulled in by at least ``halvings`` factors of 2. A ``detour`` is a point near
    the base through which every move is routed, so that Γ never meets two almost equal points,
    whose distance many formulas know to only half the digits.
    """
    parts = np.maximum(coefficients, 0), np.maximum(-coefficients, 0)
    mass = max(*(float(part.sum(axis=0).max()) for part in parts), 1.0)
    doublings = halvings + round(np.log2(mass))
    pulled = np.concatenate([geometry.geodesic(base, points, mass / 2**doublings), base[None]])
    # The base fills both groups up to one mass, so that their averages may be subtracted.
    positive, negative = (
        pairwise_average(
            geometry, pulled, np.concatenate([part, np.maximum(mass - part.sum(axis=0), 0)[None]])
        )
        for part in parts
    )
    if detour is None:
        return _doubled(
            geometry, base, geometry.transport(negative, base, positive), doublings, base
        )
    step = geometry.transport(detour, base, geometry.transport(negative, detour, positive))
    return _doubled(geometry, base, step, doublings, detour)


def step_beside(geometry: Geometry, points: Array, a: Array, b: Array, halvings: int) -> Array:
    """Return exp(log b − log a) at each of ``points``, however far they are from a and b."""
    near_a, near_b = (geometry.geodesic(points, end, 2.0**-halvings) for end in (a, b))
    return _doubled(geometry, points, geometry.transport(near_a, near_b, points), halvings, points)


def reanchored(geometry: Geometry, anchor: Array, point: Array, halvings: int) -> Array:
    """Return the point as reached anew from an anchor, which sheds rounding that left the space.

    Formulas that never normalise carry such errors along, and every push outwards doubles them.
    A geodesic shrinks them by the square of its step, so going in and out again is a net gain.
    """
    near = geometry.geodesic(anchor, point, 2.0**-halvings)
    return geometry.transport(anchor, _doubled(geometry, anchor, near, halvings, anchor), anchor)


def _doubled(geometry: Geometry, start: Array, end: Array, times: int, via: Array) -> Array:
    """Double the step from start to end. Γ moves only fixed points, which limits its rounding."""
    for _ in range(times):
        end = geometry.transport(geometry.transport(end, via, start), end, via)
    return end
