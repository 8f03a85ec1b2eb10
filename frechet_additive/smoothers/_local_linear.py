"""The paper's smoother: local-linear weights (equation 3) with a Gaussian kernel, on bins.

Rows are shared between their two neighbouring nodes, so the cost is linear in n.
"""

import numpy as np

from ..protocol import Array
from ._bases import Basis, Spline
from ._design import Design
from ._sample import Sample
from ._smoother import AdditiveSmoother, NodeSmoother
from ._terms import Periodic, Term

FOLDS = 5
CANDIDATES = 14
# Binning and interpolation both err by the square of the spacing over the bandwidth.
NODES_PER_BANDWIDTH = 10
MOST_NODES = 1000


class LocalLinearSmoother(AdditiveSmoother):
    """Local-linear smoothers, one a term, at given bandwidths (p,).

    A linear term has an infinite bandwidth, and a categorical one ignores its own.
    """

    def __init__(self, sample: Sample, bandwidths: Array, bases: list[Basis] | None = None) -> None:
        self.sample, self.bandwidths = sample, bandwidths
        bases = bases or [_nodes(t, h) for t, h in zip(sample.terms, bandwidths, strict=True)]
        self.design = Design(bases, sample.X)
        self.gram = self.design.gram(sample.weights)
        self._matrices = [
            _node_weights(basis, self.gram[block, block], np.array(bandwidth))
            for basis, block, bandwidth in zip(bases, self.design.blocks, bandwidths, strict=True)
        ]
        traces = [
            np.vdot(A, self.gram[k, k])
            for A, k in zip(self._matrices, self.design.blocks, strict=True)
        ]
        self.degrees_of_freedom = np.array(traces) - 1

    def solve(self, cross: Array) -> Array:
        # Backfitting's equations: C_j = centred(A_j (cross_j − Σ_{l≠j} gram_jl C_l)).
        system, right = np.empty_like(self.gram), np.empty_like(cross)
        for matrix, block in zip(self._matrices, self.design.blocks, strict=True):
            centred = matrix - self.gram[block, block].sum(axis=0) @ matrix
            system[block], right[block] = centred @ self.gram[block], centred @ cross[block]
            system[block, block] = (1 + 1e-10) * np.eye(len(matrix))  # solvable when collinear
        return np.asarray(np.linalg.solve(system, right))

    def at_nodes(self, term: int) -> NodeSmoother:
        design = Design([self.design.bases[term]], self.sample.X[:, [term]])
        return NodeSmoother(design, self._matrices[term], design, self.sample.weights)


