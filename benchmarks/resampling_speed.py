"""The cost of resampling and of every other answer, and what a second worker gains on a long job.

python benchmarks/resampling_speed.py {cost,workers}
"""

import argparse
import time
from functools import partial

import numpy as np
from answer_jobs import SECTIONS
from calibration import Design, Matrices, draw
from timing import peak_bytes, print_table, race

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
    resamples()
    print()
    answers()


def resamples():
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


def answers():
    header = ["Job", "Space", "n", "n / 5, ms", "n, ms", "10 n, ms", "Peak at 10 n, MB"]
    header += ["Time, 10 n ÷ n", "Memory, 10 n ÷ n", "Yardstick", "Time ÷ yardstick at 10 n"]
    print_table(header, (row for section in SECTIONS for row in rows_of(*section)))


def rows_of(space, make_jobs, rows):
    for small, usual, large in zip(*map(make_jobs, (rows // 5, rows, 10 * rows)), strict=True):
        small.run()  # loads and compiles
        *times, unit = race(small.run, usual.run, large.run, large.unit, budget=0.15, rounds=1)
        before, after = peak_bytes(usual.run), peak_bytes(large.run)
        figures = [*(1000 * x for x in times), after / 1e6, times[2] / times[1], after / before]
        yield [large.name, space, rows, *figures, large.yardstick, times[2] / unit / large.count]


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
