"""One chunk of delimited text to a block: the wanted cells, read as labels, numbers or text."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

import pyarrow as pa

from roccli import arrow
from roccli.errors import Place, RoccliError, quoted
from roccli.reading import cells
from roccli.reading.block import MAYBE_NUMBER, Block, Coded, ColumnsByRole, Words, ends_in_sum, total_row
from roccli.reading.conversion import Converter, without_missing
from roccli.reading.csv.chunks import Chunk
from roccli.reading.csv.layout import Layout
from roccli.reading.csv.multiline import LineTest
from roccli.reading.csv.records import records, total_in_last_row
from roccli.reading.csv.splitting import Cells, Splitter
from roccli.reading.csv.tokenizing import Tokenizer
from roccli.reading.dialect import Dialect


class Parser:
    """Serves every shard that has the same layout. `head` gives a column's first cells."""

    def __init__(
        self, layout: Layout, header: bytes, columns: ColumnsByRole, head: Callable[[int], list[str]], dialect: Dialect
    ) -> None:
        self.layout, self.columns, self.dialect = layout, columns, dialect
        self.cell_of = {role: column.position + layout.row_names for role, column in columns.items()}
        self.convert = Converter(columns, head, dialect, layout.delimiter)
        notations = self.convert.notations
        mark = next((notation.mark for notation in notations.values() if notation.mark), ".")
        uses = Counter([*self.cell_of.values(), *[layout.width - 1] * layout.trailing])
        plain = (role for role, n in notations.items() if n.is_plain and not any(n.wrapper) and n.mark in (None, mark))
        floats = {self.cell_of[role] for role in plain if uses[self.cell_of[role]] == 1}
        split = Splitter(layout, sorted(floats), sorted(uses.keys() - floats), mark, dialect.missing)
        test = None if dialect.quotes else LineTest(layout.width, layout.delimiter, self.cell_of, self.convert, head)
        self.tokenize = Tokenizer(layout, header, split, test)

    def __call__(self, origin: Place, chunk: Chunk, carried: bytes) -> Block:
        tokens = self.tokenize(carried + chunk(), origin)
        # `place` outlives the block, so it must not hold on to the tokens.
        text, line_of, rows = tokens.text, tokens.line_of, tokens.cells.rows

        def place(role: str, row: int) -> Place:
            return origin._replace(line=line_of(row), column=self.columns[role].name)

        def spelling(role: str, row: int) -> str:
            return next(islice(records(text, self.layout.syntax), row, None)).cells[self.cell_of[role]]

        if self.layout.trailing:
            _require_empty(tokens.cells.texts[self.layout.width - 1], lambda row: origin._replace(line=line_of(row)))
        total = total_in_last_row(text, self.layout.syntax)
        try:
            columns, words = self._convert(tokens.cells, place)
        except RoccliError as error:
            if total and error.place and error.place.line == line_of(rows - 1):
                raise total_row(total, error.place) from None
            raise
        if total and ends_in_sum(columns):
            raise total_row(total, origin._replace(line=line_of(rows - 1)))
        if total and isinstance(columns.get("label"), Coded):
            columns["label"] = _with_total_named(columns["label"], total)
        return Block(columns, rows, place, spelling, tokens.lines, tokens.rest, words)

    def _convert(self, found: Cells, place: Callable[[str, int], Place]) -> tuple[dict[str, Any], dict[str, Words]]:
        columns: dict[str, Any] = {}
        words, split = {}, dict[int, Any]()
        for role, cell in self.cell_of.items():
            if cell in found.numbers:
                columns[role] = without_missing(found.numbers[cell], self.dialect.missing)
            elif rows := _undecodable_rows(column := found.texts[cell]):
                columns[role] = cells.encoding_error(self.dialect.encoding, place(role, rows[0]))
                if self.columns[role].kind != MAYBE_NUMBER:
                    raise columns[role]
            else:
                columns[role], words[role] = self.convert(role, column.view(pa.string()), partial(place, role), split)
        return columns, {role: each for role, each in words.items() if each}


def _with_total_named(labels: Coded, total: str) -> Coded:
    """The sum of the labels, in a row of totals, becomes the word that heads the row."""
    code = int(labels.codes[-1])
    is_sum = len(labels.texts) > 2 and cells.looks_numeric(labels.texts[code]) and code not in labels.codes[:-1]
    return labels._replace(texts=labels.texts | {code: total}) if is_sum else labels


def _require_empty(column: pa.Array, place: Callable[[int], Place]) -> None:
    if arrow.text_bytes(column).tobytes().strip():
        row, cell = next((row, cell) for row, cell in enumerate(column.to_pylist()) if cell.strip())
        problem = f"the row has a cell that the header does not name: {quoted(cell.decode(errors='replace'))}"
        raise RoccliError(problem, "Remove the cell, or name its column.", place(row))


def _undecodable_rows(column: pa.Array) -> list[int]:
    data = arrow.text_bytes(column)
    if data.max(initial=0) < 128 or cells.UNDECODABLE not in data.tobytes().decode(errors="replace"):
        return []
    return [row for row, cell in enumerate(column.to_pylist()) if cells.UNDECODABLE in cell.decode(errors="replace")]
