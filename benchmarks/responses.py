"""Time each conversion of ``fa.responses`` beside a peer, or a floor of NumPy calls.

    python benchmarks/responses.py [FAMILY]

A peer returns the same points, and must take twice as long (pandas' quantiles: five times). A floor
does the arithmetic alone, with one check of the result where the space has one, and may be three
times as fast. FAMILY picks some rows, such as "curves". It exits with 1 if a row misses.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.covariance import ledoit_wolf
from speed_grid import FLOOR_TARGET, PEER_TARGET
from threadpoolctl import threadpool_limits
from timing import peak_bytes, print_table, verdict

from frechet_additive import responses

LEVELS = (np.arange(100) + 0.5) / 100
SAMPLES_TARGET = 5
SMALL, LARGE = 100, 10_000  # units


class Case(NamedTuple):
    """A conversion, and what it is timed against. Only a peer has a ``target``."""

    name: str
    input: str
    ours: Callable
    rival: str
    theirs: Callable
    target: float | None = None
    same: bool = True  # whether the rival's definition is ours, so that the points must agree


def ids(n):
    return pd.Series([f"unit-{unit:05}" for unit in range(n)]).array


def samples(n, rng):
    size = n * (1000 if n == LARGE else 100)
    units, values, names = rng.integers(n, size=size), rng.lognormal(size=size), ids(n)
    layouts = {
        "integer ids, sorted": lambda: np.sort(units),
        "text ids": lambda: names.take(units),
        "shared strings": lambda: pd.Series(names.to_numpy(object)[units], dtype=object),
        "a string each": lambda: pd.Series([f"unit-{k:05}" for k in units.tolist()], dtype=object),
    }
    for layout in layouts if n == LARGE else ["text ids"]:
        table = pd.DataFrame({"unit": layouts[layout](), "value": values})
        yield Case(
            f"samples, {layout}",
            f"{size:,} in {n:,} units",
            partial(responses.from_samples, table, id="unit"),
            "pandas `groupby.quantile`",
            lambda table=table: table.groupby("unit")["value"].quantile(LEVELS),
            SAMPLES_TARGET if n == LARGE else PEER_TARGET,
            same=False,
        )


def curves(n, rng):
    heights, x = rng.uniform(1, 9, (n, 50)), np.arange(51.0)
    rising, at = heights.cumsum(axis=1), np.linspace(0, 1, 50)

    def inverted(masses, edges):
        cdfs = np.pad(masses.cumsum(axis=1), [(0, 0), (1, 0)])
        return [np.interp(LEVELS * cdf[-1], cdf, edges) for cdf in cdfs]

    size = f"{n:,} × 50"
    yield Case(
        "counts",
        size,
        partial(responses.from_counts, heights, value=x[1:]),
        "NumPy weighted `quantile`",
        lambda: [np.quantile(x[1:], LEVELS, weights=w, method="inverted_cdf") for w in heights],
        PEER_TARGET,
    )
    yield Case(
        "histograms",
        size,
        partial(responses.from_histograms, heights, edges=x),
        "floor: `cumsum`, `interp`",
        partial(inverted, heights, x),
    )
    yield Case(
        "densities",
        size,
        partial(responses.from_densities, heights, grid=x[1:]),
        "floor: trapezoids, `interp`",
        lambda: inverted(heights[:, 1:] + heights[:, :-1], x[1:]),
        same=False,
    )
    yield Case(
        "quantiles",
        size,
        partial(responses.from_quantiles, rising, at=at, levels=100),
        "floor: `interp`",
        lambda: [np.interp(LEVELS, at, row) for row in rising],
    )


def definite(matrices):
    np.linalg.cholesky(matrices)
    return matrices


def series(n, rng):
    n = min(n, 1000)
    stack, size = rng.normal(size=(n, 100, 10)), f"{n:,} × 100 × 10"
    table = pd.DataFrame(stack.reshape(-1, 10), columns=list("abcdefghij"))
    table["unit"] = ids(n).repeat(100)
    yield Case(
        "time series",
        size,
        partial(responses.from_time_series, stack),
        "floor: `corrcoef`, `cholesky`",
        lambda: definite([np.corrcoef(rows.T) for rows in stack]),
    )
    yield Case(
        "time series, table",
        size,
        partial(responses.from_time_series, table, id="unit"),
        "pandas `groupby.corr`",
        lambda: table.groupby("unit").corr(),
        PEER_TARGET,
    )
    yield Case(
        "time series, shrunk",
        size,
        partial(responses.from_time_series, stack, kind="covariance", shrinkage="ledoit_wolf"),
        "scikit-learn `ledoit_wolf`",
        lambda: [ledoit_wolf(rows)[0] for rows in stack],
        PEER_TARGET,
    )


def matrices(n, rng):
    factors, size = rng.normal(size=(n, 10, 20)), f"{n:,} × 10 × 10"
    stack, (i, j) = factors @ factors.mT, np.triu_indices(10)
    wide = pd.DataFrame(stack[:, i, j], columns=[f"s_{a}_{b}" for a, b in zip(i, j, strict=True)])

    def filled():
        full = np.empty(stack.shape)
        full[:, i, j] = full[:, j, i] = wide.to_numpy()
        return definite(full)

    convert = responses.from_matrices
    yield Case(
        "matrices", size, lambda: convert(stack), "floor: `cholesky`", lambda: definite(stack)
    )
    yield Case("matrices, table", size, lambda: convert(wide), "floor: fill, `cholesky`", filled)


def laplacians(weights):
    result = -weights
    result[:, range(10), range(10)] = weights.sum(axis=2)
    return result


def networks(n, rng):
    upper, size = np.triu(rng.uniform(size=(n, 10, 10)), 1), f"{n:,} × 10 nodes"
    adjacency, (unit, i, j) = upper + upper.mT, np.nonzero(upper)
    ends = {"unit": ids(n).take(unit), "source": ids(10).take(i), "target": ids(10).take(j)}
    table = pd.DataFrame(ends | {"weight": upper[unit, i, j]})

    def added():
        units = pd.factorize(table["unit"])[0]
        nodes = pd.factorize(pd.concat([table["source"], table["target"]]))[0].reshape(2, -1)
        weights = np.zeros(upper.shape)
        np.add.at(weights, (units, *nodes), table["weight"].to_numpy())
        return laplacians(weights + weights.mT)

    yield Case(
        "edges",
        size,
        partial(responses.from_edges, table, id="unit"),
        "floor: `factorize`, `add.at`",
        added,
    )
    yield Case(
        "adjacency",
        size,
        partial(responses.from_adjacency, adjacency),
        "floor: degrees − weights",
        partial(laplacians, adjacency),
    )


def vectors(n, rng):
    n = n if n == SMALL else 100 * n
    parts, places = rng.uniform(size=(n, 3)), rng.uniform(-90, 90, (n, 2))
    angles, table = rng.uniform(0, 360, n), pd.DataFrame(parts, columns=list("abc"))

    def circle():
        radians = np.radians(angles)
        return np.column_stack([np.cos(radians), np.sin(radians)])

    def globe():
        north, east = np.radians(places).T
        across = np.cos(north)
        return np.column_stack([across * np.cos(east), across * np.sin(east), np.sin(north)])

    for form, data, rival, floor in (
        ("vectors", table, "copy, `isfinite`", lambda: np.asarray_chkfinite(np.array(table))),
        ("compositions", parts, "`sqrt` of shares", lambda: np.sqrt(parts.T / parts.sum(axis=1)).T),
        ("angles", angles, "`cos`, `sin`", circle),
        ("coordinates", places, "`cos`, `sin`", globe),
    ):
        yield Case(
            form, f"{n:,} rows", partial(responses.FORMS[form], data), f"floor: {rival}", floor
        )


def tables(n, rng):
    rows = n if n == SMALL else 30 * n
    table = pd.DataFrame(rng.normal(size=(rows, 5)).round(4), columns=list("abcde"))
    table.insert(0, "unit", ids(n).take(rng.integers(n, size=rows)))
    german = {"sep": ";", "decimal": ","}
    with tempfile.TemporaryDirectory() as folder:
        for name, write, read, options in (
            ("table.csv", table.to_csv, pd.read_csv, {}),
            ("decimal-commas.csv", table.to_csv, pd.read_csv, german),
            ("table.parquet", table.to_parquet, pd.read_parquet, {}),
            ("table.xlsx", table[:3000].to_excel, pd.read_excel, {}),
        ):
            path = Path(folder, name)
            write(path, index=False, **options)
            yield Case(
                f"reading {name}",
                f"{len(read(path, **options)):,} × 6",
                partial(responses.read_table, path),
                f"pandas `{read.__name__}`",
                partial(read, path, **options),
                PEER_TARGET,
            )


def numbers(result):
    if isinstance(result, pd.DataFrame):
        result = result.select_dtypes("number")
    return np.ravel(result)


def best_times(case):
    """Run both sides in turn. The clock is the process's, since pandas and Arrow use threads."""
    laps = []
    while len(laps) < 2 or np.sum(laps) < 0.2:
        clocks = [time.process_time()]
        for job in case.ours, case.theirs:
            job()
            clocks.append(time.process_time())
        laps.append(np.diff(clocks))
    return np.min(laps, axis=0)


def measured(case):
    """Return a row of the table."""
    result = case.ours()  # this also loads the compiled loops
    if case.same:
        np.testing.assert_allclose(numbers(result), numbers(case.theirs()), atol=1e-9)
    ours, theirs = best_times(case)
    if case.target is None:
        ratio, met = f"{ours / theirs:.1f} × the floor", ours <= FLOOR_TARGET * theirs
    else:
        ratio, met = f"{theirs / ours:.2f} × as fast", theirs >= case.target * ours
    memory = peak_bytes(case.ours) / 1e6
    return case.name, case.input, 1e3 * ours, memory, case.rival, 1e3 * theirs, ratio, verdict(met)


def main(word=""):
    threadpool_limits(1)
    rng = np.random.default_rng()
    rows = [
        measured(case)
        for family in (samples, curves, series, matrices, networks, vectors, tables)
        if word in family.__name__
        for n in (SMALL, LARGE)
        for case in family(n, rng)
    ]
    header = ["Conversion", "Input", "ms", "Peak MB", "Against", "Its ms", "Ratio", "Result"]
    print_table(header, rows)
    return int(any(row[-1] != verdict(True) for row in rows))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
