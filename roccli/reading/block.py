"""A run of rows, as the columns that were asked for. Every kind of input is turned into these."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from roccli import arrow
from roccli.errors import Place, RoccliError, quoted

MOST_LABELS = 10_000
HEAD_ROWS = 1000

# What a column is read as, and what it becomes.
LABEL = "label"  # Coded
NUMBER = "number"  # float64, NaN where missing
MAYBE_NUMBER = "maybe number"  # the same, or the error that using it would raise
TEXT = "text"  # an Arrow array of strings (or of integers, standing for their digits)


class Column(NamedTuple):
    position: int
    name: str
    kind: str
    element: int | None = None  # from 0, where each cell is a list


# The roles are "label", "weight", "group", "cluster", "id", and score_role(0), score_role(1), ...
ColumnsByRole = dict[str, Column]
# The numbers that only stand in for a score's ordered words or detection limits, each with its text as written.
Words = Mapping[float, str]


def score_role(index: int) -> str:
    return f"score {index}"


def is_score(role: str) -> bool:
    return role.startswith("score ")


class Coded(NamedTuple):
    """Row i holds `texts[codes[i]]`."""

    codes: np.ndarray
    texts: dict[int, str]

    def take(self, rows: np.ndarray) -> "Coded":
        """These rows, with only the texts that occur in them."""
        codes = self.codes.take(rows)
        return Coded(codes, {code: self.texts[code] for code in np.flatnonzero(np.bincount(codes)).tolist()})

    def numbered(self, number_of: Callable[[str], int]) -> np.ndarray:
        """Each row's number, found once for each text. The labels of two files, at MOST_LABELS each, fit in int16."""
        numbers = np.zeros(max(self.texts, default=0) + 1, np.int16)
        numbers[list(self.texts)] = [number_of(text) for text in self.texts.values()]
        return numbers.take(self.codes)


class Block(NamedTuple):
    columns: dict[str, Any]
    rows: int
    place: Callable[[str, int], Place]  # of a role's cell in a row; lines count from the block's start
    spelling: Callable[[str, int], str | None] = lambda role, row: None
    lines: int = 0
    rest: bytes = b""  # a last row that is still inside a quoted cell
    words: Mapping[str, Words] = {}  # by score role

    def take(self, rows: np.ndarray) -> "Block":
        """These rows. An unread column stays the error that it is."""
        return Block(
            {role: take(column, rows) for role, column in self.columns.items()},
            len(rows),
            lambda role, row: self.place(role, int(rows[row])),
            lambda role, row: self.spelling(role, int(rows[row])),
            words=self.words,
        )


class Stream(NamedTuple):
    """One input's chunks, each with the bytes of input that it used up, and the function that reads a chunk."""

    file: str
    chunks: Iterator[tuple[Any, int]]
    parse: Callable[[Any, bytes], Block]  # of a chunk, and the `rest` of the block before it
    lines_above: int = 0
    carried: bytes = b""  # the `rest` that its first chunk continues


class Reader:
    """An opened input, of which the head has been read."""

    file: str
    names: list[str]
    headed = True
    has_rows: bool
    head_is_everything: bool

    def head(self, position: int) -> list[str]:
        """A column's first cells: about HEAD_ROWS of them."""
        raise NotImplementedError

    def stream(self, columns: ColumnsByRole) -> Stream:
        raise NotImplementedError


class EmptyInput(RoccliError):
    """Harmless in one shard of many."""


def take(column: Any, rows: np.ndarray) -> Any:
    if isinstance(column, np.ndarray):
        return column.take(rows, axis=-1)
    if isinstance(column, Coded):
        return column.take(rows)
    return column if isinstance(column, RoccliError) else arrow.take(column, rows)


def ends_in_sum(columns: Mapping[str, Any]) -> bool:
    """Whether the last cell of a column of numbers is the sum of those above it, but for rounding."""
    numbers = (column for column in columns.values() if isinstance(column, np.ndarray) and len(column) > 2)
    with np.errstate(over="ignore", invalid="ignore"):
        return any(abs(column[:-1].sum() - column[-1]) < 0.005 * abs(column[-1]) for column in numbers)


def total_row(word: str, place: Place, remedy: str = "Delete that row.") -> RoccliError:
    problem = f"the row {quoted(word)} sums up the others, and is not a case"
    return RoccliError(problem, remedy, place._replace(column=None))


def code_bytes(values: np.ndarray, spell: Callable[[int], str]) -> Coded:
    """Labels that fit in a byte are their own codes, which saves hashing them."""
    present = sorted({int(values.min()), int(values.max())}) if len(values) else []
    if len(present) == 2 and present[1] - present[0] > 1:
        present = np.flatnonzero(np.bincount(values)).tolist()
    return Coded(values, {code: spell(code) for code in present})


def code_numbers(values: np.ndarray) -> Coded | None:
    """Code labels that are small whole numbers or booleans. None for any others."""
    if values.dtype == bool:
        return code_bytes(values.view(np.uint8), lambda code: str(bool(code)))
    with np.errstate(invalid="ignore"):
        small = values.astype(np.int8)
    # One is added so that -1 and 0 are neighbours as unsigned bytes.
    codes = small.view(np.uint8) + 1
    return code_bytes(codes, lambda code: str((code + 127) % 256 - 128)) if (small == values).all() else None


def code_texts(cells: pa.Array, place: Callable[[int], Place]) -> Coded:
    """Code strings with no nulls."""
    ends, data = arrow.offsets(cells), arrow.text_bytes(cells)
    if len(data) == len(cells) and (ends[1:] != ends[:-1]).all():
        return code_bytes(data, chr)
    codes, texts = arrow.coded(cells)
    require_few_labels(len(texts), place(0))
    return Coded(codes, dict(enumerate(texts)))


def require_few_labels(count: int, place: Place) -> None:
    if count > MOST_LABELS:
        problem = f"there are more than {MOST_LABELS:,} distinct values, so these are not labels"
        raise RoccliError(problem, "Name the label column with --label.", place._replace(line=None))
