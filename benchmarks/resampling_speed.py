"""The cost of 1000 resamples in fits, and what a second worker gains on a long job.

python benchmarks/resampling_speed.py {cost,workers}
"""

import argparse
import time
from functools import partial

import numpy as np
from calibration import Design, Matrices, draw

import frechet_additive as fa
from frechet_additive.inference import compare, effect_bands, term_tests

MODEL = fa.AdditiveFrechetRegressor("log_cholesky")


def seconds(job, clock, repeats):
    times = []
    for _ in range(repeats):
        start = clock()
        job()
        times.append(clock() - start)
    return min(times)


def cost():
    print("| Rows | Groups | Matrix | Fit, ms | term_tests, fits | effect_bands, fits |")
    print("|---|---|---|---|---|---|")
    for rows, group_size, size in (300, 1, 3), (300, 1, 10), (300, 5, 10), (3000, 1, 10):
        X, y, groups = draw(Matrices(size), Design(rows, group_size), np.random.default_rng(0))
        jobs = (
            partial(MODEL.fit, X, y, groups=groups),
            partial(term_tests, MODEL, X, y, groups, n_permutations=1000),
            partial(effect_bands, MODEL, X, y, groups, n_resamples=1000),
        )
        fit, tests, bands = (seconds(job, time.process_time, 5) for job in jobs)
        print(
            f"| {rows} | {'none' if groups is None else rows // group_size} | {size} × {size} "
            f"| {1000 * fit:.1f} | {tests / fit:.0f} | {bands / fit:.0f} |"
        )


def workers():
    X, y, _ = draw(Matrices(10), Design(3000), np.random.default_rng(0))
    jobs = {
        "term_tests, 20,000 flips": partial(term_tests, MODEL, X, y, n_permutations=20_000),
        "compare, 200 folds": partial(compare, X, y, "log_cholesky", n_repeats=40),
    }
    compare(X, y, "log_cholesky", n_jobs=2)  # starts the workers
    print("| Job | One worker, s | Two workers, s | Gain |\n|---|---|---|---|")
    for name, job in jobs.items():
        one, two = (seconds(partial(job, n_jobs=n), time.perf_counter, 2) for n in (1, 2))
        print(f"| {name} | {one:.1f} | {two:.1f} | {one / two:.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["cost", "workers"])
    {"cost": cost, "workers": workers}[parser.parse_args().part]()
