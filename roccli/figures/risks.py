"""The curves that judge predicted risks: calibration, and the decision curve."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from roccli.engine.reliability import RISK_THRESHOLDS, treating_all
from roccli.engine.score_bins import shares_between
from roccli.figures.curves import ON_TOP, frame, plot_traces, prevalences
from roccli.figures.entries import Entry, Wordings, interval_words, wordings
from roccli.figures.style import DATA_LAYER, GREY, MARKERS, SMALL, SMALLEST_POINTS, Style
from roccli.figures.traces import Chart

STRIP = 0.22  # the height of the scores' distribution, beside the plot's
STRIP_BINS = 50


def draw_calibration(axes: Axes, chart: Chart, style: Style) -> Wordings:
    frame(axes, chart, style)
    lines = plot_traces(axes, chart, style, linewidth=1.2 * style.stroke, markersize=4.5 * style.stroke)
    top = 0.0
    for index, (trace, line) in enumerate(zip(chart.traces, lines, strict=True)):
        assert trace.band is not None
        (x, low), (_, high) = trace.band
        line.set_marker(MARKERS[index % len(MARKERS)])
        bars = np.column_stack([x, x, x]).ravel(), np.column_stack([low, high, low * np.nan]).ravel()
        axes.plot(*bars, color=line.get_color(), linewidth=0.8 * style.stroke, alpha=0.75, **ON_TOP)
        top = max(top, x.max(), high.max())
    top = _round_up(1.05 * top)
    axes.set(xlim=(0, top), ylim=(-STRIP * top, top))
    for axis in (axes.xaxis, axes.yaxis):
        style.rate_ticks(axis, 0, top)
    axes.plot([0, top], [0, top], **style.reference())
    _draw_strip(axes, chart, style, lines, top)
    bar = Line2D([], [], color=lines[0].get_color() if len(lines) == 1 else GREY, linestyle="none", marker="|")
    bar.set(markersize=0.7 * style.size, markeredgewidth=0.8 * style.stroke)
    return wordings(chart, lines, others=[Entry(bar, interval_words(chart))])


def draw_decision(axes: Axes, chart: Chart, style: Style) -> Wordings:
    frame(axes, chart, style)
    top = max(trace.prevalence for trace in chart.traces)
    # Past the last threshold at which acting is worth anything, there is nothing to see.
    worthwhile = [RISK_THRESHOLDS[trace.line.y > 0.02 * trace.prevalence].max(initial=0) for trace in chart.traces]
    right = _round_up(1.1 * max(top, *worthwhile))
    axes.set(xlim=(0, right), ylim=(-0.2 * top, 1.1 * top))
    style.rate_ticks(axes.xaxis, 0, right)
    style.rate_ticks(axes.yaxis, -0.2 * top, 1.1 * top)
    lines = plot_traces(axes, chart, style, clip_on=True)
    for prevalence, colour in prevalences(chart, lines).items():
        axes.plot(*treating_all(prevalence), **style.reference(color=colour, zorder=DATA_LAYER))
    (none,) = axes.plot([0, 1], [0, 0], **style.reference(color="black", linestyle="solid", zorder=DATA_LAYER))
    everyone = Entry(Line2D([], [], **style.reference()), style.words["treat_all"])
    named = [trace._replace(name=trace.name or style.words["model"]) for trace in chart.traces]
    return wordings(chart._replace(traces=named), lines, others=[everyone, Entry(none, style.words["treat_none"])])


def _draw_strip(axes: Axes, chart: Chart, style: Style, lines: list[Line2D], top: float) -> None:
    """Under the plot: the positives' scores stand on a line, and the negatives' hang from it."""
    middle, reach, is_lone = -STRIP * top / 2, 0.44 * STRIP * top, len(lines) == 1
    axes.add_patch(Rectangle((0, -STRIP * top), top, STRIP * top, color="white", linewidth=0, zorder=DATA_LAYER))
    axes.axhline(0, color="black", linewidth=0.8 * style.stroke)
    # The last bin holds what lies beyond the axes, and is not seen.
    bins = STRIP_BINS if is_lone else STRIP_BINS // 2
    edges = (np.arange(bins + 1 + (top < 1)) * top / bins).round(12)
    shares = np.array([shares_between(trace.ranked, edges) for trace in chart.traces])[:, :, :bins]
    shares /= shares.max(axis=(0, 2), keepdims=True).clip(1e-300)
    look: dict[str, Any] = {"baseline": middle, "fill": is_lone, "linewidth": 0 if is_lone else 0.7 * style.stroke}
    for line, both in zip(lines, shares, strict=True):
        for sign, heights in zip((1, -1), both, strict=True):
            tops, alpha = middle + sign * reach * heights, 0.6 + 0.2 * sign if is_lone else None
            axes.stairs(tops, edges[: bins + 1], color=line.get_color(), alpha=alpha, zorder=2.1, **look)
    axes.axhline(middle, color=GREY, linewidth=0.4 * style.stroke, zorder=2.2)
    lettering = style.lettering(max(0.66, min(SMALLEST_POINTS / style.size, SMALL)))
    for sign, name in ((1, style.words["positive_short"]), (-1, style.words["negative_short"])):
        place, offset = (0, middle + (0.42 * sign - 0.15) * reach), (-0.3 * style.size, 0)
        axes.annotate(name, place, offset, textcoords="offset points", ha="right", va="center", **lettering)


def _round_up(share: float) -> float:
    """To a round end for an axis, and at most 1."""
    unit = 10 ** math.floor(math.log10(max(share, 1e-6)))
    return min(1.0, next(step * unit for step in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10) if step * unit >= share))
