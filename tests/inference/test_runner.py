import io
import os
import sys
import time
from functools import partial

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from threadpoolctl import threadpool_limits

import frechet_additive as fa
from frechet_additive import inference
from frechet_additive.inference import run_tasks


def ending_once(marker):
    """Return a task that ends its own worker the first time that it meets item 5."""
    caller = os.getpid()

    def task(ballast, item):
        if item == 5 and os.getpid() != caller and not marker.exists():
            marker.touch()
            os._exit(1)
        return item**2 + ballast.sum()

    return partial(task, np.zeros(10_000))  # large enough for Dask to want to scatter it


def answers(n_jobs):
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(60, 2))
    y = X**2 + rng.normal(size=(60, 2))
    model = fa.AdditiveFrechetRegressor("euclidean")
    band = inference.effect_bands(model, X, y, n_resamples=600, n_jobs=n_jobs)[0]
    return [
        inference.compare(X, y, "euclidean", n_repeats=1, n_jobs=n_jobs),
        inference.term_tests(model, X, y, random_state=0, n_jobs=n_jobs),
        band.to_frame(),
        band.summarise(lambda points: points[:, 0], n_jobs=n_jobs).to_frame(),
        pd.DataFrame([inference.prediction_regions(model, X, y, X, n_jobs=n_jobs).radius]),
    ]


def assert_same(found, expected):
    for one, other in zip(found, expected, strict=True):
        pd.testing.assert_frame_equal(one, other, check_exact=True)


def test_a_lost_process_loses_no_result(tmp_path):
    assert run_tasks(ending_once(tmp_path / "ended"), range(9), 2) == [k**2 for k in range(9)]
    assert (tmp_path / "ended").exists()


def test_a_task_that_always_ends_its_worker_is_given_up():
    caller = os.getpid()
    with pytest.raises(RuntimeError, match="worker was lost 3 times"):
        run_tasks(lambda item: os.getpid() != caller and os._exit(1), range(2), 2)


def test_two_workers_give_the_results_of_one():
    assert_same(answers(2), answers(1))


def test_dask_gives_the_same_results_and_survives_a_lost_worker(tmp_path):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path,
        ) as cluster,
        distributed.Client(cluster),
        parallel_config(backend="dask"),
    ):
        assert run_tasks(ending_once(tmp_path / "ended"), range(9)) == [k**2 for k in range(9)]
        found = answers(None)
    assert (tmp_path / "ended").exists()
    assert_same(found, answers(1))


def test_a_backend_that_cannot_stream_results_works_too():
    with parallel_config(backend="multiprocessing"):
        assert run_tasks(abs, [-1, -2, 3], 2) == [1, 2, 3]


def test_an_error_in_a_task_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        run_tasks(lambda item: 1 / item, [1, 0], 2)


def test_tasks_have_one_blas_thread_and_the_caller_keeps_its_own(blas_threads):
    def threads(_):
        return set(blas_threads())

    run_tasks(abs, [0])
    with threadpool_limits(2):
        before = threads(None)
        assert run_tasks(threads, [0]) == [{1}]
        assert threads(None) == before


@pytest.mark.parametrize("terminal", [True, False])
def test_only_a_terminal_shows_progress(monkeypatch, terminal):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", screen)
    run_tasks(time.sleep, [1.05, 0], label="naps")
    assert ("naps" in screen.getvalue()) == terminal
