"""How often selection keeps the 3 active predictors of 50, and at most one other, at n = 300.

python benchmarks/selection.py [--method additive|friso] [--reps 200] [--spaces NAME ...]
"""

import argparse
import time

import numpy as np
from scipy import stats
from scipy.linalg import toeplitz

import frechet_additive as fa

ROWS, PREDICTORS, ACTIVE = 300, 50, [10, 11, 30]
MIXING = np.linalg.cholesky(toeplitz(0.3 + 0.7 * 0.5 ** np.arange(PREDICTORS)))
NORMAL = stats.norm.ppf((np.arange(50) + 0.5) / 50)
STRENGTH = 0.5  # each effect's standard deviation, in those of one coordinate of the noise
GROUP_SIZES = {"independent rows": 1, "60 groups of 5": 5, "30 groups of 10": 10}


def normals(rng, group_size, columns):
    """Draw standard normal rows that share half their variance with their group."""
    shared = rng.normal(size=(ROWS // group_size, columns)).repeat(group_size, axis=0)
    return (shared + rng.normal(size=(ROWS, columns))) / np.sqrt(2)


def distributions(signal, noise):
    shift, stretch = (signal @ [[1, 0], [0, 1], [0.6, 0.8]] + noise[:, :2]).T[..., None]
    return shift + np.exp(0.25 * stretch) * NORMAL


def matrices(signal, noise):
    coordinates = 0.2 * (signal @ np.eye(6)[[0, 1, 4]] + noise)
    return fa.get_space("log_euclidean").from_chart(coordinates)


def directions(signal, noise):
    vectors = 0.25 * (signal @ [[1, 0], [0, 1], [0.6, 0.8]] + noise[:, :2])
    return fa.get_space("sphere").exp(np.eye(3)[2], np.pad(vectors, [(0, 0), (0, 1)]))


SPACES = {"wasserstein": distributions, "log_euclidean": matrices, "sphere": directions}


def draw(rng, space, group_size, curved):
    X = stats.norm.cdf(normals(rng, group_size, PREDICTORS) @ MIXING.T)
    a, b, c = X[:, ACTIVE].T
    effects = np.column_stack([np.sin(2 * np.pi * a), (b - 0.5) ** 2, c] if curved else [a, b, c])
    signal = STRENGTH * stats.zscore(effects)
    groups = np.arange(ROWS) // group_size if group_size > 1 else None
    return X, SPACES[space](signal, normals(rng, group_size, 6)), groups


def additive(X, y, space, groups):
    return fa.AdditiveFrechetRegressor(space, select=True).fit(X, y, groups=groups).selected_


def friso(X, y, space, groups):
    return fa.friso(X, y, space, groups=groups).selected


def main():
    methods = {"additive": additive, "friso": friso}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", choices=methods, default="additive")
    parser.add_argument("--reps", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--spaces", nargs="+", choices=SPACES, default=list(SPACES))
    options = parser.parse_args()
    print("| Space | Rows | Success | All three kept | Others kept, mean | Seconds |")
    print("|---|---|---|---|---|---|")
    for space in options.spaces:
        for name, size in GROUP_SIZES.items():
            found, others, start = [], [], time.process_time()
            for rep in range(options.reps):
                rng = np.random.default_rng([options.seed, size, rep])
                X, y, groups = draw(rng, space, size, curved=options.method == "additive")
                kept = set(methods[options.method](X, y, space, groups))
                found.append(kept >= set(ACTIVE))
                others.append(len(kept - set(ACTIVE)))
            success = np.mean(np.array(found) & (np.array(others) <= 1))
            print(
                f"| {space} | {name} | {success:.1%} | {np.mean(found):.1%} | "
                f"{np.mean(others):.2f} | {(time.process_time() - start) / options.reps:.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
