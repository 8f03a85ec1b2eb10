"""Side-by-side timing, and the two scikit-learn baselines."""

import time
import tracemalloc

import numpy as np
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer
from threadpoolctl import threadpool_limits


def seconds(job, budget=1.0):
    """Return the CPU seconds, on one thread, of a job's fastest run within a budget."""
    times = []
    with threadpool_limits(1):
        while len(times) < 30 and (
            sum(times) < budget or (len(times) < 2 and times[0] < 5 * budget)
        ):
            start = time.process_time()
            job()
            times.append(time.process_time() - start)
    return min(times)


def peak_bytes(job):
    """Return the most memory that a job holds at once, beyond its inputs."""
    tracemalloc.start()
    job()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def spline_baseline(X, Z):
    return make_pipeline(SplineTransformer(n_knots=10), RidgeCV(np.logspace(-6, 6, 13))).fit(X, Z)


def linear_baseline(X, Z):
    return LinearRegression().fit(X, Z).predict(X)


def print_table(header, rows):
    """Print Markdown, a row at a time."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
    print()
