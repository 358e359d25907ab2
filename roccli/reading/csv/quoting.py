"""Which parts of delimited text are inside quotes, and the text as Arrow and the csv module need it."""

import re
from functools import reduce
from typing import NamedTuple

import numpy as np

from roccli.errors import Place, RoccliError
from roccli.reading.csv.lines import CR, LF, Occurrences, marks_of, packed

QUOTE, SPACE, TAB = b'" \t'


class Syntax(NamedTuple):
    delimiter: str  # a space stands for any run of spaces and tabs
    quotes: bool = True


class QuotedCells:
    """A quote opens a cell only at the cell's start; anywhere else it is text. Inside a cell, "" is a quote."""

    def __init__(self, text: bytes, delimiter: str) -> None:
        self._borders = b"\r\n" + (b" \t" if delimiter == " " else delimiter.encode())
        self._quotes = Occurrences(marks_of(text, QUOTE))
        self.has_strays = self._find_strays(text)
        # Without strays, counting the quotes tells what is inside them. With them, each cell has to be found.
        self._bounds = None
        self.closing_early = np.empty((0, 2), int)  # the spans of cells that go on after their closing quote
        if self.has_strays:
            cell = rb'"(?<![^%b]")[^"]*+(?:""[^"]*+)*+"?' % re.escape(self._borders)
            # The added space is part of a cell only if that is still open.
            spans = np.array([found.span() for found in re.finditer(cell, text + b" ")], int).reshape(-1, 2)
            following = np.frombuffer(text, np.uint8).take(spans[:, 1], mode="clip")
            self.closing_early = spans[~np.isin(following, list(self._borders))]
            self._bounds = spans.ravel()
        self.is_open = bool(self.contain(np.array([len(text)]))[0])  # at the end of the text

    def contain(self, offsets: np.ndarray) -> np.ndarray:
        """Of offsets that hold no quote themselves."""
        if self._bounds is None:
            return self._quotes.count_before(offsets) & 1 == 1
        return self._bounds.searchsorted(offsets, "right") & 1 == 1

    def _find_strays(self, text: bytes) -> bool:
        """Whether text comes just before a quote that would open a cell, or just after one that would close it."""
        quotes, opening = self._quotes.words, self._quotes.odd_ones()
        borders = (packed(marks_of(text, byte)) for byte in self._borders if byte in text)
        others = ~reduce(np.bitwise_or, borders, quotes)
        return bool((opening & _next(others) | others & _next(quotes ^ opening)).any())


def standardized(text: bytes, syntax: Syntax) -> bytes:
    """With "" for Spark's \\", and with a single space between aligned cells."""
    if syntax.quotes and b"\\" in text and b'\\"' in text:
        text = _unescaped(text, syntax.delimiter)
    return _squeezed(text, syntax.quotes) if syntax.delimiter == " " and text else text


def unclosed_quote(place: Place, problem: str = "a quote opens in this row and never closes") -> RoccliError:
    remedy = 'Close the quote, or write a quote inside a quoted cell as "". If no cell is quoted, give --no-quotes.'
    return RoccliError(problem, remedy, place)


def _next(bits: np.ndarray) -> np.ndarray:
    """The bits of the places that follow these."""
    moved = bits << np.uint64(1)
    moved[1:] |= bits[:-1] >> np.uint64(63)
    return moved


def _unescaped(text: bytes, delimiter: str) -> bytes:
    """A backslash escapes a quote only where that reading alone leaves no quote astray: not in "C:\\"."""
    usual = QuotedCells(text, delimiter)
    if not usual.has_strays and not usual.is_open:
        return text
    doubled = b"\\\\".join(piece.replace(b'\\"', b'""') for piece in text.split(b"\\\\"))
    escaped = QuotedCells(doubled, delimiter)
    return doubled if not escaped.has_strays and (usual.has_strays or not escaped.is_open) else text


def _squeezed(text: bytes, quotes: bool) -> bytes:
    data = np.frombuffer(text, np.uint8)
    is_blank = (data == SPACE) | (data == TAB)
    is_gap = is_blank | (data == LF) | (data == CR)
    if TAB not in text and not is_blank[0] and not (is_blank[1:] & is_gap[:-1] | is_blank[:-1] & is_gap[1:]).any():
        return text
    if quotes and QUOTE in text:
        gaps = is_gap.nonzero()[0]
        inside = gaps[QuotedCells(text, " ").contain(gaps)]
        is_blank[inside] = is_gap[inside] = False
    # Each run of blanks keeps its last, unless the run ends or starts a line.
    keep = np.flatnonzero(~(is_blank & np.append(is_gap[1:], True)))
    data, is_blank, is_gap = (each.take(keep) for each in (np.where(is_blank, np.uint8(SPACE), data), is_blank, is_gap))
    return data.compress(~(is_blank & np.append(True, is_gap[:-1]))).tobytes()
