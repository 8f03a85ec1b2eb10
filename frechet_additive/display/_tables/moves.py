"""Moves of the base point, described in one quantity: what every table and plot shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...inference import SummaryBand
from ...protocol import Array, Quantity
from .description import describe, entries_of
from .terms import acting_terms

BOUNDS = "lower", "upper", "pointwise_lower", "pointwise_upper"


@dataclass(frozen=True)
class Effect:
    """The moves of the base point at m values of one term, for a quantity of k entries.

    ``size`` (m,) is the distance moved; ``estimate`` and ``change`` have shape (m, k).
    """

    term: Any
    grid: Array
    size: Array
    estimate: Array
    change: Array
    band: SummaryBand | None = None

    @property
    def discrete(self) -> bool:
        """Whether the values stand apart, and make no curve."""
        return self.grid.dtype == object or len(np.unique(self.grid)) <= 2

    @property
    def unbounded(self) -> bool:
        """Whether the band is infinite at some value."""
        return self.band is not None and bool(np.isinf(self.band.upper).any())

    def turns(self, period: float | None) -> Array:
        """Return what to add to each change, so that a curve of angles never jumps by a turn."""
        if period is None or self.discrete:
            return np.zeros_like(self.change)
        turns = np.unwrap(self.change, period=period, axis=0) - self.change
        return np.asarray(turns - period * np.round(np.median(turns, axis=0) / period))


@dataclass(frozen=True)
class Effects:
    """Several terms' effects on one quantity. ``baseline`` is that quantity at the base point."""

    baseline: Quantity
    terms: list[Effect]

    @classmethod
    def of(
        cls, model: Any, moves: Sequence[tuple[Any, Array, Array]], quantity: str | None
    ) -> Effects:
        """Describe (term, grid, points) triples together, so that they share a scale or a map."""
        points = np.concatenate([model.base_point_[None], *(stack for _, _, stack in moves)])
        found, sizes = (
            describe(model.geometry_, model.labels_, points, name)
            for name in (quantity, "distance")
        )
        changes = found.values - found.values[0]
        if not acting_terms(model):  # a plot would blow rounding errors up to its full scale
            changes[:] = 0
        if found.period is not None:
            changes -= found.period * np.round(changes / found.period)
        starts = np.cumsum([1, *(len(grid) for _, grid, _ in moves)])[:-1]
        parts = [np.split(x, starts)[1:] for x in (sizes.values[:, 0], found.values, changes)]
        return cls(
            replace(found, values=found.values[:1]),
            [Effect(move[0], move[1], *rest) for move, *rest in zip(moves, *parts, strict=True)],
        )

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each term, value and entry."""
        entries, frames = entries_of(self.baseline), []
        for effect in self.terms:
            count, width = effect.change.shape
            frame = entries.iloc[np.tile(np.arange(width), count)].assign(
                baseline=np.tile(self.baseline.values[0], count),
                estimate=effect.estimate.ravel(),
                change=effect.change.ravel(),
                size=np.repeat(effect.size, width),
                **{name: getattr(effect.band, name).ravel() for name in BOUNDS if effect.band},
            )
            frame.insert(0, "quantity", self.baseline.name)
            frame.insert(0, "value", np.repeat(effect.grid, width))
            frame.insert(0, "term", [effect.term] * len(frame))
            frames.append(frame)
        return pd.concat(frames, ignore_index=True)
