"""The difference between two AUCs: DeLong's test, and an interval."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from roccli.engine import bootstrap
from roccli.engine.cases import Cases
from roccli.engine.distributions import critical_value, normal_quantile, student_p
from roccli.engine.intervals import Confidence, mover, z_score
from roccli.engine.measures import AUC, auc
from roccli.engine.ranking import rank
from roccli.engine.uncertainty import from_spread
from roccli.engine.variance import influence
from roccli.listener import Listener


class Contender:
    """One ungrouped score, with what any comparison of it needs."""

    def __init__(self, cases: Cases) -> None:
        self.cases = cases
        self.ranked = rank(cases, keep_order=True)
        self.auc = auc(self.ranked)
        self.influence = influence(cases, self.ranked, self.auc.item())
        self.spread = self.influence.spread

    @property
    def exact_auc(self) -> Fraction:
        """The ratio that the AUC was rounded from, so that a drop of exactly 0.01 meets a limit of 0.01."""
        halves = 2 * self.ranked.positives.total.item() * self.ranked.negatives.total.item()
        rounded = Fraction(self.auc.item())
        return rounded if self.ranked.weighted else Fraction(round(rounded * halves), halves)


def compare(
    own: Contender, baseline: Contender, paired: bool, confidence: Confidence, listener: Listener
) -> dict[str, Any]:
    """Paired contenders hold the same rows in the same order. The test is pROC's `roc.test`."""
    diff = float(own.exact_auc - baseline.exact_auc)
    unchanged = paired and _equal_in_every_row(own.cases, baseline.cases)
    separate_variance = own.spread.variance + baseline.spread.variance
    variance = own.influence.minus(baseline.influence).spread.variance if paired else separate_variance
    se = 0.0 if unchanged else math.sqrt(variance)
    statistic = z_score(diff, se).item()
    degrees = math.inf if paired or not variance > 0 else _welch_degrees(own, baseline)

    if unchanged:
        low = high = 0.0
    elif confidence.method == "newcombe":
        scale = 2 * math.sqrt(own.spread.variance * baseline.spread.variance)
        correlation = (separate_variance - variance) / scale if scale > 0 else 0.0
        intervals = [from_spread(side.auc, side.spread, confidence) for side in (own, baseline)]
        below, above = mover(own.auc, intervals[0], baseline.auc, intervals[1], correlation)
        # For closely correlated, unequal scores, MOVER's two arms nearly cancel and its bound comes too near.
        nearest = normal_quantile(confidence.level) * se
        low, high = diff - np.fmax(below, nearest).item(), diff + np.fmax(above, nearest).item()
    elif confidence.method == "delong" or math.isnan(variance):
        # A difference with no spread at all says that the rows are too few, not that it is certain.
        reach = math.nan if math.isnan(statistic) else critical_value(confidence.level, degrees) * se
        low, high = diff - reach, diff + reach
    else:
        differences = _resampled_differences(own.cases, baseline.cases, paired, confidence, listener)
        low, high, _ = bootstrap.percentile(differences, confidence.level)
    return {
        "auc": own.auc.item(),
        "baseline_auc": baseline.auc.item(),
        "diff": diff,
        "se": se,
        "ci_low": low,
        "ci_high": high,
        "ci_method": confidence.method,
        "delong_stat": statistic,
        "delong_p": student_p(statistic, degrees),
    }


def _equal_in_every_row(own: Cases, baseline: Cases) -> bool:
    pairs = zip(own.samples, baseline.samples, strict=True)
    return own.lower == baseline.lower and all(np.array_equal(a.scores, b.scores) for a, b in pairs)


def _welch_degrees(*sides: Contender) -> float:
    variances = np.array([side.spread.variance for side in sides])
    units = np.array([side.influence.shared_units or sum(side.influence.units) for side in sides])
    return float(variances.sum() ** 2 / (variances**2 / (units - 1)).sum())


def _resampled_differences(
    own: Cases, baseline: Cases, paired: bool, confidence: Confidence, listener: Listener
) -> np.ndarray:
    if paired:
        first, second = bootstrap.replicate([own, baseline], {"auc": AUC}, confidence, listener)
    else:
        (first,) = bootstrap.replicate([own], {"auc": AUC}, confidence, listener)
        (second,) = bootstrap.replicate(
            [baseline], {"auc": AUC}, confidence._replace(seed=confidence.seed + 1), listener
        )
    return first[0] - second[0]
