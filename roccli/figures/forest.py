"""The forest plot: a line for each row, with its name on the left and its numbers on the right."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from roccli.figures import labels
from roccli.figures.entries import Entry, Wordings, interval_words
from roccli.figures.estimates import MOST_ROWS, Forest, forest_of
from roccli.figures.style import SMALL, SMALLEST_POINTS, Style, size_of
from roccli.figures.traces import Chart
from roccli.output.people import limits_on
from roccli.plain import visible

ROW_HEIGHT = 1.3  # the least, in units of the font's size


def draw_forest(axes: Axes, chart: Chart, style: Style) -> Wordings:
    width, height = size_of(axes)
    height -= 2 * style.size * bool(chart.result.verdicts)
    smallest = min(SMALLEST_POINTS, SMALL * style.size)
    forest = forest_of(chart, min(max(int(height / smallest / ROW_HEIGHT), 1), MOST_ROWS))
    rows = forest.estimates
    points = max(min(0.8 * style.size, height / len(rows) / ROW_HEIGHT, width / 26), smallest)
    lettering = style.lettering(points / style.size)
    symbol = "ΔAUC" if forest.field == "diff" else "AUC"
    interval = f" ({interval_words(chart)})" * any(row.bounds for row in rows)
    style.frame(axes, forest.title, symbol + interval, "")
    axes.set(ylim=(len(rows) - 0.4, -0.6), yticks=[])
    axes.spines[["left", "top", "right"]].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(5 if width > 24 * style.size else 3, steps=[1, 2, 5, 10]))

    usual = style.colours(1)[0] if chart.options.kind == ("forest",) else style.class_colours()[1]
    warning = style.class_colours()[0]
    names = _fitted([visible(row.name) for row in rows], 0.45 * width, points / style.size, style)
    dot: dict[str, Any] = {"linestyle": "none", "markeredgewidth": 0, "clip_on": False, "in_layout": False, "zorder": 3}
    for place, (row, name) in enumerate(zip(rows, names, strict=True)):
        colour, marker = (warning, "X") if row.failed else (usual, "D" if row.is_summary else "s")
        if row.bounds:
            axes.plot(row.bounds, [place] * 2, color=colour, linewidth=1.4 * style.stroke, solid_capstyle="butt")
        axes.plot(row.value, place, marker, color=colour, markersize=points * (0.85 if row.failed else 0.6), **dot)
        for text, side, align in ((name, 0, "right"), (row.text, 1, "left")):
            axes.annotate(
                text,
                (side, place),
                ((side - 0.5) * points, 0),
                xycoords=("axes fraction", "data"),
                textcoords="offset points",
                ha=align,
                va="center_baseline",
                color=warning if row.failed else "black",
                **lettering,
            )
    entries = _draw_references(axes, chart, forest, style, warning)
    if any(row.failed for row in rows):
        failure = Line2D([], [], marker="X", color=warning, markersize=0.85 * points, **dot)
        entries.insert(0, Entry(failure, style.words["fails_gate"]))
    return [entries]


def _fitted(names: list[str], room: float, scale: float, style: Style) -> list[str]:
    """Shortened until the widest fits."""
    for most in (60, 40, 30, 24, 19, 15, 12, 9):
        short = labels.shortened(names, most)
        if all(style.width(name, scale) <= room for name in short):
            break
    return short


def _draw_references(axes: Axes, chart: Chart, forest: Forest, style: Style, warning: str) -> list[Entry]:
    """The line of no difference or of chance, and the limits of gates on what is drawn."""
    limits = limits_on(chart.result, forest.field)
    marks = [*forest.span, *limits]
    margin = max(0.06 * (max(marks) - min(marks)), 0.002)
    axes.set_xlim(min(marks) - margin, min(max(marks) + margin, 1.01))
    axes.axvline(forest.null, **style.reference())
    look = style.reference(color=warning, linestyle="dotted", linewidth=1.2 * style.stroke)
    lines = [axes.axvline(limit, **look) for limit in limits]
    return [Entry(line, style.words["gate_limit"]) for line in lines[:1]]
