"""A Word document with a three-line table."""

import io
import re
from collections.abc import Iterator
from typing import Any

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT, WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Mm, Pt

from roccli.output.options import OutputOptions
from roccli.output.paper import LANDSCAPE, PADDING, Paper, Subtable, lay_out
from roccli.result import Result

# In eighths of a point.
OUTER_RULE, INNER_RULE = 12, 6


def render(result: Result, options: OutputOptions) -> Iterator[bytes]:
    paper = lay_out(result, options, digit_width=0.51)
    document = _blank_document(paper)
    title = document.add_paragraph()
    title.add_run(paper.table.title).bold = True
    title.runs[0].font.size = Pt(10.5)
    title.alignment = WD_ALIGN_PARAGRAPH.CENTER
    title.paragraph_format.keep_with_next, title.paragraph_format.space_after = True, Pt(4)
    for index, subtable in enumerate(paper.subtables):
        if index:
            document.add_paragraph()
        _add_table(document, subtable)
    for note in paper.notes:
        paragraph = document.add_paragraph()
        paragraph.add_run(note).font.size = Pt(min(paper.font_size, 8))
        paragraph.paragraph_format.space_before = Pt(4)
    file = io.BytesIO()
    document.save(file)
    yield file.getvalue()


def _blank_document(paper: Paper) -> Any:
    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = paper.table.title[:255], "", ""
    section = document.sections[0]
    section.page_width, section.page_height = Mm(210), Mm(297)
    if paper.page_width == LANDSCAPE:
        section.orientation, section.page_width, section.page_height = WD_ORIENT.LANDSCAPE, Mm(297), Mm(210)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Cm(2)
    style: Any = document.styles["Normal"]
    style.font.name, style.font.size = "Times New Roman", Pt(paper.font_size)
    style.element.rPr.rFonts.set(qn("w:eastAsia"), paper.table.words.say("word_font"))
    style.paragraph_format.line_spacing = 1
    style.paragraph_format.space_before = style.paragraph_format.space_after = Pt(2)
    return document


def _add_table(document: Any, subtable: Subtable) -> None:
    table = document.add_table(0, len(subtable.widths))
    table.autofit, table.alignment = False, WD_TABLE_ALIGNMENT.CENTER
    margins = [_element(side, w=round(20 * PADDING), type="dxa") for side in ("left", "right")]
    table._tbl.tblPr.insert_element_before(_element("tblCellMar", *margins), "w:tblLook")
    for column, points in zip(table.columns, subtable.widths, strict=True):
        column.width = Pt(points)
    for number, cells in enumerate(subtable.rows):
        row = table.add_row()
        row._tr.get_or_add_trPr().extend([_element("cantSplit"), *[_element("tblHeader")] * (number == 0)])
        rules = {"top": OUTER_RULE, "bottom": INNER_RULE} if number == 0 else {}
        rules |= {"bottom": OUTER_RULE} if number == len(subtable.rows) - 1 else {}
        for cell, lines, is_numeric in zip(row.cells, cells, subtable.is_numeric, strict=True):
            if rules:
                borders = (_element(side, val="single", sz=size, color="000000") for side, size in rules.items())
                cell._tc.get_or_add_tcPr().append(_element("tcBorders", *borders))
            cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.CENTER
            _fill(cell.paragraphs[0], "\n".join(lines), is_numeric, is_heading=number == 0)


def _fill(paragraph: Any, text: str, is_numeric: bool, is_heading: bool) -> None:
    paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER if is_numeric else WD_ALIGN_PARAGRAPH.LEFT
    # Journals set the symbols of statistics in italics.
    pieces = re.split(r"(?a)\b([nPQZ])\b", text) if is_heading and is_numeric else [text]
    for index, piece in enumerate(pieces):
        paragraph.add_run(piece).italic = index % 2 == 1 or None


def _element(name: str, *children: Any, **attributes: object) -> Any:
    """For what python-docx has no property for: borders, cell margins and repeated headings."""
    element = OxmlElement(f"w:{name}", {qn(f"w:{key}"): str(value) for key, value in attributes.items()})
    element.extend(children)
    return element
