"""Time the step from ten million samples to quantile functions, beside pandas.

    python benchmarks/responses.py

It exits with 1 if any layout is less than 5 times as fast as ``groupby().quantile``.
"""

import sys
import time
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from frechet_additive.responses import from_samples

SAMPLES, UNITS, TARGET = 10_000_000, 10_000, 5
LEVELS = (np.arange(100) + 0.5) / 100


def layouts() -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield one long table with each kind of id and each order of rows."""
    rng = np.random.default_rng(0)
    units, values = rng.integers(UNITS, size=SAMPLES), rng.lognormal(size=SAMPLES)
    names = pd.Series([f"unit-{unit:05}" for unit in range(UNITS)]).array
    for order, codes in ("sorted", np.sort(units)), ("shuffled", units):
        yield f"integer ids, {order}", pd.DataFrame({"unit": codes, "value": values})
        yield f"text ids, {order}", pd.DataFrame({"unit": names.take(codes), "value": values})
    objects = pd.Series(names.to_numpy(object)[units], dtype=object)
    yield "object ids, shuffled", pd.DataFrame({"unit": objects, "value": values})
    objects = pd.Series([f"unit-{unit:05}" for unit in units.tolist()], dtype=object)
    yield "an object each, shuffled", pd.DataFrame({"unit": objects, "value": values})


def seconds(job: Callable[[pd.DataFrame], object], table: pd.DataFrame) -> float:
    """Return the best CPU time of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        job(table)
        times.append(time.process_time() - start)
    return min(times)


def main() -> int:
    """Print both times for each layout."""
    print(f"{'layout':24} from_samples  pandas  ratio")
    ratios = []
    for name, table in layouts():
        ours = seconds(lambda rows: from_samples(rows, id="unit"), table)
        peer = seconds(lambda rows: rows.groupby("unit")["value"].quantile(LEVELS), table)
        ratios.append(peer / ours)
        print(f"{name:24} {ours:12.3f} {peer:7.3f} {ratios[-1]:6.1f}")
    return int(min(ratios) < TARGET)


if __name__ == "__main__":
    sys.exit(main())
