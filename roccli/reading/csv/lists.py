"""Lists written as text: Python's [0.45, 0.55], numpy's [0.45 0.55], tensors, and Spark's vectors."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from roccli import arrow
from roccli.errors import Place, RoccliError, plural, quoted
from roccli.reading import cells

# numpy writes `...` for the items that it leaves out, so an item must hold more than points.
_ITEM = r"(?:np\.\w+\([^\s,()]+\)|\.?[^.\s,;:\[\](){}][^\s,;:\[\](){}]*)"
# One list has one separator. That leaves out [0,45, 0,55], which reads two ways.
_ITEMS = "|".join(f"{_ITEM}(?:{separator}{_ITEM})*" for separator in (",", r",\s+", r"\s+"))
_LIST = rf"^[\[({{]+\s*(?:{_ITEMS})\s*[\])}}]+$"
_WRAPPED = r'^(?:[\w.]+\((\[.*\])(?:,\s*\w+=.*)?\)|\{"type":\s*1,\s*"values":\s*(\[.*\])\})$'
# Spark lists a sparse vector's size, the positions that are not 0, and their values.
_SPARSE = r"^\(([0-9]{1,9}),\[([0-9,]*)\],\[(.*)\]\)$"


def length(cell: str) -> int:
    """0 for a cell that is no list."""
    if sparse := re.match(_SPARSE, cell):
        return int(sparse[1])
    return int(_split(arrow.from_texts([cell]))[2][0])


class Lists:
    """A column of them, split once for all the elements that are asked for."""

    def __init__(self, column: pa.Array) -> None:
        self.column = column
        self.items, self.starts, self.lengths = _split(column)

    def element(self, index: int, place: Callable[[int], Place]) -> pa.Array:
        """Its text in each row, or an empty one where the whole cell is missing."""
        others = (self.lengths <= index).nonzero()[0]
        found = arrow.take(self.column, others).to_pylist()
        extra = [_unusual_element(cell, index, place, row) for cell, row in zip(found, others.tolist(), strict=True)]
        positions = self.starts + index
        positions[others] = len(self.items) + np.arange(len(others))
        items = pa.concat_arrays([self.items, arrow.from_texts(extra)]) if extra else self.items
        return arrow.take(items, positions)


def _split(column: pa.Array) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """All the items, and each cell's first item and count. A cell that is no list has none."""
    texts = pc.utf8_trim(column, cells.PADDING)
    if not arrow.booleans(pc.starts_with(texts, "[")).all():
        texts = pc.replace_substring_regex(texts, f"(?s){_WRAPPED}", r"\1\2")
    is_list = arrow.booleans(pc.match_substring_regex(texts, _LIST))
    # The bracket that closes np.float64(0.55) is not the list's.
    inner = pc.ascii_trim(pc.ascii_trim_whitespace(pc.utf8_slice_codeunits(texts, 1, -1)), "[] \t\r\n")
    split = pc.ascii_split_whitespace(pc.replace_substring(inner, ",", " "))
    ends = arrow.numbers(split.offsets, np.int32).astype(np.int64)
    return split.values, ends[:-1], np.diff(ends) * is_list


def _unusual_element(cell: str, index: int, place: Callable[[int], Place], row: int) -> str:
    if cells.is_missing(cell):
        return ""
    sparse = re.match(_SPARSE, cell)
    if sparse and index < int(sparse[1]) and sparse[2].count(",") == sparse[3].count(","):
        return dict(zip(sparse[2].split(","), sparse[3].split(","), strict=True)).get(str(index), "0")
    if count := length(cell):
        problem = f"{quoted(cell)} has {plural(count, 'element')}, so none at [{index}]"
        raise RoccliError(problem, "Positions count from 0.", place(row))
    remedy = "Write every list in full, as in [0.45, 0.55], or leave out the position."
    raise RoccliError(f"{quoted(cell)} is not a whole list of numbers", remedy, place(row))
