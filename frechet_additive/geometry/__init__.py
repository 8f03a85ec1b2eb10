"""A space's abilities, resolved once, so that no caller asks what kind of space it has."""

from ._frames import AmbientFrame, Frame, MovingFrame, TangentFrame
from ._geometry import Geometry, TangentGeometry
from ._landmarks import LandmarkFrame
from ._points import as_points, check_points, find_faults, labels_of, own_ids
from ._resolve import frame_at, geometry_for, resolve_geometry
from ._synthetic import combine, pairwise_average, reanchored

__all__ = [
    "AmbientFrame",
    "Frame",
    "Geometry",
    "LandmarkFrame",
    "MovingFrame",
    "TangentFrame",
    "TangentGeometry",
    "as_points",
    "check_points",
    "combine",
    "find_faults",
    "frame_at",
    "geometry_for",
    "labels_of",
    "own_ids",
    "pairwise_average",
    "reanchored",
    "resolve_geometry",
]
