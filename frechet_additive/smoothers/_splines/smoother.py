"""Penalised cubic splines whose size, smoothing and rank are chosen from the data."""

from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from ...protocol import Array
from .._bases import Spline
from .._design import Design
from .._sample import Sample
from .._smoother import AdditiveSmoother, NodeSmoother
from .dependence import Dependence
from .directions import bands, principal_directions, shrinkage
from .modes import Modes
from .reml import RESOLUTION, Penalties

MOST_PIECES = 128
NODES_PER_PIECE = 6
# With more strong directions than this for each term, the directions only sort the modes by
# size, and all do best under the pilot's penalty.
LOW_RANK_PER_TERM = 2


@dataclass(frozen=True)
class Band:
    """Directions (D, r) of the response that share a penalty, and the share of each to keep.

    ``directions`` is None for the band of all directions. ``inverse`` is ``root``ᵀ ``root``, the
    inverse of the penalised Gram matrix.
    """

    penalty: Array
    root: Array
    inverse: Array
    directions: Array | None = None
    shares: Array | float = 1.0


def spline_smoother(sample: Sample, responses: Array, low_rank: bool) -> "SplineSmoother":
    """Return the smoother for centred responses (n, D), with as many knots as they need."""
    count, curved = len(sample), np.array([term.curved for term in sample.terms])
    budget = max(600 // max(curved.sum(), 1), 5)  # the solve is cubic in the number of knots
    pieces = np.full(len(curved), min(max(count // max(curved.sum(), 5), 6), 20, budget))
    most = [min(len(term.values), count // 3, MOST_PIECES, 2 * budget) for term in sample.terms]
    while True:
        modes = Modes(sample, pieces.tolist())
        smoother = SplineSmoother(Penalties(modes), Dependence(modes), responses, low_rank)
        growing = curved & (pieces < most)
        if growing.any():
            growing &= smoother.too_stiff(responses, pieces)
        if not growing.any():
            return smoother
        pieces = np.where(growing, np.minimum(2 * pieces, most), pieces)


class SplineSmoother(AdditiveSmoother):
    """The joint penalised fit of all terms, on fixed knots.

    A pilot fit gives all directions of the response one penalty. With ``low_rank``, directions
    in which the pilot is noise are dropped, and the strong ones get penalties of their own.
    An ``earlier`` smoother, of nearly the same responses, lends its pilot and its design effects.
    """

    def __init__(
        self,
        penalties: Penalties,
        dependence: Dependence,
        responses: Array,
        low_rank: bool,
        earlier: "SplineSmoother | None" = None,
    ) -> None:
        self.penalties, self._dependence, self.low_rank = penalties, dependence, low_rank
        self.modes = modes = penalties.modes
        self.sample, self.design, self.gram = modes.sample, modes.design, modes.design_gram
        self.pilot: Band | None = None
        self.bands: list[Band] = []
        self.degrees_of_freedom = np.zeros(len(modes.blocks))
        self.inflation = np.ones(len(modes.blocks))
        self.total = float(self.sample.weights @ np.vecdot(responses, responses))
        self.cross = self.design.cross(self.sample.weights, responses)
        cross = modes.in_modes(self.cross)
        if not cross.any():
            return
        if earlier is None or earlier.pilot is None:
            pilot, residuals = self._pilot(responses, cross)
        else:
            self.inflation, start, residuals = earlier.inflation, earlier.pilot.penalty, None
            pilot = self._band(penalties.choose(cross, self.total, self.inflation, start))
        self.pilot, self.bands = pilot, [pilot]
        if low_rank and responses.shape[1] > 1:
            if residuals is None:
                residuals = modes.residuals(responses, pilot.inverse @ cross)
            self.bands = self._split(pilot, residuals, cross)
        for band in self.bands:
            kept = np.asarray(band.shares).max() * modes.by_term(
                1 - band.penalty * band.inverse.diagonal()
            )
            self.degrees_of_freedom = np.maximum(self.degrees_of_freedom, kept)

    def solve(self, cross: Array) -> Array:
        modes, coefficients = self.modes, np.zeros_like(cross)
        for band in self.bands:
            along = cross if band.directions is None else cross @ band.directions * band.shares
            solution = modes.in_design(band.inverse @ modes.in_modes(along))
            coefficients += (
                solution if band.directions is None else np.dot(solution, band.directions.T)
            )
        return coefficients

    def in_full_rank(self) -> "SplineSmoother":
        plain = copy(self)
        plain.bands = [self.pilot] if self.pilot else []
        vars(plain).pop("coefficients", None)
        return plain

    def retuned(self, responses: Array) -> "SplineSmoother":
        return SplineSmoother(self.penalties, self._dependence, responses, self.low_rank, self)

    def at_nodes(self, term: int) -> NodeSmoother:
        modes, basis, x = self.modes, self.design.bases[term], self.sample.X[:, [term]]
        block = modes.blocks[term]
        rotation = modes.rotation[self.design.blocks[term], block]
        penalty = self.bands[0].penalty[block] if self.bands else np.inf
        matrix = 1 + rotation / (1 + penalty) @ rotation.T
        source = nodes = Design([basis], x)
        if isinstance(basis, Spline):
            count = len(basis.breaks) - 1
            steps = np.linspace(0, count, max(NODES_PER_PIECE * count, 32) + 1)
            hats = Spline(np.interp(steps, np.arange(count + 1), basis.breaks), 1, basis.outside)
            nodes = Design([hats], x)
            matrix = Design([basis], hats.breaks[: hats.size, None]).times(matrix)
        return NodeSmoother(nodes, matrix, source, self.sample.weights)

    def too_stiff(self, responses: Array, pieces: Array) -> Array:
        """Tell which terms use most of their freedom, or leave a pattern finer than their knots."""
        sample = self.sample
        residuals = self.design.residuals(responses, self.coefficients)
        squares = np.vecdot(residuals, residuals)
        if sample.weights @ squares <= 1e-10 * self.total:
            return np.zeros(len(pieces), dtype=bool)
        bins = Design(
            [
                t.basis(4 * k, 0) if t.curved else t.basis(k)
                for t, k in zip(sample.terms, pieces, strict=True)
            ],
            sample.X,
        )
        sums = bins.cross(sample.weights, residuals)
        expected = bins.cross(sample.weights**2, squares[:, None])[:, 0]
        ratios = np.vecdot(sums, sums) / np.maximum(expected, 1e-300)
        filled = np.maximum([np.count_nonzero(expected[block]) for block in bins.blocks], 1)
        pattern = np.array([ratios[block].sum() for block in bins.blocks]) / filled / self.inflation
        return np.asarray(
            (self.degrees_of_freedom > 0.7 * (pieces + 2)) | (pattern > 1 + np.sqrt(8 / filled))
        )

    def _band(
        self, penalty: Array, directions: Array | None = None, shares: Array | float = 1.0
    ) -> Band:
        root = self.penalties.root(penalty)
        return Band(penalty, root, root.T @ root, directions, shares)

    def _pilot(self, responses: Array, cross: Array) -> tuple[Band, Array | None]:
        """Return the fit with one penalty, and its residuals if they are at hand."""
        penalties, plain = self.penalties, self.sample.plain
        # Dependent rows start stiff: a fit that already follows the groups' noise would hide it.
        start = penalties.choose(cross, self.total, self.inflation, None) if plain else None
        pilot = self._band(penalties.halving(2.0) if start is None else start)
        for _round in range(1 if plain else 3):
            residuals = self.modes.residuals(responses, pilot.inverse @ cross)
            inflation = self._dependence.inflation(residuals, pilot.inverse).overall
            if plain and inflation.max() == 1:
                return pilot, residuals
            self.inflation = inflation
            start = penalties.choose(cross, self.total, inflation, start)
            pilot = self._band(start)
        return pilot, None

    def _split(self, pilot: Band, residuals: Array, cross: Array) -> list[Band]:
        """Return the bands of the directions in which the pilot fit is more than noise."""
        modes, hat = self.modes, pilot.inverse @ self.modes.gram
        freedom = np.maximum(modes.by_term(hat.diagonal()), 0)
        # Each term has a say in proportion to what its rows can tell.
        say = self.inflation[modes.owners, None] ** -0.5
        directions, energies = principal_directions(pilot.root @ (say * cross))

        left, cross_along = residuals @ directions, cross @ directions
        coefficients = pilot.inverse @ cross_along
        explained = np.vecdot(coefficients.T, cross_along.T)
        squares = np.vecdot(coefficients.T, coefficients.T @ modes.gram)
        removed, floor = 2 * explained - squares, RESOLUTION * self.total
        residual_count = max(len(self.sample) - 1 - 2 * hat.trace() + np.vdot(hat, hat.T), 1)
        effects = self._dependence.inflation(left, pilot.inverse)
        totals, inflation = effects.squares + removed, effects.each
        noise = np.maximum(effects.squares, floor) / residual_count
        total_noise = max(self.total - removed.sum(), floor) / residual_count

        # One row of the fit holds the noise of its worst term, and df counts in such rows.
        relative = inflation / self.inflation[:, None]
        worst = relative.max(axis=0)
        shares, strong = shrinkage(energies, noise * worst, total_noise, freedom @ relative / worst)
        shares = np.minimum(shares * explained / squares, 1)  # less what the penalty has shrunk
        if strong.sum() > LOW_RANK_PER_TERM * np.count_nonzero(freedom):
            if strong.sum() > len(directions) / 3:  # too little is left to be worth dropping
                return [pilot]
            strong[:] = False

        found = []
        for members in bands(energies / noise / worst, np.flatnonzero(strong)):
            scaled = cross_along[:, members] / np.sqrt(noise[members])
            penalty = self.penalties.choose(
                scaled,
                (totals / noise)[members].sum(),
                inflation[:, members].mean(axis=1),
                pilot.penalty,
            )
            found.append(self._band(penalty, directions[:, members], shares[members]))
        weak = ~strong & (shares > 0)
        if weak.any():
            found.append(replace(pilot, directions=directions[:, weak], shares=shares[weak]))
        return found
