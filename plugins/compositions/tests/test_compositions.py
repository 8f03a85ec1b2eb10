import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import frechet_additive as fa

NAMES = ["composition", "aitchison"]
ESTIMATORS = [fa.AdditiveFrechetRegressor, fa.GlobalFrechetRegressor, fa.LocalFrechetRegressor]

rng = np.random.default_rng(0)
X = rng.uniform(-1, 1, (120, 2))
Y = softmax(X @ [[1, -1, 0, 0], [0, 0.5, -1, 0]] + 0.1 * rng.normal(size=(120, 4)), axis=1)
SPARSE = rng.multinomial(4, Y) / 4


@fa.testing.parametrize_with_laws(
    {name: (name, Y.round(4)) for name in NAMES} | {"zeros": ("composition", SPARSE)}
)
def test_the_spaces_obey_the_laws(check):
    check()


def test_distances_follow_their_formulas():
    a, b = Y[:2]
    angle = np.arccos(np.sqrt(a * b).sum())
    assert fa.get_space("composition").distance(a, b) == pytest.approx(angle)
    assert fa.get_space("aitchison").distance(a, b) == pytest.approx(2 * np.log(a / b).std())


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_every_estimator_predicts_new_rows(name, estimator):
    assert estimator(name).fit(X[:80], Y[:80]).score(X[80:], Y[80:]) > 0.9


def test_an_extrapolation_stops_at_the_edge_of_the_simplex():
    mean = fa.frechet_mean([[0.5, 0.25, 0.25], [0.0, 0.5, 0.5]], "composition", [-0.5, 1.5])
    np.testing.assert_allclose(mean, [0, 0.5, 0.5], atol=1e-9)
    assert fa.get_space("composition").project(np.array([-0.9, -0.1])).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("name", "row", "cause"),
    [
        ("composition", [60, 40], "sums to 100"),
        ("composition", [1.1, -0.1], "has the negative share -0.1 in part 1"),
        ("aitchison", [1, 0], 'has a zero share in part 1.*"composition"'),
    ],
)
def test_invalid_rows_are_named(name, row, cause):
    with pytest.raises(fa.InvalidPointError, match=rf"points\[1\] {cause}"):
        fa.frechet_mean([[0.5, 0.5], row], name)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_richer_british_households_spend_a_smaller_share_on_food(name, estimator):
    if "FRECHET_ADDITIVE_DATA" not in os.environ:
        pytest.skip("set FRECHET_ADDITIVE_DATA to the folder of real data sets")
    table = pd.read_csv(Path(os.environ["FRECHET_ADDITIVE_DATA"]) / "budget_uk" / "budget.csv")
    if name == "aitchison":
        table = table[(table > 0).all(axis=1)]
    model = estimator(name).fit(table[["totexp", "age"]], table.filter(regex="^w"))
    shares = model.predict(pd.DataFrame({"totexp": [50, 100, 180], "age": 35}))
    assert shares.min() >= 0
    np.testing.assert_allclose(shares.sum(axis=1), 1, rtol=1e-12)
    assert np.all(np.diff(shares[:, 0]) < -0.04)  # Engel's law
