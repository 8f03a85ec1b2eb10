"""Small models whose effects are known exactly."""

import numpy as np
import pandas as pd
import pytest

import frechet_additive as fa

ODD = r"<b>&$\frac$"


class Bare:
    """The plane, with only the three required methods."""

    def distance(self, a, b):
        return np.linalg.norm(a - b)

    def geodesic(self, a, b, t):
        return a + t * (b - a)

    def transport(self, a, b, c):
        return c + b - a


def build(kind, noise=0.0, n=120):
    """Return a fitted model, X and y. The dose and the arm each move the response linearly."""
    rng = np.random.default_rng(0)
    dose, arm = np.repeat(np.linspace(-1, 1, n // 2), 2), np.tile([-1, 1], n // 2)
    X = pd.DataFrame(
        {"dose": dose, ODD: np.where(arm > 0, "<script>$b$", "a")},
        index=[f"<i>{k}" for k in range(n)],
    )
    u, v = dose + rng.normal(0, noise, n), arm + rng.normal(0, noise, n)
    labels = None
    if kind == "wasserstein":
        y = (3 * u + v)[:, None] + 10 * (np.arange(50) + 0.5) / 50
    elif kind == "sphere":
        y = fa.responses.from_angles(355 + 20 * u + 5 * v, unit="degrees")
    elif kind == "log_cholesky":
        factors, labels = np.tile(np.eye(4), (n, 1, 1)), ["A", "B", ODD, "D"]
        factors[:, 1, 0], factors[:, 3, 2] = 0.5 * u, 0.2 * v
        y = factors @ factors.mT
    else:
        y = np.column_stack([3 * u, 4 * v])
    y = fa.responses.Responses(y, labels=labels)
    return fa.AdditiveFrechetRegressor(Bare() if kind == "bare" else kind).fit(X, y), X, y


@pytest.fixture(scope="session")
def fitted():
    return build


@pytest.fixture
def odd():
    return ODD
