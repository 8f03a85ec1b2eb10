"""Compiled loops over unit vectors. Each operand comes as a stack and the rows to read from it.

None returns a tuple: Numba would turn an interrupt into a SystemError while building it.
"""

import math

import numpy as np

from ..._compile import compiled
from ...protocol import Array

ANTIPODAL = 1e-15  # the sine below which rounding hides the way to the far side


@compiled
def normalise(vectors: Array, tolerance: float) -> Array:
    """Return unit vectors, if all lengths are within ``tolerance`` of 1."""
    units = np.empty_like(vectors)
    valid = True
    for row in range(len(vectors)):
        square = 0.0
        for i in range(vectors.shape[1]):
            square += vectors[row, i] ** 2
        valid &= abs(square - 1) <= 2 * tolerance
        scale = 1 / math.sqrt(square)
        for i in range(vectors.shape[1]):
            units[row, i] = scale * vectors[row, i]
    if not valid:
        raise ValueError("A point is not a unit vector. The space's faults() names it.")
    return units


@compiled
def off_sphere(vectors: Array, tolerance: float) -> Array:
    """Return the rows whose length differs from 1 by more than ``tolerance``."""
    rows, count = np.empty(len(vectors), np.intp), 0
    for row in range(len(vectors)):
        square = 0.0
        for i in range(vectors.shape[1]):
            square += vectors[row, i] ** 2
        if square < (1 - tolerance) ** 2 or square > (1 + tolerance) ** 2:
            rows[count] = row
            count += 1
    return rows[:count]


@compiled
def bearings(a: Array, a_rows: Array, b: Array, b_rows: Array, turns: Array) -> Array:
    """Write each b as cos θ · a + sin θ · u. Return each u, and put sin θ and cos θ in ``turns``.

    Every direction leads to an antipode; the one toward the axis farthest from ``a`` is taken.
    """
    count, size = len(a_rows), a.shape[1]
    tangents, cosines, sines = np.empty((count, size)), turns[1], turns[0]
    for row in range(count):
        p, q = a_rows[row], b_rows[row]
        cosine = along = square = 0.0
        for i in range(size):
            cosine += a[p, i] * b[q, i]
        # Starting from the chord to the nearer of ±a keeps the digits of a small sine.
        side = math.copysign(1.0, cosine)
        for i in range(size):
            tangents[row, i] = b[q, i] - side * a[p, i]
            along += tangents[row, i] * a[p, i]
        for i in range(size):
            tangents[row, i] -= along * a[p, i]
            square += tangents[row, i] ** 2
        length = math.sqrt(square)
        cosines[row], sines[row] = cosine, length
        if cosine < 0 and length < ANTIPODAL:
            axis = 0
            for i in range(size):
                axis = i if abs(a[p, i]) < abs(a[p, axis]) else axis
            for i in range(size):
                tangents[row, i] = (i == axis) - a[p, axis] * a[p, i]
            length = math.sqrt(1 - a[p, axis] ** 2)
        scale = 1 / length if length > 0 else 0.0
        for i in range(size):
            tangents[row, i] *= scale
    return tangents


@compiled
def scale_rows(vectors: Array, factors: Array) -> None:
    """Multiply each row by its factor. NumPy is slow to broadcast along so short an axis."""
    for row in range(len(vectors)):
        for i in range(vectors.shape[1]):
            vectors[row, i] *= factors[row]


@compiled
def shoot(a: Array, a_rows: Array, v: Array, v_rows: Array) -> Array:
    """Follow the great circle from each ``a`` along the tangent part of ``v``."""
    size = a.shape[1]
    ends = np.empty((len(a_rows), size))
    for row in range(len(ends)):
        p, q = a_rows[row], v_rows[row]
        along = square = 0.0
        for i in range(size):
            along += v[q, i] * a[p, i]
        for i in range(size):
            ends[row, i] = v[q, i] - along * a[p, i]
            square += ends[row, i] ** 2
        angle = math.sqrt(square)
        cosine, scale = math.cos(angle), math.sin(angle) / angle if angle > 0 else 1.0
        for i in range(size):
            ends[row, i] = cosine * a[p, i] + scale * ends[row, i]
    return ends


@compiled
def slide(a: Array, a_rows: Array, b: Array, b_rows: Array, c: Array, c_rows: Array) -> Array:
    """Apply to each ``b`` the rotation that takes ``a`` to ``c`` along their great circle."""
    turns = np.empty((2, len(a_rows)))
    ends, cosines, sines = bearings(a, a_rows, c, c_rows, turns), turns[1], turns[0]
    for row in range(len(ends)):
        p, q = a_rows[row], b_rows[row]
        on_start = on_tangent = 0.0
        for i in range(a.shape[1]):
            on_start += b[q, i] * a[p, i]
            on_tangent += b[q, i] * ends[row, i]
        start_gain = (cosines[row] - 1) * on_start - sines[row] * on_tangent
        tangent_gain = (cosines[row] - 1) * on_tangent + sines[row] * on_start
        for i in range(a.shape[1]):
            ends[row, i] = b[q, i] + start_gain * a[p, i] + tangent_gain * ends[row, i]
    return ends


@compiled
def circle_means(angles: Array, order: Array, weights: Array) -> Array:
    """Return the point that minimises each row's objective over the whole circle.

    Between the antipodes of neighbouring points the objective is a parabola. Passing the antipode
    of a point unwraps that point by 2π, so one pass over the sorted angles visits every arc.
    """
    means = np.empty((len(weights), 2))
    for row in range(len(weights)):
        centre = best = 0.0
        for i in range(len(angles)):
            centre += weights[row, i] * angles[i]
        low, squares, least = angles[order[-1]] - np.pi, 0.0, np.inf
        for i in order:
            high = angles[i] + np.pi
            angle = min(max(centre, low), high)
            objective = squares + angle * (angle - 2 * centre)  # up to a constant
            if objective < least:
                least, best = objective, angle
            centre += 2 * np.pi * weights[row, i]
            squares += 4 * np.pi * weights[row, i] * high
            low = high
        means[row, 0], means[row, 1] = math.cos(best), math.sin(best)
    return means
