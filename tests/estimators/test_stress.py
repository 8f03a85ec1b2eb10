"""Odd but legal data, interruptions, threads and a read-only install."""

import signal
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import ConvergenceWarning

import frechet_additive as fa
from frechet_additive.geometry import find_faults

ESTIMATORS = [
    fa.AdditiveFrechetRegressor,
    partial(fa.AdditiveFrechetRegressor, select=True),
    partial(fa.AdditiveFrechetRegressor, smoother="local_linear", refine=False, max_iter=3),
    fa.GlobalFrechetRegressor,
    fa.LocalFrechetRegressor,
    partial(fa.LocalFrechetRegressor, kernel="epanechnikov"),
]
COLUMNS = [
    lambda rng, n: rng.lognormal(0, 4, n),
    lambda rng, n: rng.integers(0, 3, n),
    lambda rng, n: rng.choice(list("abc"), n, p=[0.8, 0.15, 0.05]),
    lambda rng, n: 1.7e9 + rng.integers(0, 100, n),
    lambda rng, n: np.arange(n) == 0,
    lambda rng, n: 1e-12 * rng.standard_cauchy(n),
    lambda rng, n: np.append(rng.uniform(size=n - 1), 1e9),
    lambda rng, n: np.ones(n),
]
BUILT_IN = [
    entry.name for entry in fa.registry.installed() if entry.module.startswith("frechet_additive.")
]


def odd_points(name, rng, n):
    """Tiny points, in extreme units, that may be all but equal."""
    size, unit, spread = (
        rng.integers(1, 5),
        10.0 ** rng.choice([-9, 0, 9]),
        rng.choice([0, 1e-9, 0.1, 1]),
    )
    noise = spread * rng.normal(size=(n, size + 1, 2 * size + 2))
    if name == "euclidean":
        return unit * (1 + noise)
    if name == "wasserstein":
        return unit * np.sort(np.round(3 * noise[:, 0], rng.choice([0, 12])), axis=1)
    if name == "log_quantile_density":
        return unit * np.exp(noise[:, 0]).cumsum(axis=1)
    if name == "sphere":
        vectors = np.eye(size + 1)[0] + 3 * noise[:, :, 0]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    if name == "laplacian":
        edges = np.maximum(0.5 + noise[:, :, : size + 1], 0)
        edges = edges + edges.mT
        return unit * (edges.sum(axis=2)[:, :, None] * np.eye(size + 1) - edges)
    factors = np.eye(size, 2 * size + 2) + noise[:, :size]
    if name == "correlation":
        factors, unit = factors / np.linalg.norm(factors, axis=2, keepdims=True), 1
    return unit * factors @ factors.mT


@pytest.mark.parametrize("name", BUILT_IN)
def test_odd_data_give_valid_points_or_name_the_rows_without_one(name):
    answered = 0
    for seed in range(24):
        rng = np.random.default_rng(seed)
        n = rng.choice([10, 20, 60])
        X = pd.DataFrame({f"x{k}": COLUMNS[k](rng, n) for k in rng.choice(len(COLUMNS), 3)})
        weights = rng.lognormal(0, 3, n) if seed % 5 == 0 else None
        groups = np.arange(n) % rng.choice([2, 7]) if seed % 7 < 2 else None
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            model = ESTIMATORS[seed % 6](name).fit(X, odd_points(name, rng, n), weights, groups)
        try:
            answered += find_faults(model.space_, model.predict(X)) == {}
        except (fa.NoFrechetMeanError, fa.InvalidPointError) as error:
            answered += 0.5 * bool(error.rows)
    assert answered >= 22.5


@pytest.mark.parametrize("name", ["wasserstein", "sphere", "bures_wasserstein"])
@pytest.mark.parametrize("estimator", [ESTIMATORS[0], *ESTIMATORS[3:5]])
def test_threads_share_one_model(name, estimator, from_model):
    X, Y, _ = from_model(name, 80, strength=0.5)
    model, parts = estimator(name).fit(X, Y), np.array_split(X, 8)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(model.predict, parts))
    np.testing.assert_array_equal(together, [model.predict(part) for part in parts])


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs interval timers")
def test_an_interrupted_fit_leaves_the_model_as_it_was(from_model):
    X, Y, _ = from_model("wasserstein", 100)
    model, large = (
        fa.AdditiveFrechetRegressor("wasserstein").fit(X, Y),
        from_model("wasserstein", 100_000),
    )
    expected, previous = (
        model.predict(X),
        signal.signal(signal.SIGVTALRM, signal.default_int_handler),
    )
    try:
        for seconds in (0.01, 0.03, 0.06):
            signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
            with pytest.raises(KeyboardInterrupt):
                model.fit(*large[:2])
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
    np.testing.assert_array_equal(model.predict(X), expected)


def test_loops_run_where_no_cache_can_be_written():
    script = (
        "import numba.core.caching as caching; caching.CacheImpl._locator_classes.clear();"
        "import frechet_additive as fa; print(fa.frechet_mean([[0, 1], [2, 5]], 'wasserstein'))"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("[1. 3.]\n", "")
