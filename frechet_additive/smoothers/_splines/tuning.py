"""How much to smooth each term, and in which directions of the response.

A pilot fit gives all directions one penalty. Directions in which the pilot is noise may then be
dropped, and the strong ones get penalties of their own.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..._blocks import row_blocks
from ...protocol import Array
from .dependence import Dependence, DesignEffects
from .directions import bands, principal_directions, shrinkage
from .modes import Modes
from .reml import RESOLUTION, Penalties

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


@dataclass(frozen=True)
class Tuning:
    """The pilot, the bands that take its place, and each term's design effect (p,).

    Responses that no term explains at all have neither pilot nor bands.
    """

    pilot: Band | None
    bands: list[Band]
    inflation: Array


@dataclass(frozen=True)
class _Responses:
    """Centred responses (n, D), their mean products (K, D) with the modes, and mean square."""

    values: Array
    cross: Array
    total: float


class Tuner:
    """Chooses the smoothing of any responses, on fixed modes."""

    def __init__(self, modes: Modes, low_rank: bool) -> None:
        self.modes, self.sample, self.low_rank = modes, modes.sample, low_rank
        self.penalties, self.dependence = Penalties(modes), Dependence(modes)

    def tune(self, values: Array, cross: Array, earlier: Tuning | None) -> Tuning:
        """Return the tuning for centred responses Z, given BᵀWZ.

        An ``earlier`` one, for nearly the same responses, lends its pilot and its design effects.
        """
        total = float(self.sample.weights @ np.vecdot(values, values))
        responses = _Responses(values, self.modes.in_modes(cross), total)
        if not responses.cross.any():
            return Tuning(None, [], np.ones(len(self.modes.blocks)))
        if earlier and earlier.pilot:
            inflation = earlier.inflation
            pilot = self._chosen(responses.cross, total, inflation, earlier.pilot)
        else:
            pilot, inflation = self._pilot(responses)
        several = self.low_rank and values.shape[1] > 1
        found = self._split(pilot, responses, inflation) if several else [pilot]
        return Tuning(pilot, found, inflation)

    def _band(self, penalty: Array) -> Band:
        root = self.penalties.root(penalty)
        return Band(penalty, root, root.T @ root)

    def _chosen(self, cross: Array, total: float, inflation: Array, start: Band | None) -> Band:
        first = None if start is None else start.penalty
        return self._band(self.penalties.choose(cross, total, inflation, first))

    def _pilot(self, responses: _Responses) -> tuple[Band, Array]:
        """Return the fit with one penalty, and the design effects under which it was chosen."""
        cross, total, plain = responses.cross, responses.total, self.sample.plain
        inflation = np.ones(len(self.modes.blocks))
        chosen = self._chosen(cross, total, inflation, None) if plain else None
        # Dependent rows start stiff: a fit that already follows the groups' noise would hide it.
        pilot = chosen or self._band(self.penalties.halving(2.0))
        for _ in range(1 if plain else 3):
            inflation = self._design_effects(pilot, responses).overall
            if not plain or inflation.max() > 1:
                pilot = chosen = self._chosen(cross, total, inflation, chosen)
        return pilot, inflation

    def _design_effects(
        self, pilot: Band, responses: _Responses, directions: Array | None = None
    ) -> DesignEffects:
        """Measure what the pilot leaves of the responses, along ``directions`` if given."""
        design = self.modes.design
        coefficients = self.modes.in_design(pilot.inverse @ responses.cross)

        def blocks() -> Iterator[tuple[slice, Array]]:
            for rows in row_blocks(*responses.values.shape):
                residuals = design.residuals(responses.values, coefficients, rows)
                yield rows, residuals if directions is None else residuals @ directions

        return self.dependence.measure(blocks(), pilot.inverse)

    def _split(self, pilot: Band, responses: _Responses, inflation: Array) -> list[Band]:
        """Return the bands of the directions in which the pilot fit is more than noise."""
        modes, hat = self.modes, pilot.inverse @ self.modes.gram
        freedom = np.maximum(modes.by_term(hat.diagonal()), 0)
        # Each term has a say in proportion to what its rows can tell.
        say = inflation[modes.owners, None] ** -0.5
        directions, energies = principal_directions(pilot.root @ (say * responses.cross))

        cross = responses.cross @ directions
        coefficients = pilot.inverse @ cross
        explained = np.vecdot(coefficients.T, cross.T)
        squares = np.vecdot(coefficients.T, coefficients.T @ modes.gram)
        removed, floor = 2 * explained - squares, RESOLUTION * responses.total
        residual_count = max(len(self.sample) - 1 - 2 * hat.trace() + np.vdot(hat, hat.T), 1)
        effects = self._design_effects(pilot, responses, directions)
        noise = np.maximum(effects.squares, floor) / residual_count
        total_noise = max(responses.total - removed.sum(), floor) / residual_count

        # One row of the fit holds the noise of its worst term, and df counts in such rows.
        relative = effects.each / inflation[:, None]
        worst = relative.max(axis=0)
        shares, strong = shrinkage(energies, noise * worst, total_noise, freedom @ relative / worst)
        shares = np.minimum(shares * explained / squares, 1)  # less what the penalty has shrunk
        if strong.sum() > LOW_RANK_PER_TERM * np.count_nonzero(freedom):
            if strong.sum() > len(directions) / 3:  # too little is left to be worth dropping
                return [pilot]
            strong[:] = False

        found, totals = [], (effects.squares + removed) / noise
        for own in bands(energies / noise / worst, np.flatnonzero(strong)):
            scaled, effect = cross[:, own] / np.sqrt(noise[own]), effects.each[:, own].mean(axis=1)
            band = self._chosen(scaled, totals[own].sum(), effect, pilot)
            found.append(replace(band, directions=directions[:, own], shares=shares[own]))
        weak = ~strong & (shares > 0)
        if weak.any():
            found.append(replace(pilot, directions=directions[:, weak], shares=shares[weak]))
        return found
