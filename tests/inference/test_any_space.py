import numpy as np
import pytest

import frechet_additive as fa
from frechet_additive import inference


class Plane:
    """The Euclidean plane, through the three required methods alone."""

    batched = True

    def distance(self, a, b):
        return np.linalg.norm(a - b, axis=-1)

    def geodesic(self, a, b, t):
        return a + np.asarray(t)[..., None] * (b - a)

    def transport(self, a, b, c):
        return c + b - a


def answers(space, X, y):
    model = fa.AdditiveFrechetRegressor(space)
    return [
        inference.compare(X, y, space, cv=3, n_repeats=1).to_numpy(),
        inference.term_tests(model, X, y, random_state=0).p_value.to_numpy(),
        inference.effect_bands(model, X, y, grid=5)[0].pointwise_radius,
        inference.contrast_band(model, X, y, X[0], X[1]).radius,
        inference.prediction_regions(model, X, y, X[:1], cv=3).radius,
    ]


@pytest.fixture
def data(rng):
    X = rng.uniform(size=(90, 2))
    return X, np.sin(3 * X[:, :1]) * [1, 0.5] + 0.2 * rng.normal(size=(90, 2))


def test_three_methods_give_the_euclidean_answers(data):
    for found, expected in zip(answers(Plane(), *data), answers("euclidean", *data), strict=True):
        np.testing.assert_allclose(found, expected, rtol=0.02, atol=0.005)


@pytest.mark.parametrize(
    ("space", "entries"),
    [("affine", np.exp), ("bures_wasserstein", lambda y: (5 + y) ** 2)],
)
def test_radii_are_distances_of_the_space(data, space, entries):
    X, y = data
    # Diagonal matrices are a flat part of either space, isometric to the plane.
    found = answers(space, X, entries(y)[:, :, None] * np.eye(2))
    for one, expected in zip(found, answers("euclidean", X, y), strict=True):
        np.testing.assert_allclose(one, expected, rtol=0.05, atol=0.03)
