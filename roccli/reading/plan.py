"""From a request to the columns that will be read, and from those to a dataset or a frame."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from roccli.errors import Place, RoccliError, quoted
from roccli.listener import Listener
from roccli.reading.block import LABEL, NUMBER, TEXT, Block, Column, Columns, is_score, score_role
from roccli.reading.columns import infer_label, infer_score, position_of, positions_named
from roccli.reading.dataset import Dataset, Pile, split
from roccli.reading.labels import check_rule
from roccli.reading.request import Request
from roccli.reading.scan import Scan, Scanned
from roccli.reading.shards import Shards


class Plan:
    """An opened table, its --truth table if any, and the columns chosen in each so far."""

    def __init__(self, table: Shards, request: Request, listener: Listener, truth: Shards | None = None) -> None:
        check_rule(request.rule)
        if request.weight is not None and request.counts is not None:
            raise RoccliError("--weight and --count cannot be combined", "Multiply them into one column.")
        self.request, self.listener = request, listener
        given = (
            request.label,
            *request.scores,
            request.weight,
            request.counts,
            request.by,
            request.cluster,
            request.id,
        )
        asked = [spec for spec in given if spec is not None]
        self.table = table.open(request.dialect, asked, listener)
        self.truth = truth and truth.open(request.dialect, asked, listener)
        self.columns: Columns = {}
        self.truth_columns: Columns = {}
        for index, spec in enumerate(request.scores):
            self.add(score_role(index), spec, NUMBER)
        if request.id is not None:
            self.add("id", request.id, TEXT)
            if self.truth:
                self.add("id", request.id, TEXT, in_truth=True)
        weight = request.counts if request.weight is None else request.weight
        for role, name, kind in (
            ("weight", weight, NUMBER),
            ("group", request.by, TEXT),
            ("cluster", request.cluster, TEXT),
        ):
            if name is not None:
                only_in_truth = (
                    self.truth and positions_named(name, self.truth.names) and not positions_named(name, table.names)
                )
                self.add(role, name, kind, in_truth=bool(only_in_truth))

    def add(self, role: str, spec: str | int, kind: str, in_truth: bool = False) -> None:
        """`spec` is what the user typed, or a position from 0."""
        table, columns = (self.truth, self.truth_columns) if in_truth and self.truth else (self.table, self.columns)
        position = spec if isinstance(spec, int) else position_of(spec, table.names, table.file)
        columns[role] = Column(position, table.names[position], kind)

    def taken(self) -> set[int]:
        return {column.position for column in self.columns.values()}

    def add_label(self, any_number_of_classes: bool = False) -> None:
        table = self.truth or self.table
        spec: str | int | None = self.request.label
        if spec is None:
            taken = {column.position for column in self.truth_columns.values()} if self.truth else self.taken()
            spec = infer_label(table, taken, self.request.rule, any_number_of_classes)
            self.listener.note(f"{table.file}: the labels are in column {quoted(table.names[spec])}")
        self.add("label", spec, LABEL, in_truth=True)

    def add_scores(self, baseline: str | None = None, labelled: bool = True) -> "Plan":
        """Infer the label and the score, where the request names none. A `baseline` becomes the last score."""
        if baseline is not None:
            self.add("baseline", baseline, NUMBER)
        if labelled:
            self.add_label()
        if not self.score_names:
            position = infer_score(self.table, self.taken())
            self.listener.note(f"{self.table.file}: the scores are in column {quoted(self.table.names[position])}")
            self.add(score_role(0), position, NUMBER)
        if baseline is not None:
            last = self.columns.pop("baseline")
            others = [column for role, column in self.columns.items() if is_score(role)]
            # `-s old -s new --baseline old` means new against old.
            scores = [*([column for column in others if column != last] or others), last]
            self.columns = {role: column for role, column in self.columns.items() if not is_score(role)}
            self.columns |= {score_role(index): column for index, column in enumerate(scores)}
        return self

    def specs(self, score: int) -> tuple[str, str]:
        """What -l and -s would need, to choose the same label and score again."""

        def spec(table: Shards, column: Column) -> str:
            return column.name if table.names.count(column.name) == 1 else str(column.position + 1)

        label = (self.columns | self.truth_columns)["label"]
        return spec(self.truth or self.table, label), spec(self.table, self.columns[score_role(score)])

    @property
    def score_names(self) -> list[str]:
        return [column.name for role, column in self.columns.items() if is_score(role)]

    @property
    def label_column(self) -> Place:
        return Place((self.truth or self.table).file, column=(self.columns | self.truth_columns)["label"].name)

    def frame(self) -> Block:
        from roccli.reading.frames import aligned, read_frame, side_by_side

        block = read_frame(self.table, self.columns, self.listener)
        if self.truth is None or not self.truth_columns:
            return block
        truth = read_frame(self.truth, self.truth_columns, self.listener)
        return side_by_side(block, aligned(truth, block, (self.table.file, self.truth.file)))

    def dataset(self) -> Dataset:
        if self.truth:
            return self.dataset_of(self.frame(), self.score_names)
        scan = Scan(self.table.streams(self.columns), partial(split, self.request))
        pile = Pile(self.request, self.label_column).gather(scan, self.table.size, self.listener)
        return pile.dataset(self.table.file, self.score_names, self.listener)

    def dataset_of(self, frame: Block, score_names: list[str]) -> Dataset:
        pile = Pile(self.request, self.label_column).gather([Scanned(split(self.request, frame), 0, 1)], 1, Listener())
        return pile.dataset(self.table.file, score_names, self.listener)


def plan_for(
    paths: Sequence[str], request: Request, listener: Listener, checksum: Callable[[], Any] | None = None
) -> Plan:
    return Plan(
        Shards.at(paths, checksum),
        request,
        listener,
        None if request.truth is None else Shards.at([request.truth], checksum),
    )


def read_datasets(tables: Sequence[Sequence[str]], request: Request, listener: Listener) -> Iterator[Dataset]:
    for paths in tables:
        yield plan_for(paths, request, listener).add_scores().dataset()
