"""Undirected weighted networks on a fixed set of nodes, as graph Laplacians."""

from collections.abc import Callable, Mapping
from typing import ClassVar

import numpy as np

from .._phrases import name_some
from ..protocol import Array, GeodesicTransportSpace, Labels, Quantity
from ._bases.choice import MetricChoice
from ._bases.matrices import REPAIR_FLOOR
from ._frobenius import Entrywise
from ._kernels.nearest_connected import nearest_connected
from ._kernels.nearest_laplacian import nearest_laplacian
from ._kernels.networks import edge_weights, from_edge_weights
from ._kernels.screening import DISCONNECTED, NEGATIVE_EDGE, UNBALANCED, breaks
from ._kernels.symmetric import diagonals
from ._pseudo_inverse import PseudoInverse


class Laplacian(MetricChoice):
    """Graph Laplacians (..., m, m): the degrees on the diagonal, minus the edge weights off it.

    Parameters
    ----------
    metric : {"frobenius", "bures_wasserstein"}
        ``"frobenius"`` compares the entries. ``"bures_wasserstein"`` compares the
        pseudo-inverses, which describe all paths between nodes, and needs connected networks.
    signed : bool
        Allow negative edges, in the data and in the results, which are then never projected.

    Examples
    --------
    The mean of two paths has a negative edge, which ``project`` removes:

    >>> a = np.array([[1, -1, 0], [-1, 10, -9], [0, -9, 9]])
    >>> space = Laplacian("bures_wasserstein")
    >>> mean = space.geodesic(a, a[::-1, ::-1], 0.5)
    >>> bool(mean[0, 2] > 0), bool(space.project(mean)[0, 2] == 0)
    (True, True)
    """

    metrics: ClassVar[Mapping[str, GeodesicTransportSpace]] = {
        "frobenius": Entrywise(),
        "bures_wasserstein": PseudoInverse(),
    }

    def __init__(self, metric: str = "frobenius", signed: bool = False) -> None:
        super().__init__(metric)
        self.signed = signed

    @property
    def project(self) -> Callable[[Array], Array]:
        """The map from matrices (..., m, m) to Laplacians. A signed space has none."""
        if self.signed:
            raise AttributeError("project")
        return self._project

    def projection_shift(self, points: Array) -> Array:
        """Return how far, in the space's metric, projection moves each of the matrices.

        Pass means or predictions computed with ``signed=True``: they are the unprojected ones.
        """
        return self.distance(points, self._project(points))

    def faults(self, points: Array) -> dict[int, str]:
        """Name the matrices that are not Laplacians, or not connected where the metric needs it."""
        if self.metric != "frobenius" and points.shape[1:] == (1, 1):
            raise ValueError(
                'The "bures_wasserstein" metric needs networks of at least 2 nodes. '
                'Use "frobenius".'
            )
        return super().faults(points)

    def describe(self, points: Array, labels: Labels) -> list[Quantity]:
        """Return the weight of each edge, and the total weight at each node."""
        return [
            Quantity.of_matrices("edge weight", -points, labels, diagonal=False),
            Quantity.of_entries("node strength", diagonals(points), labels),
        ]

    def nearest(self, points: Array) -> Array:
        """Project. Where the metric needs it, join separate parts by faint edges."""
        repaired = nearest_laplacian(points)
        if self.metric == "frobenius":
            return repaired
        weights = edge_weights(repaired)
        faint = REPAIR_FLOOR * weights.mean(axis=(-2, -1)) * breaks(repaired, DISCONNECTED)
        weights += self.per_point(faint)
        diagonals(weights)[:] = 0
        return from_edge_weights(weights)

    def _project(self, points: Array) -> Array:
        return (
            nearest_laplacian(points) if self.metric == "frobenius" else nearest_connected(points)
        )

    def _conditions(self) -> int:
        connection = 0 if self.metric == "frobenius" else DISCONNECTED
        return UNBALANCED | (0 if self.signed else NEGATIVE_EDGE) | connection

    def _explain(self, matrix: Array, flags: int) -> str:
        if flags & UNBALANCED:
            sums = matrix.sum(axis=1)
            node = np.abs(sums).argmax()
            return (
                f"is not a graph Laplacian: row {node} sums to {sums[node]:.3g}, not 0. "
                "Convert adjacency matrices and edge lists with fa.responses."
            )
        if flags & NEGATIVE_EDGE:
            i, j = divmod(edge_weights(matrix).argmin(), len(matrix))
            return (
                f"is not a graph Laplacian: the edge between nodes {i} and {j} has the negative "
                f"weight {-matrix[i, j]:.3g}. Correct it, or pass signed=True."
            )
        cause = _disconnection(matrix)
        return f'{cause}. Drop the row or the loose nodes, or use metric="frobenius".'


def _disconnection(laplacian: Array) -> str:
    from scipy.sparse.csgraph import connected_components

    count, parts = connected_components(laplacian != 0, directed=False)
    if count == 1:
        return "is all but disconnected: its edges are too uneven, or too negative, to invert"
    apart = name_some(np.flatnonzero(parts != np.bincount(parts).argmax()))
    return f"is a disconnected network: it has {count} parts, and the largest lacks node {apart}"
