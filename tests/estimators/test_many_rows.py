"""Fits over many rows: the head start, and the sharing of work between cores."""

import threading

import numpy as np
import pytest
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

import frechet_additive as fa
from frechet_additive import _threads
from frechet_additive.estimators._adopt import head_start


class Watched(fa.spaces.Wasserstein):
    def __init__(self):
        super().__init__()
        self.threads = set()

    def transport(self, a, b, c):
        self.threads.add(threading.get_ident())
        return super().transport(a, b, c)


@pytest.fixture(scope="module")
def many(from_model):
    return from_model("wasserstein", 20_000)


def threads_of_a_fit(X, Y):
    space = Watched()
    fa.AdditiveFrechetRegressor(space).fit(X, Y)
    return len(space.threads)


def test_the_head_start_saves_sweeps_and_costs_no_accuracy(many, monkeypatch):
    X, Y, truth = many
    quick = fa.AdditiveFrechetRegressor("wasserstein").fit(X, Y)
    monkeypatch.setattr(head_start, "SHARE", 0)
    plain = fa.AdditiveFrechetRegressor("wasserstein").fit(X, Y)
    errors = [np.mean((model.predict(X) - truth) ** 2) for model in (quick, plain)]
    assert quick.n_iter_ < plain.n_iter_
    assert errors[0] < 1.1 * errors[1]


def test_the_order_of_many_rows_does_not_matter(many, rng):
    X, Y, _ = many
    first, second = (
        fa.AdditiveFrechetRegressor("wasserstein").fit(X[rows], Y[rows]).predict(X[:50])
        for rows in (slice(None), rng.permutation(len(X)))
    )
    np.testing.assert_allclose(first, second, atol=1e-6)


def test_a_fit_does_not_depend_on_the_number_of_threads(many, monkeypatch):
    X, Y, _ = many
    predictions = []
    with _threads.one_blas_thread():
        for threads in (1, 3):
            monkeypatch.setattr(_threads, "_allowances", lambda threads=threads: [threads])
            space = Watched()
            predictions.append(fa.AdditiveFrechetRegressor(space).fit(X, Y).predict(X))
            assert (len(space.threads) > 1) == (threads > 1)
    np.testing.assert_array_equal(*predictions)


def test_a_fit_holds_blas_to_one_thread_and_then_gives_them_back(from_model, blas_threads):
    during = set()

    class Counting(fa.spaces.Wasserstein):
        def transport(self, a, b, c):
            during.add(max(blas_threads()))
            return super().transport(a, b, c)

    with threadpool_limits(2):
        before = blas_threads()
        fa.AdditiveFrechetRegressor(Counting()).fit(*from_model("wasserstein", 100)[:2])
        assert blas_threads() == before
    assert during == {1}


def test_holds_on_blas_that_overlap_give_its_threads_back(blas_threads):
    first, second = _threads.one_blas_thread(), _threads.one_blas_thread()
    with threadpool_limits(2):
        before = blas_threads()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
        assert blas_threads() == before


def test_a_limit_on_blas_threads_holds_for_the_fit_too(many):
    with threadpool_limits(1):
        assert threads_of_a_fit(*many[:2]) == 1


def test_a_fit_in_somebody_elses_pool_starts_no_threads(many, monkeypatch):
    monkeypatch.setattr(_threads, "_allowances", lambda: [4])
    calls = [delayed(threads_of_a_fit)(*many[:2])] * 2
    assert Parallel(2, backend="threading")(calls) == [1, 1]
