"""The spread of an AUC, from each row's *placement*: the share of its pairs that the score gets right.

DeLong, DeLong and Clarke-Pearson (1988) for independent rows; Obuchowski (1997) for clusters.
"""

from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from roccli.engine.guarded import Moments, evenness_of
from roccli.engine.ranking import Groups, Outcome, Ranked, Side, Walk, Window, groups_of
from roccli.engine.steps import Partial, cross, fold, merge


class Spread(NamedTuple):
    """What the interval methods need to know about an estimate. Each field has an entry per group."""

    variance: np.ndarray  # DeLong's; NaN where it cannot be estimated
    m: np.ndarray  # the effective number of positives
    n: np.ndarray
    units: np.ndarray  # how many independent rows or clusters there are
    moments: Moments


class Sums(NamedTuple):
    """Sums over one class's units. A unit's *share* is of the class's weight, and its *error* is its share times its
    placement's distance from the AUC."""

    squared_errors: np.ndarray
    cubed_errors: np.ndarray
    squared_shares: np.ndarray
    fourth_shares: np.ndarray
    units: np.ndarray

    @property
    def size(self) -> np.ndarray:
        """Kish's effective number of units."""
        return 1 / self.squared_shares

    @property
    def degrees(self) -> np.ndarray:
        """Of the variance. Placements are bounded, so it is about twice as steady as that of Gaussian values."""
        return 2 * (self.size * self.evenness - 1)

    @property
    def evenness(self) -> np.ndarray:
        return evenness_of(self.size, self.fourth_shares)


def once_per_score(work: Callable[[Ranked], Outcome]) -> Callable[[Ranked], Outcome]:
    """Keep an outcome for as long as its score is kept, so that all pairs of k scores cost k walks."""
    outcomes: WeakKeyDictionary[Walk, Outcome] = WeakKeyDictionary()

    @wraps(work)
    def remembered(ranked: Ranked) -> Outcome:
        if ranked.walk not in outcomes:
            outcomes[ranked.walk] = work(ranked)
        return outcomes[ranked.walk]

    return remembered


@once_per_score
def placements(ranked: Ranked) -> tuple[np.ndarray, np.ndarray]:
    """The positives' and the negatives', in the order of the unsorted rows. The score is ranked with `keep_order`."""
    assert ranked.cases is not None
    positives, negatives = (np.empty(len(sample.scores)) for sample in ranked.cases.samples)
    ranked.walk(partial(_scatter, (positives, negatives)))
    positives.flags.writeable = negatives.flags.writeable = False
    return positives, negatives


@np.errstate(divide="ignore", invalid="ignore")
def spread_of_rows(ranked: Ranked, auc: np.ndarray) -> Spread:
    """For independent rows, in one walk and no memory per row."""
    classes = []
    for side, windows in zip(ranked.sides, zip(*ranked.walk(partial(_sum_window, auc)), strict=True), strict=True):
        sums = [merge(np.add, partials, ranked.group_count) for partials in zip(*windows, strict=True)]
        classes.append(class_sums(sums, side.total, side.cases))
    return combine(classes)


def powers(deviations: np.ndarray, weights: np.ndarray | None, counted: bool) -> list[np.ndarray]:
    """Each row's terms for `class_sums`. A row that stands for c cases is c units, each of weight 1."""
    if weights is None or counted:
        squares = np.square(deviations) if weights is None else np.square(deviations) * weights
        return [squares, squares * deviations]
    squared_weights = np.square(weights, dtype=float)
    return [*powers(deviations * weights, None, False), squared_weights, np.square(squared_weights)]


def class_sums(sums: Sequence[np.ndarray], total: np.ndarray, units: np.ndarray) -> Sums:
    """From the sums of `powers`, for weights that add up to `total`."""
    total = total * 1.0
    squares, cubes, second, fourth = (*sums, total, total)[:4]
    return Sums(squares / total**2, cubes / total**3, second / total**2, fourth / total**4, units * 1.0)


def combine(classes: Sequence[Sums], products: Any = 0.0, cubes: Any = None, units: Any = None) -> Spread:
    """Where units hold both classes: the summed `products` of their two errors, `cubes` of their sum, and number."""
    first, second = classes
    if units is None:
        cubes, units = first.cubed_errors + second.cubed_errors, first.units + second.units
    variance = sum(each.squared_errors * bessel(each.units) for each in classes) + 2 * products * bessel(units)
    variance = np.where(np.minimum(first.units, second.units) > 1, np.maximum(variance, 0), np.nan)

    squares, factors = first.squared_errors + second.squared_errors, [bessel(each.size) for each in classes]
    separate = first.squared_errors * factors[0] + second.squared_errors * factors[1]
    moments = Moments.of(
        variance=separate + 2 * products * np.sqrt(factors[0] * factors[1]),
        squares=squares + 2 * products,
        cubes=cubes,
        degrees=np.square(squares) / sum(np.square(each.squared_errors) / each.degrees for each in classes),
        size=np.minimum(first.size, second.size),
        evenness=np.minimum(first.evenness, second.evenness),
    )
    sizes = (np.where(each.units > 0, each.size, 0.0) for each in classes)
    return Spread(variance, next(sizes), next(sizes), units, moments)


def bessel(units: Any) -> Any:
    return units / (units - 1)


@np.errstate(divide="ignore", invalid="ignore")
def _placements_in(window: Window) -> list[tuple[Groups, np.ndarray]]:
    """Each class's sorted rows: their groups and their placements. One search serves both classes."""
    (positives, own_rows), (negatives, other_rows) = window.parts
    keys, edges, before, through, groups = cross(window)

    def twice_mass(side: Side, low: np.ndarray, high: np.ndarray, groups: Groups) -> np.ndarray:
        mass = side.mass_before(low, groups)
        return mass + (mass if high is low else side.mass_before(high, groups))

    twice_total = 2 * negatives.total[groups]
    own = (twice_total - twice_mass(negatives, before, through, groups)) / twice_total
    if len(keys) < own_rows.stop - own_rows.start:
        groups, own = groups_of(positives.keys[own_rows]), own.repeat(np.diff(edges))

    def positives_before(marks: np.ndarray) -> np.ndarray:
        return edges.repeat(np.diff(np.concatenate([[other_rows.start], marks, [other_rows.stop]])))

    other_groups, low = groups_of(negatives.keys[other_rows]), positives_before(through)
    high = low if through is before else positives_before(before)
    other = twice_mass(positives, low, high, other_groups) / (2 * positives.total[other_groups])
    return [(groups, own), (other_groups, other)]


def _sum_window(auc: np.ndarray, window: Window) -> list[list[Partial]]:
    classes = []
    for (side, rows), (groups, values) in zip(window.parts, _placements_in(window), strict=True):
        values -= auc[groups]
        weights = None if side.running is None else side.masses(rows)
        classes.append([fold(np.add, terms, groups) for terms in powers(values, weights, side.unit is None)])
    return classes


def _scatter(outs: tuple[np.ndarray, np.ndarray], window: Window) -> None:
    for out, (side, rows), (_, values) in zip(outs, window.parts, _placements_in(window), strict=True):
        assert side.order is not None
        out[side.order[rows]] = values
