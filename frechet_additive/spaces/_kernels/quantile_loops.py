"""Compiled loops over rows of quantiles."""

import numpy as np

from ..._compile import compiled
from ...protocol import Array

# Averages and interpolation leave rounding errors, which must not split an atom or count as a fall.
ROUNDING = 1e-12


@compiled
def push_forward(a: Array, b: Array, c: Array) -> Array:
    """Return Q_b ∘ F_a ∘ Q_c for each row. An argument with one row serves all rows."""
    count = max(len(a), len(b), len(c)) if min(len(a), len(b), len(c)) else 0
    last = a.shape[1] - 1
    pushed = np.empty((count, last + 1))
    for row in range(count):
        source, target, moved = a[row % len(a)], b[row % len(b)], c[row % len(c)]
        tie = ROUNDING * max(abs(source[0]), abs(source[last]))
        k = 0  # the first quantile of the source that is not below the value
        for level in range(last + 1):
            value = moved[level]
            while k <= last and source[k] < value - tie:
                k += 1
            while k > 0 and source[k - 1] >= value - tie:
                k -= 1
            if k > last:
                pushed[row, level] = target[last] + (value - source[last])
            elif source[k] <= value + tie:
                nearest = max(k, level)
                while source[nearest] > value + tie:
                    nearest -= 1
                pushed[row, level] = target[nearest] + (value - source[nearest])
            elif k == 0:
                pushed[row, level] = target[0] + (value - source[0])
            else:
                slope = (target[k] - target[k - 1]) / (source[k] - source[k - 1])
                pushed[row, level] = target[k - 1] + slope * (value - source[k - 1])
    return pushed


@compiled
def isotonic(rows: Array, masses: Array, lower: float, upper: float) -> Array:
    """Pool adjacent violators in each row, then clip: the exact projection within bounds."""
    size = rows.shape[1]
    projected = np.empty_like(rows)
    value, mass, end = np.empty(size), np.empty(size), np.empty(size, np.int64)
    for row in range(len(rows)):
        falls = 0
        for level in range(1, size):
            falls += rows[row, level] < rows[row, level - 1]
        for level in range(size):
            projected[row, level] = rows[row, level]
        if falls:
            top = -1
            for level in range(size):
                top += 1
                value[top], mass[top] = rows[row, level], masses[level]
                while top and value[top - 1] > value[top]:
                    top -= 1
                    mass[top] += mass[top + 1]
                    value[top] += (value[top + 1] - value[top]) * mass[top + 1] / mass[top]
                end[top] = level + 1
            for block in range(top + 1):
                for level in range(end[block - 1] if block else 0, end[block]):
                    projected[row, level] = value[block]
        for level in range(size):
            entry = projected[row, level]
            projected[row, level] = lower if entry < lower else upper if entry > upper else entry
    return projected


@compiled
def first_decrease(rows: Array) -> Array:
    """Return the first column at which each row falls, or 0 if it never does."""
    columns = np.zeros(len(rows), np.int64)
    for row in range(len(rows)):
        tie = ROUNDING * max(abs(rows[row, 0]), abs(rows[row, -1]))
        falls = 0
        for level in range(1, rows.shape[1]):
            falls += rows[row, level] < rows[row, level - 1] - tie
        if falls:
            columns[row] = 1 + np.argmax(rows[row, 1:] < rows[row, :-1] - tie)
    return columns
