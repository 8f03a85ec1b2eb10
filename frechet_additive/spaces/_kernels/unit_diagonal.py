"""The diagonal y for which f(A + diag y) has ones on its diagonal, for two matrix functions f.

Such a y minimises tr F(A + diag y) − Σ y, where F′ = f. With f = exp this inverts the off-log
chart (Archakov and Hansen 2021); with f = max(·, 0) it gives the nearest correlation matrix
(Qi and Sun 2006).
"""

from abc import ABC, abstractmethod

import numpy as np

from ..._compile import compiled
from ..._conjugate_gradients import conjugate_gradients
from ...protocol import Array, Mask
from .matrix_algebra import in_lanes
from .matrix_functions import from_spectrum, spectrum
from .newton import solve_dual
from .off_log import quick_unit_exponential
from .symmetric import diagonals

LARGEST_EXPONENT = 300.0  # a trial step beyond it is rejected anyway, and must not overflow


def unit_exponential(hollow: Array) -> Array:
    """Return the correlation matrices (n, m, m) whose logarithms have these off-diagonals."""
    if not in_lanes(*hollow.shape[:2]):
        return _normalise(_damped_unit_exponential(hollow))
    matrices, solved = quick_unit_exponential(hollow)
    if not solved.all():
        matrices[~solved] = _damped_unit_exponential(hollow[~solved])
    return _normalise(matrices)


def nearest_correlation(matrices: Array) -> Array:
    """Return the correlation matrices closest to symmetric ones (n, m, m)."""
    return _normalise(solve_dual(_PositivePart, matrices, 1 - diagonals(matrices)))


def _damped_unit_exponential(hollow: Array) -> Array:
    values, vectors = spectrum(hollow)
    top = values.max(axis=1, keepdims=True)
    # One fixed-point step, y = −log diag exp A, which leaves a trace of at most m.
    scaled = np.vecdot(vectors**2, np.exp(np.maximum(values - top, -LARGEST_EXPONENT))[:, None])
    return solve_dual(_Exponential, hollow, -top - np.log(scaled))


@compiled
def _normalise(stack: Array) -> Array:
    """Remove the last error from the diagonals, by a congruence that spares small eigenvalues."""
    scales = np.empty(stack.shape[1])
    for row in range(len(stack)):
        for i in range(len(scales)):
            scales[i], stack[row, i, i] = 1 / np.sqrt(stack[row, i, i]), 1.0
            for j in range(i):
                entry = stack[row, i, j] * scales[i] * scales[j]
                stack[row, i, j] = stack[row, j, i] = np.sign(entry) if abs(entry) > 1 else entry
    return stack


class _SpectralDual(ABC):
    def __init__(self, matrices: Array, multipliers: Array) -> None:
        shifted = matrices.copy()
        diagonals(shifted)[:] += multipliers
        self.values, self.vectors = spectrum(shifted)
        self.mapped, primitive = self.function_and_primitive(self.values)
        self.value = (primitive - multipliers).sum(axis=1)
        self.value_scale = (primitive + np.abs(multipliers)).sum(axis=1)
        self.gradient = np.vecdot(self.vectors**2, self.mapped[:, None]) - 1
        self.gradient_scale = 1 + np.abs(self.values).max(axis=1)

    @abstractmethod
    def function_and_primitive(self, values: Array) -> tuple[Array, Array]:
        """Return f and F at the eigenvalues."""

    @abstractmethod
    def divided_differences(self, rows: Mask) -> Array:
        """Return (f(λᵢ) − f(λⱼ)) / (λᵢ − λⱼ), kept positive."""

    def solutions(self, rows: Mask) -> Array:
        return from_spectrum(self.mapped[rows], self.vectors[rows])

    def newton_steps(self, rows: Mask) -> Array:
        vectors, differences = self.vectors[rows], self.divided_differences(rows)

        def hessian(steps: Array) -> Array:
            change = differences * (vectors.mT @ (steps[:, :, None] * vectors))
            return np.asarray(np.vecdot(vectors @ change, vectors))

        diagonal = np.vecdot(vectors**2 @ differences, vectors**2)
        share = np.clip(np.linalg.norm(self.gradient[rows], axis=1), 1e-6, 1e-2)
        return conjugate_gradients(hessian, diagonal, self.gradient[rows], share).steps


class _Exponential(_SpectralDual):
    def function_and_primitive(self, values: Array) -> tuple[Array, Array]:
        mapped = np.exp(np.clip(values, -LARGEST_EXPONENT, LARGEST_EXPONENT))
        return mapped, mapped

    def divided_differences(self, rows: Mask) -> Array:
        values, mapped = self.values[rows], self.mapped[rows]
        gaps = np.abs(values[:, :, None] - values[:, None, :]) + 1e-100
        larger = np.maximum(mapped[:, :, None], mapped[:, None, :])
        return np.asarray(larger * (-np.expm1(-gaps) / gaps))


class _PositivePart(_SpectralDual):
    def function_and_primitive(self, values: Array) -> tuple[Array, Array]:
        mapped = np.maximum(values, 0)
        return mapped, mapped**2 / 2

    def divided_differences(self, rows: Mask) -> Array:
        sizes, mapped = np.abs(self.values[rows]) + 1e-100, self.mapped[rows]
        shares = (mapped[:, :, None] + mapped[:, None, :]) / (sizes[:, :, None] + sizes[:, None, :])
        # Far from the solution the Hessian can be singular; a constant here adds a ridge to it.
        ridge = 1e-3 * np.abs(self.gradient[rows]).max(axis=1) / self.gradient_scale[rows]
        return np.asarray(shares + ridge[:, None, None])
