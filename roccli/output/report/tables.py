"""A result's table: the weakest rows first, the best and the failed marked, and a forest plot beside them."""

import math
from typing import NamedTuple

import numpy as np

from roccli.engine.score_bins import round_edges
from roccli.fields import IDENTITY
from roccli.output.people import Cell, ReadableTable, estimate_in, failing, limits_on, summing_up, worst_first
from roccli.output.report.charts import Tick
from roccli.output.spelling import is_group, kind_of, width
from roccli.output.words import Words, clipped
from roccli.result import Result

MOST_ROWS = 200
MOST_BYTES = 150_000
ROW_BYTES, CELL_BYTES = 260, 60  # of markup
LONGEST_CELL = 200
# Widths in rem, by which the page tells whether the table fits.
CHARACTER, PADDING, LONG_NAME, FOREST = 0.56, 1.0, 10, 11


class RowView(NamedTuple):
    cells: list[Cell]
    is_failed: bool
    is_best: bool
    is_summary: bool
    interval: tuple[float, ...] | None  # the estimate and its bounds, in percent of the forest plot's width


class Forest(NamedTuple):
    heading: str
    ticks: list[Tick]
    reference: float | None  # chance, or no difference
    limits: list[float]  # of the gates


class TableView(NamedTuple):
    title: str
    shared: list[tuple[Cell, Cell]]  # the heading and the value of each name that all rows have in common
    headings: list[Cell]
    names: int  # how many of the first columns say which row this is
    rows: list[RowView]
    rows_left_out: int
    is_worst_first: bool
    forest: Forest | None
    least_width: int


def table_view(result: Result, lang: str, digits: int) -> TableView:
    table, order = ReadableTable(result, lang, digits), worst_first(result)[:MOST_ROWS]
    room = MOST_BYTES
    lines: list[list[Cell]] = []
    for cells in table.rows(order):
        cells = [cell._replace(text=clipped(cell.text, LONGEST_CELL)) for cell in cells]
        pairs = zip(table.columns, cells, strict=True)
        room -= ROW_BYTES + sum(CELL_BYTES + _bytes_in(f"{column.heading.text}{cell}") for column, cell in pairs)
        if room < 0 and lines:
            break
        lines.append(cells)
    order = order[: len(lines)]

    names = [k for k, column in enumerate(table.columns) if kind_of(column.field) == IDENTITY]
    values = {k: result.table.column(table.columns[k].field) for k in names}
    telling = [k for k in names if len({line[k] for line in lines}) > 1 or (values[k] != values[k][:1]).any()]
    telling = telling or [k for k in names if table.columns[k].field != "baseline"][-1:]
    kept = [*telling, *(k for k in range(len(table.columns)) if k not in names)]
    headings, shown = [table.columns[k].heading for k in kept], [[line[k] for k in kept] for line in lines]
    forest, intervals = _forest(result, order, table.words)
    marks = (mask[order].tolist() for mask in (failing(result), _best(result), summing_up(result.shown_rows)))
    return TableView(
        table.title,
        [(table.columns[k].heading, lines[0][k]) for k in names if k not in telling],
        headings,
        len(telling),
        list(map(RowView, shown, *marks, intervals)),
        len(result) - len(lines),
        result.shown is None and any(map(is_group, result.fields)),
        forest,
        math.ceil(sum(map(_least_width, headings, zip(*shown, strict=True))) + FOREST * bool(forest)),
    )


def _bytes_in(text: str) -> int:
    return len(text.encode(errors="replace")) + 4 * sum(map(text.count, "<>&'\""))


def _least_width(heading: Cell, cells: tuple[Cell, ...]) -> float:
    """A heading wraps between its words, an interval under its estimate, and a long name anywhere."""
    longest = max(width(part) for cell in cells for part in (cell.text, f"({cell.aside})"))
    word = 0.85 * max(map(width, heading.text.split() or [""]))
    return PADDING + min(CHARACTER * max(longest, word), LONG_NAME)


def _best(result: Result) -> np.ndarray:
    """The rows with the highest AUC, among several that each cover a whole score."""
    table = result.shown_rows
    rivals = summing_up(table) if any(map(is_group, result.fields)) else np.ones(len(table), bool)
    if "baseline_auc" in result.fields or "auc" not in result.fields or rivals.sum() < 2:
        return np.zeros(len(table), bool)
    return rivals & (table.column("auc") == table.column("auc")[rivals].max())


def _forest(result: Result, order: np.ndarray, words: Words) -> tuple[Forest | None, list[tuple[float, ...] | None]]:
    field, reference = estimate_in(result)
    if len(order) < 2 or "ci_low" not in result.fields:
        return None, [None] * len(order)
    estimates, *bounds = (result.shown_rows.column(name)[order] for name in (field, "ci_low", "ci_high"))
    values = np.array([estimates, *(np.where(np.isnan(bound), estimates, bound) for bound in bounds)])
    limits = limits_on(result, field)[:1]
    covered = np.concatenate([values[~np.isnan(values)], limits, [reference] * (field == "diff")])
    low, high = (covered.min(), covered.max()) if len(covered) else (0.0, 1.0)
    edges = round_edges(low, max(high, low + 1e-4), 4)

    def placed(value: float) -> float:
        return round(float(100 * (value - edges[0]) / np.ptp(edges)), 1)

    ticks = [Tick(placed(edge), f"{edge:.6g}") for edge in edges]
    at_reference = placed(reference) if 0 <= placed(reference) <= 100 else None
    forest = Forest(words.heading(field), ticks, at_reference, list(map(placed, limits)))
    return forest, [None if math.isnan(row[0]) else tuple(map(placed, row)) for row in values.T]
