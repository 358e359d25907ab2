"""Which labels are positive. Each is judged alone, so that blocks need not wait; a census then checks the set."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from roccli.errors import Place, RoccliError, listed, quoted
from roccli.reading import cells
from roccli.reading.block import require_few_labels
from roccli.reading.request import LabelRule

NEGATIVE, POSITIVE, LEFT_OUT, MISSING = range(4)

_PAIRS = "1/0 1/-1 true/false t/f yes/no y/n positive/negative pos/neg p/n 是/否 阳性/阴性 陽性/陰性 양성/음성"
UNDERSTOOD = [tuple(pair.split("/")) for pair in _PAIRS.split()]
_POSITIVE_WORDS = {positive for positive, _ in UNDERSTOOD}


class Sighting(NamedTuple):
    key: str
    text: str
    role: int
    place: Place | None


@lru_cache(maxsize=1 << 14)
def judge(text: str, rule: LabelRule) -> tuple[str, int]:
    """A label's key, and its role."""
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


def check_rule(rule: LabelRule) -> None:
    if both := set(map(cells.label_key, rule.positive)) & set(map(cells.label_key, rule.negative)):
        raise RoccliError(f"{listed(sorted(both))} cannot be both positive and negative", "Name it once.")
    if rule.one_vs_rest and (rule.negative or not rule.positive):
        raise RoccliError("--one-vs-rest needs --positive, and no --negative", "Every other label is then negative.")


class Census:
    """The labels seen so far, in order."""

    def __init__(self, rule: LabelRule, column: Place) -> None:
        check_rule(rule)
        self.rule, self.column = rule, column
        self.seen: dict[str, Sighting] = {}

    def add(self, sightings: Iterable[Sighting], lines_above: int = 0) -> None:
        """Raises as soon as no later label could make the set usable."""
        for sighting in sightings:
            if sighting.key not in self.seen:
                self.seen[sighting.key] = sighting._replace(place=sighting.place and sighting.place.below(lines_above))
        require_few_labels(len(self.seen), self.column)
        rule = self.rule
        unnamed = (
            self._with_role(NEGATIVE if rule.positive else POSITIVE)
            if rule.positive or rule.negative
            else list(self.seen.values())
        )
        if rule.one_vs_rest or (rule.positive and rule.negative):
            return
        if len(unnamed) > (1 if rule.positive or rule.negative else 2) and len(self.seen) > 2:
            self._refuse_third(unnamed)

    def conclude(self) -> None:
        """Check that the labels, now all seen, are two classes."""
        rule, texts = self.rule, listed(sighting.text for sighting in self.seen.values())
        if not self.seen:
            raise RoccliError("there are no rows left to evaluate", "Check the labels and weights.", self.column)
        for option, values in (("--positive", rule.positive), ("--negative", rule.negative)):
            for value in values:
                if cells.label_key(value) not in self.seen:
                    raise RoccliError(
                        f"the {option} label {quoted(value)} never occurs", f"The labels are {texts}.", self.column
                    )
        if not rule.positive and not rule.negative and not any(self.seen.keys() <= set(pair) for pair in UNDERSTOOD):
            if len(self.seen) == 1:
                raise RoccliError(f"every label is {texts}", "Both positive and negative rows are needed.", self.column)
            remedy = f"Name it, as in --positive {quoted(next(iter(self.seen.values())).text)}."
            raise RoccliError(f"the labels are {texts}, and which is positive cannot be told", remedy, self.column)
        for role, name in ((POSITIVE, "positive"), (NEGATIVE, "negative")):
            if not self._with_role(role):
                raise RoccliError(
                    f"there are no {name} rows: the labels are only {texts}", "Both classes are needed.", self.column
                )

    def spelled(self, role: int) -> list[str]:
        return [sighting.text for sighting in self._with_role(role)]

    def _with_role(self, role: int) -> list[Sighting]:
        return [sighting for sighting in self.seen.values() if sighting.role == role]

    def _refuse_third(self, unnamed: list[Sighting]) -> None:
        pair = next((pair for pair in UNDERSTOOD if self.seen.keys() >= set(pair)), ())
        strangers = [sighting for sighting in unnamed if sighting.key not in pair]
        odd = (
            strangers[0]
            if pair and strangers
            else unnamed[min(len(unnamed) - 1, 1 if self.rule.positive or self.rule.negative else 2)]
        )
        problem = (
            f"{quoted(odd.text)} is a third label: the column holds {listed((s.text for s in self.seen.values()), 6)}"
        )
        remedy = (
            "Name the classes with --positive and --negative to leave other rows out, or with --positive and "
            "--one-vs-rest to count them as negative. If this is the wrong column, use --label."
        )
        raise RoccliError(problem, remedy, odd.place or self.column)
