"""Time Fréchet means against pyRiemann, geomstats and POT, at equal final gradient norm.

Run ``OMP_NUM_THREADS=1 python benchmarks/means.py``. Each peer gets the loosest of its own
tolerances that reaches the goal; this library runs with its defaults, input checks included.
"""

import os
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import ot
from geomstats.learning.frechet_mean import FrechetMean
from pyriemann.geometry.mean import mean_riemann, mean_wasserstein

import frechet_additive as fa

GOAL = 1e-8  # the norm of Σ w log(mean, y), on matrices whose eigenvalues are near 1
TOLERANCES = 10.0 ** -np.arange(6, 13)
TARGETS = {(1000, 10): 2, (11, 113): 2, (100_000, 3): 10}
ROWS_TARGET = 5
PYRIEMANN = {"affine": mean_riemann, "bures_wasserstein": mean_wasserstein}


def wishart(rng, count, size):
    factors = rng.normal(size=(count, size, 2 * size))
    return factors @ factors.mT / (2 * size)


def matrix_function(matrices, function):
    values, vectors = np.linalg.eigh(matrices)
    return (vectors * function(values)[..., None, :]) @ vectors.mT


def gradient_norm(space, mean, points, weights):
    """Compute the gradient norm from its definition, with none of the code being timed."""
    root, inverse = matrix_function(mean, np.sqrt), matrix_function(mean, lambda x: x**-0.5)
    if space == "affine":
        logs = matrix_function(inverse @ points @ inverse, np.log)
    else:
        logs = inverse @ matrix_function(root @ points @ root, np.sqrt) - root
    return np.linalg.norm(np.tensordot(weights, logs, 1))


def peers(space, size):
    """Map each peer's name to a function of points, one row of weights and a tolerance."""
    manifold = fa.get_space(space).make_manifold((size, size))

    def pyriemann(points, weights, tolerance):
        return PYRIEMANN[space](points, tol=tolerance, maxiter=200, sample_weight=weights)

    def geomstats(points, weights, tolerance):
        estimator = FrechetMean(manifold).set(epsilon=tolerance**2 / manifold.dim, max_iter=200)
        return estimator.fit(points, weights=weights).estimate_

    def pot(points, weights, tolerance):
        return ot.gaussian.bures_barycenter_fixpoint(points, weights, eps=tolerance)

    found = {"pyRiemann": pyriemann, "geomstats": geomstats}
    return found if space == "affine" else found | {"POT": pot}


def best_time(function, *arguments, repeats):
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        function(*arguments)
        seconds.append(time.process_time() - start)
    return min(seconds)


def time_peer(peer, space, points, rows):
    """Time a peer on all rows, with each row's tolerance chosen beforehand."""

    def loosest(weights):
        for tolerance in TOLERANCES:
            if gradient_norm(space, peer(points, weights, tolerance), points, weights) <= GOAL:
                break
        return tolerance

    jobs = [(points, weights, loosest(weights)) for weights in rows]
    return best_time(lambda: [peer(*job) for job in jobs], repeats=2)


def compare(label, space, points, rows, rivals, target):
    """Print one line of the table, and tell whether it meets the target."""
    means = fa.frechet_mean(points, space, rows)
    norm = max(gradient_norm(space, m, points, w) for m, w in zip(means, rows, strict=True))
    seconds = {name: time_peer(peer, space, points, rows) for name, peer in rivals.items()}
    ours = best_time(fa.frechet_mean, points, space, rows, repeats=5)
    ratio = min(seconds.values()) / ours
    others = ", ".join(f"{name} {value:.3f}" for name, value in seconds.items())
    print(f"| {space} | {label} | {ours:.4f} | {others} | {ratio:.1f} | {target} | {norm:.0e} |")
    return ratio >= target and norm <= GOAL


def regression_weights(x):
    """Return the weights of global and of local-linear regression at 100 points."""
    queries = np.linspace(0, 1, 100)[:, None]
    gaps = x - queries
    kernel = np.exp(-((gaps / 0.1) ** 2) / 2)
    first, second = ((kernel * gaps**power).sum(axis=1, keepdims=True) for power in (1, 2))
    tables = {
        "global": 1 + (x - x.mean()) * (queries - x.mean()) / x.var(),
        "local": kernel * (second - first * gaps),
    }
    return {name: table / table.sum(axis=1, keepdims=True) for name, table in tables.items()}


def ant_networks():
    """Return the colony's 11 networks as L⁺ + 11ᵀ/113, or None without the data."""
    folder = Path(os.environ.get("FRECHET_ADDITIVE_DATA", ""), "ants_colony1")
    if not folder.is_dir():
        return None
    adjacency = np.load(folder / "adjacency_days1to11.npz")["adjacency"].astype(float)
    return np.linalg.inv(adjacency.sum(axis=2)[..., None] * np.eye(113) - adjacency + 1 / 113)


def main():
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(0)
    print("| Space | Job | Seconds | Peers | Ratio | Target | Gradient norm |")
    print("|---|---|---|---|---|---|---|")
    met, ants = [], ant_networks()
    for space in PYRIEMANN:
        for (count, size), target in TARGETS.items():
            points, rows = wishart(rng, count, size), np.full((1, count), 1 / count)
            label = f"mean, n = {count}, m = {size}"
            met.append(compare(label, space, points, rows, peers(space, size), target))
        if ants is not None:
            rows, target = np.full((1, 11), 1 / 11), TARGETS[11, 113]
            met.append(compare("mean, ant networks", space, ants, rows, peers(space, 113), target))
        for count, size in (300, 3), (200, 10):
            x = rng.random(count)
            scales = np.exp(np.outer(x, np.linspace(-0.5, 0.5, size)))
            points = scales[:, :, None] * wishart(rng, count, size) * scales[:, None]
            rivals = {"pyRiemann": peers(space, size)["pyRiemann"]}
            for model, rows in regression_weights(x).items():
                label = f"100 {model} rows, n = {count}, m = {size}"
                met.append(compare(label, space, points, rows, rivals, ROWS_TARGET))
    if ants is None:
        print("The ant networks were skipped: set FRECHET_ADDITIVE_DATA.")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
