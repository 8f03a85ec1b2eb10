"""Whether each term is needed, and whether it is more than linear."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...estimators import AdditiveFrechetRegressor
from ...smoothers import Term
from .._arguments import check_additive, check_count
from .._runner import run_tasks
from .._study import Study
from .null_models import FullFit, Hypothesis
from .score_test import score_test


def term_tests(
    model: AdditiveFrechetRegressor,
    X: Any,
    y: Any,
    groups: Any = None,
    n_permutations: int = 199,
    random_state: Any = 0,
    *,
    sample_weight: Any = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Test whether each term is needed, given the others, and whether it is more than linear.

    Parameters
    ----------
    model : AdditiveFrechetRegressor
        Fitted or not: only its parameters are used.
    X, y, groups, sample_weight
        As in ``fit``.
    n_permutations : int
        The number of random sign flips. The smallest p-value is 1 / (n_permutations + 1).
    random_state : int, Generator or None
    n_jobs : int, optional

    Returns
    -------
    DataFrame
        A row for each column of X, with its ``kind``, ``p_value`` and ``p_nonlinear``. No entry is
        NaN. A term declared linear is tested against a curve too. ``p_nonlinear`` is 1 for a
        category and for a column of two values, and equals ``p_value`` for a periodic term. A
        term that the others determine has ``p_value`` 1.

    Examples
    --------
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 200, 1))
    >>> model = AdditiveFrechetRegressor("euclidean")
    >>> term_tests(model, x, np.sin(2 * x) + noise, random_state=0).loc[0].to_dict()
    {'kind': 'smooth', 'p_value': 0.005, 'p_nonlinear': 0.005}
    """
    check_additive(model)
    check_count("n_permutations", n_permutations, 1)
    study = Study.of(X, y, model.space, model.terms, sample_weight, groups)
    training, terms = study.training, study.training.sample.terms
    # Algorithm 1's bias would pass for an effect, so the null models come from the refined fit.
    fitted = study.fit(
        AdditiveFrechetRegressor(
            training.geometry.space, model.terms, compose=model.compose, solver=model.solver
        )
    )
    seeds = np.random.default_rng(random_state).integers(2**63, size=(len(terms), 2))
    hypotheses = [
        Hypothesis(j, linear, seeds[j, int(linear)])
        for j, term in enumerate(terms)
        for linear in (False, True)
        if (may_bend(term) if linear else term.kind != "constant")
    ]
    task = partial(score_test, FullFit.of(fitted, training), n_permutations)
    found = run_tasks(task, hypotheses, n_jobs, "tests")
    p_values = np.ones((len(terms), 2))
    for (j, linear, _), p_value in zip(hypotheses, found, strict=True):
        periodic = terms[j].curved and terms[j].kind != "smooth"
        p_values[j, slice(None) if periodic else int(linear)] = p_value
    return pd.DataFrame(
        {
            "kind": [str(term.kind) for term in terms],
            "p_value": p_values[:, 0],
            "p_nonlinear": p_values[:, 1],
        },
        index=study.term_index,
    )


def may_bend(term: Term) -> bool:
    """Tell whether a term has a straight line to depart from."""
    return term.kind in ("smooth", "linear") and len(term.values) > 2
