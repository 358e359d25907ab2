"""Scores that have an order but no size: ordered words and detection limits. Numbers stand in for them.

Levels stand in as 0, 1, 2 and so on. A limit stands in as the float next to its number, on its side.
"""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pyarrow as pa

from roccli import arrow
from roccli.errors import Place, RoccliError, listed, quoted
from roccli.reading import cells
from roccli.reading.block import Words

_PAIRED_WORDS = {word for pair in cells.LABEL_PAIRS for word in pair if not cells.looks_numeric(word)}


def levels_of(heads: Mapping[str, list[str]], given: list[str]) -> dict[str, list[str]]:
    """The ordered words of each score that has them: those of --levels, or a pair such as no and yes.

    --levels spares a column that starts with other numbers, but only where it serves another column.
    """
    keys = set(map(cells.label_key, given))
    levels = {}
    for role, head in heads.items():
        if cells.are_plain_numbers(head[:1]):
            continue
        first = next((cell for cell in head if not cells.is_missing(cell)), "")
        if cells.label_key(first) in _PAIRED_WORDS - keys:
            levels[role] = _pair_in(head, cells.label_key(first))
    if given:
        others = [role for role in heads if role not in levels]
        served = [role for role in others if not _are_other_numbers(heads[role], keys)]
        levels |= dict.fromkeys(served or others or heads, given)
    return levels


def rank_levels(column: pa.Array, levels: list[str], place: Callable[[int], Place]) -> tuple[np.ndarray, Words]:
    rank_of = {cells.label_key(level): float(rank) for rank, level in enumerate(levels)}
    (codes, distinct), ranks = arrow.coded(column), []
    for code, cell in enumerate(distinct):
        ranks.append(rank_of.get(cells.label_key(cell), math.nan))
        if math.isnan(ranks[-1]) and not cells.is_missing(cell):
            problem = f"{quoted(cell)} is not one of the levels {listed(levels)}"
            remedy = "List every level with --levels, lowest first. If it means no value, give it to --missing."
            raise RoccliError(problem, remedy, place(int((codes == code).argmax())))
    return np.array(ranks).take(codes), dict(zip(rank_of.values(), levels, strict=True))


def number_of(words: Words, text: str) -> float | None:
    """The stand-in for a level or a limit, as a user may type it."""

    def key(word: str) -> str:
        return cells.label_key(word).replace(" ", "")

    return next((number for number, word in words.items() if key(word) == key(text)), None)


def threshold_named(words: Words, text: str) -> float:
    """A given threshold as a number: a level's or a limit's stand-in or, beside limits, a measured value."""
    if (number := number_of(words, text)) is not None:
        return number
    if not _limits(words) or not cells.looks_numeric(text):
        raise RoccliError(
            f"the threshold {quoted(text)} is not one of {listed(words.values())}", "Give one as it is written."
        )
    require_placeable(words, float(text))
    return float(text)


def check_limits(words: Words, scores: Sequence[np.ndarray], place: Place) -> None:
    """Refuse a limit among the `scores` that another of them lies beyond, since the order of the two is unknown."""
    for limit, side in _limits(words):
        if any((part == limit).any() for part in scores):
            for part in scores:
                if len(beyond := part[part < limit if side == "below" else part > limit]):
                    other = words.get(beyond.item(0)) or repr(beyond.item(0)).removesuffix(".0")
                    problem = f"{quoted(other)} lies {side} the limit {quoted(words[limit])}, so their order is unknown"
                    remedy = f"Write every value {side} the limit as {quoted(words[limit])}, or give numbers for all."
                    raise RoccliError(problem, remedy, place)


def require_placeable(words: Words, threshold: float) -> None:
    """Refuse a threshold beyond a limit: a case at that limit could be on either side of it."""
    for limit, side in _limits(words):
        if math.isfinite(threshold) and (threshold < limit if side == "below" else threshold > limit):
            problem = f"the threshold {threshold:g} lies {side} the limit {quoted(words[limit])}"
            raise RoccliError(problem, "Cases at that limit could be on either side. Give a threshold within it.")


def _limits(words: Words) -> list[tuple[float, str]]:
    """Each limit's stand-in and side. A level may be spelled like a limit, as in <5,5-10,>10."""
    limits = (number for number in words if not (number.is_integer() and 0 <= number < len(words)))
    return [(number, "below" if words[number][0] in cells.BELOW else "above") for number in limits]


def _pair_in(head: list[str], first: str) -> list[str]:
    spelled = {cells.label_key(cell): cells.bare(cell) for cell in reversed(head)}
    pairs = (pair for pair in cells.LABEL_PAIRS if first in pair)
    positive, negative = max(pairs, key=lambda pair: len(spelled.keys() & pair))
    return [spelled.get(negative, negative), spelled.get(positive, positive)]


def _are_other_numbers(head: list[str], levels: set[str]) -> bool:
    keys = {cells.label_key(cell) for cell in head if not cells.is_missing(cell)}
    return not keys <= levels and all(cells.looks_numeric(key) or cells.is_limit(key) for key in keys)
