"""ROC, precision-recall, DET and calibration curves."""

import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import FixedFormatter, FixedLocator

from roccli.engine.measures import Range
from roccli.engine.shapes import KINDS, Band, Line, Trace
from roccli.figures.pen import SMALL, Pen

AXES = {
    "roc": ("fpr", "tpr"),
    "pr": ("recall", "precision"),
    "det": ("fpr", "fnr"),
    "calibration": ("predicted", "observed"),
}
SYMBOLS = {"auc": "AUC", "ap": "AP", "eer": "EER", "brier": "Brier"}
MOST_TALL_ENTRIES = 4
DET_TICKS = (0.00001, 0.0001, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99)


class Chart(NamedTuple):
    traces: Sequence[Trace]
    kind: str = "roc"
    level: float = 0.95
    range: Range | None = None


def draw_curves(axes: Axes, chart: Chart, pen: Pen) -> None:
    traces, kind, is_lone = chart.traces, chart.kind, len(chart.traces) == 1
    entries: list[tuple[Artist, str]] = []
    for index, (trace, name) in enumerate(zip(traces, pen.names([trace.name for trace in traces]), strict=True)):
        style = pen.line_style(index)
        line = Line(*map(_probit, trace.line)) if kind == "det" else trace.line
        if kind == "calibration" or ("trapezoid" in trace.values and len(line.x) <= 60):
            style |= {"marker": "osD^v"[index % 5], "markersize": 4 * pen.stroke}
        # Unclipped and above the frame, so that a curve along an edge shows in full.
        (handle,) = axes.plot(*line, clip_on=kind == "det", zorder=3, in_layout=False, **style)
        details = _details(trace.values, chart, pen)
        if not is_lone:
            # A tall legend fits the empty corner; a wide one would cover the curves' feet.
            joint = "\n" if len(traces) <= MOST_TALL_ENTRIES else ", "
            entries.append((handle, joint.join([f"{name} ({_summary(trace.values, kind)})", *details])))
        elif pen.look.legends or details:
            entries.append((handle, "\n".join([name] * bool(pen.look.legends) + details)))
        if trace.band is not None:
            shade = _shade_band(axes, trace.band, style["color"])
            if is_lone and "auc_sd" in trace.values:
                entries += [(handle, pen.words["mean"])] * (not entries) + [(shade, pen.words["spread"])]
        if chart.range is not None and kind == "roc":
            _shade_range(axes, line, chart.range, style["color"], pen)
        if "threshold" in trace.values:
            entries.append(_mark_point(axes, trace.values, index, is_lone, pen))

    title = f"{pen.words[kind]} ({_summary(traces[0].values, kind)})" if is_lone else pen.words[kind]
    pen.frame(axes, title, *map(pen.rate_label, AXES[kind]))
    if kind == "det":
        _det_axes(axes, traces, pen)
    elif kind == "pr":
        pen.unit_square(axes)
        for prevalence in sorted({trace.values["prevalence"] for trace in traces}):
            axes.plot([0, 1], [prevalence] * 2, **pen.reference_style())
    else:
        pen.unit_square(axes)
        axes.plot([0, 1], [0, 1], **pen.reference_style())
    if entries:
        corner_is_clear = kind == "roc" and all(trace.values["auc"] > 0.5 for trace in traces)
        pen.legend(axes, entries, "lower right" if corner_is_clear else "best")


def _summary(values: Mapping[str, float], kind: str) -> str:
    measure = KINDS[kind]
    spread = f" ± {values['auc_sd']:.4f}" if "auc_sd" in values else ""
    return f"{SYMBOLS[measure]} = {values[measure]:.4f}{spread}"


def _details(values: Mapping[str, float], chart: Chart, pen: Pen) -> list[str]:
    prefix = "" if chart.kind == "roc" else f"{KINDS[chart.kind]}_"
    details = [pen.words["all_groups"]] if "pooled" in values else []
    if math.isfinite(values.get(f"{prefix}ci_high", math.nan)):
        heading = pen.words["interval"].format(level=f"{100 * chart.level:g}")
        details.append(f"{heading} {values[f'{prefix}ci_low']:.4f}–{values[f'{prefix}ci_high']:.4f}")
    if "pauc" in values and chart.kind == "roc":
        details.append(f"pAUC = {values['pauc']:.4f}")
    if "trapezoid" in values:
        details.append(f"{pen.words['trapezoid']} = {values['trapezoid']:.4f}")
    return details


