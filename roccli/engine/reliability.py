"""Curves that judge scores as probabilities: calibration, and net benefit."""

from functools import partial

import numpy as np

from roccli.engine import points
from roccli.engine.intervals import wilson
from roccli.engine.probabilities import require_probabilities
from roccli.engine.ranking import Ranked, Window
from roccli.engine.shapes import Band, Line, prevalence

# Each whole percent, and finer steps for rare events. Scores with few decimals meet these exactly.
RISK_THRESHOLDS = np.unique([np.arange(100) / parts for parts in (100, 1000, 10_000)])


def calibration(ranked: Ranked, bins: int, z: float) -> tuple[Line, Band]:
    """The mean score and the share of positives in bins of equal count, with Wilson's interval for each share.

    Tied scores stay together, in the bin that holds their middle, so there may be fewer bins.
    """
    require_probabilities(ranked, "--kind calibration")
    windows = np.array(ranked.walk(partial(_bin_window, ranked.without_rows(), bins)))
    share, of_positives, of_scores = windows[:, :3].sum(axis=0)
    filled = np.flatnonzero(share > 0)[::-1]
    predicted, observed = of_scores[filled] / share[filled], (of_positives[filled] / share[filled]).clip(0, 1)
    sizes = _effective_sizes(ranked, share[filled], windows[:, 3].max(axis=0)[filled])
    low, high = wilson(observed, sizes, z)[:2]
    return Line(predicted, observed), Band(Line(predicted, low), Line(predicted, high))


def decision_curve(ranked: Ranked) -> Line:
    """The net benefit of acting on the rows that score at least each threshold."""
    require_probabilities(ranked, "--kind decision")
    called = points.at(ranked, RISK_THRESHOLDS)
    return Line(RISK_THRESHOLDS, points.confusion(ranked, called, ["net_benefit"])["net_benefit"])


def treating_all(prevalence: float) -> Line:
    """The decision curve of acting on every row."""
    return Line(RISK_THRESHOLDS, prevalence - (1 - prevalence) * RISK_THRESHOLDS / (1 - RISK_THRESHOLDS))


def _bin_window(ranked: Ranked, bins: int, window: Window) -> np.ndarray:
    """For each bin, from the highest down: its share of all rows, of which positives, times the score; and its top."""
    found, share = points.distinct_points(window, lower=False), prevalence(ranked)
    positives, negatives = (
        np.append(side.mass_before(np.array([rows.start]), 0), masses) / side.total[0] * part
        for (side, rows), masses, part in zip(window.parts, (found.tp, found.fp), (share, 1 - share), strict=True)
    )
    called = positives + negatives
    # Rounded, so that a middle on a border falls the same way whatever its last bit.
    own = np.minimum(((called[:-1] + called[1:]) / 2 * bins).round(9).astype(np.intp), bins - 1)
    terms = np.diff(called), np.diff(positives), np.diff(called) * found.thresholds
    tops = np.zeros(bins)
    np.maximum.at(tops, own, found.thresholds)
    return np.array([*(np.bincount(own, term, bins) for term in terms), tops])


def _effective_sizes(ranked: Ranked, shares: np.ndarray, tops: np.ndarray) -> np.ndarray:
    """The cases in each bin, or Kish's size over its weighted rows or whole clusters."""
    cases = ranked.cases
    if cases is None or (cases.positives.clusters is None and not ranked.weighted):
        return shares * sum(side.total[0] for side in ranked.sides)
    bins = np.concatenate([tops[:-1].searchsorted(sample.scores) for sample in cases.samples])
    weights = np.concatenate([np.ones(len(s.scores)) if s.weights is None else s.weights for s in cases.samples])
    weights /= weights.max()
    if clusters := [sample.clusters for sample in cases.samples if sample.clusters is not None]:
        units, unit_of_row = np.unique(
            np.concatenate(clusters).astype(np.int64) * len(tops) + bins, return_inverse=True
        )
        bins, weights = units % len(tops), np.bincount(unit_of_row, weights)
    return np.square(np.bincount(bins, weights)) / np.bincount(bins, np.square(weights)).clip(1e-300)