def choose_bandwidths(sample: Sample, responses: Array) -> Array:
    """Return each term's bandwidth, by 5-fold cross-validation on its partial residuals."""
    pieces = min(max(len(sample) // 4, 40), 100)
    bases = [term.basis(pieces, degree=1) for term in sample.terms]
    folds = sample.folds(responses, FOLDS)
    if responses.shape[1] > len(responses):  # a rotation to fewer columns changes no error
        responses = np.transpose(np.linalg.qr(responses.T, mode="r"))
    searches = {
        j: _BandwidthSearch(sample, j, basis, folds)
        for j, basis in enumerate(bases)
        if isinstance(basis, Spline) and sample.terms[j].curved
    }
    bandwidths = np.full(len(bases), np.inf)
    for j, search in searches.items():
        bandwidths[j] = search.candidates[CANDIDATES // 2]
    for _ in range(4):
        smoother = LocalLinearSmoother(sample, bandwidths.copy(), bases)
        coefficients = smoother.solve(smoother.cross(responses))
        residuals = responses - smoother.design.times(coefficients)
        for j, search in searches.items():
            bandwidths[j] = search.best(residuals + smoother.design.times(coefficients, j))
        if np.array_equal(bandwidths, smoother.bandwidths):
            break
    return bandwidths


class _BandwidthSearch:
    """One term's held-out smoothers, for every fold and candidate bandwidth."""

    def __init__(self, sample: Sample, term: int, basis: Spline, folds: Array) -> None:
        self.design = Design([basis], sample.X[:, [term]])
        self.held_out = [sample.weights * (folds == fold) for fold in np.unique(folds)]
        self.grams = [self.design.gram(weights) for weights in self.held_out]
        finest = max(np.median(np.diff(basis.breaks)), np.diff(sample.terms[term].values).min() / 3)
        self.candidates = np.geomspace(finest / 1.5, np.ptp(basis.breaks), CANDIDATES)
        self.matrices = [
            _node_weights(basis, np.sum(self.grams, axis=0) - gram, self.candidates)
            for gram in self.grams
        ]

    def best(self, responses: Array) -> float:
        """Return the candidate with the smallest held-out squared error."""
        crosses = np.array([self.design.cross(weights, responses) for weights in self.held_out])
        errors = np.zeros(CANDIDATES)
        for matrices, gram, cross in zip(self.matrices, self.grams, crosses, strict=True):
            predicted = matrices @ (crosses.sum(axis=0) - cross)
            errors += np.einsum("hkd,hkd->h", predicted, gram @ predicted - 2 * cross)
        return float(self.candidates[errors.argmin()])


def _nodes(term: Term, bandwidth: float) -> Basis:
    """Return the interpolation basis that resolves a bandwidth."""
    basis, values = term.basis(1, degree=1), term.values
    if not isinstance(basis, Spline):
        return basis
    start, stop = basis.breaks[[0, -1]]
    count = max(np.ceil(NODES_PER_BANDWIDTH * (stop - start) / bandwidth), 48)
    if isinstance(term.kind, Periodic):
        return term.basis(int(min(count, MOST_NODES)), degree=1)
    # Only cells that hold data get nodes: across a gap the fit is a straight line.
    while True:
        cells = np.minimum((values - start) / (stop - start) * count // 1, count - 1)
        steps = np.union1d(cells, cells + 1)
        if len(steps) <= MOST_NODES:
            break
        count = np.ceil(0.8 * count)
    # Empty cells close to data keep theirs too, as a kernel still reaches them.
    near = np.unique(
        np.clip(steps[:, None] + np.arange(-NODES_PER_BANDWIDTH, NODES_PER_BANDWIDTH + 1), 0, count)
    )
    steps = near if len(near) <= MOST_NODES else steps
    return Spline(start + (stop - start) * steps / count, 1, basis.outside)


def _node_weights(basis: Basis, gram: Array, bandwidths: Array) -> Array:
    """Return matrices A (..., k, k), one a bandwidth: A BᵀW z is the smooth of z at the nodes."""
    shares = gram.sum(axis=0)
    if not isinstance(basis, Spline):
        return np.diag(1 / shares)
    nodes, span = basis.breaks[: basis.size], np.ptp(basis.breaks)
    gaps = (nodes - nodes[:, None]) / span
    if basis.period:
        gaps -= np.round(gaps)
    # Σ_i w_i B_b(x_i) (x_i − node): with it the weights reproduce a straight line exactly.
    moments = shares * gaps + np.vecdot(gram, gaps)
    scale = np.minimum(bandwidths / span, 1e9)[..., None, None]
    exponents = np.where(shares > 0, (gaps / scale) ** 2 / 2, np.inf)
    kernel = np.exp(exponents.min(axis=-1, keepdims=True) - exponents)
    tilted = kernel * gaps
    u0, u1 = (kernel @ shares)[..., None], (tilted @ shares)[..., None]
    v1, v2 = np.vecdot(kernel, moments)[..., None], np.vecdot(tilted, moments)[..., None]
    # Where one value holds all the weight there is no slope, and this gives its plain average.
    v2 = v2 + 1e-12 * np.abs(v2) + 1e-9 * np.minimum(scale, 1) ** 2 * u0
    return np.asarray((kernel * v2 - tilted * v1) / (u0 * v2 - u1 * v1))
