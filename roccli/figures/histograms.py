"""Both classes' histograms, cut by a threshold."""

import math
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from roccli import arrow
from roccli.engine import points, score_bins
from roccli.figures.entries import Wordings, cutoff_of
from roccli.figures.style import SMALL, Style
from roccli.figures.traces import Chart
from roccli.output.spelling import spell

BINS = 40


class Bars(NamedTuple):
    """In the units of the axis."""

    edges: np.ndarray
    shares: np.ndarray  # of the positives, and of the negatives
    cut: float
    remark: str  # on the axis's label


def draw_histograms(axes: Axes, chart: Chart, style: Style) -> Wordings:
    """Positives stand above the axis and negatives hang below, so that the four regions do not overlap."""
    (trace,), words = chart.traces, style.words
    values, lower = trace.cutoffs[0], trace.ranked.lower
    edges, shares, cut, remark = _grades(axes, chart, style) or _bins(axes, chart, style)
    reach = 1.45 * shares.max()

    classes = zip((1, -1), shares * [[1], [-1]], style.class_colours(), (("tp", "fn"), ("fp", "tn")), strict=True)
    for sign, heights, colour, regions in classes:
        for region, on_right in zip(regions, (not lower, lower), strict=True):
            part = edges.clip(cut, None) if on_right else edges.clip(None, cut)
            alpha, hatch = (0.15, "////") if region.startswith("f") else (0.7, None)
            axes.stairs(heights, part, fill=True, linewidth=0, facecolor=(colour, alpha), edgecolor=colour, hatch=hatch)
            axes.text(
                0.98 if on_right else 0.02,
                0.5 + 0.48 * sign,
                f"{region.upper()} = {spell(region, values[region], 1)}",
                transform=axes.transAxes,
                ha="right" if on_right else "left",
                va="top" if sign > 0 else "bottom",
                bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "pad": 1},
                zorder=5,
                **style.lettering(SMALL),
            )
        axes.stairs(heights, edges, color=colour, linewidth=style.stroke)
    axes.axhline(0, color="black", linewidth=0.8 * style.stroke)
    axes.axvline(cut, color="black", linestyle=(0, (4, 2.5)), linewidth=1.3 * style.stroke, zorder=4)

    cutoff = f"{words['threshold']} {cutoff_of(chart, trace, values)}"
    title = f"{trace.name or words['distributions']} ({cutoff})"
    sides = f"← {words['negative']}      {words['positive']} →"
    style.frame(axes, title, words["score"] + remark, f"{style.rate_label('share')}\n{sides}")
    axes.set(ylim=(-reach, reach), box_aspect=1)
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], symmetric=True))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{round(abs(y), 9) * (100 if style.percent else 1):g}"))
    return []


def _grades(axes: Axes, chart: Chart, style: Style) -> Bars | None:
    """A bar for each value, where there are few or they are levels. The cut falls between two bars."""
    (trace,) = chart.traces
    ranked, row = trace.ranked, trace.cutoffs[0]
    found = points.landmarks(ranked, 2 * score_bins.MOST_GRADES + 2, np.empty(0))
    count = len(found.tp) - 1
    if count > score_bins.MOST_GRADES or (chart.options.bins and not trace.words):
        return None
    rising = slice(None, None, 1 if ranked.lower else -1)
    scores = arrow.as_written(found.thresholds[1:][rising], ranked.precision)
    shares = np.diff(score_bins.shares_called(ranked, found))[:, rising]
    called = np.sum(scores <= row["threshold"] if ranked.lower else scores >= row["threshold"])
    names = [style.wrapped(trace.words.get(score, f"{score:.4g}".replace("-", "−"))) for score in scores.tolist()]
    axes.set_xlim(-0.7, count - 0.3)
    axes.set_xticks(range(count), names, parse_math=False)
    if count * max(style.width(name, SMALL) for name in names) > 0.7 * style.room:
        axes.tick_params("x", labelrotation=90)
    cut = (called if ranked.lower else count - called) - 0.5
    return Bars(np.arange(count + 1) - 0.5, shares, cut, "")


def _bins(axes: Axes, chart: Chart, style: Style) -> Bars:
    (trace,) = chart.traces
    edges, is_log = score_bins.exact_edges(trace.ranked, chart.options.bins or BINS)
    shares = score_bins.shares_between(trace.ranked, edges)
    # matplotlib's arithmetic overflows near the ends of the floats.
    power = math.floor(math.log10(np.abs(edges).max()))
    unit = 10.0 ** max(power, -300) if abs(power) > 100 else 1.0
    edges, threshold = edges / unit, trace.cutoffs[0]["threshold"] / unit
    axes.set_xscale("log" if is_log else "linear")
    scale = axes.xaxis.get_transform()
    first, last = scale.transform(edges[[0, -1]])
    left, low, high, right = scale.inverted().transform(first + (last - first) * np.array([-0.04, -0.02, 1.02, 1.04]))
    axes.set_xlim(left, right)
    if is_log:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if last - first < 2.5 else (1,), numticks=6))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda score, _: f"{score:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5))
    beyond_all = low if trace.ranked.lower else high
    cut = beyond_all if math.isnan(threshold) else min(max(threshold, low), high)
    remark = f" (× {unit:.0e})" * (unit != 1) + f" ({style.words['log_scale']})" * is_log
    return Bars(edges, shares, cut, remark)
