"""Cutting text at every delimiter and line end, which is right wherever no quoted cell holds one.

That is nearly every chunk. It is quicker than Arrow's reader, which copies each byte, and far quicker on
thousands of columns, where Arrow spends time on each.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from roccli import arrow
from roccli.reading.csv.lines import CR, LF, Occurrences
from roccli.reading.csv.quoting import QUOTE, SPACE
from roccli.threads import spans

CACHED_CELLS = 1 << 18
WIDE = 16  # from this many cells for each that is wanted, it pays not to find the others


class Grid(NamedTuple):
    """The bytes of a text, and by row and cell the offsets at which each cell starts, and at which the next does."""

    data: np.ndarray
    starts: np.ndarray
    nexts: np.ndarray
    cells: np.ndarray  # those that `starts` has, which may be only some
    has_quotes: bool = False

    @classmethod
    def of(cls, text: bytes, delimiter: str, width: int, wanted: list[int], has_quotes: bool) -> "Grid | None":
        """None unless each line has `width` cells, and quotes stand only in pairs, around whole cells."""
        data, has_returns, is_start = np.frombuffer(text, np.uint8), CR in text, np.empty(len(text) + 1, bool)
        rows = np.count_nonzero(np.equal(data, LF, out=is_start[1:]))
        is_start[0] = True
        for byte in (ord(delimiter), CR)[: 1 + has_returns]:
            is_start[1:] |= data == byte
        width += has_returns  # between CR and LF lies one more cell, which is empty
        if not text.endswith(b"\n") or np.count_nonzero(is_start) != 1 + rows * width:
            return None
        if has_quotes or width < WIDE * len(wanted):
            cells, edges = np.arange(width), is_start.nonzero()[0]
        else:
            cells = np.array(sorted({0, *wanted, *(cell + 1 for cell in wanted)} - {width}))
            ordinals = np.append(np.add.outer(np.arange(rows) * width, cells), rows * width)
            edges = Occurrences(is_start).offsets_of(ordinals)
        grid = cls(data, edges[:-1].reshape(rows, -1), edges[1:].reshape(rows, -1), cells)
        is_regular = (data.take(grid.nexts[:, -1] - 1) == LF).all()
        if has_returns:
            is_regular &= (data.take(grid.nexts[:, -1] - 2) == CR).all() and np.count_nonzero(data == CR) == rows
        if is_regular and has_quotes:
            is_quoted = (data.take(edges[:-1]) == QUOTE) & (data.take(edges[1:] - 2) == QUOTE) & (np.diff(edges) > 2)
            is_regular = 2 * np.count_nonzero(is_quoted) == np.count_nonzero(data == QUOTE)
        return grid._replace(has_quotes=has_quotes) if is_regular else None

    def texts(self, cell: int) -> pa.Array:
        starts, stops = self._bounds(slice(None), self.cells.searchsorted([cell]))
        if (stops - starts == 1).all():  # as most labels are
            return arrow.from_spans(self.data.take(starts), np.arange(len(starts) + 1, dtype=np.int32))
        return _taken(self.data, starts, stops)

    def numbers(self, cells: list[int], mark: str, missing: Collection[bytes]) -> tuple[np.ndarray, np.ndarray]:
        """A line for each of the ascending `cells`, and which are missing. Any other text raises ArrowInvalid."""
        data, places, shape = self.data, self.cells.searchsorted(cells), (len(cells), len(self.starts))
        # With decimal commas, points and commas change places. Their codes differ in one bit.
        pointed = data if mark == "." else data ^ (data | 2 == ord(".")).view(np.uint8) * np.uint8(2)
        values, are_missing = np.empty(shape), np.zeros(shape, bool)
        for rows in spans(len(self.starts), 1 + CACHED_CELLS // len(cells)):
            starts, stops = self._bounds(rows, places)
            starts += data.take(starts) == SPACE
            is_read = np.zeros(2 * len(starts), bool)
            is_read[::2] = True
            if len(odd := np.flatnonzero(data.take(stops - 1) - np.uint8(ord("0")) > 9)):  # they end in no digit
                codes, words = arrow.coded(_taken(data, np.minimum(starts[odd], stops[odd]), stops[odd]))
                is_read[2 * odd] = np.take([word not in missing for word in words], codes)
                are_missing[:, rows] = ~is_read[::2].reshape(-1, len(cells)).T
            found = arrow.cast(_with_gaps(pointed, starts, stops, is_read), pa.float64())
            values[:, rows] = arrow.numbers(found, np.float64)[::2].reshape(-1, len(cells)).T
        return values, are_missing

    def _bounds(self, rows: slice, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where the cells at these places start and stop, row after row, inside any quotes."""
        starts, stops = self.starts[rows].take(places, 1).ravel(), self.nexts[rows].take(places, 1).ravel() - 1
        if self.has_quotes:
            is_quoted = self.data.take(starts) == QUOTE
            return starts + is_quoted, stops - is_quoted
        return starts, stops


def _with_gaps(data: np.ndarray, starts: np.ndarray, stops: np.ndarray, valid: np.ndarray | None = None) -> pa.Array:
    """Each cell, and after it what lies before the next. Arrow's cells must adjoin, and this way nothing is copied."""
    offsets = np.empty(2 * len(starts) + 1, np.int32)
    offsets[:-1:2], offsets[1::2], offsets[-1] = starts, stops, stops[-1]
    return arrow.from_spans(data, offsets, valid)


def _taken(data: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> pa.Array:
    return arrow.take(_with_gaps(data, starts, stops), np.arange(0, 2 * len(starts), 2))
