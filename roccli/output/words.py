"""Fields, rows and lists in the words of one language."""

from collections.abc import Sequence
from typing import Any

from roccli.fields import parse
from roccli.languages import words_for
from roccli.output.spelling import identities, is_group, named, spell
from roccli.plain import plain
from roccli.result import Result
from roccli.result_table import Row


class Words:
    """The words for one result. Users' text in them is inert in a terminal, but not escaped for any markup."""

    def __init__(self, result: Result, lang: str, in_document: bool = False) -> None:
        self.context = result.context
        self.is_paper = result.command == "table"
        self._in_document = in_document
        self.level = f"{100 * result.context.level:g}"
        self._fields = result.fields
        self._names, self._sentences = words_for(lang, "fields"), words_for(lang, "sentences")
        self.title = self._sentences.get(f"title_{result.command}", self._sentences["title_other"])

    def say(self, key: str, /, **values: Any) -> str:
        """A phrase from sentences.toml. Where `count` is 1, its form KEY_one is used if the language has one."""
        singular = self._sentences.get(f"{key}_one") if values.get("count") == 1 else None
        return plain((singular or self._sentences[key]).format(level=self.level, **values))

    def listed(self, items: Sequence[str]) -> str:
        """a, b and c"""
        if len(items) < 2:
            return "".join(items)
        return self.say("and", first=self.say("comma").join(items[:-1]), last=items[-1])

    def few(self, items: Sequence[str], most: int, total: int | None = None) -> list[str]:
        """The first `most` items, and how many more there are. `total` counts those that were never worded too."""
        more = (total or len(items)) - most
        return [*items[:most], self.say("and_more", count=more)] if more > 0 else list(items)

    def heading(self, field: str, among: Sequence[str] = ()) -> str:
        """Any field's name in words, such as 'Difference in TPR at FPR 0.01' for `tpr@fpr:0.01_diff`.

        `among` is the fields of its table, where that is not the result's own.
        """
        name = parse(field)
        if is_group(field):
            return plain(name.point or "".join(self.context.by[:1])) or self._names["group"]
        base = name.base
        if base in ("ci_low", "ci_high"):
            name = name._replace(bound=base.removeprefix("ci_"))
            base = "diff" if "diff" in (among or self._fields) else "auc"
        # Clinicians say sensitivity and PPV where engineers, who ask for operating points, say TPR and precision.
        usage = "paper" if self.is_paper else "point" if name.point else "paper" if self._in_document else ""
        text = self._names.get(f"{base}_in_{usage}") or self._names.get(base) or plain(base)
        if name.point:
            text = self.say("at_point", name=text, point=self.point(name.point))
        for form in (name.side, name.bound):
            key = "baseline_of_in_paper" if form == "baseline" and self._in_document else f"{form}_of"
            text = self.say(key, name=self.inside_phrase(text)) if form else text
        return text

    @staticmethod
    def inside_phrase(heading: str) -> str:
        """Without its capital, unless that belongs to an abbreviation or a person."""
        keeps = heading[1:2].isupper() or heading.startswith(("Brier", "F1", "Gini", "Matthews", "Youden"))
        return heading if keeps else heading[:1].lower() + heading[1:]

    def point(self, point: str, form: str = "point") -> str:
        """An operating point such as `fpr:0.01`. The form "rule" describes it in full."""
        rule, _, value = point.partition(":")
        return self.say(f"{form}_{rule}", value=value) if f"{form}_{rule}" in self._sentences else plain(point)

    def value(self, field: str, value: Any) -> str:
        """An identity or other text. What roccli wrote is translated, and what the user wrote is not."""
        if value is None and is_group(field):
            return self._names["overall"]
        if field == "point" and value:
            return self.point(value)
        is_combination = value == "combined" and self.context.equations and not is_group(field)
        if field in ("average", "direction") or is_combination:
            return self._names.get(f"value_{value}") or spell(field, value, 2)
        return spell(field, value, 2)

    def place(self, row: Row) -> str:
        """Which part of the data a row is about, such as 'country=US, device=phone'. Empty for the whole."""
        parts = [
            self.value(field, row[field])
            if row[field] is None or field in ("average", "point", "slice")
            else named(self.heading(field), self.value(field, row[field]))
            for field in identities(row)
            if field not in ("file", "score", "baseline")
        ]
        return self.say("comma").join(filter(None, dict.fromkeys(parts)))

    def finding(self, claim: str, excused: int = 0) -> str:
        """A sentence that ends with what its claim does not cover."""
        return self.say("sentence", claim=claim + self.unchecked(excused))

    def unchecked(self, excused: int = 0) -> str:
        """What a verdict does not cover, as a clause to end its sentence. Empty where it covers everything."""
        left = self.context.unchecked
        counts = {
            "groups_left_out": (left.groups_skipped, left.groups),
            "groups_excused": (excused, 0),
            "rows_left_out": (left.rows_dropped, left.rows),
            "ids_left_out": (left.unmatched, 0),
        }
        parts = [self.say(key, count=count, total=total) for key, (count, total) in counts.items() if count]
        return self.say("left_out", what=self.listed(parts)) if parts else ""


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + "…"
