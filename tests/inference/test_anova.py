"""Fréchet ANOVA against the reference case, and on other spaces."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import frechet_additive as fa

CASE = json.loads((Path(__file__).parents[1] / "reference/anova_wasserstein.json").read_bytes())


def test_the_reference_case_is_met():
    result = fa.frechet_anova(CASE["Y"], CASE["groups"], CASE["space"], n_permutations=0)
    found = vars(result) | {
        "F": result.mean_contrast,
        "U": result.variance_contrast,
        "group_variances": result.groups["variance"],
        "sigma2": result.groups["sigma2"],
    }
    for name, expected in CASE["expected"].items():
        np.testing.assert_allclose(found[name], expected, rtol=0, atol=CASE["atol"], err_msg=name)


def test_an_arc_of_the_sphere_gives_the_test_of_its_angles(rng):
    angles, groups = rng.normal(0, 0.3, 30), np.arange(30) % 3
    arc = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    curved = fa.frechet_anova(arc, groups, "sphere", n_permutations=99)
    flat = fa.frechet_anova(1e-9 * angles, groups, "euclidean", n_permutations=99)
    assert curved.statistic == pytest.approx(flat.statistic)
    assert curved.p_value == flat.p_value


@pytest.mark.parametrize(("shift", "scale"), [(2, 1), (0, 4)])
def test_a_difference_in_mean_or_in_variance_is_found(rng, shift, scale):
    y = np.vstack([rng.normal(size=(25, 3)), rng.normal(shift, scale, (25, 3))])
    assert fa.frechet_anova(y, np.arange(50) < 25, "euclidean").p_value == 0.001


def test_permutations_hold_the_level_in_small_groups(rng):
    results = [
        fa.frechet_anova(y, np.arange(18) % 3, "euclidean", n_permutations=39, random_state=rng)
        for y in rng.normal(size=(200, 18, 20))
    ]
    assert 0.04 < np.mean([result.p_value <= 0.1 for result in results]) < 0.16


@pytest.mark.parametrize("space", ["euclidean", "sphere"])
def test_many_groups_have_their_own_variances_in_bounded_memory(rng, space):
    angles, groups = rng.normal(0, 0.3, 2000), np.arange(2000) % 100
    arc = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    y = arc if space == "sphere" else angles
    found = fa.frechet_anova(y, groups, space, n_permutations=1)  # compiles
    np.testing.assert_allclose(found.groups["variance"], angles.reshape(-1, 100).var(axis=0))
    tracemalloc.start()
    fa.frechet_anova(y, groups, space, n_permutations=50)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50 * 100 * angles.nbytes  # a weight for each permutation, group and row


def test_groups_are_matched_by_id():
    ids = [f"unit {k}" for k in range(len(CASE["Y"]))]
    y, groups = pd.DataFrame(CASE["Y"], ids), pd.Series(CASE["groups"], ids)[::-1]
    result = fa.frechet_anova(y, groups, "wasserstein", n_permutations=0)
    assert result.statistic == pytest.approx(CASE["expected"]["statistic"])


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (list("aaaaaa"), "one group"),
        (list("aaaabb"), "Group b has fewer than 3"),
        (list("aaabbb"), "In group b all points are equally far"),
        (["a", None, *"abbb"], r"Y\[1\] has no group"),
        (list("ab"), "Y has 6 rows"),
    ],
)
def test_unusable_groups_are_named(groups, message):
    with pytest.raises(ValueError, match=message):
        fa.frechet_anova([0, 1, 5, 0.1, 0.1, 0.1], groups, "euclidean")
