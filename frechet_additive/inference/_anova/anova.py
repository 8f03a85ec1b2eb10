"""Fréchet analysis of variance (Dubey and Müller 2019)."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ..._phrases import name_row, name_some
from ...estimators import ids_of
from ...geometry import resolve_geometry
from ...protocol import Array, Labels, SpaceLike
from .._arguments import check_count
from .._runner import run_tasks
from .._study import matched
from .moments import GroupMoments

BLOCK_ENTRIES = 2**20  # of the permuted samples that one task holds
# Squared distances that vary by less than this share of the pooled variance count as equal.
LEAST_VARIATION = 1e-7


@dataclass(frozen=True)
class FrechetAnova:
    """A test of equal Fréchet means and variances.

    Attributes
    ----------
    statistic : float
    p_value : float
        From the permutations or, without any, ``asymptotic_p_value``.
    asymptotic_p_value : float
        From the χ² law with ``df`` degrees of freedom. It is too small in small samples.
    df : int
    mean_contrast, variance_contrast : float
        The paper's F, which grows as the means differ, and U, which grows as the variances do.
    pooled_variance : float
    groups : DataFrame
        Each group's ``size``, Fréchet ``variance``, and ``sigma2``, the variance of its squared
        distances from its mean.
    """

    statistic: float
    p_value: float
    asymptotic_p_value: float
    df: int
    mean_contrast: float
    variance_contrast: float
    pooled_variance: float
    groups: pd.DataFrame


def frechet_anova(
    y: Any,
    groups: Any,
    space: SpaceLike,
    *,
    n_permutations: int = 999,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> FrechetAnova:
    """Test whether k groups of independent points differ in Fréchet mean or variance.

    Parameters
    ----------
    y : array of shape (n, ...), or the result of ``fa.responses``
    groups : array or Series of shape (n,)
        The group of each row, matched by id where both have ids. Each needs 3 rows or more.
    space : str or GeodesicTransportSpace
    n_permutations : int
        With 0, the p-value is the asymptotic one.
    random_state : int, Generator or None
    n_jobs : int, optional

    Examples
    --------
    >>> y = np.random.default_rng(0).normal(size=(40, 2)) + np.repeat([[0], [3]], 20, axis=0)
    >>> frechet_anova(y, ["a"] * 20 + ["b"] * 20, "euclidean").p_value
    0.001
    """
    check_count("n_permutations", n_permutations, 0)
    geometry, points = resolve_geometry(space, y, ids=ids_of(y))
    codes, names = _group_codes(groups, len(points), ids_of(y))
    sizes, df = np.bincount(codes), len(names) - 1
    moments = GroupMoments(geometry, points)
    pooled = float(moments(np.zeros_like(codes)[None])[0][0, 0])
    [variances], [sigma2] = moments(codes[None])
    even = (sigma2 <= (LEAST_VARIATION * pooled) ** 2) | (not np.ptp(points, axis=0).any())
    if even.any():
        raise ValueError(
            f"In group {name_some(names[even])} all points are equally far from their mean, so the "
            "statistic is undefined. Merge or drop such groups."
        )
    between, within, statistic = map(float, _contrasts(sizes, pooled, variances, sigma2))
    p_value = asymptotic = float(chdtrc(df, statistic))
    if n_permutations:
        rng, height = np.random.default_rng(random_state), max(BLOCK_ENTRIES // points.size, 1)
        heights = np.diff([*range(0, n_permutations, height), n_permutations])
        task = partial(_permuted_statistics, moments, codes, pooled)
        blocks = list(zip(heights, rng.spawn(len(heights)), strict=True))
        permuted = np.concatenate(run_tasks(task, blocks, n_jobs, "permutations"))
        # A tie, or a permutation whose statistic is undefined, counts against rejection.
        smaller = np.count_nonzero(permuted < statistic * (1 - 1e-6))
        p_value = (1 + n_permutations - int(smaller)) / (1 + n_permutations)
    table = pd.DataFrame({"size": sizes, "variance": variances, "sigma2": sigma2}, index=names)
    return FrechetAnova(statistic, p_value, asymptotic, df, between, within, pooled, table)


def _group_codes(groups: Any, count: int, ids: Labels) -> tuple[Array, Any]:
    """Return each response's group as a code, and the groups' sorted names."""
    labels = np.asarray(groups, dtype=object)
    if labels.shape != (count,):
        raise ValueError(
            f"groups has shape {labels.shape} but Y has {count} rows. Give one group a row."
        )
    labels = labels[matched(ids, groups, count)]
    codes, names = pd.factorize(pd.Index(labels.tolist()), sort=True)
    if codes.min() < 0:
        raise ValueError(f"{name_row('Y', codes.argmin(), ids)} has no group. Give it one.")
    if len(names) < 2:
        raise ValueError("All rows are in one group. Pass at least two groups to compare.")
    small = np.bincount(codes) < 3
    if small.any():
        raise ValueError(
            f"Group {name_some(names[small])} has fewer than 3 rows. Merge or drop such groups."
        )
    return codes, names.rename("group")


def _contrasts(
    sizes: Array, pooled: float, variances: Array, sigma2: Array
) -> tuple[Array, Array, Array]:
    """Return F, U and the statistic."""
    shares = sizes / sizes.sum()
    precisions = shares / sigma2
    total = precisions.sum(axis=-1)
    # The sum over pairs of groups in U is a weighted variance of the groups' variances.
    centre = np.vecdot(precisions, variances) / total
    scatter = np.vecdot(precisions, (variances - centre[..., None]) ** 2)
    between = pooled - variances @ shares
    return between, scatter * total, sizes.sum() * (scatter + between**2 / (sigma2 @ shares**2))


def _permuted_statistics(
    moments: GroupMoments, codes: Array, pooled: float, block: tuple[int, np.random.Generator]
) -> Array:
    count, rng = block
    variances, sigma2 = moments(rng.permuted(np.tile(codes, (count, 1)), axis=1))
    with np.errstate(divide="ignore", invalid="ignore"):
        return _contrasts(np.bincount(codes), pooled, variances, sigma2)[2]
