"""The paper's smoother: local-linear weights (equation 3) with a Gaussian kernel, on bins.

Rows are shared between their two neighbouring nodes, so the cost is linear in n.
"""

from functools import cached_property

import numpy as np
from scipy.linalg.blas import dtrsm
from scipy.linalg.lapack import dgetrf, dgetrs, dpstrf

from ..._blocks import row_blocks
from ..._compile import compiled
from ...protocol import Array
from .._bases import Basis, Spline
from .._design import Design, slices
from .._sample import Sample
from .._smoother import AdditiveSmoother, NodeSmoother
from .._terms import Periodic, Term

# Binning and interpolation both err by the square of the spacing over the bandwidth.
NODES_PER_BANDWIDTH = 14
FEWEST_NODES = 64
MOST_NODES = 1000
RESOLUTION = 1e-7  # the share of a smooth that its pivot nodes may miss
LEAST_EXPONENT = -300  # keeps products clear of subnormal numbers, which are slow
# The joint fit leaves alone what a sweep changes by less than this share. Collinear terms, or a
# row that is isolated in two predictors, would otherwise get huge effects that nearly cancel.
SLOWEST_RATE = 2e-3


class LocalLinearSmoother(AdditiveSmoother):
    """Local-linear smoothers, one a term, at given bandwidths (p,).

    A linear term has an infinite bandwidth, and a categorical one ignores its own.
    """

    def __init__(self, sample: Sample, responses: Array, bandwidths: Array) -> None:
        self.sample = sample
        self.design = Design(list(map(_nodes, sample.terms, bandwidths, strict=True)), sample.X)
        self.cross = self.design.cross(sample.weights, responses)
        self.degrees_of_freedom = np.empty(len(bandwidths))
        self._smoothers: list[NodeSmoother] = []
        # A smooth is so regular that its values at a few pivot nodes give all the others.
        self._at_pivots: list[Array] = []
        self._from_pivots: list[Array] = []
        self._pivot_nodes: list[int] = []
        for term, basis in enumerate(self.design.bases):
            design = self.design.only(term)
            gram = design.gram(sample.weights)
            matrix, shares = node_weights(basis, gram[None], bandwidths[[term]])[0, 0], gram.sum(0)
            pivots, interpolation = _pivot_rows(matrix * np.sqrt(shares))
            self.degrees_of_freedom[term] = np.vdot(matrix, gram) - 1
            self._smoothers.append(NodeSmoother(design, matrix, design, sample.weights))
            self._at_pivots.append(matrix[pivots] - shares @ matrix)
            self._from_pivots.append(interpolation)
            self._pivot_nodes += (self.design.blocks[term].start + pivots).tolist()
        self._pivots = slices([len(matrix) for matrix in self._at_pivots])

    def solve(self, cross: Array) -> Array:
        values = self._solve_at_pivots(self._smooth_at_pivots(cross))
        pairs = zip(self._from_pivots, self._pivots, strict=True)
        return np.concatenate([matrix @ values[pivots] for matrix, pivots in pairs])

    @property
    def settled(self) -> bool:
        smooths = self._smooth_at_pivots(self.cross)
        left = smooths - self._equations @ self.coefficients[self._pivot_nodes]
        return bool(np.linalg.norm(left) <= 1e-5 * np.linalg.norm(smooths))

    def at_nodes(self, term: int) -> NodeSmoother:
        return self._smoothers[term]

    def _smooth_at_pivots(self, cross: Array) -> Array:
        pairs = zip(self._at_pivots, self.design.blocks, strict=True)
        return np.concatenate([matrix @ cross[block] for matrix, block in pairs])

    def _solve_at_pivots(self, smooths: Array) -> Array:
        """Return M⁻¹ z, with each rate λ of M kept by the share 1 − (ε² / (λ² + ε²))²."""
        first, _ = dgetrs(*self._factors, self._equations @ smooths)
        return np.asarray(first + SLOWEST_RATE**2 * dgetrs(*self._factors, first)[0])

    @cached_property
    def _factors(self) -> tuple[Array, Array]:
        square = self._equations @ self._equations
        factors, order, _ = dgetrf(square + SLOWEST_RATE**2 * np.eye(len(square)))
        return factors, order

    @cached_property
    def _equations(self) -> Array:
        """The matrix M of f_j + smooth_j(Σ_{l≠j} f_l) = smooth_j(z), at the pivots."""
        cross = np.zeros((self.design.size, self._pivots[-1].stop))
        for one, matrix, own in zip(self._smoothers, self._from_pivots, self._pivots, strict=True):
            for rows in row_blocks(len(self.sample), matrix.shape[1]):
                curves = one.nodes.times(matrix, rows=rows)
                cross[:, own] += self.design.cross(self.sample.weights, curves, rows)
        system = self._smooth_at_pivots(cross)
        for own in self._pivots:
            system[own, own] = np.eye(own.stop - own.start)
        return system


