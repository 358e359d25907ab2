"""What the readers of typed cells share: from their columns to a block, and to the head that inference looks at."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from roccli import arrow
from roccli.errors import Place, RoccliError, quoted
from roccli.reading.block import HEAD_ROWS, LABEL, MAYBE_NUMBER, TEXT, Block, Column, ColumnsByRole, is_score
from roccli.reading.conversion import Converter, without_missing
from roccli.reading.dialect import Dialect
from roccli.reading.formats.arrays import convert, in_one_piece, is_long_text, is_numeric, is_text, texts_of
from roccli.reading.formats.lists import element_of, holds_lists
from roccli.reading.formats.values import numbers_in, spell

HEAD_VALUES = 1 << 16  # of a column of lists


def block_of(
    arrays: Mapping[str, Any],
    columns: ColumnsByRole,
    place: Callable[[str, int], Place],
    dialect: Dialect,
    head: Callable[[int], list[str]] | None = None,
) -> Block:
    """`arrays` holds, by role, an Arrow array or a list of Python's values. Text is read as it is in a CSV.

    `head` gives a column's first cells, which show how its text writes numbers. Without it, the block's own do.
    """
    found: dict[str, Any] = {}
    texts: dict[str, tuple[Column, pa.Array]] = {}
    for role, column in columns.items():
        at = partial(place, role)
        try:
            cells = _as_array(arrays[role], column, dialect)
            if holds_lists(cells.type):
                cells, column = element_of(cells, column.element, at), column._replace(element=None)
            if _is_read_as_text(cells, role, column, dialect):
                texts[role] = column, texts_of(cells, at)
            else:
                found[role] = _typed(convert(cells, column.kind, at, None), role, dialect)
        except RoccliError as error:
            if column.kind != MAYBE_NUMBER:
                raise
            found[role] = error
    words = {}
    cells_at, split = {column.position: cells for column, cells in texts.values()}, dict[int, Any]()
    head = head or (lambda position: head_of(cells_at[position][:HEAD_ROWS]))
    converter = Converter({role: column for role, (column, _) in texts.items()}, head, dialect)
    for role, (_, cells) in texts.items():
        found[role], spelled = converter(role, cells, partial(place, role), split)
        if spelled:
            words[role] = spelled
        if isinstance(arrays[role], list) and isinstance(found[role], np.ndarray) and role not in converter.levels:
            found[role] = _with_stored_numbers(found[role], arrays[role])
    rows = len(next(iter(arrays.values()), ()))
    return Block({role: found[role] for role in columns}, rows, place, lines=rows, words=words)


def place_among_rows(file: str, columns: ColumnsByRole) -> Callable[[str, int], Place]:
    """For the formats that have rows, and no lines."""
    return lambda role, row: Place(file, row + 1, columns[role].name, "row")


def _as_array(cells: Any, column: Column, dialect: Dialect) -> pa.Array:
    if not isinstance(cells, list):
        return in_one_piece(cells)
    if (numbers := numbers_in(cells)) is not None:
        return numbers
    if column.kind in (LABEL, TEXT):
        return arrow.from_texts(list(map(spell, cells)))
    # Adding 0 turns a boolean into a number.
    mark = "," if dialect.decimal_comma else "."
    return arrow.from_texts(
        [spell(cell + 0).replace(".", mark) if isinstance(cell, float | bool) else spell(cell) for cell in cells]
    )


def _is_read_as_text(cells: pa.Array, role: str, column: Column, dialect: Dialect) -> bool:
    if column.element is not None:
        return True
    if column.kind in (LABEL, TEXT):
        return not is_long_text(cells) and (bool(dialect.missing) or (column.kind == TEXT and is_text(cells.type)))
    return not is_numeric(cells.type) or (is_score(role) and bool(dialect.levels))


def _typed(values: Any, role: str, dialect: Dialect) -> Any:
    if not isinstance(values, np.ndarray):
        return values
    values = without_missing(values, dialect.missing)
    if is_score(role):
        return values
    # These are compared with numbers that the user typed, so a float32's 0.7 must be 0.7.
    return values.astype(np.float64, copy=False) if role == "weight" else arrow.as_written(values, values.dtype.type)


def _with_stored_numbers(values: np.ndarray, cells: list[Any]) -> np.ndarray:
    """Numbers among text are checked with it, but no decimal mark that the text shows can change their value."""
    stored = np.array([cell if type(cell) is float else np.nan for cell in cells])
    return np.where(np.isnan(stored) | np.isnan(values), values, stored)


def head_of(column: pa.Array | pa.ChunkedArray) -> list[str]:
    """Lists are shown as `[0.1, 0.9]`. Of long ones there are fewer."""
    column = in_one_piece(column)
    if holds_lists(column.type):
        cells: list[str] = []
        size = 0
        for cell in column:
            cells.append(spell(cell.as_py()))
            if (size := size + cells[-1].count(",")) > HEAD_VALUES:
                break
        return cells
    if column.type in (pa.float32(), pa.float16(), pa.binary(16)) or pa.types.is_temporal(column.type):
        try:
            return texts_of(column, lambda row: Place("")).to_pylist()
        except RoccliError:
            pass  # reported if the column is used
    return list(map(spell, column.to_pylist()))


def fields_of(schema: pa.Schema) -> list[tuple[tuple[str, ...], pa.DataType]]:
    """Every column's path and type. Nested fields come last, so that a position is as the file's writer shows it."""
    fields: list[tuple[tuple[str, ...], pa.DataType]] = [((field.name,), field.type) for field in schema]
    for path, kind in fields:  # which grows
        if pa.types.is_struct(kind) and not holds_lists(kind):
            fields += [((*path, field.name), field.type) for field in kind]
    return fields


def field_at(table: pa.Table | pa.RecordBatch, path: tuple[str, ...], file: str) -> Any:
    if table.schema.names.count(path[0]) > 1:
        raise RoccliError(f"the name {quoted(path[0])} is repeated", "Rename one of the columns.", Place(file))
    column = table[path[0]]
    for name in path[1:]:
        column = column.flatten()[column.type.get_field_index(name)]
    return column
