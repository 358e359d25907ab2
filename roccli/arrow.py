"""The few uses of Arrow that most runs need, without its slow imports.

`pa.array()` and `to_numpy()` import pandas. An array's own `cast`, `take` and `dictionary_encode` import
pyarrow.compute, which would add a fifth to a small run.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa


def from_numbers(values: np.ndarray, valid: np.ndarray | None = None) -> pa.Array:
    buffer = _packed(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [_packed(valid), buffer])


def from_spans(data: Any, offsets: np.ndarray, valid: np.ndarray | None = None) -> pa.Array:
    """The bytes between each int32 offset and the next."""
    buffers = [_packed(valid), pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.binary(), len(offsets) - 1, buffers)


def from_texts(texts: Sequence[str]) -> pa.Array:
    cells = [text.encode(errors="backslashreplace") for text in texts]
    return from_spans(b"".join(cells), np.cumsum([0, *map(len, cells)], dtype=np.int32)).view(pa.string())


def cast(array: pa.Array, kind: pa.DataType) -> pa.Array:
    batch = pa.record_batch([array], ["cells"])
    reader = pa.RecordBatchReader.from_batches(batch.schema, [batch])
    return reader.cast(pa.schema([("cells", kind)])).read_next_batch()[0]


def take(array: pa.Array, rows: np.ndarray) -> pa.Array:
    return cast(pa.DictionaryArray.from_arrays(from_numbers(rows), array, safe=False), array.type)


def encoded(array: pa.Array) -> pa.DictionaryArray:
    if pa.types.is_integer(array.type):
        return array.dictionary_encode()
    return cast(array, pa.dictionary(pa.int32(), array.type))


def coded(array: pa.Array) -> tuple[np.ndarray, list[Any]]:
    """Each row's code, and the distinct values."""
    found = encoded(array)
    return numbers(found.indices, np.int32), found.dictionary.to_pylist()


def in_one_piece(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def numbers(array: pa.Array, dtype: type | str) -> np.ndarray:
    """A read-only view of fixed-width values. What stands under a null is arbitrary."""
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]


def floats(array: pa.Array) -> np.ndarray:
    """float64 values, with NaN for null."""
    values = numbers(array, np.float64)
    return np.where(_bits(array, 0), values, np.nan) if array.null_count else values


def booleans(array: pa.Array) -> np.ndarray:
    return _bits(array, 1)


def as_objects(array: pa.Array) -> np.ndarray:
    return np.array(cast(array, pa.string()).to_pylist(), dtype=object)


def offsets(texts: pa.Array) -> np.ndarray:
    """Where each cell starts in the array's bytes, and lastly where they end."""
    if not len(texts):
        return np.zeros(1, np.int32)
    dtype = np.int64 if texts.type == pa.large_string() else np.int32
    return np.frombuffer(texts.buffers()[1], dtype, texts.offset + len(texts) + 1)[texts.offset :]


def text_bytes(texts: pa.Array) -> np.ndarray:
    """Every cell's bytes, end to end."""
    start, stop = offsets(texts)[[0, -1]]
    return np.frombuffer(texts.buffers()[2] if stop else b"", np.uint8)[start:stop]


def _packed(bits: np.ndarray | None) -> pa.Buffer | None:
    return None if bits is None else pa.py_buffer(np.packbits(bits, bitorder="little"))


def _bits(array: pa.Array, buffer: int) -> np.ndarray:
    if not len(array):
        return np.empty(0, bool)
    packed = np.frombuffer(array.buffers()[buffer], np.uint8)
    return np.unpackbits(packed, count=array.offset + len(array), bitorder="little")[array.offset :].view(bool)


def as_written(values: np.ndarray, precision: type[np.floating]) -> np.ndarray:
    """Values that were stored as narrower floats, as the shortest decimals that give those: 0.7, not 0.69999999."""
    if precision is np.float64:
        return values
    narrow = np.asarray(values, precision)
    if narrow.itemsize == 4:
        return floats(cast(cast(from_numbers(narrow), pa.string()), pa.float64()))
    return narrow.astype(str).astype(float)
