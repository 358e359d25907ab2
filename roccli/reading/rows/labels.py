"""Which labels are positive. Each is judged alone, so that blocks need not wait; the whole set is then checked."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from roccli.errors import Place, RoccliError, listed, quoted
from roccli.reading import cells
from roccli.reading.block import require_few_labels, total_row
from roccli.reading.request import LabelRule

# What a label stands for. Where there are many classes, they are numbered from 0.
MISSING, LEFT_OUT, NEGATIVE, POSITIVE = range(-2, 2)

_POSITIVE_WORDS = {positive for positive, _ in cells.LABEL_PAIRS}


class Label(NamedTuple):
    key: str
    meaning: int
    text: str
    place: Place | None
    is_last: bool = False  # it is first seen in the last row of its block


@lru_cache(maxsize=1 << 14)
def judge(text: str, rule: LabelRule) -> tuple[str, int]:
    """A label's key, and what it stands for."""
    key = cells.label_key(text)
    if key in map(cells.label_key, rule.positive):
        return key, POSITIVE
    if key in map(cells.label_key, rule.negative):
        return key, NEGATIVE
    if cells.is_missing(text):
        return key, MISSING
    if rule.positive:
        return key, LEFT_OUT if rule.negative else NEGATIVE
    return key, POSITIVE if rule.negative or key in _POSITIVE_WORDS else NEGATIVE


class LabelSet:
    """The labels seen so far, in order."""

    def __init__(self, rule: LabelRule, column: Place) -> None:
        self.rule, self.column = rule, column
        self.seen: dict[str, Label] = {}

    def add(self, labels: Iterable[Label], lines_above: int = 0) -> None:
        """Raises as soon as no later label could make the set usable."""
        for label in labels:
            if label.key not in self.seen:
                self.seen[label.key] = label._replace(place=label.place and label.place.below(lines_above))
        require_few_labels(len(self.seen), self.column)
        for label in self.seen.values() if len(self.seen) > 2 else ():
            if label.meaning == NEGATIVE and cells.is_total(label.text) and not self.rule.negative:
                remedy = "Delete that row, or name the classes with --positive and --negative."
                raise total_row(label.text, label.place or self.column, remedy)
        rule = self.rule
        if len(self.seen) > 2 and not rule.one_vs_rest and not (rule.positive and rule.negative):
            self._refuse_third()

    def conclude(self) -> None:
        """Check that the labels, now all seen, are two classes."""
        rule, texts = self.rule, listed(label.text for label in self.seen.values())
        if not self.seen:
            raise RoccliError(
                "there are no rows left to evaluate", "Check the labels, weights and conditions.", self.column
            )
        for option, values in (("--positive", rule.positive), ("--negative", rule.negative)):
            for value in values:
                if cells.label_key(value) not in self.seen:
                    raise RoccliError(
                        f"the {option} label {quoted(value)} never occurs", f"The labels are {texts}.", self.column
                    )
        is_usual_pair = any(self.seen.keys() <= set(pair) for pair in cells.LABEL_PAIRS)
        if not (rule.positive or rule.negative or is_usual_pair):
            if len(self.seen) == 1:
                raise RoccliError(f"every label is {texts}", "Both positive and negative rows are needed.", self.column)
            remedy = f"Name it, as in --positive {quoted(next(iter(self.seen.values())).text)}."
            raise RoccliError(f"the labels are {texts}, and which is positive cannot be told", remedy, self.column)
        for meaning, name in ((POSITIVE, "positive"), (NEGATIVE, "negative")):
            if not self._meaning(meaning):
                raise RoccliError(
                    f"there are no {name} rows: the labels are only {texts}", "Both classes are needed.", self.column
                )

    def spelled(self, meaning: int) -> list[str]:
        return [label.text for label in self._meaning(meaning)]

    def listed(self, meaning: int) -> str:
        return listed(self.spelled(meaning), 5)

    def _meaning(self, meaning: int) -> list[Label]:
        return [label for label in self.seen.values() if label.meaning == meaning]

    def _refuse_third(self) -> None:
        """Where one class is named, the other may have one label. Where neither is, there may be two."""
        rule, labels = self.rule, list(self.seen.values())
        is_named = bool(rule.positive or rule.negative)
        unnamed = self._meaning(NEGATIVE if rule.positive else POSITIVE) if is_named else labels
        if not (spare := unnamed[1 if is_named else 2 :]):
            return
        pair = next((pair for pair in cells.LABEL_PAIRS if self.seen.keys() >= set(pair)), None)
        odd = next((label for label in unnamed if pair and label.key not in pair), spare[0])
        problem = f"{quoted(odd.text)} is a third label: the column holds {listed((each.text for each in labels), 6)}"
        remedy = (
            "Name the classes with --positive and --negative to leave other rows out, or with --positive and "
            "--one-vs-rest to count them as negative. If this is the wrong column, use --label."
        )
        if odd.is_last and cells.looks_numeric(odd.text):
            remedy = f"If this row holds totals, remove it. {remedy}"
        raise RoccliError(problem, remedy, odd.place or self.column)
