"""The kinds of term, and the basis that each takes for its predictor."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..protocol import Array
from ._bases import Basis, Levels, Spline

# Towards a gap, each piece is this many times as long as the one before.
GRADE = 2
TIE = 1e-14  # values so close, as a share of their size, are equal but for rounding


@dataclass(frozen=True)
class Periodic:
    """A smooth term that repeats, such as ``Periodic(365)`` for the day of the year.

    The text ``"periodic=365"`` means the same.
    """

    period: float

    def __post_init__(self) -> None:
        if not 0 < self.period < math.inf:
            raise ValueError(f"The period is {self.period}. It must be a positive number.")

    def __str__(self) -> str:
        return f"periodic={self.period:.15g}"


type Kind = str | Periodic


def parse_kind(kind: Any, column: Any) -> Kind:
    """Check one value of the ``terms`` parameter."""
    if isinstance(kind, Periodic) or kind in ("smooth", "linear", "categorical"):
        return kind  # type: ignore[no-any-return]
    if isinstance(kind, str) and kind.startswith("periodic="):
        with suppress(ValueError):
            return Periodic(float(kind.removeprefix("periodic=")))
    raise ValueError(
        f'The term of column "{column}" is {kind!r}. Use "smooth", "linear", "categorical", '
        'or "periodic=" followed by a positive period, as in "periodic=24".'
    )


@dataclass(frozen=True)
class Term:
    """One predictor's kind, and its training values ``x`` (n,)."""

    kind: Kind
    x: Array

    @classmethod
    def of(cls, kind: Kind, x: Array) -> Term:
        """Describe a column. A curve through two values is a line, and through one is nothing."""
        term = cls(kind, x % kind.period if isinstance(kind, Periodic) else x)
        if _three_apart(term.x[:9].tolist()) or len(term.values) > 2:
            return term
        kind = "linear" if kind == "smooth" else kind
        return cls(kind if len(term.values) == 2 else "constant", term.x)

    @cached_property
    def values(self) -> Array:
        """The sorted distinct values."""
        values = np.sort(self.x)
        tied = values[1:] - values[:-1] <= TIE * np.abs(values[1:])
        return values[np.append(True, ~tied)] if tied.any() else values

    @property
    def curved(self) -> bool:
        """Whether the term needs a choice of smoothing."""
        return self.kind == "smooth" or isinstance(self.kind, Periodic)

    @property
    def unpenalised(self) -> int:
        """The degrees of freedom that no smoothing removes."""
        return (
            len(self.values) - 1
            if self.kind == "categorical"
            else int(self.kind in ("smooth", "linear"))
        )

    def basis(self, pieces: int, degree: int = 3) -> Basis:
        """Return the term's basis, of about ``pieces`` polynomial pieces where it is curved."""
        values = self.values
        if isinstance(self.kind, Periodic):
            return Spline(np.linspace(0, self.kind.period, max(pieces, 4) + 1), degree, "wrap")
        if self.kind == "linear":
            return Spline(values[[0, -1]], 1, "continue")
        if self.kind != "smooth":
            return Levels(int(values[-1]) + 1 if self.kind == "categorical" else 1)
        return Spline(_graded(self._breaks(min(pieces, 2 * len(values)))), degree)

    def _breaks(self, pieces: int) -> Array:
        scale = self._scale
        breaks: Array = np.interp(np.arange(pieces + 1) * scale[-1] / pieces, scale, self.values)
        breaks[-1] = self.values[-1]
        return breaks

    @cached_property
    def _scale(self) -> Array:
        """The values on a scale halfway between themselves and their ranks, where breaks are even.

        So a skewed predictor gets detail where its data are. No gap counts for more than a quarter
        of the range that is left without the three widest, lest an outlier take half the breaks.
        """
        steps = self.values[1:] - self.values[:-1]
        if len(steps) > 10:
            steps = np.minimum(steps, np.partition(steps, -3)[:-3].sum() / 4)
        return np.concatenate([[0], (steps / steps.sum() + 1 / len(steps)).cumsum()])


def _three_apart(values: list[float]) -> bool:
    """Tell, without sorting a whole column, whether its first few show three clear values."""
    values.sort()
    low, middle, high = values[0], values[len(values) // 2], values[-1]
    return min(middle - low, high - middle) > 1e-6 * max(high, -low)


def _graded(breaks: Array) -> Array:
    """Split each piece that is far longer than a neighbour, so that no spline spans both scales."""
    widths = breaks[1:] - breaks[:-1]
    if widths.max() <= GRADE**2 * widths.min():
        return breaks
    while True:
        breaks = np.unique(breaks)
        widths = breaks[1:] - breaks[:-1]
        after, before = widths[1:] > GRADE**2 * widths[:-1], widths[:-1] > GRADE**2 * widths[1:]
        if not (after.any() or before.any()):
            return breaks
        added = [
            (breaks[1:-1] + GRADE * widths[:-1])[after],
            (breaks[1:-1] - GRADE * widths[1:])[before],
        ]
        breaks = np.concatenate([breaks, *added])
