"""CPU time on one thread, side by side; peak memory; and Markdown tables."""

import signal
import time
import tracemalloc
from contextlib import contextmanager

MOST_ROUNDS = 20


class TooSlowError(BaseException):
    """A job ran out of time. Like an interrupt, it passes through the job's own handlers."""


@contextmanager
def limited(seconds):
    """Raise ``TooSlowError`` after so many CPU seconds, where the system has such a timer."""

    def stop(_, frame):
        if "numba" not in frame.f_code.co_filename:  # it would turn the error into a SystemError
            raise TooSlowError(f"over {seconds:g} s")

    if not hasattr(signal, "setitimer"):
        yield
        return
    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds, 0.05)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def timed(job):
    """Return a job's CPU seconds and its result."""
    start = time.thread_time()  # a running timer coarsens the process's clock, but not this one
    result = job()
    return time.thread_time() - start, result


def race(*jobs, budget=0.5, rounds=3):
    """Run jobs in turn, so that other load hits all alike, and return each one's best time."""
    laps = []
    while len(laps) < rounds or (len(laps) < MOST_ROUNDS and sum(map(sum, laps)) < budget):
        laps.append([timed(job)[0] for job in jobs])
    return [min(times) for times in zip(*laps, strict=True)]


def peak_bytes(job):
    """Return the most memory that a job holds at once, beyond its inputs."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def verdict(met):
    return "met" if met else "**miss**"


def print_table(header, rows):
    """Print Markdown, a row at a time."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = [_as_text(cell) for cell in row] + [""] * (len(header) - len(row))
        print(f"| {' | '.join(cells)} |", flush=True)
    print()


def _as_text(cell):
    if not isinstance(cell, float):
        return str(cell)
    return f"{cell:.0f}" if 100 <= cell < 1e6 else f"{cell:.3g}"
