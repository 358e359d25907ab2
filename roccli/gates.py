"""Limits checked against the rows of a table."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from roccli import fields
from roccli.errors import RoccliError, quoted, suggestion
from roccli.result_table import Table, length_of


class Gate(NamedTuple):
    field: str
    kind: str  # "min", "max", or "not_worse", whose field is `diff` and whose limit is the false-alarm rate
    limit: float

    def passes(self, values: Any) -> Any:
        """Equality passes, and NaN fails."""
        return values >= self.limit if self.kind == "min" else values <= self.limit


class Verdict(NamedTuple):
    gate: Gate
    table: Table
    rows_checked: int
    rows_failed: int
    worst: float  # the worst row's value; for "not_worse", the least adjusted p-value of a drop
    failed: np.ndarray  # whether each row of `table` failed; one that lacks the field did not
    excused: int = 0  # for "not_worse": the groups that lack a class
    unseen: float = math.nan  # for "not_worse": the largest drop that could be there, though no row failed

    @property
    def passed(self) -> bool:
        return self.rows_failed == 0


def parse_gate(kind: str, text: str) -> Gate:
    """Read FIELD=VALUE."""
    field, _, number = text.partition("=")
    try:
        limit = float(number)
    except ValueError:
        limit = math.nan
    if math.isnan(limit):
        raise RoccliError(f"--{kind} {quoted(text)} has no number as its limit", f"Write it as --{kind} auc=0.85.")
    return Gate(field.strip().lower(), kind, limit)


def field_named(typed: str, known: Sequence[str], purpose: str, others: Sequence[str] = ()) -> str:
    """The one of `known` that a user means. `others` could have been switched on, and are offered too."""
    if (field := fields.resolve(typed, known)) is not None:
        return field
    offered = list(dict.fromkeys([*known, *others]))
    needs = fields.describe(typed).needs
    hint = f"It needs {needs}. " if needs else suggestion(typed, offered)
    if "diff" in known and fields.parse(typed).base == "auc":
        hint = "Here ci_low and ci_high bound the difference. For the bounds of one AUC, run roccli auc. "
    raise RoccliError(f"there is no field {quoted(typed)} to {purpose}", f"{hint}The fields are {', '.join(offered)}.")


def check(gate: Gate, table: Table, others: Sequence[str] = ()) -> Verdict:
    """Judge every row that has the gate's field."""
    if gate.kind == "not_worse":
        return _check_not_worse(gate, table)
    gate = gate._replace(field=field_named(gate.field, table.public().numeric_fields, "gate on", others))
    has_field = np.concatenate([np.full(length_of(part), gate.field in part) for part in table.parts])
    if not has_field.any():
        raise RoccliError(f"there are no rows to check {gate.field} on", "Remove the gate, or supply rows.")
    values = np.concatenate([part[gate.field] for part in table.parts if gate.field in part])
    failed = has_field.copy()
    failed[has_field] = ~gate.passes(values)
    worst = values.min() if gate.kind == "min" else values.max()
    return Verdict(gate, table, len(values), int(failed.sum()), worst.item(), failed)


def _check_not_worse(gate: Gate, table: Table) -> Verdict:
    """Only a group that lacks a class is excused. Any other row that cannot be tested fails."""
    diff, p = table.column("diff"), table.column("holm_p" if "holm_p" in table.fields else "p")
    tested = ~np.isnan(diff)
    # A class may be absent only because the candidate did not score it.
    is_unscored = table.column("n_pos") + table.column("n_neg") == 0
    is_unscored |= table.column("dropped") > 0 if "dropped" in table.fields else False
    tested |= is_unscored
    if not tested.any():
        raise RoccliError("no group holds both classes, so --not-worse has nothing to test", "Check the --by column.")
    failed = tested & (np.isnan(diff + p) | ((diff < 0) & (p < gate.limit)))
    least = float(np.fmin.reduce(p[diff < 0], initial=1.0))
    unseen = float(np.fmax.reduce(-table.column("ci_low")[tested & ~failed], initial=0.0))
    return Verdict(gate, table, int(tested.sum()), int(failed.sum()), least, failed, int((~tested).sum()), unseen)
