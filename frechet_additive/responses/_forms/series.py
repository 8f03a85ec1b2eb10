"""From time series to covariance and correlation matrices."""

from typing import Any, Literal

import numpy as np

from ..._compile import compiled
from ..._phrases import name_some, quoted
from ...errors import InvalidPointError
from ...protocol import Array, SpaceLike
from .._layouts.series import read_series
from .._layouts.stacks import check_matrices
from .._layouts.units import Units
from .._responses import Responses
from .._screening import Invalid, Missing, Screening, check_choice
from .._tables.table import Columns

SERIES_SPACES = {"correlation": "correlation", "covariance": "log_euclidean"}


def from_time_series(
    data: Any,
    *,
    id: Any = None,
    value: Columns = None,
    time: str | None = None,
    variable: str | None = None,
    labels: Any = None,
    kind: Literal["correlation", "covariance"] = "correlation",
    shrinkage: str | float | None = None,
    space: SpaceLike | None = None,
    missing: Missing = "raise",
    invalid: Invalid = "raise",
) -> Responses:
    """Turn multivariate series of any lengths into correlation or covariance matrices.

    Parameters
    ----------
    data : table, .npy or .npz file, or a list or mapping of series (time, variables)
        A table has a row for each unit and time or, with ``variable``, for each reading. Each
        series of a list or mapping is an array, a DataFrame or a file.
    value : column names, or the name of an array in the file
        By default all columns of numbers but the id and the time.
    time, variable : column names, optional
    labels : the variables' names, or the name of an array in the file
    kind : {"correlation", "covariance"}
    shrinkage : {"ledoit_wolf", "oas"} or float in [0, 1], optional
        Scikit-learn's estimators, which divide by T where the plain covariance divides by
        T − 1. For correlations they are applied to the standardised series.
    space : str or space
        By default "correlation", or "log_euclidean" for covariances.
    id, missing, invalid
        As for ``from_samples``. A missing value drops its time point.

    Examples
    --------
    >>> from_time_series([[[0, 0], [1, 2], [2, 1]]]).points.round(2)
    array([[[1. , 0.5],
            [0.5, 1. ]]])
    """
    check_choice("kind", kind, list(SERIES_SPACES))
    if shrinkage is not None and (isinstance(shrinkage, str) or not 0 <= shrinkage <= 1):
        check_choice("shrinkage", shrinkage, ["ledoit_wolf", "oas"])
    screening = Screening(missing, invalid)
    units, labels = read_series(data, id, value, time, variable, labels, screening)
    size = units.rows.shape[1]
    check_matrices(len(units), size)
    units = units.complete(screening)
    points = _covariances(units)
    scales = np.sqrt(points.diagonal(axis1=1, axis2=2))
    constant = (scales == 0) & (kind == "correlation")
    if constant.any() and invalid != "drop":
        unit = int(constant.any(axis=1).argmax())
        places = np.flatnonzero(constant[unit])
        named = places if labels is None else quoted(labels[k] for k in places)
        raise ValueError(
            f"The series of {units.name(unit)} is constant in variable {name_some(named)}, "
            'which so has no correlation. Leave out the variable, or pass invalid="drop".'
        )
    if kind == "correlation":
        scales[constant] = 1
        points /= scales[:, :, None] * scales[:, None, :]
    if shrinkage is not None:
        _shrink(points, units, scales if kind == "correlation" else None, shrinkage)
    if kind == "correlation":
        points[:, range(size), range(size)] = np.where(np.isnan(scales), np.nan, 1)
        points[constant.any(axis=1)] = 0  # no correlation matrix, so that it is dropped as invalid
    try:
        return screening.finish(points, units.ids, labels, space or SERIES_SPACES[kind])
    except InvalidPointError as error:
        length = np.diff(units.offsets)[error.rows[0]]
        if length > size:
            raise
        raise InvalidPointError(
            f"The series of {units.name(error.rows[0])} was read as {length} time points of "
            f"{size} variables. If it is the other way round, transpose each series, so that "
            f"time runs down the rows. Otherwise: {error}",
            error.rows,
        ) from None


def _covariances(units: Units) -> Array:
    """Centre each series in place, and return its covariance: NaN without two time points."""
    size = units.rows.shape[1]
    points = np.full((len(units), size, size), np.nan)
    _centre(units.rows, units.offsets)
    for series, point in zip(units.split(), points, strict=True):
        if len(series) > 1:
            np.matmul(series.T, series, out=point)
    points /= np.diff(units.offsets)[:, None, None] - 1
    return points


@compiled
def _centre(rows: Array, offsets: Array) -> None:
    """Subtract each unit's mean. Measured from its first value, a constant becomes exactly 0."""
    for unit in range(len(offsets) - 1):
        series = rows[offsets[unit] : offsets[unit + 1]]
        for column in range(rows.shape[1] if len(series) else 0):
            first, total = series[0, column], 0.0
            for row in range(len(series)):
                total += series[row, column] - first
            mean = first + total / len(series)
            for row in range(len(series)):
                series[row, column] -= mean


def _shrink(points: Array, units: Units, scales: Array | None, shrinkage: str | float) -> None:
    """Move matrices towards multiples of the identity. Correlations come with their ``scales``."""
    from sklearn import config_context, covariance

    diagonal = np.diag_indices(points.shape[1])
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for unit, (series, point) in enumerate(zip(units.split(), points, strict=True)):
            if len(series) < 2:
                continue
            if scales is None:
                point *= 1 - 1 / len(series)
            else:
                series = series / scales[unit]
            if shrinkage == "ledoit_wolf":
                share = covariance.ledoit_wolf_shrinkage(series, assume_centered=True)
            elif shrinkage == "oas":
                share = covariance.OAS(store_precision=False).fit(series).shrinkage_
            else:
                share = shrinkage
            target = point.trace() / len(point)
            point *= 1 - share
            point[diagonal] += share * target
