"""The curves that follow from a ranking: ROC, precision-recall, DET, gains and KS."""

import math
from collections.abc import Callable, Sequence
from itertools import compress
from statistics import NormalDist
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import NullFormatter

from roccli.engine.shapes import Line
from roccli.figures.entries import Entry, Wordings, interval_words, title_of, wordings
from roccli.figures.kinds import KINDS
from roccli.figures.style import DATA_LAYER, GREY, MARKERS, SMALL, Style
from roccli.figures.traces import Chart

DET_TICKS = (0.00001, 0.0001, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99)
MOST_DECADES = 7
MOST_MARKED_POINTS = 60
# Unclipped and above the frame, so that a curve along an edge shows in full.
ON_TOP: dict[str, Any] = {"clip_on": False, "zorder": 3, "in_layout": False}


def draw_roc(axes: Axes, chart: Chart, style: Style) -> Wordings:
    frame(axes, chart, style, ("one_minus_specificity", "sensitivity") if chart.result.command == "table" else None)
    left = _log_axis(axes, chart, style) if chart.options.log_fpr else 0
    lines = plot_traces(axes, chart, style, lambda line: Line(line.x.clip(left), line.y))
    chance = np.geomspace(left, 1, 100) if left else [0, 1]
    dots = _mark(axes, chart, style, lines, lambda fpr, tpr, _: (max(fpr, left), tpr))
    axes.plot(chance, chance, **style.reference())
    shaded: dict[str, str] = {}
    for index, (trace, line) in enumerate(zip(chart.traces, lines, strict=True)):
        colour: Any = line.get_color()
        if "trapezoid" in trace.values and len(trace.line.x) <= MOST_MARKED_POINTS:
            line.set(marker=MARKERS[index % len(MARKERS)], markersize=4 * style.stroke)
        if trace.band is not None:
            outline = (np.append(lower, upper[::-1]) for lower, upper in zip(*trace.band, strict=True))
            axes.fill(*outline, color=colour, alpha=0.16, linewidth=0, zorder=DATA_LAYER)
            meaning = style.words["spread"] if "auc_sd" in trace.values else interval_words(chart, "band")
            shaded[meaning] = GREY if meaning in shaded else colour
        if chart.result.context.partial_range:
            _shade_range(axes, trace.line, *chart.result.context.partial_range, colour, style)
    bands = [Entry(Patch(color=colour, alpha=0.16, linewidth=0), meaning) for meaning, colour in shaded.items()]
    return wordings(chart, lines, dots, bands)


def draw_pr(axes: Axes, chart: Chart, style: Style) -> Wordings:
    frame(axes, chart, style)
    lines = plot_traces(axes, chart, style)
    for prevalence, colour in prevalences(chart, lines).items():
        axes.plot([0, 1], [prevalence] * 2, **style.reference(color=colour))

    def place(fpr: float, tpr: float, prevalence: float) -> tuple[float, float]:
        return tpr, prevalence * tpr / (fpr + prevalence * (tpr - fpr) or math.nan)

    return wordings(chart, lines, _mark(axes, chart, style, lines, place))


def draw_det(axes: Axes, chart: Chart, style: Style) -> Wordings:
    """On normal deviate scales, where two Gaussian classes make a straight line."""
    frame(axes, chart, style)
    ticks = [tick for tick in DET_TICKS if tick > min(0.01, *(_least_rate(chart, side) for side in (0, 1))) / 10]
    deviates = _probit(ticks)
    axes.set(xlim=deviates[[0, -1]], ylim=deviates[[0, -1]])
    for axis in (axes.xaxis, axes.yaxis):
        _name_ticks(axis, deviates, ticks, style)
    is_crowded = ticks[0] < 0.001 or style.room < 3.2 * len(ticks) * style.size * SMALL
    axes.tick_params("x", labelrotation=45 if is_crowded else 0)
    lines = plot_traces(axes, chart, style, lambda line: Line(*map(_probit, line)), clip_on=True)
    axes.plot(deviates[[0, -1]], -deviates[[0, -1]], **style.reference())
    dots = _mark(axes, chart, style, lines, lambda fpr, tpr, _: _probit(np.clip([fpr, 1 - tpr], ticks[0], ticks[-1])))
    return wordings(chart, lines, dots)


def draw_gains(axes: Axes, chart: Chart, style: Style) -> Wordings:
    frame(axes, chart, style)
    lines = plot_traces(axes, chart, style)
    axes.plot([0, 1], [0, 1], **style.reference())
    for prevalence, colour in prevalences(chart, lines).items():
        axes.plot([0, prevalence, 1], [0, 1, 1], **style.reference(color=colour, linestyle="dotted"))
    dots = _mark(axes, chart, style, lines, lambda fpr, tpr, prevalence: (fpr + prevalence * (tpr - fpr), tpr))
    perfect = Entry(Line2D([], [], **style.reference(linestyle="dotted")), style.words["perfect"])
    return wordings(chart, lines, dots, [perfect])


