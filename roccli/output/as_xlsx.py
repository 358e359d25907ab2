"""An Excel workbook with a three-line table. Text is always written as text, so that none is run as a formula."""

import io
import math
import re
import tempfile
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

import xlsxwriter

from roccli.output.options import OutputOptions
from roccli.output.paper import notes_under, readable, refuse_past, with_true_minus
from roccli.output.people import ReadableTable
from roccli.output.spelling import width
from roccli.result import Result

MOST_ROWS = 1_000_000
ROWS_MEASURED = 1000
WIDEST_COLUMN = 50
NARROWEST_TABLE, WIDEST_PORTRAIT = 60, 110  # in characters
LINE_HEIGHT = 15
A4 = 9
THIN, MEDIUM = 1, 2
_PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def render(result: Result, options: OutputOptions) -> Iterator[bytes]:
    refuse_past(MOST_ROWS, result, "a worksheet")
    table, file = readable(result, options), io.BytesIO()
    with (
        tempfile.TemporaryDirectory() as folder,
        xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder}) as book,
    ):
        _write_sheet(book, table, len(result), notes_under(result, table, options.lang))
    yield file.getvalue()


def _write_sheet(book: Any, table: ReadableTable, count: int, notes: list[str]) -> None:
    @cache
    def style(**settings: Any) -> Any:
        return book.add_format({"font_name": "Times New Roman", "font_size": 10, "valign": "vcenter"} | settings)

    sheet, columns, widths = book.add_worksheet(), table.columns, _widths(table)
    for index, characters in enumerate(widths):
        sheet.set_column(index, index, characters)

    def write_across(number: int, text: str, **settings: Any) -> None:
        sheet.set_row(number, LINE_HEIGHT * math.ceil(width(text) / sum(widths)) + 6)
        if len(widths) > 1:
            sheet.merge_range(number, 0, number, len(widths) - 1, "", style(text_wrap=True, **settings))
        sheet.write_string(number, 0, text, style(text_wrap=True, **settings))

    write_across(0, table.title, bold=True, align="center")
    aligns = ["center" if column.is_numeric else "left" for column in columns]
    sheet.set_row(1, LINE_HEIGHT * (1 + any(column.heading.aside for column in columns)) + 4)
    for index, (text, aside) in enumerate(column.heading for column in columns):
        heading = style(align=aligns[index], top=MEDIUM, bottom=THIN, text_wrap=True)
        sheet.write_string(1, index, f"{text}\n({aside})" if aside else text, heading)
    for number, cells in enumerate(table.rows(), 2):
        rule = MEDIUM if number == count + 1 else 0
        for index, (cell, column) in enumerate(zip(cells, columns, strict=True)):
            look = {"align": aligns[index], "bottom": rule}
            if column.is_numeric and not cell.aside and _PLAIN_NUMBER.fullmatch(cell.text):
                shape = re.sub(r"\d", "0", re.sub(r"^[-+]?\d+", "0", cell.text))
                sheet.write_number(number, index, float(cell.text), style(**look, num_format=shape))
            else:
                sheet.write_string(number, index, str(with_true_minus(cell, column)), style(**look))
    for number, note in enumerate(notes, count + 2):
        write_across(number, note, font_size=9, valign="top")
    sheet.hide_gridlines(2)
    sheet.freeze_panes(2, 0)
    sheet.repeat_rows(1)
    sheet.set_paper(A4)
    sheet.fit_to_pages(1, 0)
    if sum(widths) > WIDEST_PORTRAIT:
        sheet.set_landscape()


def _widths(table: ReadableTable) -> list[float]:
    """In characters, by the headings and the first rows."""
    widths = [max(map(width, column.heading)) + 2 for column in table.columns] or [0]
    for row in islice(table.rows(), ROWS_MEASURED):
        widths = [max(known, min(width(str(cell)), WIDEST_COLUMN)) for known, cell in zip(widths, row, strict=True)]
    return [each + max(1, (NARROWEST_TABLE - sum(widths)) / len(widths)) for each in widths]
