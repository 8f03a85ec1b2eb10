"""Confidence bands: balls in the space, and intervals for any summary of a point."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...geometry import as_points, check_points
from ...protocol import Array, Mask
from .._linear.sampling_error import pointwise_level
from .._runner import run_tasks
from .resamples import Resamples, Summary

# A distance below this share of the points' own size is rounding.
ROUNDING = 1e-12


@dataclass(frozen=True)
class SummaryBand:
    """Intervals for a summary. Each array has shape (m, ...): the grid, then the summary's axes.

    ``lower`` and ``upper`` hold over the whole grid at once, and the ``pointwise_`` pair at each
    grid value alone.
    """

    grid: Array
    estimate: Array
    lower: Array
    upper: Array
    pointwise_lower: Array
    pointwise_upper: Array

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each grid ``value`` and each ``summary``, numbered in flat order."""
        count = self.estimate[0].size
        columns = {name: np.ravel(array) for name, array in vars(self).items() if name != "grid"}
        summaries = np.tile(np.arange(count), len(self.grid))
        return pd.DataFrame({"value": np.repeat(self.grid, count), "summary": summaries, **columns})


@dataclass(frozen=True)
class Band:
    """Confidence balls along a grid, from ``effect_bands`` or ``contrast_band``.

    Attributes
    ----------
    grid : array of shape (m,)
        Values or levels of the predictor; for a contrast, the labels of the profiles.
    points : array of shape (m, ...)
        The centres: the estimate, corrected for the bias of smoothing and shrinkage.
    fitted : array of shape (m, ...)
        The model's own estimate, which is smoother.
    reference : array of shape (1, ...) or (m, ...)
        Where the move to ``points`` starts: the base point, or the baseline's prediction.
    radius, pointwise_radius : arrays of shape (m,)
        In the space's distance. The first holds over the whole grid at once. A radius is
        infinite where the data cannot show the error, as for a category seen in one unit only,
        and where directions are too evenly spread to have a mean that the data can tell.
    level : float
    """

    grid: Array
    points: Array = field(repr=False)
    fitted: Array = field(repr=False)
    reference: Array = field(repr=False)
    radius: Array
    pointwise_radius: Array
    level: float
    _resamples: Resamples = field(repr=False)

    def contains(self, points: Any, simultaneous: bool = True) -> Mask:
        """Tell whether each ball holds its point of a stack (m, ...), or one single point."""
        geometry, stack = self._resamples.linear.frame.geometry, as_points(points, "points")
        stack = stack[None] if stack.shape == geometry.point_shape else stack
        if stack.shape not in (self.points.shape, self.points[:1].shape):
            raise ValueError(
                f"points has shape {stack.shape}. Pass one point, or a stack of shape "
                f"{self.points.shape} with one for each grid value."
            )
        check_points(geometry.space, stack, "points")
        centres = geometry.encode(self.points)
        radius = self.radius if simultaneous else self.pointwise_radius
        slack = ROUNDING * np.abs(centres).max()
        return np.asarray(geometry.distance(centres, geometry.encode(stack)) <= radius + slack)

    def to_frame(self) -> pd.DataFrame:
        """Return each grid ``value``, the ``size`` d(reference, point) and the two radii."""
        geometry = self._resamples.linear.frame.geometry
        size = geometry.distance(geometry.encode(self.reference), geometry.encode(self.points))
        radii = {"radius": self.radius, "pointwise_radius": self.pointwise_radius}
        return pd.DataFrame({"value": self.grid, "size": size, **radii})

    def summarise(
        self,
        summary: Summary,
        *,
        change: bool = False,
        joint: bool = False,
        period: float | None = None,
        n_jobs: int | None = None,
    ) -> SummaryBand:
        """Return bands in the field's own units.

        Parameters
        ----------
        summary : callable
            Takes a stack of b points and returns an array (b, ...): quantiles, correlations.
        change : bool
            Give bands for summary(point) − summary(reference), and not for summary(point).
        joint : bool
            Make the band hold for all summaries together, and not for each alone.
        period : float, optional
            The full turn of summaries that are angles: 360 or 2π.
        n_jobs : int, optional
        """
        resamples = self._resamples
        error = resamples.error_of(change)
        still = np.zeros((resamples.rows.shape[1], 1, error.residuals.shape[1]))
        estimate = resamples.summarised(summary, change, still)[0]
        task = partial(resamples.batch, summary, change)
        gaps = np.concatenate(run_tasks(task, resamples.batches, n_jobs, "resamples")) - estimate
        if period is not None:
            gaps = _wrapped(gaps, period)
            estimate = _wrapped(estimate, period) if change else estimate
        squares = np.square(gaps, out=gaps).reshape(len(gaps), len(estimate), -1)
        families = [squares.reshape(len(gaps), -1)] if joint else np.moveaxis(squares, 2, 0)
        levels = np.array([[pointwise_level(family, self.level)] for family in families])
        errors = np.sqrt(squares.mean(axis=0)).T
        wide, narrow = (
            error.widths(errors, level).T.reshape(estimate.shape) for level in (levels, self.level)
        )
        bounds = estimate - wide, estimate + wide, estimate - narrow, estimate + narrow
        return SummaryBand(self.grid, estimate, *bounds)


def _wrapped(angles: Array, period: float) -> Array:
    return np.asarray((angles + period / 2) % period - period / 2)
