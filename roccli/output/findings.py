"""What a reviewer should conclude from a comparison. There are a few sentences, however many rows there are."""

import math

import numpy as np

from roccli.engine.distributions import critical_value
from roccli.errors import quoted
from roccli.fields import parse
from roccli.gates import Verdict
from roccli.output.people import summing_up
from roccli.output.words import Words
from roccli.result import Result
from roccli.result_table import Row, Table

MOST_SENTENCES = 6
MOST_NAMED = 5
MOST_EXAMPLES = 3
LEAST_THAT_MATTERS = 0.01  # nobody collects more rows to settle a smaller difference in AUC


def findings(result: Result, lang: str = "en") -> list[str]:
    if result.command == "explain":
        return _about_slices(result, Words(result, lang))
    return _about_comparisons(result, Words(result, lang)) if "diff" in result.fields else []


def _about_comparisons(result: Result, words: Words) -> list[str]:
    table, verdicts = result.every_row, result.verdicts
    limits = [verdict for verdict in verdicts if verdict.gate[:2] == ("ci_low", "min") and verdict.gate.limit <= 0]
    tightest = max(limits, key=lambda verdict: verdict.gate.limit, default=None)
    not_worse = next((verdict for verdict in verdicts if verdict.gate.kind == "not_worse"), None)
    sentences = [] if not_worse is None else _about_not_worse(not_worse, result, words)
    told = np.arange(len(table))
    if len(table) > MOST_SENTENCES or (not_worse and result.context.by):
        sentences = sentences or _tally(table, words)
        failed = told[:0] if tightest is None else _by_loss(table, tightest.failed)
        told = np.union1d(np.flatnonzero(summing_up(table))[:MOST_EXAMPLES], failed[:MOST_EXAMPLES])
    margin = None if tightest is None else 0.0 - tightest.gate.limit
    return sentences + [_about_difference(row, margin, words) for row in table.take(told).rows()]


def _tally(table: Table, words: Words) -> list[str]:
    diff, significant = table.column("diff"), _p_values(table) < 1 - words.context.level
    worse, better = significant & (diff < 0), significant & (diff > 0)
    claim = words.say("tally", total=len(table), worse=int(worse.sum()), better=int(better.sum()))
    drops = [words.say("largest_drops", rows=_named(table, worse, words))] if worse.any() else []
    return [words.finding(claim), *drops]


def _about_not_worse(verdict: Verdict, result: Result, words: Words) -> list[str]:
    table = verdict.table
    tested = ~np.isnan(table.column("diff") + _p_values(table))
    worse, untested = verdict.failed & tested, verdict.failed & ~tested
    total, count = int(tested.sum()), int(worse.sum())
    if total > 1:
        claim = words.say("some_worse" if count else "none_worse", total=total, count=count)
    else:
        claim = words.say("provably_worse" if count else "not_provably_worse")
    sentences = [words.finding(claim, verdict.excused)] if total else []
    if count and len(table) > 1:
        sentences.append(words.say("largest_drops", rows=_named(table, worse, words)))
    if untested.any():
        sentences.append(words.say("untested", count=int(untested.sum()), rows=_named(table, untested, words)))
    if verdict.unseen > 0:
        sentences.append(words.say("unseen", drop=f"{verdict.unseen:.2g}"))
    others = [name.metric for name in map(parse, result.fields) if name.side == "diff" and not name.bound]
    if others:
        names = words.listed([words.inside_phrase(words.heading(metric)) for metric in others])
        sentences.append(words.say("auc_alone", metrics=names))
    return sentences


def _p_values(table: Table) -> np.ndarray:
    return table.column("holm_p" if "holm_p" in table.fields else "p")


