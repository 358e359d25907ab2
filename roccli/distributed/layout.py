"""Then the client decides from the sample which rows belong together, in *ranges* that each fit a worker.

A large group, or a table without groups, is cut at some of its scores. Small groups stay whole, and a hash of its
name chooses each one's range. Groups are numbered in the order of the ranges, so the ranges are one sorted whole.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from roccli.distributed.pieces import STANDS_FOR, Columns
from roccli.engine.ranking import orient
from roccli.reading.block import take
from roccli.reading.dataset import Dataset, ScoreColumn
from roccli.reading.rows import keys
from roccli.reading.rows.groups import GroupColumn, Groups

LARGE_GROUP = 0.25  # of a range


class Layout(NamedTuple):
    """The large groups' ranges come first, and then `shared` ranges of small groups."""

    column: ScoreColumn
    counted: bool  # false only under sampling weights
    has_gaps: bool
    group_columns: Sequence[GroupColumn]
    are_integers: list[bool]  # for each of those, whether every piece read it as integers
    large: list[Any]  # for each of those, the large groups' values
    borders: list[np.ndarray]  # for each large group, the keys at which its ranges meet. A tie cannot straddle one.
    shared: int

    @property
    def owners(self) -> list[int]:
        """The large group of each range that has one."""
        return [group for group, borders in enumerate(self.borders) for _ in range(len(borders) + 1)]

    def destinations(self, columns: Columns) -> np.ndarray:
        """For each row, the number of its large group or, after those, of its shared range."""
        names = [columns[column.role] for column in self.group_columns]
        if not len(names[0]):
            return np.empty(0, int)
        # Where some piece read a column as text, integers are hashed as their digits.
        typed = zip(names, self.are_integers, strict=True)
        hashes = keys.hashes_of([values if is_integer else values.cast("large_string") for values, is_integer in typed])
        found = ((hashes >> 32) * self.shared >> 32).view(np.int64) + len(self.borders)
        if self.borders:
            (known, codes), _, members = keys.cross([[[a], [b]] for a, b in zip(self.large, names, strict=True)])
            numbers = np.full(members.shape[1], -1)
            numbers[known] = np.arange(len(known))
            found = np.where(numbers[codes] < 0, found, numbers[codes])
        return found.astype(np.min_scalar_type(len(self.borders) + self.shared))


def layout_of(sample: Dataset, column: ScoreColumn, most_rows: int, threads: int) -> Layout:
    groups = sample.groups
    scores, stands_for = (np.concatenate([part[role] for part in sample.parts]) for role in (column.role, STANDS_FOR))
    codes = np.concatenate([part["group"] for part in sample.parts]) if groups else np.zeros(len(scores), int)
    rows = min(most_rows, math.ceil(stands_for.sum() / (2 * threads)))
    sizes = np.bincount(codes, stands_for, sample.group_count)
    is_large = sizes >= (LARGE_GROUP * rows if groups else 0)
    large, is_scored = np.flatnonzero(is_large), ~np.isnan(scores)
    chosen = (is_scored & (codes == code) for code in large)
    return Layout(
        column,
        sample.counted or "weight" not in sample.parts[0],
        sample.has_gaps,
        groups.columns if groups else (),
        [str(values.type).startswith("int") for values in groups.values] if groups else [],
        names_of(groups, large) if groups else [],
        [_borders(orient(scores[own], column.lower), stands_for[own], rows) for own in chosen],
        # The sample may have missed every small group.
        max(1, math.ceil(sizes[~is_large].sum() / rows)) if groups else 0,
    )


def names_of(groups: Groups, codes: np.ndarray) -> list[Any]:
    """These groups' values in each column."""
    return [take(values, members[codes]) for values, members in zip(groups.values, groups.members, strict=True)]


def _borders(sampled: np.ndarray, stands_for: np.ndarray, rows: int) -> np.ndarray:
    order, total = np.argsort(sampled), stands_for.sum()
    ranges = max(1, math.ceil(total / rows))
    return sampled[order][stands_for[order].cumsum().searchsorted(total * np.arange(1, ranges) / ranges)]
