"""How much a fit depends on the order of its terms, where transports do not commute."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from ...estimators import mean_square_distance
from ...protocol import Array
from .._runner import run_tasks
from .._study import Study


def largest_reordering(
    model: Any, study: Study, count: int, rng: np.random.Generator, n_jobs: int | None
) -> float:
    """Return the largest root mean square change of the fit under other orders of the terms."""
    geometry, given = study.training.geometry, tuple(range(len(model.terms_)))
    if geometry.flat or len(given) == 1:
        return 0.0
    drawn = (tuple(rng.permutation(given).tolist()) for _ in range(count - 1))
    orders = list(dict.fromkeys([given, given[::-1], *drawn]))
    # The columns get names, under which their terms and bandwidths move with them.
    names = [f"column {j}" for j in given]
    named = clone(model).set_params(
        terms={names[j]: kind for j, kind in enumerate(model.terms_.values()) if kind != "constant"}
    )
    if model.smoother == "local_linear":
        named.set_params(bandwidth=dict(zip(names, model.bandwidth_, strict=True)))
    study = replace(study, X=pd.DataFrame(study.X).set_axis(names, axis=1))
    first, *others = run_tasks(partial(_fitted_in_order, named, study), orders, n_jobs, "orders")
    weights = study.training.sample.weights
    return max(
        float(np.sqrt(mean_square_distance(geometry, weights, first, other))) for other in others
    )


def _fitted_in_order(model: Any, study: Study, order: tuple[int, ...]) -> Array:
    X = study.X.iloc[:, list(order)]
    return study.training.geometry.encode(replace(study, X=X).fit(model).predict(X))
