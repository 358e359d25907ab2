"""Drawing results. Each function here imports its drawing library only when it is called."""

import os
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

    from roccli.engine.projection import Gaussian
    from roccli.figures.options import PlainPlotOptions, PlotOptions
    from roccli.listener import Listener
    from roccli.result import Result


def files(result: "Result", options: "PlotOptions") -> dict[str, bytes]:
    """The content of each --plot file. For the command line only."""
    _prepare_process()
    from roccli.figures.panels import drawing_of
    from roccli.figures.rendering import render_files

    return render_files(drawing_of(result, options), options, result.listener)


def density_files(
    points: Sequence["np.ndarray"],
    gaussians: Sequence["Gaussian"],
    direction: "np.ndarray",
    names: Sequence[str],
    options: "PlainPlotOptions",
    listener: "Listener",
) -> dict[str, bytes]:
    """The figure of `project`. The positives come first, and `points` have a line for each of two features."""
    _prepare_process()
    from roccli.figures.density import draw_density
    from roccli.figures.panels import Drawing, Panel
    from roccli.figures.rendering import render_files

    clouds = list(zip(points, gaussians, strict=True))
    draw = partial(draw_density, clouds=clouds, direction=direction, features=names)
    return render_files(Drawing([Panel(draw)], 1), options, listener)


def terminal_picture(result: "Result", options: "PlotOptions", coloured: bool) -> str:
    from roccli.figures.terminal import draw_in_terminal

    return draw_in_terminal(result, options, coloured)


def _prepare_process() -> None:
    import logging

    # matplotlib's remarks on font caches and settings files are not about the user's figure.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    # Files need no backend, and a notebook's shell names one that may not be installed here.
    os.environ.pop("MPLBACKEND", None)
    # This would hide roccli's own CJK font too.
    os.environ.pop("MPL_IGNORE_SYSTEM_FONTS", None)
