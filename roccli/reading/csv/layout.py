"""Working out, from the head of a text file, its delimiter, its column names and where its rows start."""

import re
from itertools import islice, takewhile
from typing import NamedTuple

from roccli.errors import Place, RoccliError, quoted
from roccli.reading import cells
from roccli.reading.block import EmptyInput
from roccli.reading.csv import lines
from roccli.reading.csv.header import FirstRows
from roccli.reading.csv.multiline import reads_two_ways
from roccli.reading.csv.quoting import Syntax
from roccli.reading.csv.records import Record, filled_records, ragged_row
from roccli.reading.csv.spare_cells import ends_with_spare_cell, require_no_blank_cell
from roccli.reading.dialect import Dialect

DELIMITERS = "\t;|, "  # in order of preference, where two fit equally well
CONTROL_BYTES = bytes([*range(9), *range(14, 27)])  # text has a stray one at most
MOST_COLUMNS = 100_000
LAYOUT_ROWS = 100


class Layout(NamedTuple):
    delimiter: str
    names: list[str]
    lines_above: int  # the lines before the first row of data
    header_line: int | None = None
    titles: int = 0  # the lines of text that were passed over unasked
    row_names: bool = False  # each row starts with a cell that the header does not name
    trailing: bool = False  # each row ends with an empty cell that the header does not name
    quotes: bool = True

    @property
    def syntax(self) -> Syntax:
        return Syntax(self.delimiter, self.quotes)

    @property
    def width(self) -> int:
        return len(self.names) + self.row_names + self.trailing


class Merit(NamedTuple):
    """How well a delimiter suits the head. Earlier fields count for more."""

    has_known_names: bool
    has_numbers: bool
    is_regular: bool
    is_readable: bool
    has_several_columns: bool
    has_header: bool
    is_all_numbers: bool


class Attempt(NamedTuple):
    merit: Merit
    outcome: Layout | RoccliError
    is_one_number_a_row: bool  # as in `score` over `0,9`, where the comma is no delimiter


