"""The simulations of Song and Müller's ADOPT paper, section 5."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from scipy.interpolate import CubicSpline

from ..protocol import Array
from ..responses import Responses

type Case = Literal["I", "II"]
type Protocol = Literal["published", "text"]

LATENT_CORRELATION = np.array([[1.0, 0.5, 0.3], [0.5, 1.0, 0.5], [0.3, 0.5, 1.0]])
MATRIX_NOISE = 0.01
BLOCK = 2000  # rows whose splines are held at once
POPULATION = np.tile((np.arange(2000)[:, None] + 0.5) / 2000, 3)  # each predictor is uniform


@dataclass(frozen=True)
class Simulation:
    """One simulated sample.

    Attributes
    ----------
    X : array of shape (n, 3)
    y : Responses
    truth : array shaped like y
        The responses without their noise.
    truth_at : callable
        The noise-free responses at any predictors (k, 3) in the unit cube.
    """

    X: Array
    y: Responses
    truth: Array
    truth_at: Callable[[ArrayLike], Array]


def simulate_distributions(
    n: int,
    case: Case = "I",
    *,
    n_levels: int = 201,
    protocol: Protocol = "published",
    random_state: Any = None,
) -> Simulation:
    """Draw the quantile functions of Table 1: three transports of the uniform law, then noise.

    Parameters
    ----------
    n : int
    case : {"I", "II"}
        Transports between beta distributions, or between normal ones.
    n_levels : int
        The number of levels, evenly spaced from 0 to 1.
    protocol : {"published", "text"}
        The published figures centre each term at its sample Fréchet mean. The paper's text
        centres it at the population's.
    random_state : int, Generator or None

    Examples
    --------
    >>> sample = simulate_distributions(50, "II", random_state=0)
    >>> sample.y.shape, sample.truth_at([[0.5, 0.5, 0.5]]).shape
    ((50, 201), (1, 201))
    """
    rng = np.random.default_rng(random_state)
    X, reference = _draw_predictors(n, case, protocol, rng)
    levels = np.linspace(0, 1, n_levels)
    centres = _quantile_terms(reference, case, levels).mean(axis=1)

    def transported(block: Array) -> Array:
        quantiles = np.broadcast_to(levels, (len(block), n_levels))
        for centre, term in zip(centres, _quantile_terms(block, case, levels), strict=True):
            quantiles = _push_forward(centre, term, quantiles)
        return np.maximum.accumulate(quantiles, axis=1)

    def truth_at(points: ArrayLike) -> Array:
        rows = _in_unit_cube(points)
        return np.vstack([transported(rows[k : k + BLOCK]) for k in range(0, len(rows), BLOCK)])

    truth = truth_at(X)
    noisy = truth + rng.uniform(-1, 1, (n, 1)) * np.sin(2 * np.pi * truth) / (2 * np.pi)
    y = Responses(np.maximum.accumulate(noisy, axis=1), labels=levels, space="wasserstein")
    return Simulation(X, y, truth, truth_at)


def simulate_matrices(
    n: int,
    case: Case = "I",
    size: int = 10,
    *,
    protocol: Protocol = "published",
    random_state: Any = None,
) -> Simulation:
    """Draw the positive definite matrices of Table 2, additive in the log-Cholesky chart.

    Parameters
    ----------
    n : int
    case : {"I", "II"}
        Cholesky factors that are linear in each predictor, or curved.
    size : int
        The number of rows of each matrix.
    protocol : {"published", "text"}
        The published figures centre each term at its sample Fréchet mean, add noise to the
        log-diagonal too, and let the third factor of case II decay as exp(−|k − l| / 6). The
        text has the population's mean, noise below the diagonal only, and exp(−|k − l| / 4).
    random_state : int, Generator or None

    Examples
    --------
    >>> simulate_matrices(50, "I", size=4, random_state=0).y.shape
    (50, 4, 4)
    """
    rng = np.random.default_rng(random_state)
    X, reference = _draw_predictors(n, case, protocol, rng)
    published = protocol == "published"
    decays = np.array([2, 3, 4] if case == "I" else [2, 4, 6 if published else 4])
    lags = np.arange(size)[:, None] - np.arange(size)
    patterns = np.tril(np.exp(-np.abs(lags) / decays[:, None, None]), -1)
    centre = _factor_heights(reference, case)

    def chart_at(points: ArrayLike) -> Array:
        heights = _factor_heights(_in_unit_cube(points), case)
        below = np.tensordot(heights - centre.mean(axis=0), patterns, 1)
        diagonal = (np.log(heights) - np.log(centre).mean(axis=0)).sum(axis=1)
        return np.asarray(below + diagonal[:, None, None] * np.eye(size))

    chart = chart_at(X)
    noise = np.tril(rng.normal(0, MATRIX_NOISE, chart.shape), 0 if published else -1)
    y = Responses(_from_chart(chart + noise), space="log_cholesky")
    return Simulation(X, y, _from_chart(chart), lambda points: _from_chart(chart_at(points)))


def _draw_predictors(
    n: int, case: str, protocol: str, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return correlated uniform predictors, and the rows over which the terms are centred."""
    if n < 1 or case not in ("I", "II") or protocol not in ("published", "text"):
        raise ValueError(
            f"There is no simulation with n={n}, case={case!r} and protocol={protocol!r}. Pass a "
            'positive n, the case "I" or "II", and the protocol "published" or "text".'
        )
    X = special.ndtr(rng.multivariate_normal(np.zeros(3), LATENT_CORRELATION, n))
    return X, X if protocol == "published" else POPULATION


def _in_unit_cube(points: ArrayLike) -> Array:
    rows = np.asarray(points, dtype=float)
    if rows.ndim != 2 or rows.shape[1] != 3 or not np.all((rows >= 0) & (rows <= 1)):
        raise ValueError("The truth is defined on the unit cube. Pass rows (k, 3) within [0, 1].")
    return rows


def _quantile_terms(X: Array, case: str, levels: Array) -> Array:
    """Return the quantile functions g_j(x_j), of shape (3, n, levels)."""
    first, second, third = X.T[..., None]
    if case == "II":
        means = np.stack([first, second**2, np.exp(-third)])
        return np.asarray(means + special.ndtri(np.clip(levels, 0.001, 0.999)))
    shape = (1 + third) / 2
    return np.stack(
        [
            levels ** (1 / (1 + 2 * first)),  # Beta(1 + 2x, 1)
            1 - (1 - levels) ** (1 / (2 + 3 * second)),  # Beta(1, 2 + 3x)
            special.betaincinv(shape, shape, levels),
        ]
    )


def _push_forward(source: Array, targets: Array, quantiles: Array) -> Array:
    """Apply to each row the natural cubic spline that maps ``source`` to the row's target."""
    coefficients = CubicSpline(source, targets.T, bc_type="natural").c
    pieces = np.clip(np.searchsorted(source, quantiles, "right") - 1, 0, len(source) - 2)
    own = coefficients[:, pieces, np.arange(len(targets))[:, None]]
    return np.asarray(np.polyval(own, quantiles - source[pieces]))


def _factor_heights(X: Array, case: str) -> Array:
    """Return the diagonal entry of each term's Cholesky factor, of shape (n, 3)."""
    if case == "I":
        return np.asarray((X + 1) / [2, 4, 8])
    first, second, third = X.T
    return np.column_stack([np.sin((first + 1) * np.pi / 4), (second**2 + 1) / 2, np.exp(-third)])


def _from_chart(chart: Array) -> Array:
    factors = np.where(np.eye(chart.shape[-1], dtype=bool), np.exp(chart), chart)
    return np.asarray(factors @ factors.mT)
