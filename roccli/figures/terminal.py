"""Figures in characters, for people working over SSH."""

import math
import shutil
from typing import Any

import numpy as np
import plotext

from roccli.engine.reliability import treating_all
from roccli.engine.shapes import Line, thin
from roccli.figures import labels
from roccli.figures.estimates import forest_of
from roccli.figures.kinds import KINDS
from roccli.figures.options import FigureOptions, PlotOptions
from roccli.figures.traces import Chart, chart_of
from roccli.languages import words_for
from roccli.options import flag
from roccli.output.spelling import width as columns_of
from roccli.plain import plain
from roccli.result import Result

MARKERS = "*o+x#%@=&$~^"
TAKEN = ("kind", "bins", "legend", "lang", "digits", "font")  # a font may only have come from the environment
ONLY_FOR_FILES = [name for name in FigureOptions.declared if name not in TAKEN]


def draw_in_terminal(result: Result, options: PlotOptions, coloured: bool) -> str:
    if not options.plot:
        options.warn_of_unused(result.listener, ONLY_FOR_FILES)
        if unused := [flag(name) for name in ONLY_FOR_FILES if options.given.get(name) not in (None, False, ())]:
            result.listener.warn(f"--terminal does not draw {', '.join(unused)}; add --plot FILE")
    options = options.replace(band=None, mark=None, log_fpr=None)
    width = max(30, min(shutil.get_terminal_size().columns, 64))
    charts = [chart_of(result, kind, options) for kind in options.kinds]
    return "\n\n".join(_curves(chart, width, coloured) if chart.traces else _forest(chart, width) for chart in charts)


def _curves(chart: Chart, width: int, coloured: bool) -> str:
    kind, traces, figure = KINDS[chart.kind], chart.traces, plotext.figure
    figure.clear()
    plotext.terminal.limit(False, False)
    figure.plot_size(width, width * 2 // 5)
    figure.theme("simple" if coloured else "colorless")
    top = 1.0
    if chart.kind == "decision":
        top = max(trace.prevalence for trace in traces)
        figure.draw(_signal(treating_all(traces[0].prevalence), width, "."))
    elif chart.kind in ("roc", "gains", "calibration"):
        figure.draw(_signal(Line(*[np.linspace(0, 1, 21)] * 2), width, "."))
    key = []
    for index, trace in enumerate(traces):
        marker = MARKERS[index % len(MARKERS)] if len(traces) > 1 else ""
        figure.draw(_signal(trace.line, width, marker or "braille").lines().density("full"))
        summary = kind.summary and f" ({kind.symbol} = {labels.number(trace.values[kind.summary], chart.options, 4)})"
        key.append(f"{marker:>4} {plain(trace.name or str(trace.identity.get('score', '')))}{summary}")
    words = words_for("en", "figures")
    for axis, word, end in zip("xy", kind.axes, (1.0, top), strict=True):
        figure.ruler(axis).lim(0, end).ticks([end * quarter / 4 for quarter in range(5)])
        figure.label(word.upper() if word in ("fpr", "tpr", "fnr") else words[word].lower()[: width // 3], axis)
    return "\n".join([figure.build().string(colorless=not coloured).rstrip("\n"), *key])


def _signal(line: Line, width: int, marker: str) -> Any:
    x, y = thin(line, 2 * width)
    return plotext.figure.signal(x.tolist(), y.clip(0).tolist(), marker=marker)


def _forest(chart: Chart, width: int) -> str:
    forest = forest_of(chart)
    (low, high), span = forest.span, width // 2
    names = [plain(row.name) for row in forest.estimates]
    widest, lines = max(map(columns_of, names)), [plain(forest.title)] * bool(forest.title)

    def column(value: float) -> int:
        return round((value - low) / (high - low or 1) * span)

    for row, name in zip(forest.estimates, names, strict=True):
        bar = [":" if place == column(forest.null) else " " for place in range(span + 1)]
        if not math.isnan(row.value):
            start, stop = map(column, row.bounds or (row.value, row.value))
            bar[start : stop + 1] = "-" * (stop + 1 - start)
            bar[column(row.value)] = "X" if row.failed else "o"
        lines.append(f"{' ' * (widest - columns_of(name))}{name} {''.join(bar)} {row.text}")
    return "\n".join(lines)
