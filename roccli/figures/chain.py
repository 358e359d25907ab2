"""Chaining fonts so that every character has one, and handing them to matplotlib."""

import atexit
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.ft2font import FaceFlags
from matplotlib.text import Text

from roccli.errors import RoccliError, quoted
from roccli.figures.fonts import BUNDLED_FOLDER, CJK_FILE, LATIN_FILE, Face, best_of, faces_in, find, with_face_first
from roccli.listener import Listener

READS_COLLECTIONS = matplotlib.__version_info__ >= (3, 11)
TICK_CHARACTERS = "0123456789.e+-−"


class Chain:
    """The user's fonts, then the defaults. Each character is drawn by the first font that has it."""

    def __init__(self, requested: Sequence[str], cjk_family: str, prefer_cjk: bool) -> None:
        self.chosen = [find(name, cjk_family) for name in requested]
        defaults = [_default(CJK_FILE, cjk_family), _default(LATIN_FILE, "")]
        faces = dict.fromkeys(self.chosen + (defaults if prefer_cjk or self.chosen else defaults[::-1]))
        self.opened = {face: face.open() for face in faces}
        self.families = [_register(face.path, face.position) for face in faces]
        self.drawn = {face: set[str]() for face in faces}

    def check(self, texts: Iterable[str], listener: Listener) -> None:
        """Refuse a character that would be drawn as a box, and name those that fall back along the chain."""
        lacking = [character for character in dict.fromkeys("".join(texts)) if character != "\n"]
        for face, font in self.opened.items():
            drawn = [character for character in lacking if font.get_char_index(ord(character))]
            lacking = [character for character in lacking if character not in drawn]
            if drawn and os.environ.get("MPL_IGNORE_SYSTEM_FONTS") and not face.path.startswith(BUNDLED_FOLDER):
                raise RoccliError(f"MPL_IGNORE_SYSTEM_FONTS hides the font {quoted(face.family)}", "Unset it.")
            self.drawn[face].update(drawn)
            if self.chosen and face != self.chosen[0] and (shown := "".join(drawn).strip()):
                listener.note(
                    f"the font {quoted(self.chosen[0].family)} lacks {' '.join(shown)}; drawn in {quoted(face.family)}"
                )
            if not lacking:
                return
        characters = ", ".join(f"{character!r} (U+{ord(character):04X})" for character in lacking[:10])
        raise RoccliError(
            f"no font in use can draw {characters}", "Add one that can with --font; `roccli fonts` lists them."
        )

    def settle(self, panels: Sequence[Axes], legends: Sequence[str], listener: Listener) -> None:
        """Once all the text is known: check it, and fix variable fonts at their regular weight."""
        texts = [text for axes in panels for text in (axes.title, axes.xaxis.label, axes.yaxis.label, *axes.texts)]
        texts += panels[0].figure.texts
        self.check([TICK_CHARACTERS], Listener())
        self.check([*(text.get_text() for text in texts), *"\n".join(legends).split(), "0123456789."], listener)
        variable = [face for face, font in self.opened.items() if FaceFlags.MULTIPLE_MASTERS in font.face_flags]
        self._copy(panels, variable)

    def make_embeddable(self, panels: Sequence[Axes]) -> None:
        """Replace the fonts that have PostScript outlines, from which matplotlib would make a malformed PDF."""
        tables = {face: font.get_sfnt_table("maxp") for face, font in self.opened.items()}
        self._copy(panels, [face for face, table in tables.items() if table and table["version"][0] < 1])

    def with_real_names(self, svg: str) -> str:
        """Editable text must name its fonts as a drawing program knows them."""
        for face, family in zip(self.opened, self.families, strict=True):
            svg = svg.replace(family, re.sub(r"""["'<>&;\\]""", "", face.family))
        return svg

    def _copy(self, panels: Sequence[Axes], faces: Sequence[Face]) -> None:
        """Redraw the text with plain copies of these faces, which hold only the characters in use."""
        before = self.families
        self.families = [
            _register_copy(face, "".join(sorted(drawn))) if face in faces and drawn else family
            for (face, drawn), family in zip(self.drawn.items(), before, strict=True)
        ]
        if self.families != before:
            for text in panels[0].figure.findobj(Text):
                if text.get_fontfamily() == before:
                    text.set_fontfamily(self.families)
            for axes in panels:
                axes.tick_params(labelfontfamily=self.families)


@cache
def _default(path: str, family: str) -> Face:
    return best_of(faces_in([path]), family)


@cache
def _register(path: str, position: int = 0) -> str:
    """matplotlib chains fonts by family name only, so each face gets a name that no other font has."""
    family = f"roccli {zlib.crc32(os.fsencode(path)):08x} {position:03d}"
    if position and not READS_COLLECTIONS:
        path, position = _temporary(with_face_first(path, position), ".ttc"), 0
    where: dict[str, Any] = {"fname": path} | ({"index": position} if position else {})
    font_manager.fontManager.ttflist.append(font_manager.FontEntry(name=family, weight=400, size="scalable", **where))
    return family


@cache
def _register_copy(face: Face, characters: str) -> str:
    from roccli.figures.truetype import plain_copy

    return _register(_temporary(plain_copy(face.path, face.position, characters), ".ttf"))


def _temporary(content: bytes, extension: str) -> str:
    """matplotlib reads fonts only from files, and for as long as a figure can still be saved."""
    folder = tempfile.mkdtemp(prefix="roccli-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    path = Path(folder, f"font{extension}")
    path.write_bytes(content)
    return str(path)
