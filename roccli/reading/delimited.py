"""The reader for delimited text."""

import codecs
import io
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import IO, Any

from roccli.errors import Place
from roccli.reading import cells, lines
from roccli.reading.block import LABEL, Columns, Reader, Stream
from roccli.reading.layout import Layout, find_layout
from roccli.reading.numbers import style_of
from roccli.reading.parsing import Parser, is_numeric
from roccli.reading.records import filled_records
from roccli.reading.request import Dialect

# The head is at least this many bytes and lines, where the file has them, but for lines so long that it would be huge.
HEAD_BYTES = 1 << 16
HEAD_LINES = 40
LARGEST_HEAD = 4 << 20
HEAD_ROWS = 1000


class TextReader(Reader):
    def __init__(
        self,
        origin: Place,
        stream: Any,
        bytes_used: Callable[[], int],
        dialect: Dialect,
        asked: list[str],
        sibling: Reader | None = None,
    ) -> None:
        """A shard that starts as its `sibling` does takes that layout, rather than have it worked out again."""
        self.file, self.origin, self.dialect, self.bytes_used = origin.file, origin, dialect, bytes_used
        self.chunks = lines.cut_at_line_ends(
            stream if is_utf8(dialect.encoding) else _Transcoded(stream, dialect.encoding), self.file
        )
        text, self.is_exhausted = self._first_chunks()
        self.bom = len(codecs.BOM_UTF8) * text.startswith(codecs.BOM_UTF8)
        del text[: self.bom]
        self.template: TextReader = self
        if isinstance(sibling, TextReader) and sibling.fits(text):
            self.template = sibling.template
            self.layout: Layout = sibling.layout
            self.preamble: bytes = sibling.preamble
        else:
            ends = lines.line_ends(text)
            skipped = min(dialect.skip_rows or 0, len(ends))
            enough = max(
                skipped + HEAD_LINES, int(ends.searchsorted(HEAD_BYTES + (ends[skipped - 1] if skipped else 0)))
            )
            head = text[: ends[enough]] if enough < len(ends) else text
            self.layout = find_layout(head, dialect, asked, self.file)
            self.preamble = bytes(text[: ends[self.layout.lines_above - 1]]) if self.layout.lines_above else b""
            found = list(islice(filled_records(head[len(self.preamble) :], self.layout.delimiter), HEAD_ROWS + 1))
            self.is_whole = self.is_exhausted and len(head) == len(text) and len(found) <= HEAD_ROWS
            self.rows = [row.cells[self.layout.row_names :] for row in found if len(row.cells) == self.layout.width]
            self.rows = [
                row
                for row in self.rows
                if [cell.strip() for cell in row] != self.layout.names or not self.layout.header_line
            ]
            self.parsers: dict[Any, Parser] = {}
        del text[: len(self.preamble)]
        self.first_rows = text
        self.names, self.headed = self.layout.names, self.layout.header_line is not None

    def head(self, position: int) -> list[str]:
        return [row[position] for row in self.template.rows]

    @property
    def head_is_everything(self) -> bool:
        return self.template is self and self.is_whole

    @property
    def has_rows(self) -> bool:
        return not self.is_exhausted or bool(self.first_rows.strip(b"\r\n \t" + self.layout.delimiter.encode()))

    def fits(self, text: lines.Text) -> bool:
        """Whether another shard starts with the same header, or with a row like this one's where there is none."""
        if self.headed:
            return text.startswith(self.preamble)
        first = next(filled_records(text[:HEAD_BYTES], self.layout.delimiter), None)
        if self.preamble or first is None or len(first.cells) != self.layout.width:
            return False
        models = self.template.rows[:1]
        return any(list(map(cells.looks_numeric, first.cells)) == list(map(cells.looks_numeric, row)) for row in models)

    def stream(self, columns: Columns) -> Stream:
        first, self.first_rows = self.first_rows, bytearray()
        return Stream(
            self.file, self._with_progress(chain([first], self.chunks)), self.parser(columns), self.layout.lines_above
        )

    def parser(self, columns: Columns) -> Parser:
        known = self.template.parsers
        key = tuple(columns.items())
        if key not in known:
            styles = {
                role: style_of(self.head(column.position), self.dialect.decimal_comma, self.layout.delimiter)
                for role, column in columns.items()
                if is_numeric(column.kind)
            }
            long_labels = any(
                len(cell) > 1 for c in columns.values() if c.kind == LABEL for cell in self.head(c.position)
            )
            header_start = self.layout.header_line
            header = b"".join(self.preamble.splitlines(keepends=True)[header_start - 1 :]) if header_start else b""
            header = bytes(lines.squeeze(header) if self.layout.delimiter == " " else header).rstrip(b"\r\n")
            known[key] = Parser(self.origin, self.layout, header, columns, styles, long_labels, self.dialect.encoding)
        return known[key].reading(self.origin)

    def _first_chunks(self) -> tuple[bytearray, bool]:
        text = next(self.chunks, bytearray())
        line_count = lines.count_lines(text) - (self.dialect.skip_rows or 0)
        for chunk in self.chunks:
            if line_count > 0 and (len(text) >= LARGEST_HEAD or (len(text) >= HEAD_BYTES and line_count >= HEAD_LINES)):
                self.chunks = chain([chunk], self.chunks)
                return text, False
            text += chunk
            line_count += lines.count_lines(chunk)
        return text, True

    def _with_progress(self, chunks: Iterator[bytearray]) -> Iterator[tuple[bytearray, int]]:
        reported = 0
        for chunk in chunks:
            used = self.bytes_used()
            yield chunk, used - reported
            reported = used


class _Transcoded(io.RawIOBase):
    """A stream in another encoding, as UTF-8. Bad bytes become U+FFFD, which is refused only where it is used."""

    def __init__(self, stream: IO[bytes], encoding: str) -> None:
        self.text = io.TextIOWrapper(stream, encoding, errors="replace", newline="")

    def readinto(self, buffer: Any) -> int:
        data = self.text.read(max(1, len(buffer) // 4)).encode()
        buffer[: len(data)] = data
        return len(data)


def is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
