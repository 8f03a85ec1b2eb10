"""From a space and its data to the geometry that uses the most of the space's abilities."""

from typing import Any

from ..protocol import Array, GeodesicTransportSpace, Labels, SpaceLike
from ..registry import resolve_space
from ._frames import MovingFrame, TangentFrame
from ._geometry import ChartGeometry, FlatGeometry, Geometry, TangentGeometry
from ._landmarks import LandmarkFrame
from ._points import as_points, check_points, labels_of, own_ids


def resolve_geometry(
    space: SpaceLike, points: Any, name: str = "Y", ids: Labels = None
) -> tuple[Geometry, Array]:
    """Validate users' points, and return their geometry and their working points."""
    stack = as_points(points, name)
    named, space = isinstance(space, str), resolve_space(space)
    if named and type(getattr(points, "space", None)) is type(space):
        space = points.space  # converted responses know the parameters, such as their bounds
    if hasattr(space, "adapt"):
        space = resolve_space(space.adapt(stack.shape[1:], labels_of(points)))
    check_points(space, stack, name, own_ids(points) if ids is None else ids)
    geometry = geometry_for(space, stack[0, ...])
    return geometry, geometry.encode(stack)


def geometry_for(space: GeodesicTransportSpace, example: Array) -> Geometry:
    """Return the geometry for points shaped like ``example``, which must be valid."""
    if hasattr(space, "to_chart") and hasattr(space, "from_chart"):
        return (FlatGeometry if getattr(space, "flat", False) else ChartGeometry)(space, example)
    if hasattr(space, "log") and hasattr(space, "exp"):
        return TangentGeometry(space, example)
    return Geometry(space, example)


def frame_at(geometry: Geometry, base: Array, points: Array) -> MovingFrame:
    """Return a frame at ``base`` that spans the directions of ``points``."""
    if geometry.has_log:
        return TangentFrame(geometry, base)
    return LandmarkFrame.spanning(geometry, base, points)
