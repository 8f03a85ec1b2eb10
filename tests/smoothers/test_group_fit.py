"""The fit with a random shift for each group, and the selection that rests on it."""

import numpy as np

import frechet_additive as fa
from frechet_additive.smoothers import Modes, Sample, Term
from frechet_additive.smoothers._splines.group_fit import GroupFits


def test_the_fit_is_generalised_least_squares(rng):
    groups = np.repeat(np.arange(12), np.arange(1, 13))
    x = rng.normal(size=78) + rng.normal(size=12)[groups]
    y = x + rng.normal(size=78) + 2 * rng.normal(size=12)[groups]
    modes = Modes(Sample((Term.of("linear", x),), x[:, None], np.full(78, 1 / 78), groups), [1])
    fit = GroupFits(modes, (y - y.mean())[:, None], np.zeros(1)).fit(np.arange(1))

    ratio = fit.discounts[0] / (1 - fit.discounts[0])  # the first group has one row
    assert 2 < ratio < 8
    precision = np.linalg.inv(np.eye(78) + ratio * (groups[:, None] == groups))
    design = np.column_stack([np.ones(78), x])
    line = np.linalg.solve(design.T @ precision @ design, design.T @ precision @ y)
    np.testing.assert_allclose(fit.residuals[:, 0], y - design @ line, atol=1e-9)


def test_selection_finds_an_effect_that_the_shifts_of_the_groups_would_hide(rng):
    groups = np.arange(200) // 10
    X = rng.normal(size=(20, 6))[groups] + rng.normal(size=(200, 6)) * [1, 1, 1, 0, 0, 0]
    y = 0.3 * X[:, [1]] + 5 * rng.normal(size=(20, 2))[groups] + rng.normal(size=(200, 2))
    model = fa.AdditiveFrechetRegressor("euclidean", select=True).fit(X, y, groups=groups)
    assert model.selected_ == [1]
