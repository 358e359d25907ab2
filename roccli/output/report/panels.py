"""A score's panel: its charts, and everything that its slider can show."""

import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from roccli.languages import words_for
from roccli.output.people import Cell, ReadableTable
from roccli.output.report import charts, shells
from roccli.output.spelling import is_group
from roccli.report import Panel, Report

LONGEST_NAME = 200
COMMAND_BYTES = 1000
STOP_BYTES = 360_000  # of all panels together

Stops = dict[str, list[Any]]  # each text and place that the script can show, at every stop


class PanelView(NamedTuple):
    name: str
    auc: Cell
    average_precision: str
    is_lower: bool
    roc: str  # the points of a polyline
    precision_recall: str
    histogram: charts.Histogram
    commands: dict[str, str]  # by shell
    stops: Stops
    start: int

    @property
    def first(self) -> dict[str, Any]:
        """What is shown before the slider moves."""
        return {name: column[self.start] for name, column in self.stops.items()}


def panel_views(report: Report, commands: Sequence[Sequence[str]], lang: str, digits: int) -> list[PanelView]:
    table = ReadableTable(report.areas, lang, digits)
    words, auc = table.words, next(column for column in table.columns if column.field == "auc")

    def view(panel: Panel, command: Sequence[str]) -> PanelView:
        row, found = panel.row, panel.exploration
        ungrouped = {field: value for field, value in row.items() if not is_group(field)}
        names = [*(words.value(field, row.get(field)) for field in ("file", "score")), words.place(ungrouped)]
        is_lower = bool(panel.stops.every_row.column("is_lower")[0])
        stops = _stops(panel, lang, digits)
        cutoffs = ["", *(text.partition(" ")[2] for text in stops["threshold"][1:])]  # the first stop has no command
        histogram = charts.histogram(found.bins, cutoffs[1:], is_lower)
        lines = shells.spellings(command, cutoffs) if command and _bytes_in(command) <= COMMAND_BYTES else {}
        stops["threshold"][0] = words_for(lang, "report")["no_case"]
        stops |= {f"at{k}": [at and shells.quote(at, shell) for at in cutoffs] for k, shell in enumerate(lines)}
        return PanelView(
            words.say("comma").join(filter(None, names))[:LONGEST_NAME],
            table.cell(row, auc),
            table.number("ap", found.average_precision),
            is_lower,
            charts.corners(found.roc),
            charts.corners(found.precision_recall),
            histogram,
            lines,
            *_thinned(stops | {"cut": histogram.cuts.tolist()}, found.start, STOP_BYTES // len(report.panels)),
        )

    return list(map(view, report.panels, commands))


def _stops(panel: Panel, lang: str, digits: int) -> Stops:
    table = ReadableTable(panel.stops, lang, digits)
    columns = zip(table.columns, zip(*table.rows(), strict=True), strict=True)
    stops: Stops = {column.field: list(map(str, cells)) for column, cells in columns if column.is_numeric}
    tpr, fpr, precision = (panel.stops.every_row.column(field) for field in ("tpr", "fpr", "precision"))
    for name, shares in {"roc_x": fpr, "roc_y": 1 - tpr, "pr_x": tpr, "pr_y": 1 - precision}.items():
        stops[name] = [None if math.isnan(place) else place for place in charts.placed(shares).tolist()]
    return stops


def _thinned(stops: Stops, start: int, room: int) -> tuple[Stops, int]:
    """As many as fit in `room` bytes, which is fewer where numbers are long. Returns the new place of `start` too."""
    count = len(stops["cut"])
    kept = np.union1d(np.linspace(0, count - 1, min(count, count * room // _bytes_in(stops))).round(), [start])
    return {name: [column[int(k)] for k in kept] for name, column in stops.items()}, int(kept.searchsorted(start))


def _bytes_in(data: Any) -> int:
    return len(json.dumps(data, separators=(",", ":")))
