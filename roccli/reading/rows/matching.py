"""Finding, for each id of one table, the row of another that has it.

Ids are hashed and the hashes sorted, which pairs nearly all rows at numpy's speed. Each such pair is then checked,
and the rest are paired exactly, so a collision can cost time but never make a wrong pair.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from roccli import arrow
from roccli.reading.block import take
from roccli.reading.rows import keys
from roccli.threads import each, spans

Ids = Sequence[pa.Array]  # the columns of a key
CACHED_ROWS = 1 << 16


class RepeatedId(Exception):
    """Its arguments are the side (0 or 1) and the row at which an id comes again."""


def partners(own: Ids, other: Ids) -> np.ndarray:
    """The row of `other` for each row of `own`, or -1."""
    sides = list(zip(*(keys.of_one_type(pair) for pair in zip(own, other, strict=True)), strict=True))
    lengths = [len(side[0]) for side in sides]
    row_bits = max(*lengths, 1).bit_length()
    if all(a.equals(b) for a, b in zip(*sides, strict=True)):
        rows = theirs = np.arange(lengths[0]) if _rises(sides[0]) else np.sort(_unique_hashes(sides[0], row_bits)[1])
    else:
        (hashes, rows), (their_hashes, theirs) = each(lambda side: _unique_hashes(side, row_bits), sides)
        if not np.array_equal(hashes, their_hashes):
            places = their_hashes.searchsorted(hashes)
            is_found = np.append(their_hashes, -1).take(places) == hashes
            rows, theirs = rows[is_found], theirs.take(places[is_found])
    found = np.full(lengths[0], -1)
    found[rows] = theirs
    if rows is not theirs and len(rows):
        each(lambda span: _forget_collisions(found, span, sides[0], sides[1]), spans(lengths[0], CACHED_ROWS))
    _pair_the_rest(found, sides[0], sides[1])
    return found


def _rises(ids: Ids) -> bool:
    if not pa.types.is_integer(ids[0].type):
        return False
    numbers = arrow.numbers(ids[0], str(ids[0].type))
    return bool((numbers[1:] > numbers[:-1]).all())


def _unique_hashes(ids: Ids, row_bits: int) -> tuple[np.ndarray, np.ndarray]:
    """In order, the hashes that only one row has, and those rows. Each is sorted with its row as one integer."""
    packed = np.empty(len(ids[0]), np.int64)
    for rows in spans(len(packed), CACHED_ROWS):
        hashes = keys.hashes_of([column[rows] for column in ids]) >> np.uint64(row_bits + 1)
        packed[rows] = hashes.view(np.int64) << row_bits | np.arange(rows.start, rows.stop)
    packed.sort()
    hashes = packed >> row_bits
    packed &= (1 << row_bits) - 1
    repeats = np.flatnonzero(hashes[1:] == hashes[:-1])
    shared = np.append(repeats, repeats + 1)
    return (np.delete(hashes, shared), np.delete(packed, shared)) if len(shared) else (hashes, packed)


def _forget_collisions(found: np.ndarray, span: slice, own: Ids, other: Ids) -> None:
    rows = found[span]
    for mine, theirs in zip(own, other, strict=True):
        mine, theirs = mine[span], take(theirs, rows.clip(0))
        if not mine.equals(theirs):
            import pyarrow.compute as pc

            rows[arrow.booleans(pc.not_equal(mine, theirs))] = -1


def _pair_the_rest(found: np.ndarray, own: Ids, other: Ids) -> None:
    is_free = np.ones(len(other[0]) + 1, bool)
    is_free[found] = False
    rest = [np.flatnonzero(found < 0), np.flatnonzero(is_free[:-1])]
    if not any(map(len, rest)):
        return
    codes, _, members = keys.cross([[[take(a, rest[0])], [take(b, rest[1])]] for a, b in zip(own, other, strict=True)])
    for side, own_codes in enumerate(codes):
        is_repeated = np.bincount(own_codes, minlength=1)[own_codes] > 1
        if is_repeated.any():
            raise RepeatedId(side, int(rest[side][np.flatnonzero(own_codes == own_codes[is_repeated.argmax()])[1]]))
    row_of = np.full(members.shape[1], -1)
    row_of[codes[1]] = rest[1]
    found[rest[0]] = row_of[codes[0]]
