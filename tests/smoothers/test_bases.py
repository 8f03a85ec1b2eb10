"""Bases, designs and modes against SciPy and dense algebra."""

import numpy as np
import pytest
from scipy.interpolate import BSpline

from frechet_additive.smoothers import Design, Levels, Modes, Periodic, Sample, Spline, Term


@pytest.mark.parametrize("degree", [0, 1, 3])
def test_splines_are_scipys(degree, rng):
    basis = Spline(np.sort(rng.uniform(size=9)), degree)
    x = np.linspace(*basis.breaks[[0, -1]], 200)
    expected = BSpline.design_matrix(x, basis.knots, degree).toarray()
    np.testing.assert_allclose(Design([basis], x[:, None]).matrix().toarray(), expected, atol=1e-12)


def test_the_products_of_a_design_are_those_of_its_dense_matrix(rng):
    X = np.column_stack([rng.uniform(-2, 3, 50), rng.integers(0, 3, 50)])
    design = Design([Spline(np.linspace(0, 1, 5), 3, "wrap"), Levels(3)], X)
    dense, weights = design.matrix().toarray(), rng.uniform(size=50)
    Z, C = rng.normal(size=(50, 2)), rng.normal(size=(7, 2))
    np.testing.assert_allclose(design.gram(weights), dense.T * weights @ dense)
    np.testing.assert_allclose(design.cross(weights, Z), dense.T * weights @ Z)
    np.testing.assert_allclose(design.times(C, 1), dense[:, 4:] @ C[4:])


@pytest.mark.parametrize("kind", ["smooth", Periodic(1.0)], ids=str)
def test_modes_are_centred_orthonormal_waves_of_rising_frequency(kind):
    x = (np.arange(1000) + 0.5) / 1000
    modes = Modes(Sample((Term.of(kind, x),), x[:, None], np.full(1000, 1e-3), None), [20])
    values = modes.values(0)
    np.testing.assert_allclose(values.mean(axis=0), 0, atol=1e-9)
    np.testing.assert_allclose(values.T @ values / 1000, np.eye(values.shape[1]), atol=1e-7)
    crossings = np.count_nonzero(np.diff(np.sign(values), axis=0), axis=0)
    np.testing.assert_allclose(modes.frequencies[:10], crossings[:10], atol=1.5)
