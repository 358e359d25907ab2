"""Histogram bins that suit a score: one for each grade, or edges on a linear or a logarithmic scale."""

import math
import sys
from typing import NamedTuple

import numpy as np

from roccli.engine import points
from roccli.engine.points import Points
from roccli.engine.ranking import Ranked

MOST_GRADES = 20
TAIL = 0.01  # the share of the cases that an end bin may gather up
CROWDED = 0.8  # a scale is poor if an eighth of its bins hold more than this share of a class
# Round numbers that split a power of ten almost evenly, the finest split first.
_DECADES = ((1, 1.25, 1.6, 2, 2.5, 3.2, 4, 5, 6.3, 8), (1, 1.5, 2.2, 3.3, 4.7, 6.8), (1, 2, 5), (1, 3))


class Bins(NamedTuple):
    """They run from the most positive score to the least, and the two at the ends hold everything beyond."""

    edges: np.ndarray | None  # None where each bin is one value: that of a stop
    is_log: bool
    positives: np.ndarray  # each bin's share of the class
    negatives: np.ndarray
    cuts: np.ndarray  # for each stop, how many of the bins it calls positive. It may call a part of one.


def bins_of(ranked: Ranked, stops: Points, most: int | None) -> Bins:
    """Round edges. `stops` start with the origin, end with every case, and hold every value of a score that has few."""
    at_stops = shares_called(ranked, stops)
    called, scores = at_stops.mean(axis=0), stops.thresholds[1:]
    is_finite = np.isfinite(scores)
    if most is None or len(scores) <= MOST_GRADES:
        edges, is_log, at_edges = None, False, at_stops
    else:
        order = slice(None, None, 1 if ranked.lower else -1)
        edges, is_log = _best_edges(scores[is_finite][order], np.diff(at_stops)[:, is_finite][:, order], most)
        edges = edges[order]
        at_edges = _shares_at(ranked, edges)
    # A cut divides its bin as it divides the cases there, so that those at the threshold are on the called side.
    reached = at_edges.mean(axis=0)
    before = np.maximum(reached.searchsorted(called), 1) - 1
    sizes = np.diff(reached)[before]
    cuts = before + np.divide(called - reached[before], sizes, out=np.zeros(len(called)), where=sizes > 0)
    positives, negatives = np.diff(at_edges)
    return Bins(edges, is_log, positives, negatives, cuts)


def exact_edges(ranked: Ranked, count: int) -> tuple[np.ndarray, bool]:
    """Of `count` bins over the finite scores, and whether they grow in proportion, as they do for a skewed marker."""
    low, high = sorted(extreme.item() for extreme in points.finite_extremes(ranked))
    border = low * 0.875 + high * 0.125
    is_crowded = shares_between(ranked, np.array([low, border, high]))[:, 0].sum() > 1.2
    if is_crowded and 1e-100 < low < border / 4 and high < 1e100:
        return np.geomspace(low, high, count + 1), True
    if high - low < count * math.ulp(max(abs(low), abs(high))):
        margin = max(0.5, abs(low) * 1e-6)
        low, high = max(low - margin, -sys.float_info.max), min(high + margin, sys.float_info.max)
    along = np.linspace(0, 1, count + 1)
    with np.errstate(over="ignore"):
        return (low * (1 - along) + high * along).clip(low, high), False


def round_edges(low: float, high: float, most: int) -> np.ndarray:
    """Multiples of 1, 2 or 5 times a power of ten, or none where floats cannot tell those apart."""
    low, high = float(low), float(high)
    least = (high - low) / most
    if not max(math.ulp(low), math.ulp(high)) * 100 < least < 1e300:
        return np.empty(0)
    power = math.floor(math.log10(least))
    digit = next(digit for digit in (1, 2, 5, 10, 20) if float(f"{digit}e{power}") >= least)
    step = float(f"{digit}e{power}")
    first, last = math.floor(round(low / step, 9)), math.ceil(round(high / step, 9))
    # From text, so that an edge is the very float that a file's 0.3 is read as.
    return np.array([float(f"{k * digit}e{power}") for k in range(first, last + 1)])


def shares_between(ranked: Ranked, edges: np.ndarray) -> np.ndarray:
    """Of each class, between rising edges. A score on an edge is on its called side, and the end bins hold the rest."""
    order = slice(None, None, 1 if ranked.lower else -1)
    return np.diff(_shares_at(ranked, edges[order]))[:, order]


def shares_called(ranked: Ranked, found: Points) -> np.ndarray:
    """A line for the positives, and one for the negatives."""
    return np.array([found.tp, found.fp]) / [side.total for side in ranked.sides]


def _shares_at(ranked: Ranked, edges: np.ndarray) -> np.ndarray:
    """The first edge calls no case, and the last calls all."""
    inner = points.at(ranked, edges[1:-1])
    return np.pad(shares_called(ranked, inner), ((0, 0), (1, 1)), constant_values=(0, 1))


def _best_edges(scores: np.ndarray, shares: np.ndarray, most: int) -> tuple[np.ndarray, bool]:
    """The plainest scale that is not crowded, or else the least crowded. The scores rise; `shares` are by class."""

    def crowding(scale: tuple[np.ndarray, bool]) -> float:
        inner = scale[0][1:-1]
        held = np.sort([np.bincount(inner.searchsorted(scores, "right"), own, len(inner) + 1) for own in shares])
        # The sum lets one class decide where the other is all of one value.
        return np.maximum(held[:, -math.ceil((len(inner) + 1) / 8) :].sum(axis=1), CROWDED).sum().round(2)

    sizes, both = np.abs(scores[scores != 0]), shares.sum(axis=0)
    by_size = sizes.argsort()
    smallest, _ = _bulk(sizes[by_size], both[scores != 0][by_size])
    log = _log_edges(scores[0], scores[-1], smallest, most), True
    whole, bulk = ((round_edges(low, high, most), False) for low, high in (scores[[0, -1]], _bulk(scores, both)))
    scales = [whole, bulk, log] if scores[0] < 0 < scores[-1] else [whole, log, bulk]
    return min(
        (scale for scale in scales if 1 < len(scale[0]) <= most + 3), key=crowding, default=(scores[[0, -1]], False)
    )


def _bulk(values: np.ndarray, shares: np.ndarray) -> tuple[float, float]:
    below = shares.cumsum()
    low, high = values[below.searchsorted(np.array([TAIL, 1 - TAIL]) * below[-1])]
    return low, high


def _log_edges(low: float, high: float, smallest: float, most: int) -> np.ndarray:
    """Edges that grow by a ratio on either side of 0, from about the size `smallest`."""
    first = math.floor(math.log10(smallest))
    powers = range(first, min(math.ceil(math.log10(max(-low, high))), 308) + 1)
    series = [[float(f"{digits}e{power}") for power in powers for digits in decade] for decade in _DECADES]
    series += [[float(f"1e{power}") for power in range(first, powers.stop + gap, gap)] for gap in (1, 3, 10, 30)]
    for sizes in map(np.array, series):
        sizes = sizes[max(sizes.searchsorted(smallest, "right") - 1, 0) :]
        edges = np.concatenate([-sizes[::-1], [0], sizes])
        edges = edges[max(edges.searchsorted(low, "right") - 1, 0) : edges.searchsorted(high) + 1]
        if len(edges) <= most + 1:
            return edges[np.isfinite(edges)]
    return np.empty(0)
