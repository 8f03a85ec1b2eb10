"""Undirected weighted networks on a fixed set of nodes, as graph Laplacians."""

from collections.abc import Callable, Mapping
from typing import ClassVar

import numpy as np

from ..errors import name_some
from ..protocol import Array, GeodesicTransportSpace, Labels, Quantity
from ._bases.choice import MetricChoice
from ._bases.matrices import CONSTRAINT_TOLERANCE, REPAIR_FLOOR
from ._frobenius import Entrywise
from ._kernels.nearest_connected import nearest_connected
from ._kernels.nearest_laplacian import edge_weights, from_edge_weights, nearest_laplacian
from ._kernels.symmetric import diagonals
from ._pseudo_inverse import PseudoInverse, lacks_rank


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
        asymmetric = super().faults(points)
        found = {} if self.metric == "frobenius" else _connection_faults(points)
        allowed = CONSTRAINT_TOLERANCE * np.abs(points).max(axis=(1, 2))
        weights, sums = edge_weights(points), points.sum(axis=2)
        for row in np.flatnonzero((weights.min(axis=(1, 2)) < -allowed) & (not self.signed)):
            i, j = divmod(weights[row].argmin(), points.shape[1])
            found[int(row)] = (
                f"is not a graph Laplacian: the edge between nodes {i} and {j} has the negative "
                f"weight {weights[row, i, j]:.3g}. Correct it, or pass signed=True."
            )
        for row in np.flatnonzero(np.abs(sums).max(axis=1) > allowed):
            node = np.abs(sums[row]).argmax()
            found[int(row)] = (
                f"is not a graph Laplacian: row {node} sums to {sums[row, node]:.3g}, not 0. "
                "Convert adjacency matrices and edge lists with fa.responses."
            )
        return found | asymmetric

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
        faint = REPAIR_FLOOR * weights.mean(axis=(-2, -1)) * lacks_rank(repaired)
        weights += self.per_point(faint)
        diagonals(weights)[:] = 0
        return from_edge_weights(weights)

    def _project(self, points: Array) -> Array:
        return (
            nearest_laplacian(points) if self.metric == "frobenius" else nearest_connected(points)
        )


def _connection_faults(points: Array) -> dict[int, str]:
    from scipy.sparse.csgraph import connected_components

    if points.shape[1] < 2:
        raise ValueError(
            'The "bures_wasserstein" metric needs networks of at least 2 nodes. Use "frobenius".'
        )
    found = {}
    for row in np.flatnonzero(lacks_rank(points)):
        count, parts = connected_components(points[row] != 0, directed=False)
        apart = np.flatnonzero(parts != np.bincount(parts).argmax())
        cause = (
            f"is a disconnected network: it has {count} parts, and the largest lacks node "
            f"{name_some(apart)}"
            if count > 1
            else "is all but disconnected: its edges are too uneven, or too negative, to invert"
        )
        found[int(row)] = f'{cause}. Drop the row or the loose nodes, or use metric="frobenius".'
    return found
