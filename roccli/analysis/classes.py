"""The rows of `multiclass`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from roccli.analysis.series import Scored, Series, sort
from roccli.engine.multiclass import AVERAGES, Classes
from roccli.errors import RoccliError, listed
from roccli.listener import Listener
from roccli.reading.classes import ClassTable
from roccli.table import Table


class Multiclass:
    """A class with no rows is undefined, and is left out of every average."""

    def __init__(
        self, found: ClassTable, lower: bool, counted: bool, identity: dict[str, str], listener: Listener
    ) -> None:
        self.found, self.identity = found, identity
        self.sizes = np.bincount(found.labels, found.weights if counted else None, len(found.names)).astype(np.int64)
        self.present = self.sizes > 0
        self.names = [name for name, size in zip(found.names, self.sizes, strict=True) if size]
        if len(self.names) < 2:
            raise RoccliError(
                f"the labels hold {listed(self.names) or 'nothing'}, and no other class",
                "At least two classes are needed.",
            )
        labels, scores = found.labels, found.scores
        if not self.present.all():
            absent = listed(name for name in found.names if name not in self.names)
            listener.note(f"these classes have no rows, so they are undefined and left out of the averages: {absent}")
            labels, scores = (self.present.cumsum() - 1)[labels], [scores[k] for k in np.flatnonzero(self.present)]
        self.classes = Classes(labels, scores, found.weights, lower, counted)

    def add_rows(self, table: Table, average: str | None) -> None:
        if average is not None and average not in AVERAGES:
            raise RoccliError(f"there is no average {average!r}", f"The averages are {', '.join(AVERAGES)}.")
        classes = self.classes
        dropped: dict[str, Any] = {} if self.found.dropped is None else {"dropped": self.found.dropped}
        aucs = classes.one_vs_rest() if average in (None, "macro", "weighted") else np.empty(0)
        if average is None:
            every = np.full(len(self.sizes), np.nan)
            every[self.present] = aucs
            counts = {"n_pos": self.sizes, "n_neg": self.sizes.sum() - self.sizes}
            table.add(
                {**self.identity, "class": np.array(self.found.names, dtype=object), **counts, "auc": every, **dropped}
            )
        formulas = {
            "macro": aucs.mean,
            "weighted": lambda: np.average(aucs, weights=classes.sizes()),
            "micro": classes.micro,
            "hand_till": classes.hand_till,
        }
        for name in AVERAGES if average is None else [average]:
            table.add({**self.identity, "average": name, "auc": formulas[name](), **dropped})  # type: ignore[operator]

    def each_class(self) -> Iterator[Series]:
        for index, name in enumerate(self.names):
            yield sort(Scored({**self.identity, "score": name}, self.classes.against_rest(index)), Listener())
