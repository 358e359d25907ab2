"""An exact argsort by group and key, several times faster than numpy's.

numpy sorts plain integers with SIMD, so each row becomes one integer: its group, the leading bits of
its key, and its row number. The few rows whose keys differ only in the bits left out are then repaired.
"""

from collections.abc import Callable

import numpy as np

from roccli.threads import each, spans

CACHED_ROWS = 1 << 16


def sort_in_place(values: np.ndarray) -> None:
    """`values.sort()`, but on two threads, and quick for the many files that come sorted."""
    if len(values) < 8 * CACHED_ROWS:
        values.sort()
    elif _ascends(values[::-1]):
        values[:] = values[::-1]
    elif not _ascends(values):
        middle = len(values) // 2
        values.partition(middle)
        each(np.ndarray.sort, (values[:middle], values[middle:]))


def _ascends(values: np.ndarray) -> bool:
    return all((part[1:] >= part[:-1]).all() for part in (values[:: len(values) // 100], values))


def sort_rows(
    values: np.ndarray, to_keys: Callable[[np.ndarray], np.ndarray], groups: np.ndarray | None, group_count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sort by group and then key. Returns the order, the rows that bound the groups, and the keys in order.

    `to_keys` is monotonic, and gives no NaN or -0.0. With groups, each key comes back as group + key * i.
    """
    keys = np.empty(len(values), np.float64 if groups is None else np.complex128)
    out = keys if groups is None else keys.imag
    if not len(keys):
        return np.empty(0, np.int64), np.zeros(group_count + 1, np.int64), keys
    row_bits = (len(keys) - 1).bit_length()
    key_bits = 62 - row_bits - (group_count - 1).bit_length()
    lowest, highest = sorted(_ordinals(to_keys(np.array([values.min(), values.max()]))).tolist())
    shift = max(1, (highest - lowest).bit_length() - key_bits + 1)
    packed, row_mask, batches = np.empty(len(keys), np.int64), (1 << row_bits) - 1, spans(len(keys), CACHED_ROWS)

    def pack(rows: slice) -> None:
        prefix = _ordinals(to_keys(values[rows]))
        prefix >>= shift
        prefix -= lowest >> shift
        if groups is not None:
            prefix |= groups[rows].astype(np.int64) << key_bits
        prefix <<= row_bits
        np.bitwise_or(prefix, np.arange(rows.start, rows.stop), out=packed[rows])

    def unpack(rows: slice) -> np.ndarray:
        """Fill in the keys, and return the prefixes under which some are out of order."""
        numbers = packed[rows.start : rows.stop + 1]
        ordered = to_keys(values.take(numbers & row_mask))
        out[rows] = ordered[: rows.stop - rows.start]
        if groups is not None:
            keys.real[rows] = packed[rows] >> (key_bits + row_bits)
        descents = (ordered[1:] < ordered[:-1]).nonzero()[0]
        prefixes = numbers[descents] & ~row_mask
        return prefixes[prefixes == numbers[descents + 1] & ~row_mask]

    each(pack, batches)
    sort_in_place(packed)
    bounds = packed.searchsorted(np.arange(group_count + 1) << (key_bits + row_bits))
    prefixes = np.concatenate(each(unpack, batches))
    if len(prefixes):
        prefixes = prefixes[run_edges(prefixes)[:-1]]
        starts = packed.searchsorted(prefixes)
        lengths = packed.searchsorted(prefixes | row_mask, "right") - starts
        rows = np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())
        repaired = rows[np.lexsort((out[rows], packed[rows] >> row_bits))]
        packed[rows], out[rows] = packed[repaired], out[repaired]
    packed &= row_mask
    return packed, bounds, keys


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
