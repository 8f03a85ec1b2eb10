"""Local Fréchet regression, the counterpart of local-linear smoothing."""

from typing import Any

import numpy as np

from ..geometry import frame_at
from ..means import sample_mean, signed_means
from ..protocol import Array, Mask, SpaceLike
from ..smoothers import KERNELS, choose_product_bandwidths, local_weights
from ._base import FrechetRegressor
from ._input.bandwidth import per_predictor
from ._input.predictors import features_of
from ._input.training import Training

MOST_FEATURES = 200
REACH = 2  # bandwidths beyond the training range, after which a Gaussian fit holds its value


class LocalFrechetRegressor(FrechetRegressor):
    """Predict the Fréchet mean under local-linear weights (Petersen and Müller 2019).

    Parameters
    ----------
    space : str or GeodesicTransportSpace
    kernel : {"gaussian", "epanechnikov"}
        The kernel of each predictor; several are multiplied.
    bandwidth : float, sequence or dict, optional
        The Gaussian's standard deviation or the Epanechnikov's half-width, in each predictor's
        own units. By default it is chosen by cross-validation.
    terms : dict, optional
        The kind of some columns. A category enters as indicators, a periodic column as a point
        on a circle, and any other as it is.
    solver : str or solver
        The ``method`` of ``frechet_mean``.

    Attributes
    ----------
    bandwidth_ : array of shape (p,)

    Examples
    --------
    >>> x = np.linspace(0, 1, 50)[:, None]
    >>> model = LocalFrechetRegressor("wasserstein", bandwidth=0.1).fit(x, x + [0.0, 1.0])
    >>> model.predict([[0.25]]).round(6)
    array([[0.25, 1.25]])
    """

    def __init__(
        self,
        space: SpaceLike,
        kernel: str = "gaussian",
        bandwidth: Any = None,
        terms: Any = None,
        solver: Any = "auto",
    ) -> None:
        self.space = space
        self.kernel = kernel
        self.bandwidth = bandwidth
        self.terms = terms
        self.solver = solver

    def _fit(self, training: Training) -> None:
        if self.kernel not in KERNELS:
            raise ValueError(f'kernel is {self.kernel!r}. Use "gaussian" or "epanechnikov".')
        geometry, points, sample = training.geometry, training.points, training.sample
        features, owners = features_of(self.predictors_, sample.X)
        if len(owners) > MOST_FEATURES:
            raise ValueError(
                f"The predictors make {len(owners)} columns, counting each level of a category, "
                f"and a local fit takes at most {MOST_FEATURES}. Use AdditiveFrechetRegressor."
            )
        self.centre_ = sample.weights @ features
        features = features - self.centre_
        if self.bandwidth is None:
            # Held-out errors are measured in the tangent space, where every signed mean exists.
            frame = frame_at(geometry, sample_mean(geometry, points, sample.weights), points)
            responses = frame.coordinates(points)
            self.bandwidth_ = choose_product_bandwidths(
                sample, features, owners, responses, self.kernel
            )
        else:
            numeric = {p.name: p.kind not in ("categorical", "constant") for p in self.predictors_}
            self.bandwidth_ = per_predictor(self.bandwidth, numeric)
        # Past this width a kernel is flat to rounding, and a finite scale keeps the slopes.
        spans = features.max(axis=0) - features.min(axis=0)
        self.scale_ = np.minimum(self.bandwidth_[owners], np.where(spans > 0, 1e8 * spans, 1e8))
        self.features_ = features / self.scale_
        self.points_, self.weights_ = points.copy(), sample.weights

    def _predict(self, X: Array) -> tuple[Array, Mask]:
        queries = (features_of(self.predictors_, X)[0] - self.centre_) / self.scale_
        if self.kernel == "gaussian":  # further out, its slope would rest on two or three rows
            queries = np.clip(
                queries, self.features_.min(axis=0) - REACH, self.features_.max(axis=0) + REACH
            )
        weights, reached = local_weights(self.features_, self.weights_, queries, self.kernel)
        weights[~reached] = self.weights_
        means, solved = signed_means(self.geometry_, self.points_, weights, self.solver)
        return means, solved & reached

    def _explain_unsolved(self, rows: str) -> str:
        return (
            f"No Fréchet mean was found for {rows}: no training row lies within the bandwidth, or "
            "the negative weights push the mean out of the space. Widen the bandwidth, predict "
            "closer to the training data, or use AdditiveFrechetRegressor."
        )

    def _entries_per_prediction(self) -> int:
        return super()._entries_per_prediction() + len(self.points_) // 4 + len(self.scale_) ** 2
