"""The columns that `explain` searches: which they are, and how each is cut into values or bins that --where can say."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from roccli import arrow
from roccli.errors import Place, RoccliError, listed, quoted
from roccli.listener import Listener
from roccli.reading import cells
from roccli.reading.block import MAYBE_NUMBER, TEXT, Block, take
from roccli.reading.columns import names
from roccli.reading.columns.inference import position_of, positions_named
from roccli.reading.columns.plan import Plan
from roccli.reading.request import ColumnSpec
from roccli.reading.rows import keys
from roccli.reading.rows.conditions import AND
from roccli.reading.rows.derived import moment_in, moments_of

MOST_COLUMNS = 50
MOST_VALUES = 250  # of a column, or bins; with one more for the other rows, a code fits in a byte
FEW_NUMBERS = 12  # so few are names of kinds, as text is
SAMPLED_ROWS = 50_000
NUMBERS, DATES, WORDS = "numbers", "dates", "words"
_SIGN = re.compile("[<>=]")


class Searched(NamedTuple):
    name: str
    copies: list[np.ndarray]  # each row's code, in each file that has the column
    values: Sequence[str]  # by code; or, for bins, the cuts between them
    is_binned: bool
    passed_over: int = 0  # values that are too rare, or that --where could not say

    @property
    def size(self) -> int:
        """Also the code of the rows that have none of the values."""
        return len(self.values) + self.is_binned

    def conditions(self, start: int, stop: int) -> list[str]:
        """Those that select the codes from `start` up to `stop`."""
        if not self.is_binned:
            return [f"{self.name}{'==' if self.values[start].startswith('=') else '='}{self.values[start]}"]
        ends = (">=", start), ("<", stop)
        return [f"{self.name}{sign}{self.values[code - 1]}" for sign, code in ends if 0 < code < self.size]


def add_columns(plan: Plan, over: Sequence[ColumnSpec] = ()) -> None:
    """Those that `over` names, or else all that describe the cases. Each is read from every file that has it."""
    used = {
        cells.folded(column.name)
        for chosen in plan.inputs
        for role, column in chosen.columns.items()
        if role.startswith(("label", "score") if over else ("label", "score", "id", "weight", "cluster", "time"))
    }
    named = {name for spec in over for name in _names_of(plan, spec, used)}
    forms: dict[str, Sequence[str]] = {}
    for table in (chosen.table for chosen in plan.inputs):
        for position, name in enumerate(table.names):
            used_before, is_wanted = cells.folded(name) in used, name in named if over else _may_describe(name)
            used.add(cells.folded(name))
            if used_before or not is_wanted:
                continue
            if not _can_be_named(name.strip(), plan):
                plan.listener.warn("it is not searched, since --where could not name it; rename it", quoted(name))
            elif found := _forms_of(name, table.head(position), is_named=bool(over)):
                forms[name.strip()] = found
    if len(forms) > MOST_COLUMNS:
        problem = f"at most {MOST_COLUMNS} columns can be searched, not {len(forms):,}"
        raise RoccliError(problem, "Choose some with --over, which takes patterns such as 'user_*'.")
    for name, own in forms.items():
        for k, chosen in enumerate(plan.inputs):
            for form in own if chosen.has(name) else ():
                chosen.add(f"other {k} {form} {name}", name, MAYBE_NUMBER if form == NUMBERS else TEXT)


def columns_in(others: Block, rows: np.ndarray, listener: Listener) -> Iterator[Searched]:
    """For these rows, in the files' order. A column that holds one value divides nothing, and is left out."""
    roles: dict[str, dict[str, list[str]]] = {}
    for role in (role for role in others.columns if role.startswith("other ")):
        _, _, form, name = role.split(" ", 3)
        roles.setdefault(name, {}).setdefault(form, []).append(role)
    for name, forms in roles.items():
        found = None
        for form, own in forms.items():
            try:
                found = _READERS[form](name, [others.columns[role] for role in own], rows)
            except RoccliError as error:
                if found is None:
                    listener.warn(f"it is not searched, since {error.problem}", quoted(name))
            if found is not None and found.size <= FEW_NUMBERS:
                break
        if found is not None and found.values and found.copies[0].min() < found.copies[0].max():
            if found.passed_over:
                text = f"left {{values}} unsearched, beyond the {MOST_VALUES} most frequent that --where could say"
                listener.warn(text, quoted(name), values=found.passed_over)
            yield found


def _names_of(plan: Plan, spec: ColumnSpec, used: set[str]) -> list[str]:
    matches = [(chosen.table, chosen.matching(spec)) for chosen in plan.inputs]
    if all(found is not None for _, found in matches):
        matched = [table.names[position] for table, found in matches for position in found or ()]
        if not (matched := [name for name in matched if cells.folded(name) not in used]):
            remedy = f"Only * is special. The columns are {listed(plan.main.table.names)}."
            raise RoccliError(f"no column to search matches {quoted(str(spec))}", remedy)
        return matched
    table = plan.holder_of(spec).table
    name = table.names[spec if isinstance(spec, int) else position_of(spec, table.names, table.file)]
    if cells.folded(name) in used:
        raise RoccliError(f"--over {quoted(name)} is a label or a score", "Name columns that describe the cases.")
    return [name]