def node_weights(basis: Basis, grams: Array, bandwidths: Array) -> Array:
    """Return matrices A (h, f, k, k) such that A BᵀW z is the smooth of z at the k nodes.

    There is one for each of h bandwidths and each of f sets of rows, given by their BᵀWB.
    """
    shares = grams.sum(axis=1)
    if not isinstance(basis, Spline):
        return np.asarray(np.eye(basis.size) / shares[None, :, None])
    nodes, span = basis.breaks[: basis.size], basis.breaks[-1] - basis.breaks[0]
    gaps = (nodes - nodes[:, None]) / span
    if basis.period:
        gaps -= np.round(gaps)
    scales = np.minimum(bandwidths / span, 1e9)
    kernels = np.multiply.outer(-0.5 / scales**2, gaps**2)
    np.exp(np.maximum(kernels, LEAST_EXPONENT, out=kernels), out=kernels)
    return _tilted(kernels, gaps, shares, np.vecdot(grams, gaps), scales)


@compiled
def _tilted(kernels: Array, gaps: Array, shares: Array, offsets: Array, scales: Array) -> Array:
    """Apply equation 3. With ``offsets``, Σ w B(x) (x − node), it reproduces a line exactly."""
    size = len(gaps)
    weights = np.empty((len(kernels), len(shares), size, size))
    for h in range(len(kernels)):
        for f in range(len(shares)):
            for node in range(size):
                row, reach = weights[h, f, node], 0.0
                for b in range(size):
                    row[b] = kernels[h, node, b]
                    reach += row[b] * shares[f, b]
                if reach < 1e-30:
                    _rescale_far_kernel(row, gaps[node], shares[f], scales[h])
                u0 = u1 = v1 = v2 = 0.0
                for b in range(size):
                    mass, gap = row[b] * shares[f, b], gaps[node, b]
                    moment = mass * gap + row[b] * offsets[f, b]
                    u0, u1, v1, v2 = u0 + mass, u1 + mass * gap, v1 + moment, v2 + moment * gap
                # Where one value holds all the weight there is no slope, only its plain average.
                v2 += 1e-12 * abs(v2) + 1e-9 * min(scales[h], 1) ** 2 * u0
                level, slope = v2 / (u0 * v2 - u1 * v1), v1 / (u0 * v2 - u1 * v1)
                for b in range(size):
                    row[b] *= level - slope * gaps[node, b]
    return weights


@compiled
def _rescale_far_kernel(kernel: Array, gaps: Array, shares: Array, scale: float) -> None:
    """Write the kernel of a node far from all rows, as a share of its value at the nearest."""
    nearest = np.inf
    for b in range(len(gaps)):
        nearest = min(nearest, gaps[b] ** 2) if shares[b] > 0 else nearest
    for b in range(len(gaps)):
        exponent = (nearest - gaps[b] ** 2) / (2 * scale**2)
        kernel[b] = np.exp(exponent) if shares[b] > 0 and exponent > LEAST_EXPONENT else 0


def _pivot_rows(matrix: Array) -> tuple[Array, Array]:
    """Return r rows that span a matrix (k, k), and the factor (k, r) that rebuilds it from them."""
    lengths = np.sqrt(np.vecdot(matrix, matrix))  # a node far from the data has large weights
    unit = matrix / lengths[:, None]
    lower, order, rank, _ = dpstrf(unit @ unit.T, tol=RESOLUTION**2, lower=True)
    pivots, factor = order[:rank] - 1, np.eye(len(matrix), rank)
    if rank < len(matrix):
        factor[rank:] = dtrsm(1.0, lower[:rank, :rank], lower[rank:, :rank], side=1, lower=True)
    return pivots, factor[np.argsort(order)] * lengths[:, None] / lengths[pivots]


def _nodes(term: Term, bandwidth: float) -> Basis:
    """Return the interpolation basis that resolves a bandwidth."""
    if not term.curved:
        return term.basis(1)
    values = term.values
    span = term.kind.period if isinstance(term.kind, Periodic) else values[-1] - values[0]
    count = max(np.ceil(NODES_PER_BANDWIDTH * span / bandwidth), FEWEST_NODES)
    if isinstance(term.kind, Periodic):
        return term.basis(int(min(count, MOST_NODES)), degree=1)
    steps = None
    if count >= MOST_NODES or np.diff(values).max() > 2 * NODES_PER_BANDWIDTH * span / count:
        steps = _near_data((values - values[0]) / span, count)
    return Spline(values[0] + span * (np.arange(count + 1) / count if steps is None else steps), 1)


def _near_data(values: Array, count: float) -> Array:
    """Return the nodes, of a grid on [0, 1], that lie near values. A line crosses each gap."""
    while True:
        cells = np.minimum(values * count // 1, count - 1)
        steps = np.union1d(cells, cells + 1)
        if len(steps) <= MOST_NODES:
            break
        count = np.ceil(0.8 * count)
    # Empty cells close to data keep their nodes too, as a kernel still reaches them.
    reach = np.arange(-NODES_PER_BANDWIDTH, NODES_PER_BANDWIDTH + 1)
    near = np.unique(np.clip(steps[:, None] + reach, 0, count))
    return np.asarray((near if len(near) <= MOST_NODES else steps) / count)
