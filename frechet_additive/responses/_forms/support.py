"""The bounds that bins or a grid set to a distribution."""

import numpy as np

from ...protocol import Array, SpaceLike
from ...registry import resolve_space
from ...spaces import Wasserstein


def bounded_by(left: Array, right: Array, space: SpaceLike) -> SpaceLike:
    """Bound a Wasserstein space that was given by name by the outer edges, where finite.

    >>> bounded_by(np.array([0.0, 5]), np.array([5, np.inf]), "wasserstein")
    Wasserstein(lower=0.0)
    """
    if not isinstance(space, str) or type(resolve_space(space)) is not Wasserstein:
        return space
    ends = np.fmin.reduce(left, initial=np.inf), np.fmax.reduce(right, initial=-np.inf)
    if not ends[0] < ends[1]:
        return space
    lower, upper = (float(end) if np.isfinite(end) else None for end in ends)
    return Wasserstein(lower=lower, upper=upper)
