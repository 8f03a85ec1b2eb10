"""Newton steps for Hessians that are cheap to apply and dear to form."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .protocol import Array, Mask


class NewtonSteps(NamedTuple):
    """Solutions x of H x = −gradient, one in each row."""

    steps: Array
    residuals: Array
    """−gradient − H x."""
    convex: Mask
    """The rows that met no direction in which H is not positive."""


def conjugate_gradients(
    hessian: Callable[[Array], Array],
    diagonal: Array | float,
    gradient: Array,
    share: Array | float,
    most_products: int | None = None,
) -> NewtonSteps:
    """Solve H x = −gradient in each row (n, D), until ``share`` (n,) of the residual is left.

    ``diagonal`` is positive and close to that of H. A row stops where it meets negative
    curvature, so every result is a direction of descent.

    >>> conjugate_gradients(lambda x: x * [2, 4], 1.0, np.array([[2.0, 2.0]]), 1e-9).steps
    array([[-1. , -0.5]])
    """
    residual, steps, search = -gradient, np.zeros_like(gradient), np.zeros_like(gradient)
    enough = share**2 * np.vecdot(gradient, gradient / diagonal)
    convex, last = np.ones(len(gradient), dtype=bool), np.ones(len(gradient))
    for iteration in range(most_products or 4 * gradient.shape[1]):
        scaled = residual / diagonal
        energy = np.vecdot(residual, scaled)
        going = convex & (energy > enough)
        if not going.any():
            break
        search = going[:, None] * (scaled + (energy / last)[:, None] * search)
        image = hessian(search)
        curvature = np.vecdot(search, image)
        convex &= ~going | (curvature > 0)
        going &= convex
        length = np.where(going, energy / np.where(going, curvature, 1.0), iteration == 0)[:, None]
        steps, residual = steps + length * search, residual - length * image
        last = np.where(going, energy, 1.0)
    return NewtonSteps(steps, residual, convex)
