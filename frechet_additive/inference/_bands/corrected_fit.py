"""A fit without the bias of smoothing, and the bands around it."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...geometry import check_points
from ...protocol import Array
from .._arguments import FEWEST_RESAMPLES, check_additive, check_count, check_level
from .._linear.linearisation import linearise
from .._linear.projection import Projection
from .._linear.sampling_error import SamplingError, pointwise_level
from .._linear.sieve import Sieve
from .._linear.wild_bootstrap import batches, leading_components, normal_multipliers
from .._runner import run_tasks
from .._study import Study
from .._units import correlation_within
from .band import Band
from .resamples import Resamples


class Estimate(NamedTuple):
    """The model's places along a grid, and the places from which it moves to them.

    ``rows`` and ``reference_rows`` are the sieve's basis for each, which gives their corrections.
    """

    grid: Array
    places: Array
    rows: Array
    references: Array
    reference_rows: Array


class CorrectedFit:
    """A fit, and the least-squares fit of its residuals on a sieve.

    The second puts back what smoothing and shrinkage took, so the error of their sum is the
    noise of that least-squares fit, whatever the first one chose.
    """

    def __init__(
        self,
        model: Any,
        X: Any,
        y: Any,
        groups: Any,
        sample_weight: Any,
        level: float,
        n_resamples: int,
        random_state: Any,
    ) -> None:
        check_additive(model)
        check_level(level)
        check_count("n_resamples", n_resamples, FEWEST_RESAMPLES)
        study = Study.of(X, y, model.space, model.terms, sample_weight, groups)
        self.level, self.training, self.fitted = level, study.training, study.fit(model)
        sample, points = study.training.sample, study.training.points
        self.linear = linearise(self.fitted.model_, points)
        self.sieve = Sieve(sample, self.fitted.degrees_of_freedom_.values())
        self.projection = Projection(sample, self.sieve.columns)
        places = self.predict(sample.X)
        residuals = self.linear.residuals(places, points) / self.linear.slope(places, points)
        self.correlation = correlation_within(sample, residuals)
        self.correction = self.projection.coefficients(residuals)
        self.residuals = self.projection.residuals(residuals)
        self.components = leading_components(self.residuals)
        self.batches = batches(n_resamples, sample.units, np.random.default_rng(random_state))

    def predict(self, X: Array) -> Array:
        """Return the model's places at encoded predictors."""
        return self.linear.predict(self.fitted.model_, X)

    def bands(self, estimates: list[Estimate], change: bool, n_jobs: int | None) -> list[Band]:
        """Correct places and references, and bound the error of the first or of the ``change``."""
        resamples = [self._resamples(estimate) for estimate in estimates]
        errors = [replace(each.error_of(change), residuals=self.components) for each in resamples]
        task = partial(_squared_lengths, self.projection.units, errors)
        found = zip(*run_tasks(task, self.batches, n_jobs, "resamples"), strict=True)
        return [
            self._band(estimate, each, np.concatenate(squares), change)
            for estimate, each, squares in zip(estimates, resamples, found, strict=True)
        ]

    def _band(self, estimate: Estimate, resamples: Resamples, squares: Array, change: bool) -> Band:
        ball = resamples.error_of(change)
        errors = np.sqrt(ball.variances()) * self._stretch(resamples, ball, change)
        dimension = self.linear.visible(ball.dimension(self.projection))
        return Band(
            estimate.grid,
            self._valid(resamples.centres),
            self._valid(estimate.places),
            self._valid(resamples.references),
            ball.widths(errors, pointwise_level(squares, self.level), dimension),
            ball.widths(errors, self.level, dimension),
            self.level,
            resamples,
        )

    def _resamples(self, estimate: Estimate) -> Resamples:
        _, places, rows, references, reference_rows = estimate
        linear, fit = self.linear, self.projection
        centres = linear.shifted(places, rows @ self.correction)
        references = linear.shifted(references, reference_rows @ self.correction)
        used = np.asarray(rows.any(axis=0) | reference_rows.any(axis=0))
        error, reference_error, change_error = (
            SamplingError.of(fit, combined, used, self.residuals, self.correlation)
            for combined in (rows, reference_rows, rows - reference_rows)
        )
        blur = linear.blur(centres, error)
        worst = np.maximum(blur, linear.blur(references, reference_error))
        return Resamples(
            linear,
            centres,
            references,
            error.rows,
            reference_error.rows,
            replace(error, blur=blur),
            replace(change_error, blur=worst),
            self.batches,
        )

    def _stretch(self, resamples: Resamples, ball: SamplingError, change: bool) -> Array | float:
        """Return the distance that a unit of error makes at each centre."""
        geometry = self.training.geometry
        if geometry.linear:
            return 1.0
        # Short steps stay clear of the space's edge and of its far side.
        draws = 0.1 * ball.draws(self.linear.measuring_draws, self.batches[0][1])
        lengths = np.array([np.linalg.norm(np.tensordot(row, draws, 1)) for row in ball.rows])
        distances = np.linalg.norm(resamples.distances(change, draws), axis=1)
        return np.asarray(distances / np.where(lengths > 0, lengths, 1))

    def _valid(self, places: Array) -> Array:
        geometry = self.training.geometry
        decoded = geometry.decode(self.linear.points(places))
        check_points(geometry.space, decoded, "The band's point")
        return np.asarray(decoded)


def _squared_lengths(
    units: Array, errors: list[SamplingError], batch: tuple[int, int]
) -> list[Array]:
    """Return each error's squared lengths. They share the multipliers, which are slow to draw."""
    multipliers = normal_multipliers(units, *batch)
    return [error.squared_lengths(multipliers) for error in errors]
