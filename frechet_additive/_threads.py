"""Work on several cores, within the number of threads that the caller allows BLAS.

``OMP_NUM_THREADS``, threadpoolctl and joblib's workers all set that number, so the library never
adds threads to a pool that already fills the machine.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any

# The Python between two compiled loops runs on one core at a time, so more threads only queue.
MOST_THREADS = 4

_taken: ContextVar[int] = ContextVar("the threads taken from BLAS", default=0)
_abandoned: ContextVar[threading.Event | None] = ContextVar("the pool's end", default=None)
_limiting = threading.Lock()


def side_by_side[Item, Result](
    task: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """Return ``task(item)`` for each item, in order. Tasks must spend their time outside Python.

    Only the main thread shares its work out: any other already belongs to somebody's pool.

    >>> side_by_side(abs, [-2, 3])
    [2, 3]
    """
    alone = len(items) < 2 or not _is_main_thread()
    threads = 1 if alone else min(len(items), MOST_THREADS, _allowance())
    if threads == 1:
        return one_by_one(task, items)
    pool, abandoned, context = ThreadPoolExecutor(threads), threading.Event(), copy_context()
    context.run(_abandoned.set, abandoned)
    with one_blas_thread():
        try:
            # NumPy keeps its handling of floating-point errors in the context.
            futures = [pool.submit(context.copy().run, task, item) for item in items]
            return [future.result() for future in futures]
        finally:
            abandoned.set()
            pool.shutdown(cancel_futures=True)


def one_by_one[Item, Result](task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Return ``task(item)`` for each item. Within a pool that was interrupted, stop early."""
    abandoned, results = _abandoned.get(), []
    for item in items:
        if abandoned is not None and abandoned.is_set():
            raise CancelledError
        results.append(task(item))
    return results


@contextmanager
def threads_from_blas() -> Iterator[None]:
    """Hand BLAS's threads to ``side_by_side``.

    BLAS rounds differently on several threads, and between calls they spin on the cores. NumPy and
    SciPy each bring their own, so code that alternates between them runs several times slower.
    """
    token = _taken.set(_allowance())
    try:
        with one_blas_thread():
            yield
    finally:
        _taken.reset(token)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS and OpenMP to one thread.

    A library that has one already is left alone: another thread may be holding it, and restoring
    that number later would make it last.
    """
    with ExitStack() as hold:
        with _limiting:
            threaded = [one.filepath for one in _libraries().lib_controllers if one.num_threads > 1]
            hold.enter_context(_libraries().select(filepath=threaded).limit(limits=1))
        yield


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _allowance() -> int:
    return _taken.get() or min(_allowances())


def _allowances() -> list[int]:
    return [library.num_threads for library in _libraries().lib_controllers] or [1]


@cache
def _libraries() -> Any:
    """Return the threaded libraries of this process. Finding them takes longer than a small fit."""
    import scipy.linalg  # noqa: F401  SciPy has its own BLAS, which must be loaded to be found
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
