"""The joint penalised fit of all terms, on fixed knots."""

from dataclasses import replace

import numpy as np

from ...protocol import Array
from .._bases import Spline
from .._design import Design
from .._smoother import AdditiveSmoother, NodeSmoother
from .tuning import Tuner, Tuning

NODES_PER_PIECE = 6


class SplineSmoother(AdditiveSmoother):
    """Penalised cubic splines, under a tuning for the responses whose BᵀWZ is ``cross``."""

    def __init__(self, tuner: Tuner, cross: Array, tuning: Tuning) -> None:
        self.tuner, self.cross, self.tuning = tuner, cross, tuning
        self.modes = modes = tuner.modes
        self.sample, self.design, self.gram = modes.sample, modes.design, modes.design_gram
        self.degrees_of_freedom = np.zeros(len(modes.blocks))
        for band in tuning.bands:
            freedom = modes.by_term(1 - band.penalty * band.inverse.diagonal())
            kept = np.asarray(band.shares).max() * freedom
            self.degrees_of_freedom = np.maximum(self.degrees_of_freedom, kept)

    @classmethod
    def tuned(cls, tuner: Tuner, responses: Array, earlier: Tuning | None) -> SplineSmoother:
        """Return the smoother that the tuner chooses for centred responses (n, D)."""
        cross = tuner.modes.design.cross(tuner.sample.weights, responses)
        return cls(tuner, cross, tuner.tune(responses, cross, earlier))

    def solve(self, cross: Array) -> Array:
        modes, coefficients = self.modes, np.zeros_like(cross)
        for band in self.tuning.bands:
            directions = band.directions
            along = cross if directions is None else cross @ directions * band.shares
            solution = modes.in_design(band.inverse @ modes.in_modes(along))
            coefficients += solution if directions is None else np.dot(solution, directions.T)
        return coefficients

    def in_full_rank(self) -> SplineSmoother:
        bands = [self.tuning.pilot] if self.tuning.pilot else []
        return SplineSmoother(self.tuner, self.cross, replace(self.tuning, bands=bands))

    def retuned(self, responses: Array) -> SplineSmoother:
        return self.tuned(self.tuner, responses, self.tuning)

    def at_nodes(self, term: int) -> NodeSmoother:
        modes, basis, pilot = self.modes, self.design.bases[term], self.tuning.pilot
        block = modes.blocks[term]
        rotation = modes.rotation[self.design.blocks[term], block]
        matrix = 1 + rotation / (1 + (pilot.penalty[block] if pilot else np.inf)) @ rotation.T
        source = nodes = self.design.only(term)
        if isinstance(basis, Spline):
            count = len(basis.breaks) - 1
            steps = np.linspace(0, count, max(NODES_PER_PIECE * count, 32) + 1)
            hats = Spline(np.interp(steps, np.arange(count + 1), basis.breaks), 1, basis.outside)
            nodes = Design([hats], self.sample.X[:, [term]])
            matrix = Design([basis], hats.breaks[: hats.size, None]).times(matrix)
        return NodeSmoother(nodes, matrix, source, self.sample.weights)
