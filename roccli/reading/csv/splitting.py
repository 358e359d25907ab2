"""Whole rows of delimited text to the wanted columns: by a `Grid` where that serves, and else by Arrow."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from roccli import arrow
from roccli.reading.csv.chunks import LONGEST_ROW
from roccli.reading.csv.grid import Grid
from roccli.reading.csv.layout import Layout
from roccli.reading.csv.notation import are_ordinary

# Other spellings of a missing value are found by `parse_numbers`.
USUAL_MISSING = ["", "NA", "NaN", "nan", "n/a", "N/A", "null", "NULL", "?", "#N/A"]
FEW_COLUMNS = 20  # up to this many, Arrow is the quicker with quotes and with decimal commas


class Cells(NamedTuple):
    numbers: dict[int, np.ndarray]
    texts: dict[int, pa.Array]  # of bytes
    rows: int
    are_ordinary: bool  # whether the numbers need no second look
    may_lack_numbers: bool  # whether some row may have none

    @property
    def may_have_empty_row(self) -> bool:
        return self.may_lack_numbers and all(map(_has_blank, self.texts.values()))


class Splitter:
    """Wanted cells are `floats`, or `others` as bytes. A method gives None where the text does not read its way."""

    def __init__(self, layout: Layout, floats: list[int], others: list[int], mark: str, missing: Sequence[str]) -> None:
        self.layout, self.floats, self.others, self.mark = layout, floats, others, mark
        self.missing = [text.encode(errors="replace") for text in (*USUAL_MISSING, *missing)]

    def every_line(self, text: bytes, has_quotes: bool) -> Cells | None:
        """The quickest way, in which an empty line is a row."""
        delimiter, width, wanted = self.layout.delimiter, self.layout.width, self.floats + self.others
        pays = len(wanted) > FEW_COLUMNS or not (has_quotes or self.mark == ",")
        if pays and (grid := Grid.of(text, delimiter, width, wanted, has_quotes)):
            with suppress(pa.ArrowInvalid):
                return self._cut(grid)
        return self._read(text, self.floats, skips_empty_lines=False)

    def filled_lines(self, text: bytes, as_bytes: bool = False) -> Cells | None:
        return self._read(text, [] if as_bytes else self.floats, skips_empty_lines=True)

    def _cut(self, grid: Grid) -> Cells:
        texts, rows = {cell: grid.texts(cell) for cell in self.others}, len(grid.starts)
        if not self.floats:
            return Cells({}, texts, rows, True, True)
        values, is_missing = grid.numbers(self.floats, self.mark, self.missing)
        is_ordinary = are_ordinary(values)  # before the gaps, which hold 0, become NaN
        values[is_missing] = np.nan
        numbers = dict(zip(self.floats, values, strict=True))
        return Cells(numbers, texts, rows, is_ordinary, bool(is_missing.all(axis=0).any()))

    def _read(self, text: bytes, floats: list[int], skips_empty_lines: bool) -> Cells | None:
        from pyarrow import csv

        layout, names, quote = self.layout, list(map(str, range(self.layout.width))), self.layout.quotes and '"'
        types = {names[cell]: pa.binary() for cell in self.floats + self.others}
        types |= {names[cell]: pa.float64() for cell in floats}
        try:
            table = csv.read_csv(
                pa.py_buffer(text or b"\n"),
                csv.ReadOptions(use_threads=False, block_size=16 * LONGEST_ROW, column_names=names),
                csv.ParseOptions(delimiter=layout.delimiter, quote_char=quote, ignore_empty_lines=skips_empty_lines),
                csv.ConvertOptions(
                    column_types=types, include_columns=list(types), null_values=self.missing, decimal_point=self.mark
                ),
            )
        except pa.ArrowInvalid:
            return None
        texts = dict(zip(map(int, table.column_names), map(arrow.in_one_piece, table.columns), strict=True))
        numbers = {cell: texts.pop(cell) for cell in floats}
        return Cells(
            {cell: arrow.floats(column) for cell, column in numbers.items()},
            texts,
            table.num_rows,
            all(are_ordinary(arrow.numbers(column, np.float64)) for column in numbers.values()),
            all(column.null_count for column in numbers.values()),
        )


def _has_blank(texts: pa.Array) -> bool:
    ends, data = arrow.offsets(texts), arrow.text_bytes(texts)
    if (ends[1:] == ends[:-1]).any():
        return True
    # A blank cell ends with a space or a tab.
    return bool(data.min(initial=127) <= ord(" ") and data.take(ends[1:] - ends[0] - 1).min() <= ord(" "))
