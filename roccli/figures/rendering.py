"""A figure's bytes in each file format."""

import io
import os
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from PIL import Image

from roccli.figures.chain import Chain
from roccli.figures.options import EXTENSIONS, PlainPlotOptions
from roccli.figures.panels import Drawing, compose
from roccli.listener import Listener

SETTINGS = {
    "svg.hashsalt": "roccli",
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "path.simplify": False,
    "text.hinting": "no_hinting",  # so that text is as wide in pixels as in a PDF
}


def render_files(drawing: Drawing, options: PlainPlotOptions, listener: Listener) -> dict[str, bytes]:
    formats = {path: EXTENSIONS[os.path.splitext(path)[1].lower()] for path in options.plot}
    if options.editable_text and "svg" not in formats.values():
        listener.warn("--editable-text has no effect without an SVG file")
    # matplotlib's defaults rather than a matplotlibrc's, so that the same input gives the same bytes.
    with matplotlib.style.context(["default", SETTINGS, {"svg.fonttype": "none" if options.editable_text else "path"}]):
        figure, style = compose(drawing, options, listener, options.dpi)
        # A PDF comes last, because it changes the figure's fonts.
        wanted = sorted(set(formats.values()), key=lambda name: name == "pdf")
        encoded = {name: _encode(figure, name, style.chain) for name in wanted}
    return {path: encoded[name] for path, name in formats.items()}


def _encode(figure: Figure, name: str, chain: Chain) -> bytes:
    file = io.BytesIO()
    if name == "pdf":
        chain.make_embeddable(figure.axes)
        figure.savefig(file, format=name, metadata={"CreationDate": None})
    elif name == "svg":
        figure.savefig(file, format=name, metadata={"Date": None})
        return chain.with_real_names(file.getvalue().decode()).encode()
    else:
        canvas: Any = figure.canvas
        canvas.draw()
        pixels = canvas.buffer_rgba()
        # Journals ask for RGB without transparency, and for LZW in a TIFF.
        image = Image.frombuffer("RGBA", pixels.shape[1::-1], pixels, "raw", "RGBA", 0, 1).convert("RGB")
        compression = {"compression": "tiff_lzw"} if name == "tiff" else {"compress_level": 3}
        image.save(file, name, dpi=(figure.dpi,) * 2, **compression)
    return file.getvalue()
