"""The options of figures. Every command imports them, so they import no drawing library."""

import math
import os
import re
from collections.abc import Sequence
from typing import Any

from roccli.errors import Place, RoccliError, quoted
from roccli.figures.kinds import KINDS
from roccli.languages import Wording
from roccli.listener import Listener
from roccli.options import flag, option

EXTENSIONS = {".png": "png", ".svg": "svg", ".pdf": "pdf", ".tif": "tiff", ".tiff": "tiff"}
PANEL_INCHES = 5.0
_PER_INCH = {"in": 1.0, "cm": 2.54, "mm": 25.4}


class LookOptions(Wording):
    """What any figure takes, whatever it shows."""

    section = "Figure"

    font: tuple[str, ...] = option(
        "A font. Repeat it for a chain of fallbacks.", "NAME_OR_FILE", repeats=True, envvar="ROCCLI_FONT"
    )
    font_size: float | None = option(
        "By default it suits the figure's size: 12 at 5 inches.", "POINTS", type=float, within=(1, 200)
    )
    title: str | None = option("Replace the title; '' removes it.", "TEXT")
    xlabel: str | None = option("Replace the label across.", "TEXT")
    ylabel: str | None = option("Replace the label up the side.", "TEXT")
    legend: tuple[str, ...] = option("A curve's name. Give it once for each curve.", "NAME", repeats=True)
    color: tuple[str, ...] = option(
        "A curve's colour, such as navy or '#0072B2'. Give one for each curve.", "COLOUR", repeats=True
    )
    greyscale: bool = option("Tell curves apart by dashes, in black and grey.")
    no_grid: bool = option("Leave out the grid.")
    dpi: int = option("Dots per inch.", "N", type=int, default=300, within=(10, 4800))
    size: Any = option("Such as 8x8cm or 5x5in. The default is 5 inches square for each panel.", "SIZE", type=object)
    editable_text: bool = option("Keep an SVG's text as text, for a drawing program, instead of outlines.")

    def check(self) -> None:
        if self.color and self.greyscale:
            raise RoccliError("--color cannot be combined with --greyscale", "Choose one.")
        if self.inches and not all(1 <= side <= 100 for side in self.inches):
            remedy = "Each side runs from 1 to 100 inches (2.54 to 254 cm)."
            raise RoccliError(f"--size {quoted(str(self.size))} is out of range", remedy)

    @property
    def inches(self) -> tuple[float, float] | None:
        """The size. Python may also give it as a pair, in inches."""
        if self.size is None:
            return None
        text = "x".join(map(str, self.size)) + "in" if isinstance(self.size, tuple | list) else str(self.size)
        found = re.fullmatch(
            r"([0-9]*\.?[0-9]+)(in|cm|mm)?[x×*]([0-9]*\.?[0-9]+)(in|cm|mm)", text.lower().replace(" ", "")
        )
        if not found or found[2] not in (None, found[4]):
            raise RoccliError(f"--size {quoted(text)} is not a size", "Write it with its unit, as in 8x8cm or 5x5in.")
        return float(found[1]) / _PER_INCH[found[4]], float(found[3]) / _PER_INCH[found[4]]

    @property
    def pixels(self) -> int:
        """How finely to keep a curve. Vector files may be enlarged, so a small size does not coarsen it."""
        return math.ceil(max([PANEL_INCHES, *(self.inches or ())]) * max(self.dpi, 300))


class FigureOptions(LookOptions):
    """How a result is drawn."""

    kind: tuple[str, ...] = option("What to draw. Several kinds make lettered panels.", choices=KINDS, repeats=True)
    band: bool = option("Shade a confidence band around the ROC curve.")
    mark: str | None = option("Mark a cut-off: a threshold, or a point such as youden or fpr:0.01.", "POINT")
    bins: int | None = option(
        "The bins of a calibration curve (10) or of histograms (40).", "N", type=int, within=(1, 1000)
    )
    log_fpr: bool = option("Put the false positive rate on a logarithmic axis, for rare positives.")
    percent: bool = option("Label the axes from 0 to 100.")

    def check(self) -> None:
        # What follows at: may be a level, which only the scores can check.
        if self.mark is not None and not self.mark.startswith("at:"):
            from roccli.engine.rules import rule_named

            rule_named(self.marked_point)

    @property
    def marked_point(self) -> str:
        """A bare number is a threshold."""
        return re.sub(r"^(?=[-+.\d]|inf)", "at:", self.mark or "")

    @property
    def kinds(self) -> list[str]:
        return list(dict.fromkeys(self.kind or ["roc"]))

    @property
    def needs_intervals(self) -> bool:
        return self.band or any(KINDS[kind].needs_intervals for kind in self.kinds)

    def warn_of_unused(self, listener: Listener, also_used: Sequence[str] = ()) -> None:
        for name in dict.fromkeys(name for kind in KINDS.values() for name in kind.takes):
            takers = [kind for kind in KINDS if name in KINDS[kind].takes]
            if getattr(self, name) and name not in also_used and not set(takers) & set(self.kinds):
                listener.warn(f"{flag(name)} has no effect here; it is for --kind {' or '.join(takers)}")


class PlainPlotOptions(LookOptions):
    """A figure that is not of a result, and its files."""

    plot: tuple[str, ...] = option("Draw to .png, .svg, .pdf or .tif.", "FILE", repeats=True, common=True)

    def check(self) -> None:
        for path in self.plot:
            if os.path.splitext(path)[1].lower() not in EXTENSIONS:
                remedy = "End the name in .png, .svg, .pdf or .tif."
                raise RoccliError("--plot cannot tell the format", remedy, Place(path))

    @property
    def is_wanted(self) -> bool:
        return bool(self.plot)


class PlotOptions(PlainPlotOptions, FigureOptions):
    """A result's figure, and where it goes."""

    terminal: bool = option("Draw the curve in characters, on stderr.")

    @property
    def is_wanted(self) -> bool:
        return bool(self.plot) or self.terminal