def _mark_point(axes: Axes, values: Mapping[str, float], index: int, is_lone: bool, pen: Pen) -> tuple[Artist, str]:
    fpr, tpr = values["fpr"], values["tpr"]
    style: dict[str, Any] = {"markersize": 7 * pen.stroke, "markeredgecolor": "white", "markeredgewidth": pen.stroke}
    colour = "black" if is_lone else pen.line_style(index)["color"]
    (dot,) = axes.plot(
        [fpr], [tpr], "osD^v"[index % 5], color=colour, clip_on=False, zorder=6, in_layout=False, **style
    )
    rates = [
        f"{pen.words[word]} {format(rate, '.1%' if pen.look.percent else '.3f')}"
        for word, rate in (("sensitivity", tpr), ("specificity", 1 - fpr))
    ]
    return dot, ("\n" if is_lone else ", ").join([threshold_label(values["threshold"], pen), *rates])


def threshold_label(threshold: float, pen: Pen) -> str:
    spelled = (
        pen.words["undefined"] if math.isnan(threshold) else f"{threshold:.4g}".replace("-", "−").replace("inf", "∞")
    )
    return f"{pen.words['threshold']} {spelled}"


def _shade_band(axes: Axes, band: Band, colour: str) -> Artist:
    outline = (np.append(lower, upper[::-1]) for lower, upper in zip(band.lower, band.upper, strict=True))
    return axes.fill(*outline, color=colour, alpha=0.16, linewidth=0, zorder=1.6)[0]


def _shade_range(axes: Axes, line: Line, limits: Range, colour: str, pen: Pen) -> None:
    """The area under the curve, seen through the range."""
    (area,) = axes.fill(np.append(line.x, 1), np.append(line.y, 0), color=colour, alpha=0.2, linewidth=0, zorder=1.6)
    width = limits.high - limits.low
    box = ((limits.low, 0), width, 1) if limits.axis == "fpr" else ((0, limits.low), 1, width)
    area.set_clip_path(Rectangle(*box, transform=axes.transData))
    dotted: dict[str, Any] = pen.reference_style() | {"linestyle": "dotted"}
    for limit in {limits.low, limits.high} - {0, 1}:
        (axes.axvline if limits.axis == "fpr" else axes.axhline)(limit, **dotted)


def _det_axes(axes: Axes, traces: Sequence[Trace], pen: Pen) -> None:
    """Normal deviate scales, on which two Gaussian classes make a straight line."""
    inner = [
        rates[(x > 0) & (y > 0) & (x < 1) & (y < 1)] for x, y in (trace.line for trace in traces) for rates in (x, y)
    ]
    least = min([0.01, *(rates.min() for rates in inner if len(rates))])
    ticks = [tick for tick in DET_TICKS if tick > least / 10]
    deviates = _probit(np.array(ticks))
    axes.plot(deviates[[0, -1]], -deviates[[0, -1]], **pen.reference_style())
    axes.set(xlim=deviates[[0, -1]], ylim=deviates[[0, -1]], aspect="equal")
    labels = [
        np.format_float_positional(round(100 * tick, 9) if pen.look.percent else tick, trim="-") for tick in ticks
    ]
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(FixedLocator(deviates.tolist()))
        axis.set_major_formatter(FixedFormatter(labels))
    is_crowded = ticks[0] < 0.001 or pen.room < 3.2 * len(ticks) * pen.size * SMALL
    axes.tick_params("x", labelrotation=45 if is_crowded else 0)


def _probit(rates: np.ndarray) -> np.ndarray:
    # Rates of 0 and 1 are infinitely far away; these stand well outside the axes.
    return np.array([NormalDist().inv_cdf(rate) for rate in rates.clip(1e-15, 1 - 1e-15).tolist()])
