"""--transpose: any table whose rows are markers and whose columns are cases, turned the usual way round."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from roccli import arrow
from roccli.errors import Place, RoccliError
from roccli.reading.block import HEAD_ROWS, LABEL, TEXT, Block, Column, ColumnsByRole, Reader, Stream, is_score
from roccli.reading.cells import PADDING
from roccli.reading.csv.layout import MOST_COLUMNS
from roccli.reading.dialect import Dialect
from roccli.reading.formats.arrays import LONGEST_TEXT
from roccli.reading.formats.typed import block_of
from roccli.reading.scan import Scan


def transposed(open_with: Callable[[Dialect], Reader], dialect: Dialect) -> Reader:
    # Cases may be numbered, and a row of labels may look like a header, so the header is not left to inference.
    stored = open_with(dialect.replace(headers=dialect.headers is not False, missing=None, levels=None))
    return TransposedReader(stored, dialect) if stored.has_rows else stored


class TransposedReader(Reader):
    """The stored header becomes the column `id`, and the first stored column the header. All of it is held as text."""

    def __init__(self, stored: Reader, dialect: Dialect) -> None:
        self.file, self.dialect, self.has_rows = stored.file, dialect, True
        # R leaves the corner of the header out, so that the markers' names stand before the first column.
        first = -1 if getattr(getattr(stored, "layout", None), "row_names", False) else 0
        self.ids = stored.names[first + 1 :]
        self.head_is_everything = len(self.ids) <= HEAD_ROWS
        if not self.ids:
            raise RoccliError("there is only one column to transpose", "Leave out --transpose.", Place(self.file))
        wanted = {str(at): Column(at, stored.names[max(at, 0)], TEXT) for at in range(first, len(stored.names))}
        self.names = ["id"]
        self._markers: list[pa.Array] = [arrow.from_texts(self.ids)]
        self._places: list[tuple[Callable[[str, int], Place], int, int]] = []
        self._roles, size = list(wanted)[1:], 0
        for (names, cells, place), above, _ in Scan([stored.stream(wanted)], _turn):
            size += cells.nbytes
            self.names += names
            if len(self.names) > MOST_COLUMNS or size > LONGEST_TEXT:
                problem = f"a transposed table is past the limit of {MOST_COLUMNS:,} markers or 2 GiB"
                raise RoccliError(problem, "Split the file, or keep only the rows that you need.", Place(self.file))
            self._markers += [cells.slice(row * len(self.ids), len(self.ids)) for row in range(len(names))]
            self._places += [(place, row, above) for row in range(len(names))]

    def head(self, position: int) -> list[str]:
        return self._markers[position][:HEAD_ROWS].to_pylist()

    def stream(self, columns: ColumnsByRole) -> Stream:
        def place(role: str, row: int) -> Place:
            if not columns[role].position:
                return Place(self.file, None, self.ids[row])
            stored_place, stored_row, above = self._places[columns[role].position - 1]
            return stored_place(self._roles[row], stored_row).below(above)

        def parse(*_: Any) -> Block:
            scores = {role: c for role, c in columns.items() if is_score(role) and c.kind not in (LABEL, TEXT)}
            together = self._plain_numbers(scores)
            others = {role: column for role, column in columns.items() if role not in together}
            block = block_of(
                {role: self._markers[c.position] for role, c in others.items()}, others, place, self.dialect, self.head
            )
            found = block.columns | together
            return block._replace(columns={role: found[role] for role in columns}, rows=len(self.ids))

        return Stream(self.file, iter([(None, 0)]), parse)

    def _plain_numbers(self, columns: ColumnsByRole) -> dict[str, np.ndarray]:
        """Thousands of short columns are read as one long one. Nothing if that meets a word or a fault."""
        if len(columns) < 2 or any(column.element is not None for column in columns.values()):
            return {}
        role, first = next(iter(columns.items()))
        cells = pa.concat_arrays([self._markers[column.position] for column in columns.values()])
        try:
            block = block_of({role: cells}, {role: first}, lambda role, row: Place(self.file), self.dialect)
        except RoccliError:
            return {}
        if block.words or isinstance(block.columns[role], RoccliError):
            return {}
        return dict(zip(columns, block.columns[role].reshape(len(columns), -1), strict=True))


def _turn(block: Block) -> tuple[list[str], pa.Array, Callable[[str, int], Place]]:
    """The markers' names, and their cells with each marker's together."""
    names, *cases = (arrow.cast(column, pa.string()) for column in block.columns.values())
    order = np.arange(block.rows * len(cases), dtype=np.int32).reshape(len(cases), -1).T
    cells = arrow.take(pa.concat_arrays(cases), order.ravel())
    return [name.strip(PADDING) for name in names.to_pylist()], cells, block.place
