"""Time every job of the library beside its peers and floors, and print Markdown.

python benchmarks/speed.py [SECTION ...] [--spaces NAME ...] [--patience SECONDS] [--seed N]
"""

import argparse
import os
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
from speed_cores import cores
from speed_first import first
from speed_grid import additive, grid, real, storage
from speed_inputs import SPACES
from speed_peers import absent
from speed_targets import growth, means, targets
from threadpoolctl import threadpool_limits


def _script(name, *arguments):
    """Run a benchmark that has its own script. One that misses its target says so, and exits 1."""
    command = [sys.executable, Path(__file__).with_name(name), *arguments]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout.strip()
    print(output if "|---" in output else f"```text\n{output}\n```", end="\n\n")


def conversions(_):
    """Conversions and reading"""
    _script("responses.py")


def resampling(_):
    """Tests and bands by resampling"""
    _script("resampling_speed.py", "cost")
    _script("resampling_speed.py", "workers")


def commands(_):
    """The command line"""
    _script("command_line.py")


SECTIONS = {
    section.__name__: section
    for section in (
        *(targets, means, additive, growth, cores, first, real, grid),
        *(storage, conversions, resampling, commands),
    )
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", help=f"{', '.join(SECTIONS)}; by default all")
    parser.add_argument("--spaces", nargs="+", choices=SPACES, default=list(SPACES), metavar="NAME")
    parser.add_argument("--patience", type=float, default=120.0, help="CPU seconds for one call")
    parser.add_argument("--seed", type=int, help="by default, inputs are drawn afresh")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {', '.join(unknown)}. Choose {', '.join(SECTIONS)}.")
    seed = np.random.default_rng().integers(10**6) if options.seed is None else options.seed
    print(f"# Speed tables\n\n[Speed](speed.md) explains these tables. The seed is {seed}.\n")
    for peer, remedy in absent().items():
        print(f"{peer} is skipped, because it is not installed: {remedy}.\n")
    warnings.simplefilter("ignore")
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # for other processes
    # Once it has freed one large array, malloc keeps smaller ones. Otherwise a floor's time would
    # depend on what ran before it, and be up to twice as long.
    np.empty(3_000_000)
    for name in options.sections or SECTIONS:
        print(f"## {SECTIONS[name].__doc__} (`{name}`)\n", flush=True)
        options.rng, before = np.random.default_rng(seed), sum(os.times()[:4])
        with threadpool_limits(1):
            SECTIONS[name](options)
        print(f"This section took {sum(os.times()[:4]) - before:.0f} CPU seconds.\n", flush=True)


if __name__ == "__main__":
    main()
