"""Sums and standard errors over independent units: rows, or groups of rows."""

from typing import Any

import numpy as np

from .._compile import compiled
from ..protocol import Array
from ..smoothers import Sample

LARGEST_CORRELATION = 0.99


def count_units(units: Array) -> int:
    """Return the number of units, from each row's code."""
    return int(units.max()) + 1


def unit_sums(units: Array, factors: Array, values: Array, dtype: Any = float) -> Array:
    """Multiply the rows of values (n, D) by factors (n,), and sum them within each unit."""
    sums = np.zeros((count_units(units), values.shape[1]), dtype)
    _add_rows(sums, units, np.ascontiguousarray(factors), np.ascontiguousarray(values))
    return sums


@compiled
def _add_rows(sums: Array, units: Array, factors: Array, values: Array) -> None:
    for row in range(len(units)):
        total, value, factor = sums[units[row]], values[row], factors[row]
        for d in range(len(value)):
            total[d] += factor * value[d]


def correlation_within(sample: Sample, residuals: Array) -> float:
    """Return the correlation between two rows of one unit, pooled over directions."""
    sizes, total = np.bincount(sample.units), float(np.vdot(residuals, residuals))
    if sizes.max() == 1 or not total:
        return 0.0
    sums = unit_sums(sample.units, 1 / sizes[sample.units] ** 0.5, residuals)
    within = (total - np.vdot(sums, sums)) / (len(sample) - len(sizes))
    return float(np.clip(1 - within * len(sample) / total, 0, LARGEST_CORRELATION))


def pooled_ratios(sample: Sample, above: Array, below: Array) -> tuple[Array, Array]:
    """Return ratios of the weighted sums of (n, k) and (n, 1), and their standard errors."""
    total = sample.weights @ below
    ratios = sample.weights @ above / total
    influence = unit_sums(sample.units, sample.weights, (above - ratios * below) / total)
    return ratios, np.sqrt(len(influence) * influence.var(axis=0, ddof=1))
