"""One chunk of delimited text to a block.

A chunk is cut at any line end, so it is parsed on the guess that it starts a row. If it ends inside a quoted
cell, that row is handed back as the block's `rest`, and `scan` parses the next chunk again with it in front.
"""

import copy
import re
from collections.abc import Callable
from functools import cache, partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv as pa_csv

from roccli import arrow
from roccli.errors import Place, RoccliError, quoted
from roccli.reading import cells, lines
from roccli.reading.block import LABEL, MAYBE_NUMBER, NUMBER, TEXT, Block, Columns, code_texts
from roccli.reading.layout import Layout
from roccli.reading.numbers import Style, read_numbers
from roccli.reading.records import ragged_row, records

# Other spellings of a missing value are found by `read_numbers`.
_USUAL_MISSING = ["", "NA", "NaN", "nan", "n/a", "N/A", "null", "NULL", "?", "#N/A"]


class Parser:
    """Holds no file, so it can be sent to another machine."""

    def __init__(
        self,
        origin: Place,
        layout: Layout,
        header: bytes,
        columns: Columns,
        styles: dict[str, Style],
        long_labels: bool,
        encoding: str,
    ) -> None:
        self.origin, self.layout, self.columns, self.styles, self.encoding = origin, layout, columns, styles, encoding
        self.cell_of = {role: column.position + layout.row_names for role, column in columns.items()}
        wanted = list(dict.fromkeys([*self.cell_of.values(), *[layout.width - 1] * layout.trailing]))
        as_bytes = {str(cell): pa.binary() for cell in wanted}
        mark = next((style.mark for style in styles.values() if style.mark), ".")
        typed = dict(as_bytes)
        for role, cell in self.cell_of.items():
            if list(self.cell_of.values()).count(cell) > 1:
                continue
            if role in styles and styles[role].is_plain and (styles[role].mark or mark) == mark:
                typed[str(cell)] = pa.float64()
            elif columns[role].kind == LABEL and long_labels:
                typed[str(cell)] = pa.dictionary(pa.int32(), pa.binary())
        options = partial(pa_csv.ConvertOptions, include_columns=list(as_bytes), null_values=_USUAL_MISSING)
        self.typed, self.as_bytes = options(column_types=typed, decimal_point=mark), options(column_types=as_bytes)
        self.read_options = pa_csv.ReadOptions(
            use_threads=False, block_size=16 * lines.LONGEST_ROW, column_names=[str(i) for i in range(layout.width)]
        )
        self.parse_options = pa_csv.ParseOptions(delimiter=layout.delimiter, newlines_in_values=False)
        repeated_header = b"|(?:\xef\xbb\xbf)?" + re.escape(header) if header else b""
        separators = re.escape(layout.delimiter.encode())
        self.non_row = b'(?:(?:[ \t%b]|"")+%b)(?=[\r\n])' % (separators, repeated_header)
        # A repeated header, or a row of separators, shows itself by failing as a number. Otherwise it must be sought.
        self.must_seek_non_rows = not any(
            typed[str(self.cell_of[role])] == pa.float64() and not (header and cells.looks_numeric(columns[role].name))
            for role in styles
        )

    def reading(self, origin: Place) -> "Parser":
        """The same parser, for another shard."""
        twin = copy.copy(self)
        twin.origin = origin
        return twin

    def __call__(self, chunk: lines.Text) -> Block:
        text = lines.squeeze(chunk) if self.layout.delimiter == " " else chunk
        line_count, rest = lines.count_lines(text), b""
        table = self._read(text, self.typed)
        spans: list[tuple[int, int]] = []
        if lines.QUOTE in text and (
            table is None or table.num_rows != line_count or self._spans(lines.last_line(text))
        ):
            text, spans, rest = self._whole_rows(text)
            if rest:
                line_count, table = lines.count_lines(text), self._read(text, self.typed)
        if table is None or self.must_seek_non_rows or all(map(_has_empty_cell, table.columns[::-1])):
            cleaned = self._without_non_rows(text)
            if len(cleaned) < len(text):
                text, table = cleaned, self._read(cleaned, self.typed)
                spans = self._spans(text) if spans else []
        if table is None or any(map(_has_odd_float, table.columns)):
            table = self._read(text, self.as_bytes)
        if table is None:
            raise self._explain(text)

        line_of = _line_finder(text, spans, table.num_rows == line_count)

        def place(role: str, row: int) -> Place:
            return self.origin._replace(line=line_of(row), column=self.columns[role].name)

        def spelling(role: str, row: int) -> str:
            return next(islice(records(text, self.layout.delimiter), row, None)).cells[self.cell_of[role]]

        if self.layout.trailing:
            self._require_empty(_only_chunk(table[str(self.layout.width - 1)]), line_of)
        found = {
            role: self._convert(role, _only_chunk(table[str(cell)]), partial(place, role))
            for role, cell in self.cell_of.items()
        }
        return Block(found, table.num_rows, place, spelling, line_count, rest)

    def _read(self, text: lines.Text, conversion: pa_csv.ConvertOptions) -> pa.Table | None:
        try:
            return pa_csv.read_csv(pa.py_buffer(text or b"\n"), self.read_options, self.parse_options, conversion)
        except pa.ArrowInvalid:
            return None

    def _spans(self, text: lines.Text) -> list[tuple[int, int]]:
        return lines.multiline_cells(text, self.layout.delimiter)

    def _whole_rows(self, text: lines.Text) -> tuple[lines.Text, list[tuple[int, int]], bytes]:
        spans = self._spans(text)
        for start, stop in spans:
            if text[stop : stop + 1] not in self.layout.delimiter.encode() + b"\r\n":
                between = lines.count_lines(text[start:stop])
                problem = f"a quote opens here, and swallows every row up to a stray quote {between:,} lines below"
                raise unclosed_quote(self.origin._replace(line=lines.line_at(text, start)), problem)
        if not spans or spans[-1][1] < len(text):
            return text, spans, b""
        cut = int(lines.row_starts(text, spans)[0][-1])
        return text[:cut], [span for span in spans if span[0] < cut], bytes(text[cut:])

    def _without_non_rows(self, text: lines.Text) -> lines.Text:
        """Empty the lines that hold only separators, or the header again."""
        for line_end in (b"\n", b"\r"):
            if line_end in text:
                text = re.sub(line_end + self.non_row, line_end, line_end + text)[1:]
        return text

    def _explain(self, text: lines.Text) -> RoccliError:
        width, delimiter = self.layout.width, self.layout.delimiter
        ragged = next((record for record in records(text, delimiter) if len(record.cells) != width), None)
        if ragged is None:
            return RoccliError("the text cannot be read as a table", "Check --delimiter.", self.origin._replace(line=1))
        return ragged_row(ragged, width, delimiter, self.origin.file)

    def _require_empty(self, last_cells: pa.Array, line_of: Callable[[int], int]) -> None:
        if arrow.text_bytes(last_cells).tobytes().strip():
            row, cell = next((row, cell) for row, cell in enumerate(last_cells.to_pylist()) if cell.strip())
            problem = f"the row has a cell that the header does not name: {quoted(cell.decode(errors='replace'))}"
            raise RoccliError(problem, "Remove the cell, or name its column.", self.origin._replace(line=line_of(row)))

    def _convert(self, role: str, column: pa.Array, place: Callable[[int], Place]) -> Any:
        kind = self.columns[role].kind
        if column.type == pa.float64():
            return arrow.floats(column)
        if kind == LABEL:
            coded = code_texts(column, self.origin._replace(column=self.columns[role].name))
            for code, text in coded.texts.items():
                if cells.UNDECODABLE in text:
                    raise cells.encoding_error(self.encoding, place(int((coded.codes == code).argmax())))
            return coded
        try:
            texts = self._decode(column, place)
            return texts if kind == TEXT else read_numbers(texts, self.styles[role], place)
        except RoccliError as error:
            if kind != MAYBE_NUMBER:
                raise
            return error

    def _decode(self, column: pa.Array, place: Callable[[int], Place]) -> pa.Array:
        data = arrow.text_bytes(column)
        if data.max(initial=0) > 127 and cells.UNDECODABLE in data.tobytes().decode(errors="replace"):
            decoded = (cell.decode(errors="replace") for cell in column.to_pylist())
            row = next(row for row, cell in enumerate(decoded) if cells.UNDECODABLE in cell)
            raise cells.encoding_error(self.encoding, place(row))
        return column.view(pa.string())


