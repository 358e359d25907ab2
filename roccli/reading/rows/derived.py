"""A column as --by and --where see it: as it is written, by calendar period, or in bins."""

import re
from collections.abc import Callable
from datetime import date
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from roccli import arrow
from roccli.errors import Place, RoccliError, quoted, suggestion
from roccli.reading import cells
from roccli.reading.block import NUMBER, TEXT
from roccli.reading.request import ColumnSpec
from roccli.reading.rows import keys

PERIODS: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: "{}-W{:02}".format(*day.isocalendar()[:2]),
    "month": lambda day: day.isoformat()[:7],
    "quarter": lambda day: f"{day.year}-Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
}
_MOMENT = re.compile(r"[0-9]{4}-[0-9]{2}(-[0-9]{2}([T ]([0-9]{2}(:[0-9]{0,2}){0,2}(\.[0-9]*)?)?)?)?")
_SHORT_HOUR = r"([T ])([0-9]:)"  # as Excel saves 9:00
_EARLIEST = "0000-01-01 00:00:00.000000000"


class Derived(NamedTuple):
    column: ColumnSpec
    period: str = ""
    cuts: tuple[str, ...] = ()

    @property
    def kind(self) -> str:
        return NUMBER if self.cuts else TEXT

    @property
    def bins(self) -> list[str]:
        inner = [f"{low} to <{high}" for low, high in pairwise(self.cuts)]
        return [f"<{self.cuts[0]}", *inner, f">={self.cuts[-1]}"] if self.cuts else []

    def texts(self, column: Any, place: Callable[[int], Place]) -> pa.Array:
        """Each cell as a group's name, or as an integer that stands for its digits. A missing one is empty."""
        if self.cuts:
            codes = np.searchsorted([float(cut) for cut in self.cuts], column, "right")
            names, codes = [*self.bins, ""], np.where(np.isnan(column), len(self.cuts) + 1, codes)
        elif self.period:
            moments, codes = moments_of(column, 10, place)
            names = [moment and PERIODS[self.period](date.fromisoformat(moment)) for moment in moments]
        else:
            return keys.tidied(column)
        return arrow.take(arrow.from_texts(names), codes)


def derived_from(spec: ColumnSpec, is_column: Callable[[str], bool]) -> Derived:
    """Read COL, COL:PERIOD or COL:CUT,CUT. A column's own name always wins."""
    column, _, how = str(spec).rpartition(":")
    if isinstance(spec, int) or is_column(spec) or not is_column(column):
        return Derived(spec)
    if how.strip().lower() in PERIODS:
        return Derived(column, period=how.strip().lower())
    cuts = tuple(cut.strip() for cut in how.split(","))
    numbers = [number_in(cut) for cut in cuts]
    if None in numbers or not all(low < high for low, high in pairwise(numbers)):  # type: ignore[operator]
        remedy = f"{suggestion(how, PERIODS)}Give one of {', '.join(PERIODS)}, or rising cuts, as in {column}:40,65."
        raise RoccliError(f"{quoted(how)} is no way to group the column {quoted(column)}", remedy)
    return Derived(column, cuts=cuts)


def number_in(text: str) -> float | None:
    try:
        return None if np.isnan(number := float(text)) else number
    except ValueError:
        return None


def moment_in(text: str, length: int) -> str | None:
    """An ISO date or time, filled or cut to `length`, so that text compares as time does. No time zone applies."""
    if not _MOMENT.fullmatch(text):
        return None
    filled = text.replace("T", " ") + _EARLIEST[len(text) :]
    try:
        date.fromisoformat(filled[:10])
    except ValueError:
        return None
    return filled[:length]


def moments_of(column: pa.Array, length: int, place: Callable[[int], Place]) -> tuple[list[str], np.ndarray]:
    """The distinct moments, to `length` characters and empty where missing, and the code of each row's."""
    import pyarrow.compute as pc

    texts = keys.tidied(column).cast(pa.string())
    if length > 10:
        texts = pc.replace_substring_regex(texts, _SHORT_HOUR, r"\10\2")
        if (row := pc.index(pc.match_substring_regex(texts, r"(?i)[ap]\.?m"), True).as_py()) >= 0:
            raise RoccliError(f"{quoted(texts[row].as_py())} is not an ISO time", "Use the 24-hour clock.", place(row))
    (codes, distinct), moments = arrow.coded(pc.utf8_slice_codeunits(texts, 0, max(length, 11))), []
    for code, text in enumerate(distinct):
        moment = "" if cells.is_missing(text) else moment_in(re.sub("(?<=:..)[Z+-].*", "", text), length)
        if moment is None:
            row = int((codes == code).argmax())
            remedy = "Write dates as 2026-03-01. Other orders of day and month are never guessed."
            raise RoccliError(f"{quoted(texts[row].as_py())} is not an ISO date", remedy, place(row))
        moments.append(moment)
    return moments, codes
