"""The reader for Arrow's own files: Feather, and the streams that Hugging Face's datasets are kept in."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from roccli.reading.block import HEAD_ROWS, Block, ColumnsByRole, Reader, Stream
from roccli.reading.dialect import Dialect
from roccli.reading.formats.archives import limit_expansion
from roccli.reading.formats.typed import block_of, field_at, fields_of, head_of, place_among_rows

END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"


class FeatherReader(Reader):
    def __init__(self, file: str, content: str | bytes, size: int, dialect: Dialect) -> None:
        self.file, self.content, self.size, self.dialect = file, content, size, dialect
        source = self._source()
        self.is_stream = source.read(6) != b"ARROW1"
        source.seek(max(source.size() - len(END_OF_STREAM), 0))
        if self.is_stream and source.read() != END_OF_STREAM:
            raise OSError("the Arrow stream lacks its end mark")
        self.schema = (pa.ipc.open_stream if self.is_stream else pa.ipc.open_file)(self._source()).schema
        self.fields = fields_of(self.schema)
        self.names = [".".join(path) for path, _ in self.fields]
        self._first: list[pa.RecordBatch] = []
        rows = 0
        for batch, _ in self._batches([]):
            self._first.append(batch[: HEAD_ROWS - rows])
            if (rows := rows + len(batch)) > HEAD_ROWS:
                break
        self.has_rows, self.head_is_everything = rows > 0, rows <= HEAD_ROWS

    def head(self, position: int) -> list[str]:
        return head_of(field_at(pa.Table.from_batches(self._first), self.fields[position][0], self.file))

    def stream(self, columns: ColumnsByRole) -> Stream:
        paths = {role: self.fields[column.position][0] for role, column in columns.items()}

        def parse(batch: pa.RecordBatch, _: bytes) -> Block:
            arrays = {role: field_at(batch, path, self.file) for role, path in paths.items()}
            return block_of(arrays, columns, place_among_rows(self.file, columns), self.dialect, self.head)

        used = {path[0] for path in paths.values()}
        return Stream(self.file, self._batches([i for i, name in enumerate(self.schema.names) if name in used]), parse)

    def _source(self) -> Any:
        return pa.OSFile(self.content) if isinstance(self.content, str) else pa.BufferReader(self.content)

    def _batches(self, positions: list[int]) -> Iterator[tuple[pa.RecordBatch, int]]:
        """Of these columns, or of all if there are none, each with its share of the file."""
        options = pa.ipc.IpcReadOptions(included_fields=positions, use_threads=False)
        if self.is_stream:
            batches, share = pa.ipc.open_stream(self._source(), options=options), 0
        else:
            opened = pa.ipc.open_file(self._source(), options=options)
            batches = map(opened.get_batch, range(opened.num_record_batches))
            share = self.size // max(opened.num_record_batches, 1)
        packed, unpacked = self._source().size(), 0
        for batch in batches:
            batch.validate(full=True)  # Arrow trusts a file's offsets
            unpacked += batch.get_total_buffer_size()
            limit_expansion(unpacked, packed, self.file)
            yield batch, share
