"""Large means on several cores: the same results, no threads for small ones, and a prompt stop."""

import _thread
import itertools
import signal
import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from threadpoolctl import threadpool_limits

import frechet_additive as fa
from frechet_additive import _threads
from frechet_additive.spaces import Affine, BuresWasserstein


def problem(rng, rows, count, size):
    factors = rng.normal(size=(count, size, 3 * size))
    slopes = np.outer(np.linspace(0.5, 1.5, rows), np.linspace(-1, 1, count))
    return factors @ factors.mT, 1 + slopes


def watched(kind, watch):
    """Return a space that calls ``watch`` before it takes logarithms."""

    class Watched(kind):
        def log(self, base, point):
            watch()
            return super().log(base, point)

        def log_and_hessian(self, base, points):
            watch()
            return super().log_and_hessian(base, points)

    return Watched()


@pytest.fixture
def allow(monkeypatch):
    """Set the library's own threads, on any machine. BLAS, whose rounding varies, keeps one."""
    with _threads.one_blas_thread():
        yield lambda threads: monkeypatch.setattr(_threads, "_allowances", lambda: [threads])


@pytest.mark.parametrize("kind", [Affine, BuresWasserstein])
@pytest.mark.parametrize("sizes", [(1, 120_000, 3), (60, 300, 8), (12, 140, 26)])
def test_means_do_not_depend_on_the_number_of_threads(kind, sizes, allow, rng):
    points, weights = problem(rng, *sizes)
    workers = set()
    space = watched(kind, lambda: workers.add(threading.get_ident()))
    allow(1)
    alone = fa.frechet_mean(points, space, weights)
    assert len(workers) == 1
    allow(3)
    assert_array_equal(fa.frechet_mean(points, space, weights), alone)
    assert len(workers) > 1


def test_a_small_job_starts_no_thread(allow, rng):
    points, weights = problem(rng, 100, 50, 3)
    workers = set()
    allow(3)
    fa.frechet_mean(points, watched(Affine, lambda: workers.add(threading.get_ident())), weights)
    assert workers == {threading.get_ident()}


@pytest.mark.parametrize("sizes", [(200, 600, 10), (30, 200, 26)])
def test_an_interrupt_drops_the_blocks_that_wait_and_leaves_no_thread(sizes, allow, rng):
    points, weights = problem(rng, *sizes)
    blocks, before = itertools.count(1), threading.active_count()

    def interrupt_once():
        if threading.current_thread() is not threading.main_thread():
            time.sleep(0.02)
            if next(blocks) == 1:
                _thread.interrupt_main()

    allow(2)
    with pytest.raises(KeyboardInterrupt):
        fa.frechet_mean(points, watched(Affine, interrupt_once), weights)
    assert next(blocks) < 15
    assert threading.active_count() == before


@pytest.mark.parametrize("space", ["affine", "bures_wasserstein"])
@pytest.mark.parametrize("sizes", [(1, 1100, 32), (1, 11, 113), (1, 70_000, 3)])
def test_large_means_do_not_depend_on_the_threads_of_blas(space, sizes, rng):
    points, weights = problem(rng, *sizes)
    means = []
    for threads in 1, 2:
        with threadpool_limits(threads):
            means.append(fa.frechet_mean(points, space, weights))
    assert_array_equal(*means)


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_an_interrupt_reaches_a_solver_inside_a_block_of_predictions(allow, rng):
    points, _ = problem(rng, 1, 1000, 10)
    blocks = itertools.count(1)

    def interrupt_once():
        if threading.current_thread() is not threading.main_thread():
            time.sleep(0.01)
            if next(blocks) == 1:
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    allow(1)
    model = fa.GlobalFrechetRegressor(watched(Affine, interrupt_once))
    model.fit(rng.random((1000, 1)), points)
    allow(2)
    with pytest.raises(KeyboardInterrupt):
        model.predict(rng.random((2000, 1)))
    assert next(blocks) < 15
