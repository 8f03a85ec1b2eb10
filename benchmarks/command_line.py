"""Time whole commands on the bundled flight delays: python benchmarks/command_line.py."""

import resource
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import frechet_additive as fa

REPEATS = 5
PROGRAM = "-m frechet_additive"
COMMANDS = {
    "--help": f"{PROGRAM} --help",
    "spaces": f"{PROGRAM} spaces",
    "fit": f"{PROGRAM} fit --predictors days.csv --responses quantiles.csv --as quantiles "
    "--id unit --terms temp,humid,precip,weekday,day_of_year:periodic=365 --groups date --out m",
    "predict, 3 rows": f"{PROGRAM} predict m new_days.csv",
    "predict, 1,092 rows": f"{PROGRAM} predict m days.csv",
    "importing its libraries": "-c 'import numba, pandas, sklearn.base'",
}


def seconds(arguments: str, folder: str) -> tuple[float, float]:
    """Return the CPU time and the elapsed time of one run of Python."""

    def clocks() -> tuple[float, float]:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime, time.perf_counter()

    start = clocks()
    line = [sys.executable, *shlex.split(arguments)]
    subprocess.run(line, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    end = clocks()
    return end[0] - start[0], end[1] - start[1]


def main() -> None:
    X, y, _ = fa.datasets.load_flight_delays()
    with tempfile.TemporaryDirectory() as folder:
        X.to_csv(Path(folder, "days.csv"))
        X[:3].to_csv(Path(folder, "new_days.csv"))
        quantiles = pd.DataFrame(y.points, X.index, [f"q{level}" for level in y.labels])
        quantiles.to_csv(Path(folder, "quantiles.csv"))
        print("| Command | CPU | Elapsed |\n|---|---|---|")
        for name, arguments in COMMANDS.items():
            cpu, elapsed = zip(*(seconds(arguments, folder) for _ in range(REPEATS)), strict=True)
            print(f"| {name} | {min(cpu):.2f} | {min(elapsed):.2f} |")


if __name__ == "__main__":
    main()
