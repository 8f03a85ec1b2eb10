"""Lookup of spaces by name. Built-in spaces and plugins share one entry-point group."""

from collections.abc import Callable
from difflib import get_close_matches
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from .protocol import GeodesicTransportSpace, SpaceLike

GROUP = "frechet_additive.spaces"
REQUIRED_METHODS = ("distance", "geodesic", "transport")

Factory = Callable[..., GeodesicTransportSpace]
registered: dict[str, Factory] = {}


def list_spaces() -> list[str]:
    """Return the name of every space, without importing any.

    >>> "wasserstein" in list_spaces()
    True
    """
    return sorted({entry.name for entry in installed()} | set(registered))


def get_space(name: str, **params: Any) -> GeodesicTransportSpace:
    """Build a space from its name and parameters.

    Where two installed distributions use one name, write ``"distribution:name"``.

    >>> get_space("wasserstein", lower=0)
    Wasserstein(lower=0)
    """
    factory = registered[name] if name in registered else _load(name)
    return _require_methods(factory(**params))


def register_space(name: str, factory: Factory, *, replace: bool = False) -> None:
    """Make a space available by name in this process, without an entry point.

    Parameters
    ----------
    name : str
    factory : callable
        A class or function that takes the space's parameters and returns the space.
    replace : bool
        Allow the name to be one that is taken, as when a notebook cell runs again.
    """
    if not callable(factory):
        raise TypeError(f'The factory of "{name}" is not callable. Pass the class itself.')
    if not replace and name in list_spaces() and registered.get(name) is not factory:
        raise ValueError(
            f'A space named "{name}" already exists. Choose another name, or pass replace=True.'
        )
    registered[name] = factory


def resolve_space(space: SpaceLike) -> GeodesicTransportSpace:
    """Return the space that a name or an instance stands for."""
    return get_space(space) if isinstance(space, str) else _require_methods(space)


@cache
def installed() -> tuple[EntryPoint, ...]:
    """Return the group's entry points. Cached: the scan takes longer than a small fit."""
    return tuple(entry_points(group=GROUP))


def _qualified(entry: EntryPoint) -> str:
    return f"{entry.dist.name if entry.dist else entry.module}:{entry.name}"


def _load(name: str) -> Factory:
    entries = [entry for entry in installed() if entry.name == name.rpartition(":")[2]]
    if ":" in name:
        entries = [entry for entry in entries if _qualified(entry) == name]
    if not entries:
        names = list_spaces()
        near = " or ".join(f'"{match}"' for match in get_close_matches(name.lower(), names))
        raise ValueError(
            f'Unknown space "{name}". {f"Did you mean {near}? " if near else ""}'
            f"Choose from {', '.join(names)}, or install the plugin that provides it."
        )
    if len(entries) > 1:
        choices = " or ".join(sorted(f'"{_qualified(entry)}"' for entry in entries))
        raise ValueError(
            f'{len(entries)} installed distributions provide a space named "{name}". '
            f"Ask for {choices}, or uninstall one."
        )
    try:
        factory: Factory = entries[0].load()
    except Exception as error:
        raise ImportError(
            f'The space "{_qualified(entries[0])}" failed to load: {type(error).__name__}: '
            f"{error}. Repair or uninstall that plugin; other spaces are not affected."
        ) from error
    return factory


def _require_methods(space: Any) -> GeodesicTransportSpace:
    if isinstance(space, type):
        raise TypeError(f"{space.__name__} is a class. Pass an instance: {space.__name__}().")
    missing = [name for name in REQUIRED_METHODS if not callable(getattr(space, name, None))]
    if missing:
        raise TypeError(
            f"{space!r} is not a space: it lacks {', '.join(missing)}. Pass a name from "
            "list_spaces(), or an object with distance, geodesic and transport."
        )
    checked: GeodesicTransportSpace = space
    return checked
