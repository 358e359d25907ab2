"""Placing panels and their legends in a figure. Lengths are in points."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from roccli.errors import RoccliError
from roccli.figures.legends import CORNERS, Legend, Placement, Room
from roccli.figures.style import Style, size_of

LEAST_SHARE = 0.6  # of its panel's side, that a legend leaves to the plot
EDGE = 4.0
GAP = 0.3  # between a plot and its legend, in units of the font's size


def arrange(legends: Sequence[Legend], cells: Sequence[Bbox], style: Style, headroom: float = 0) -> None:
    """Give each legend's Axes its place in a cell. Square plots share their size and margins, and so line up."""
    inner = np.array(cells[0].size) - 2 * EDGE
    margins = np.array([_margins(legend.axes) for legend in legends])
    margins[:, 3] = np.maximum(margins[:, 3], headroom)
    is_square = np.array([legend.axes.get_box_aspect() == 1 for legend in legends])
    margins[is_square] = margins[is_square].max(axis=0, initial=0)
    free = inner - margins[:, :2] - margins[:, 2:]
    if free.min() < 2 * style.size:
        remedy = "Raise --size, lower --font-size, or shorten the text."
        raise RoccliError("the text leaves no room for the plot", remedy)
    gap, (cell_width, cell_height) = GAP * style.size, inner

    def choose(index: int, plot: np.ndarray) -> Placement | None:
        least = np.full(2, LEAST_SHARE * min(cells[0].size) + 0.01) if is_square[index] else free[index] / 2
        across, down = free[index] - np.minimum(least, plot) - gap
        beside = across, min(least[1] + 2 * style.size, cell_height)
        return legends[index].choose(Room(tuple(plot), beside, (cell_width, down)))

    # A legend outside shrinks every square plot, which may push another legend out of its corner.
    plots, before = _shared(free, is_square), None
    while before is None or (plots < before).any():
        chosen = [choose(index, plot) for index, plot in enumerate(plots)]
        taken = np.array([_taken(placement, gap) for placement in chosen])
        plots, before = np.minimum(plots, _shared(free - taken, is_square)), plots
    taken[is_square, 1] = taken[is_square, 1].max(initial=0)
    starts = EDGE + margins[:, :2] + (free - plots - taken) / 2 + taken * (0, 1)
    for legend, placement, cell, start, plot, margin in zip(
        legends, chosen, cells, starts, plots, margins, strict=True
    ):
        _move(legend.axes, Bbox.from_bounds(*cell.p0 + start, *plot))
        middle = start[0] + plot[0] / 2
        for text in (legend.axes.title, legend.axes.xaxis.label):
            text.set_x(0.5 + _shift(middle, size_of(text)[0], cell.width) / plot[0])
        is_below = placement is not None and placement.place == "below"
        shift = _shift(middle, placement.width, cell.width) if placement else 0
        legend.draw(placement, (shift, -margin[1] - gap) if is_below else (margin[2] + gap, 0))


def add_legend(legend: Legend) -> None:
    """For Axes that their owner places: a legend that fits no corner goes below."""
    axes, gap = legend.axes, GAP * legend.style.size
    width, height = size_of(axes)
    bottom = _margins(axes)[1]
    side = (min(width, height),) * 2 if axes.get_box_aspect() == 1 else (width, height)
    legend.draw(legend.choose(Room(side, (0, 0), (1.15 * width, height / 2))), (0, -bottom - gap))


def start_in(axes: Axes, cell: Bbox, style: Style) -> None:
    """Near its final size, at which it gets the same ticks."""
    _move(axes, cell.padded(-min(2.3 * style.size, min(cell.size) / 4)))


def _move(axes: Axes, box: Bbox) -> None:
    axes.set_position(Bbox(box.get_points() * axes.figure.dpi / 72 / axes.figure.bbox.size))


def _margins(axes: Axes) -> np.ndarray:
    """How far the text reaches to the left of the plot, below it, to its right and above it."""
    outer = axes.get_tightbbox(bbox_extra_artists=list(axes.texts), for_layout_only=True)
    assert outer is not None
    return np.abs(np.subtract(outer.extents, axes.get_window_extent().extents)) * 72 / axes.figure.dpi


def _shared(sizes: np.ndarray, is_square: np.ndarray) -> np.ndarray:
    return np.where(is_square[:, None], sizes[is_square].min(initial=np.inf), sizes)


def _taken(placement: Placement | None, gap: float) -> tuple[float, float]:
    if placement is None or placement.place in CORNERS:
        return 0, 0
    return (placement.width + gap, 0) if placement.place == "beside" else (0, placement.height + gap)


def _shift(middle: float, width: float, cell_width: float) -> float:
    """How far something that is centred on the plot must move to stay in the cell."""
    return min(max(middle, EDGE + width / 2), cell_width - EDGE - width / 2) - middle
