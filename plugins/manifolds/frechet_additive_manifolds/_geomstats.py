"""Access to geomstats that leaves the user's logging as it was."""

from importlib import import_module
from types import ModuleType

from frechet_additive import spaces


def geometry(name: str) -> ModuleType:
    """Return the module ``geomstats.geometry.<name>``."""
    # The first import of geomstats changes the root logger, which the built-in spaces undo.
    spaces.Sphere().make_manifold((2,))
    return import_module(f"geomstats.geometry.{name}")
