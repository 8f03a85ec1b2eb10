"""Running the laws on a space: all at once, or as one pytest case each."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..geometry import as_points, check_points, labels_of
from ..protocol import SpaceLike
from ..registry import resolve_space
from ._laws import LAWS, Law
from ._trial import Trial

TRIPLES = 16
TOLERANCES = 1e-5, 1e-3
# A distance written with arccos or with a root of traces keeps only half of its digits.
HALF_PRECISION = 2e-7


def check_space(space: SpaceLike, points: ArrayLike, *, tolerance: float | None = None) -> None:
    """Test a space's geometry, and each optional ability that it has, on triples of points.

    Parameters
    ----------
    space : str or GeodesicTransportSpace
    points : array of shape (n, ...)
        Three or more points like those of your data. The same 16 triples are drawn every time.
    tolerance : float, optional
        The largest error that passes, as a share of the mean distance between the points. By
        default 1e-5, rising to 1e-3 for points so close together that rounding matters.

    Raises
    ------
    BrokenLawError
        An ``AssertionError`` that names the first broken law and the points that break it.

    Examples
    --------
    >>> check_space("wasserstein", [[0.0, 1.0], [2.0, 5.0], [1.0, 1.5]])
    """
    trials = _prepare(space, points, tolerance)
    for law in LAWS:
        if law.binds(trials[0].space):
            _try_law(law, trials)


def parametrize_with_laws(
    cases: Mapping[str, tuple[SpaceLike, ArrayLike]], *, tolerance: float | None = None
) -> Callable[..., Any]:
    """Parametrise a pytest test over spaces and their laws, through its argument ``check``.

    Parameters
    ----------
    cases : mapping
        From a name for the test's id to a space and its points, as for ``check_space``.
    tolerance : float, optional

    Examples
    --------
    >>> @parametrize_with_laws({"plane": ("euclidean", [[0, 0], [1, 0], [0, 2]])})
    ... def test_obeys_the_law(check):
    ...     check()
    """
    import pytest

    checks = []
    for name, (space, points) in cases.items():
        trials = _prepare(space, points, tolerance)
        checks += [
            pytest.param(partial(_try_law, law, trials), id=f"{name}-{law.name}")
            for law in LAWS
            if law.binds(trials[0].space)
        ]
    return pytest.mark.parametrize("check", checks)


def _prepare(space: SpaceLike, points: ArrayLike, tolerance: float | None) -> list[Trial]:
    """Draw the triples and measure the spread."""
    stack = as_points(points, "points")
    space = resolve_space(space)
    if hasattr(space, "adapt"):
        space = resolve_space(space.adapt(stack.shape[1:], labels_of(points)))
    check_points(space, stack, "points")
    _, distinct = np.unique(stack.reshape(len(stack), -1), axis=0, return_index=True)
    if len(distinct) < 3:
        raise ValueError(f"The laws need 3 different points, but got {len(distinct)}. Pass more.")
    if tolerance is None:
        crowding = np.abs(stack).max() / np.ptp(stack, axis=0).max()
        tolerance = float(np.clip(HALF_PRECISION * crowding, *TOLERANCES))
    elif not 0 < tolerance < 1:
        raise ValueError(f"tolerance is a share of the spread: pass 0 < {tolerance=} < 1.")
    rng = np.random.default_rng(0)
    triples = [tuple(rng.choice(distinct, 3, replace=False).tolist()) for _ in range(TRIPLES)]
    trials = [Trial(space, stack, "positivity", rows, 0.0, tolerance) for rows in triples]
    spread = np.mean([abs(trial.distance(*stack[list(trial.rows[:2])])) for trial in trials])
    return [replace(trial, spread=float(spread)) for trial in trials]


def _try_law(law: Law, trials: list[Trial]) -> None:
    # A NaN is reported as a broken law; NumPy's warning about it would only get in the way.
    with np.errstate(all="ignore"):
        for trial in trials:
            law.test(replace(trial, law=law.name), *trial.points[list(trial.rows)])
