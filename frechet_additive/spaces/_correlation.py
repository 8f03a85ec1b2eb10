"""Correlation matrices under the off-log metric (Thanwerdas 2024) or the Frobenius metric."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from ..protocol import Array, GeodesicTransportSpace, Labels, Quantity
from ._bases.choice import MetricChoice
from ._bases.flat import FlatSpace
from ._bases.matrices import REPAIR_ADVICE, REPAIR_FLOOR, definiteness_fault, semidefiniteness_fault
from ._kernels.matrix_functions import logarithm
from ._kernels.screening import (
    BARELY_INDEFINITE,
    INDEFINITE,
    NEAR_SINGULAR,
    NOT_UNIT_DIAGONAL,
    breaks,
)
from ._kernels.symmetric import as_stack, diagonals, from_triangle, symmetrise, to_triangle
from ._kernels.unit_diagonal import nearest_correlation, unit_exponential


class _OffLog(FlatSpace):
    def to_chart(self, points: Array) -> Array:
        """Return the off-diagonal entries (..., m (m − 1) / 2) of the matrix logarithms."""
        return to_triangle(logarithm(points), diagonal=False)

    def from_chart(self, coordinates: Array) -> Array:
        """Return correlation matrices (..., m, m): any coordinates give one."""
        hollow = from_triangle(coordinates, diagonal=False)
        return unit_exponential(as_stack(hollow)).reshape(hollow.shape)


class _OffDiagonal(FlatSpace):
    def to_chart(self, points: Array) -> Array:
        """Return the off-diagonal entries (..., m (m − 1) / 2)."""
        return to_triangle(points, diagonal=False)

    def from_chart(self, coordinates: Array) -> Array:
        """Return matrices (..., m, m) with a unit diagonal, which may be indefinite."""
        matrices = from_triangle(coordinates, diagonal=False)
        diagonals(matrices)[:] = 1
        return matrices

    def project(self, points: Array) -> Array:
        """Return the closest correlation matrices."""
        stack = symmetrise(as_stack(points))
        diagonals(stack)[:] = 1
        (outside,) = breaks(stack, BARELY_INDEFINITE).nonzero()
        if len(outside):
            stack[outside] = nearest_correlation(stack[outside])
        return np.clip(stack, -1, 1).reshape(np.shape(points))


class Correlation(MetricChoice):
    """Correlation matrices (..., m, m). Neither metric depends on the order of the variables.

    Parameters
    ----------
    metric : {"off_log", "frobenius"}
        ``"off_log"`` compares the off-diagonal entries of the matrix logarithms, which for
        m = 2 is Fisher's z. It needs full rank, and never leaves the correlation matrices.
        ``"frobenius"`` compares the entries, allows singular matrices, and projects.

    Examples
    --------
    >>> Correlation().geodesic(np.eye(2), np.array([[1.0, 0.8], [0.8, 1.0]]), 0.5)
    array([[1. , 0.5],
           [0.5, 1. ]])
    """

    metrics: ClassVar[Mapping[str, GeodesicTransportSpace]] = {
        "off_log": _OffLog(),
        "frobenius": _OffDiagonal(),
    }

    def __init__(self, metric: str = "off_log") -> None:
        super().__init__(metric)

    def describe(self, points: Array, labels: Labels) -> list[Quantity]:
        """Return the correlation of each pair, and the Cholesky factors."""
        wanted = "correlation", "Cholesky factor"
        return [found for found in super().describe(points, labels) if found.name in wanted]

    def nearest(self, points: Array) -> Array:
        """Scale covariances to correlations and project. For off-log, shrink to full rank."""
        variances = diagonals(np.asarray(points, dtype=float))
        scales = np.where((variances > 0).all(axis=-1, keepdims=True), variances, 1.0) ** -0.5
        repaired = _OffDiagonal().project(points * scales[..., :, None] * scales[..., None, :])
        if self.metric == "off_log":
            repaired[np.linalg.eigvalsh(repaired)[..., 0] < REPAIR_FLOOR] *= 1 - REPAIR_FLOOR
            diagonals(repaired)[:] = 1
        return repaired

    def _conditions(self) -> int:
        return NOT_UNIT_DIAGONAL | (NEAR_SINGULAR if self.metric == "off_log" else INDEFINITE)

    def _explain(self, matrix: Array, flags: int) -> str | None:
        if flags & NOT_UNIT_DIAGONAL:
            column = np.abs(matrix.diagonal() - 1).argmax()
            return (
                f"is not a correlation matrix: diagonal entry {column} is "
                f"{matrix[column, column]:.7g}, not 1. Divide a covariance matrix by its "
                f"standard deviations, or {REPAIR_ADVICE}"
            )
        return (definiteness_fault if flags & NEAR_SINGULAR else semidefiniteness_fault)(matrix)
