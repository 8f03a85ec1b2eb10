"""The fitted state of the additive estimator."""

from typing import Any

import numpy as np

from ..estimators import AdditiveModel, Predictor
from ..geometry import AmbientFrame, Frame, Geometry, LandmarkFrame, TangentFrame
from ..protocol import Array
from ..smoothers import Basis, Levels, Spline
from ._checks import flag, numbers, require

COMBINATIONS = ("composed", "tangent", "ambient")


def write_additive(model: Any) -> dict[str, Any]:
    """Return the record of a fit."""
    fit: AdditiveModel = model.model_
    terms = [
        {
            "basis": _write_basis(basis),
            "degrees_of_freedom": model.degrees_of_freedom_[predictor.name],
            "selected": predictor.name in model.selected_,
        }
        for predictor, basis in zip(model.predictors_, fit.bases, strict=True)
    ]
    return {
        "frame": _write_frame(fit.frame),
        "terms": terms,
        "coefficients": fit.coefficients,
        "centres": fit.centres,
        "composed": bool(fit.composed),
        "combination": model.combination_,
        "bandwidths": getattr(model, "bandwidth_", None),
        "history": model.history_,
        "converged": bool(model.converged_),
    }


def read_additive(record: dict[str, Any], model: Any) -> None:
    """Set the attributes of a fit, on a model that has its geometry and predictors."""
    count = len(model.predictors_)
    require(len(record["terms"]) == count, "terms and predictors differ in number")
    terms = list(zip(model.predictors_, record["terms"], strict=True))
    frame, width = _read_frame(record["frame"], model.geometry_)
    bases = tuple(_read_basis(term["basis"], predictor) for predictor, term in terms)
    model.model_ = AdditiveModel(
        frame,
        bases,
        numbers(record, "coefficients", sum(basis.size for basis in bases), width),
        numbers(record, "centres", count, *model.geometry_.shape),
        flag(record, "composed"),
    )
    require(record["combination"] in COMBINATIONS, "the combination is unknown")
    model.combination_ = record["combination"]
    model.selected_ = [p.name for p, term in terms if flag(term, "selected")]
    model.degrees_of_freedom_ = {p.name: float(term["degrees_of_freedom"]) for p, term in terms}
    if record["bandwidths"] is not None:
        model.bandwidth_ = numbers(record, "bandwidths", count, finite=False)
    model.history_ = numbers(record, "history", None, finite=False)
    model.n_iter_, model.converged_ = len(model.history_), flag(record, "converged")


def additive_points(model: Any) -> tuple[Array, Array]:
    """Return two working points of a fit: its base, and a short step from there."""
    fit: AdditiveModel = model.model_
    sizes = np.linalg.norm(fit.coefficients, axis=1)
    return fit.frame.base, fit.frame.points(fit.coefficients[[sizes.argmax()]] / 100)[0]


def additive_triangle(model: Any) -> tuple[Array, Array, Array]:
    """Return three working points of a fit: its base, and steps in two directions from there."""
    fit: AdditiveModel = model.model_
    rows = fit.coefficients
    longest = rows[np.linalg.norm(rows, axis=1).argmax()]
    across = rows * (longest @ longest) - np.outer(rows @ longest, longest)
    # Transports tend to agree along one geodesic, so the second step leaves the first one's.
    other = rows[np.linalg.norm(across, axis=1).argmax()] if across.any() else longest
    b, c = fit.frame.points(np.stack([longest, other]) / 4)
    return fit.frame.base, b, c


def _write_frame(frame: Frame) -> dict[str, Any]:
    base = np.asarray(frame.base)
    if isinstance(frame, AmbientFrame):
        return {"kind": "ambient", "base": base, "centre": frame.centre}
    if isinstance(frame, LandmarkFrame):
        marks = {"landmarks": frame.landmarks, "factor": frame.factor}
        return {"kind": "landmarks", "base": base, **marks}
    return {"kind": "tangent", "base": base}


def _read_frame(record: dict[str, Any], geometry: Geometry) -> tuple[Frame, int]:
    """Return a frame and the number of its coordinates."""
    base = numbers(record, "base", *geometry.shape)
    if record["kind"] == "ambient":
        return AmbientFrame(geometry, base, numbers(record, "centre", base.size)), base.size
    if record["kind"] == "landmarks":
        marks = numbers(record, "landmarks", None, *geometry.shape)
        factor = numbers(record, "factor", len(marks), len(marks))
        return LandmarkFrame(geometry, base, marks, factor), len(marks)
    require(record["kind"] == "tangent", "the frame is unknown")
    return TangentFrame(geometry, base), geometry.log(base, base).size


def _write_basis(basis: Basis) -> dict[str, Any]:
    if isinstance(basis, Levels):
        return {"kind": "levels", "size": int(basis.size)}
    shape = {"breaks": basis.breaks, "degree": int(basis.degree), "outside": basis.outside}
    return {"kind": "spline", **shape}


def _read_basis(record: dict[str, Any], predictor: Predictor) -> Basis:
    fault = f'the basis of "{predictor.name}" is invalid'
    if record["kind"] == "levels":
        require(record["size"] in (1, len(predictor.levels or [None])), fault)
        return Levels(int(record["size"]))
    breaks, degree = numbers(record, "breaks", None), record["degree"]
    require(record["kind"] == "spline" and record["outside"] in ("hold", "continue", "wrap"), fault)
    require(degree in (1, 2, 3) and len(breaks) > 1 and (np.diff(breaks) > 0).all(), fault)
    spline = Spline(breaks, int(degree), record["outside"])
    require(spline.size >= degree and np.isfinite(spline.knots).all(), fault)
    return spline
