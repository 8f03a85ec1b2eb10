"""Spaces that give distance, geodesic and Γ, and nothing else."""

import numpy as np
import pandas as pd
import pytest

import frechet_additive as fa

NAMES = ["sphere", "log_cholesky", "wasserstein"]


class Stripped:
    batched = True

    def __init__(self, name):
        space = fa.get_space(name)
        self.distance, self.transport, self._geodesic = (
            space.distance,
            space.transport,
            space.geodesic,
        )

    def geodesic(self, a, b, t):
        assert np.all((t >= 0) & (t <= 1))
        return self._geodesic(a, b, t)


class PlainSphere:
    """Written for single points, with the arccos that loses half the digits of small angles."""

    def distance(self, a, b):
        return np.arccos(np.clip(a @ b, -1, 1))

    def geodesic(self, a, b, t):
        return self._walk(a, t * self._heading(a, b))

    def transport(self, a, b, c):
        heading = self._heading(a, b)
        return self._walk(c, heading - heading @ c / (1 + a @ c) * (a + c))

    def _heading(self, a, b):
        across = b - (a @ b) * a
        return across * self.distance(a, b) / max(np.linalg.norm(across), 1e-300)

    def _walk(self, a, heading):
        angle = np.linalg.norm(heading)
        return np.cos(angle) * a + np.sinc(angle / np.pi) * heading


class DriftingSphere(PlainSphere):
    """Its transport triples the rounding error of a length."""

    def transport(self, a, b, c):
        across = b - (a @ b) * a
        return (a @ b) * c + across - across @ c / (1 + a @ c) * (a + c)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("estimator", [fa.GlobalFrechetRegressor, fa.LocalFrechetRegressor])
def test_predictions_are_those_of_the_full_space(name, estimator, from_model):
    X, Y, _ = from_model(name, 80, strength=0.7)
    full, stripped = (estimator(space).fit(X, Y).predict(X[:6]) for space in (name, Stripped(name)))
    np.testing.assert_allclose(stripped, full, atol=1e-6)


@pytest.mark.parametrize("name", NAMES)
def test_the_additive_error_is_close_to_the_full_spaces(name, from_model):
    X, Y, truth = from_model(name, 400)
    full, stripped = (
        np.mean(
            fa.get_space(name).distance(fa.AdditiveFrechetRegressor(s).fit(X, Y).predict(X), truth)
            ** 2
        )
        for s in (name, Stripped(name))
    )
    assert stripped < 1.5 * full


@pytest.mark.parametrize("space", [PlainSphere(), DriftingSphere()])
def test_signed_means_of_single_points_are_exact(space, from_model, rng):
    _, Y, _ = from_model("sphere", 15, strength=0.5)
    weights = np.vstack([np.ones(15), rng.normal(1, 1.5, (3, 15)), np.eye(15)[:1] - 1e-9])
    expected = fa.frechet_mean(Y, "sphere", weights)
    np.testing.assert_allclose(fa.frechet_mean(Y, space, weights), expected, atol=1e-6)


def test_rounding_does_not_carry_an_additive_fit_off_the_space(from_model):
    X, Y, _ = from_model("sphere", 60, p=2, strength=0.6)
    predictions = fa.AdditiveFrechetRegressor(DriftingSphere()).fit(X, Y).predict(X)
    np.testing.assert_allclose(np.linalg.norm(predictions, axis=1), 1, atol=1e-5)


def test_a_mean_that_does_not_exist_is_refused():
    with pytest.raises(fa.NoFrechetMeanError):
        fa.frechet_mean([np.eye(2), 9 * np.eye(2)], Stripped("bures_wasserstein"), [2, -1])


@pytest.mark.parametrize(
    "estimator", [fa.AdditiveFrechetRegressor, fa.GlobalFrechetRegressor, fa.LocalFrechetRegressor]
)
def test_categorical_and_periodic_terms_work_on_single_points(estimator, rng):
    X = pd.DataFrame({"hour": rng.uniform(0, 24, 80), "site": rng.choice(["a", "b"], 80)})
    Y = np.column_stack([np.sin(X["hour"] * np.pi / 12) / 2, (X["site"] == "a") / 2, np.ones(80)])
    Y += rng.normal(0, 0.05, Y.shape)
    Y /= np.linalg.norm(Y, axis=1, keepdims=True)
    model = estimator(PlainSphere(), terms={"hour": fa.Periodic(24)}).fit(X, Y)
    assert model.score(X[:10], Y[:10]) > 0.9


def test_a_method_that_returns_nan_is_named():
    with pytest.raises(ValueError, match=r"distance gives NaN.*check_space"):
        fa.frechet_mean([[1.0], [-2.0]], "fold_change")


def test_distributions_that_shift_by_more_than_their_width_are_fitted_as_well(rng):
    X = rng.uniform(size=(120, 2))
    truth = 3 * np.sin(4 * X[:, :1]) + (1 + 0.3 * X[:, 1:]) * np.linspace(-1, 1, 30) ** 3
    Y = truth + rng.normal(0, 0.1, (120, 1))
    full, stripped = (
        np.mean((fa.AdditiveFrechetRegressor(space).fit(X, Y).predict(X) - truth) ** 2)
        for space in ("wasserstein", Stripped("wasserstein"))
    )
    assert stripped < 1.5 * full
