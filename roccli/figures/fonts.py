"""Finding fonts by any of their names, and chaining them so that every character has one."""

import os
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import matplotlib
import noto_cjk_sans_otc
from matplotlib import font_manager
from matplotlib.ft2font import FaceFlags, FT2Font

from roccli.errors import Place, RoccliError, listed, quoted, suggestion
from roccli.listener import Listener

CJK_FILE = str(noto_cjk_sans_otc.FONT_PATH)
BUNDLED_FOLDER = os.path.join(matplotlib.get_data_path(), "fonts", "ttf")
LATIN_FILE = os.path.join(BUNDLED_FOLDER, "DejaVuSans.ttf")
SCRIPTS = {
    "Latin": "AZaz09",
    "Greek": "αβΩ",
    "Cyrillic": "БЖя",
    "Simplified Chinese": "假阳率线阈",
    "Traditional Chinese": "偽陽率線閾",
    "Japanese": "あアー陽値",
    "Korean": "위양성률곡",
}

_FAMILY_NAME_IDS = (1, 4, 6, 16)  # family, full name, PostScript name, typographic family
_WINDOWS_ENCODINGS = {3: "gbk", 4: "big5", 5: "cp949"}


class Face(NamedTuple):
    path: str
    position: int  # within a collection
    family: str
    names: frozenset[str]
    local_names: frozenset[str]  # the family's, in other scripts
    irregularity: tuple[bool, bool, int]

    def open(self) -> FT2Font:
        return FT2Font(self.path, face_index=self.position)

    def scripts(self) -> list[str]:
        font = self.open()
        return [script for script, sample in SCRIPTS.items() if all(font.get_char_index(ord(c)) for c in sample)]


class Chain:
    """The user's fonts, then the defaults. Each character is drawn by the first font that has it."""

    def __init__(self, requested: Sequence[str], cjk_family: str, prefer_cjk: bool) -> None:
        self.chosen = [find(name, cjk_family) for name in requested]
        defaults = [_best(faces_in([CJK_FILE]), cjk_family), _best(faces_in([LATIN_FILE]), "")]
        self.faces = list(dict.fromkeys(self.chosen + (defaults if prefer_cjk or self.chosen else defaults[::-1])))
        self.families = [_register(face) for face in self.faces]
        self.opened = {face: face.open() for face in self.faces}
        self.used: set[Face] = set()

    def check(self, texts: Iterable[str], listener: Listener) -> None:
        """Refuse a character that would be drawn as a box, and name those that fall back along the chain."""
        lacking = [character for character in dict.fromkeys("".join(texts)) if character != "\n"]
        for face, font in self.opened.items():
            drawn = [character for character in lacking if font.get_char_index(ord(character))]
            lacking = [character for character in lacking if character not in drawn]
            if drawn and os.environ.get("MPL_IGNORE_SYSTEM_FONTS") and not face.path.startswith(BUNDLED_FOLDER):
                raise RoccliError(f"MPL_IGNORE_SYSTEM_FONTS hides the font {quoted(face.family)}", "Unset it.")
            self.used.update([face] if drawn else [])
            if self.chosen and face is not self.faces[0] and (shown := "".join(drawn).strip()):
                listener.note(
                    f"the font {quoted(self.faces[0].family)} lacks {' '.join(shown)}; drawn in {quoted(face.family)}"
                )
            if not lacking:
                return
        characters = ", ".join(f"{character!r} (U+{ord(character):04X})" for character in lacking[:10])
        raise RoccliError(
            f"no font in use can draw {characters}", "Add one that can with --font; `roccli fonts` lists them."
        )

    @property
    def is_truetype(self) -> bool:
        """Whether every font that drew something has TrueType outlines, rather than PostScript ones."""
        tables = (self.opened[face].get_sfnt_table("maxp") for face in self.used)
        return all(table is not None and table["version"][0] >= 1 for table in tables)

    def with_real_names(self, svg: str) -> str:
        """Editable text must name its fonts as a drawing program knows them."""
        for face, family in zip(self.faces, self.families, strict=True):
            svg = svg.replace(family, re.sub(r"""["'<>&;\\]""", "", face.family))
        return svg


