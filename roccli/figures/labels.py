"""How figures write numbers and names."""

import math
from collections.abc import Sequence
from typing import Any

from roccli import fields
from roccli.errors import RoccliError, plural
from roccli.figures.options import FigureOptions, LookOptions
from roccli.languages import words_for
from roccli.output.spelling import is_group
from roccli.output.words import Words
from roccli.result import Result
from roccli.result_table import Row

DIGITS = 3
MEAN = "mean"  # the `average` of a mean curve, however its groups are weighted


def number(value: float, options: LookOptions, usual: int = DIGITS) -> str:
    return f"{value:z.{options.digits_or(usual)}f}".replace("-", "−")


def rate(value: float, options: FigureOptions) -> str:
    """A percentage has as many figures as the share that it stands for."""
    if not options.percent:
        return number(value, options)
    return f"{value:.{max(options.digits_or(DIGITS) - 2, 0)}%}"


def bounds(row: Row, field: str) -> tuple[float, float] | None:
    names = fields.bounds_of(field, row)
    return (row[names[0]], row[names[1]]) if names and math.isfinite(row[names[0]] + row[names[1]]) else None


def estimate(row: Row, field: str, options: LookOptions, with_interval: bool = True) -> str:
    """Such as 0.731 (0.618–0.827). A dash would be lost among the minus signs of a difference, so it gets a comma."""
    ends = bounds(row, field)
    if not ends or not with_interval:
        return number(row[field], options)
    joint = ", " if field.endswith("diff") or ends[0] < 0 else "–"
    return f"{number(row[field], options)} ({joint.join(number(end, options) for end in ends)})"


def p_value(row: Row) -> str:
    name, value = ("Holm P", row["holm_p"]) if "holm_p" in row else ("P", row.get("p", math.nan))
    return "" if math.isnan(value) else f"{name} < 0.001" if value < 0.001 else f"{name} = {value:.3f}"


def usual_names(identities: Sequence[Row], result: Result, lang: str) -> list[str]:
    """Each one's group, horizon and average, and what else tells it from other rows. They read as in the tables."""

    def varies(field: str) -> bool:
        # Rows that --limit left out count too, or a lone curve would not say which of them it is.
        if result.shown is not None and len(set(result.every_row.column(field)) - {None}) > 1:
            return True
        return len({identity.get(field) for identity in identities} - {None}) > 1

    named = fields.in_order({field: None for identity in identities for field in identity})
    telling = [field for field in named if is_group(field) or field in ("horizon", "average") or varies(field)]
    words = Words(result, lang)

    def spelled(field: str, value: Any) -> str:
        if (field, value) == ("average", MEAN):
            return words_for(lang, "figures")["mean"]
        return "t = " * (field == "horizon") + words.value(field, value)

    def name_of(identity: Row) -> str:
        # Crossed groups are all undefined at once, which needs saying only once.
        own = {
            None if identity[f] is None and is_group(f) else f: spelled(f, identity[f])
            for f in telling
            if f in identity
        }
        return ", ".join(filter(None, own.values()))

    return list(map(name_of, identities))


def chosen_names(usual: Sequence[str], options: LookOptions) -> list[str]:
    """Those of --legend, if it is given."""
    if options.legend and len(options.legend) != len(usual):
        problem = f"--legend is given {plural(len(options.legend), 'time')}, for {plural(len(usual), 'curve')}"
        raise RoccliError(problem, "Give it once for each curve.")
    return list(options.legend or usual)


def pair_names(rows: Sequence[Row], result: Result, lang: str, renamed: dict[str, str] | None = None) -> list[str]:
    """Of each comparison, such as 'new − old'."""
    words = Words(result, lang)
    pairs = ([words.value("score", row[side]) for side in ("own_name", "baseline_name")] for row in rows)
    return [" − ".join((renamed or {}).get(name, name) for name in pair) for pair in pairs]


def shortened(names: Sequence[str], most: int) -> list[str]:
    """Long names without their middles, unless that would make two of them alike."""
    for head in (most // 2, 0, most - 1):
        short = [
            name if len(name) <= most else f"{name[:head]}…{name[len(name) - most + head + 1 :]}" for name in names
        ]
        if len(set(short)) == len(set(names)):
            return short
    return list(names)
