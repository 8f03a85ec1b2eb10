"""From an estimator to the document of format 1, and back."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ..estimators import (
    AdditiveFrechetRegressor,
    FrechetRegressor,
    GlobalFrechetRegressor,
    LocalFrechetRegressor,
    Predictor,
)
from ..geometry import find_faults, geometry_for
from ..means import resolve_solver
from ..protocol import Array, GeodesicTransportSpace, SpaceLike
from ..registry import resolve_space
from ..smoothers import Periodic
from ._additive import additive_points, additive_triangle, read_additive, write_additive
from ._checks import flag, numbers, require
from ._fingerprint import check_fingerprint, write_fingerprint
from ._values import MissingSpaceError, UnsavableError, build_space, decode, encode
from ._weighted import (
    global_points,
    local_points,
    read_global,
    read_local,
    stored_triangle,
    write_global,
    write_local,
)

KINDS = ("smooth", "linear", "categorical", "constant")


class Schema(NamedTuple):
    """One estimator's part of the format."""

    estimator: Callable[..., FrechetRegressor]
    write: Callable[[Any], dict[str, Any]]
    read: Callable[[dict[str, Any], Any], None]
    two_points: Callable[[Any], tuple[Array, Array]]
    triangle: Callable[[Any], tuple[Array, Array, Array]]


SCHEMAS = {
    "additive": Schema(
        AdditiveFrechetRegressor, write_additive, read_additive, additive_points, additive_triangle
    ),
    "global": Schema(
        GlobalFrechetRegressor, write_global, read_global, global_points, stored_triangle
    ),
    "local": Schema(LocalFrechetRegressor, write_local, read_local, local_points, stored_triangle),
}


def to_document(model: Any, name: str) -> dict[str, Any]:
    """Describe a fitted estimator, whose schema has this name."""
    schema, parameters = SCHEMAS[name], model.get_params(deep=False)
    document = {
        "estimator": name,
        "parameters": {key: encode(value) for key, value in parameters.items() if key != "space"},
        "space": {
            "description": repr(model.space_),
            "given": _encode_space(model.space),
            "fitted": None,
            **write_fingerprint(model, schema.two_points(model), schema.triangle(model)),
        },
        "labels": encode(model.labels_),
        "named_columns": hasattr(model, "feature_names_in_"),
        "predictors": [
            {"name": encode(p.name), "kind": encode(p.kind), "levels": encode(p.levels)}
            for p in model.predictors_
        ],
        "fit": schema.write(model),
        "metadata": encode(getattr(model, "metadata_", None)),
    }
    # Record a name and parameters only if they do rebuild the space.
    for recipe in filter(None, [_encode_space(model.space_), document["space"]["given"]]):
        named = document | {"space": document["space"] | {"fitted": recipe}}
        with suppress(Exception):  # a plugin may fail in any way
            from_document(named, None)
            return named
    from_document(document, model.space_)  # what could not be read back is never written
    return document


def from_document(document: dict[str, Any], space: SpaceLike | None) -> FrechetRegressor:
    """Build an estimator, in the file's own space or in the one given."""
    schema, record = SCHEMAS[document["estimator"]], document["space"]
    parameters = {key: decode(value) for key, value in document["parameters"].items()}
    if space is not None:
        fitted = resolve_space(space)
    elif record["fitted"] is None:
        raise MissingSpaceError(
            f"was fitted in {record['description']}, which has no name to be found by. Build that "
            "space, and call fa.load(path, space=...)."
        )
    else:
        recipe = record["fitted"]
        fitted = resolve_space(build_space(recipe, {}) if type(recipe) is str else decode(recipe))
        space = fitted if record["given"] is None else decode(record["given"])

    model: Any = schema.estimator(space, **parameters)
    resolve_solver(model.solver)  # it raises for an unknown one
    _read_predictors(document, model)
    _read_geometry(document, model, fitted)
    schema.read(document["fit"], model)
    if document["metadata"] is not None:
        model.metadata_ = dict(decode(document["metadata"]))

    check_fingerprint(record, model, schema.two_points(model))
    loaded: FrechetRegressor = model
    return loaded


def _encode_space(space: SpaceLike) -> Any:
    with suppress(UnsavableError):
        return encode(space)
    return None


def _read_predictors(document: dict[str, Any], model: Any) -> None:
    model.predictors_ = predictors = [
        Predictor(*(decode(record[key]) for key in ("name", "kind", "levels")))
        for record in document["predictors"]
    ]
    for p in predictors:
        require(p.kind in KINDS or isinstance(p.kind, Periodic), f'"{p.name}" has no known kind')
        distinct = isinstance(p.levels, list) and len(set(p.levels)) == len(p.levels) > 0
        require(
            p.kind != "categorical" if p.levels is None else distinct,
            f'"{p.name}" has no distinct levels',
        )
    model.terms_ = {p.name: p.kind for p in predictors}
    model.n_features_in_ = len(predictors)
    require(len(model.terms_) == len(predictors) > 0, "the predictors have no distinct names")
    if flag(document, "named_columns"):
        model.feature_names_in_ = np.array(list(model.terms_), dtype=object)


def _read_geometry(document: dict[str, Any], model: Any, space: GeodesicTransportSpace) -> None:
    record = document["space"]
    example = numbers(record, "example", *np.shape(record["example"]))
    model.labels_ = labels = decode(document["labels"])
    require(example.size, '"example" is empty')
    require(labels is None or (len(labels),) in (example.shape[-1:], (1,)), "the labels do not fit")
    if hasattr(space, "adapt"):
        space = resolve_space(space.adapt(example.shape, labels))
    find_faults(space, example[None])  # it raises for a shape that the space does not take
    model.space_, model.geometry_ = space, geometry_for(space, example)
