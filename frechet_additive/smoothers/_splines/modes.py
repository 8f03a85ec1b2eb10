"""Each basis, rotated into modes: centred, orthonormal on the data, smoothest first.

This is the Demmler-Reinsch form, in which a roughness penalty is diagonal.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import null_space
from scipy.linalg.lapack import dsygvd

from ..._compile import compiled
from ...protocol import Array, Mask
from .._bases import Basis, Spline
from .._design import Design, slices
from .._sample import Sample

DENSE_SIZE = 100  # beyond so many columns, a product is faster term by term


class Modes:
    """The modes of every term of a sample.

    Attributes
    ----------
    design : Design
    rotation : array of shape (design.size, K)
        The coefficients of each mode in the design.
    frequencies : array of shape (K,)
        Half-waves over the predictor's range; 0 for the modes that are never penalised, which
        are straight lines and the contrasts of a category.
    blocks : list of slice
        The modes of each term.
    owners : array of shape (K,)
        The term of each mode.
    design_gram, gram : arrays
        Weighted mean products of the design's columns, and of the modes.
    """

    def __init__(self, sample: Sample, pieces: Sequence[int]) -> None:
        self.sample = sample
        self.design = Design(
            [t.basis(k) for t, k in zip(sample.terms, pieces, strict=True)], sample.X
        )
        self.design_gram = self.design.gram(sample.weights)
        columns = self.design.blocks
        parts = [
            _modes(b, self.design_gram[k, k].copy())
            for b, k in zip(self.design.bases, columns, strict=True)
        ]
        self.blocks = slices([len(frequencies) for _, frequencies in parts])
        self.owners = np.arange(len(parts)).repeat([len(found) for _, found in parts])
        self.frequencies = np.concatenate([frequencies for _, frequencies in parts])
        self.rotation = np.zeros((self.design.size, len(self.frequencies)))
        for (vectors, _), rows, block in zip(parts, columns, self.blocks, strict=True):
            self.rotation[rows, block] = vectors
        self.gram = self.in_modes(self.in_modes(self.design_gram).T)

    def in_modes(self, cross: Array) -> Array:
        """Turn products (design.size, D) with the design's columns into those with the modes."""
        if len(cross) <= DENSE_SIZE:
            return np.asarray(self.rotation.T @ cross)
        pairs = zip(self.design.blocks, self.blocks, strict=True)
        return np.concatenate([self.rotation[rows, own].T @ cross[rows] for rows, own in pairs])

    def in_design(self, coefficients: Array) -> Array:
        """Turn coefficients (K, D) of the modes into those of the design's columns."""
        if len(coefficients) <= DENSE_SIZE:
            return np.asarray(self.rotation @ coefficients)
        pairs = zip(self.design.blocks, self.blocks, strict=True)
        return np.concatenate([self.rotation[rows, own] @ coefficients[own] for rows, own in pairs])

    def cross(self, responses: Array) -> Array:
        """Return the weighted mean products (K, D) of the modes with responses (n, D)."""
        return self.in_modes(self.design.cross(self.sample.weights, responses))

    def values(self, term: int, most: int | None = None) -> Array:
        """Return a term's smoothest modes at the rows, of shape (n, k)."""
        return self.design.times(self.rotation[:, self.blocks[term]][:, :most], term)

    def residuals(self, responses: Array, coefficients: Array) -> Array:
        """Return what a fit with these coefficients (K, D) leaves of centred responses."""
        return self.design.residuals(responses, self.in_design(coefficients))

    def by_term(self, values: Array) -> Array:
        """Sum one number for each mode within each term."""
        return np.bincount(self.owners, values, len(self.blocks))


def _modes(basis: Basis, gram: Array) -> tuple[Array, Array]:
    shares = gram.sum(axis=0)
    if not isinstance(basis, Spline):
        roots = np.sqrt(shares)
        return null_space(roots[None]) / roots[:, None], np.zeros(basis.size - 1)
    if basis.outside == "continue":
        return _line(basis.knots, 1, gram)[:, None], np.zeros(1)
    line = np.zeros(0) if basis.period else _line(basis.knots, 3, gram)
    # This pencil is definite even where gaps and ties leave the Gram matrix singular.
    stiffness = basis.size**-3.0
    pencil = gram + stiffness * _roughness(basis.knots, basis.size, line)
    support, vectors, failed = dsygvd(gram, pencil)
    if failed:
        raise ValueError(
            "A smooth term has all but a vanishing share of the sample weight on one value. Make "
            'the weights less extreme, or the term "linear".'
        )
    kept = slice(-2, -1 - np.count_nonzero(support > 1e-9), -1)  # the last is the constant
    vectors = vectors[:, kept] / np.sqrt(support[kept])
    frequencies = (np.maximum(1 / support[kept] - 1, 0) / stiffness) ** (1 / 6)
    if len(line) and len(frequencies):
        vectors[:, 0], frequencies[0] = line, 0
    return _bridged(vectors - shares @ vectors, basis, shares > 1e-12), frequencies


def _bridged(vectors: Array, basis: Spline, reached: Mask) -> Array:
    """Cross each gap in the data by a straight line, where the penalty would swing wide."""
    if not reached.all():
        places = np.convolve(basis.knots[1:-1], np.ones(3) / 3, "valid")[: basis.size]
        for vector in vectors.T:
            vector[~reached] = np.interp(
                places[~reached], places[reached], vector[reached], period=basis.period
            )
    return vectors


@compiled
def _line(knots: Array, degree: int, gram: Array) -> Array:
    """Return the standardised predictor, whose coefficients are the Greville abscissae."""
    size = len(gram)
    line, mean, variance = np.zeros(size), 0.0, 0.0
    for a in range(size):
        for k in range(degree):
            line[a] += (knots[a + k + 1] - knots[0]) / (knots[-1] - knots[0])
        for b in range(size):
            mean += gram[a, b] * line[a]
    for a in range(size):
        for b in range(size):
            variance += gram[a, b] * (line[a] - mean) * (line[b] - mean)
    for a in range(size):
        line[a] = (line[a] - mean) / np.sqrt(variance)
    return line


@compiled
def _roughness(knots: Array, size: int, line: Array) -> Array:
    """Return the penalty of cubic B-splines, about ω⁶ + ω⁴ on a wave of frequency ω.

    Third derivatives order the modes, and lower ones leave only a constant free. Each is
    measured in units of the local knot spacing, so that a skewed predictor is even-handed.
    A curve is charged the least that it would be with any multiple of ``line`` added.
    """
    pieces = len(knots) - 7
    roughness = np.zeros((size, size))
    for piece in range(pieces):
        t = knots[piece + 1 : piece + 7]
        unit = (t[4] - t[1]) / 3 * pieces / np.pi
        derivative = np.eye(4)
        for span in (3, 2, 1):
            for k in range(span):
                width = (t[k + 3] - t[k + 3 - span]) / span / unit
                for a in range(4):
                    derivative[k, a] = (derivative[k + 1, a] - derivative[k, a]) / width
            share = (0.02 if span == 3 else 1) / span / pieces
            for a in range(4):
                for b in range(4):
                    for k in range(span):
                        product = share * derivative[k, a] * derivative[k, b]
                        roughness[(piece + a) % size, (piece + b) % size] += product
    pull, cost = np.zeros(len(line)), 0.0
    for a in range(len(line)):
        for b in range(size):
            pull[a] += roughness[a, b] * line[b]
        cost += pull[a] * line[a]
    for a in range(len(line)):
        for b in range(size):
            roughness[a, b] -= pull[a] * pull[b] / cost
    return roughness
