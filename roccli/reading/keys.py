"""Groups, clusters and ids: text that is compared as it is spelled, but for outer spaces."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import pyarrow as pa

from roccli import arrow
from roccli.threads import each, spans, thread_count

_SPACES = " \t\r\n\u00a0\u3000"


def trimmed(cells: pa.Array) -> pa.Array:
    if pa.types.is_integer(cells.type):
        return cells
    # As signed bytes, spaces and everything beyond ASCII are the low ones.
    if arrow.text_bytes(cells).view(np.int8).min(initial=127) > ord(" "):
        return cells
    import pyarrow.compute as pc

    return pc.utf8_trim(cells, _SPACES)


def is_empty(cells: pa.Array) -> np.ndarray:
    if pa.types.is_integer(cells.type):
        return np.zeros(len(cells), bool)
    ends = arrow.offsets(cells)
    return ends[1:] == ends[:-1]


def factorize(columns: Sequence[Sequence[pa.Array]]) -> tuple[list[np.ndarray], pa.Array]:
    """Codes for each column of chunks, and the distinct values that all of them share."""
    chunks = [chunk for column in columns for chunk in column if len(chunk)]
    if not chunks:
        return [np.empty(0, np.int32) for _ in columns], arrow.from_texts([])
    if len({chunk.type for chunk in chunks}) > 1:
        chunks = [chunk.cast(pa.string()) for chunk in chunks]
    whole = pa.chunked_array(chunks)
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
    ends = list(accumulate(sum(map(len, column)) for column in columns))
    return np.split(codes, ends[:-1]), merged.chunk(0).dictionary.cast(pa.string())
