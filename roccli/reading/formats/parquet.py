"""The reader for Parquet, a row group at a time. Only the columns that are asked for are ever read."""

import threading
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from roccli.reading.block import HEAD_ROWS, LABEL, Block, ColumnsByRole, Reader, Stream
from roccli.reading.dialect import Dialect
from roccli.reading.formats.arrays import is_numeric, is_text
from roccli.reading.formats.lists import holds_lists
from roccli.reading.formats.typed import block_of, field_at, fields_of, head_of, place_among_rows

# Cells that average more are images, documents or embeddings. Writers put a thousand of them in one page.
HEAVY_CELL_BYTES = 2048
HEAVY_HEAD_ROWS = 16


class ParquetReader(Reader):
    def __init__(self, file: str, content: str | bytes, size: int, dialect: Dialect) -> None:
        """`content` is the file's path, or the bytes that came from a pipe or an archive."""
        self.file, self.size, self.dialect = file, size, dialect
        self.content = content if isinstance(content, str) else pa.py_buffer(content)
        opened = pq.ParquetFile(self.content)
        self.metadata, self.fields = opened.metadata, fields_of(opened.schema_arrow)
        self.names = [".".join(path) for path, _ in self.fields]
        self.has_rows, self.head_is_everything = self.metadata.num_rows > 0, self.metadata.num_rows <= HEAD_ROWS
        self._heads: dict[int, list[str]] = {}
        self._opened = pq.ParquetFile(self.content, metadata=self.metadata, buffer_size=1 << 16, pre_buffer=False)
        self._turn = threading.Lock()
        self._cell_bytes = _cell_bytes(self.metadata)

    def head(self, position: int) -> list[str]:
        with self._turn:
            if position not in self._heads:
                self._heads[position] = self._read_head(position)
        return self._heads[position]

    def stream(self, columns: ColumnsByRole) -> Stream:
        names = list(dict.fromkeys(self.names[column.position] for column in columns.values()))
        labels = [c.name for c in columns.values() if c.kind == LABEL and is_text(self.fields[c.position][1])]

        def parse(group: int, _: bytes) -> Block:
            opened = pq.ParquetFile(self.content, metadata=self.metadata, read_dictionary=labels, pre_buffer=False)
            table = opened.read_row_group(group, names, use_threads=False)
            arrays = {role: field_at(table, self.fields[c.position][0], self.file) for role, c in columns.items()}
            return block_of(arrays, columns, place_among_rows(self.file, columns), self.dialect, self.head)

        groups = self.metadata.num_row_groups
        return Stream(self.file, ((group, self.size // groups) for group in range(groups)), parse)

    def _read_head(self, position: int) -> list[str]:
        (path, kind), name = self.fields[position], self.names[position]
        is_heavy = self._cell_bytes.get(name, 0) > HEAVY_CELL_BYTES
        if is_heavy and not _holds_numbers(kind):
            return [f"<long value {row + 1}>" for row in range(min(HEAD_ROWS, self.metadata.num_rows))]
        batches = self._opened.iter_batches(HEAVY_HEAD_ROWS if is_heavy else HEAD_ROWS, None, [name], False)
        return head_of(field_at(next(batches), path, self.file))


def _cell_bytes(metadata: Any) -> dict[str, float]:
    """The size of a cell in each column and nested field, going by the first row group."""
    sizes: dict[str, float] = {}
    group = next((group for group in map(metadata.row_group, range(metadata.num_row_groups)) if group.num_rows), None)
    for leaf in map(group.column, range(group.num_columns)) if group else ():
        name = leaf.path_in_schema
        while name:
            sizes[name] = sizes.get(name, 0) + leaf.total_uncompressed_size / group.num_rows  # type: ignore[union-attr]
            name = name.rpartition(".")[0]
    return sizes


def _holds_numbers(kind: pa.DataType) -> bool:
    kind = getattr(kind, "storage_type", kind)
    if holds_lists(kind):
        return pa.types.is_struct(kind) or is_numeric(kind.value_type)
    return not is_text(kind) and not pa.types.is_nested(kind)
