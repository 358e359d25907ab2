"""An exact argsort by group and key, several times faster than numpy's.

numpy sorts plain integers with SIMD, so each row becomes one integer: its group, the leading bits of
its key, and its row number. The few rows whose keys differ only in the bits left out are then repaired.
"""

import numpy as np

from roccli.threads import each, spans

CACHED_ROWS = 1 << 16


def sort_rows(keys: np.ndarray, groups: np.ndarray | None, group_count: int) -> tuple[np.ndarray, np.ndarray]:
    """The order that sorts rows by group and then key, and the keys in that order. Keys hold no NaN or -0.0."""
    if len(keys) < 2:
        return np.arange(len(keys)), keys
    row_bits = (len(keys) - 1).bit_length()
    key_bits = 63 - row_bits - (group_count - 1).bit_length()
    lowest, highest = _ordinals(np.array([keys.min(), keys.max()])).tolist()
    shift = max(1, (highest - lowest).bit_length() - key_bits + 1)
    packed = np.empty(len(keys), np.int64)

    def pack(rows: slice) -> None:
        prefix = _ordinals(keys[rows])
        prefix >>= shift
        prefix -= lowest >> shift
        if groups is not None:
            prefix |= groups[rows].astype(np.int64) << key_bits
        prefix <<= row_bits
        np.bitwise_or(prefix, np.arange(rows.start, rows.stop), out=packed[rows])

    each(pack, spans(len(keys), CACHED_ROWS))
    packed.sort()
    row_mask = (1 << row_bits) - 1
    order = packed & row_mask
    ordered = gather(keys, order)

    descents = np.flatnonzero(ordered[1:] < ordered[:-1])
    prefixes = packed[descents] & ~row_mask
    prefixes = prefixes[prefixes == packed[descents + 1] & ~row_mask]
    if len(prefixes):
        prefixes = prefixes[run_edges(prefixes)[:-1]]
        starts = packed.searchsorted(prefixes)
        lengths = packed.searchsorted(prefixes | row_mask, "right") - starts
        rows = np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())
        repaired = rows[np.lexsort((ordered[rows], packed[rows] >> row_bits))]
        order[rows], ordered[rows] = order[repaired], ordered[repaired]
    return order, ordered


def gather(values: np.ndarray, order: np.ndarray) -> np.ndarray:
    """`values[order]`, on threads."""
    gathered = np.empty(len(order), values.dtype)
    # With the default mode, take() buffers its output.
    each(lambda rows: values.take(order[rows], out=gathered[rows], mode="clip"), spans(len(order), 4 * CACHED_ROWS))
    return gathered


def run_edges(ordered: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts, and lastly the length."""
    starts_run = np.empty(len(ordered) + 1, bool)
    starts_run[0] = starts_run[-1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=starts_run[1:-1])
    return starts_run.nonzero()[0]


def _ordinals(keys: np.ndarray) -> np.ndarray:
    """Integers in the same order as the floats: a negative float's bits run backwards."""
    bits = keys.view(np.int64)
    ordinals = bits >> 63
    ordinals &= (1 << 63) - 1
    ordinals ^= bits
    return ordinals
