"""Time and memory at the far ends of the sizes that the library is meant for.

python benchmarks/stress.py
"""

import time
import tracemalloc

import numpy as np
from scipy import stats
from threadpoolctl import threadpool_limits
from timing import print_table

import frechet_additive as fa

ESTIMATORS = fa.AdditiveFrechetRegressor, fa.GlobalFrechetRegressor, fa.LocalFrechetRegressor


def distributions(rng, n, p, levels):
    X, normal = rng.uniform(size=(n, p)), stats.norm.ppf((np.arange(levels) + 0.5) / levels)
    place = np.sin(3 * X).sum(axis=1, keepdims=True) + rng.normal(0, 0.3, (n, 1))
    return "wasserstein", X, place + np.exp(0.3 * X[:, :1] + rng.normal(0, 0.1, (n, 1))) * normal


def matrices(rng, space):
    X, factors = rng.uniform(size=(40, 2)), rng.normal(size=(40, 200, 400))
    return space, X, factors @ factors.mT * (1 + X[:, :1, None])


def cases(rng):
    """Yield a name, the number of predictions, the space, X and Y."""
    yield "A million rows, 20 levels", 100, *distributions(rng, 10**6, 3, 20)
    yield "100 predictors, 2000 rows", 100, *distributions(rng, 2000, 100, 50)
    yield "1000 levels, 1000 rows", 100, *distributions(rng, 1000, 3, 1000)
    yield "A million predictions (160 MB)", 10**6, *distributions(rng, 300, 3, 20)
    for space in ("log_cholesky", "affine"):
        yield f"40 matrices of 200 × 200, `{space}`", 3, *matrices(rng, space)


def measured(model, X, Y, X_new):
    tracemalloc.start()
    start = time.process_time()
    model.fit(X, Y).predict(X_new)
    seconds, (_, peak) = time.process_time() - start, tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return f"{seconds:.2g} s, {peak / 1e6:.0f} MB"


def rows():
    rng = np.random.default_rng(0)
    for name, count, space, X, Y in cases(rng):
        X_new = rng.uniform(size=(count, X.shape[1]))
        fa.AdditiveFrechetRegressor(space).fit(X[:8, :1], Y[:8])  # loads the compiled loops
        yield [name, *(measured(estimator(space), X, Y, X_new) for estimator in ESTIMATORS)]


if __name__ == "__main__":
    with threadpool_limits(1):
        print_table(["Input", "Additive", "Global", "Local"], rows())
