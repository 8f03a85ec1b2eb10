"""Positive semidefinite matrices under the power metric (Dryden, Koloydenko and Zhou 2009)."""

from functools import partial
from numbers import Real

import numpy as np

from ..protocol import Array
from ._bases.flat import FlatSpace
from ._bases.matrices import SemidefiniteMatrices
from ._kernels.matrix_functions import map_spectrum
from ._kernels.symmetric import from_triangle, to_triangle


class Power(FlatSpace, SemidefiniteMatrices):
    """Positive semidefinite matrices (..., m, m) at distance ‖A^α − B^α‖ / α.

    A negative eigenvalue keeps its sign under the power, so the chart covers all symmetric
    matrices, and setting such eigenvalues to zero is the projection in this metric too.

    Parameters
    ----------
    alpha : float
        A positive exponent. 1 gives the Frobenius metric; the limit at 0 is the log-Euclidean.

    Examples
    --------
    >>> Power().geodesic(np.eye(2), np.diag([9.0, 0.0]), 0.5)
    array([[4.  , 0.  ],
           [0.  , 0.25]])
    """

    def __init__(self, alpha: float = 0.5) -> None:
        if not isinstance(alpha, Real) or not 0 < alpha < np.inf:
            raise ValueError(
                f"alpha must be a positive number, not {alpha!r}. For the limit at 0, use the "
                '"log_euclidean" space.'
            )
        self.alpha: float = alpha

    def to_chart(self, points: Array) -> Array:
        """Return coordinates (..., m (m + 1) / 2) of A^α / α."""
        return to_triangle(map_spectrum(partial(_signed_power, self.alpha), points)) / self.alpha

    def from_chart(self, coordinates: Array) -> Array:
        """Return symmetric matrices (..., m, m), which may be indefinite."""
        powers = from_triangle(self.alpha * coordinates)
        return map_spectrum(partial(_signed_power, 1 / self.alpha), powers)


def _signed_power(exponent: float, values: Array) -> Array:
    sizes = np.abs(values)
    # A root would blow up the rounding error in a zero eigenvalue: (1e-16)^¼ is 1e-4.
    rounding = 4 * values.shape[-1] * np.finfo(float).eps * sizes.max(axis=-1, keepdims=True)
    return np.where(sizes > rounding, np.copysign(sizes**exponent, values), 0.0)
