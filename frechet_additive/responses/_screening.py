"""Missing values and invalid points: an error by default, dropped or repaired on request."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from .._phrases import counted, name_some, quoted
from ..errors import InvalidPointError, RowsError
from ..geometry import check_points, find_faults
from ..protocol import Array, Labels, SpaceLike
from ..registry import resolve_space
from ._responses import Responses

type Missing = Literal["raise", "drop"]
type Invalid = Literal["raise", "drop", "nearest"]
type RowNamer = Callable[[Array], list[str]]


class DataChangedWarning(UserWarning):
    """Rows were dropped or repaired, as the user asked. ``Responses.notes`` keeps the text."""


@dataclass
class Screening:
    """The user's choices for one conversion, and the record of what they removed."""

    missing: Missing = "raise"
    invalid: Invalid = "raise"
    notes: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    name_rows: RowNamer | None = None  # of a table with one row for each unit

    def __post_init__(self) -> None:
        check_choice("missing", self.missing, ["raise", "drop"])
        check_choice("invalid", self.invalid, ["raise", "drop", "nearest"])

    def report(self, note: str) -> None:
        """Keep a note for the result, and show it."""
        self.notes.append(note)
        warnings.warn(note, DataChangedWarning, stacklevel=4)

    def admit_gaps(self, gaps: Any, names: Sequence[str], where: str, what: str = "row") -> None:
        """Raise for the rows with missing values, or report that they are dropped."""
        if not gaps.any():
            return
        summary = f"{counted(int(gaps.sum()), what)} with missing values in {where}"
        named = name_some(dict.fromkeys(names), 30)
        if self.missing == "raise":
            raise RowsError(
                f'Found {summary}: {named}. Fill them in, or pass missing="drop".',
                np.flatnonzero(gaps),
            )
        self.report(f"Dropped {summary}: {named}.")

    def finish(self, points: Array, ids: Labels, labels: Any, space: SpaceLike | None) -> Responses:
        """Return the complete and valid points. A unit that lacks a value holds NaN."""
        whole = Responses(points, ids, labels, space)
        if not whole.points.size:
            raise ValueError("The responses hold no points. Pass at least one unit.")
        keep = np.ones(len(whole), bool)
        if np.isnan(whole.points.min()):
            gaps = np.isnan(whole.points.reshape(len(whole), -1)).any(axis=1)
            named = name_units(whole.ids, gaps, self.name_rows)
            self.admit_gaps(gaps, named, "the responses", "unit")
            keep[gaps] = False
        if space is not None and keep.any():
            keep &= self._validate(whole, keep, space)
        if not keep.any():
            raise ValueError(f"No unit is left. {' '.join(self.notes)} Check the data and space.")
        result: Responses = whole if keep.all() else whole[keep]
        result.dropped = [
            row if ids is None else ids[row] for row in np.flatnonzero(~keep).tolist()
        ]
        result.notes, result.source_columns = self.notes, self.columns
        return result

    def _validate(self, whole: Responses, complete: Array, name: SpaceLike) -> Array:
        """Return the mask of the units that may stay, after any repair."""
        space: Any = resolve_space(name)
        if hasattr(space, "adapt"):
            space = space.adapt(whole.shape[1:], whole.labels)
        points = whole.points
        if not complete.all():  # stand-ins keep the row numbers of messages true
            points = points[np.where(complete, np.arange(len(whole)), complete.argmax())]
        faults, bad = find_faults(space, points), np.zeros(len(whole), bool)
        bad[list(faults)] = True
        bad &= complete
        if not bad.any():
            return ~bad
        named = name_units(whole.ids, bad, self.name_rows)
        cause = f"{named[0]} {faults[int(np.argmax(bad))]}"
        summary = f"{counted(len(named), 'invalid point')} of {space!r}: {name_some(named, 30)}."
        repair = getattr(space, "nearest", getattr(space, "project", None))
        if self.invalid == "drop":
            self.report(f"Dropped {summary}")
            return ~bad
        if self.invalid == "raise" or repair is None or not np.isfinite(points[bad]).all():
            remedy = 'invalid="drop"' + ' or "nearest"' * (self.invalid == "raise")
            raise InvalidPointError(
                f"The response of {cause} Found {summary} Correct them, or pass {remedy}.",
                np.flatnonzero(bad),
            )
        whole.points = whole.points.copy()
        whole.points[bad] = repair(points[bad])
        check_points(space, whole.points[bad], "Even once repaired, Y", named)
        self.report(f"Repaired {summary}")
        return np.ones(len(whole), bool)


def name_units(ids: Labels, chosen: Any, name_rows: RowNamer | None = None) -> list[str]:
    """Name the units of a mask by id or, without ids, by their table's rows or by position."""
    if ids is None and name_rows is not None:
        return name_rows(chosen)
    rows = np.flatnonzero(chosen)
    return [f"Y[{row}]" for row in rows] if ids is None else quoted(ids[row] for row in rows)


def check_choice(option: str, value: Any, choices: Sequence[str]) -> None:
    """Refuse an option's value unless it is one of the choices."""
    if value not in choices:
        raise ValueError(f"{option}={value!r} is unknown. Choose {', '.join(quoted(choices))}.")
