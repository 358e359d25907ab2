"""The options that every figure takes."""

import math
import re
from typing import NamedTuple

from roccli.errors import RoccliError, quoted

EXTENSIONS = {".png": "png", ".svg": "svg", ".pdf": "pdf", ".tif": "tiff", ".tiff": "tiff"}
PANEL_INCHES = 5.0
MOST_PIXELS = 150_000_000
_PER_INCH = {"in": 1.0, "cm": 2.54, "mm": 25.4}


class Look(NamedTuple):
    lang: str = "en"
    fonts: tuple[str, ...] = ()
    font_size: float | None = None
    title: str | None = None
    xlabel: str | None = None
    ylabel: str | None = None
    legends: tuple[str, ...] = ()
    dpi: int = 300
    size: tuple[float, float] | None = None  # inches
    percent: bool = False
    editable_text: bool = False

    @property
    def pixels(self) -> int:
        """How finely to keep a curve. Vector files may be enlarged, so a small size does not coarsen it."""
        return math.ceil(max([PANEL_INCHES, *(self.size or ())]) * max(self.dpi, 300))


def parse_size(text: str) -> tuple[float, float]:
    found = re.fullmatch(
        r"([0-9]*\.?[0-9]+)(?:in|cm|mm)?[x×*]([0-9]*\.?[0-9]+)(in|cm|mm)", text.lower().replace(" ", "")
    )
    if not found or len(set(re.findall("in|cm|mm", text.lower()))) > 1:
        raise RoccliError(f"--size {quoted(text)} is not a size", "Write it with its unit, as in 8x8cm or 5x5in.")
    width, height = (float(number) / _PER_INCH[found[3]] for number in found.groups()[:2])
    if not 1 <= min(width, height) <= max(width, height) <= 100:
        raise RoccliError(
            f"--size {quoted(text)} is out of range", "Each side runs from 1 to 100 inches (2.54 to 254 cm)."
        )
    return width, height
