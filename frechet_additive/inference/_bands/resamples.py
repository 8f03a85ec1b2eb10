"""A band's points, drawn again under the errors of its coefficients."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...protocol import Array
from .._linear.linearisation import Linearisation
from .._linear.sampling_error import SamplingError

type Summary = Callable[[Array], Any]


@dataclass(frozen=True)
class Resamples:
    """What it takes to draw a band's points again.

    ``rows`` and ``reference_rows`` (m, k) combine the coefficients of ``error`` into the errors of
    the places ``centres`` and ``references``.
    """

    linear: Linearisation
    centres: Array
    references: Array
    rows: Array
    reference_rows: Array
    error: SamplingError
    change_error: SamplingError
    batches: list[tuple[int, int]]

    def error_of(self, change: bool) -> SamplingError:
        """Return the error of the centres, or of the ``change`` from the references to them."""
        return self.change_error if change else self.error

    def summarised(self, summary: Summary, change: bool, draws: Array) -> Array:
        """Return the summaries (b, m, ...) under errors (k, b, D) of the coefficients."""
        values = self._values(summary, self.centres, self.rows, draws)
        if change:
            return values - self._values(summary, self.references, self.reference_rows, draws)
        return values

    def batch(self, summary: Summary, change: bool, batch: tuple[int, int]) -> Array:
        """Return the summaries in one batch of resamples."""
        return self.summarised(summary, change, self.error.draws(*batch))

    def distances(self, change: bool, draws: Array) -> Array:
        """Return how far errors (k, b, D) of the coefficients move each centre, of shape (m, b).

        With ``change``, the reference errs too, and the move between them starts at its estimate.
        """
        geometry, found = self.linear.frame.geometry, []
        draws = np.concatenate([np.zeros_like(draws[:, :1]), draws], axis=1)
        for k, (centre, row) in enumerate(zip(self.centres, self.rows, strict=True)):
            ends = self._moved(centre, row, draws)
            if change:
                own = k % len(self.references)
                starts = self._moved(self.references[own], self.reference_rows[own], draws)
                ends = geometry.transport(starts, ends, starts[0])
            found.append(geometry.distance(ends[0], ends[1:]))
        return np.array(found)

    def _moved(self, place: Array, row: Array, draws: Array) -> Array:
        return self.linear.points(self.linear.shifted(place, np.tensordot(row, draws, 1)))

    def _values(self, summary: Summary, places: Array, rows: Array, draws: Array) -> Array:
        values = []
        for place, row in zip(places, rows, strict=True):
            moved = self._moved(place, row, draws)
            found = np.asarray(summary(self.linear.frame.geometry.decode(moved)), dtype=float)
            if found.shape[:1] != moved.shape[:1] or not np.isfinite(found).all():
                raise ValueError(
                    f"For {len(moved)} point(s) the summary returned an array of shape "
                    f"{found.shape}. It must take a stack of points and return finite numbers, "
                    "one row for each point."
                )
            values.append(found)
        return np.stack(values, axis=1)
