"""Predictors as plain numbers, for the global and the local estimator."""

from dataclasses import dataclass

import numpy as np

from ..protocol import Array
from ._terms import Kind, Periodic


def features(kinds: list[Kind], levels: list[int], X: Array) -> tuple[Array, Array]:
    """Return features (n, f), and the predictor (f,) that each comes from.

    A category of ``levels[j]`` levels becomes indicators, and a periodic predictor a point on
    the circle whose circumference is its period.
    """
    parts = []
    for kind, count, x in zip(kinds, levels, X.T, strict=True):
        if isinstance(kind, Periodic):
            radius = kind.period / (2 * np.pi)
            parts.append(radius * np.array([np.cos(x / radius), np.sin(x / radius)]))
        elif kind == "categorical":
            parts.append(np.arange(count)[:, None] == x)
        else:
            parts.append(np.empty((0, len(x))) if kind == "constant" else x[None])
    owners = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    return np.concatenate(parts, dtype=float).T, owners


@dataclass(frozen=True)
class Whitening:
    """The affine map that gives features mean 0 and covariance I, in the directions they span.

    Global Fréchet weights are then s_i(x) = w_i (1 + z_i · z) for whitened z_i and z.
    """

    centre: Array
    matrix: Array

    @classmethod
    def of(cls, features: Array, weights: Array) -> Whitening:
        """Fit the map to features (n, f), with weights (n,) that sum to 1."""
        centre = weights @ features
        centred = features - centre
        covariance = centred.T * weights @ centred
        spread = np.sqrt(covariance.diagonal())
        # A cosine that is constant but for rounding must not be blown up to unit variance.
        spread = np.where(spread > 1e-14 * np.abs(centre), spread, np.inf)
        values, vectors = np.linalg.eigh(covariance / spread / spread[:, None])
        spanned = values > 1e-13 * values.sum()
        return cls(centre, vectors[:, spanned] / np.sqrt(values[spanned]) / spread[:, None])

    def __call__(self, features: Array) -> Array:
        """Whiten features (n, f)."""
        return np.asarray((features - self.centre) @ self.matrix)