def find(name: str, cjk_family: str = "") -> Face:
    """A font file's face, or the regular face of an installed family."""
    if name.lower().endswith((".ttf", ".otf", ".ttc", ".otc")) or os.path.isfile(name):
        faces = list(faces_in([os.path.abspath(os.path.expanduser(name))]))
        if not faces:
            problem = "this is not a font with outlines" if os.path.exists(name) else "there is no such font file"
            raise RoccliError(problem, "Give a .ttf, .otf or .ttc file, or a family name.", Place(name))
        return _best(faces, cjk_family)
    # matplotlib's cache is quick, but knows neither local names nor fonts installed since it was made.
    cached = sorted({entry.fname for entry in font_manager.fontManager.ttflist if _plain(entry.name) == _plain(name)})
    if found := _named(faces_in(cached), name):
        return _best(found, name)
    everything = list(installed())
    if found := _named(everything, name):
        return _best(found, name)
    known = sorted({face.family for face in everything} | {local for face in everything for local in face.local_names})
    containing = [other for other in known if _plain(name) in _plain(other)]
    near = f"Did you mean {listed(containing, 5)}? " if containing else suggestion(name, known)
    raise RoccliError(
        f"there is no font {quoted(name)}", f"{near}`roccli fonts` lists the usable ones; --font also takes a file."
    )


def families() -> list[Face]:
    """The regular face of each usable family."""
    by_family: dict[str, list[Face]] = {}
    for face in installed():
        by_family.setdefault(face.family, []).append(face)
    return [_best(by_family[family], family) for family in sorted(by_family, key=str.casefold)]


def installed() -> Iterator[Face]:
    # matplotlib's other fonts are for formulas, and keep symbols where the letters belong.
    bundled = [path for path in font_manager.findSystemFonts([BUNDLED_FOLDER]) if re.search("DejaVu|STIXGeneral", path)]
    return faces_in([CJK_FILE, *sorted({*font_manager.findSystemFonts(), *bundled})])


def faces_in(paths: Iterable[str]) -> Iterator[Face]:
    for path in paths:
        with suppress(
            OSError, RuntimeError, ValueError, NotImplementedError
        ):  # a damaged or bitmap font is just not usable
            for position in range(FT2Font(path).num_faces):
                font = FT2Font(path, face_index=position)
                if FaceFlags.SCALABLE in font.face_flags and FaceFlags.COLOR not in font.face_flags:
                    yield _describe(font, path, position)


def _describe(font: FT2Font, path: str, position: int) -> Face:
    names, local_names = {font.family_name}, set()
    for (platform, encoding, _, name_id), raw in font.get_sfnt().items():
        if name_id in _FAMILY_NAME_IDS and platform in (0, 3):
            legacy = _WINDOWS_ENCODINGS.get(encoding) if platform == 3 else None
            name = raw.replace(b"\0", b"").decode(legacy, "ignore") if legacy else raw.decode("utf-16-be", "ignore")
            names.add(name)
            if name_id in (1, 16) and not name.isascii():
                local_names.add(name)
    entry = font_manager.ttfFontProperty(font)
    irregularity = entry.style != "normal", entry.stretch != "normal", abs(int(entry.weight) - 400)
    return Face(path, position, font.family_name, frozenset(map(_plain, names)), frozenset(local_names), irregularity)


def _named(faces: Iterable[Face], name: str) -> list[Face]:
    return [face for face in faces if _plain(name) in face.names]


def _best(faces: Iterable[Face], family: str) -> Face:
    return min(faces, key=lambda face: (_plain(face.family) != _plain(family), face.irregularity))


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


def _register(face: Face) -> str:
    """matplotlib chains fonts by family name only, so each face gets a name that no other font has."""
    family = f"roccli {zlib.crc32(os.fsencode(face.path)):08x} {face.position:03d}"
    known = font_manager.fontManager.ttflist
    if all(entry.name != family for entry in known):
        known.append(font_manager.FontEntry(face.path, face.position, family, weight=400, size="scalable"))
    return family