def find_layout(text: bytes, dialect: Dialect, asked: list[str], file: str) -> Layout:
    start = text[:4096]
    if len(start) - len(start.translate(None, CONTROL_BYTES)) > max(2, len(start) // 50):
        problem = "this is a binary file, or UTF-16 text"
        raise cells.encoding_error(dialect.encoding, Place(file), problem)
    declared = re.match(rb'"?sep=([\t -!#-~])"?[,;\t]*[\r\n]', text, re.IGNORECASE)
    ends = lines.line_ends(text)
    if skipped := min(max(dialect.skip_rows or 0, declared is not None), len(ends)):
        # Skipped lines are emptied, not removed, so that the others keep their numbers.
        text = b"\n" * skipped + text[ends[skipped - 1] :]
    given = dialect.separator or (declared[1].decode() if declared else None)
    # Runs of tabs may be alignment, and a file of one column is read as if it had semicolons.
    present = [d for d in DELIMITERS if d.encode() in text or (d == " " and b"\t\t" in text)]
    attempts: list[Attempt] = []
    for delimiter in given or dict.fromkeys([*present, ";"]):
        attempt = _attempt(text, delimiter, dialect, asked, file)
        if delimiter in present or attempt.is_one_number_a_row or not any(each.merit.has_numbers for each in attempts):
            attempts.append(attempt)
        # Tabs that make a regular table are never alignment: squeezing them would shift cells past an empty one.
        if all(attempt.merit[1:5] if delimiter == "\t" else attempt.merit[:-1]):
            break
    best = max(attempts, key=lambda attempt: attempt.merit).outcome
    if isinstance(best, RoccliError):
        raise best
    return best._replace(quotes=dialect.quotes is not False)


def _attempt(text: bytes, delimiter: str, dialect: Dialect, asked: list[str], file: str) -> Attempt:
    remaining = filled_records(text, Syntax(delimiter, dialect.quotes is not False))
    rows = list(islice(remaining, LAYOUT_ROWS))
    while rows and rows[-1].is_comment and (more := list(islice(remaining, LAYOUT_ROWS))):
        rows += more
    if 1 < len(rows) < LAYOUT_ROWS and rows[-1].last_line > rows[-1].line:
        rows.pop()  # the head may end inside its quoted cell
    if all(row.is_comment for row in rows):
        problem = "the file is empty" + (
            " below the skipped lines" if dialect.skip_rows else " but for comments" * bool(rows)
        )
        raise EmptyInput(problem, "Check the step that writes it.", Place(file))
    if len(rows[-1].cells) > MOST_COLUMNS:
        problem = f"there are more columns than the limit of {MOST_COLUMNS:,}"
        raise RoccliError(problem, "Keep only the columns that you need.", Place(file))
    top = FirstRows(rows, delimiter, asked)
    header = top.header() if dialect.headers is None else None
    if dialect.headers:
        header = next((row for row in rows if top.fits(row) and not row.is_comment), rows[0])
    if dialect.skip_rows is not None and header is not None:
        header = rows[0]
    outcome: Layout | RoccliError
    try:
        outcome = _headed(top, header, text, dialect, file) if header else _headless(top, dialect, file)
    except RoccliError as error:
        outcome = error
    merit = Merit(
        has_known_names=header is not None and top.known_names(header) > 0,
        has_numbers=bool(top.numeric),
        is_regular=top.is_regular,
        is_readable=isinstance(outcome, Layout),
        has_several_columns=top.width > 1,
        has_header=header is not None,
        is_all_numbers=not top.text_columns,
    )
    if isinstance(outcome, Layout):
        outcome = _doubt_at_top(outcome, top, text, dialect, file) or outcome
    is_named = bool(dialect.decimal_comma) or merit.has_header
    numbers_below = (cells.looks_numeric(row.cells[0]) or cells.is_missing(row.cells[0]) for row in rows[1:])
    return Attempt(merit, outcome, top.width == 1 and is_named and all(numbers_below))


def _doubt_at_top(layout: Layout, top: FirstRows, text: bytes, dialect: Dialect, file: str) -> RoccliError | None:
    """The refusal of a line above the table that could be data, or of a first row that could be a title."""
    for row in takewhile(lambda row: row.line <= layout.lines_above, top.rows):
        if row.line != layout.header_line and top.could_be_data(row):
            start = layout.header_line or layout.lines_above + 1
            problem = f"{quoted(layout.delimiter.join(row.cells))} could be data, but a table starts on line {start}"
            remedy = f"Keep one table in a file, or pass over the lines above it with --skip-rows {start - 1}."
            return RoccliError(problem, remedy, Place(file, row.line))
        if row.last_line > row.line and not dialect.quotes:
            inside = b"".join(text.splitlines(True)[row.line : row.last_line])
            if any(map(top.could_be_data, filled_records(inside, Syntax(layout.delimiter, quotes=False)))):
                return reads_two_ways(Place(file, row.line), row.last_line - row.line + 1)
    if layout.header_line is None and len((first := top.rows[layout.titles]).cells) != layout.width:
        error = ragged_row(first, layout.width, layout.delimiter, file)
        return RoccliError(
            error.problem, f"{error.remedy} If it is a title, give --skip-rows {first.last_line}.", error.place
        )
    return None


def _headless(top: FirstRows, dialect: Dialect, file: str) -> Layout:
    first = next((row for row in top.rows if dialect.skip_rows is not None or not top.is_title(row)), top.rows[0])
    if dialect.headers is None and top.is_numbered_over_decimals(first):
        raise _header_or_data(first, top, file)
    return Layout(top.delimiter, [str(i + 1) for i in range(top.width)], first.line - 1, None, top.rows.index(first))


def _headed(top: FirstRows, header: Record, text: bytes, dialect: Dialect, file: str) -> Layout:
    if any(cells.UNDECODABLE in cell for cell in header.cells):
        raise cells.encoding_error(dialect.encoding, Place(file, header.line))
    if dialect.headers is None and not top.is_surely_header(header):
        raise _header_or_data(header, top, file)
    names = top.names(header)
    layout = Layout(top.delimiter, names, header.last_line, header.line, top.rows.index(header))
    below = [row for row in top.rows if row.line > header.line and row.cells != header.cells]
    if not below or len(below[0].cells) != top.width:
        return layout
    if top.width == len(names) - 1 and not names[-1]:
        return layout._replace(names=names[:-1])
    if top.width == len(names):
        if top.delimiter == " ":
            require_no_blank_cell(header, below, text, file)
        return layout
    if top.width != len(names) + 1:
        raise ragged_row(below[0], len(names), top.delimiter, file)
    is_trailing = ends_with_spare_cell(top, header, [row for row in below if len(row.cells) == top.width], text, file)
    return layout._replace(trailing=is_trailing, row_names=not is_trailing)


def _header_or_data(row: Record, top: FirstRows, file: str) -> RoccliError:
    problem = f"{quoted(top.delimiter.join(row.cells))} could be the header or a row of data"
    remedy = "Say which with --headers or --no-headers, or leave it out with --skip-rows."
    return RoccliError(problem, remedy, Place(file, row.line))
