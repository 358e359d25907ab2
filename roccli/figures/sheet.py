"""A figure's panels, and its bytes in each file format."""

import io
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from roccli.errors import RoccliError
from roccli.figures.curves import Chart, draw_curves
from roccli.figures.cut import draw_cut
from roccli.figures.look import EXTENSIONS, MOST_PIXELS, PANEL_INCHES, Look
from roccli.figures.pen import Pen
from roccli.listener import Listener


class Drawing(NamedTuple):
    """`draw` fills the panels, which come row by row."""

    draw: Callable[[Sequence[Axes], Pen], None]
    rows: int = 1
    columns: int = 1


def chart_drawing(chart: Chart) -> Drawing:
    """One panel of curves or, for traces that have histograms, a row each: the histograms beside the curve."""
    if chart.traces[0].histograms is None:
        return Drawing(lambda panels, pen: draw_curves(panels[0], chart, pen))

    def draw(panels: Sequence[Axes], pen: Pen) -> None:
        names, look = pen.names([trace.name for trace in chart.traces]), pen.look
        for row, (trace, name) in enumerate(zip(chart.traces, names, strict=True)):
            pen.look = look._replace(legends=look.legends[row : row + 1])
            draw_cut(panels[2 * row], trace, name if len(names) > 1 else "", pen)
            draw_curves(panels[2 * row + 1], chart._replace(traces=[trace]), pen)

    return Drawing(draw, len(chart.traces), 2)


def compose(drawing: Drawing, look: Look, listener: Listener, figure: Figure | None = None) -> tuple[list[Axes], Pen]:
    """Draw on a new figure, or on an empty one."""
    width, height = look.size or (PANEL_INCHES * drawing.columns, PANEL_INCHES * drawing.rows)
    figure = figure or Figure()
    # Centimetres in inches can fall a hair short of a whole pixel, which would then be cut off.
    figure.set_size_inches(width + 1e-9, height + 1e-9)
    figure.set_layout_engine("constrained", w_pad=0.07, h_pad=0.07)
    panels = list(figure.subplots(drawing.rows, drawing.columns, squeeze=False).flat)
    return panels, draw_on(panels, drawing, look, listener, min(width / drawing.columns, height / drawing.rows))


def draw_on(
    panels: Sequence[Axes], drawing: Drawing, look: Look, listener: Listener, inches: float | None = None
) -> Pen:
    """`inches` is the side of a panel with its labels. For the caller's own Axes it is judged from their size."""
    if len(panels) != drawing.rows * drawing.columns:
        raise RoccliError(f"this figure needs {drawing.rows * drawing.columns} Axes, not {len(panels)}")
    pen = Pen(look, inches or 1.15 * min(panels[0].bbox.size) / panels[0].figure.dpi, listener)
    drawing.draw(panels, pen)
    pen.finish(*panels)
    return pen


def render_files(drawing: Drawing, paths: Sequence[str], look: Look, listener: Listener) -> dict[str, bytes]:
    with _own_settings(look):
        figure = Figure(dpi=look.dpi)
        _, pen = compose(drawing, look, listener, figure)
        width, height = figure.get_size_inches()
        if width * height * look.dpi**2 > MOST_PIXELS:
            raise RoccliError(f"the figure would have more than {MOST_PIXELS:,} pixels", "Lower --size or --dpi.")
        canvas = FigureCanvasAgg(figure)
        _lay_out(figure)
        return {path: _encode(canvas, EXTENSIONS[os.path.splitext(path)[1].lower()], pen) for path in paths}


@contextmanager
def _own_settings(look: Look) -> Iterator[None]:
    """matplotlib's defaults rather than a matplotlibrc's, so that the same input gives the same bytes."""
    with matplotlib.rc_context():
        matplotlib.rcParams.update({k: v for k, v in matplotlib.rcParamsDefault.items() if k != "backend"})
        matplotlib.rcParams["svg.hashsalt"] = "roccli"
        matplotlib.rcParams["svg.fonttype"] = "none" if look.editable_text else "path"
        matplotlib.rcParams["path.simplify"] = False
        yield


def _lay_out(figure: Figure) -> None:
    """Once, so that every format shows the same figure."""
    engine = figure.get_layout_engine()
    assert engine is not None
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "constrained_layout not applied")
        try:
            # Square panels side by side move when they are placed, and so need a second pass.
            for _ in range(min(len(figure.axes), 2)):
                engine.execute(figure)
        except UserWarning:
            raise RoccliError(
                "the text leaves no room for the plot", "Raise --size, lower --font-size, or shorten the text."
            ) from None
    figure.set_layout_engine(None)


def _encode(canvas: FigureCanvasAgg, kind: str, pen: Pen) -> bytes:
    file, dpi = io.BytesIO(), pen.look.dpi
    if kind in ("svg", "pdf"):
        # Journals prefer Type 42, but matplotlib makes a malformed PDF by embedding PostScript outlines that way.
        matplotlib.rcParams["pdf.fonttype"] = 42 if pen.chain.is_truetype else 3
        canvas.figure.savefig(file, format=kind, metadata={"Date" if kind == "svg" else "CreationDate": None})
        return pen.chain.with_real_names(file.getvalue().decode()).encode() if kind == "svg" else file.getvalue()
    canvas.draw()  # type: ignore[no-untyped-call]
    pixels = canvas.buffer_rgba()  # type: ignore[no-untyped-call]
    # Journals ask for RGB without transparency, and for LZW in a TIFF.
    image = Image.frombuffer("RGBA", pixels.shape[1::-1], pixels, "raw", "RGBA", 0, 1).convert("RGB")
    image.save(file, kind, dpi=(dpi, dpi), **({"compression": "tiff_lzw"} if kind == "tiff" else {"compress_level": 3}))
    return file.getvalue()
