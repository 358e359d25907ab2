"""Cutting text at every delimiter and line end, which is right wherever no quoted cell holds one.

That is nearly every chunk. It is quicker than Arrow's reader, which copies each byte, and far quicker on
thousands of columns, where Arrow spends time on each.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from roccli import arrow
from roccli.reading.csv.lines import CR, LF
from roccli.reading.csv.quoting import QUOTE, SPACE


class Grid(NamedTuple):
    """The bytes of a text, and by row and cell the offset of the delimiter or line end after each cell."""

    data: np.ndarray
    stops: np.ndarray
    has_quotes: bool

    @classmethod
    def of(cls, text: bytes, delimiter: str, width: int, has_quotes: bool) -> "Grid | None":
        """None unless each line has `width` cells, and quotes stand only in pairs, around whole cells."""
        data, has_returns = np.frombuffer(text, np.uint8), CR in text
        is_stop = data == LF
        rows, stops_in_row = np.count_nonzero(is_stop), width + has_returns  # between CR and LF is one more cell
        is_stop |= data == ord(delimiter)
        if has_returns:
            is_stop |= data == CR
        if not text.endswith(b"\n") or np.count_nonzero(is_stop) != rows * stops_in_row:
            return None
        grid = cls(data, is_stop.nonzero()[0].reshape(rows, stops_in_row), False)
        ends = grid.stops[:, -1]
        is_regular = (data.take(ends) == LF).all()
        if has_returns:
            is_regular &= (data.take(ends - 1) == CR).all() and np.count_nonzero(data == CR) == rows
        if is_regular and has_quotes:
            starts, stops = grid._bounds(range(width))
            is_quoted = (data.take(starts) == QUOTE) & (data.take(stops - 1) == QUOTE) & (stops - starts > 1)
            is_regular = 2 * np.count_nonzero(is_quoted) == np.count_nonzero(data == QUOTE)
        return grid._replace(has_quotes=has_quotes) if is_regular else None

    def texts(self, cell: int) -> pa.Array:
        starts, stops = self._bounds([cell])
        if (stops - starts == 1).all():  # as most labels are
            return arrow.from_spans(self.data.take(starts), np.arange(len(starts) + 1, dtype=np.int32))
        return _taken(self.data, starts, stops)

    def numbers(self, cells: list[int], mark: str, missing: Collection[bytes]) -> tuple[np.ndarray, np.ndarray]:
        """A line for each of the ascending `cells`, and which are missing. Any other text raises ArrowInvalid."""
        data, (starts, stops) = self.data, self._bounds(cells)
        starts += data.take(starts) == SPACE
        is_missing = data.take(stops - 1) - np.uint8(ord("0")) > 9  # so far, any cell that ends in no digit
        if len(odd := is_missing.nonzero()[0]):
            codes, words = arrow.coded(_taken(data, np.minimum(starts[odd], stops[odd]), stops[odd]))
            is_missing[odd] = np.take([word in missing for word in words], codes)
        if mark == ",":
            # Points and commas change places. Their codes differ in one bit.
            data = data ^ (data | 2 == ord(".")).view(np.uint8) * np.uint8(2)
        is_read = np.zeros((len(starts), 2), bool)
        is_read[:, 0] = ~is_missing
        values = arrow.numbers(arrow.cast(_with_gaps(data, starts, stops, is_read), pa.float64()), np.float64)[::2]
        return np.ascontiguousarray(values.reshape(-1, len(cells)).T), is_missing.reshape(-1, len(cells)).T

    def _bounds(self, cells: list[int] | range) -> tuple[np.ndarray, np.ndarray]:
        """Where these cells start and stop, row after row, inside any quotes."""
        places = np.add.outer(np.arange(0, self.stops.size, self.stops.shape[1]), cells).ravel()
        starts, stops = self.stops.take(places - 1) + 1, self.stops.take(places)
        starts[0] *= cells[0] > 0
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
