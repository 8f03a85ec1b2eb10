"""Elapsed time on one core and on two."""

import os
import time
from functools import partial

from speed_grid import jobs, warm_up
from speed_inputs import draw
from threadpoolctl import threadpool_limits
from timing import print_table

CASES = (
    ("wasserstein", 100_000, 5, 100, "additive fit"),
    ("wasserstein", 10_000, 5, 100, "additive fit"),
    ("wasserstein", 300, 3, 100, "additive fit"),
    ("log_cholesky", 100_000, 5, 10, "additive fit"),
    ("sphere", 300_000, 3, 3, "additive fit"),
    ("sphere", 30_000, 3, 3, "global predict"),
    ("affine", 10_000, 3, 10, "additive fit"),
    ("affine", 10_000, 3, 10, "mean"),
    ("affine", 1000, 3, 10, "global predict"),
    ("bures_wasserstein", 300, 3, 32, "mean"),
    ("bures_wasserstein", 1000, 3, 10, "local predict"),
)


def _elapsed(job, threads):
    with threadpool_limits(threads):
        start = time.perf_counter()
        job()
        return time.perf_counter() - start


def _rows(options):
    for name, n, p, size, title in CASES:
        if name in options.spaces:
            warm_up(name)
            work = draw(name, n, p, size, options.rng)
            found = jobs(work)
            found[title.replace("predict", "fit")]()
            lap = partial(_elapsed, found[title])
            one, two = map(min, zip(*((lap(1), lap(2)) for _ in range(3)), strict=True))
            yield name, title, work, 1e3 * one, 1e3 * two, one / two


def cores(options):
    """Elapsed time with one thread allowed, and with two"""
    if (os.process_cpu_count() or 1) < 2:
        print("This section was skipped: it needs two cores.\n")
        return
    print_table(["Space", "Job", "Input", "One, ms", "Two, ms", "Gain"], _rows(options))
