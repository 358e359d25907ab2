"""Rows whose quoted cells hold line breaks, and the stray quotes that only look like them."""

import re
from collections.abc import Callable
from itertools import repeat

import numpy as np

from roccli.errors import Place, RoccliError, plural
from roccli.reading import cells
from roccli.reading.block import LABEL
from roccli.reading.conversion import Converter
from roccli.reading.csv import lines
from roccli.reading.csv.quoting import QuotedCells, unclosed_quote


class LineTest:
    """Whether lines would pass as rows of data, with their quotes taken as text."""

    def __init__(
        self, width: int, delimiter: str, cell_of: dict[str, int], convert: Converter, head: Callable[[int], list[str]]
    ) -> None:
        self.width, self.delimiter, self.missing = width, delimiter, convert.missing
        self.numbers = [cell_of[role] for role in convert.notations]
        self.labels = {
            cell_of[role]: {cells.label_key(cell) for cell in set(head(column.position)) if not self._is_missing(cell)}
            for role, column in convert.columns.items()
            if column.kind == LABEL
        }

    def may_pass(self, text: bytes, starts: np.ndarray) -> np.ndarray:
        """A quick first look at the lines that start there: one cell that should be a number is no word."""
        if not self.numbers or self.delimiter == " ":
            return np.ones(len(starts), bool)
        separator = re.escape(self.delimiter)
        # Its cell holds no letter but e, or a bracket as in tensor(0.9), or a word for a missing or endless value.
        words = "|".join(map(re.escape, [*cells.MISSING, *self.missing, "inf", "infinity"]))
        inside, end = f"[^{separator}\\r\\n", f"[{separator}\\r\\n]"
        number = f'{inside}a-df-zA-DF-Z]*+{end}|{inside}(]*+[(]|[-+ "]*?(?i:{words})[ "]*+{end}'
        pattern = re.compile(f"(?:[^{separator}]*+{separator}){{{self.numbers[0]}}}(?:{number})".encode())
        return np.fromiter(map(bool, map(pattern.match, repeat(text), starts.tolist())), bool, len(starts))

    def passes(self, text: bytes) -> bool:
        """Whether the lines hold more than one valid row, or more than two where the first or last line is ragged."""
        separator = None if self.delimiter == " " else self.delimiter
        rows = [line.decode(errors="replace").split(separator) for line in text.splitlines()]
        is_whole = len(rows[0]) == len(rows[-1]) == self.width
        return sum(self._worth(row) for row in rows if len(row) == self.width) > (1 if is_whole else 2)

    def _worth(self, row: list[str]) -> float:
        """1 for a row of valid cells, and a half where some of them are missing."""
        used = [*self.labels, *self.numbers]
        present = [cell for cell in used if not self._is_missing(row[cell])]
        for cell in present:
            if cell not in self.labels and cells.is_word(row[cell]):
                return 0
            if len(self.labels.get(cell, ())) == 2 and cells.label_key(row[cell]) not in self.labels[cell]:
                return 0
        return 1 if present == used else bool(present) / 2

    def _is_missing(self, cell: str) -> bool:
        return cells.is_missing(cells.blanked([cell], self.missing)[0])


class RowSpans:
    """The lines, from 0, on which each row of a text starts and ends. An empty line is a row here."""

    def __init__(self, text: bytes, delimiter: str) -> None:
        self.text, self.delimiter = text, delimiter
        self.borders = np.append(0, lines.line_ends(text))
        self.quoted = QuotedCells(text, delimiter)
        self.lasts = (~self.quoted.contain(self.borders[1:] - 1)).nonzero()[0]
        self.firsts = np.append(0, self.lasts + 1)[:-1]
        self.whole_lines = int(self.lasts[-1]) + 1 if len(self.lasts) else 0  # any others are in an open cell

    def require_clean_closes(self, origin: Place) -> None:
        """A cell that spans lines must end at its closing quote."""
        spans = self.borders.searchsorted(self.quoted.closing_early, "right")
        for first, last in spans[spans[:, 0] < spans[:, 1]].tolist():
            distance = plural(last - first, "line")
            problem = f"a quote opens here, and swallows every row up to a stray quote {distance} below"
            raise unclosed_quote(origin._replace(line=first), problem)

    def require_one_reading(self, test: LineTest, origin: Place) -> None:
        """Refuse a row whose lines also read as rows of their own."""
        is_suspect = self.firsts < self.lasts
        if self.delimiter != " ":
            delimiters = lines.Occurrences(lines.marks_of(self.text, ord(self.delimiter)))
            is_whole = np.diff(delimiters.count_before(self.borders[: self.whole_lines + 1])) == test.width - 1
            whole_counts = np.diff(is_whole.cumsum().take(self.lasts), prepend=0)
            is_suspect &= is_whole.take(self.firsts) & is_whole.take(self.lasts) | (whole_counts > 2)
        firsts, lasts = self.firsts[is_suspect], self.lasts[is_suspect]
        counts = lasts + 1 - firsts
        offsets = counts.cumsum() - counts
        their_lines = np.repeat(firsts - offsets, counts) + np.arange(counts.sum())
        passing = np.add.reduceat(test.may_pass(self.text, self.borders[their_lines]), offsets, dtype=int)
        for first, last in zip(firsts[passing > 1].tolist(), lasts[passing > 1].tolist(), strict=True):
            if test.passes(self.text[self.borders[first] : self.borders[last + 1]]):
                raise reads_two_ways(origin._replace(line=first + 1), last + 1 - first)


def reads_two_ways(place: Place, line_count: int) -> RoccliError:
    problem = f"a quote opens here and joins {line_count:,} lines into one row, but they also read as rows of their own"
    return RoccliError(problem, 'Give --no-quotes if " is ordinary text in this file, or else --quotes.', place)
