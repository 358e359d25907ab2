"""Spreads that need the unsorted rows: of clustered rows, and of a paired difference."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from roccli.engine.cases import Cases, Sample, pooled
from roccli.engine.ranking import Ranked
from roccli.engine.variance import Spread, class_sums, combine, placements, powers, spread_of_rows


class UnitCodes(NamedTuple):
    """The independent units that rows fall into. No unit straddles two groups."""

    codes: list[np.ndarray]  # the unit of each row, for each sample
    groups: np.ndarray  # the group of each unit

    @classmethod
    def of(cls, samples: Sequence[Sample], names: Sequence[Any], group_count: int) -> "UnitCodes":
        """A name that occurs in several groups is a unit in each."""
        groups = np.zeros(max(int(each.max(initial=0)) for each in names) + 1, np.intp)
        if group_count > 1:
            named = [sample._replace(clusters=each) for sample, each in zip(samples, names, strict=True)]
            for sample in named:
                groups[sample.clusters] = sample.groups_or_zeros
            if not all(np.array_equal(groups[sample.clusters], sample.groups_or_zeros) for sample in named):
                units, groups = pooled(named).units()
                return cls(np.split(units, np.cumsum([len(each) for each in names])[:-1]), groups)
        return cls(list(names), groups)

    def sum(self, sample: int, values: np.ndarray | None) -> np.ndarray:
        return np.bincount(self.codes[sample], values, len(self.groups))


def spread_of(ranked: Ranked, auc: np.ndarray) -> Spread:
    if ranked.cases is None or ranked.cases.positives.clusters is None:
        return spread_of_rows(ranked, auc)
    return spread_of_placements(ranked, placements(ranked), auc)


@np.errstate(divide="ignore", invalid="ignore")
def spread_of_placements(ranked: Ranked, values: Sequence[np.ndarray], mean: np.ndarray) -> Spread:
    """`values` has an array for each class of `ranked`: placements, or their differences between two scores."""
    cases = ranked.cases
    assert cases is not None
    deviations = [own - of_rows(mean, sample) for own, sample in zip(values, cases.samples, strict=True)]
    if cases.positives.clusters is not None:
        return _spread_of_clusters(cases, deviations)
    classes = []
    for side, sample, own in zip(ranked.sides, cases.samples, deviations, strict=True):
        is_weighted = sample.weights is not None and not cases.counted
        terms = powers(own, row_shares(sample, cases.group_count) if is_weighted else sample.weights, cases.counted)
        sums = [sum_by_group(each, sample.groups, cases.group_count) for each in terms]
        classes.append(class_sums(sums, np.ones(1) if is_weighted else side.total, side.cases))
    return combine(classes)


def sum_by_group(values: np.ndarray, groups: np.ndarray | None, count: int) -> np.ndarray:
    if groups is None or count == 1:
        return np.array([values.sum(dtype=float)])
    return np.bincount(groups, values, count)


def of_rows(values: np.ndarray, sample: Sample) -> np.ndarray:
    """Each row's entry, of an array with an entry per group."""
    return values if sample.groups is None or len(values) == 1 else values.take(sample.groups)


def row_shares(sample: Sample, group_count: int) -> np.ndarray:
    """Each row's share of the weight that its class has in its group."""
    weights = sample.weights_or_ones
    return weights / of_rows(sum_by_group(weights, sample.groups, group_count), sample)


def _spread_of_clusters(cases: Cases, deviations: Sequence[np.ndarray]) -> Spread:
    units = UnitCodes.of(cases.samples, [sample.clusters for sample in cases.samples], cases.group_count)

    def total(values: np.ndarray) -> np.ndarray:
        return sum_by_group(values, units.groups, cases.group_count)

    classes, errors, shares, holds, sizes = [], [], [], [], []
    for index, sample in enumerate(cases.samples):
        own, rows = row_shares(sample, cases.group_count), units.sum(index, None)
        share, error, held = units.sum(index, own), units.sum(index, own * deviations[index]), rows > 0
        sums = [total(terms) for terms in (*powers(error, None, False), np.square(share), np.square(np.square(share)))]
        classes.append(class_sums(sums, np.ones(1), total(held)))
        errors.append(error)
        shares.append(share)
        holds.append(held)
        # Kish's size over the clusters' mean weights, which is their number where rows have no sampling weights.
        means = held * 1.0 if cases.counted else share / np.maximum(rows, 1)
        sizes.append(np.nan_to_num(np.square(total(means)) / total(np.square(means))))
    cubes = total(powers(errors[0] + errors[1], None, False)[1])
    spread = combine(classes, total(errors[0] * errors[1]), cubes, total(holds[0] | holds[1]))
    # A hard cluster that holds both classes costs pairs on both sides, so for the guard it weighs as much as both.
    size = 1 / (1 / spread.moments.size + total(shares[0] * shares[1]))
    return spread._replace(m=sizes[0], n=sizes[1], moments=spread.moments._replace(size=size))
