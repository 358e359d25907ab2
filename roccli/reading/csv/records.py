"""Rows of text through Python's csv module. Too slow for a whole file: this reads heads, and explains errors."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from roccli.errors import Place, RoccliError, plural, quoted
from roccli.reading.block import total_row
from roccli.reading.cells import is_total
from roccli.reading.csv.chunks import LONGEST_ROW
from roccli.reading.csv.lines import last_line
from roccli.reading.csv.quoting import Syntax, standardized


class Record(NamedTuple):
    line: int
    last_line: int
    cells: list[str]

    @property
    def is_comment(self) -> bool:
        return re.match(r"#($|[ #!\t])", self.cells[0]) is not None

    @property
    def total(self) -> str:
        """Its first filled cell, if that is a word such as Total."""
        first = next(filter(str.strip, self.cells), "")
        return first.strip() if is_total(first) else ""


def records(text: bytes, syntax: Syntax) -> Iterator[Record]:
    """Every row but the empty lines."""
    csv.field_size_limit(8 * LONGEST_ROW)
    decoded = io.StringIO(standardized(text, syntax).decode(errors="replace"), newline="")
    reader = csv.reader(decoded, delimiter=syntax.delimiter, quotechar='"' if syntax.quotes else None)
    line = 1
    for cells in reader:
        if cells:
            yield Record(line, reader.line_num, cells)
        line = reader.line_num + 1


def filled_records(text: bytes, syntax: Syntax) -> Iterator[Record]:
    return (record for record in records(text, syntax) if any(map(str.strip, record.cells)))


def total_in_last_row(text: bytes, syntax: Syntax) -> str:
    start = last_line(text).lstrip(syntax.delimiter.encode())[:1000]
    return next((record.total for record in records(start, syntax)), "")


def ragged_row(record: Record, width: int, delimiter: str, file: str) -> RoccliError:
    found = plural(len(record.cells), "cell")
    problem = f"the row has {found} instead of {width:,}: {quoted(delimiter.join(record.cells))}"
    if record.total:
        return total_row(record.total, Place(file, record.line))
    if record.last_line > record.line or any(delimiter in cell for cell in record.cells):
        remedy = 'Check its quotes. If " is ordinary text in this file, give --no-quotes.'
    elif len(record.cells) < width:
        remedy = "Complete or remove the row, and check that the file was not cut short."
    elif any("\\" in cell for cell in record.cells):
        remedy = 'If a backslash stands for a quote here, write "" instead: in Spark, set the option escape to ".'
    else:
        remedy = "Put quotes around any cell that holds the separator, such as a number with a decimal comma."
    return RoccliError(problem, remedy, Place(file, record.line))
