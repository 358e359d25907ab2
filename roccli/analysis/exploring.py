"""What the report's panel for one score shows: its curves, histograms and the slider's points."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from roccli.analysis.areas import Wanted, auc_rows
from roccli.analysis.series import Series, sort
from roccli.engine import points, shapes, thresholds
from roccli.engine.intervals import Confidence
from roccli.engine.measures import METRICS, measure
from roccli.engine.shapes import Exploration
from roccli.listener import Listener

# The panels share these allowances, which keep the page under 1 MB.
MOST_PANELS = 16
SLIDER_POINTS = 3000
CURVE_PIXELS = 1200
BARS = 2000


def explore(series: Series, rows: Mapping[str, Any], confidence: Confidence, bins: int, panels: int) -> Exploration:
    """`rows` are the series' `auc_rows`, with intervals. Groups are taken together, and so need a row of their own."""
    if series.is_grouped:
        series = sort(series.scored.ungrouped(), Listener(), keep_rows=True)
        rows = auc_rows(series, Wanted(confidence=confidence), Listener())
    ranked = series.ranked
    values = {**rows, **measure(ranked, {"ap": METRICS["ap"]})}
    best, _ = thresholds.choose(ranked, thresholds.Rule())
    stops = points.landmarks(ranked, SLIDER_POINTS // max(panels, 2), best.thresholds)
    pixels = CURVE_PIXELS // max(panels, 3)
    return Exploration(
        {name: values[name].item() for name in ("auc", "ci_low", "ci_high", "ap")},
        shapes.roc(ranked, pixels),
        shapes.precision_recall(ranked, pixels),
        shapes.histograms(ranked, min(bins, BARS // panels)),
        points.confusion(ranked, stops, points.POINT_FIELDS),
        int(np.argmax((stops.tp == best.tp) & (stops.fp == best.fp))),
        ranked.lower,
    )
