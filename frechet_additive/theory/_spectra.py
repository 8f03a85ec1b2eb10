"""The extreme eigenvalues in which all the conditions are stated."""

import numpy as np

from ..geometry import Geometry
from ..protocol import Array
from ..spaces import BuresWasserstein, Laplacian


def extreme_roots(geometry: Geometry, points: Array) -> tuple[Array, Array]:
    """Return √λmin and √λmax of each matrix, or of each Laplacian's inverse on the contrasts."""
    space = geometry.space
    if isinstance(space, BuresWasserstein):
        values = np.linalg.eigvalsh(points)
        return np.sqrt(values[..., 0]), np.sqrt(values[..., -1])
    if isinstance(space, Laplacian) and space.metric == "bures_wasserstein":
        values = np.linalg.eigvalsh(points)
        return values[..., -1] ** -0.5, values[..., 1] ** -0.5
    raise ValueError(
        f"These conditions say nothing about {space!r}. Use them with the space "
        '"bures_wasserstein", or "laplacian" with that metric.'
    )
