"""The sparse matrix B of all terms' bases side by side, and its three products."""

from collections.abc import Sequence
from copy import copy
from itertools import accumulate, pairwise

import numpy as np
from scipy.sparse import csr_array

from .._compile import compiled
from ..protocol import Array
from ._bases import Basis

NARROW = 4  # fewer columns of responses than this are not worth a vectorised loop


class Design:
    """The bases of p terms, evaluated at the rows of ``X`` (n, p).

    ``blocks[j]`` is the slice of term j among the ``size`` columns.
    """

    def __init__(self, bases: Sequence[Basis], X: Array) -> None:
        self.bases = tuple(bases)
        self.blocks = slices([basis.size for basis in bases])
        self.size = self.blocks[-1].stop
        rows = [basis.rows(x) for basis, x in zip(bases, X.T, strict=True)]
        self._entries = slices([values.shape[1] for _, values in rows])
        self._columns = np.concatenate(
            [columns + block.start for (columns, _), block in zip(rows, self.blocks, strict=True)],
            axis=1,
        )
        self._values = np.concatenate([values for _, values in rows], axis=1)

    def __len__(self) -> int:
        return len(self._values)

    def matrix(self) -> csr_array:
        """Return B as a SciPy matrix."""
        count, width = self._values.shape
        entries = self._values.ravel(), self._columns.ravel(), np.arange(count + 1) * width
        return csr_array(entries, shape=(count, self.size))

    def only(self, term: int) -> Design:
        """Return the design of one term."""
        single, block, entries = copy(self), self.blocks[term], self._entries[term]
        single.bases, single.size = (self.bases[term],), block.stop - block.start
        single.blocks, single._entries = (
            slices([single.size]),
            slices([entries.stop - entries.start]),
        )
        single._columns = self._columns[:, entries] - block.start
        single._values = self._values[:, entries].copy()
        return single

    def gram(self, weights: Array, rows: slice = slice(None)) -> Array:
        """Return BᵀWB, of shape (size, size), of all rows or of some."""
        half = _half_gram(self._columns[rows], self._values[rows], weights[rows], self.size)
        return np.asarray(half + half.T)

    def cross(self, weights: Array, responses: Array, rows: slice = slice(None)) -> Array:
        """Return BᵀWZ, of shape (size, D), for the responses Z of all rows or of some."""
        columns, values = self._columns[rows], self._values[rows]
        return scattered_sums(columns, values, weights[rows], responses, self.size)

    def times(
        self, coefficients: Array, term: int | None = None, rows: slice = slice(None)
    ) -> Array:
        """Return BC, of shape (n, D), or the part of it that one term or some rows make."""
        product = np.zeros((len(self._values[rows]), coefficients.shape[1]))
        self.add_times(product, coefficients, term, rows)
        return product

    def spread(self, matrix: Array, weights: Array) -> Array:
        """Return A BᵀW, of shape (k, n), for a matrix A (k, size)."""
        return _spread(self._columns, self._values, weights, np.ascontiguousarray(matrix))

    def residuals(self, responses: Array, coefficients: Array, rows: slice = slice(None)) -> Array:
        """Return Z − BC, at all rows or at some."""
        residuals = responses[rows].copy()
        self.add_times(residuals, -coefficients, rows=rows)
        return residuals

    def add_times(
        self, total: Array, coefficients: Array, term: int | None = None, rows: slice = slice(None)
    ) -> None:
        """Add ``times`` to a total, in place."""
        entries = slice(0, self._values.shape[1]) if term is None else self._entries[term]
        operands = self._columns[rows], self._values[rows], np.ascontiguousarray(coefficients)
        _add_times(total, *operands, entries.start, entries.stop)


def slices(sizes: Sequence[int]) -> list[slice]:
    """Return consecutive slices of the given lengths."""
    return [slice(start, stop) for start, stop in pairwise(accumulate(sizes, initial=0))]


def scattered_sums(
    columns: Array, values: Array, weights: Array, responses: Array, size: int
) -> Array:
    """Return BᵀWZ, for the B whose non-zero entries have these columns and values (n, k)."""
    return _cross(columns, values, weights, np.ascontiguousarray(responses), size)


@compiled
def _half_gram(columns: Array, values: Array, weights: Array, size: int) -> Array:
    half = np.zeros((size, size))
    for row in range(len(columns)):
        for a in range(columns.shape[1]):
            line, weighted = half[columns[row, a]], weights[row] * values[row, a]
            line[np.uint32(columns[row, a])] += weighted * values[row, a] / 2
            for b in range(a):
                line[np.uint32(columns[row, b])] += weighted * values[row, b]
    return half


@compiled
def _cross(columns: Array, values: Array, weights: Array, responses: Array, size: int) -> Array:
    width = responses.shape[1]
    cross = np.zeros((size, width))
    for row in range(len(columns)):
        if width < NARROW:
            for d in range(width):
                weighted = weights[row] * responses[row, d]
                for entry in range(columns.shape[1]):
                    cross[np.uintp(columns[row, entry]), d] += weighted * values[row, entry]
            continue
        for entry in range(columns.shape[1]):
            column, weighted = np.uintp(columns[row, entry]), weights[row] * values[row, entry]
            for d in range(width):
                cross[column, d] += weighted * responses[row, d]
    return cross


@compiled
def _add_times(
    total: Array, columns: Array, values: Array, coefficients: Array, first: int, last: int
) -> None:
    width, start, stop = coefficients.shape[1], np.uintp(first), np.uintp(last)
    one = np.uintp(1)
    for row in range(len(columns)):
        if width < NARROW:
            for d in range(width):
                product = 0.0
                for entry in range(start, stop):
                    product += values[row, entry] * coefficients[np.uintp(columns[row, entry]), d]
                total[row, d] += product
            continue
        # Four entries a pass, as a cubic spline has, quarter the traffic on the total.
        for a in range(start, stop, np.uintp(4)):
            b, c, e = (
                min(a + one, stop - one),
                min(a + one + one, stop - one),
                min(a + np.uintp(3), stop - one),
            )
            u, v = values[row, a], values[row, b] * (b > a)
            w, x = values[row, c] * (c > b), values[row, e] * (e > c)
            i, j = np.uintp(columns[row, a]), np.uintp(columns[row, b])
            k, m = np.uintp(columns[row, c]), np.uintp(columns[row, e])
            for d in range(width):
                total[row, d] += (u * coefficients[i, d] + v * coefficients[j, d]) + (
                    w * coefficients[k, d] + x * coefficients[m, d]
                )


@compiled
def _spread(columns: Array, values: Array, weights: Array, matrix: Array) -> Array:
    product = np.empty((len(matrix), len(columns)))
    for k in range(len(matrix)):
        for row in range(len(columns)):
            total = 0.0
            for entry in range(columns.shape[1]):
                total += values[row, entry] * matrix[k, np.uintp(columns[row, entry])]
            product[k, row] = weights[row] * total
    return product
