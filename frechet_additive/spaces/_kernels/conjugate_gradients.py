"""Newton steps for Hessians that are cheap to apply and dear to form."""

from collections.abc import Callable

import numpy as np

from ...protocol import Array


def conjugate_gradients(
    hessian: Callable[[Array], Array], diagonal: Array, gradient: Array, share: Array
) -> Array:
    """Solve H x = −gradient in each row (n, D), until ``share`` (n,) of the residual is left.

    ``diagonal`` is positive and close to that of H. A row stops where it meets negative
    curvature, so every result is a direction of descent.
    """
    residual, steps, search = -gradient, np.zeros_like(gradient), np.zeros_like(gradient)
    enough = share**2 * np.vecdot(gradient, gradient / diagonal)
    going, last = np.ones(len(gradient), dtype=bool), np.ones(len(gradient))
    for iteration in range(4 * gradient.shape[1]):
        energy = np.vecdot(residual, residual / diagonal)
        going &= energy > enough
        if not going.any():
            break
        search = going[:, None] * (residual / diagonal + (energy / last)[:, None] * search)
        image = hessian(search)
        curvature = np.vecdot(search, image)
        going &= curvature > 0
        length = np.where(going, energy / np.where(going, curvature, 1.0), iteration == 0)[:, None]
        steps, residual = steps + length * search, residual - length * image
        last = np.where(going, energy, 1.0)
    return steps
