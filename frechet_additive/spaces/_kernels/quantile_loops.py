"""Compiled loops over rows of quantiles."""

import numpy as np

from ..._compile import compiled
from ...protocol import Array
from .simd import WIDTH, Lanes, extract, read, spread, write

# Averages and interpolation leave rounding errors, which must not split an atom or count as a fall.
ROUNDING = 1e-12
WINDOW = 6  # segments that are tried between two branches


@compiled
def push_forward(a: Array, b: Array, c: Array) -> Array:
    """Return Q_b ∘ F_a ∘ Q_c for each row. An argument with one row serves all rows."""
    count = max(len(a), len(b), len(c)) if min(len(a), len(b), len(c)) else 0
    size = a.shape[1]
    pushed = np.empty((count, size))
    # NaN fails every comparison, so the padding needs no tests of its own.
    padded = np.full((4, size + max(WIDTH, WINDOW + 1)), np.nan)
    source, target, slopes, values = padded[0], padded[1], padded[2], padded[3]
    slopes[size - 1] = 1
    for row in range(count):
        in_a, in_b, in_c = min(row, len(a) - 1), min(row, len(b) - 1), min(row, len(c) - 1)
        for k in range(size):
            source[k], target[k], values[k] = a[in_a, k], b[in_b, k], c[in_c, k]
        for k in range(size - 1):
            slopes[k] = (target[k + 1] - target[k]) / (source[k + 1] - source[k])
        tie = ROUNDING * max(abs(source[0]), abs(source[size - 1]))
        segment = nearest = 0
        for start in range(0, size, WIDTH):
            value = read(values, start)
            low, high = value - tie, value + tie
            segment, left, bottom, slope = _find_segments(source, target, slopes, high, segment)
            write(values, start, bottom + slope * (value - left))
            tied = (low <= left) * (left <= high)
            for lane in range(WIDTH if np.any(tied) else 0):
                if extract(tied, lane):
                    level, bounds = start + lane, (extract(low, lane), extract(high, lane))
                    nearest = _nearest_level(source, bounds, level, nearest)
                    values[level] = target[nearest] + (extract(value, lane) - source[nearest])
        for k in range(size):
            pushed[row, k] = values[k]
    return pushed


@compiled
def _find_segments(
    source: Array, target: Array, slopes: Array, value: Lanes, guess: int
) -> tuple[int, Lanes, Lanes, Lanes]:
    """Return the next guess, and the line on the last segment that starts at or below each value.

    Neighbouring values share one scan, because a plain merge mostly waits on mispredicted branches.
    """
    k, one = np.uintp(guess), np.uintp(1)  # unsigned: no test for k < 0
    while k and np.any(value < source[k]):
        k -= one
    left, bottom = spread(source[k]), spread(target[k])
    slope = np.where(left <= value, slopes[k], 1)
    while True:
        for offset in range(1, WINDOW + 1):
            j = k + np.uintp(offset)
            reached = source[j] <= value
            left = np.where(reached, source[j], left)
            bottom = np.where(reached, target[j], bottom)
            slope = np.where(reached, slopes[j], slope)
        if not np.any(source[k + np.uintp(WINDOW + 1)] <= value):
            return int(np.intp(k)), left, bottom, slope
        k += np.uintp(WINDOW)


@compiled
def _nearest_level(source: Array, bounds: tuple[float, float], level: int, guess: int) -> int:
    """Of the levels whose quantiles lie within the bounds, return the one nearest to ``level``."""
    (low, high), k = bounds, guess
    while source[k + 1] <= high and (k < level or source[k] < low):
        k += 1
    while k and source[k - 1] >= low and (k > level or source[k] > high):
        k -= 1
    return k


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
def first_decrease(rows: Array, ties_count: bool) -> Array:
    """Return the first column at which each row falls, or perhaps ties, and 0 if it never does."""
    columns = np.zeros(len(rows), np.int64)
    for row in range(len(rows)):
        tie = ROUNDING * max(abs(rows[row, 0]), abs(rows[row, -1]))
        least = np.nextafter(tie, np.inf) if ties_count else -tie
        falls = 0
        for level in range(rows.shape[1] - 1):
            falls += rows[row, level + 1] - rows[row, level] < least
        for level in range(rows.shape[1] - 1 if falls else 0):
            if rows[row, level + 1] - rows[row, level] < least:
                columns[row] = level + 1
                break
    return columns


@compiled
def level_masses(levels: Array) -> Array:
    """Return the length of the part of [0, 1] that is nearest to each level."""
    masses, edge = np.empty(len(levels)), 0.0
    for k in range(len(levels)):
        following = (levels[k] + levels[k + 1]) / 2 if k + 1 < len(levels) else 1.0
        masses[k], edge = following - edge, following
    return masses


@compiled
def differentiate(rows: Array, steps: Array) -> Array:
    """Return 1, then the slope over each of the steps between the levels."""
    slopes, inverses = np.empty_like(rows), 1 / steps
    for row in range(len(rows)):
        slopes[row, 0] = 1
        for k in range(len(steps)):
            slopes[row, k + 1] = (rows[row, k + 1] - rows[row, k]) * inverses[k]
    return slopes


@compiled
def integrate(slopes: Array, steps: Array, masses: Array, means: Array) -> None:
    """Undo ``differentiate`` in place, and shift each row to its mean."""
    for row in range(len(slopes)):
        slopes[row, 0] = rise = mean = 0.0
        for k in range(len(steps)):
            rise += slopes[row, k + 1] * steps[k]
            slopes[row, k + 1] = rise
        for k in range(len(masses)):
            mean += slopes[row, k] * masses[k]
        shift = means[row] - mean
        for k in range(len(masses)):
            slopes[row, k] += shift