def _by_loss(table: Table, chosen: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(chosen)
    return rows[np.argsort(table.column("diff")[rows], kind="stable")]


def _named(table: Table, chosen: np.ndarray, words: Words) -> str:
    """The chosen rows that lost most, each with its two AUCs."""
    rows = _by_loss(table, chosen)
    pairs_differ = any(len(set(table.column(side))) > 1 for side in ("own_name", "baseline_name"))
    names = []
    for row in table.take(rows[:MOST_NAMED]).rows():
        place = words.place(row)
        pair = words.say("against", **_sides_of(row, words)) if pairs_differ or not place else ""
        name = words.say("comma").join(filter(None, [pair, place]))
        has_aucs = not math.isnan(row["diff"])
        names.append(words.say("fell", name=name, auc=row["auc"], was=row["baseline_auc"]) if has_aucs else name)
    return words.say("semicolon").join(words.few(names, MOST_NAMED, len(rows)))


def _about_slices(result: Result, words: Words) -> list[str]:
    sentences = [words.say("worse_everywhere")] if result.context.worse_everywhere else []
    if not len(result.every_row):
        sentences.append(words.finding(words.say("no_slice")))
    elif "slice" in result.fields:
        sentences.append(words.finding(words.say("lost_most", slice=result.every_row.column("slice")[0])))
    return sentences


def _about_difference(row: Row, margin: float | None, words: Words) -> str:
    """`margin` is the largest drop that a gate allows."""
    place, claim = words.place(row), _claim(row, margin, words)
    if not place or row["ci_low"] > 0:
        claim += words.unchecked()
    return words.say("sentence", claim=words.say("named", name=place, value=claim) if place else claim)


def _sides_of(row: Row, words: Words) -> dict[str, str]:
    """The two names as options give them, in quotes."""
    return {side: words.say("a_name", text=quoted(row[f"{side}_name"])[1:-1]) for side in ("own", "baseline")}


def _claim(row: Row, margin: float | None, words: Words) -> str:
    diff, low, high = row["diff"], row["ci_low"], row["ci_high"]
    values = _sides_of(row, words) | {"margin": f"{margin or 0:g}"}
    if math.isnan(low):
        return words.say("no_interval" if row["n_pos"] and row["n_neg"] else "one_class", **values)
    if row["same"]:
        return words.say("is_same", **values)
    evidence = words.say("evidence", diff=diff, low=low, high=high)
    if (low > 0 or high < 0) and row.get("holm_p", 0) > 1 - words.context.level:
        evidence += words.say("may_be_chance")
    if low > 0 or high < -(margin or 0):
        return words.say("is_better" if low > 0 else "is_worse", **values) + evidence
    if margin is None:
        more = _rows_needed(row, 0, words) if abs(diff) >= LEAST_THAT_MATTERS else ""
        return words.say("not_significant", **values) + evidence + more
    if low >= -margin:
        return words.say("worse_within_margin" if high < 0 else "within_margin", **values) + evidence
    if diff > -margin and _is_guarded(row):
        rarer = "groups" if "groups" in row else "n_pos" if row["n_pos"] <= row["n_neg"] else "n_neg"
        cases = words.say(f"count_{rarer}", count=row[rarer])
        enough = words.say(f"count_{rarer}", count=_cases_for_guard(row, row[rarer], diff + margin, words))
        key = "guard_fails" if margin else "guard_fails_no_margin"
        return words.say(key, cases=cases, evidence=evidence, enough=enough, **values) + _of_clusters(words)
    doubt = "worse_maybe_past_margin" if high < 0 else "maybe_past_margin"
    return words.say(doubt, **values) + evidence + _rows_needed(row, -margin, words)


def _rows_needed(row: Row, limit: float, words: Words) -> str:
    """An interval narrows with the square root of the rows.

    Nothing is promised of a gap that is all but 0, nor of a mean over groups, whose interval needs more groups.
    """
    diff, rows = row["diff"], row["n_pos"] + row["n_neg"]
    reach = diff - row["ci_low" if diff > limit else "ci_high"]
    if "average" in row or abs(reach) >= 30 * abs(diff - limit):
        return ""
    growth = (reach / (diff - limit)) ** 2
    if diff > limit and _is_guarded(row):
        # The guard shrinks in proportion to the rows.
        growth = max(math.sqrt(growth), _growth_for_spread(row, diff - limit, words))
    return words.say("rows_needed", needed=_rounded_up(rows * growth), rows=rows) + _of_clusters(words)


def _is_guarded(row: Row) -> bool:
    """Whether the guard is what sets the lower bound."""
    return math.isclose(row["diff"] - row["guard_low"], row["ci_low"])


def _growth_for_spread(row: Row, gap: float, words: Words) -> float:
    return (critical_value(words.context.level) * row["se"] / gap) ** 2


def _of_clusters(words: Words) -> str:
    return words.say("more_clusters") if words.context.cluster else ""


def _cases_for_guard(row: Row, cases: int, gap: float, words: Words) -> int:
    """How many of the rarer class (for a mean, groups) would bring the guard and the spread within `gap`."""
    from roccli.engine.comparison import cases_needed

    context = words.context
    needed: float = cases_needed(row["auc"], gap, context.level)
    if context.cluster or context.weight or "groups" in row:
        # The guard counts effective cases, which are then fewer than the rows.
        needed *= max(1, cases / cases_needed(row["auc"], row["guard_low"], context.level))
    return _rounded_up(max(needed, cases * _growth_for_spread(row, gap, words)))


def _rounded_up(count: float) -> int:
    """To two significant digits."""
    step = 10 ** max(0, math.floor(math.log10(max(count, 1))) - 1)
    return math.ceil(count / step) * step
