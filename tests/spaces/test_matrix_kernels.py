"""Loops in SIMD lanes, against LAPACK, on stacks that leave lanes spare and on awkward matrices."""

import numpy as np
import pytest

from frechet_additive.spaces import Correlation, Frobenius, Laplacian, LogCholesky, LogEuclidean
from frechet_additive.spaces._kernels.matrix_algebra import algebra_for
from frechet_additive.spaces._kernels.matrix_functions import logarithm, map_spectrum, spectrum


def awkward_matrices(rng, size):
    dense = rng.normal(size=(size, size))
    dense += dense.T
    grades, steps = np.logspace(0, -30, size), np.eye(size, k=1) + np.eye(size, k=-1)
    return np.stack(
        [
            *(unit * dense for unit in (0, 1e-200, 1, 1e200)),
            np.eye(size),
            np.ones((size, size)),
            np.eye(size) + 1e-16 * dense,
            dense * np.outer(grades, grades),
            dense * np.outer(grades, grades)[::-1, ::-1],
            dense * (np.abs(dense) > 2),
            steps,
            steps + np.diag(np.abs(np.arange(size) - size // 2)),  # Wilkinson's close pairs
            np.kron(np.eye(size), [[2, 1], [1, 2]])[:size, :size],
        ]
    )


@pytest.mark.parametrize("size", [1, 2, 3, 7, 21, 50])
def test_eigenproblems_are_solved_to_rounding(rng, size):
    matrices = awkward_matrices(rng, size)
    scales = np.abs(matrices).max(axis=(1, 2), keepdims=True) + 1e-300
    values, vectors = spectrum(matrices)
    gaps = np.sort(values) - np.linalg.eigvalsh(matrices)
    np.testing.assert_allclose(gaps / scales[:, 0], 0, atol=1e-14 * size)
    np.testing.assert_allclose(vectors.mT @ vectors - np.eye(size), 0, atol=2e-15 * size)
    rebuilt = map_spectrum(lambda values: values, matrices)
    np.testing.assert_allclose((rebuilt - matrices) / scales, 0, atol=1e-14 * size)


def test_the_logarithm_keeps_the_small_eigenvalues_of_variables_in_unlike_units(rng):
    factors = rng.normal(size=(40, 6, 30))
    covariances, units = factors @ factors.mT, np.ones((40, 6))
    units[::2] = rng.permutation(np.logspace(0, -5, 6))
    traces = np.trace(logarithm(covariances * units[:, None] * units[:, :, None]), axis1=1, axis2=2)
    expected = np.linalg.slogdet(covariances)[1] + 2 * np.log(units).sum(axis=1)
    np.testing.assert_allclose(traces, expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize("count", [1, 7, 8, 9, 17])
@pytest.mark.parametrize("space", [Frobenius(), LogCholesky(), Correlation(), Laplacian()])
def test_a_fault_is_found_in_any_lane_and_spreads_to_no_other(space, count):
    valid = 3 * np.eye(3) - 1 if isinstance(space, Laplacian) else np.eye(3)
    for row in range(count):
        points = np.tile(valid, (count, 1, 1))
        points[row, 1, 2] = points[row, 2, 1] = 2
        assert list(space.faults(points)) == [row]


@pytest.mark.parametrize("space", [LogEuclidean(), LogCholesky(), Correlation()])
def test_a_chart_refuses_what_is_not_positive_definite_or_not_square(space):
    with pytest.raises(ValueError, match="not positive definite"):
        space.to_chart(np.stack([np.eye(2), np.ones((2, 2)) - np.eye(2)]))
    with pytest.raises(ValueError, match="not square"):
        space.to_chart(np.ones((4, 2, 3)))
    with pytest.raises(ValueError, match="fill no triangle"):
        space.from_chart(np.ones(4))


@pytest.mark.parametrize("size", [1, 5, 12, 45])
@pytest.mark.parametrize("smallest", [0.3, 1e-7])
def test_the_algebra_in_lanes_agrees_with_lapack(rng, size, smallest):
    turns = np.linalg.qr(rng.normal(size=(2, 11, size, size)))[0]
    roots = np.geomspace(1, smallest, size)
    matrices, covariance = turns[0] * roots @ turns[1], np.eye(size) + 1
    algebra, _ = algebra_for(matrices)
    lower, packed = algebra.factor(covariance), algebra.pack(matrices)
    for transposed in False, True:
        factor = np.linalg.cholesky(covariance, upper=transposed)
        product = algebra.unpack(algebra.times(lower, packed, transposed))
        quotient = algebra.unpack(algebra.solve(lower, packed, transposed))
        np.testing.assert_allclose(product, factor @ matrices, atol=1e-13)
        np.testing.assert_allclose(factor @ quotient, matrices, atol=1e-13)
    vectors, values = algebra.singular(packed)
    np.testing.assert_allclose(np.sort(algebra.unpack_values(values)) / np.sort(roots), 1, 1e-8)
    root = algebra.unpack(algebra.compose(vectors, values))
    np.testing.assert_allclose(root, turns[0] * roots @ turns[0].mT, atol=1e-13)
