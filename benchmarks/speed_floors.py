"""Floors: the NumPy and LAPACK calls that a job cannot avoid, with no code of the library.

A floor is a sum of steps. The steps do a job's arithmetic on arrays of its shapes; they do not
iterate, project or choose, so they do not give its answer.
"""

from functools import cache

import numpy as np
from scipy.interpolate import BSpline
from timing import race

CURVED = ("sphere", "affine", "bures_wasserstein", "laplacian/bures_wasserstein")
MAY_BE_SINGULAR = ("frobenius", "power", "correlation/frobenius", "laplacian/bures_wasserstein")
KNOTS = np.r_[[0] * 3, np.linspace(0, 1, 10), [1] * 3]
NODES = 20  # at which Algorithm 1 takes each term's means
BANDWIDTHS = 5  # that a choice compares
HELD_OUT, NEIGHBOURS = 500, 1000  # the most rows that it uses


def matrix_function(matrices, function):
    values, vectors = np.linalg.eigh(matrices)
    return (vectors * function(values)[..., None, :]) @ vectors.mT


def global_weights(X, queries):
    centred = X - X.mean(axis=0)
    return 1 / len(X) + (queries - X.mean(axis=0)) @ np.linalg.solve(centred.T @ centred, centred.T)


def local_weights(X, queries, bandwidth):
    rows, at = (np.c_[np.ones(len(x)), (x - X.mean(axis=0)) / bandwidth] for x in (X, queries))
    exponents = at @ rows.T - np.vecdot(rows, rows) / 2
    kernel = np.exp(exponents - exponents.max(axis=1, keepdims=True))
    moments = np.stack([kernel @ (rows * column[:, None]) for column in rows.T], axis=1)
    moments += 1e-13 * moments[:, :1, :1] * np.eye(rows.shape[1])
    return kernel * (np.linalg.solve(moments, at[..., None])[..., 0] @ rows.T)


def check(name, Y):
    """Look once at each condition on a point."""
    np.isfinite(Y).all()
    if name == "sphere":
        np.abs(np.vecdot(Y, Y) - 1).max()
    elif name in ("wasserstein", "log_quantile_density"):
        (Y[:, 1:] >= Y[:, :-1]).all()
    elif Y.ndim == 3:
        (Y.mT == Y).all()
        if name.startswith("laplacian"):
            Y.sum(axis=2), (Y > 0).sum()
        if name in MAY_BE_SINGULAR:
            np.linalg.cholesky(Y + 1e-6 * Y[0, 0, 0] * np.eye(Y.shape[1]))
        elif name != "laplacian":
            np.linalg.cholesky(Y)


def chart(name, Y):
    """Take points to coordinates, or back: a chart, or a logarithm at one base point."""
    if name == "log_quantile_density":
        np.log(np.diff(Y))
    elif name == "log_cholesky":
        np.linalg.cholesky(Y)
    elif name in ("log_euclidean", "power", "correlation"):
        matrix_function(Y, np.abs)
    elif name == "sphere":
        cosines = np.clip(Y @ Y[0], -1, 1)[:, None]
        (Y - cosines * Y[0]) / np.sinc(np.arccos(cosines) / np.pi)
    elif name in CURVED:
        matrix_function(Y[0] @ Y @ Y[0], np.abs)


def floors(work):
    """Return a function from a job's name to the seconds of its floor."""
    name, X, Y, queries = work.name, work.X, work.Y, work.queries
    (n, p), q, curved = X.shape, len(queries), name in CURVED
    Z = Y.reshape(n, -1)
    if Y.ndim == 3:
        Z = np.ascontiguousarray(Y[:, *np.tril_indices(Y.shape[1])])
    predicted = Y[np.arange(q) % n]
    coefficients = np.ones((p * (len(KNOTS) - 4), Z.shape[1]))
    ramp, lowest, span = np.arange(float(Z.size)), X.min(axis=0), np.ptp(X, axis=0)

    def basis(x):
        unit = np.clip((x - lowest) / span, 0, 1)
        return np.hstack([BSpline.design_matrix(u, KNOTS, 3).toarray() for u in unit.T])

    def regress(B):
        return np.linalg.eigh(B.T @ B), B.T @ Z

    def smooth(X, at, bandwidth):
        return local_weights(X, at, bandwidth) @ Z[: len(X)]

    steps = {
        "check": lambda: check(name, Y),
        "chart": lambda: chart(name, Y),
        "move": lambda: np.interp(ramp + 0.5, ramp, ramp) if Y.ndim == 2 else chart(name, Y),
        "answer": lambda: (chart(name, predicted), check(name, predicted)),
        "average": lambda: Z.mean(axis=0),
        "copy": lambda: (X.copy(), Z.copy()),
        "line": lambda: regress(np.c_[np.ones(n), X]),
        "on line": lambda: queries @ coefficients[:p],
        "splines": lambda: regress(basis(X)),
        "on splines": lambda: basis(queries) @ coefficients,
        "nodes": lambda: smooth(X[:, :1], queries[:NODES, :1], work.bandwidth[0]),
        "kernel": lambda: smooth(X, queries, work.bandwidth),
        "held out": lambda: smooth(X[:NEIGHBOURS], X[:HELD_OUT], work.bandwidth),
    }
    if curved:
        steps["move"] = steps["chart"]
    # A curved mean takes two passes over the points: one to step, one to see that it has arrived.
    start = {"check": 1, "chart": 2 if curved else 1}
    stored = {"check": 1, "chart": not curved}
    composes = curved or name == "wasserstein"
    sweep = composes * (1 + curved) * p
    at_queries = {"answer": 1, "move": curved * (1 + q)}
    recipes = {
        "mean": start | {"average": 1},
        "additive fit": start | {"splines": 1, "move": sweep + composes},
        "additive predict": {"on splines": 1, "answer": 1, "move": sweep * q / n},
        "Algorithm 1 fit": start
        | {"nodes": (BANDWIDTHS + 2) * p, "move": 2 * p * (composes * p + curved * NODES)},
        "global fit": stored | {"line": 1},
        "global predict": at_queries | {"on line": 1},
        "local fit": stored | {"copy": 1},
        "local predict": at_queries | {"kernel": 1},
        "local fit with choice": start | {"held out": BANDWIDTHS},
    }
    recipes["Algorithm 1 predict"] = recipes["additive predict"]

    @cache
    def seconds(step):
        return race(steps[step], budget=0.01, rounds=2)[0]

    return lambda job: sum(count * seconds(step) for step, count in recipes[job].items() if count)
