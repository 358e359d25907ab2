"""Rows as lines of machine-readable text, built a column at a time so that millions of rows need no loop.

Each column's values are spelled once, with a comma after each. One gather then deals those pieces into lines.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import orjson
import pyarrow as pa

from roccli import arrow
from roccli.output.batches import batches
from roccli.result_table import Columns, Table, length_of
from roccli.threads import ahead

# A line's fixed text and columns, in order. It ends with a comma, its own or a column's.
Template = Sequence[str | np.ndarray]
LONGEST_WHOLE = 1e15  # a whole float below this is written as 1, not 1.0


class Spelling(NamedTuple):
    text: Callable[[str], str]
    undefined: str
    infinity: str
    minus_infinity: str
    ending: str  # the character that takes the place of a line's last comma


def lines(table: Table, template: Callable[[Columns], Template], spelling: Spelling) -> Iterator[memoryview]:
    """A line for each row. A number has the fewest digits that read back the same."""
    specials = [spelling.undefined, spelling.infinity, spelling.minus_infinity]
    special_pieces = arrow.from_texts([f"{text}," for text in specials])

    def spell_batch(batch: Columns) -> memoryview:
        items, pieces = template(batch), [special_pieces]

        def add(spelled: pa.Array) -> np.ndarray:
            """Where the new pieces stand among all."""
            start = sum(map(len, pieces))
            pieces.append(spelled)
            return np.arange(start, start + len(spelled), dtype=np.int32)

        chosen = np.empty((len(items), length_of(batch)), np.int32)
        for item, choice in zip(items, chosen, strict=True):
            choice[:] = add(arrow.from_texts([item])) if isinstance(item, str) else _choose(item, spelling, add)
        dealt = arrow.take(pa.concat_arrays(pieces), chosen.T.ravel())
        text = arrow.text_bytes(dealt)
        text[arrow.offsets(dealt)[len(items) :: len(items)] - 1] = ord(spelling.ending)
        return text.data

    return (text() for _, text in ahead(spell_batch, batches(table)))


def _choose(values: np.ndarray, spelling: Spelling, add: Callable[[pa.Array], np.ndarray]) -> np.ndarray:
    """Add a column's pieces, and return the place of each row's."""
    if len(values) > 1 and not values.strides[0]:
        return _choose(values[:1], spelling, add)
    if values.dtype.kind == "i" and int(values.max()) - (low := int(values.min())) < len(values):
        # Labels, and counts along a curve, take few values.
        return add(_spell_numbers(np.arange(low, int(values.max()) + 1))).take(values - np.int64(low))
    starts_run = np.append(True, values[1:] != values[:-1])
    # Along a curve one rate stands still while the other moves, so spelling each run once saves half the work.
    if np.count_nonzero(starts_run) < 0.75 * len(values):
        return _choose(values.compress(starts_run), spelling, add).take(starts_run.cumsum(dtype=np.int32) - 1)
    if values.dtype == object:
        texts = [spelling.text(value) if isinstance(value, str) else spelling.undefined for value in values.tolist()]
        places = add(arrow.from_texts([f"{text}," for text in texts]))
        if (numbers := np.array([isinstance(value, float) for value in values.tolist()])).any():
            places[numbers] = _choose(values[numbers].astype(float), spelling, add)
        return places
    places = add(_spell_numbers(values))
    if values.dtype.kind == "f" and not (np.floor(values) < values).all():
        whole = (np.floor(values) == values) & (np.abs(values) < LONGEST_WHOLE)
        if whole.any():
            places[whole] = add(_spell_numbers(values[whole].astype(np.int64)))
        places = np.select([np.isnan(values), values == np.inf, values == -np.inf], [0, 1, 2], places)
    return places


def _spell_numbers(values: np.ndarray) -> pa.Array:
    # One more number gives the last its comma.
    text = orjson.dumps(np.append(values, values[:1]), option=orjson.OPT_SERIALIZE_NUMPY)
    starts = np.ones(len(values) + 1, np.int32)
    np.add(np.flatnonzero(np.frombuffer(text, np.uint8) == ord(",")), 1, out=starts[1:], casting="unsafe")
    return arrow.from_spans(text, starts).view(pa.string())
