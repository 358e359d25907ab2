"""How much each independent unit (a row, a counted case or a cluster) counts in each resample.

A unit's random number depends only on the seed, the resample and its place in its own group. So neither threads
nor other groups change a result, unless rows are counted: those draw from one stream for all groups.
"""

from __future__ import annotations  # naming np.random would import it

from typing import NamedTuple

import numpy as np

from roccli.engine.cases import Cases
from roccli.engine.ordering import run_edges


class StratifiedUnits(NamedTuple):
    """Units are numbered in the order of their group, then their stratum (the classes they hold), then their rows."""

    of_row: np.ndarray  # for the positives, and then the negatives
    places: np.ndarray  # each unit's number within its group
    strata: np.ndarray  # the unit at which each stratum starts, and lastly their number
    counts: np.ndarray | None  # how many cases each unit stands for


def units_of(cases: Cases) -> StratifiedUnits:
    rows, split = cases.joined(), len(cases.positives.scores)
    if rows.clusters is None:
        units = first_rows = np.arange(len(rows.scores))
        groups = np.zeros(len(units), np.intp) if rows.groups is None else rows.groups.astype(np.intp)
    else:
        units, groups = rows.units()
        first_rows = np.unique(units, return_index=True)[1]
    strata = 4 * groups
    strata[units[:split]] += 1
    strata[units[split:]] += 2
    order = np.lexsort((first_rows, strata))
    numbers = np.empty_like(order)
    numbers[order] = np.arange(len(order))
    starts = run_edges(groups[order])
    places = np.arange(len(order)) - np.repeat(starts[:-1], np.diff(starts))
    counts = rows.weights[order] if cases.counted and rows.weights is not None and rows.clusters is None else None
    return StratifiedUnits(numbers[units], places, run_edges(strata[order]), counts)


def with_replacement(units: StratifiedUnits, seed: int, resamples: range) -> np.ndarray:
    """The stratified bootstrap: how often each unit is drawn, by resample."""
    if units.counts is not None:
        return _multinomial(units.counts, units.strata, _generator(seed, resamples), len(resamples))
    sizes, numbers = np.diff(units.strata), _uniform(units, seed, resamples)
    numbers *= (sizes * 1.0).repeat(sizes)
    picks = numbers.astype(np.intp)
    picks += (units.strata[:-1] + np.arange(len(picks))[:, None] * len(units.places)).repeat(sizes, axis=1)
    return np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)


def smooth(units: StratifiedUnits, seed: int, resamples: range) -> np.ndarray:
    """The Bayesian bootstrap (Rubin 1981): an exponential weight for each case, by resample."""
    if units.counts is not None:
        return _generator(seed, resamples).standard_gamma(units.counts, (len(resamples), len(units.counts)))
    weights = _uniform(units, seed, resamples)
    return np.negative(np.log(np.subtract(1, weights, out=weights), out=weights), out=weights)


def _generator(seed: int, resamples: range) -> np.random.Generator:
    return np.random.default_rng([seed, resamples.start])


def _uniform(units: StratifiedUnits, seed: int, resamples: range) -> np.ndarray:
    numbers, stream = np.empty((len(resamples), units.places.max() + 1)), np.random.PCG64DXSM(seed)
    generator, stride = np.random.Generator(stream), 1 << 40
    stream.advance(resamples.start * stride)
    for line in numbers:
        generator.random(out=line)
        stream.advance(stride - len(line))
    return numbers if numbers.shape[1] == len(units.places) else numbers.take(units.places, axis=1)


def _multinomial(counts: np.ndarray, strata: np.ndarray, generator: np.random.Generator, size: int) -> np.ndarray:
    """Redraw each stratum's cases, by halving all strata at once until every part is one row."""
    running = np.append(0, counts.astype(np.int64).cumsum())
    drawn_before, low, high = np.tile(running, (size, 1)), strata[:-1], strata[1:]
    while (wide := high - low > 1).any():
        low, high = low[wide], high[wide]
        middle = (low + high) // 2
        share = (running[middle] - running[low]) / (running[high] - running[low])
        before = drawn_before[:, low]
        drawn_before[:, middle] = before + generator.binomial(drawn_before[:, high] - before, share)
        low, high = np.append(low, middle), np.append(middle, high)
    return np.diff(drawn_before)
