"""The linear-time Algorithm 1 against a literal, quadratic transcription of the paper."""

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

import frechet_additive as fa
from frechet_additive.estimators._adopt.node_means import NodeMeans

PAPER = {"smoother": "local_linear", "refine": False}


def local_linear_weights(x, at, bandwidth):
    """Equation 3."""
    gaps = x - at[:, None]
    kernel = np.exp(-((gaps / bandwidth) ** 2) / 2)
    u0, u1, u2 = (np.mean(kernel * gaps**power, axis=1, keepdims=True) for power in range(3))
    return kernel * (u2 - u1 * gaps) / (u0 * u2 - u1**2)


def literal_algorithm_1(space, X, Y, bandwidth, X_new):
    """Return the fit at the rows of X, then at those of X_new."""
    n, p = X.shape
    everywhere = np.vstack([X, X_new])
    mu = fa.frechet_mean(Y, space)
    centre, g = [mu] * p, [np.repeat(mu[None], len(everywhere), axis=0)] * p
    fitted = g[0]
    for _ in range(200):
        for j in range(p):
            residual = mu
            for k in range(j - 1, -1, -1):
                residual = space.transport(g[k][:n], centre[k], residual)
            residual = space.transport(mu, Y, residual)
            for k in range(p - 1, j, -1):
                residual = space.transport(g[k][:n], centre[k], residual)
            weights = local_linear_weights(X[:, j], everywhere[:, j], bandwidth)
            g[j] = fa.frechet_mean(residual, space, weights)
            centre[j] = fa.frechet_mean(g[j][:n], space)
        previous, fitted = fitted, mu
        for j in range(p):
            fitted = space.transport(centre[j], g[j], fitted)
        if np.mean(space.distance(fitted, previous) ** 2) < 1e-12:
            return fitted
    raise AssertionError("the transcription did not converge")


@pytest.mark.parametrize("bandwidth", [0.06, 0.3])
@pytest.mark.parametrize("name", ["wasserstein", "log_cholesky", "sphere"])
def test_it_matches_the_literal_transcription(name, bandwidth, from_model, rng):
    X, Y, _ = from_model(name, 120, strength=0.7)
    space, X_new = fa.get_space(name), rng.uniform(0.1, 0.9, (20, 3))
    expected = literal_algorithm_1(space, X, Y, bandwidth, X_new)
    model = fa.AdditiveFrechetRegressor(name, bandwidth=bandwidth, **PAPER).fit(X, Y)
    spread = np.sqrt(np.mean(space.distance(fa.frechet_mean(Y, space), Y) ** 2))
    assert space.distance(model.predict(np.vstack([X, X_new])), expected).max() < 1e-3 * spread


def test_cross_validation_gives_the_wigglier_effect_the_smaller_bandwidth(rng):
    X = rng.uniform(size=(400, 2))
    y = np.sin(20 * X[:, 0]) + X[:, 1] + rng.normal(0, 0.2, 400)
    wiggly, straight = fa.AdditiveFrechetRegressor("euclidean", **PAPER).fit(X, y).bandwidth_
    assert wiggly < 0.04 < 0.1 < straight


def test_in_a_flat_space_the_joint_solution_is_where_the_sweeps_end(rng):
    X = rng.uniform(size=(150, 3))
    Y = (10 + np.sin(4 * X).sum(axis=1) + rng.normal(0, 0.3, 150))[:, None, None]
    # Only the constrained space sweeps, and so far from zero its projection does nothing.
    swept, joint = (
        fa.AdditiveFrechetRegressor(space, bandwidth=0.1, tol=1e-20, **PAPER).fit(X, Y)
        for space in ("frobenius", "euclidean")
    )
    assert swept.n_iter_ > joint.n_iter_ == 1
    np.testing.assert_allclose(swept.predict(X), joint.predict(X), atol=1e-6)


@pytest.mark.parametrize("name", ["affine", "bures_wasserstein"])
def test_it_matches_the_literal_transcription_where_curvature_matters(name, rng):
    X, factors = rng.uniform(size=(40, 2)), rng.normal(size=(40, 2, 4))
    factors *= np.exp(np.sin(3 * X))[:, :, None]
    Y, space = factors @ factors.mT, fa.get_space(name)
    expected = literal_algorithm_1(space, X, Y, 0.3, X[:0])
    model = fa.AdditiveFrechetRegressor(name, bandwidth=0.3, **PAPER).fit(X, Y)
    spread = np.sqrt(np.mean(space.distance(fa.frechet_mean(Y, space), Y) ** 2))
    assert space.distance(model.predict(X), expected).max() < 1e-3 * spread


def test_a_fit_that_is_cut_short_says_so(from_model):
    X, Y, _ = from_model("wasserstein", 100)
    with pytest.warns(ConvergenceWarning, match="max_iter") as caught:
        model = fa.AdditiveFrechetRegressor("wasserstein", max_iter=2, **PAPER).fit(X, Y)
    assert caught[0].filename == __file__
    assert not model.converged_
    assert len(model.history_) == 2


def test_a_node_without_a_signed_mean_takes_the_local_average():
    x = np.linspace(0, 1, 40)
    Y = (np.maximum(3 - 4 * x, 0.01) ** 2)[:, None, None] * np.eye(2)
    with pytest.raises(fa.NoFrechetMeanError):
        fa.frechet_mean(Y, "bures_wasserstein", local_linear_weights(x, x[-1:], 0.3))
    model = fa.AdditiveFrechetRegressor("bures_wasserstein", bandwidth=0.3, **PAPER).fit(
        x[:, None], Y
    )
    roots = np.sqrt(model.predict(x[:, None])[:, 0, 0])
    assert np.abs(roots - np.sqrt(Y[:, 0, 0])).max() < 0.35


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("refine", [False, True])
def test_a_row_that_is_isolated_in_two_predictors_gets_no_runaway_effects(refine, rng):
    X = np.vstack([rng.uniform(size=(200, 2)), [1.43, 1.4]])
    y = X.sum(axis=1) + rng.normal(0, 0.3, 201)
    model = fa.AdditiveFrechetRegressor("euclidean", None, "local_linear", 0.07, refine).fit(X, y)
    assert (
        np.abs(model.predict([[1.43, 0.5], [0.5, 1.4], [1.43, 1.4]]) - [1.93, 1.9, 2.83]).max() < 2
    )


@pytest.mark.parametrize("name", ["sphere", "affine", "bures_wasserstein"])
def test_carrying_offsets_between_sweeps_ends_at_the_exact_means(name, from_model, monkeypatch):
    X, Y, _ = from_model(name, 80)
    model = fa.AdditiveFrechetRegressor(name, bandwidth=0.15, **PAPER)
    carried = model.fit(X, Y).predict(X)
    always = property(lambda _: 1e30, lambda _, value: None)
    monkeypatch.setattr(NodeMeans, "sensitivity", always, raising=False)
    distance = model.space_.distance
    spread = np.sqrt(np.mean(distance(fa.frechet_mean(Y, name), Y) ** 2))
    assert distance(carried, model.fit(X, Y).predict(X)).max() < 3e-4 * spread


def test_responses_without_noise_get_a_bandwidth_finer_than_the_coarse_grid(rng):
    x = rng.uniform(size=(300, 1))
    model = fa.AdditiveFrechetRegressor("euclidean", **PAPER).fit(x, np.sin(9 * x))
    assert model.bandwidth_[0] < 0.012
