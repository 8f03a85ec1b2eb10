"""Dates in any common spelling, rewritten as ISO text so that they match and sort."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, time
from functools import cache

from .numbers import MISSING

STAMP = re.compile(r"(?P<day>.{6,20}?)(?:(?:T|,? +)(?P<time>\d\d?:\d\d.*))?")
TWO_NUMBERS = re.compile(r"\d\D+\d")  # every date has them, and strptime is slow to fail
UNAMBIGUOUS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d-%b-%Y", "%d-%b-%y"),
    *("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
]
DAY_FIRST = {
    True: ["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"],
    False: ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"],
}


def iso_text(moment: datetime) -> str:
    """Write a moment in one way: midnight as its date alone, and any time zone as UTC."""
    if moment.tzinfo is not None:
        return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")
    return moment.date().isoformat() if moment.time() == time() else moment.isoformat()


def standard_dates(cells: Sequence[str], dayfirst: bool | None, where: str) -> list[str]:
    """Rewrite cells as ISO text if all are dates or missing, and otherwise return them as they are.

    >>> standard_dates(["31/01/2024", "1 Feb 2024", "02/02/2024 6:30"], None, "")
    ['2024-01-31', '2024-02-01', '2024-02-02T06:30:00']
    """
    readings = []
    for order in (True, False) if dayfirst is None else (dayfirst,):
        with suppress(ValueError):
            readings.append(_read_all(cells, UNAMBIGUOUS + DAY_FIRST[order]))
    if len(readings) == 2 and readings[0] != readings[1]:
        cell, one, other = next(
            row for row in zip(cells, *readings, strict=True) if row[1] != row[2]
        )
        raise ValueError(
            f'{where} holds "{cell}", which is {one} or {other}. Pass dayfirst=True or False, or '
            "write the dates as YYYY-MM-DD."
        )
    return readings[0] if readings else list(cells)


def _read_all(cells: Sequence[str], formats: list[str]) -> list[str]:
    @cache
    def day(text: str) -> datetime:
        return _parse(text, formats)

    @cache
    def clock(text: str) -> time:
        with suppress(ValueError):
            return time.fromisoformat(text)
        return _parse(text, ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p"]).time()

    def rewrite(cell: str) -> str:
        stamp = STAMP.fullmatch(cell)
        if stamp is None or not TWO_NUMBERS.search(stamp["day"]):
            raise ValueError(cell)
        return iso_text(datetime.combine(day(stamp["day"]), clock(stamp["time"] or "00:00")))

    return [cell if cell.lower() in MISSING else rewrite(cell) for cell in cells]


def _parse(text: str, formats: list[str]) -> datetime:
    for form in formats:
        with suppress(ValueError):
            return datetime.strptime(text, form)
    raise ValueError(text)
