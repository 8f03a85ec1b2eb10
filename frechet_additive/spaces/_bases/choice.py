"""One set of points with several geometries, of which a parameter picks one."""

from collections.abc import Mapping
from typing import Any, ClassVar

from numpy.typing import ArrayLike

from ...protocol import Array, GeodesicTransportSpace
from .matrices import SymmetricMatrices


class MetricChoice(SymmetricMatrices):
    """Matrices whose geometry, and so whose optional abilities, are those of ``metric``.

    A subclass lists its ``metrics`` and says which matrices are valid.
    """

    metrics: ClassVar[Mapping[str, GeodesicTransportSpace]]

    def __init__(self, metric: str) -> None:
        if not isinstance(metric, str) or metric not in self.metrics:
            choices = " or ".join(f'"{name}"' for name in self.metrics)
            raise ValueError(f"{type(self).__name__} has no metric {metric!r}. Use {choices}.")
        self.metric = metric

    def distance(self, a: Array, b: Array) -> Array:
        """Return the distance in the chosen metric."""
        return self.metrics[self.metric].distance(a, b)

    def geodesic(self, a: Array, b: Array, t: ArrayLike) -> Array:
        """Follow the geodesic of the chosen metric, without projecting."""
        return self.metrics[self.metric].geodesic(a, b, t)

    def transport(self, a: Array, b: Array, c: Array) -> Array:
        """Return Γ(a, b, c) of the chosen metric, without projecting."""
        return self.metrics[self.metric].transport(a, b, c)

    def __getattr__(self, name: str) -> Any:
        # Pickle and copy look up names before the instance has its metric.
        if name == "metric" or name.startswith("_") or not hasattr(self.metrics[self.metric], name):
            raise AttributeError(f"This {type(self).__name__} has no attribute {name!r}.")
        return getattr(self.metrics[self.metric], name)
