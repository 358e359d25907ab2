"""--where and --fit-on: reading conditions, and finding the rows that meet them."""

import operator
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from roccli import arrow
from roccli.errors import Place, RoccliError, listed, quoted, suggestion
from roccli.listener import Listener
from roccli.reading.block import NUMBER, Block
from roccli.reading.rows import keys
from roccli.reading.rows.derived import Derived, derived_from, moment_in, moments_of, number_in
from roccli.result_table import natural_order

# What a row is for, as bits of the column USE. A table without that column uses every row for both.
USE, JUDGED, FITTED = "use", 1, 2
AND = " and "
LISTED_VALUES = 200
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

# What a block showed, by (what, a condition's or a column's name, a value).
Tally = Counter[tuple[str, str, str]]


class Condition(NamedTuple):
    subject: Derived
    operator: str
    value: str
    longer_values: tuple[str, ...] = ()  # what the value would be, if ` and ` were part of it

    def __str__(self) -> str:
        return f"{self.subject.column}{self.operator}{self.value}"

    @property
    def kind(self) -> str:
        return NUMBER if self.operator in _ORDERS and number_in(self.value) is not None else self.subject.kind

    @property
    def role(self) -> str:
        return f"condition on {self.subject} as {self.kind}"


def conditions_in(
    text: str,
    option: str,
    file: str,
    names: Sequence[str],
    is_column: Callable[[str], bool],
    head: Callable[[str], set[str]],
) -> Iterator[Condition]:
    """Split at ` and ` wherever another condition follows, unless the head shows that very value."""
    pieces = text.split(AND)
    while pieces:
        starts = [k for k in range(1, len(pieces)) if _split(pieces[k], is_column)] + [len(pieces)]
        wholes = [_split(AND.join(pieces[:stop]), is_column) for stop in starts]
        if wholes[0] is None:
            raise _not_a_condition(AND.join(pieces[: starts[0]]), option, file, names)
        (subject, sign, _), values = wholes[0], [whole[2] for whole in wholes if whole]
        is_text = sign not in _ORDERS and subject == Derived(subject.column) and len(values) > 1
        shown = head(str(subject.column)) if is_text else set()
        chosen = max((k for k, value in enumerate(values) if value in shown), default=0)
        condition = Condition(subject, sign, values[chosen], tuple(values[chosen + 1 :]) if is_text else ())
        is_orderable = number_in(condition.value) is not None or moment_in(condition.value, 10)
        if sign in _ORDERS and (subject != Derived(subject.column) or not is_orderable):
            remedy = "Compare a column with a number, or with a date such as 2026-03-01. Text takes = and != only."
            raise RoccliError(
                f"{option} {quoted(str(condition))} orders what is neither a number nor an ISO date", remedy
            )
        yield condition
        pieces = pieces[starts[chosen] :]


def rows_meeting(conditions: Sequence[Condition], block: Block, tally: Tally) -> np.ndarray:
    """Several `=` on one column are alternatives; otherwise all must hold. A missing cell meets no condition."""
    tests: dict[Any, np.ndarray] = {}
    gaps: dict[str, np.ndarray] = {}
    for condition in conditions:
        meets, missing = _test(condition, block.columns[condition.role], partial(block.place, condition.role), tally)
        key = condition.subject if condition.operator == "=" else condition
        tests[key] = tests.get(key, False) | (meets & ~missing)
        if missing.any():
            gaps[str(condition.subject.column)] = missing
    for column, missing in gaps.items():
        tally["missing", column, ""] = int(missing.sum())
    return np.logical_and.reduce(list(tests.values())) if tests else np.ones(block.rows, bool)


def conclude(conditions: Sequence[Condition], tally: Tally, file: str, listener: Listener) -> None:
    """Once every row is seen. A value that never occurs is usually a typing mistake."""
    for condition in conditions:
        place = Place(file, column=str(condition.subject.column))
        if any(tally["occurs", condition.role, value] for value in condition.longer_values):
            problem = f"{quoted(AND.join([str(condition), '...']))} is both a value of this column and two conditions"
            raise RoccliError(problem, "Give each condition a --where of its own, or rename the value.", place)
        if condition.operator not in _ORDERS and not tally["occurs", condition.role, condition.value]:
            found = [value for what, role, value in tally if (what, role) == ("value", condition.role) and value]
            values = [found[position] for position in natural_order(found)]
            remedy = f"{suggestion(condition.value, values)}The values are {listed(values)}."
            raise RoccliError(f"the value {quoted(condition.value)} never occurs", remedy, place)
    for (what, column, _), count in tally.items():
        if what == "missing":
            listener.warn(
                f"left out {{rows}} whose {quoted(column)} is missing, and so meets no condition", file, rows=count
            )


def _split(text: str, is_column: Callable[[str], bool]) -> tuple[Derived, str, str] | None:
    for found in re.finditer(r"!=|<=|>=|==?|<|>", text):
        name = text[: found.start()].strip()
        if is_column(name) or is_column(name.rpartition(":")[0]):
            return derived_from(name, is_column), found[0].replace("==", "="), text[found.end() :].strip()
    return None


def _not_a_condition(text: str, option: str, file: str, names: Sequence[str]) -> RoccliError:
    name, *rest = re.split(r"!=|[<>=]", text, maxsplit=1)
    if not rest:
        return RoccliError(
            f"{option} {quoted(text)} is not a condition", "Write it as COL=VALUE, or with !=, <, <=, > or >=."
        )
    remedy = f"{suggestion(name.strip(), names)}The columns are {listed(names)}."
    return RoccliError(f"there is no column {quoted(name.strip())} for {option}", remedy, Place(file))


def _test(
    condition: Condition, column: Any, place: Callable[[int], Place], tally: Tally
) -> tuple[np.ndarray, np.ndarray]:
    """Which rows meet the condition, and which lack the cell."""
    if condition.operator in _ORDERS:
        compare = _ORDERS[condition.operator]
        if condition.kind == NUMBER:
            return compare(column, float(condition.value)), np.isnan(column)
        moments, codes = moments_of(column, len(condition.value), place)
        limit, texts = moment_in(condition.value, len(condition.value)) or "", np.array(moments, str)
        return compare(texts, limit).take(codes), (texts == "").take(codes)
    cells = condition.subject.texts(column, place)
    encoded = arrow.encoded(cells)
    values, codes = arrow.cast(encoded.dictionary, pa.string()), arrow.numbers(encoded.indices, np.int32)
    tally.update(("value", condition.role, value) for value in values[:LISTED_VALUES].to_pylist())
    # Coded again after the column's distinct values, one that does not occur gets a new code.
    wanted = (condition.value, *condition.longer_values)
    found = arrow.numbers(arrow.encoded(pa.concat_arrays([values, arrow.from_texts(wanted)])).indices, np.int32)
    for value, code in zip(wanted, found[len(values) :].tolist(), strict=True):
        tally["occurs", condition.role, value] += code < len(values)
    return (codes == found[len(values)]) == (condition.operator == "="), keys.is_empty(cells)
