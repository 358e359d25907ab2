"""Where a legend goes: in a corner that no curve crosses, or else beside or below a plot that stays large enough."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Bbox, offset_copy

from roccli.figures.entries import Entry, Wordings
from roccli.figures.style import DATA_LAYER, LINE_SPACING, SMALL, SMALLEST_POINTS, Style, size_of

# In units of the legend's font size.
HANDLE, HANDLE_GAP, COLUMN_GAP, INSET = 1.5, 0.5, 1.0, 0.5
# Each place inside the axes, as a share of the room that is left across and up.
CORNERS = {
    "lower right": (1, 0),
    "upper right": (1, 1),
    "upper left": (0, 1),
    "lower left": (0, 0),
    "center right": (1, 0.5),
}
INSIDE_SCALES = (SMALL, 0.75, 0.66)
OUTSIDE_SCALES = (0.75, 0.66, 0.58, 0.5)
SLACK = 1.02  # letters snap to pixels, so their sizes change a little with the resolution


class Room(NamedTuple):
    """In points."""

    plot: tuple[float, float]  # the axes' size
    beside: tuple[float, float]  # the most that a legend can take there
    below: tuple[float, float]


class Placement(NamedTuple):
    entries: list[Entry]
    place: str  # one of CORNERS, "beside" or "below"
    points: float  # the font's size
    columns: int
    width: float
    height: float


class Legend:
    def __init__(self, axes: Axes, wordings: Wordings, style: Style) -> None:
        self.axes, self.style = axes, style
        self.wordings = [entries for entries in wordings if entries]
        artists: list[Line2D | Patch] = [*axes.lines, *axes.patches]
        self.curves = [_outline(artist, axes) for artist in artists if artist.get_zorder() >= DATA_LAYER]
        self.references = [_outline(line, axes) for line in axes.lines if line.get_zorder() < DATA_LAYER]
        self.handle_length = 1.8 * HANDLE if style.options.greyscale else HANDLE
        self.sizes: dict[tuple[str, float], np.ndarray] = {}

    def choose(self, room: Room) -> Placement | None:
        """The fullest wording that fits anywhere, in the best place for it."""
        return next((placement for entries in self.wordings for placement in self._placements(entries, room)), None)

    def draw(self, placement: Placement | None, offset: tuple[float, float]) -> None:
        """`offset` leads, in points, from the middle of the axes' right or bottom edge to a legend outside."""
        if placement is None:
            if self.wordings:
                self.style.listener.warn("the legend has no room, and is left out; raise --size, or draw fewer curves")
            return
        entries, place = placement.entries, placement.place
        if _letters(entries) != _letters(self.wordings[0]):
            self.style.listener.note("the legend is shortened to fit; raise --size for all of it")
        position: dict[str, Any] = {"loc": place, "borderaxespad": INSET}
        if place not in CORNERS:
            moved = offset_copy(self.axes.transAxes, self.axes.get_figure(root=True), *offset, units="points")
            loc, anchor = ("center left", (1, 0.5)) if place == "beside" else ("upper center", (0.5, 0))
            position = {"loc": loc, "borderaxespad": 0, "bbox_to_anchor": anchor, "bbox_transform": moved}
        title, rows = _split(entries)
        border, row_gap = self._spacing(place, placement.points)
        font = self.style.font(placement.points / self.style.size)
        legend = self.axes.legend(
            [row.handle or Line2D([], [], linestyle="none") for row in rows],
            [row.text for row in rows],
            title=title,
            ncols=placement.columns,
            prop=font,
            title_fontproperties=font,
            borderpad=border,
            handlelength=self.handle_length,
            handletextpad=HANDLE_GAP,
            labelspacing=row_gap,
            columnspacing=COLUMN_GAP,
            frameon=place in CORNERS,
            framealpha=1,
            edgecolor="#cccccc",
            fancybox=False,
            **position,
        )
        for text in (legend.get_title(), *legend.get_texts()):
            text.set(linespacing=LINE_SPACING, parse_math=False, usetex=False)
        legend.get_frame().set_linewidth(0.6 * self.style.stroke)

    def _spacing(self, place: str, points: float) -> tuple[float, float]:
        """The border, and the gap between rows. Outside, where every point is taken from the plot, both are tight."""
        border, pitch = (0.4, 1.42) if place in CORNERS else (0.0, 1.25)
        return border, max(pitch - self._size("0", points)[1], 0)

    def _placements(self, entries: list[Entry], room: Room) -> Iterator[Placement]:
        # A gap in a forest plot is part of a row, and no corner.
        for points in self._font_sizes(INSIDE_SCALES if self.axes.get_box_aspect() == 1 else ()):
            placement = self._sized(entries, "lower right", points, 1, room.plot[0] - 2 * INSET * points)
            moved = (placement._replace(place=corner) for corner in CORNERS)
            clear = [each for each in moved if _is_clear(each, room, self.curves)]
            yield from sorted(clear, key=lambda each: not _is_clear(each, room, self.references))
        for points in self._font_sizes(OUTSIDE_SCALES):
            beside = self._sized(entries, "beside", points, 1, room.below[0])
            below = [self._sized(entries, "below", points, n + 1, room.below[0]) for n in range(min(len(entries), 6))]
            # What is left over is what the plot keeps.
            spare = [(room.below[1] - each.height, each) for each in below if each.width <= room.below[0]]
            spare += [(room.beside[0] - beside.width, beside)] if beside.height <= room.beside[1] else []
            if spare and (best := max(spare, key=lambda pair: pair[0]))[0] >= 0:
                yield best[1]

    def _font_sizes(self, scales: tuple[float, ...]) -> list[float]:
        least = min(SMALLEST_POINTS, SMALL * self.style.size)
        return list(dict.fromkeys(max(scale * self.style.size, least) for scale in scales))

    def _sized(self, entries: list[Entry], place: str, points: float, columns: int, widest: float) -> Placement:
        """Worked out as matplotlib packs a legend, since building each one that might fit would be slow."""
        (border, row_gap), indent = self._spacing(place, points), self.handle_length + HANDLE_GAP
        text_room = widest / points / SLACK - 2 * border - indent
        entries = [
            entry._replace(text=self._wrapped(entry.text, points, text_room)) for entry in _padded(entries, columns)
        ]
        title, rows = _split(entries)
        parts = np.array_split(np.array([self._size(entry.text, points) for entry in rows]), min(columns, len(rows)))
        width = sum(part[:, 0].max() + indent + COLUMN_GAP for part in parts) - COLUMN_GAP
        height = max((part[:, 1] + row_gap).sum() for part in parts) - row_gap
        if title:
            width, height = max(width, self._size(title, points)[0]), height + row_gap + self._size(title, points)[1]
        width, height = SLACK * points * (2 * border + np.array([width, height]))
        return Placement(entries, place, points, columns, width, height)

    def _wrapped(self, text: str, points: float, room: float) -> str:
        text = self.style.wrapped(text, room=math.inf)
        fits = self._size(text, points)[0] <= room
        return text if fits else self.style.wrapped(text, room=max(room, 4) * self.style.size)

    def _size(self, text: str, points: float) -> np.ndarray:
        """In units of the font's size."""
        if (text, points) not in self.sizes:
            probe = Text(text=text, figure=self.axes.figure, **self.style.lettering(points / self.style.size))
            self.sizes[text, points] = size_of(probe) / points
        return self.sizes[text, points]


