"""Cells as Python's values, from JSON or a workbook: how they are spelled, and the Arrow column that they make."""

from collections.abc import Sequence
from types import NoneType
from typing import Any

import numpy as np
import pyarrow as pa

from roccli import arrow
from roccli.reading.csv.notation import EXACT_BELOW
from roccli.reading.formats.lists import as_list, is_vector


def spell(value: Any) -> str:
    """As a CSV would hold it."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        is_whole = value.is_integer() and abs(value) <= EXACT_BELOW
        return str(int(value)) if is_whole else "" if value != value else repr(value)
    if isinstance(value, list):
        return f"[{', '.join(spell(each) or 'nan' for each in value)}]"
    if isinstance(value, dict) and is_vector(value):
        return spell(as_list(value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


def numbers_in(values: Sequence[Any]) -> pa.Array | None:
    """The column, if it holds only numbers that floats keep exactly, and gaps. Whole numbers become integers."""
    kinds = set(map(type, values))
    if not kinds <= {float, int, NoneType}:
        return None
    if int in kinds and any(abs(value) > EXACT_BELOW for value in values if type(value) is int):
        return None
    numbers = np.array(values, np.float64)
    present = ~np.isnan(numbers)
    filled = np.where(present, numbers, 0)
    is_whole = (np.abs(filled) <= EXACT_BELOW).all() and (filled == np.rint(filled)).all()
    return arrow.from_numbers(filled.astype(np.int64) if is_whole else filled, None if present.all() else present)
