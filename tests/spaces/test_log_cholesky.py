"""The log-Cholesky chart, and which matrices count as positive definite."""

import numpy as np
import pytest

import frechet_additive as fa

SPACE = fa.get_space("log_cholesky")


def test_the_distance_takes_the_logarithm_of_the_factors_diagonal():
    factor = np.array([[np.e, 0], [2, 1]])
    assert SPACE.distance(np.eye(2), factor @ factor.T) == pytest.approx(np.sqrt(5))


def test_a_sound_factor_is_valid_at_any_condition_number():
    factor = np.eye(22) - np.tril(np.ones((22, 22)), -1)
    assert np.linalg.cond(factor @ factor.T) > 1e13
    assert SPACE.faults((factor @ factor.T)[None]) == {}


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[1, 0.5], [0, 1]], "is not symmetric"),
        ([[1, 2], [2, 1]], "is not positive definite: its smallest eigenvalue is -1"),
        ([[1, 1], [1, 1 + 1e-14]], "is singular.*rank 1 of 2"),
    ],
)
def test_an_invalid_matrix_is_named(matrix, message):
    with pytest.raises(fa.InvalidPointError, match=rf"points\[1\] {message}"):
        fa.frechet_mean(1e-9 * np.array([np.eye(2), matrix]), SPACE)
