"""A result's table as people read it, the same in Markdown, Word, Excel, LaTeX and the report."""

import math
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from functools import cached_property
from typing import NamedTuple

import numpy as np

from roccli.fields import IDENTITY, MEASURE, P_VALUE, bounds_of, describe, parse
from roccli.gates import Verdict
from roccli.output.batches import rows_of
from roccli.output.spelling import identities, is_cutoff, is_group, kind_of, spell, spell_in
from roccli.output.words import Words
from roccli.result import Result
from roccli.result_table import Row, Table

# Shares of a count of cases, which a paper gives in percent.
PROPORTIONS = ("tpr", "fpr", "specificity", "precision", "npv", "accuracy")
_LEADING = ("n_pos", "n_neg", "auc", "auc_cv", "baseline_auc", "diff", "delong_stat")
_SIDE_NAMES = {"score": "own_name", "baseline": "baseline_name"}
CUTOFF_DIGITS = 3


class Cell(NamedTuple):
    text: str
    aside: str = ""  # what stands in brackets beside or under the text, such as an interval

    def __str__(self) -> str:
        return f"{self.text} ({self.aside})" if self.aside else self.text


class Column(NamedTuple):
    field: str
    heading: Cell
    is_numeric: bool
    bounds: tuple[str, str] | None
    is_signed: bool  # whether it can hold a minus sign, which an interval's dash must not be taken for


class ReadableTable:
    """Headings in words, an estimate and its interval in one cell, `<0.001`, and a cut-off with its sign."""

    def __init__(self, result: Result, lang: str, digits: int, in_document: bool = False) -> None:
        self.words, self._result, self._digits = Words(result, lang, in_document), result, digits
        fields, numeric = result.fields, result.table.numeric_fields
        self.pair = pair = self._only_pair()
        self.title = self.words.say("title_pair", **pair) if pair else self.words.title
        hidden = {bound for field in fields for bound in bounds_of(field, fields) or ()}
        hidden |= self._told_elsewhere(bool(pair))
        ordered = dict.fromkeys([*identities(fields), *_LEADING, *fields])
        shown = [field for field in ordered if field in fields and field not in hidden]
        self.columns = [self._column(field, field in numeric, shown_bounds(field, result)) for field in shown]

    def rows(self, order: np.ndarray | None = None) -> Iterator[list[Cell]]:
        """The shown rows, or those of them that `order` lists."""
        table = self._result.shown_rows if order is None else self._result.shown_rows.take(order)
        return ([self.cell(row, column) for column in self.columns] for row in rows_of(table))

    def cell(self, row: Row, column: Column) -> Cell:
        field = column.field
        if field not in row:
            return Cell("–" if column.is_numeric else "")
        if not column.is_numeric or kind_of(field) == IDENTITY:
            return Cell(self.words.value(field, row.get(_SIDE_NAMES.get(field, field), row[field])))
        if math.isnan(row[field]):
            return Cell(self.words.say("not_defined"))
        if self.words.is_paper and field == "n_pos":
            return Cell(str(row["n_pos"] + row["n_neg"]), f"{row['n_pos']}/{row['n_neg']}")
        text = self._cutoff(row, field) if is_cutoff(field) else self.number(field, row[field])
        if column.bounds is None or math.isnan(row.get(column.bounds[0], math.nan)):
            return Cell(text)
        low, high = (self.number(field, row[bound], is_bound=True) for bound in column.bounds)
        return Cell(text, self.words.say("signed_range" if column.is_signed else "range", low=low, high=high))

    def number(self, field: str, value: float, is_bound: bool = False) -> str:
        digits = self._digits
        if math.isnan(value):
            return self.words.say("not_defined")
        if math.isinf(value):
            return "∞" if value > 0 else "-∞"
        if kind_of(field) == P_VALUE:
            return "<0.001" if value < 0.001 else f"{value:.3f}"
        if _is_difference(field):
            return f"{value:+z.{digits}f}"
        # A rate of 0.0000 or a specificity of 1.0000 would look wrong beside false positives.
        gap = min(value, 1 - value) if parse(field).base in PROPORTIONS else value
        if kind_of(field) == MEASURE and not is_bound and 1e-10 < gap < 10**-digits / 2:
            digits = 1 - math.floor(math.log10(gap))
        if self._is_percent(field):
            value, digits = 100 * value, max(digits - 2, 0)
        return spell(field, value, digits)

    def _cutoff(self, row: Row, field: str) -> str:
        nearest = {"threshold_next": self._nearest_beyond.get((row[field], row.get("is_lower")), math.nan)}
        return spell_in(row | {field: short_cutoff(row | nearest, field)}, field, self._digits)

    @cached_property
    def _nearest_beyond(self) -> dict[tuple[float, bool | None], float]:
        """By cut-off and direction, the nearest score that it leaves out in any row.

        Groups that share a cut-off then show it alike.
        """
        table = self._result.every_row
        if "threshold_next" not in table.fields:
            return {}
        cutoffs, beyond = table.column("threshold"), table.column("threshold_next")
        known = np.flatnonzero(np.isfinite(cutoffs) & np.isfinite(beyond))
        order = known[np.argsort(-np.abs(cutoffs[known] - beyond[known]))]
        keys = zip(cutoffs[order].tolist(), (beyond > cutoffs)[order].tolist(), strict=True)
        return dict(zip(keys, beyond[order].tolist(), strict=True))

    def _column(self, field: str, is_numeric: bool, bounds: tuple[str, str] | None) -> Column:
        words = self.words
        asides = ["%"] * self._is_percent(field) + [words.say("level_ci")] * bool(bounds)
        heading = Cell(words.heading(field), ", ".join(asides))
        if words.is_paper and field == "n_pos":
            heading = Cell(words.say("cases"), words.say("both_classes"))
        is_signed = bounds is not None and (_is_difference(field) or (self._result.table.column(bounds[0]) < 0).any())
        return Column(field, heading, is_numeric, bounds, bool(is_signed))

    def _is_percent(self, field: str) -> bool:
        return self.words.is_paper and parse(field).base in PROPORTIONS

    def _only_pair(self) -> dict[str, str]:
        """The two sides, where every group compares the same ones."""
        table = self._result.shown_rows
        if "own_name" not in table.fields or not any(map(is_group, table.fields)):
            return {}
        own, baseline = (set(table.column(name)) for name in _SIDE_NAMES.values())
        if len(own) != 1 or len(baseline) != 1:
            return {}
        return {"own": self.words.value("score", own.pop()), "baseline": self.words.value("baseline", baseline.pop())}

    def _told_elsewhere(self, has_pair: bool) -> set[str]:
        """The fields that another cell, the title or the footnote makes needless."""
        result = self._result
        hidden = {"se", "ci_method"} | {field for field in result.fields if describe(field).for_machines}
        for applies, fields in (
            ("threshold" in result.fields, ["direction"]),
            (self.words.is_paper, ["n_neg", "q_chance", "dropped"]),
            ("own_name" in result.shown_rows.fields, ["file"]),
            (has_pair, list(_SIDE_NAMES)),
        ):
            hidden.update(fields * applies)
        # Journals that ask for DeLong's test expect its statistic.
        shown = {"delong_stat"} if result.context.ci_method == "delong" else set()
        return hidden - shown - {verdict.gate.field for verdict in result.verdicts}


