"""First, workers read the table's parts. The selected rows stay there as *pieces*, and the client gets a sample."""

import copy
from collections import Counter
from collections.abc import Hashable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from roccli.distributed import parts
from roccli.distributed.cluster import Cluster
from roccli.distributed.parts import Part
from roccli.errors import Place, RoccliError
from roccli.listener import Listener
from roccli.reading.block import ColumnsByRole, is_score, take
from roccli.reading.columns.plan import Plan
from roccli.reading.columns.targets import Target
from roccli.reading.csv.quoting import unclosed_quote
from roccli.reading.dialect import Dialect
from roccli.reading.files.shards import Shards
from roccli.reading.files.sources import Source
from roccli.reading.read import Selector, collectors_for
from roccli.reading.rows import keys
from roccli.reading.rows.collect import Collector
from roccli.reading.rows.conditions import Tally
from roccli.reading.rows.select import SCORES, Selection, is_key
from roccli.reading.scan import Scan

# A piece's share of a thread's memory. Moving and sorting copy it several times.
PIECES_PER_MEMORY = 24
MOST_ROWS = 1 << 23
LEAST_BYTES = 2 << 20
SAMPLED_ROWS = 256
STANDS_FOR = "stands for"  # the role of the number of rows that a sampled one represents

Columns = dict[str, Any]  # one class's rows by role, with each group's column as it was read


class Summary(NamedTuple):
    samples: list[Selection]  # for each collector
    tally: Tally
    starts: dict[Hashable, str]  # as in Shards
    lines: int
    rest: bytes


class Reading(NamedTuple):
    """What a worker needs to read as the client would."""

    first: Source
    file: str
    dialect: Dialect
    asked: list[str]
    columns: ColumnsByRole
    selector: Selector
    collectors: list[Collector]  # still empty

    def piece(self, part: Part) -> tuple[Summary | RoccliError, list[list[Columns]]]:
        """An error is returned, since only the client knows how many lines lie above the part."""
        collectors, tally, read_bytes = copy.deepcopy(self.collectors), Counter[Any](), 0
        try:
            table = parts.shards_of(self.first, part, self.file).open(self.dialect, self.asked, Listener())
            scan = Scan(parts.streams_of(table, part, self.columns), self.selector.apply, part.span is not None)
            for (selections, own_tally), lines_above, bytes_used in scan:
                read_bytes += bytes_used
                tally.update(own_tally)
                for collector, selection in zip(collectors, selections, strict=True):
                    collector.add(selection, lines_above, read_bytes / part.size)
        except RoccliError as error:
            return error, []
        rows = list(map(_classes_of, collectors))
        return Summary(list(map(_sample_of, collectors, rows)), tally, table.starts, scan.line, scan.rest), rows


def rows_per_task(cluster: Cluster, plan: Plan) -> int:
    table, columns = plan.main.table, plan.main.columns
    longest_keys = (max(map(len, table.head(c.position)), default=0) for role, c in columns.items() if is_key(role))
    numbers = sum(is_score(role) or role == "weight" for role in columns)
    row_bytes = (8 * numbers + sum(8 + length for length in longest_keys)) * (1 + bool(plan.request.fit_on))
    return min(cluster.memory // PIECES_PER_MEMORY // row_bytes, MOST_ROWS)


def read_pieces(cluster: Cluster, plan: Plan, targets: Sequence[Target]) -> tuple[list[Any], list[Collector]]:
    """The futures of the pieces, and collectors that know all that `collected`'s do, but hold a sample of the rows."""
    table, client = plan.main.table, cluster.client
    assert isinstance(table, Shards)
    selector = Selector(plan.request, targets, plan.main.preparation)
    collectors = collectors_for(plan, selector)
    opening = parts.absolute(table.first_source), table.file, table.dialect, table.asked
    reading = Reading(*opening, plan.main.columns, selector, copy.deepcopy(collectors))
    fair_share = max((table.size or 0) // (2 * cluster.threads), LEAST_BYTES)
    size = min(int(rows_per_task(cluster, plan) * parts.stored_row_bytes(table)) + 1, fair_share)

    def submit(part: Part) -> tuple[Any, Any]:
        piece = client.submit(reading.piece, part, pure=False)
        return piece, client.submit(itemgetter(0), piece, priority=1)

    every_part = list(parts.parts_of(table, size))
    submitted, lines_above, rest = list(map(submit, every_part)), 0, b""
    for index, part in enumerate(every_part):
        if rest:
            # The span did not start a row after all.
            submitted[index] = submit(part._replace(carried=rest))
        summary = submitted[index][1].result()
        if isinstance(summary, RoccliError):
            raise summary.below(lines_above)
        for start, name in summary.starts.items():
            table.add_start(start, name)
        plan.tally.update(summary.tally)
        for collector, sample in zip(collectors, summary.samples, strict=True):
            if sample.parts:
                collector.add(sample, lines_above, None)
        if part.is_last and summary.rest:
            raise unclosed_quote(Place(part.sources[-1].name, lines_above + summary.lines + 1))
        lines_above, rest = (0, b"") if part.is_last else (lines_above + summary.lines, summary.rest)
        plan.listener.progress("Reading", index + 1, len(every_part))
    plan.conclude_conditions()
    return [piece for piece, _ in submitted], collectors


def _classes_of(collector: Collector) -> list[Columns]:
    """The positives and the negatives; or neither, of shards that are empty."""
    classes: list[Columns] = list(collector.parts())
    for (side, role), chunks in collector.texts.items():
        classes[side][role] = keys.concatenated([chunk for chunk in chunks if len(chunk)] or chunks)
    return classes


def _sample_of(collector: Collector, classes: list[Columns]) -> Selection:
    """Random rows, and those that the reader's checks look for: each score's extremes, and its detection limits."""
    samples, random = [], np.random.default_rng(list(collector.lengths))
    for columns, length in zip(classes, collector.lengths, strict=True):
        chosen = [random.choice(length, min(length, SAMPLED_ROWS), replace=False)]
        for role in filter(is_score, columns):
            scores = columns[role]
            ends = [end.reduce(scores, initial=np.nan) for end in (np.fmin, np.fmax)]
            chosen += [np.flatnonzero(scores == value)[:1] for value in (*ends, *collector.words.get(role, ()))]
        rows = np.unique(np.concatenate(chosen))
        sample = {role: take(column, rows) for role, column in columns.items()}
        sample[SCORES] = np.array([sample.pop(role) for role in collector.precisions])
        samples.append(sample | {STANDS_FOR: np.full(len(rows), length / max(len(rows), 1))})
    labels = list(collector.labels.seen.values())
    return Selection(samples, labels, collector.counts, dict(collector.words), collector.precisions)
