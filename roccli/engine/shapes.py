"""The lines that figures draw, small enough to draw however many rows there are."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from roccli.engine import points
from roccli.engine.intervals import wilson
from roccli.engine.ranking import Ranked, Window
from roccli.engine.steps import steps_in

MEAN_CURVE_POINTS = 201

Scale = Callable[[np.ndarray], np.ndarray]


class Line(NamedTuple):
    x: np.ndarray
    y: np.ndarray


class Band(NamedTuple):
    lower: Line
    upper: Line


def thin(line: Line, pixels: int, scale: Scale = np.asarray) -> Line:
    """Drop points that move the line by less than one of `pixels` across the unit square."""
    if len(line.x) <= pixels:
        return line
    # A cell's diagonal is five sixths of a pixel, which leaves a sixth for the thinning of each window.
    x, y = (np.floor(scale(values) * (1.7 * pixels)) for values in line)
    jump = np.maximum(np.abs(np.diff(x)), np.abs(np.diff(y)))
    keep = np.ones(len(x), bool)
    keep[1:-1] = (jump[:-1] > 0) | (jump[1:] > 1)
    return Line(line.x[keep], line.y[keep])


def roc(ranked: Ranked, pixels: int, scale: Scale = np.asarray) -> Line:
    """The corners of an ungrouped curve. Tied scores make one sloping segment."""
    pieces = ranked.walk(partial(_roc_window, pixels, scale))
    return thin(_joined([Line(np.zeros(1), np.zeros(1)), *pieces, Line(np.ones(1), np.ones(1))]), pixels, scale)


def roc_in_detail(ranked: Ranked, pixels: int) -> Line:
    """For axes that stretch the rates near 0 and 1. A tie's segment bends on those, and so gets points along it."""
    x, y = roc(ranked, pixels, _stretch_tails)
    along = np.geomspace(1e-7, 0.5, 150)
    along = np.concatenate([along, 1 - along])
    fpr, tpr = np.append(along, np.interp(along, y, x)), np.append(np.interp(along, x, y), along)
    x, y = np.append(x, fpr), np.append(y, tpr)
    order = np.argsort(x + y, kind="stable")
    return Line(x[order], y[order])


def precision_recall(ranked: Ranked, pixels: int) -> Line:
    """Steps whose area is the average precision: each precision holds over the recall that it gains."""
    return thin(_joined(ranked.walk(partial(_pr_window, pixels))), pixels)


def prevalence(ranked: Ranked) -> float:
    """Of an ungrouped score."""
    m, n = (side.amount(side.total, 0).item() for side in ranked.sides)
    return 1 / (1 + n / m)


def confidence_band(line: Line, m: float, n: float, z: float) -> Band:
    """The curve moved to the worse, and to the better, end of both rates' Wilson intervals at every threshold."""
    along = line.x + line.y
    # Ties give no thresholds along a segment, but its bounds still bend.
    dense = np.union1d(along, np.linspace(0, 2, MEAN_CURVE_POINTS))
    fpr, tpr = wilson(np.interp(dense, along, line.x), n, z), wilson(np.interp(dense, along, line.y), m, z)
    return Band(
        Line(np.concatenate([[0], fpr.high, [1]]), np.concatenate([[0], tpr.low, [1]])),
        Line(np.concatenate([[0], fpr.low, [1]]), np.concatenate([[0], tpr.high, [1]])),
    )


def mean_roc(ranked: Ranked, kept: np.ndarray, shares: np.ndarray, is_log: bool = False) -> tuple[Line, Band]:
    """The `kept` groups' mean TPR at each FPR, and one standard deviation either side."""
    curve = points.full_curve(ranked)
    curve = curve.take(ranked.defined[curve.groups])
    rates = points.confusion(ranked, curve, ("fpr", "tpr"))
    # Laid end to end, all the curves are one function, which one call interpolates.
    end_to_end = rates["fpr"] + 2.0 * curve.groups
    grid = np.append(0, np.geomspace(1e-7, 1, MEAN_CURVE_POINTS)) if is_log else np.linspace(0, 1, MEAN_CURVE_POINTS)
    tprs = (np.interp(fpr + 2.0 * kept, end_to_end, rates["tpr"]) for fpr in grid)
    mean, deviation = np.array([mean_and_deviation(tpr, shares) for tpr in tprs]).T
    band = Band(Line(grid, (mean - deviation).clip(0, 1)), Line(grid, (mean + deviation).clip(0, 1)))
    return Line(np.append(0, grid), np.append(0, mean)), band


def mean_and_deviation(values: np.ndarray, shares: np.ndarray) -> tuple[float, float]:
    mean = np.average(values, weights=shares)
    return mean, np.sqrt(np.average(np.square(values - mean), weights=shares))


def _roc_window(pixels: int, scale: Scale, window: Window) -> Line:
    steps = steps_in(window)
    corners = Line(_interleave(steps.fp0, steps.fp1) / steps.n, _interleave(steps.tp0, steps.tp1) / steps.m)
    return thin(corners, 6 * pixels, scale)


def _pr_window(pixels: int, window: Window) -> Line:
    steps = steps_in(window)
    return thin(Line(_interleave(steps.tp0, steps.tp1) / steps.m, steps.precision().repeat(2)), 6 * pixels)


def _joined(pieces: list[Line]) -> Line:
    return Line(*map(np.concatenate, zip(*pieces, strict=True)))


def _interleave(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.column_stack([first, second]).ravel()


def _stretch_tails(rates: np.ndarray) -> np.ndarray:
    """A scale that is everywhere finer than a DET figure's, and cheaper than the normal quantile."""
    rates = rates.clip(1e-9, 1 - 1e-9)
    return np.log(rates / (1 - rates)) / 4
