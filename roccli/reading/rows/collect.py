"""Gathering the rows that were selected from each block into datasets."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from roccli.errors import Place, RoccliError
from roccli.listener import Listener
from roccli.reading.columns.targets import Target
from roccli.reading.dataset import Dataset, Rows, ScoreColumn
from roccli.reading.request import Request
from roccli.reading.rows import keys
from roccli.reading.rows.conditions import FITTED, JUDGED
from roccli.reading.rows.groups import GroupColumn, Groups
from roccli.reading.rows.labels import LEFT_OUT, NEGATIVE, POSITIVE, LabelSet
from roccli.reading.rows.select import SCORES, Selection, is_key
from roccli.reading.scales import check_limits

_DOUBLE = np.dtype(np.float64)


class Collector:
    """The rows selected so far. Numbers go into one growing array each, so they are never held twice."""

    def __init__(self, request: Request, label_column: Place, target: Target, use: int = JUDGED) -> None:
        self.request, self.target, self.use = request, target, use
        self.labels = LabelSet(request.rule, label_column)
        self.words: dict[str, dict[float, str]] = defaultdict(dict)
        self.is_binary = True
        self.counts: Counter[str] = Counter()
        self.lengths: list[int] = []
        self.numbers: dict[tuple[int, str], np.ndarray] = {}
        self.texts: dict[tuple[int, str], list[Any]] = defaultdict(list)
        self.precisions: dict[str, np.dtype] = {}

    def add(self, selection: Selection, lines_above: int = 0, share_read: float | None = 1.0) -> None:
        self.is_binary = len(selection.parts) != 1 or not self.request.many_classes
        if self.is_binary:
            self.labels.add(selection.labels, lines_above)
        for role, words in selection.words.items():
            self.words[role].update(words)
        # Memory that is reserved but never written costs nothing.
        growth = 1 if share_read == 1 else max(1.5, min(1.3 / share_read, 2048)) if share_read else 4
        self.lengths = self.lengths or [0] * len(selection.parts)
        for index, part in enumerate(selection.parts):
            start = self.lengths[index]
            self.lengths[index] += part[SCORES].shape[1]
            for role, values in part.items():
                if is_key(role):
                    self.texts[index, role].append(values)
                else:
                    numbers = values + self.counts["rows"] if role == "row" else values
                    self._append((index, role), start, numbers, growth)
        if selection.precisions != self.precisions:
            self.precisions = {k: max(own, self.precisions.get(k, own)) for k, own in selection.precisions.items()}
        self.counts.update(selection.counts)

    def parts(self) -> list[Rows]:
        """Without groups and clusters, which `datasets_of` numbers."""
        parts: list[Rows] = [{} for _ in self.lengths]
        for (index, role), values in self.numbers.items():
            held = values[..., : self.lengths[index]]
            parts[index].update(zip(self.precisions, held, strict=True) if role == SCORES else {role: held})
        return parts

    def dataset(self, parts: list[Rows], groups: Groups | None, listener: Listener) -> Dataset:
        request, labels, column, target = self.request, self.labels, self.labels.column, self.target
        if self.is_binary:
            option = "--fit-on" if self.use == FITTED else "--where" if request.where else ""
            try:
                labels.conclude()
            except RoccliError as error:
                raise RoccliError(
                    f"{error.problem}{f' among the rows of {option}' * bool(option)}", error.remedy, error.place
                ) from None
            if not request.positive and request.cases is None:
                listener.note(f"the positive label is {labels.listed(POSITIVE)}", column.file)
        if self.counts["left_out"] and self.use == JUDGED:
            text = f"left out {{rows}} labelled {labels.listed(LEFT_OUT)}"
            listener.note(text, column.file, rows=self.counts["left_out"])
        scores = [self._described(score, parts) for score in target.every_score]
        dropped = np.append(np.zeros(groups.count if groups else 1, np.int64), self.counts["groupless"])
        return Dataset(
            {} if target.label == "label" else {"label": column.column},
            column.column or "",
            {"negative": labels.spelled(NEGATIVE), "positive": labels.spelled(POSITIVE)},
            scores[: len(target.scores)],
            parts,
            request.count is not None,
            groups,
            dropped if request.drop_missing else None,
            self.counts["gaps"] > 0,
            scores[-1] if target.baseline else None,
        )

    def _described(self, score: ScoreColumn, parts: list[Rows]) -> ScoreColumn:
        if words := self.words.get(score.role):
            check_limits(words, [part[score.role] for part in parts], Place(score.file, column=score.name))
        return score._replace(precision=self.precisions.get(score.role, _DOUBLE).type, words=words or {})

    def _append(self, key: tuple[int, str], start: int, values: np.ndarray, growth: float) -> None:
        held, stop = self.numbers.get(key), start + values.shape[-1]
        if growth == 1 and not start:
            self.numbers[key] = values
            return
        if held is None or stop > held.shape[-1]:
            earlier, held = held, np.empty((*values.shape[:-1], int(stop * growth)), values.dtype)
            if earlier is not None:
                held[..., :start] = earlier[..., :start]
            self.numbers[key] = held
        held[..., start:stop] = values


def datasets_of(
    collectors: Sequence[Collector], group_columns: Sequence[GroupColumn], listener: Listener
) -> list[Dataset]:
    """A dataset for each collector. They share their codes of groups and clusters."""
    parts = [collector.parts() for collector in collectors]
    every = [(c, k, rows) for c, own in zip(collectors, parts, strict=True) for k, rows in enumerate(own)]

    def coded(role: str, roles: Sequence[str]) -> tuple[list[pa.Array], np.ndarray]:
        holders = [(c, k, rows) for c, k, rows in every if (k, roles[0]) in c.texts]
        codes, values, members = keys.cross([[c.texts.pop((k, each)) for c, k, _ in holders] for each in roles])
        for (_, _, rows), own in zip(holders, codes, strict=True):
            rows[role] = own
        return values, members

    groups = (
        Groups(group_columns, *coded("group", [column.role for column in group_columns])) if group_columns else None
    )
    if collectors[0].request.cluster is not None:
        coded("cluster", ["cluster"])
    return [
        c.dataset(own, groups if c.use == JUDGED else None, listener) for c, own in zip(collectors, parts, strict=True)
    ]
