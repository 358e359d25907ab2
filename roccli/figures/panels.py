"""Which panels a result's figure has, and drawing them on a figure of ours or on the caller's Axes."""

import math
import pkgutil
from collections.abc import Callable, Sequence
from functools import partial
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from roccli.errors import RoccliError
from roccli.figures import layout
from roccli.figures.entries import Wordings
from roccli.figures.estimates import MOST_ROWS
from roccli.figures.kinds import KINDS
from roccli.figures.legends import Legend
from roccli.figures.options import PANEL_INCHES, FigureOptions, LookOptions
from roccli.figures.style import Style, size_of
from roccli.figures.traces import Chart, chart_of
from roccli.listener import Listener
from roccli.result import Result

MOST_PIXELS = 150_000_000
LETTER_SCALE = 1.4
FOREST_INCHES, FOREST_ROW_INCHES = 1.4, 0.22


class Panel(NamedTuple):
    draw: Callable[..., Wordings]  # of the Axes, and of `style=`
    is_main: bool = True  # whether it takes the user's title and labels


class Drawing(NamedTuple):
    panels: Sequence[Panel]
    columns: int | None = None  # None for lettered panels, which are set out to suit the size
    height: float | None = None  # of a panel by default, in inches, where it is not square


def drawing_of(result: Result, options: FigureOptions, axes_given: int | None = None) -> Drawing:
    """A panel for each kind. By default `threshold` has a row for each cut-off: the histograms, and the curve."""
    has_histograms = result.command == "threshold" and not options.kind and axes_given != 1
    options.warn_of_unused(result.listener, ["bins"] * has_histograms)
    charts = [chart_of(result, kind, options) for kind in options.kinds]
    if has_histograms:
        cuts = [trace._replace(cutoffs=[cutoff]) for trace in charts[0].traces for cutoff in trace.cutoffs]
        lone = [charts[0]._replace(traces=[trace], drawn=[True]) for trace in cuts]
        rows = [(_panel(chart, False, "histograms:draw_histograms"), _panel(chart)) for chart in lone]
        return Drawing([panel for row in rows for panel in row], 2)
    if len(charts) > 1:
        return Drawing([_panel(chart, chart is charts[0]) for chart in charts])
    height = FOREST_INCHES + FOREST_ROW_INCHES * min(len(result), MOST_ROWS) if charts[0].kind == "forest" else None
    return Drawing([_panel(charts[0])], 1, height)


def compose(drawing: Drawing, options: LookOptions, listener: Listener, dpi: int | None = None) -> tuple[Figure, Style]:
    count, is_lettered = len(drawing.panels), drawing.columns is None
    columns = drawing.columns or _columns(count, options.inches)
    rows = math.ceil(count / columns)
    width, height = options.inches or (PANEL_INCHES * columns, (drawing.height or PANEL_INCHES) * rows)
    if dpi and width * height * dpi**2 > MOST_PIXELS:
        raise RoccliError(f"the figure would have more than {MOST_PIXELS:,} pixels", "Lower --size or --dpi.")
    # Centimetres in inches can fall a hair short of a whole pixel, which would then be cut off.
    figure = Figure((width + 1e-9, height + 1e-9), dpi)
    figure.set_layout_engine("none")
    FigureCanvasAgg(figure)
    style = Style(options, min(width / columns, PANEL_INCHES if drawing.height else height / rows), listener)
    top = 72 * height
    if is_lettered and options.title:
        title = style.wrapped(options.title, 1.15, 72 * width - 2 * layout.EDGE)
        text = figure.text(0.5, 1 - layout.EDGE / top, title, ha="center", va="top", **style.lettering(1.15))
        top -= layout.EDGE + size_of(text)[1]
    across, down = 72 * width / columns, top / rows
    cells = [
        Bbox.from_bounds(n % columns * across, top - (n // columns + 1) * down, across, down) for n in range(count)
    ]
    panels = [figure.add_axes((0, 0, 1, 1)) for _ in cells]
    for axes, cell, letter in zip(panels, cells, ascii_uppercase if is_lettered else [""] * count, strict=False):
        layout.start_in(axes, cell, style)
        if letter:
            corner = (cell.x0 + layout.EDGE) / 72 / width, (cell.y1 - layout.EDGE) / 72 / height
            figure.text(*corner, letter, va="top", **style.lettering(LETTER_SCALE))
    legends = _draw(panels, drawing, style, None if is_lettered and options.title else options.title)
    layout.arrange(legends, cells, style, 1.3 * LETTER_SCALE * style.size * is_lettered)
    return figure, style


def on_axes(result: Result, options: FigureOptions, ax: Axes | Sequence[Axes] | None) -> Axes:
    """Draw on the caller's Axes, or on a new figure. Returns the last panel."""
    if ax is None:
        return compose(drawing_of(result, options), options, result.listener)[0].axes[-1]
    panels: list[Axes] = list(np.ravel(np.array(ax, dtype=object)))
    drawing = drawing_of(result, options, len(panels))
    if len(panels) != len(drawing.panels):
        raise RoccliError(f"this figure needs {len(drawing.panels)} Axes, not {len(panels)}")
    style = Style(options, 1.15 * min(panels[0].bbox.size) / panels[0].figure.dpi, result.listener)
    for legend in _draw(panels, drawing, style, options.title):
        layout.add_legend(legend)
    return panels[-1]


def _panel(chart: Chart, is_main: bool = True, drawing: str = "") -> Panel:
    draw = pkgutil.resolve_name(f"roccli.figures.{drawing or KINDS[chart.kind].drawing}")
    return Panel(partial(draw, chart=chart), is_main)


def _columns(count: int, size: tuple[float, float] | None) -> int:
    """As many as make the panels largest."""
    if size is None:
        return 2 if count == 4 else min(count, 3)
    return max(range(1, count + 1), key=lambda n: min(size[0] / n, size[1] / math.ceil(count / n)))


def _draw(panels: Sequence[Axes], drawing: Drawing, style: Style, title: str | None) -> list[Legend]:
    options, legends = style.options, []
    for axes, panel in zip(panels, drawing.panels, strict=True):
        legends.append(Legend(axes, panel.draw(axes, style=style), style))
        if panel.is_main:
            style.label(axes, title, options.xlabel, options.ylabel)
        elif title == "" and drawing.columns is None:
            style.label(axes, "", None, None)
    texts = [entry.text for legend in legends for entries in legend.wordings for entry in entries]
    style.chain.settle(panels, texts, style.listener)
    return legends
