"""The kinds of term, and the basis that each takes for its predictor."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..protocol import Array
from ._bases import Basis, Levels, Spline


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


Kind = str | Periodic


def parse_kind(kind: Any, column: Any) -> Kind:
    """Check one value of the ``terms`` parameter."""
    if isinstance(kind, Periodic) or kind in ("smooth", "linear", "categorical"):
        return kind  # type: ignore[no-any-return]
    try:
        return Periodic(float(kind.removeprefix("periodic=") if "=" in kind else "none"))
    except (AttributeError, TypeError, ValueError):
        raise ValueError(
            f'The term of column "{column}" is {kind!r}. Use "smooth", "linear", "categorical", '
            'or "periodic=" followed by a positive period, as in "periodic=24".'
        ) from None


@dataclass(frozen=True)
class Term:
    """One predictor's kind, and its sorted distinct training values."""

    kind: Kind
    values: Array

    @classmethod
    def of(cls, kind: Kind, x: Array) -> "Term":
        """Describe a column. A curve through two values is a line, and through one is nothing."""
        values = np.sort(x % kind.period if isinstance(kind, Periodic) else x)
        tied = values[1:] == values[:-1]
        values = values[np.append(True, ~tied)] if tied.any() else values
        if kind == "smooth" and len(values) == 2:
            kind = "linear"
        return cls(kind if len(values) > 1 else "constant", values)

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
        # Breaks are even on a scale halfway between the values and their ranks, so a skewed
        # predictor gets detail where its data are, and its tail is not one long piece.
        scale = (values - values[0]) / (values[-1] - values[0]) + np.arange(len(values)) / (
            len(values) - 1
        )
        pieces = min(pieces, 2 * len(values))
        return Spline(
            np.unique(np.interp(np.arange(pieces + 1) * 2 / pieces, scale, values)), degree
        )
