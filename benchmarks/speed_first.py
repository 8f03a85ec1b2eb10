"""First calls, each space in a fresh process. As a script, this is that process."""

import json
import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import print_table, timed, verdict

IMPORT_TARGET = 0.3
TIME_IMPORT = (
    "from time import process_time as now; t = now(); import frechet_additive; print(now() - t)"
)
COMPILED = "wasserstein", "sphere", "log_cholesky", "bures_wasserstein"  # one of each set of loops
JOBS = "mean", "additive", "Algorithm 1", "global", "local with choice"


def _python(*arguments, **environment):
    command = [sys.executable, *arguments]
    done = subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)
    return json.loads(done.stdout)


def first(options):
    """Import, and first calls in a fresh process"""
    from speed_grid import warm_up
    from speed_inputs import draw, point_sizes

    seconds = min(_python("-c", TIME_IMPORT) for _ in range(3))
    row = "`import frechet_additive`", seconds, IMPORT_TARGET, verdict(seconds < IMPORT_TARGET)
    print_table(["Job", "Seconds", "Under", "Result"], [row])

    def rows(folder):
        for name in options.spaces:
            warm_up(name)  # fills the cache of compiled loops
            work = draw(name, 50, 2, max(point_sizes(name)[0], 3), options.rng)
            Path(folder, "work").write_bytes(pickle.dumps((name, work.X, work.Y)))
            run = __file__, Path(folder, "work")
            times, compiling = _python(*run), ""
            if name in COMPILED:
                cold = _python(*run, NUMBA_CACHE_DIR=str(Path(folder, name)))
                compiling = 1e3 * sum(a[0] - b[0] for a, b in zip(cold, times, strict=True))
            yield name, *(f"{1e3 * one:.0f} / {1e3 * two:.1f}" for one, two in times), compiling

    print("Milliseconds of the first call / of the second, in this order in one process.\n")
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Space", *JOBS, "Compiling, once after installing"], rows(folder))


def _time_first_calls(path):
    import frechet_additive as fa

    name, X, Y = pickle.loads(Path(path).read_bytes())
    family, _, metric = name.partition("/")

    def space():
        return fa.get_space(family, metric=metric) if metric else family

    def regress(estimator, **params):
        return lambda: getattr(fa, estimator)(space(), **params).fit(X, Y).predict(X[:10])

    jobs = (
        lambda: fa.frechet_mean(Y, space()),
        regress("AdditiveFrechetRegressor"),
        regress("AdditiveFrechetRegressor", smoother="local_linear", refine=False),
        regress("GlobalFrechetRegressor"),
        regress("LocalFrechetRegressor"),
    )
    print(json.dumps([(timed(job)[0], timed(job)[0]) for job in jobs]))


if __name__ == "__main__":
    _time_first_calls(sys.argv[1])
