"""How many knots each spline needs: they double for as long as the fit is too stiff."""

import numpy as np

from ..._blocks import row_blocks
from ...protocol import Array, Mask
from .._design import Design
from .._sample import Sample
from .modes import Modes
from .smoother import SplineSmoother
from .tuning import Tuner

MOST_PIECES = 128
ALL_PIECES = 600  # shared between the terms, as the solve is cubic in the number of knots
BINS_PER_PIECE = 4


def spline_smoother(sample: Sample, responses: Array, low_rank: bool) -> SplineSmoother:
    """Return the smoother for centred responses (n, D), with as many knots as they need."""
    count, curved = len(sample), np.array([term.curved for term in sample.terms])
    budget = max(ALL_PIECES // max(curved.sum(), 1), 5)
    pieces = np.full(len(curved), min(max(count // max(curved.sum(), 5), 6), 20, budget))
    most = [min(len(term.values), count // 3, MOST_PIECES, 2 * budget) for term in sample.terms]
    while True:
        tuner = Tuner(Modes(sample, pieces.tolist()), low_rank)
        smoother = SplineSmoother.tuned(tuner, responses, None)
        growing = curved & (pieces < most)
        if growing.any():
            growing &= _too_stiff(smoother, responses, pieces)
        if not growing.any():
            return smoother
        pieces = np.where(growing, np.minimum(2 * pieces, most), pieces)


def _too_stiff(smoother: SplineSmoother, responses: Array, pieces: Array) -> Mask:
    """Tell which terms use most of their freedom, or leave a pattern finer than their knots."""
    sample, weights = smoother.sample, smoother.sample.weights
    pairs = zip(sample.terms, pieces, strict=True)
    bins = Design([term.basis(BINS_PER_PIECE * count, degree=0) for term, count in pairs], sample.X)
    sums, squares = np.zeros((bins.size, responses.shape[1])), np.empty(len(sample))
    for rows in row_blocks(*responses.shape):
        residuals = smoother.design.residuals(responses, smoother.coefficients, rows)
        squares[rows] = np.vecdot(residuals, residuals)
        sums += bins.cross(weights, residuals, rows)
    if weights @ squares <= 1e-10 * np.vdot(smoother.coefficients, smoother.cross):
        return np.zeros(len(pieces), dtype=bool)
    expected = bins.cross(weights**2, squares[:, None])[:, 0]
    ratios = np.vecdot(sums, sums) / np.maximum(expected, 1e-300)
    filled = np.maximum([np.count_nonzero(expected[block]) for block in bins.blocks], 1)
    pattern = np.array([ratios[block].sum() for block in bins.blocks]) / filled
    crowded = smoother.degrees_of_freedom > 0.7 * (pieces + 2)
    return np.asarray(crowded | (pattern / smoother.tuning.inflation > 1 + np.sqrt(8 / filled)))
