"""A three-line table laid out on A4, for Word and LaTeX alike."""

import re
from typing import NamedTuple

from roccli.errors import RoccliError
from roccli.output.findings import findings
from roccli.output.footnote import footnote
from roccli.output.options import OutputOptions
from roccli.output.people import Cell, Column, ReadableTable
from roccli.output.spelling import width
from roccli.output.verdicts import gates_in_words, headline
from roccli.result import Result

DIGITS = 3
MOST_ROWS = 2_000
# In points: A4 less margins of 2 cm, and the space on each side of a cell's text.
PORTRAIT, LANDSCAPE = 481, 728
PADDING = 2.5
WIDEST_TEXT, WIDEST_WORD = 22, 14  # in digits; a longer name, or word of a heading, wraps
# What is tried in turn: the width of the page, the size of type, and whether an interval goes under its estimate.
_SETTINGS = [
    *((PORTRAIT, size, False) for size in (10, 9)),
    *((PORTRAIT, size, True) for size in (9, 8.5, 8, 7.5)),
    (LANDSCAPE, 9, False),
    *((LANDSCAPE, size, True) for size in (9, 8)),
]


class Subtable(NamedTuple):
    """Columns that fit across a page. A cell is a list of lines, and the first row holds the headings."""

    rows: list[list[list[str]]]
    widths: list[float]
    is_numeric: list[bool]


class Paper(NamedTuple):
    table: ReadableTable
    subtables: list[Subtable]  # several where even a landscape page is too narrow
    page_width: int
    font_size: float
    notes: list[str]


def readable(result: Result, options: OutputOptions) -> ReadableTable:
    return ReadableTable(result, options.lang, options.digits_or(DIGITS), in_document=True)


def notes_under(result: Result, table: ReadableTable, lang: str) -> list[str]:
    """The paragraphs under a table. A plain comparison's sentences would only repeat its rows."""
    notes = [footnote(result, lang)]
    if verdict := headline(result, lang):
        notes.append(str(verdict))
        for gate in gates_in_words(result, lang):
            outcome = table.words.say("verdict_passed" if gate.passed else "verdict_failed")
            notes += [f"{outcome} {gate.text}", *gate.failures]
    if verdict or result.command == "explain":
        notes += findings(result, lang)
    notes += [table.words.say("warning", text=text) for text in result.listener.warnings]
    return list(filter(None, notes))


def refuse_past(most: int, result: Result, holder: str) -> None:
    if len(result) > most:
        remedy = "Export a .csv file instead, or ask for fewer rows."
        raise RoccliError(f"{holder} takes at most {most:,} rows, and the result has {len(result):,}", remedy)


def lay_out(result: Result, options: OutputOptions, digit_width: float) -> Paper:
    """`digit_width` is that of the typeface, in ems."""
    refuse_past(MOST_ROWS, result, "a table for a document")
    table = readable(result, options)
    columns, notes = table.columns, notes_under(result, table, options.lang)
    body = [list(map(with_true_minus, row, columns)) for row in table.rows()]
    headings = [_lines(column.heading, stacked=True) for column in columns]
    for page, size, stacked in _SETTINGS:
        cells = [headings, *([_lines(cell, stacked) for cell in row] for row in body)]
        widths = [
            _digits_needed([row[index] for row in cells], column.is_numeric) * digit_width * size + 2 * PADDING
            for index, column in enumerate(columns)
        ]
        if sum(widths) <= page:
            break
    subtables = [
        Subtable(
            [[row[index] for index in chosen] for row in cells],
            _stretched([widths[index] for index in chosen], page),
            [columns[index].is_numeric for index in chosen],
        )
        for chosen in _split(columns, widths, page)
    ]
    return Paper(table, subtables if body else [], page, size, notes)


def with_true_minus(cell: Cell, column: Column) -> Cell:
    return Cell(*(re.sub(r"(?<!e)-", "−", text) for text in cell)) if column.is_numeric else cell


def _lines(cell: Cell, stacked: bool) -> list[str]:
    return [cell.text, f"({cell.aside})"] if stacked and cell.aside else [str(cell)]


def _digits_needed(cells: list[list[str]], is_numeric: bool) -> float:
    """A heading may wrap between its words and a long name anywhere, but a number never does."""
    heading, *body = cells
    longest = max((_set_width(line) for cell in body for line in cell), default=0)
    unbroken = [*re.findall(r"[^\s（]+", heading[0]), *heading[1:]]
    longest_word = min(max(map(_set_width, unbroken), default=0), WIDEST_WORD)
    return max(longest if is_numeric else min(longest + 1, WIDEST_TEXT), longest_word)


def _set_width(text: str) -> float:
    """In digits, allowing for narrow punctuation and wide capitals."""
    return width(text) - 0.4 * len(re.findall(r"[ .,()filt]", text)) + 0.5 * len(re.findall(r"[A-Z%≥≤<+−]", text))


def _split(columns: list[Column], widths: list[float], page: int) -> list[list[int]]:
    """The columns of each subtable. Those that name the rows are repeated in every one."""
    names = [index for index, column in enumerate(columns) if not column.is_numeric]
    subtables = [names.copy()]
    for index in (index for index, column in enumerate(columns) if column.is_numeric):
        if subtables[-1] != names and sum(widths[each] for each in [*subtables[-1], index]) > page:
            subtables.append(names.copy())
        subtables[-1].append(index)
    return list(map(sorted, subtables))


def _stretched(widths: list[float], page: int) -> list[float]:
    spare = page - sum(widths)
    return [each + spare / len(widths) if spare > 0 else each * page / sum(widths) for each in widths]
