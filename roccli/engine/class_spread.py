"""The spread of a weighted mean of AUCs that share their rows: a unit's error is the sum of its errors in each."""

from collections.abc import Sequence

import numpy as np

from roccli.engine.cases import Cases, Sample
from roccli.engine.guarded import ONE_UNIT, Guard, Moments, evenness_of
from roccli.engine.influence import UnitCodes, of_rows, row_shares, sum_by_group
from roccli.engine.ranking import Ranked
from roccli.engine.variance import Spread, bessel, placements


@np.errstate(divide="ignore", invalid="ignore")
def spread_of_classes(
    classes: Sequence[Ranked], rows: Sequence[Sequence[np.ndarray]], aucs: np.ndarray, shares: np.ndarray
) -> tuple[Spread, list[Guard]]:
    """`aucs` and `shares` have a line per class. Two classes with mirrored scores give their one AUC's interval."""
    problems = [ranked.cases for ranked in classes if ranked.cases is not None]
    samples, count = [sample for cases in problems for sample in cases.samples], problems[0].group_count
    units, copies = _units(problems[0], samples, [each for pair in rows for each in pair])

    def total(values: np.ndarray, power: int) -> np.ndarray:
        """The sum of a power over units, from values that add up each unit's copies."""
        return sum_by_group(copies * np.square(values / copies) * (values / copies) ** (power - 2), units.groups, count)

    errors, unbiased_errors, expected_squares, weights = np.zeros((4, len(copies)))
    squares, evenness, lacks_variance = np.zeros(count), np.ones(count), ~(shares > 0).any(axis=0)
    for index, sample in enumerate(samples):
        k, own = index // 2, row_shares(sample, count)
        deviations = np.nan_to_num(placements(classes[k])[index % 2] - of_rows(aucs[k], sample), copy=False)
        share, error = units.sum(index, own), units.sum(index, own * deviations) * shares[k][units.groups]
        size, own_squares = 1 / total(share, 2), total(error, 2)
        has_variance = np.isfinite(size) & (size > ONE_UNIT)
        lacks_variance |= (shares[k] > 0) & ~has_variance
        squares += own_squares
        errors += error
        unbiased_errors += error * np.where(has_variance, np.sqrt(bessel(size)), 1)[units.groups]
        # For Satterthwaite's degrees of freedom, a side's squared errors are shared out as its squared weights are.
        own_evenness = evenness_of(size, total(share, 4))
        evenness = np.fmin(evenness, own_evenness)
        scale = own_squares * size * np.sqrt(bessel(size * own_evenness))
        expected_squares += np.square(share) / copies * np.where(has_variance, scale, 0)[units.groups]
        weights += share / copies * shares[k][units.groups]

    # Each side of each class has its guard, whose size follows from what its units weigh in the whole mean.
    guards = []
    for index, sample in enumerate(samples):
        k, counts = index // 2, shares[index // 2] > 0
        weight = sum_by_group(row_shares(sample, count) * weights[units.codes[index]], sample.groups, count)
        below, above = np.where(counts, [aucs[k], 1 - aucs[k]], 0)
        guards.append(Guard(below, above, np.where(counts, 1 / weight, np.inf)))
    variance, size = total(unbiased_errors, 2), np.min([guard.size for guard in guards], axis=0)
    degrees = 2 * np.square(squares) / total(expected_squares, 2)
    moments = Moments.of(variance, total(errors, 2), total(errors, 3), degrees, size, evenness)
    return Spread(np.where(lacks_variance, np.nan, variance), size, size, size, moments), guards


def _units(cases: Cases, samples: Sequence[Sample], rows: Sequence[np.ndarray]) -> tuple[UnitCodes, np.ndarray]:
    """The clusters or else the table's rows, and the copies of each: a row that stands for c cases is c units."""
    is_clustered = cases.positives.clusters is not None
    units = UnitCodes.of(samples, [sample.clusters for sample in samples] if is_clustered else rows, cases.group_count)
    copies = np.ones(len(units.groups))
    if cases.counted and not is_clustered:
        for codes, sample in zip(units.codes, samples, strict=True):
            copies[codes] = sample.weights_or_ones
    return units, copies
