"""One fitted term, as users call it."""

import numpy as np
from numpy.typing import ArrayLike

from ...geometry import as_points, check_points
from ...protocol import Array
from ...smoothers import Design
from .._input.predictors import Predictor
from .model import AdditiveModel


class TermTransport:
    """One fitted term T_j. Call it with values of its predictor to move a point.

    ``transport(values)`` moves the base point, and ``transport(values, point)`` any other.
    The result is one valid point for each value.
    """

    def __init__(self, model: AdditiveModel, term: int, predictor: Predictor) -> None:
        self.model, self.term, self.predictor = model, term, predictor

    def __call__(self, values: ArrayLike, point: ArrayLike | None = None) -> Array:
        """Return T_j(value)(point) for each value."""
        model, geometry = self.model, self.model.frame.geometry
        start = model.frame.base
        if point is not None:
            stack = as_points(np.asarray(point)[None], "point")
            check_points(geometry.space, stack, "point")
            start = geometry.encode(stack)[0]
        X = np.zeros((np.size(values), len(model.bases)))
        X[:, self.term] = self.predictor.encode(
            np.asarray(values, dtype=None if self.predictor.levels is None else object).ravel(),
            None,
        )
        targets = model.targets(Design(model.bases, X), self.term)
        moved = geometry.decode(geometry.transport(model.centres[self.term], targets, start))
        check_points(geometry.space, moved, "The transported point")
        return np.asarray(moved)
