"""Values as people read them."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from roccli.plain import plain

UNDEFINED = "undefined"
COUNTS = ("tp", "fp", "tn", "fn")
P_VALUES = ("p_chance", "delong_p", "holm_p")


def spell(field: str, value: Any, digits: int) -> str:
    """Thresholds keep every digit, so that they can be given back to --at."""
    if value is None or isinstance(value, str):
        return plain(value or "")
    if math.isnan(value):
        return UNDEFINED
    if isinstance(value, int) or field == "threshold":
        return repr(value).removesuffix(".0")
    if field in COUNTS:
        return f"{value:.0f}" if value.is_integer() else f"{value:.{max(digits, 1) + 4}g}"
    if field in P_VALUES and value < 10**-digits:
        return f"{value:.1e}" if value > 1e-300 else "<1e-300"
    return f"{value:z.{digits}f}"


def distinct(names: Iterable[str]) -> Iterator[str]:
    """The names, with (2), (3), ... added to repeats."""
    used: dict[str, int] = {}
    for name in names:
        unique = name
        while unique in used:
            used[name] += 1
            unique = f"{name} ({used[name]})"
        used[unique] = 1
        yield unique
