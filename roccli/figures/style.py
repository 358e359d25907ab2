"""What all figures share: lettering, colours and axes. It is set on the artist, never in matplotlib's settings."""

import re
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import is_color_like
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator

from roccli.errors import RoccliError, plural, quoted
from roccli.figures.chain import Chain
from roccli.figures.options import FigureOptions, LookOptions
from roccli.languages import words_for
from roccli.listener import Listener
from roccli.plain import visible

# Okabe and Ito's palette without its yellow, and five more that stay apart from it without red or green cones.
COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00", "#56B4E9"),
    *("#3344DD", "#661100", "#DDCC77", "#004949", "#332288"),
)
GREYS = ("#000000", "#808080")
DASHES = ((), (4, 1.2), (1, 1), (6, 1.2, 1, 1.2), (2.2, 2.2), (9, 1.5), (4, 1, 1, 1, 1, 1))
MARKERS = "osD^vPX<>ph*"
GREY = "#6b6b6b"
SMALL = 0.85
LINE_SPACING = 1.25  # CJK characters fill their whole height, so their own spacing lets lines touch
SMALLEST_POINTS = 6
DATA_LAYER = 2  # a legend never covers what is drawn at this zorder or above


def size_of(artist: Artist) -> np.ndarray:
    """Its width and height, in points."""
    return np.array(artist.get_window_extent().size) * 72 / artist.figure.dpi


class Style:
    """`inches` is the side of one panel, to which the default lettering and the lines are scaled."""

    def __init__(self, options: LookOptions, inches: float, listener: Listener) -> None:
        self.options, self.listener = options, listener
        self.percent = isinstance(options, FigureOptions) and options.percent
        self.words = words_for(options.lang, "figures")
        self.chain = Chain(options.font, self.words["cjk_face"], prefer_cjk=not self.words["fpr"].isascii())
        self.size = options.font_size or max(7.0, round(2 * (1.2 + 2.15 * inches)) / 2)
        self.stroke = min(max(inches / 5, 0.7), 2.5)
        # Roughly what is left of a panel once its ticks and labels have their room.
        self.room = max(inches * 72 - 4.6 * self.size, 3 * self.size)

    def font(self, scale: float = 1.0) -> FontProperties:
        return FontProperties(family=self.chain.families, style="normal", weight="normal", size=self.size * scale)

    def lettering(self, scale: float = 1.0) -> dict[str, Any]:
        return {"fontproperties": self.font(scale), "linespacing": LINE_SPACING, "parse_math": False, "usetex": False}

    def colours(self, count: int) -> list[str]:
        given = [colour.strip() for colours in self.options.color for colour in colours.split(",")]
        for colour in given:
            if not is_color_like(colour):
                raise RoccliError(f"--color {quoted(colour)} is not a colour", "Give a name, or a code like '#0072B2'.")
        if given and len(given) != count:
            problem = f"--color gives {plural(len(given), 'colour')}, for {plural(count, 'curve')}"
            raise RoccliError(problem, "Give one for each curve.")
        palette = GREYS if self.options.greyscale else COLOURS
        return given or [palette[index % len(palette)] for index in range(count)]

    def class_colours(self) -> tuple[str, str]:
        """Of the positives and the negatives."""
        return (GREYS[0], GREY) if self.options.greyscale else (COLOURS[1], COLOURS[0])

    def lines(self, count: int) -> list[dict[str, Any]]:
        """Dashes break a stepped curve into fragments, so they come only where colours run out."""
        width = self.stroke * (1.8 if count <= 2 else 1.5 if count <= 6 else 1.2)
        patterns = [
            DASHES[index // (1 if self.options.greyscale else len(COLOURS)) % len(DASHES)] for index in range(count)
        ]
        return [
            {"color": colour, "linestyle": (0, pattern) if pattern else "solid", "linewidth": width, "snap": False}
            for colour, pattern in zip(self.colours(count), patterns, strict=True)
        ]

    def reference(self, **changes: Any) -> dict[str, Any]:
        return {"color": GREY, "linestyle": (0, (5, 4)), "linewidth": 0.9 * self.stroke, "zorder": 1.8} | changes

    def frame(self, axes: Axes, title: str, xlabel: str, ylabel: str) -> None:
        self.label(axes, title, xlabel, ylabel)
        axes.tick_params(
            labelsize=self.size * SMALL,
            labelfontfamily=self.chain.families,
            width=0.8 * self.stroke,
            length=3.5 * self.stroke,
            pad=0.3 * self.size,
        )
        for axis in (axes.xaxis, axes.yaxis):
            axis.get_offset_text().set_fontproperties(self.font(SMALL))
        axes.grid(True, color="#e4e4e4", linewidth=0.6 * self.stroke)
        axes.grid(not self.options.no_grid)
        axes.set_axisbelow(True)
        for spine in axes.spines.values():
            spine.set_linewidth(0.8 * self.stroke)

    def label(self, axes: Axes, title: str | None, xlabel: str | None, ylabel: str | None) -> None:
        """None leaves a label as it is."""
        if title is not None:
            # Given its height, matplotlib does not measure the axes again each time that it draws the title.
            axes.set_title(self.wrapped(title, 1.05), y=1, pad=0.6 * self.size, **self.lettering(1.05))
        if xlabel is not None:
            axes.set_xlabel(self.wrapped(xlabel), labelpad=0.3 * self.size, **self.lettering())
        if ylabel is not None:
            axes.set_ylabel(self.wrapped(ylabel, room=0.95 * self.room), labelpad=0.3 * self.size, **self.lettering())

    def rate_ticks(self, axis: Any, low: float = 0, high: float = 1) -> None:
        """Round values from `low` to `high`, with equally many decimals."""
        locator = MaxNLocator(6 if self.room > 14 * self.size else 3, steps=[1, 2, 5, 10])
        ticks = [round(tick, 12) for tick in locator.tick_values(low, high) if low - 1e-12 <= tick <= high + 1e-12]
        scale = 100 if self.percent else 1
        places = next(n for n in range(13) if all(abs(round(t * scale, n) - t * scale) < 1e-10 for t in ticks))
        axis.set_major_locator(FixedLocator(ticks))
        axis.set_major_formatter(FuncFormatter(lambda x, _: f"{x * scale:z.{places}f}".replace("-", "−")))

    def rate_label(self, word: str) -> str:
        return f"{self.words[word]} (%)" if self.percent else self.words[word]

    def width(self, line: str, scale: float) -> float:
        self.chain.check([line], Listener())
        return text_to_path.get_text_width_height_descent(line, self.font(scale), False)[0]

    def wrapped(self, text: str, scale: float = 1.0, room: float | None = None) -> str:
        """Break lines to fit `room` points: at a clause if that is enough, else between words or CJK characters."""
        room = room or self.room + self.size

        def fits(line: str) -> bool:
            # No character is wider than the font's size, so most labels need no measuring.
            return len(line) * self.size * scale <= room or self.width(line, scale) <= room

        lines: list[str] = []
        for paragraph in map(visible, text.split("\n")):
            self.chain.check([paragraph], Listener())
            splits = ([paragraph], re.split(r"(?<= )(?=\()", paragraph), re.split(r"(?<=, )|(?<= )(?=\()", paragraph))
            pieces = next((clauses for clauses in splits if all(map(fits, clauses))), None)
            lines.append("")
            for piece in pieces or re.findall(r"[!-~–−]{1,16}[ ，。、）]*|.[ ，。、）]*", paragraph):
                if lines[-1] and not fits(lines[-1] + piece.rstrip()):
                    lines.append("")
                lines[-1] += piece
        return "\n".join(line.rstrip() or line for line in lines)
