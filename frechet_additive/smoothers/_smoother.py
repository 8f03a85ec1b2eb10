"""What the additive fit asks of a smoother."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ..protocol import Array
from ._design import Design
from ._sample import Sample


@dataclass(frozen=True)
class NodeSmoother:
    """One term's signed weights at its nodes, held as ``matrix`` · Bᵀ · W and never as n × n.

    ``source`` is B, and ``nodes`` is the design that interpolates between the nodes.
    """

    nodes: Design
    matrix: Array
    source: Design
    row_weights: Array

    def average(self, responses: Array) -> Array:
        """Return the weighted averages (nodes, D) of vectors (n, D)."""
        return np.asarray(self.matrix @ self.source.cross(self.row_weights, responses))

    def weights(self, nodes: slice | Array) -> Array:
        """Return the weights (k, n) of some nodes. Each row sums to 1."""
        return self.source.spread(self.matrix[nodes], self.row_weights)


class AdditiveSmoother(ABC):
    """A linear map from responses Z (n, D) to the coefficients C of a centred additive fit BC.

    Attributes
    ----------
    sample : Sample
    design : Design
        B.
    cross : array of shape (K, D)
        BᵀWZ, of the responses for which the smoother was made.
    degrees_of_freedom : array of shape (p,)
    """

    sample: Sample
    design: Design
    cross: Array
    degrees_of_freedom: Array

    @cached_property
    def coefficients(self) -> Array:
        """The fit of those responses."""
        return self.solve(self.cross)

    @cached_property
    def gram(self) -> Array:
        """BᵀWB, of shape (K, K)."""
        return self.design.gram(self.sample.weights)

    @property
    def settled(self) -> bool:
        """Whether further backfitting would leave ``coefficients`` as they are."""
        return True

    @abstractmethod
    def solve(self, cross: Array) -> Array:
        """Return C, of shape (K, D), from BᵀWZ: the fixed point of classical backfitting."""

    @abstractmethod
    def at_nodes(self, term: int) -> NodeSmoother:
        """Return the smoother of one term alone."""

    def in_full_rank(self) -> Self:
        """Return the smoother that treats all directions of the responses alike."""
        return self

    def retuned(self, responses: Array) -> Self:
        """Return the smoother for responses that have changed. By default it stays as it is."""
        return self
