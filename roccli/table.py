"""The one result table that every command yields, and every format and gate reads."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

Columns = dict[str, np.ndarray]
Row = dict[str, Any]

# The fields that say which row this is, as opposed to what was measured.
IDENTITY = ("file", "score", "baseline", "group", "class", "average")


class Table:
    """Flat fields as numpy columns. Text has dtype object, and an undefined number is NaN.

    Rows are added in parts, such as one per score. A part may lack fields that others have.
    """

    def __init__(self) -> None:
        self.parts: list[Columns] = []

    def add(self, fields: Mapping[str, Any]) -> None:
        """Append rows. A single value stands for every row, without being copied."""
        arrays = {
            name: np.array(values, dtype=object if isinstance(values, str) else None, ndmin=1, copy=None)
            for name, values in fields.items()
        }
        lengths = {len(values) for values in arrays.values()}
        length = max(lengths) if min(lengths) else 0
        self.parts.append({k: v if len(v) == length else np.broadcast_to(v, length) for k, v in arrays.items()})

    @property
    def fields(self) -> list[str]:
        names = dict.fromkeys(name for part in self.parts for name in part)
        return [name for name in IDENTITY if name in names] + [name for name in names if name not in IDENTITY]

    @property
    def numeric_fields(self) -> list[str]:
        return list(dict.fromkeys(k for part in self.parts for k, values in part.items() if values.dtype != object))

    def __len__(self) -> int:
        return sum(map(length_of, self.parts))

    def column(self, field: str) -> np.ndarray:
        """A field over all rows. Rows that lack it get NaN, or None for text."""
        absent = np.nan if field in self.numeric_fields else None
        columns = [part[field] if field in part else np.full(length_of(part), absent) for part in self.parts]
        return columns[0] if len(columns) == 1 else np.concatenate(columns)

    def rows(self) -> Iterator[Row]:
        for part in self.parts:
            for values in zip(*(column.tolist() for column in part.values()), strict=True):
                yield dict(zip(part, values, strict=True))


def length_of(part: Columns) -> int:
    return len(next(iter(part.values())))


def row_name(row: Row) -> str:
    """What tells a row from the others, such as 'score=new group=site 3'."""
    return " ".join(f"{field}={row[field]}" for field in (*IDENTITY, "threshold") if field in row)


def natural_order(names: Sequence[str]) -> list[int]:
    """The positions of `names`, with numbers by value (-1, 2, 10) and then text (fold2, fold10)."""
    number = re.compile(r"[-+]?[0-9]*\.?[0-9]+").fullmatch
    split_digits = re.compile(r"([0-9]{1,100})").split

    def key(position: int) -> tuple[Any, ...]:
        name = names[position]
        if number(name):
            return 0, float(name), name
        pieces: list[Any] = split_digits(name.casefold())
        pieces[1::2] = map(int, pieces[1::2])
        return 1, pieces, name

    return sorted(range(len(names)), key=key)
