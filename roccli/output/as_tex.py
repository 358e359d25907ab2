"""A LaTeX document with a booktabs table, which compiles as it is or can be copied into a manuscript."""

import re
import unicodedata
from collections.abc import Iterator

from roccli.output.options import OutputOptions
from roccli.output.paper import LANDSCAPE, PADDING, Paper, Subtable, lay_out
from roccli.result import Result

MOST_ROWS_ON_A_PAGE = 16
_APART, _MAY_BREAK = "\0", "\1"  # marks that no text holds, since its control characters have been written out
_ESCAPES = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\textquotedbl{}",
    "[": "{[}",  # after \\ these two would be read as its options
    "*": "{*}",
    "<": "$<$",
    ">": "$>$",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
    "−": "$-$",
    "∞": r"$\infty$",
    "×": r"$\times$",
    "–": "--",
    _APART: "{}",
    _MAY_BREAK: r"\allowbreak{}",
}
# Markers have names such as IL-1β, and the text fonts have no Greek.
_ESCAPES |= {
    letter: f"$\\{name.capitalize() if letter.isupper() else name}$"
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
    for name in [unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")]
}


def render(result: Result, options: OutputOptions) -> Iterator[bytes]:
    paper = lay_out(result, options, digit_width=0.55)
    size = rf"\fontsize{{{paper.font_size}}}{{{1.2 * paper.font_size:g}}}\selectfont"
    settings = [size, rf"\setlength{{\tabcolsep}}{{{PADDING}pt}}", r"\renewcommand{\arraystretch}{1.3}"]
    caption = rf"\caption{{{_escaped(paper.table.title)}}}"
    notes = [rf"\par\smallskip\noindent {_escaped(note)}" for note in paper.notes]
    if len(paper.subtables) == 1 and len(paper.subtables[0].rows) <= MOST_ROWS_ON_A_PAGE:
        table = _table(paper.subtables[0], "tabular", "")
        body = [r"\begin{table}[htbp]", caption, *settings, *table, r"\raggedright", *notes, r"\end{table}"]
    else:
        tables: list[str] = []
        for subtable in paper.subtables:
            tables += _table(subtable, "longtable", "" if tables else caption + r"\\")
        body = [r"\begingroup", *settings, *tables, r"\raggedright", *notes, r"\par\endgroup"]
    text = "\n".join(body)
    lines = [*_preamble(paper, text), r"\begin{document}", text, r"\end{document}"]
    yield "".join(f"{line}\n" for line in lines).encode()


def _preamble(paper: Paper, body: str) -> list[str]:
    lines = [
        r"\documentclass{article}",
        rf"\usepackage[a4paper,{'landscape,' * (paper.page_width == LANDSCAPE)}margin=2cm]{{geometry}}",
        r"\usepackage{array,booktabs,longtable}",
        r"\usepackage[skip=4pt]{caption}",
        r"\pagestyle{empty}",
    ]
    if body.isascii():
        return [*lines, r"\usepackage[T1]{fontenc}", r"\usepackage{lmodern}"]
    lines += [r"\usepackage{fontspec}", r"\tracinglostchars=3 % a character that the fonts lack is an error, not a gap"]
    if any(unicodedata.east_asian_width(character) == "W" for character in body):
        say = paper.table.words.say
        # Korean puts its own spaces between words, and none between a Latin word and its particle.
        spacing = "[CJKspace=true,CJKecglue={}]" if say("space") else ""
        lines += [
            rf"\usepackage{spacing}{{xeCJK}}",
            rf"\IfFontExistsTF{{{say('tex_font')}}}{{\setCJKmainfont{{{say('tex_font')}}}}}{{}}",
            rf"\renewcommand{{\tablename}}{{{say('table_name')}}}",
        ]
    return ["% !TeX program = xelatex", *lines]


def _table(subtable: Subtable, environment: str, caption: str) -> list[str]:
    columns = "".join(
        rf">{{\{'centering' if is_numeric else 'raggedright'}\arraybackslash}}m{{{points - 2 * PADDING:.1f}pt}}"
        for points, is_numeric in zip(subtable.widths, subtable.is_numeric, strict=True)
    )
    heading, *rows = (" & ".join(r"\par ".join(map(_escaped, cell)) for cell in row) + r" \\" for row in subtable.rows)
    head = [r"\toprule", re.sub(r"(?a)(?<![\w\\$])([nPQZ])\b", r"$\1$", heading), r"\midrule"]
    if environment == "longtable":
        head = [*filter(None, [caption]), *head, r"\endfirsthead", *head, r"\endhead"]
    return [rf"\begin{{{environment}}}{{{columns}}}", *head, *rows, r"\bottomrule", rf"\end{{{environment}}}"]


def _escaped(text: str) -> str:
    # Two hyphens would be set as a dash, and a long name without a space would run into the next column.
    text = re.sub("(?<=-)(?=-)", _APART, text)
    text = re.sub(r"[!-~]{19,}", lambda word: _MAY_BREAK.join(re.findall(".{1,6}", word[0])), text)
    return "".join(_ESCAPES.get(character, character) for character in text)