def unclosed_quote(place: Place, problem: str = "a quote opens in this row and never closes") -> RoccliError:
    return RoccliError(problem, 'Close the quote, or write a quote inside a quoted cell as "".', place)


def is_numeric(kind: str) -> bool:
    return kind in (NUMBER, MAYBE_NUMBER)


def _line_finder(text: lines.Text, spans: list[tuple[int, int]], every_line_is_a_row: bool) -> Callable[[int], int]:
    if every_line_is_a_row:
        return lambda row: row + 1
    row_lines = cache(lambda: lines.row_starts(text, spans)[1])
    return lambda row: int(row_lines()[row])


def _only_chunk(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _has_empty_cell(column: pa.ChunkedArray) -> bool:
    if column.type == pa.float64():
        return column.null_count > 0
    texts = _only_chunk(column)
    ends = arrow.offsets(texts.dictionary if pa.types.is_dictionary(texts.type) else texts)
    return bool((ends[1:] == ends[:-1]).any())


def _has_odd_float(column: pa.ChunkedArray) -> bool:
    """Arrow reads 1e999 as infinity and nan(1) as NaN, so any such value gets a second look."""
    if column.type != pa.float64():
        return False
    return len(column) - np.count_nonzero(np.isfinite(arrow.floats(_only_chunk(column)))) > column.null_count
