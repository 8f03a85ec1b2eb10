"""A normal law in d dimensions as one array (d + 1, d): the mean on top of the covariance."""

import numpy as np
from numpy.typing import ArrayLike

from frechet_additive.protocol import Array


def pack(means: ArrayLike, covariances: ArrayLike) -> Array:
    """Join means (..., d) and covariances (..., d, d), whose leading axes broadcast.

    >>> pack([5, 6], np.eye(2))
    array([[5., 6.],
           [1., 0.],
           [0., 1.]])
    """
    means, covariances = np.asarray(means, dtype=float), np.asarray(covariances, dtype=float)
    if not means.ndim or covariances.shape[-2:] != 2 * means.shape[-1:]:
        raise ValueError(
            f"Means of shape {means.shape} do not go with covariances of shape "
            f"{covariances.shape}. Pass shapes (..., d) and (..., d, d)."
        )
    size = means.shape[-1]
    laws = np.empty(
        (*np.broadcast_shapes(means.shape[:-1], covariances.shape[:-2]), size + 1, size)
    )
    laws[..., 0, :], laws[..., 1:, :] = means, covariances
    return laws


def unpack(laws: ArrayLike) -> tuple[Array, Array]:
    """Split laws (..., d + 1, d) into their means (..., d) and covariances (..., d, d)."""
    laws = np.asarray(laws, dtype=float)
    if laws.ndim < 2 or laws.shape[-2] != laws.shape[-1] + 1:
        raise ValueError(
            f"Normal laws have shape (..., d + 1, d), but got {laws.shape}. Build them with "
            "frechet_additive_gaussian.pack(means, covariances)."
        )
    return laws[..., 0, :], laws[..., 1:, :]
