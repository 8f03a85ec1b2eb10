"""Global Fréchet regression, the counterpart of linear regression."""

from typing import Any

import numpy as np

from ..means import signed_means
from ..protocol import Array, Mask, SpaceLike
from ..smoothers import Whitening
from ._base import FrechetRegressor
from ._input.predictors import features_of
from ._input.training import Training


class GlobalFrechetRegressor(FrechetRegressor):
    """Predict the Fréchet mean under the weights of linear regression (Petersen and Müller 2019).

    At x, row i has weight 1 + (X_i − mean)ᵀ Cov⁻¹ (x − mean), which may be negative.

    Parameters
    ----------
    space : str or GeodesicTransportSpace
    terms : dict, optional
        The kind of some columns. A category enters as indicators, a periodic column as its
        sine and cosine, and any other as it is.
    solver : str or solver
        The ``method`` of ``frechet_mean``.

    Examples
    --------
    >>> quantiles = [[0.0, 1.0], [1.0, 3.0], [2.0, 5.0]]
    >>> GlobalFrechetRegressor("wasserstein").fit([[0], [1], [2]], quantiles).predict([[3]])
    array([[3., 7.]])
    """

    def __init__(self, space: SpaceLike, terms: Any = None, solver: Any = "auto") -> None:
        self.space = space
        self.terms = terms
        self.solver = solver

    def _fit(self, training: Training) -> None:
        geometry, points, weights = training.geometry, training.points, training.sample.weights
        features, _ = features_of(self.predictors_, training.sample.X)
        self.whitening_ = Whitening.of(features, weights)
        # The weights at x are (1, whitened x) times these rows.
        loadings = np.concatenate([weights[None], self.whitening_(features).T * weights])
        if geometry.linear and self.solver == "auto":
            # Averages commute with the product, so the training data need not be kept.
            self.loadings_ = loadings @ geometry.to_chart(points)
            self.points_ = geometry.from_chart(self.loadings_[:1])  # the mean stands for them
            self.closed_form_ = True
        else:
            self.points_, self.loadings_, self.closed_form_ = points.copy(), loadings, False

    def _predict(self, X: Array) -> tuple[Array, Mask | None]:
        whitened = self.whitening_(features_of(self.predictors_, X)[0])
        combined = whitened @ self.loadings_[1:]
        combined += self.loadings_[0]
        if self.closed_form_:
            return self.geometry_.from_chart(combined), None
        return signed_means(self.geometry_, self.points_, combined, self.solver)

    def _entries_per_prediction(self) -> int:
        return super()._entries_per_prediction() + len(self.points_)
