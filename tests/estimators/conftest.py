"""Data from the additive transport model (equation 7), in any space."""

import numpy as np
import pytest
from scipy import stats

import frechet_additive as fa


def draw_from_model(name, n, p=3, seed=0, strength=1.0):
    """Return X, noisy points and true points, with effects that do not commute."""
    rng, space = np.random.default_rng(seed), fa.get_space(name)
    X = rng.uniform(size=(n, p))
    shapes = strength * np.column_stack(
        [np.sin(6 * X[:, 0]), 2 * X[:, 1] - 1, np.cos(3 * X[:, -1])]
    )
    if name == "wasserstein":
        base = stats.norm.ppf((np.arange(40) + 0.5) / 40)
        directions = np.array([np.full(40, 0.5), 0.3 * base, 0.3 * np.sin(base)])
        noise = rng.normal(0, 0.2, (n, 1)) + rng.uniform(-0.2, 0.2, (n, 1)) * base
    elif name == "sphere":
        base = np.array([0.0, 0.0, 1.0])
        directions = np.array([[0.7, 0, 0], [0, 0.7, 0], [0.4, 0.4, 0]])
        noise = rng.normal(0, 0.1, (n, 3)) * [1, 1, 0]
    else:
        base = np.eye(3)
        directions = np.random.default_rng(1).normal(
            0, 0.1 if name == "bures_wasserstein" else 0.25, (3, 3, 3)
        )
        noise = rng.normal(0, 0.03, (n, 3, 3))
        directions, noise = directions + directions.mT, noise + noise.mT

    def reach(vectors):
        if name == "wasserstein":
            return base + vectors
        if hasattr(space, "exp"):
            return space.exp(base, vectors)
        return space.from_chart(vectors[:, *np.tril_indices(3)])

    truth = base
    for shape, direction in zip(shapes.T[:p], directions, strict=False):
        truth = space.transport(base, reach(np.multiply.outer(shape, direction)), truth)
    return X, space.transport(base, reach(noise), truth), truth


@pytest.fixture(scope="session")
def from_model():
    return draw_from_model
