import numpy as np
import pytest

import frechet_additive as fa

rng = np.random.default_rng(0)
X = rng.uniform(size=(60, 2))
Y = np.exp(X @ [[1.0, -1.0, 0.0], [0.5, 0.0, 2.0]] + 0.05 * rng.normal(size=(60, 3)))


@fa.testing.parametrize_with_laws({"fold_change": ("fold_change", Y)})
def test_the_space_obeys_the_laws(check):
    check()


def test_the_mean_is_the_geometric_mean():
    assert fa.frechet_mean([[1.0], [100.0]], "fold_change") == pytest.approx([10.0])


@pytest.mark.parametrize(
    "estimator", [fa.AdditiveFrechetRegressor, fa.GlobalFrechetRegressor, fa.LocalFrechetRegressor]
)
def test_every_estimator_predicts_new_rows(estimator):
    assert estimator("fold_change").fit(X[:40], Y[:40]).score(X[40:], Y[40:]) > 0.9
