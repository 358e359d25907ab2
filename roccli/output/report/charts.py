"""Where the report's lines, bars and ticks go, in SVG units."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from roccli.engine.score_bins import Bins
from roccli.engine.shapes import Line
from roccli.output.spelling import width

SIDE = 300
CHARACTER = 7.5  # the width of a digit in a tick's label
LONGEST_TICK = 16
BAR_REACH = 0.42 * SIDE  # from the middle, which leaves room for the regions' names


class Tick(NamedTuple):
    place: float
    text: str


class Histogram(NamedTuple):
    """Scores rise from left to right, with the positives' bars above the middle and the negatives' below."""

    positives: str  # SVG paths
    negatives: str
    across: list[Tick]
    up: list[Tick]
    is_log: bool
    cuts: np.ndarray  # for each stop


def corners(line: Line) -> str:
    """The points of a polyline."""
    points = [f"{x:g},{y:g}" for x, y in zip(placed(line.x), placed(1 - line.y), strict=True)]
    return " ".join(point for previous, point in pairwise(["", *points]) if point != previous)


def placed(shares: np.ndarray) -> np.ndarray:
    return (shares * SIDE).round(1)


def histogram(bins: Bins, values: Sequence[str], lower: bool) -> Histogram:
    """`values` name the bins, where each is one value."""
    rising, count = slice(None, None, 1 if lower else -1), len(bins.positives)
    tallest = max(bins.positives.max(), bins.negatives.max())
    gap = 0.12 if bins.edges is None else 0.0

    def bars(shares: np.ndarray, sign: int) -> str:
        across, heights = (1 - 2 * gap) * SIDE / count, sign * shares[rising] * BAR_REACH / tallest
        return "".join(
            f"M{(k + gap) * SIDE / count:.1f} {SIDE // 2}v{height:.1f}h{across:.1f}V{SIDE // 2}"
            for k, height in enumerate(heights)
            if height
        )

    power = math.floor(math.log10(tallest))
    marked = next(step for digit in (5, 2, 1, 0.5) if (step := float(f"{digit}e{power}")) <= tallest)
    up = [Tick(round(SIDE / 2 + sign * marked * BAR_REACH / tallest, 1), f"{100 * marked:g}%") for sign in (-1, 1)]
    across = _value_ticks(values[rising]) if bins.edges is None else _edge_ticks(bins.edges[rising])
    cuts = placed(bins.cuts / count if lower else 1 - bins.cuts / count)
    up.append(Tick(SIDE / 2, "0"))
    return Histogram(bars(bins.positives, -1), bars(bins.negatives, 1), across, up, bins.is_log, cuts)


def _value_ticks(values: Sequence[str]) -> list[Tick]:
    texts = [text if len(text) <= LONGEST_TICK else text[: LONGEST_TICK - 1] + "…" for text in values]
    ticks = [Tick(round((k + 0.5) * SIDE / len(texts), 1), text) for k, text in enumerate(texts)]
    return next(ticks[::every] for every in range(1, len(ticks) + 1) if _have_room(ticks[::every]))


def _edge_ticks(edges: np.ndarray) -> list[Tick]:
    """The roundest edges, in as many tiers as have room."""
    places = np.linspace(0, SIDE, len(edges)).round(1).tolist()
    ticks = [Tick(place, _number(edge)) for place, edge in zip(places, edges.tolist(), strict=True)]
    steps = np.diff(edges)
    if np.allclose(steps, steps[0], 1e-2, 0):
        multiples = np.rint(edges / steps[0]) if math.isfinite(steps[0]) else np.zeros(len(edges))
        # Steps of 5 are next rounder in twos and fours, and steps of 2 in fives.
        factors = {"5": (1, 2, 4), "2": (1, 5), "1": (1, 2, 5)}.get(f"{steps[0]:.0e}"[0], (1,))
        tiers = [multiples % (factor * 10**power) == 0 for power in range(4) for factor in factors]
    else:
        digits = np.array([f"{abs(edge):.1e}"[:3] for edge in edges])
        tiers = [np.isin(digits, ["0.0", *kept]) for kept in (digits, ["1.0", "2.0", "5.0"], ["1.0", "3.0"], ["1.0"])]
        tiers += [tiers[-1] & (tiers[-1].cumsum() % every == 1) for every in (2, 3, 5, 10, 30, 100)]
    choices = ([ticks[k] for k in np.flatnonzero(tier)] for tier in tiers)
    return next((chosen for chosen in choices if len(chosen) > 1 and _have_room(chosen)), [ticks[0], ticks[-1]])


def _have_room(ticks: Sequence[Tick]) -> bool:
    return all(b.place - a.place > CHARACTER * ((width(a.text) + width(b.text)) / 2 + 1.5) for a, b in pairwise(ticks))


def _number(value: float) -> str:
    """In full, as 250,000 or 0.0001, unless that would be very long."""
    if value and not 1e-6 <= abs(value) < 1e13:
        return np.format_float_scientific(value, trim="-", exp_digits=1).replace("+", "")
    whole, point, fraction = np.format_float_positional(value + 0.0, trim="-").partition(".")
    return (f"{int(whole):,}" if abs(value) >= 1000 else whole) + point + fraction
