"""Values as people read them."""

import math
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from roccli.fields import COUNT, IDENTITY, MEASURE, P_VALUE, THRESHOLD, describe, in_order, parse
from roccli.plain import plain
from roccli.result_table import Columns, Row, Table, length_of

UNDEFINED = "undefined"
OVERALL = "(all)"


@lru_cache(maxsize=1 << 12)
def kind_of(field: str) -> str:
    return describe(field).kind


def identities(fields: Collection[str]) -> tuple[str, ...]:
    """The fields that say which row this is, in order."""
    return _identities(tuple(fields))


@lru_cache
def _identities(fields: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(field for field in in_order(fields) if kind_of(field) == IDENTITY)


def is_group(field: str) -> bool:
    return parse(field).base == "group"


@lru_cache(maxsize=1 << 12)
def is_cutoff(field: str) -> bool:
    """Whether it is a threshold, and not a difference of two or a bound."""
    return kind_of(field) == THRESHOLD and parse(field).side != "diff" and not parse(field).bound


def spell(field: str, value: Any, digits: int) -> str:
    """Thresholds keep every digit, so that they can be given back to --at."""
    if value is None:
        return OVERALL if is_group(field) else ""
    if isinstance(value, str):
        return plain(value)
    if math.isnan(value):
        return UNDEFINED
    kind = kind_of(field)
    if isinstance(value, int) or kind == THRESHOLD:
        return repr(value).removesuffix(".0")
    if kind in (COUNT, IDENTITY):
        return f"{value:.0f}" if value.is_integer() else f"{value:.{max(digits, 1) + 4}g}"
    if kind == P_VALUE and value < 10**-digits:
        return f"{value:.1e}" if value > 1e-300 else "<1e-300"
    return f"{value:z.{digits}f}"


def spell_in(row: Row, field: str, digits: int) -> str:
    """A row's value, or nothing where it lacks the field. A cut-off carries its sign."""
    if field not in row:
        return ""
    text = spell(field, row[field], digits)
    is_lower = row.get("baseline_is_lower" if parse(field).side else "is_lower")
    if not is_cutoff(field) or text == UNDEFINED or is_lower is None:
        return text
    word = row.get("threshold_word") if field == "threshold" else None
    return f"{'≤' if is_lower else '≥'} {plain(word) if word else text}"


def spell_column(batch: Columns, field: str, digits: int) -> list[str]:
    """`spell_in` for each row. Most cells of a long table are plain numbers, which are spelled without it."""
    values = batch.get(field)
    if values is None:
        return [""] * length_of(batch)
    if kind_of(field) == COUNT and values.dtype.kind in "iu":
        return list(map(str, values.tolist()))
    if kind_of(field) == MEASURE and values.dtype.kind == "f" and not np.isnan(values).any():
        return list(map(f"{{:z.{digits}f}}".format, values.tolist()))
    needed = {name: batch[name] for name in (field, "is_lower", "baseline_is_lower", "threshold_word") if name in batch}
    return [spell_in(row, field, digits) for row in Table([needed]).rows()]


def named(name: str, value: str) -> str:
    """A value that brings its own sign gets no other, since age=<40 would read as "at most 40"."""
    return f"{name}{' ' if value.startswith(tuple('<>≤≥')) else '='}{value}"


def row_label(row: Row) -> str:
    """What tells a row from the others, such as 'score=new group=site 3 threshold ≥ 0.5'."""
    words = [named(plain(field), spell_in(row, field, 6)) for field in identities(row)]
    if "threshold" in row:
        words.append(named("threshold", spell_in(row, "threshold", 6)))
    return " ".join(words)


def width(text: str) -> int:
    """In columns of a terminal, where a CJK character takes two."""
    if text.lstrip("≥≤").isascii():
        return len(text)
    from wcwidth import wcswidth

    return wcswidth(text)


def distinct(names: Iterable[str]) -> Iterator[str]:
    """The names, with (2), (3), ... added to repeats."""
    used: dict[str, int] = {}
    for name in names:
        unique = name
        while unique in used:
            used[name] += 1
            unique = f"{name} ({used[name]})"
        used[unique] = 1
        yield unique
