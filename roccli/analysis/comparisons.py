"""The rows of `compare`, and what they mean in a sentence."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from roccli.analysis.areas import Wanted, auc_rows, note_if_backwards
from roccli.analysis.series import Scored, Series
from roccli.analysis.tracing import Named, Tracing, trace_series
from roccli.engine.comparison import Contender, compare
from roccli.engine.intervals import Confidence, holm
from roccli.errors import quoted
from roccli.listener import Listener
from roccli.table import Table


class Comparison(NamedTuple):
    own: Series
    baseline: Series
    fields: dict[str, Any]
    level: float
    identities: tuple[dict[str, str], dict[str, str]]  # with the file of each side, where they have different ones

    @property
    def names(self) -> list[str]:
        own, baseline = self.identities
        fields = [field for field in ("file", "score") if own.get(field) != baseline.get(field)] or ["score"]
        fields = ["file", "score"] if "file" in self.own.scored.identity else fields
        return [": ".join(identity[field] for field in fields) for identity in self.identities]

    @property
    def finding(self) -> str:
        """One of better, worse, same and unclear."""
        low, high = self.fields["ci_low"], self.fields["ci_high"]
        if low == high == 0 and self.fields["delong_p"] == 1:
            return "same"
        return "better" if low > 0 else "worse" if high < 0 else "unclear"

    def sentence(self, margin: float | None) -> str:
        """What a reviewer should conclude. `margin` is the largest drop that a gate allows."""
        own, baseline = map(quoted, self.names)
        diff, low, high = (self.fields[name] for name in ("diff", "ci_low", "ci_high"))
        if math.isnan(low):
            return f"There are too few rows to tell whether {own} differs from {baseline}: the interval is undefined."
        if self.finding == "same":
            return f"{own} ranks the two classes just as {baseline} does, so their AUCs are the same."
        evidence = f"(AUC difference {diff:+.4f}, {self.level * 100:g}% interval {low:+.4f} to {high:+.4f})"
        claim = f"{own} is {self.finding} than {baseline}"
        if self.finding != "unclear" and self.fields["delong_p"] <= 1 - self.level < self.fields.get("holm_p", 0):
            evidence += ", though among this many comparisons that may be chance"
        if low > 0 or high < -(margin or 0):
            return f"{claim} {evidence}."
        if margin is None:
            doubt = f"There are too few rows to tell whether {own} is better or worse than {baseline}"
        elif low >= -margin:
            return f"{own} is {'worse, but ' * (high < 0)}no more than {margin:g} worse than {baseline} {evidence}."
        elif high < 0:
            doubt = f"{claim}, but there are too few rows to tell whether by more than {margin:g}"
        else:
            doubt = f"There are too few rows to tell whether {own} is more than {margin:g} worse than {baseline}"
        return f"{doubt} {evidence}{self._rows_needed(-(margin or 0))}."

    def _rows_needed(self, limit: float) -> str:
        """An interval narrows with the square root of the rows."""
        diff, low, high = (self.fields[name] for name in ("diff", "ci_low", "ci_high"))
        if diff == limit:
            return ""
        rows = sum(side.cases.item() for side in self.own.ranked.sides)
        needed = rows * ((diff - (low if diff > limit else high)) / (diff - limit)) ** 2
        step = 10 ** max(0, math.floor(math.log10(max(needed, 1))) - 1)
        return f"; if the difference holds, about {math.ceil(needed / step) * step:,} rows would tell (now {rows:,})"


def compare_scores(
    scores: Sequence[Scored],
    baseline: Scored,
    paired: bool,
    confidence: Confidence,
    listener: Listener,
    files: tuple[str, str | None] = ("", None),
) -> Iterator[Comparison]:
    """`files` names the scores' table, and the baseline's if that is another."""
    rival = Contender(baseline.cases)
    rival_series = Series(baseline, rival.ranked, 0, listener)
    note_if_backwards(rival_series, rival.auc, listener)
    for scored in scores:
        own = Contender(scored.cases)
        fields = compare(own, rival, paired, confidence, listener)
        identities = scored.identity, baseline.identity
        if files[1] is not None:
            identities = scored.identity | {"file": files[0]}, baseline.identity | {"file": files[1]}
        series = Series(scored, own.ranked, 0, listener)
        note_if_backwards(series, own.auc, listener)
        yield Comparison(series, rival_series, fields, confidence.level, identities)


def trace_comparisons(comparisons: Sequence[Comparison], confidence: Confidence, tracing: Tracing) -> list[Named]:
    """Each score's curve with its own interval, and lastly the baseline's."""
    sides = [(each.identities[0], each.own) for each in comparisons]
    sides += {str(each.identities[1]): (each.identities[1], each.baseline) for each in comparisons}.values()
    wanted, quiet = Wanted(confidence=confidence), Listener()
    return [
        Named(identity, trace_series(series, auc_rows(series, wanted, quiet), tracing, quiet)[0].trace)
        for identity, series in sides
    ]


def adjusted(comparisons: Iterable[Comparison]) -> list[Comparison]:
    """Several comparisons each get a Holm-adjusted p-value."""
    every = list(comparisons)
    if len(every) < 2:
        return every
    p_values = holm(np.array([each.fields["delong_p"] for each in every]))
    return [each._replace(fields=each.fields | {"holm_p": p}) for each, p in zip(every, p_values, strict=True)]


def comparison_table(comparisons: Sequence[Comparison]) -> Table:
    table = Table()
    for own, baseline, fields, *_ in comparisons:
        table.add(own.rows(own.kept, None, {"baseline": baseline.scored.identity["score"], **fields}))
    return table