def _padded(entries: list[Entry], columns: int) -> list[Entry]:
    """Where there is a column for each heading, blank rows bring each heading to the top of its own."""
    starts = [0, *(index for index, entry in enumerate(entries) if index and entry.is_heading), len(entries)]
    parts = [entries[start:stop] for start, stop in pairwise(starts)]
    if len(parts) != columns:
        return entries
    return [entry for part in parts for entry in part + [Entry(None, " ")] * (max(map(len, parts)) - len(part))]


def _split(entries: list[Entry]) -> tuple[str, list[Entry]]:
    """A heading for all the entries is the legend's title."""
    is_title = entries[0].is_heading and not any(entry.is_heading for entry in entries[1:])
    return (entries[0].text, entries[1:]) if is_title else ("", entries)


def _letters(entries: list[Entry]) -> str:
    return "".join("".join(entry.text.split()) for entry in entries)


def _outline(artist: Line2D | Patch, axes: Axes) -> tuple[Path, str]:
    """In the axes' own coordinates, with how it is drawn."""
    path = (artist.get_transform() - axes.transAxes).transform_path(artist.get_path())
    return path, "area" if isinstance(artist, Patch) else "points" if artist.get_linestyle() == "None" else "line"


def _is_clear(placement: Placement, room: Room, obstacles: list[tuple[Path, str]]) -> bool:
    plot = np.array(room.plot)
    size, inset = np.array([placement.width, placement.height]), INSET * placement.points
    spare = plot - size - 2 * inset
    start = inset + spare * CORNERS[placement.place]
    # A curve along the frame passes outside this margin, and any other keeps its width and its markers clear.
    box = Bbox([(start - 0.8 * inset) / plot, (start + size + 0.8 * inset) / plot])
    return bool(spare.min() >= 0) and not any(
        box.count_contains(path.vertices) or (how != "points" and path.intersects_bbox(box, filled=how == "area"))
        for path, how in obstacles
    )
