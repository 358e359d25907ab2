"""For a terminal: a bare number, an aligned table, or a card for each operating point."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from roccli.fields import bounds_of, describe, parse
from roccli.output.batches import batches
from roccli.output.options import OutputOptions
from roccli.output.spelling import identities, spell_column, spell_in, width
from roccli.plain import plain
from roccli.result import Result
from roccli.result_table import Row

SpelledBatch = Sequence[Sequence[str]]  # some rows' cells, by column

DIGITS = 6
MOST_CARDS = 4
LINES_AT_ONCE = 4096
_LONE_AUC = ({"score", "n_pos", "n_neg", "auc"}, {"average", "auc"})
_ALSO_KNOWN_AS = {"tpr": "tpr (sensitivity)", "precision": "precision (PPV)"}
# Many operating points fit a screen only without these, unless a gate asks for one.
_CARD_ONLY = {"direction", "lr_pos", "lr_neg", "accuracy", "f1", "mcc", "youden", "lift"}


def render(result: Result, options: OutputOptions) -> Iterator[bytes]:
    lines = _lines(result, options)
    while text := "".join(f"{line}\n" for line in islice(lines, LINES_AT_ONCE)):
        yield text.encode()


def _lines(result: Result, options: OutputOptions) -> Iterator[str]:
    table, digits = result.shown_rows, options.digits_or(DIGITS)
    fields = [field for field in result.fields if not describe(field).for_machines]
    if len(table) == 1 and any({"auc"} <= set(fields) - {"dropped", "unmatched"} <= lone for lone in _LONE_AUC):
        yield spell_in(next(table.rows()), "auc", digits)
    elif result.command == "table":
        yield from _paper_table(result, options)
    elif result.command == "threshold" and len(table) <= MOST_CARDS:
        yield from [line for row in table.rows() for line in ("", *_card(row, fields, digits))][1:]
    elif len(table):
        if result.command == "threshold":
            gated = {verdict.gate.field for verdict in result.verdicts}
            fields = [field for field in fields if parse(field).base not in _CARD_ONLY or field in gated]
        numeric = table.numeric_fields

        def spelled_batches() -> Iterator[SpelledBatch]:
            yield [[plain(field)] for field in fields]
            yield from ([spell_column(batch, field, digits) for field in fields] for batch in batches(table))

        yield from _streamed(spelled_batches, [field in numeric for field in fields])
    if "diff" in result.fields or result.command == "explain":
        from roccli.output.findings import findings

        if sentences := findings(result, options.lang):
            yield from [""] * bool(len(table)) + list(map(plain, sentences))


def _paper_table(result: Result, options: OutputOptions) -> Iterator[str]:
    """Each interval stands under its estimate, so that the table fits a screen."""
    from roccli.output.footnote import footnote
    from roccli.output.paper import readable

    table = readable(result, options)

    def rows() -> Iterator[list[str]]:
        for cells in chain([[column.heading for column in table.columns]], table.rows()):
            yield [cell.text for cell in cells]
            yield [cell.aside and f"({cell.aside})" for cell in cells]

    lines = _aligned(rows(), [column.is_numeric for column in table.columns])
    headings = list(islice(lines, 2))
    rule = "─" * max(map(width, headings))
    yield from chain([rule, *headings, rule], filter(None, lines), [rule, footnote(result, options.lang)])


def _card(row: Row, fields: Sequence[str], digits: int) -> list[str]:
    cells = {field: spell_in(row, field, digits) for field in fields if field in row and field != "direction"}
    heading = [[plain(field), cells.pop(field)] for field in (*identities(cells), "threshold")]
    matrix = [
        ["", "called positive", "called negative"],
        ["truly positive", f"tp {cells.pop('tp')}", f"fn {cells.pop('fn')}"],
        ["truly negative", f"fp {cells.pop('fp')}", f"tn {cells.pop('tn')}"],
    ]
    rates = []
    for field, text in cells.items():
        if not parse(field).bound:
            bounds = bounds_of(field, cells)
            interval = f"({cells[bounds[0]]} to {cells[bounds[1]]})" if bounds else ""
            rates.append([_ALSO_KNOWN_AS.get(field, field), text, interval])
    return [
        *_aligned(heading, [False, False]),
        "",
        *_aligned(matrix, [False, True, True]),
        "",
        *_aligned(rates, [False, True, False]),
    ]


def _aligned(rows: Iterable[Sequence[str]], to_right: Sequence[bool]) -> Iterator[str]:
    columns = list(zip(*rows, strict=True))
    return _streamed(lambda: [columns], to_right)


def _streamed(spelled_batches: Callable[[], Iterable[SpelledBatch]], to_right: Sequence[bool]) -> Iterator[str]:
    """Aligned lines. The batches are gone through twice, first for their widths, so that none has to be kept."""
    widths = [0] * len(to_right)
    for batch in spelled_batches():
        widths = [max(known, *_widths(cells)) for known, cells in zip(widths, batch, strict=True)]
    for batch in spelled_batches():
        yield from ("  ".join(row).rstrip() for row in zip(*map(_padded, batch, widths, to_right), strict=True))


def _widths(cells: Sequence[str]) -> Iterator[int]:
    return map(len if "".join(cells).isascii() else width, cells)


def _padded(cells: Sequence[str], columns: int, to_right: bool) -> list[str]:
    pad = str.rjust if to_right else str.ljust
    return [pad(cell, columns + len(cell) - used) for cell, used in zip(cells, _widths(cells), strict=True)]
