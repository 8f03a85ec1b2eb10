"""The fitted state of the global and the local estimator, which predict by weighted means."""

from typing import Any

import numpy as np

from ..estimators import features_of
from ..protocol import Array
from ..smoothers import KERNELS, Whitening
from ._checks import flag, numbers, require


def write_global(model: Any) -> dict[str, Any]:
    """Return the record of a global fit."""
    return {
        "centre": model.whitening_.centre,
        "whitening": model.whitening_.matrix,
        "points": model.points_,
        "loadings": model.loadings_,
        "closed_form": bool(model.closed_form_),
    }


def read_global(record: dict[str, Any], model: Any) -> None:
    """Set the attributes of a global fit, on a model that has its geometry and predictors."""
    features = _count_features(model)
    matrix = numbers(record, "whitening", features, None)
    model.whitening_ = Whitening(numbers(record, "centre", features), matrix)
    model.points_ = points = _read_points(record, model)
    model.closed_form_ = flag(record, "closed_form")
    width = model.geometry_.log(points[0], points[0]).size if model.closed_form_ else len(points)
    model.loadings_ = numbers(record, "loadings", 1 + matrix.shape[1], width)


def global_points(model: Any) -> tuple[Array, Array]:
    """Return two working points of a global fit."""
    first, last = local_points(model)
    return first, model.geometry_.exp(first, model.loadings_[0]) if model.closed_form_ else last


def write_local(model: Any) -> dict[str, Any]:
    """Return the record of a local fit."""
    return {
        "bandwidths": model.bandwidth_,
        "centre": model.centre_,
        "scale": model.scale_,
        "features": model.features_,
        "points": model.points_,
        "weights": model.weights_,
    }


def read_local(record: dict[str, Any], model: Any) -> None:
    """Set the attributes of a local fit, on a model that has its geometry and predictors."""
    require(model.kernel in KERNELS, "the kernel is unknown")
    features = _count_features(model)
    model.bandwidth_ = numbers(record, "bandwidths", len(model.predictors_), finite=False)
    model.centre_ = numbers(record, "centre", features)
    model.scale_ = numbers(record, "scale", features)
    model.points_ = _read_points(record, model)
    model.features_ = numbers(record, "features", len(model.points_), features)
    model.weights_ = numbers(record, "weights", len(model.points_))
    require((model.scale_ > 0).all() and (model.weights_ >= 0).all(), "a weight is negative")


def local_points(model: Any) -> tuple[Array, Array]:
    """Return two working points of a local fit."""
    return model.points_[0], model.points_[-1]


def stored_triangle(model: Any) -> tuple[Array, Array, Array]:
    """Return three working points of a global or local fit: its first, and two near that."""
    points = model.points_
    b, c = model.geometry_.geodesic(
        points[[0, 0]], points[[-1, len(points) // 2]], np.full(2, 0.25)
    )
    return points[0], b, c


def _count_features(model: Any) -> int:
    return len(features_of(model.predictors_, np.zeros((0, len(model.predictors_))))[1])


def _read_points(record: dict[str, Any], model: Any) -> Array:
    points = numbers(record, "points", None, *model.geometry_.shape)
    require(len(points), '"points" is empty')
    return points
