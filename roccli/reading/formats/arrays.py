"""One typed Arrow column to the kind that a block holds."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from roccli import arrow
from roccli.errors import Place, RoccliError
from roccli.reading.block import HEAD_ROWS, LABEL, NUMBER, TEXT, Coded, code_numbers, require_few_labels
from roccli.reading.csv.notation import EXACT_BELOW, notation_of
from roccli.reading.formats.lists import element_of, holds_lists

LONGEST_TEXT = 2**31 - 1  # of all the cells in an array of pa.string()
_DTYPES = {"halffloat": "f2", "float": "f4"}


def convert(
    column: pa.Array | pa.ChunkedArray, kind: str, place: Callable[[int], Place], decimal_comma: bool | None
) -> Any:
    """Numbers keep their own precision if they are floats, and become float64 if not."""
    column = in_one_piece(column)
    column = element_of(column, None, place) if holds_lists(column.type) else column
    if kind == LABEL:
        return _labels(column, place)
    if kind == TEXT:
        return column if pa.types.is_integer(column.type) and not column.null_count else texts_of(column, place)
    if is_numeric(column.type):
        values = _numbers(column)
        values = values if values.dtype.kind == "f" else values.astype(np.float64)
        values = np.where(arrow.booleans(column.is_valid()), values, np.nan) if column.null_count else values
        # Whole numbers that may have been rounded are judged as their digits would be.
        if not pa.types.is_integer(column.type) or not (np.abs(values) >= EXACT_BELOW).any():
            return values
    from roccli.reading.csv.numbers import parse_numbers

    texts = texts_of(column, place)
    return parse_numbers(texts, notation_of(texts[:HEAD_ROWS].to_pylist(), decimal_comma), place, is_score=False)[0]


def is_numeric(kind: pa.DataType) -> bool:
    return pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind)


def is_text(kind: pa.DataType) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return str(kind).removeprefix("large_").removesuffix("_view") in ("string", "binary")


def is_long_text(column: pa.Array | pa.ChunkedArray) -> bool:
    """Too long for pa.string(). The first size is quick to find, but counts all that a slice was cut from."""
    return is_text(column.type) and column.get_total_buffer_size() > LONGEST_TEXT and column.nbytes > LONGEST_TEXT


def in_one_piece(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """And as it is stored, where its type is an extension such as UUID."""
    if isinstance(column, pa.ChunkedArray):
        column = arrow.in_one_piece(column.cast(pa.large_string()) if is_long_text(column) else column)
    return column.storage if isinstance(column.type, pa.BaseExtensionType) else column


def texts_of(column: pa.Array, place: Callable[[int], Place]) -> pa.Array:
    """Strings, empty where the value is null."""
    try:
        if column.type == pa.binary(16):
            texts = _uuids(column)
        elif column.type == pa.float16():
            texts = arrow.from_texts(list(map(str, convert(column, NUMBER, place, None))))
        elif pa.types.is_dictionary(column.type):
            texts = texts_of(column.dictionary, place).take(column.indices)
        else:
            wanted = pa.large_string() if is_long_text(column) else pa.string()
            texts = column if column.type == wanted else column.cast(wanted)
            texts.validate(full=True)  # Parquet does not check that its strings are UTF-8
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        problem = f"values of type {column.type} cannot be read ({error})"
        remedy = "Choose a column of plain values, or convert this one."
        raise RoccliError(problem, remedy, place(0)._replace(line=None)) from error
    return texts.fill_null(arrow.from_texts([""]).cast(texts.type)[0]) if texts.null_count else texts


def _numbers(column: pa.Array) -> np.ndarray:
    if pa.types.is_boolean(column.type):
        return arrow.booleans(column)
    return arrow.numbers(column, _DTYPES.get(str(column.type), str(column.type)))


def _labels(column: pa.Array, place: Callable[[int], Place]) -> Coded:
    if not column.null_count and is_numeric(column.type) and (coded := code_numbers(_numbers(column))):
        return coded
    if column.null_count or not pa.types.is_dictionary(column.type):
        column = arrow.encoded(texts_of(column, place))
    codes = _numbers(column.indices)
    # A stored dictionary may list values that no row has.
    present = np.flatnonzero(np.bincount(codes)).tolist()
    require_few_labels(len(present), place(0))
    values = column.dictionary.to_pylist()
    return Coded(codes, {code: _label(values[code]) for code in present})


def _label(value: Any) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else "" if value is None else str(value)


def _uuids(column: pa.Array) -> pa.Array:
    """Spelled as they are in a CSV, so that the two can be joined."""
    digits = np.frombuffer(arrow.numbers(column, "V16").tobytes().hex().encode(), np.uint8).reshape(-1, 32)
    spelled = np.insert(digits, [8, 12, 16, 20], ord("-"), axis=1)
    offsets, valid = np.arange(len(column) + 1, dtype=np.int32) * 36, arrow.booleans(column.is_valid())
    return arrow.from_spans(spelled.ravel(), offsets, valid).view(pa.string())
