"""Lookup of spaces by name. Built-in spaces and plugins share one entry-point group."""

import re
from collections.abc import Callable
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from importlib.metadata import EntryPoint, distributions
from typing import Any

from ._signatures import parameters_of
from .protocol import GeodesicTransportSpace, SpaceLike

GROUP = "frechet_additive.spaces"
REQUIRED_METHODS = ("distance", "geodesic", "transport")

type Factory = Callable[..., GeodesicTransportSpace]
registered: dict[str, Factory] = {}


def list_spaces() -> list[str]:
    """Return the name of every space, without importing any.

    >>> "wasserstein" in list_spaces()
    True
    """
    installed.cache_clear()
    return sorted({entry.name for entry in installed()} | set(registered))


def get_space(name: str, **params: Any) -> GeodesicTransportSpace:
    """Build a space from its name and parameters.

    Where two installed distributions use one name, write ``"distribution:name"``.

    >>> get_space("wasserstein", lower=0)
    Wasserstein(lower=0)
    """
    if not isinstance(name, str):
        raise TypeError(f"get_space takes the name of a space, not {name!r}. See list_spaces().")
    factory = registered[name] if name in registered else _load(name)
    try:
        space = factory(**params)
    except TypeError as error:
        known = ", ".join(parameters_of(factory)) or "none"
        raise TypeError(
            f'The space "{name}" could not be built: {error}. Its parameters are: {known}.'
        ) from error
    return _require_methods(space)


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
    if not isinstance(name, str):
        raise TypeError(f"{name!r} is not a name. Pass the name first, then the class.")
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


def name_of(space: GeodesicTransportSpace) -> str | None:
    """Return a name whose factory is the class of a space, importing no other plugin."""
    package, target = type(space).__module__.partition(".")[0], f":{type(space).__name__}"
    # The entry that names the class comes first, so that as a rule no other space is imported.
    for entry in sorted(installed(), key=lambda entry: not entry.value.endswith(target)):
        if entry.module.partition(".")[0] == package:
            with suppress(ImportError, TypeError):  # a broken plugin harms only itself
                if _load(_qualified(entry)) is type(space):
                    return _qualified(entry)
    return next((name for name, factory in registered.items() if factory is type(space)), None)


def provides(name: str) -> bool:
    """Tell whether a name, with or without its distribution, is that of a space."""
    if name in registered or _matching(name):
        return True
    installed.cache_clear()  # the plugin may be newer than the last scan
    return bool(_matching(name))


@cache
def installed() -> tuple[EntryPoint, ...]:
    """Return the group's entry points. Cached: the scan takes longer than a small fit."""
    return _scan()[0]


def _scan() -> tuple[tuple[EntryPoint, ...], set[str]]:
    """Return the entry points, and the distributions whose list of them is malformed."""
    found: dict[str, tuple[EntryPoint, ...]] = {}
    unreadable = set()
    # One at a time: entry_points() lets a single malformed file hide every space.
    for distribution in distributions():
        try:
            entries = tuple(distribution.entry_points.select(group=GROUP))
        except TypeError, ValueError:
            unreadable.add(distribution.name)
            continue
        if entries:  # as with imports, the first copy on the path counts
            found.setdefault(_normalised(distribution.name), entries)
    return tuple(entry for entries in found.values() for entry in entries), unreadable


def _normalised(distribution: str) -> str:
    return re.sub(r"[-_.]+", "-", distribution).lower()


@cache  # a distribution parses its metadata again each time that its name is read
def _qualified(entry: EntryPoint) -> str:
    return f"{_normalised(entry.dist.name) if entry.dist else entry.module}:{entry.name}"


def _matching(name: str) -> list[EntryPoint]:
    distribution, _, short = name.rpartition(":")
    wanted = f"{_normalised(distribution)}:{short}"
    return [
        entry
        for entry in installed()
        if entry.name == short and (not distribution or _qualified(entry) == wanted)
    ]


def _unknown(name: str) -> str:
    names = list_spaces()
    near = " or ".join(f'"{x}"' for x in get_close_matches(name.rpartition(":")[2].lower(), names))
    unreadable = ", ".join(sorted(_scan()[1]))
    return (
        f'Unknown space "{name}". {f"Did you mean {near}? " if near else ""}'
        f"Choose from {', '.join(names)}, or install the plugin that provides it."
        + (f" The entry points of {unreadable} cannot be read: reinstall." if unreadable else "")
    )


def _load(name: str) -> Factory:
    if not provides(name):
        raise ValueError(_unknown(name))
    entries = _matching(name)
    if len(entries) > 1:
        choices = " or ".join(sorted(f'"{_qualified(entry)}"' for entry in entries))
        raise ValueError(
            f'{len(entries)} installed distributions provide a space named "{name}". '
            f"Ask for {choices}, or uninstall one."
        )
    try:
        factory: Factory = entries[0].load()
    except (Exception, SystemExit) as error:
        raise ImportError(
            f'The space "{_qualified(entries[0])}" failed to load: {type(error).__name__}: '
            f"{error}. Repair or uninstall that plugin; other spaces are not affected."
        ) from error
    if not callable(factory):
        raise TypeError(
            f'The entry point "{_qualified(entries[0])}" leads to {factory!r}. Point it at the '
            "class of the space, or at a function that returns one."
        )
    return factory


def _require_methods(space: Any) -> GeodesicTransportSpace:
    if isinstance(space, type):
        raise TypeError(f"{space.__name__} is a class. Pass an instance: {space.__name__}().")
    missing = [name for name in REQUIRED_METHODS if not callable(getattr(space, name, None))]
    if missing:
        raise TypeError(
            f"{space!r} is not a space: it lacks {', '.join(missing)}. Pass a name from "
            "list_spaces(), or an object with distance, geodesic and transport. Wrap a geomstats "
            "manifold in fa.spaces.GeomstatsSpace."
        )
    checked: GeodesicTransportSpace = space
    return checked
