"""A space's abilities, resolved once, so that no caller asks what kind of space it has."""

from ._frames import Frame, frame_at
from ._geometry import Geometry
from ._points import as_points, check_points, find_faults, labels_of
from ._resolve import geometry_for, resolve_geometry

__all__ = [
    "Frame",
    "Geometry",
    "as_points",
    "check_points",
    "find_faults",
    "frame_at",
    "geometry_for",
    "labels_of",
    "resolve_geometry",
]