def shown_bounds(field: str, result: Result) -> tuple[str, str] | None:
    """Papers print Youden's index without its interval, and a page has no room for it."""
    return None if (result.command, field) == ("table", "youden") else bounds_of(field, result.fields)


def _is_difference(field: str) -> bool:
    return field == "diff" or parse(field).side == "diff"


def short_cutoff(row: Row, field: str = "threshold") -> float:
    """The shortest number that calls the very same rows positive. A cut-off that is short already is left alone."""
    cutoff, beyond = row[field], row.get(f"{field}_next", math.nan)
    if not math.isfinite(cutoff - beyond) or float(f"{cutoff:.6g}") == cutoff:
        return cutoff
    rounding = ROUND_FLOOR if beyond < cutoff else ROUND_CEILING
    shorter = (float(Context(digits, rounding).plus(Decimal(repr(cutoff)))) for digits in range(CUTOFF_DIGITS, 17))
    return next((short for short in shorter if (short > beyond if beyond < cutoff else short < beyond)), cutoff)


def failing(result: Result) -> np.ndarray:
    """Whether each shown row failed a gate."""
    failed = np.zeros(len(result.every_row), bool)
    for verdict in _verdicts_on_rows(result):
        failed |= verdict.failed
    return failed if result.shown is None else failed[result.shown]


def estimate_in(result: Result) -> tuple[str, float]:
    """The field that a forest plot shows, and its value where there is no difference or only chance."""
    return ("diff", 0.0) if "diff" in result.fields else ("auc", 0.5)


def limits_on(result: Result, field: str) -> list[float]:
    """Of the gates on a forest plot's field or its bounds."""
    gates = [verdict.gate for verdict in result.verdicts if verdict.gate.kind != "not_worse"]
    return [gate.limit for gate in gates if gate.field in (field, "ci_low", "ci_high") and abs(gate.limit) <= 1]


def _verdicts_on_rows(result: Result) -> list[Verdict]:
    """A report also carries the verdicts on its comparison, which is another table."""
    return [verdict for verdict in result.verdicts if verdict.table is result.every_row]


def summing_up(table: Table) -> np.ndarray:
    """Whether each row is for all groups together, or an average."""
    flags = [np.zeros(0, bool)]
    for part in table.parts:
        groups = [np.equal(values, np.array(None)) for field, values in part.items() if is_group(field)]
        flags.append(np.all(groups, axis=0) if groups else np.full(len(Table([part])), "average" in part))
    return np.concatenate(flags)


def worst_first(result: Result) -> np.ndarray:
    """An order of the shown rows for a reviewer: those that sum up, then the failed ones, then by loss or AUC.

    Rows whose order already means something keep it: sorted ones, a curve's, a paper's table, and `explain`'s.
    """
    table, failed = result.shown_rows, failing(result)
    is_review = result.verdicts or any(map(is_group, table.fields))
    if result.shown is not None or result.command in ("curve", "table", "explain") or not is_review:
        return np.arange(len(table))
    gates = [verdict.gate for verdict in sorted(_verdicts_on_rows(result), key=lambda verdict: verdict.passed)]
    badness = [table.column(gate.field) * (-1 if gate.kind == "max" else 1) for gate in gates[:1]]
    badness += [table.column(field) for field in ("diff", "auc", "youden") if field in table.fields]
    sums_up = summing_up(table)
    return np.lexsort([*(np.where(sums_up, 0, values) for values in badness[:1]), ~failed, ~sums_up])
