"""The one decorator for loops that NumPy cannot batch."""

from collections.abc import Callable
from contextlib import suppress
from typing import cast

import numba


def compiled[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use and cache on disk. Sums may be reordered; NaN keeps its meaning."""
    jitted = numba.njit(nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})(function)
    with suppress(RuntimeError):  # with no folder to write to, each process compiles for itself
        jitted.enable_caching()
    return cast(Callable[P, R], jitted)
