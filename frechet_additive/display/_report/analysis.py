"""The numbers behind a report."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...estimators import (
    AdditiveFrechetRegressor,
    GlobalFrechetRegressor,
    LocalFrechetRegressor,
    Table,
    Training,
)
from ...inference import (
    Band,
    Diagnostics,
    compare,
    diagnose,
    effect_bands,
    may_bend,
    term_importance,
    term_tests,
)
from ...smoothers import Sample

FOLDS = 5
# Bands keep every resample of every number on their grid, so large points get a coarser one.
FINEST_GRID, COARSEST_GRID = 60, 10
BAND_NUMBERS, MOST_BAND_NUMBERS = 20_000_000, 200_000_000
SIGNIFICANCE = 0.05


@dataclass
class Analysis:
    """A model fitted to the data, and all that can be said of it.

    A part that does not apply to the model is None. So is one that these data do not allow, and
    ``failures`` then holds the reason under the part's name.
    """

    model: Any
    sample: Sample
    comparison: pd.DataFrame | None = None
    importance: pd.DataFrame | None = None
    diagnostics: Diagnostics | None = None
    tests: pd.DataFrame | None = None
    flips: int = 0
    bands: dict[Any, Band] | None = None
    failures: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls, model: Any, X: Any, y: Any, groups: Any, n_resamples: int, **options: Any
    ) -> Analysis:
        """Run everything. ``options`` are ``sample_weight``, ``random_state`` and ``n_jobs``."""
        weights = options["sample_weight"]
        sample = Training.of(Table.of(X), y, model.space, model.terms, weights, groups).sample
        self = cls(model, sample)

        def run[Part](function: Callable[..., Part], **more: Any) -> Callable[[], Part]:
            return partial(function, model, X, y, groups, **options, **more)

        rivals = partial(
            compare, X, y, model.space_, groups, self.folds, terms=model.terms, **options
        )
        self.comparison = self.attempt("rivals", partial(rivals, models={self.kind: model}))
        if self.comparison is None:
            alone = {"global": None, "additive": None, self.kind: model}
            self.comparison = self.attempt("comparison", partial(rivals, models=alone))
        self.importance = self.attempt("importance", run(term_importance, cv=self.folds))
        self.diagnostics = self.attempt("diagnostics", run(diagnose))
        if self.kind == "additive":
            # Enough flips that a p-value can pass the bar for several tests.
            self.flips = max(n_resamples, round(2 * len(sample.terms) / SIGNIFICANCE))
            self.tests = self.attempt("tests", run(term_tests, n_permutations=self.flips))
            size = n_resamples * model.base_point_.size
            grid = int(np.clip(BAND_NUMBERS // size, COARSEST_GRID, FINEST_GRID))
            if grid * size <= MOST_BAND_NUMBERS:
                self.bands = self.attempt(
                    "bands", run(effect_bands, grid=grid, n_resamples=n_resamples)
                )
            else:
                self.failures["bands"] = "The responses are too large. Lower n_resamples."
        return self

    @property
    def kind(self) -> str:
        """The model's row in the comparison."""
        kinds = {
            AdditiveFrechetRegressor: "additive",
            GlobalFrechetRegressor: "global",
            LocalFrechetRegressor: "local",
        }
        return next((name for base, name in kinds.items() if isinstance(self.model, base)), "own")

    @property
    def units(self) -> int:
        """The number of independent rows or groups."""
        return int(self.sample.units.max()) + 1

    @property
    def folds(self) -> int:
        """The number of parts in cross-validation."""
        return min(FOLDS, self.units)

    @property
    def ranked(self) -> list[Any]:
        """The columns that vary, the most important first."""
        names = self.model.terms_ if self.importance is None else self.importance.index
        return [name for name in names if self.model.terms_[name] != "constant"]

    def evidence(self, term: Any, column: str = "p_value") -> str:
        """Grade a test. "clear" allows, by Bonferroni's rule, for there being one for each term."""
        assert self.tests is not None
        bars = SIGNIFICANCE / len(self.ranked), SIGNIFICANCE
        grade = np.searchsorted(bars, self.tests[column].to_dict()[term])
        return ("clear", "weak", "none")[grade]

    def may_bend(self, name: Any) -> bool:
        """Tell whether a term has a straight line to depart from."""
        return may_bend(self.sample.terms[list(self.model.terms_).index(name)])

    def attempt[Part](self, part: str, compute: Callable[[], Part]) -> Part | None:
        """Return a part of the report, or record why there is none."""
        try:
            return compute()
        except ValueError as error:
            self.failures[part] = str(error)
            return None
