"""The reader for numpy's .npy: one column, a matrix whose columns are numbered from 1, or named fields."""

import io
import math
import sys
from tokenize import TokenError
from typing import Any

import numpy as np
import pyarrow as pa

from roccli import arrow
from roccli.errors import Place, RoccliError
from roccli.reading.block import HEAD_ROWS, Block, ColumnsByRole, Reader, Stream
from roccli.reading.csv.layout import MOST_COLUMNS
from roccli.reading.dialect import Dialect
from roccli.reading.formats.signatures import unread
from roccli.reading.formats.typed import block_of, head_of, place_among_rows
from roccli.reading.formats.values import spell
from roccli.threads import spans

BLOCK_ROWS = 1 << 18


class NpyReader(Reader):
    def __init__(self, file: str, content: str | bytes, size: int, dialect: Dialect) -> None:
        self.file, self.size, self.dialect = file, size, dialect
        array = _load(content, file)
        named = array.dtype.names or ()
        self.headed = bool(named)
        if array.ndim != 1 if named else array.ndim not in (1, 2) or math.prod(array.shape[1:]) > MOST_COLUMNS:
            problem = f"the array has shape {array.shape}, but a table of at most {MOST_COLUMNS:,} columns is needed"
            raise RoccliError(problem, "Save it with a row for each case, or flatten it with .ravel().", Place(file))
        self.columns = [array[name] for name in named] or ([array] if array.ndim == 1 else list(array.T))
        self.names = list(named) or [str(index + 1) for index in range(len(self.columns))]
        self.rows = len(array)
        self.has_rows, self.head_is_everything = array.nbytes > 0, self.rows <= HEAD_ROWS

    def head(self, position: int) -> list[str]:
        return head_of(_as_arrow(self.columns[position][:HEAD_ROWS]))

    def stream(self, columns: ColumnsByRole) -> Stream:
        def parse(rows: slice, _: bytes) -> Block:
            arrays = {role: _as_arrow(self.columns[column.position][rows]) for role, column in columns.items()}
            return block_of(arrays, columns, place_among_rows(self.file, columns), self.dialect, self.head)

        pieces = spans(self.rows, BLOCK_ROWS)
        return Stream(self.file, ((rows, self.size // len(pieces)) for rows in pieces), parse)


def _load(content: str | bytes, file: str) -> np.ndarray:
    with open(content, "rb") if isinstance(content, str) else io.BytesIO(content) as stream:
        try:
            array = np.lib.format.read_array(stream, allow_pickle=False)
        except (ValueError, MemoryError, OverflowError, SyntaxError, TokenError) as error:
            if "allow_pickle=False" in str(error):
                remedy = "Save it as numbers or text: numpy.save(FILE, values.astype(float)), or astype(str)."
                raise unread("an array of pickled objects, which could run code", remedy, file) from error
            raise OSError(str(error).partition("\n")[0]) from error
        if stream.read(1):
            problem = "the file holds several arrays, saved one after another"
            raise RoccliError(problem, "Join them with numpy.concatenate, and save that.", Place(file))
    return array


def _as_arrow(values: Any) -> pa.Array:
    if values.ndim == 1 and values.dtype.kind in "biuf" and values.itemsize <= 8:
        return arrow.from_numbers(values.astype(values.dtype.newbyteorder("="), copy=False))
    if values.dtype.kind == "U" and np.frombuffer(values.tobytes(), f"{values.dtype.str[0]}u4").max() > sys.maxunicode:
        raise OSError("its text is not Unicode")
    return arrow.from_texts(list(map(spell, (values.astype(str) if values.dtype.kind == "M" else values).tolist())))
