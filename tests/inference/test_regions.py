import numpy as np
import pandas as pd
import pytest
from scipy import stats

import frechet_additive as fa
from frechet_additive.inference import prediction_regions
from frechet_additive.responses import Responses

MODEL = fa.GlobalFrechetRegressor("euclidean")


@pytest.mark.parametrize("cv", [10, "split"])
def test_the_radius_is_the_noises_quantile(rng, cv):
    X = rng.normal(size=(6000, 3))
    regions = prediction_regions(MODEL, X, X + rng.normal(size=X.shape), X[:2], cv=cv)
    assert regions.radius == pytest.approx(stats.chi(3).ppf(0.9), rel=0.03)


@pytest.mark.parametrize("cv", [10, "split"])
def test_a_large_quiet_group_counts_as_one(rng, cv):
    groups = np.maximum(np.arange(6000) - 5000, 0)
    X, y = rng.normal(size=(6000, 1)), rng.normal(size=6000) * (groups > 0)
    regions = prediction_regions(MODEL, X, y, X[:1], groups, cv=cv)
    assert regions.radius == pytest.approx(stats.norm.ppf(0.95), rel=0.1)


def test_contains_matches_responses_by_id(rng):
    X = rng.normal(size=(100, 1))
    new = pd.DataFrame([[0.0], [50.0]], index=["low", "high"])
    regions = prediction_regions(MODEL, X, X + rng.normal(size=X.shape), new)
    assert regions.contains(Responses([[0.0], [0.0]], ["high", "low"])).tolist() == [True, False]
    with pytest.raises(ValueError, match="points of shape"):
        regions.contains(np.zeros((2, 3)))


def test_too_few_groups_for_the_level_are_refused(rng):
    X = rng.normal(size=(80, 1))
    with pytest.raises(ValueError, match="at least 9 independent rows or groups, but there are 8"):
        prediction_regions(MODEL, X, X, X, np.arange(80) % 8)
    assert prediction_regions(MODEL, X, X**2, X, np.arange(80) % 17, cv="split").radius > 0
