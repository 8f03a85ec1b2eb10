"""From a file of predictors and a file of responses to X and y, in one call."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from .._signatures import parameters_of
from ._forms.densities import from_densities
from ._forms.histograms import from_histograms
from ._forms.matrices import from_matrices
from ._forms.networks import from_adjacency, from_edges
from ._forms.quantiles import from_quantiles
from ._forms.samples import from_counts, from_samples
from ._forms.series import from_time_series
from ._forms.vectors import from_angles, from_compositions, from_coordinates, from_vectors
from ._join import join, refuse_unnamed_ids
from ._responses import Responses
from ._screening import Missing, Screening, check_choice
from ._tables.conditions import Condition, filtered
from ._tables.table import Columns, Table, as_table, is_table, listed

FORMS: dict[str, Callable[..., Responses]] = {
    "samples": from_samples,
    "counts": from_counts,
    "histograms": from_histograms,
    "densities": from_densities,
    "quantiles": from_quantiles,
    "time_series": from_time_series,
    "matrices": from_matrices,
    "edges": from_edges,
    "adjacency": from_adjacency,
    "angles": from_angles,
    "coordinates": from_coordinates,
    "compositions": from_compositions,
    "vectors": from_vectors,
}


def load(
    predictors: Any,
    responses: Any = None,
    *,
    form: str,
    id: Columns = None,
    response_id: Any = None,
    columns: Columns = None,
    where: Columns = None,
    missing: Missing = "raise",
    unmatched: Missing = "raise",
    **options: Any,
) -> tuple[pd.DataFrame, Responses]:
    """Convert responses of any form, and join them to their predictors.

    Parameters
    ----------
    predictors : path, DataFrame, Table or array
    responses : anything that the form's conversion takes
        By default the table of the predictors holds them too.
    form : str
        A key of ``FORMS``: "samples" stands for ``from_samples``, and so on.
    id : column name or names
    response_id : optional
        The responses' ``id``, where it differs from the predictors'.
    where : condition or conditions, optional
        Use only the rows that meet them all, such as "sex=female" or "wind_speed>0".
    columns, missing, unmatched
        As for ``join``.
    **options
        Passed to the conversion, such as ``space``, ``invalid``, ``value`` and ``levels``.

    Returns
    -------
    X : DataFrame, indexed by id
    y : Responses

    Examples
    --------
    >>> table = pd.DataFrame({"site": list("aabb"), "height": [5, 5, 9, 9], "rain": [1, 3, 2, 8]})
    >>> X, y = load(table, form="samples", columns=["height"], levels=2)
    >>> X["height"].tolist(), y.points.tolist()
    ([5, 9], [[1.0, 3.0], [2.0, 8.0]])
    """
    form = form.replace("-", "_")
    check_choice("form", form, list(FORMS))
    known = list(parameters_of(FORMS[form]))[1:]
    if unknown := [option for option in options if option not in known]:
        raise ValueError(f"{unknown[0]}= does not apply to {form}. Choose from {', '.join(known)}.")
    shared = responses is None or (is_table(responses) and _same(responses, predictors))
    if is_table(predictors):
        predictors = as_table(predictors)
    if is_table(responses) and not shared:
        responses = as_table(responses)
    conditions, screening = [Condition.parse(text) for text in listed(where)], Screening(missing)
    if shared:
        predictors = table = filtered(as_table(predictors), conditions, screening)
        responses, conditions = table.without(table.find_all(columns)), []
    elif conditions and is_table(responses):
        own = as_table(predictors)
        theirs = [condition for condition in conditions if responses.like(condition.column)]
        responses = filtered(responses, theirs, screening)
        conditions = [c for c in conditions if c not in theirs or own.like(c.column)]
    if response_id is None and (is_table(responses) or isinstance(id, str)):
        response_id = id
    y = FORMS[form](responses, id=response_id, missing=missing, **options)
    if shared and columns is None and set(table.columns) <= set(y.source_columns):
        raise ValueError(
            f"Every column of {table.source} was read as a response. List the predictors in "
            "columns=."
        )
    if y.ids is None and not shared and is_table(predictors) and is_table(responses):
        refuse_unnamed_ids(predictors, responses)
    y.notes[:0] = screening.notes
    left = [condition.text for condition in conditions]
    return join(
        predictors, y, id, columns=columns, where=left, missing=missing, unmatched=unmatched
    )


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, Table | pd.DataFrame):
        return first is second
    return str(first) == str(second)
