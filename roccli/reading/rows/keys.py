"""Groups, clusters and ids: text that is compared as it is spelled, but for outer spaces."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import pyarrow as pa

from roccli import arrow
from roccli.threads import each, spans, thread_count

LONGEST_TEXT = 1 << 31
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, so that multiplying loses nothing
_SPACES = " \t\r\n\u00a0\u3000"


def tidied(cells: pa.Array) -> pa.Array:
    """Without outer spaces, and as integers where that loses nothing (7, but not 007), since those need no hashing."""
    if pa.types.is_integer(cells.type):
        return cells
    data, ends = arrow.text_bytes(cells), arrow.offsets(cells)
    # As signed bytes, spaces and everything beyond ASCII are the low ones.
    lowest = data.view(np.int8).min(initial=127)
    if lowest <= ord(" "):
        import pyarrow.compute as pc

        return pc.utf8_trim(cells, _SPACES)
    if len(data) and lowest >= ord("0") and data.max() <= ord("9"):
        lengths = np.diff(ends)
        is_short = lengths.min() > 0 and lengths.max() < 19
        if is_short and not ((data.take(ends[:-1] - ends[0]) == ord("0")) & (lengths > 1)).any():
            return arrow.cast(cells, pa.int32() if lengths.max() < 10 else pa.int64())
    return cells


def is_empty(cells: pa.Array) -> np.ndarray:
    if pa.types.is_integer(cells.type):
        return np.zeros(len(cells), bool)
    ends = arrow.offsets(cells)
    return ends[1:] == ends[:-1]


def hashes_of(columns: Sequence[pa.Array]) -> np.ndarray:
    """A uint64 for each row, whose high bits are the best mixed. An integer and its digits hash differently."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        if pa.types.is_integer(column.type):
            hashes = _mixed(hashes ^ arrow.numbers(column, str(column.type)).astype(np.uint64))
            continue
        ends, data = arrow.offsets(column), np.append(arrow.text_bytes(column), np.zeros(8, np.uint8))
        words = np.ndarray(len(data) - 7, "<u8", data, strides=1)
        starts, left = (ends[:-1] - ends[0]).astype(np.intp), np.diff(ends).astype(np.intp)
        rows: np.ndarray | slice = slice(None)
        while len(left):
            # Eight bytes at a time, with those past a cell's end shifted out.
            hashes[rows] = _mixed(hashes[rows] ^ words[starts] << (8 * np.maximum(8 - left, 0)).astype(np.uint64))
            starts, left = starts + 8, left - 8
            if not (is_longer := left > 0).all():
                rows, starts, left = np.arange(len(hashes))[rows][is_longer], starts[is_longer], left[is_longer]
    return hashes


def _mixed(words: np.ndarray) -> np.ndarray:
    words *= _MIXER
    words ^= words >> np.uint64(29)
    words *= _MIXER
    return words


def factorize(columns: Sequence[Sequence[pa.Array]]) -> tuple[list[np.ndarray], pa.Array]:
    """Codes for each column of chunks, and the distinct values that all of them share."""
    chunks = [chunk for column in columns for chunk in column if len(chunk)]
    if not chunks:
        return [np.empty(0, np.int32) for _ in columns], arrow.from_texts([])
    codes, distinct = _by_lookup(chunks) or _by_hashing(pa.chunked_array(of_one_type(chunks)))
    ends = list(accumulate(sum(map(len, column)) for column in columns))
    return np.split(codes, ends[:-1]), distinct


def cross(columns: Sequence[Sequence[Sequence[pa.Array]]]) -> tuple[list[np.ndarray], list[pa.Array], np.ndarray]:
    """Codes for the combinations that occur, where `columns[k][i]` holds the chunks of column k in part i.

    Returns each part's codes, each column's distinct values, and for each column the value of every combination.
    """
    (codes, first), *others = map(factorize, columns)
    values, members = [first], np.arange(len(first))[None]
    for own, distinct in others:
        pairs = [[arrow.from_numbers(a * np.int64(len(distinct)) + b)] for a, b in zip(codes, own, strict=True)]
        codes, found = factorize(pairs)
        before, last = np.divmod(arrow.numbers(found, np.int64), max(len(distinct), 1))
        values, members = [*values, distinct], np.vstack([members[:, before], last])
    return codes, values, members


def of_one_type(chunks: Sequence[pa.Array]) -> Sequence[pa.Array]:
    types = {chunk.type for chunk in chunks}
    if len(types) == 1:
        return chunks
    text = pa.large_string() if pa.large_string() in types else pa.string()
    return [arrow.cast(chunk, pa.int64() if all(map(pa.types.is_signed_integer, types)) else text) for chunk in chunks]


def concatenated(chunks: Sequence[pa.Array]) -> pa.Array:
    """One array's text ends at 2 GiB, unless its offsets are wide."""
    chunks = of_one_type(chunks)
    is_long = chunks[0].type == pa.string() and sum(chunk.nbytes for chunk in chunks) >= LONGEST_TEXT
    return pa.concat_arrays([chunk.cast(pa.large_string()) for chunk in chunks] if is_long else chunks)


def _by_lookup(chunks: list[pa.Array]) -> tuple[np.ndarray, pa.Array] | None:
    """For integers that are small enough to index a table."""
    if not all(pa.types.is_signed_integer(chunk.type) for chunk in chunks):
        return None
    values = [arrow.numbers(chunk, str(chunk.type)) for chunk in chunks]
    ends = [0, *accumulate(map(len, values))]
    highest = int(max(part.max() for part in values))
    if highest > 2 * ends[-1] or min(part.min() for part in values) < 0:
        return None
    occurs, codes = np.zeros(highest + 1, bool), np.empty(ends[-1], np.int32)
    each(lambda part: occurs.put(part, True), values)
    code_of = occurs.cumsum(dtype=np.int32) - 1
    each(lambda k: code_of.take(values[k], out=codes[ends[k] : ends[k + 1]], mode="clip"), range(len(values)))
    return codes, arrow.from_numbers(np.flatnonzero(occurs))


def _by_hashing(whole: pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
    # Hashing is most of the cost, so each thread encodes a share, and their small dictionaries are then merged.
    shares = spans(len(whole), max(1 << 16, -(-len(whole) // thread_count())))
    encoded = each(lambda rows: whole[rows].dictionary_encode(), shares)
    merged = pa.chunked_array([share.chunk(0).dictionary for share in encoded]).dictionary_encode()
    codes = np.empty(len(whole), np.int32)

    def recode(index: int) -> None:
        renumbered, start = arrow.numbers(merged.chunk(index).indices, np.int32), shares[index].start
        for chunk in encoded[index].chunks:
            renumbered.take(arrow.numbers(chunk.indices, np.int32), out=codes[start : start + len(chunk)], mode="clip")
            start += len(chunk)

    each(recode, range(len(shares)))
    return codes, merged.chunk(0).dictionary