def _may_describe(name: str) -> bool:
    """Rows picked by a model's own output would seem to lose by chance alone."""
    return not (names.is_id(name) or names.is_known(name))


def _can_be_named(name: str, plan: Plan) -> bool:
    is_once = all(len(positions_named(name, chosen.table.names)) < 2 for chosen in plan.inputs)
    return is_once and bool(name) and not (_SIGN.search(name) or AND in name or name.endswith("!"))


def _forms_of(name: str, head: list[str], is_named: bool) -> Sequence[str]:
    """How to read a column, judging by its first cells: not at all, if it holds ids, free text, lists or bytes."""
    filled = [cell.strip() for cell in head if not cells.is_missing(cell) and cell != "NaT"]
    values = set(filled)
    if values and all(moment_in(value[:10], 10) for value in values):
        return [DATES]
    are_codes = names.is_id(name) or any(re.match("0[0-9]", value) for value in values)
    if all(map(cells.looks_numeric, values)) and not are_codes:
        # The head of a sorted file may show few of many numbers.
        return [NUMBERS] if len(values) > FEW_NUMBERS else [WORDS, NUMBERS]
    is_free = len(values) > max(0.8 * len(filled), FEW_NUMBERS) or all(v.startswith(("[", "{")) for v in values)
    is_binary = any(cells.UNDECODABLE in value or value.startswith(("b'", 'b"')) for value in values)
    return [] if (is_free or is_binary) and not is_named else [WORDS]


def _words(name: str, copies: Sequence[pa.Array], rows: np.ndarray) -> Searched:
    codes, distinct = keys.factorize([[keys.tidied(cells)] for cells in copies])
    codes = [own.take(rows) for own in codes]
    counts, texts = np.bincount(codes[0], minlength=len(distinct)), arrow.as_objects(distinct)
    # `a=x and b=1` cannot say the value `x and b=1`, nor, where that occurs, the value `x` and then a condition on b.
    ambiguous = {
        AND.join(text.split(AND)[:stop])
        for text in texts
        if AND in text and _SIGN.search(text.partition(AND)[2])
        for stop in range(1, text.count(AND) + 2)
    }
    kept: list[int] = []
    counts[texts == ""] = 0
    occurring = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    for code in occurring:
        text = texts[code]
        if text == text.strip() and text not in ambiguous and not text.endswith(AND.rstrip()):
            kept.append(code)
        if len(kept) == MOST_VALUES:
            break
    renumbered = np.full(len(distinct), len(kept), np.uint8)
    renumbered[kept] = np.arange(len(kept))
    return Searched(
        name, [renumbered.take(own) for own in codes], texts[kept].tolist(), False, len(occurring) - len(kept)
    )


def _numbers(name: str, copies: Sequence[Any], rows: np.ndarray) -> Searched:
    for error in (column for column in copies if isinstance(column, RoccliError)):
        raise error
    copies = [take(column, rows) for column in copies]
    cuts = [_roundest(low, high) for low, high in _gaps(copies[0])]
    return Searched(name, [_bins(own, cuts) for own in copies], [repr(cut).removesuffix(".0") for cut in cuts], True)


def _dates(name: str, copies: Sequence[pa.Array], rows: np.ndarray) -> Searched:
    days = []
    for column in copies:
        moments, codes = moments_of(column, 10, lambda row: Place(""))
        numbers = np.array(moments, "datetime64[D]")
        days.append(np.where(np.isnat(numbers), np.nan, numbers.astype(np.int64)).take(codes.take(rows)))
    cuts = [high for _, high in _gaps(days[0])]
    return Searched(name, [_bins(own, cuts) for own in days], [str(np.datetime64(int(cut), "D")) for cut in cuts], True)


def _gaps(values: np.ndarray) -> list[tuple[float, float]]:
    """Where to cut: between neighbouring values or, where there are too many, between neighbouring quantiles."""
    sample = values[:: len(values) // SAMPLED_ROWS + 1]
    sample = np.sort(sample[np.isfinite(sample)])
    marks = np.unique(sample)
    if len(marks) > MOST_VALUES:
        marks = np.unique(sample[np.linspace(0, len(sample) - 1, MOST_VALUES).astype(int)])
    return list(zip(marks[:-1].tolist(), marks[1:].tolist(), strict=True))


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits above `low`, up to `high`."""
    rounded = (float(f"{near:.{digits}e}") for digits in range(17) for near in (high, low / 2 + high / 2))
    return 0.0 if low < 0 <= high else next((number for number in rounded if low < number <= high), high)


def _bins(values: np.ndarray, cuts: Sequence[float]) -> np.ndarray:
    """NaN sorts last, so it takes the code after the last bin's."""
    return np.searchsorted([*cuts, np.nan], values, "right").astype(np.uint8)


_READERS = {WORDS: _words, NUMBERS: _numbers, DATES: _dates}
