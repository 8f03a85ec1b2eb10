"""How rows are split into folds, which never part a group."""

from typing import Any, NamedTuple

import numpy as np

from ...protocol import Array
from .._study import Study
from .._units import count_units


class Fold(NamedTuple):
    """The rows of a study that train a model, and those that test it."""

    train: Array
    test: Array


def random_folds(units: Array, count: int, rng: np.random.Generator) -> list[Fold]:
    """Deal whole units into ``count`` folds."""
    total = count_units(units)
    if count > total:
        raise ValueError(
            f"cv is {count}, but there are only {total} independent rows or groups. "
            f"Use cv={total} or less."
        )
    dealt = rng.permutation(total)[units] % count
    return [Fold(np.flatnonzero(dealt != k), np.flatnonzero(dealt == k)) for k in range(count)]


def given_folds(study: Study, splits: Any) -> list[Fold]:
    """Translate a splitter's positions into rows of the study."""
    folds = [
        Fold(*(np.flatnonzero(np.isin(study.positions, rows)) for rows in split))
        for split in splits
    ]
    units = study.training.sample.units
    if any(np.isin(units[fold.test], units[fold.train]).any() for fold in folds):
        raise ValueError(
            "cv puts rows of one group on both sides of a split, which flatters flexible models. "
            "Pass a number of folds, or a splitter such as GroupKFold."
        )
    return [fold for fold in folds if len(fold.test)]


def by_row(folds: list[Fold], results: list[Array]) -> Array:
    """Put results (test rows, ...) of folds that test each row once in the order of the rows."""
    return np.concatenate(results)[np.argsort(np.concatenate([fold.test for fold in folds]))]
