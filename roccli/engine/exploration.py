"""What it takes to explore one ungrouped score with a slider: its stops, its curves and its histograms."""

from typing import NamedTuple

import numpy as np

from roccli.engine import points, score_bins, shapes, thresholds
from roccli.engine.measures import METRICS, measure
from roccli.engine.points import Points
from roccli.engine.ranking import Ranked, orient
from roccli.engine.rules import Rule
from roccli.engine.score_bins import Bins
from roccli.engine.shapes import Line


class Exploration(NamedTuple):
    stops: Points
    start: int  # the stop with the largest Youden index
    next_scores: np.ndarray  # for each stop: a threshold short of this calls the same cases
    roc: Line
    precision_recall: Line
    average_precision: float
    bins: Bins


def explore(ranked: Ranked, fitted_on: Ranked | None, most_stops: int, pixels: int, bins: int | None) -> Exploration:
    """The start is chosen on `fitted_on`, if that is given. With no `bins`, each value gets a bar."""
    best, _ = thresholds.choose(fitted_on or ranked, Rule())
    stops = points.landmarks(ranked, most_stops, best.thresholds)
    start = int(np.argmax(stops.thresholds == best.thresholds))
    with np.errstate(over="ignore", invalid="ignore"):
        keys, beyond = (orient(each, ranked.lower) for each in (stops.thresholds, points.next_scores(ranked, stops)))
        beyond = np.where(np.isnan(beyond), keys + np.abs(keys), beyond)  # past the last score, any number will do
    if fitted_on:
        beyond[start] = np.fmin(beyond[start], orient(points.next_scores(fitted_on, best), ranked.lower).item())
    return Exploration(
        stops,
        start,
        orient(beyond, ranked.lower),
        shapes.roc(ranked, pixels),
        shapes.precision_recall(ranked, pixels),
        measure(ranked, {"ap": METRICS["ap"]})["ap"].item(),
        score_bins.bins_of(ranked, stops, bins),
    )
