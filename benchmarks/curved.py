"""Errors on curved spaces, with data from the transport model and effects that do not commute.

python benchmarks/curved.py [--reps 10]
"""

import argparse

import numpy as np
from timing import print_table

import frechet_additive as fa

FITS = {
    "Default": {},
    "Tangent-space model": {"compose": False},
    "Algorithm 1": {"smoother": "local_linear", "refine": False},
}
# Algorithm 1 solves a signed mean at every node, which for matrices takes minutes beyond this.
MOST_ROWS_FOR_ALGORITHM_1 = 3000


def draw(name, n, rng):
    """Return X, noisy points and true ones: three transports of the base point, then noise."""
    space, X = fa.get_space(name), rng.uniform(size=(n, 3))
    shapes = [np.sin(2 * np.pi * X[:, 0]), 2 * X[:, 1] - 1, np.cos(np.pi * X[:, 2])]
    if name == "sphere":
        base, directions = (
            np.array([0, 0, 1.0]),
            np.array([[0.7, 0, 0], [0, 0.7, 0], [0.4, 0.4, 0]]),
        )
        noise = rng.normal(0, 0.1, (n, 3)) * [1, 1, 0]
    else:
        base, size = np.eye(3), {"affine": 0.25, "bures_wasserstein": 0.1}[name]
        directions, noise = (
            np.random.default_rng(1).normal(0, size, (3, 3, 3)),
            rng.normal(0, 0.025, (n, 3, 3)),
        )
        directions, noise = directions + directions.mT, noise + noise.mT
    truth = base
    for shape, direction in zip(shapes, directions, strict=True):
        truth = space.transport(base, space.exp(base, np.multiply.outer(shape, direction)), truth)
    return X, space.transport(base, space.exp(base, noise), truth), truth


def mean_error(name, n, params, reps):
    if not params.get("refine", True) and n > MOST_ROWS_FOR_ALGORITHM_1:
        return "not run"
    errors = []
    for rep in range(reps):
        X, Y, truth = draw(name, n, np.random.default_rng([n, rep]))
        model = fa.AdditiveFrechetRegressor(name, **params).fit(X, Y)
        errors.append(np.mean(model.space_.distance(model.predict(X), truth) ** 2))
    return 1e3 * float(np.mean(errors))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reps", type=int, default=10)
    reps = parser.parse_args().reps
    rows = (
        [f"`{name}`", n, *(mean_error(name, n, params, reps) for params in FITS.values())]
        for name in ("sphere", "affine", "bures_wasserstein")
        for n in (300, 3000, 30_000)
    )
    print_table(["Space", "n", *FITS], rows)


if __name__ == "__main__":
    main()
