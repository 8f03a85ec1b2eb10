"""What ``fit`` says of its model."""

from typing import Any

import numpy as np
import pandas as pd

from ..errors import RowsError
from ._training import TrainingData

# Each prediction of a global or local model can cost as much as a pass over all rows.
MOST_SCORED_ROWS = 2000


def summary(model: Any, kind: str, data: TrainingData) -> str:
    """Describe the data, the terms and the fit."""
    groups = "" if data.groups is None else f" in {len(set(data.groups)):,} groups"
    shape = " × ".join(map(str, data.y.shape[1:]))
    space = model.space if isinstance(model.space, str) else repr(model.space)
    terms = pd.DataFrame({"kind": [str(kind) for kind in model.terms_.values()]}, [*model.terms_])
    if hasattr(model, "degrees_of_freedom_"):
        terms["degrees of freedom"] = [f"{x:.1f}" for x in model.degrees_of_freedom_.values()]
    if hasattr(model, "bandwidth_"):
        terms["bandwidth"] = [f"{x:.3g}" for x in model.bandwidth_]
    lines = [
        f"{kind.capitalize()} model of {len(data.y):,} units{groups}",
        f"Space: {space}, with points of size {shape}",
        f"\n{terms.rename_axis(columns='term').to_string()}\n",
    ]
    if not getattr(model, "converged_", True):
        lines.append(f"The fit did not converge in {model.n_iter_} sweeps.")
    if len(getattr(model, "points_", ())) > 1:
        lines.append("The saved model holds the training data. Share it as you would share those.")
    return "\n".join([*lines, _accuracy(model, data)])


def _accuracy(model: Any, data: TrainingData) -> str:
    used = np.arange(len(data.y)) if data.weights is None else np.flatnonzero(data.weights)
    rows = np.sort(np.random.default_rng(0).permutation(used)[:MOST_SCORED_ROWS])
    where = f"{len(rows):,} of the" if len(rows) < len(used) else "the"
    weights = None if data.weights is None else data.weights[rows]
    try:
        r2 = model.score(data.X.iloc[rows], data.y[rows], weights)
    except RowsError as error:
        return f"No R²: {len(error.rows):,} of the training units have no valid prediction."
    return f"R² on {where} training units: {r2:.3f} (--report cross-validates it)"
