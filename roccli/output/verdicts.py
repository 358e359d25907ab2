"""Gates and their outcome: in a reader's language, and for a log in the names that options use."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from roccli.gates import Gate, Verdict
from roccli.output.spelling import row_label, spell, spell_in
from roccli.output.words import Words
from roccli.result import Result
from roccli.result_table import Row

MOST_FAILURES, MOST_LOGGED = 5, 10
DIGITS = 4


class Headline(NamedTuple):
    word: str  # "Passed:" or "Failed:"
    rest: str  # how many gates, and what they did not cover

    def __str__(self) -> str:
        return f"{self.word} {self.rest}"


class GateInWords(NamedTuple):
    passed: bool
    text: str
    failures: list[str]  # the worst of the rows that failed, where there are several rows


def headline(result: Result, lang: str) -> Headline | None:
    """The verdict's sentence, if there are gates."""
    if not result.verdicts:
        return None
    words, failed = Words(result, lang), sum(not verdict.passed for verdict in result.verdicts)
    claim = words.say("gates_failed" if failed else "gates_passed", failed=failed, count=len(result.verdicts))
    sentence = words.finding(claim, max(verdict.excused for verdict in result.verdicts))
    return Headline(words.say("verdict_failed" if failed else "verdict_passed"), sentence)


def gates_in_words(result: Result, lang: str) -> list[GateInWords]:
    words = Words(result, lang)
    return [_in_words(verdict, words) for verdict in result.verdicts]


def failures(result: Result) -> list[str]:
    """For a log: a sentence for each of the first rows that failed each gate."""
    sentences = []
    for verdict in result.verdicts:
        sentences += [f"{failure(verdict.gate, row)} ({row_label(row)})" for row in _failed_rows(verdict, MOST_LOGGED)]
        if verdict.rows_failed > MOST_LOGGED:
            sentences.append(f"{gate_name(verdict.gate)} fails in {verdict.rows_failed - MOST_LOGGED:,} more rows")
    return sentences


def gate_name(gate: Gate) -> str:
    if gate.kind == "not_worse":
        return "not worse"
    return f"{gate.field} {'>=' if gate.kind == 'min' else '<='} {gate.limit!r}"


def failure(gate: Gate, row: Row) -> str:
    value = row[gate.field]
    if gate.kind == "not_worse":
        name = "holm_p" if "holm_p" in row else "p"
        if math.isnan(value) or math.isnan(row[name]):
            return "the difference cannot be tested, so it fails --not-worse"
        return f"the AUC is provably worse: diff is {value:.4g} and {name} is {row[name]:.2g}"
    if math.isnan(value):
        return f"{gate.field} is undefined, so it fails the {gate.kind}imum of {gate.limit!r}"
    side = "below" if gate.kind == "min" else "above"
    return f"{gate.field} is {_beside_limit(gate, value, 6)}, {side} the {gate.kind}imum of {gate.limit!r}"


def _in_words(verdict: Verdict, words: Words) -> GateInWords:
    gate, rows, failed = verdict.gate, verdict.rows_checked, verdict.rows_failed
    if gate.kind == "not_worse":
        # The findings name the slices.
        return GateInWords(verdict.passed, words.say("gate_not_worse", rate=f"{100 * gate.limit:.3g}"), [])
    name = words.heading(gate.field, verdict.table.fields)
    text = words.say(f"gate_{gate.kind}", name=name, limit=_limit(gate.limit))
    if "diff" in verdict.table.fields and gate[:2] == ("ci_low", "min") and gate.limit < 0:
        text = words.say("gate_max_drop", margin=_limit(-gate.limit), gate=words.inside_phrase(text))
    outcome = "gate_value" if rows == 1 else "gate_fails_in" if failed else "gate_worst"
    text = words.say(outcome, gate=text, value=_value(gate, verdict.worst, words), count=failed, total=rows)
    failures = [
        words.say("named", name=_row_in_words(row, verdict, words), value=_value(gate, row[gate.field], words))
        for row in _failed_rows(verdict, MOST_FAILURES if rows > 1 else 0)
    ]
    return GateInWords(verdict.passed, text, words.few(failures, MOST_FAILURES, failed))


def _limit(limit: float) -> str:
    return repr(limit + 0.0).removesuffix(".0")


def _value(gate: Gate, value: float, words: Words) -> str:
    return words.say("not_defined") if math.isnan(value) else _beside_limit(gate, value, DIGITS).removesuffix(".0")


def _row_in_words(row: Row, verdict: Verdict, words: Words) -> str:
    """By what tells it from the other rows."""
    sides = [
        field
        for field in ("file", "score", "baseline")
        if field in row and (verdict.table.column(field) != row[field]).any()
    ]
    parts = [words.value(field, row[field]) for field in sides] + [words.place(row)]
    if "threshold" in row:
        parts.append(f"{words.heading('threshold')} {spell_in(row, 'threshold', DIGITS)}")
    return words.say("comma").join(filter(None, parts)) or spell("score", row.get("score"), DIGITS)


def _failed_rows(verdict: Verdict, most: int) -> Iterator[Row]:
    """The worst first, and undefined ones last."""
    rows = np.flatnonzero(verdict.failed)
    if not len(rows):
        return iter(())
    values = verdict.table.column(verdict.gate.field)[rows]
    order = np.argsort(-values if verdict.gate.kind == "max" else values, kind="stable")
    return verdict.table.take(rows[order[:most]]).rows()


def _beside_limit(gate: Gate, value: float, digits: int) -> str:
    """The value, with as many more significant digits as it takes to see on which side of the limit it is."""
    if isinstance(value, int):
        return str(value)
    rounded = (float(f"{value:.{places}g}") for places in range(max(digits, 1), 18))
    return repr(next((short for short in rounded if gate.passes(short) == gate.passes(value)), value))
