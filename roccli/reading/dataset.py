"""A table's rows, split into positives and negatives as they are read."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from roccli.errors import Place, listed, plural
from roccli.listener import Listener
from roccli.reading import keys
from roccli.reading.block import Block, is_score, take
from roccli.reading.labels import LEFT_OUT, NEGATIVE, POSITIVE, Census, Sighting, judge
from roccli.reading.request import Request
from roccli.reading.scan import Scanned
from roccli.reading.screening import KEY_ROLES, screen


class Rows(NamedTuple):
    """One class's columns. A dropped score is NaN."""

    scores: list[np.ndarray]
    weights: np.ndarray | None
    groups: np.ndarray | None
    clusters: np.ndarray | None


class Dataset(NamedTuple):
    file: str
    score_names: list[str]
    positives: Rows
    negatives: Rows
    counted: bool
    dropped: int | None  # rows without a label, weight, group or cluster; None unless dropping was asked for
    has_gaps: bool = False
    group_names: Any = None  # an Arrow array, by group code
    dropped_groups: np.ndarray | None = None  # the group of each dropped row that has one


class Piece(NamedTuple):
    """One block, split."""

    columns: dict[tuple[int, str], Any]  # by class and role
    sightings: list[Sighting]
    dropped: int
    left_out: int
    has_gaps: bool


DROPPED = -1  # a third class, of which only the groups are kept


def split(request: Request, block: Block) -> Piece:
    screened = screen(block, request, partial(judge, rule=request.rule))
    kept = {role: column for role, column in screened.block.columns.items() if role not in ("label", "id")}
    columns: dict[tuple[int, str], Any] = {}
    for side in (POSITIVE, NEGATIVE):
        rows = screened.rows_with(side)
        columns |= {(side, role): take(column, rows) for role, column in kept.items()}
    dropped = 0
    if screened.dropped is not None:
        dropped = int(np.count_nonzero(screened.dropped))
        if "group" in kept:
            columns[DROPPED, "group"] = take(
                kept["group"], (screened.dropped & ~keys.is_empty(kept["group"])).nonzero()[0]
            )
    return Piece(columns, screened.sightings, dropped, screened.left_out, screened.has_gaps)


class Pile:
    """The pieces read so far. Numbers go into one growing array each, so they are never held twice."""

    def __init__(self, request: Request, label_column: Place) -> None:
        self.request, self.census = request, Census(request.rule, label_column)
        self.numbers: dict[tuple[int, str], np.ndarray] = {}
        self.lengths: dict[tuple[int, str], int] = defaultdict(int)
        self.texts: dict[tuple[int, str], list[Any]] = defaultdict(list)
        self.dropped = self.left_out = 0
        self.has_gaps = False

    def gather(self, scanned: Iterable[Scanned[Piece]], size: int | None, listener: Listener) -> "Pile":
        used = 0
        for piece, lines_above, bytes_used in scanned:
            used += bytes_used
            self.census.add(piece.sightings, lines_above)
            self.dropped += piece.dropped
            self.left_out += piece.left_out
            self.has_gaps |= piece.has_gaps
            # Memory that is reserved but never written costs nothing.
            growth = max(1.5, min(1.3 * size / used, 2048)) if size and used else 4
            for key, values in piece.columns.items():
                if key[1] in KEY_ROLES:
                    self.texts[key].append(values)
                else:
                    self._append(key, values, growth)
            listener.progress("Reading", used, size)
        return self

    def rows(self, side: int, codes: dict[tuple[int, str], np.ndarray]) -> Rows:
        columns = {role: values[: self.lengths[s, role]] for (s, role), values in self.numbers.items() if s == side}
        scores = [values for role, values in columns.items() if is_score(role)]
        return Rows(scores, columns.get("weight"), codes.get((side, "group")), codes.get((side, "cluster")))

    def dataset(self, file: str, score_names: list[str], listener: Listener) -> Dataset:
        conclude_labels(self.census, self.left_out, listener)
        codes: dict[tuple[int, str], np.ndarray] = {}
        distinct = {}
        for role in KEY_ROLES:
            if parts := [key for key in self.texts if key[1] == role]:
                found, distinct[role] = keys.factorize([self.texts.pop(key) for key in parts])
                codes |= dict(zip(parts, found, strict=True))
        return Dataset(
            file,
            score_names,
            self.rows(POSITIVE, codes),
            self.rows(NEGATIVE, codes),
            self.request.counts is not None,
            self.dropped if self.request.drop_missing else None,
            self.has_gaps,
            distinct.get("group"),
            codes.get((DROPPED, "group")),
        )

    def _append(self, key: tuple[int, str], values: np.ndarray, growth: float) -> None:
        start = self.lengths[key]
        stop = self.lengths[key] = start + len(values)
        if key not in self.numbers or stop > len(self.numbers[key]):
            larger = np.empty(int(stop * growth))
            larger[:start] = self.numbers.get(key, larger)[:start]
            self.numbers[key] = larger
        self.numbers[key][start:stop] = values


def conclude_labels(census: Census, left_out: int, listener: Listener) -> None:
    census.conclude()
    where = f"{census.column.file}: " if census.column.file else ""
    if not census.rule.positive:
        listener.note(f"{where}the positive label is {listed(census.spelled(POSITIVE))}")
    if left_out:
        listener.note(f"{where}left out {plural(left_out, 'row')} labelled {listed(census.spelled(LEFT_OUT), 5)}")
