"""The adapter that makes a space of any geomstats manifold."""

import importlib
import logging
import pickle
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..protocol import Array
from ._bases.space import Space
from ._kernels.broadcast import leading_shape
from ._kernels.geomstats_operations import distance, exp, log, transport

MEMBERSHIP_TOLERANCE = 1e-5  # lets single-precision rounding pass


class GeomstatsSpace(Space):
    """A geomstats manifold whose metric has ``log`` and ``exp``.

    Γ(a, b, c) is exp at c of the parallel transport of log(a, b). A metric without parallel
    transport gets a pole ladder, and a product is worked on factor by factor.

    A subclass that defines its own ``__init__``, ``point_ndim`` and ``make_manifold`` imports
    geomstats only on first use, and takes its dimension from the data.

    Parameters
    ----------
    manifold : geomstats.geometry.manifold.Manifold

    Examples
    --------
    >>> class Ball(GeomstatsSpace):
    ...     def __init__(self):
    ...         pass
    ...     def make_manifold(self, shape):
    ...         return self.geomstats_module("poincare_ball").PoincareBall(shape[0])
    >>> Ball().geodesic([0.0, 0.0], [0.8, 0.0], 0.5).round(6)
    array([0.5, 0. ])
    """

    def __init__(self, manifold: Any) -> None:
        if not hasattr(manifold, "metric"):
            raise TypeError(
                f"{manifold!r} is not a geomstats manifold with a metric. Pass an instance such "
                "as Hypersphere(2), and call equip_with_metric on one made with equip=False."
            )
        self.manifold = manifold
        self.point_ndim = len(manifold.shape)

    @staticmethod
    def geomstats_module(name: str) -> ModuleType:
        """Import ``geomstats.geometry.<name>``, and undo what that does to the root logger."""
        root = logging.getLogger()
        level, handlers = root.level, root.handlers[:]
        try:
            return importlib.import_module(f"geomstats.geometry.{name}")
        finally:
            root.setLevel(level)
            root.handlers[:] = handlers

    def make_manifold(self, shape: tuple[int, ...]) -> Any:
        """Return the manifold for points of this shape. It is called once for each shape."""
        return self.manifold

    def distance(self, a: Array, b: Array) -> Array:
        """Return the geodesic distance."""
        return self._apply(distance, a, b)

    def geodesic(self, a: Array, b: Array, t: ArrayLike) -> Array:
        """Return exp(a, t · log(a, b))."""
        return self.exp(a, self.per_point(t) * self.log(a, b))

    def transport(self, a: Array, b: Array, c: Array) -> Array:
        """Return exp at ``c`` of the parallel transport of log(a, b)."""
        return self._apply(transport, a, b, c)

    def log(self, base: Array, point: Array) -> Array:
        """Return the tangent vector at ``base`` that reaches ``point``."""
        return self._apply(log, base, point)

    def exp(self, base: Array, vector: Array) -> Array:
        """Return the point that a tangent vector at ``base`` reaches."""
        return self._apply(exp, base, vector)

    def to_tangent(self, base: Array, array: Array) -> Array:
        """Project an array on the tangent space at ``base``."""
        return self._apply(lambda manifold, x, v: manifold.to_tangent(v, x), base, array)

    def faults(self, points: Array) -> dict[int, str]:
        """Name the arrays that do not belong to the manifold."""
        manifold = self._manifold_for(points.shape[1:])
        with np.errstate(all="ignore"):
            belongs = np.reshape(manifold.belongs(points, atol=MEMBERSHIP_TOLERANCE), len(points))
        return dict.fromkeys(
            np.flatnonzero(~belongs).tolist(),
            f"does not lie on the manifold {type(manifold).__name__}. Drop it, or bring it there "
            "with the manifold's projection method.",
        )

    def _manifold_for(self, shape: tuple[int, ...]) -> Any:
        made = vars(self).setdefault("_manifolds", {})
        if shape not in made and len(shape) == self.point_ndim:
            manifold = self.make_manifold(shape)
            if tuple(manifold.shape) == shape:
                made[shape] = manifold
        if shape not in made:
            raise ValueError(
                f"{type(self).__name__} has no points of shape {shape}. Put the observations on "
                "the first axis, each in the shape that the manifold has."
            )
        return made[shape]

    def _apply(self, operation: Callable[..., Array], *operands: Array) -> Array:
        """Run an operation on stacks of equal length, the one form that all of geomstats takes."""
        arrays = [np.asarray(operand, dtype=float) for operand in operands]
        leading = leading_shape(self.point_ndim, *arrays)
        shape = arrays[0].shape[-self.point_ndim :]
        stacks = [np.broadcast_to(x, leading + shape).reshape(-1, *shape).copy() for x in arrays]
        item = () if operation is distance else shape
        if not len(stacks[0]):
            return np.empty(leading + item)
        manifold = self._manifold_for(shape)
        with np.errstate(all="ignore"):
            result = np.reshape(operation(manifold, *stacks), leading + item)
        if not np.isfinite(result).all():
            raise ValueError(
                f"geomstats gave no finite result on {type(manifold).__name__}. Check the points "
                "with the space's faults(); valid ones may be too far apart for this metric."
            )
        return result

    def set_params(self, **params: Any) -> Any:
        """Change parameters in place."""
        vars(self).pop("_manifolds", None)
        return super().set_params(**params)

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "_manifolds"}
        if "manifold" in state:
            from joblib import wrap_non_picklable_objects

            # Some metrics hold lambdas. As bytes, the manifold also waits for the quiet import.
            wrapped = wrap_non_picklable_objects(state["manifold"], keep_wrapper=False)
            state["manifold"] = pickle.dumps(wrapped)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "manifold" in state:
            self.geomstats_module("manifold")
            self.manifold = pickle.loads(state["manifold"])
