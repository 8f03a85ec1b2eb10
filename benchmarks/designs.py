"""The default fit against Algorithm 1 and plain penalised splines, on designs unlike the paper's.

python benchmarks/designs.py [--reps 40]
"""

import argparse

import numpy as np
from scipy import stats

import frechet_additive as fa

SIZE = 20
LEVELS = (np.arange(50) + 0.5) / 50
NORMAL = stats.norm.ppf(LEVELS)
RIVALS = {
    "default": {},
    "Algorithm 1": {"smoother": "local_linear", "refine": False},
    "plain splines": {"refine": False},
}


def predictors(rng, n):
    return stats.norm.cdf(rng.multivariate_normal(np.zeros(3), 0.4 + 0.6 * np.eye(3), n))


def gentle(X):
    return np.column_stack([np.sin(3 * X[:, 0]), X[:, 1] ** 2, np.exp(-2 * X[:, 2])])


def wiggly(X):
    return np.column_stack([np.sin(16 * X[:, 0]), np.sin(40 * X[:, 1]) / 2, X[:, 2]])


def jump(X):
    return np.column_stack([X[:, 0] > 0.4, np.abs(X[:, 1] - 0.5), X[:, 2]])


def waves(X):
    return np.hstack([np.cos(np.pi * k * X) / k for k in range(1, 8)])


def white(rng, n, size):
    return rng.normal(size=(n, size))


def correlated(rng, n, size):
    return white(rng, n, size) @ np.linalg.cholesky(0.9 ** np.abs(np.arange(size) - np.c_[:size])).T


def heavy(rng, n, size):
    return white(rng, n, size) / np.sqrt(rng.chisquare(3, (n, 1)))


def vectors(effects, strength, noise=white, size=SIZE, warp=lambda X: X):
    def draw(rng, n):
        X = predictors(rng, n)
        shapes = effects(X)
        truth = strength * shapes @ rng.normal(size=(shapes.shape[1], size))
        return "euclidean", warp(X), truth + noise(rng, n, size), truth

    return draw


def distributions(quantiles):
    def draw(rng, n):
        X = predictors(rng, n)
        truth = quantiles(*X.T[:, :, None])
        middle = truth.mean(axis=1, keepdims=True)
        shift, scale = rng.normal(0, 0.3, (n, 1)), rng.uniform(0.7, 1.3, (n, 1))
        return "wasserstein", X, middle + shift + scale * (truth - middle), truth

    return draw


def warped(a, b, c):
    """Shift, then bend the line itself, then stretch it: transports that do not commute."""
    shifted = NORMAL + np.sin(4 * a)
    return (shifted + (b - 0.5) * np.sin(1.5 * shifted)) * (0.6 + c)


DESIGNS = {
    "wiggly": vectors(wiggly, 2.0),
    "wiggly, scalar": vectors(wiggly, 4.0, size=1),
    "gentle, scalar": vectors(gentle, 3.0, size=1),
    "full rank, strong": vectors(waves, 1.0),
    "full rank, weak": vectors(waves, 0.1),
    "full rank, 3 coordinates": vectors(waves, 0.5, size=3),
    "no effect": vectors(gentle, 0.0),
    "correlated noise": vectors(gentle, 0.5, correlated),
    "heavy-tailed noise": vectors(gentle, 0.5, heavy),
    "jump": vectors(jump, 3.0),
    "skewed predictors": vectors(gentle, 2.0, warp=lambda X: np.exp(stats.norm.ppf(X))),
    "distributions: no effect": distributions(lambda a, b, c: NORMAL + 0 * a),
    "distributions: place and spread": distributions(
        lambda a, b, c: 3 * np.sin(5 * a) + c**2 + (1 + b) * NORMAL
    ),
    "distributions: composed maps": distributions(warped),
}


def errors(draw, n, reps):
    totals = np.zeros(len(RIVALS))
    for rep in range(reps):
        space, X, Y, truth = draw(np.random.default_rng([n, rep]), n)
        for k, params in enumerate(RIVALS.values()):
            model = fa.AdditiveFrechetRegressor(space, **params).fit(X, Y)
            totals[k] += np.mean(model.space_.distance(model.predict(X), truth) ** 2)
    return totals / reps


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reps", type=int, default=40)
    reps = parser.parse_args().reps
    sizes = (100, 500)
    columns = [f"÷ {name}, n = {n}" for n in sizes for name in list(RIVALS)[1:]]
    print(f"| Design | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for name, draw in DESIGNS.items():
        results = [errors(draw, n, reps) for n in sizes]
        ratios = [f"{ours / rival:.2f}" for ours, *rivals in results for rival in rivals]
        print(f"| {name} | {' | '.join(ratios)} |", flush=True)


if __name__ == "__main__":
    main()
