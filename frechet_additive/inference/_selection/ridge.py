"""Global Fréchet regression with a ridge penalty 1 / λ for each predictor, as a function of λ."""

import numpy as np

from ...estimators import mean_square_distance
from ...geometry import Geometry, frame_at
from ...means import sample_mean, signed_means
from ...protocol import Array

BLOCK_ENTRIES = 2**21  # of the pairs of a fit and a response that are held at once
# Steps of the differences that give gradients. An iterated mean is less exact than a projection.
PROJECTION_STEP = 1e-6
MEAN_STEP = 1e-4


class Ridge:
    """The fit whose weights at z are w_j (1 + zᵀ M z_j), with M = (S + Λ⁻¹)⁻¹.

    Each predictor's features are centred and scaled to a total variance of 1, and share one λ.
    Vectors of λ have an entry for each of ``varying``, the predictors that are not constant.
    """

    def __init__(
        self, geometry: Geometry, points: Array, features: Array, owners: Array, weights: Array
    ) -> None:
        self.geometry, self.points, self.weights = geometry, points, weights / weights.sum()
        self._kept = np.ptp(features, axis=0) > 0
        self.varying, self._owners = np.unique(owners[self._kept], return_inverse=True)
        self._members = np.eye(len(self.varying))[self._owners]
        self._centre = self.weights @ features[:, self._kept]
        variances = self.weights @ (features[:, self._kept] - self._centre) ** 2
        self._scale = np.sqrt(variances @ self._members)[self._owners]
        self._z = self._standardise(features)
        self._loadings = self._z.T * self.weights
        self._correlation = self._loadings @ self._z

        self._base = sample_mean(geometry, points, self.weights)
        self.variance = mean_square_distance(geometry, self.weights, self._base, points)
        self._vectors = frame_at(geometry, self._base, points).coordinates(points)
        self._cross = self._loadings @ self._vectors
        # A logarithm's length need not be the distance, so the signal is put in its units.
        total = self.weights @ np.vecdot(self._vectors, self._vectors)
        self._signal = self._cross @ self._cross.T * (self.variance / total if total else 0)

    def tangent_error(self, allowances: Array) -> tuple[float, Array]:
        """Return the training error of the linear fit at the mean, and its gradient in λ."""
        matrix, left = self._matrices(allowances)
        value = self.variance - np.vdot(matrix + left @ matrix, self._signal)
        gradient = -2 * np.vecdot(left.T @ left.T @ self._signal, left.T)
        return float(value), gradient @ self._members

    def tangent_hessian(self, allowances: Array) -> Array:
        """Return the Hessian of ``tangent_error``."""
        _, left = self._matrices(allowances)
        damped, unexplained = self._correlation @ left, left.T @ self._signal @ left
        twice = left.T @ unexplained
        hessian = damped * (twice + twice.T) + (left.T @ damped) * unexplained
        return np.asarray(2 * self._members.T @ hessian @ self._members)

    def error(self, allowances: Array) -> tuple[float, Array]:
        """Return Σ w d²(fit, y), infinite if a fit does not exist, and its gradient in λ."""
        if self.geometry.linear and not hasattr(self.geometry.space, "project"):
            return self.tangent_error(allowances)
        matrix, left = self._matrices(allowances)
        value, slope = (self._projected if self.geometry.linear else self._curved)(matrix)
        return value, np.vecdot(left.T @ slope, left.T) @ self._members  # dM = left dΛ leftᵀ

    def refit_errors(self, support: Array, features: Array, points: Array) -> Array:
        """Return squared errors at new rows of the unpenalised fit on the marked predictors."""
        used = support[self._owners]
        inverse = np.linalg.pinv(self._correlation[np.ix_(used, used)], 1e-12, hermitian=True)
        scores, geometry = self._standardise(features)[:, used] @ inverse, self.geometry
        if geometry.linear:
            fits = geometry.exp(self._base, scores @ self._cross[used])
        else:
            fits = np.empty_like(points)
            for rows in self._blocks(len(points)):
                weights = self.weights + scores[rows] @ self._loadings[used]
                fits[rows], solved = signed_means(geometry, self.points, weights)
                if not solved.all():
                    return np.full(len(points), np.inf)
        return geometry.distance(geometry.project(fits), points) ** 2

    def _blocks(self, count: int) -> list[Array]:
        """Split ``count`` fits, each a mean of all the points, so that memory stays bounded."""
        blocks = min(1 + count * self.points.size // BLOCK_ENTRIES, count)
        return np.array_split(np.arange(count), blocks)

    def _standardise(self, features: Array) -> Array:
        return np.asarray((features[:, self._kept] - self._centre) / self._scale)

    def _matrices(self, allowances: Array) -> tuple[Array, Array]:
        """Return M and I − M S = (I + Λ S)⁻¹, both defined where a λ is 0."""
        each = allowances[self._owners]
        left = np.linalg.inv(np.eye(len(each)) + each[:, None] * self._correlation)
        return left * each, left

    def _projected(self, matrix: Array) -> tuple[float, Array]:
        """Return the error of the projected averages, and its derivative in M."""
        geometry, base = self.geometry, self._base

        def project(vectors: Array) -> Array:
            return geometry.log(base, geometry.project(geometry.exp(base, vectors)))

        averages = self._z @ (matrix @ self._cross)
        fits = project(averages)
        residuals = fits - self._vectors
        # A projection's Jacobian is symmetric, so one difference applies its transpose.
        pulled = (project(averages + PROJECTION_STEP * residuals) - fits) / PROJECTION_STEP
        value = self.weights @ np.vecdot(residuals, residuals)
        return float(value), 2 * self._loadings @ pulled @ self._cross.T

    def _curved(self, matrix: Array) -> tuple[float, Array]:
        """Return the error of the signed means, and its derivative in M.

        The Hessian at a mean is symmetric. So the effect of weight j on d²(fit_i, y_i) equals
        that of weight i on d²(fit_i, y_j), and one more mean for each row gives all n².
        """
        geometry, points = self.geometry, self.points
        value, slope = 0.0, np.zeros_like(matrix)
        for rows in self._blocks(len(points)):
            weights = self.weights + self._z[rows] @ matrix @ self._loadings
            fits, solved = signed_means(geometry, points, weights)
            if solved.all():
                weights *= 1 - MEAN_STEP
                weights[np.arange(len(rows)), rows] += MEAN_STEP
                nudged, solved = signed_means(geometry, points, weights, start=fits)
            if not solved.all():
                return np.inf, slope
            before, after = (geometry.distance(x[:, None], points) ** 2 for x in (fits, nudged))
            value += self.weights[rows] @ before[np.arange(len(rows)), rows]
            slope += self._loadings[:, rows] @ (after - before) @ self._loadings.T / MEAN_STEP
        return float(value), slope