def draw_ks(axes: Axes, chart: Chart, style: Style) -> Wordings:
    """TPR less FPR, with its peak. A lone curve has room for both of those rates too."""
    is_lone = len(chart.traces) == 1
    frame(axes, chart, style, ("called", "share") if is_lone else None)
    lines = plot_traces(axes, chart, style)
    if (lowest := min(trace.line.y.min() for trace in chart.traces)) < -0.01:
        axes.set_ylim(bottom=1.1 * lowest)
        style.rate_ticks(axes.yaxis, 1.1 * lowest)
    for trace, line in zip(chart.traces, lines, strict=True):
        x, y = (values[trace.line.y.argmax()] for values in trace.line)
        axes.plot([x, x], [0, y], **style.reference(color=line.get_color()))
        axes.plot([x], [y], "o", color=line.get_color(), markersize=5 * style.stroke, **ON_TOP)
    if not is_lone:
        return wordings(chart, lines)
    called, gap = chart.traces[0].line
    prevalence = chart.traces[0].prevalence
    look: dict[str, Any] = ON_TOP | {"linewidth": 1.2 * style.stroke}
    dashes = "dashdot" if style.options.greyscale else "solid"
    (tpr,) = axes.plot(called, called + (1 - prevalence) * gap, color=style.class_colours()[0], ls=dashes, **look)
    (fpr,) = axes.plot(called, called - prevalence * gap, color=GREY, ls="solid", **look)
    return wordings(chart, lines, others=[Entry(lines[0], style.words["gap"]), Entry(tpr, "TPR"), Entry(fpr, "FPR")])


def frame(axes: Axes, chart: Chart, style: Style, words: tuple[str, str] | None = None) -> None:
    style.frame(axes, title_of(chart), *map(style.rate_label, words or KINDS[chart.kind].axes))
    axes.set(xlim=(0, 1), ylim=(0, 1), box_aspect=1)
    style.rate_ticks(axes.xaxis)
    style.rate_ticks(axes.yaxis)


def plot_traces(
    axes: Axes, chart: Chart, style: Style, moved: Callable[[Line], Line] = Line._make, **changes: Any
) -> list[Line2D]:
    drawn = zip(chart.traces, compress(style.lines(len(chart.drawn)), chart.drawn), strict=True)
    return [axes.plot(*moved(trace.line), **(look | ON_TOP | changes))[0] for trace, look in drawn]


def prevalences(chart: Chart, lines: Sequence[Line2D]) -> dict[float, Any]:
    """Each prevalence, and the colour of its reference line: grey if all curves share it, and else its curve's."""
    found = {round(trace.prevalence, 12): line.get_color() for trace, line in zip(chart.traces, lines, strict=True)}
    return found if len(found) > 1 else dict.fromkeys(found, GREY)


def _mark(
    axes: Axes, chart: Chart, style: Style, lines: Sequence[Line2D], place: Callable[[float, float, float], Any]
) -> list[Artist]:
    """`place` turns a cut-off's FPR and TPR, and the prevalence, into its point."""
    dots: list[Artist] = []
    look: dict[str, Any] = ON_TOP | {"zorder": 4, "markeredgecolor": "white", "markeredgewidth": style.stroke}
    for trace, line in zip(chart.traces, lines, strict=True):
        colour = "black" if len(lines) == 1 else line.get_color()
        for row in trace.cutoffs:
            x, y = place(row["fpr"], row["tpr"], trace.prevalence)
            marker = MARKERS[len(dots) % len(MARKERS)]
            dots += axes.plot(x, y, marker, color=colour, markersize=7 * style.stroke, **look)
    return dots


def _shade_range(axes: Axes, line: Line, axis: str, low: float, high: float, colour: str, style: Style) -> None:
    """The area under the curve, seen through the range."""
    (area,) = axes.fill(np.append(line.x, 1), np.append(line.y, 0), color=colour, alpha=0.2, linewidth=0, zorder=1.6)
    left = max(axes.get_xlim()[0], low if axis == "fpr" else 0)
    box = ((left, 0), max(high - left, 0), 1) if axis == "fpr" else ((left, low), 1 - left, high - low)
    area.set_clip_path(Rectangle(*box, transform=axes.transData))
    for limit in {low, high} - {0, 1}:
        (axes.axvline if axis == "fpr" else axes.axhline)(limit, **style.reference(linestyle="dotted"))


def _least_rate(chart: Chart, side: int) -> float:
    """One case's share of the positives (0) or of the negatives (1), in the largest sample."""
    return 1 / max(trace.ranked.sides[side].cases.max() for trace in chart.traces)


def _log_axis(axes: Axes, chart: Chart, style: Style) -> float:
    """Returns the left edge, which lies below one false positive and stands for none."""
    decades = min(max(math.floor(1 - math.log10(_least_rate(chart, 1)) + 1e-9), 2), MOST_DECADES)
    axes.set(xscale="log", xlim=(10.0**-decades, 1))
    step = math.ceil(decades * (0.62 * decades + 1) * style.size * SMALL / (0.8 * style.room))
    ticks = 10.0 ** -np.arange(decades + 1)
    _name_ticks(axes.xaxis, ticks, [math.nan if index % step else tick for index, tick in enumerate(ticks)], style)
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.tick_params("x", which="minor", width=0.5 * style.stroke, length=2 * style.stroke)
    return 10.0**-decades


def _name_ticks(axis: Axis, places: np.ndarray, rates: Sequence[float], style: Style) -> None:
    shown = (round(rate * (100 if style.percent else 1), 9) for rate in rates)
    axis.set_ticks(places, ["" if math.isnan(x) else np.format_float_positional(x, trim="-") for x in shown])


def _probit(rates: Any) -> np.ndarray:
    # Rates of 0 and 1 are infinitely far away; these stand well outside the axes.
    return np.array([NormalDist().inv_cdf(rate) for rate in np.clip(rates, 1e-15, 1 - 1e-15).tolist()])
