"""Work on several cores, within the number of threads that the caller allows BLAS.

``OMP_NUM_THREADS``, threadpoolctl and joblib's workers all set that number, so the library never
adds threads to a pool that already fills the machine.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# The Python between two compiled loops runs on one core at a time, so more threads only queue.
MOST_THREADS = 4


def side_by_side(task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Return ``task(item)`` for each item, in order. Tasks must spend their time outside Python.

    Only the main thread shares its work out: any other already belongs to somebody's pool.

    >>> side_by_side(abs, [-2, 3])
    [2, 3]
    """
    alone = len(items) < 2 or threading.current_thread() is not threading.main_thread()
    threads = 1 if alone else min(len(items), MOST_THREADS, *_allowances())
    if threads == 1:
        return [task(item) for item in items]
    pool = ThreadPoolExecutor(threads)
    with one_blas_thread():
        try:
            # NumPy keeps its handling of floating-point errors in the context.
            futures = [pool.submit(copy_context().run, task, item) for item in items]
            return [future.result() for future in futures]
        finally:
            pool.shutdown(cancel_futures=True)


def one_blas_thread() -> Any:
    """Return a context in which BLAS and OpenMP use one thread."""
    return _libraries().limit(limits=1)


def _allowances() -> list[int]:
    return [library.num_threads for library in _libraries().lib_controllers] or [1]


@cache
def _libraries() -> Any:
    """Return the threaded libraries of this process. Finding them takes longer than a small fit."""
    import scipy.linalg  # noqa: F401  SciPy has its own BLAS, which must be loaded to be found
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
