"""The one way in which folds, resamples and permutations are run."""

from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from functools import partial
from typing import Any

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend
from tqdm import tqdm

from .._threads import one_blas_thread

# Work is given up after this many losses of a worker with no result in between.
MOST_LOSSES = 3


def run_tasks[Item, Result](
    task: Callable[[Item], Result],
    items: Sequence[Item],
    n_jobs: int | None = None,
    label: str = "tasks",
) -> list[Result]:
    """Return ``task(item)`` for each item, in order, through joblib's active backend.

    Each task has one BLAS thread, so the result does not depend on the number of workers if every
    item carries its own seed. When a worker is lost, the unfinished items run again. After a
    second, a terminal shows a progress bar named ``label``.

    >>> run_tasks(abs, [-2, 3])
    [2, 3]
    """
    results: dict[int, Result] = {}
    losses = 0
    progress = tqdm(total=len(items), desc=label, disable=None, leave=False, delay=1)
    # The outer limit restores the caller's threads after tasks that overlap in this process.
    with progress, one_blas_thread():
        while len(results) < len(items):
            # Data travel inside the call: Dask scatters arguments, and loses them with a worker.
            calls = [
                delayed(partial(_run, task, position, item))()
                for position, item in enumerate(items)
                if position not in results
            ]
            try:
                for position, result in _parallel(n_jobs)(calls):
                    results[position], losses = result, 0
                    progress.update()
            except BrokenExecutor as error:
                losses += 1
                if losses == MOST_LOSSES:
                    raise RuntimeError(
                        f"A worker was lost {losses} times in a row while running the {label}, "
                        "perhaps for lack of memory. Lower n_jobs."
                    ) from error
    return [results[position] for position in range(len(items))]


def _parallel(n_jobs: int | None) -> Any:
    # Memory maps are read-only, and each compiled loop would be compiled again for them.
    streams = get_active_backend()[0].supports_return_generator
    return Parallel(n_jobs, return_as="generator_unordered" if streams else "list", max_nbytes=None)


def _run[Item, Result](
    task: Callable[[Item], Result], position: int, item: Item
) -> tuple[int, Result]:
    with one_blas_thread():
        return position, task(item)
