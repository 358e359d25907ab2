"""Every measure, as a term for each step (or row) and a way to combine the terms.

Written this way, one definition serves a single curve, 100,000 groups, a cluster and the bootstrap.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from roccli.engine.probabilities import Loss, Recalibration, require_probabilities
from roccli.engine.ranking import Ranked, Window
from roccli.engine.steps import Partial, Steps, cross, fold, merge, steps_in


class Metric(Protocol):
    """What `measure` can work out: a part for each window, and then a value for each group from those parts."""

    @property
    def needs_probabilities(self) -> bool: ...

    def fold(self, ranked: Ranked, window: Window, steps: Steps) -> Any: ...

    def finish(self, ranked: Ranked, folds: Sequence[Any], name: str) -> np.ndarray: ...


class Measure(NamedTuple):
    """A measure of the curve. `of_pairs` turns the combined terms and m * n into the value, where they count pairs."""

    terms: Callable[[Steps], np.ndarray]
    combine: np.ufunc = np.add
    of_pairs: Callable[[Any, Any], Any] | None = None
    needs_probabilities: bool = False

    def fold(self, ranked: Ranked, window: Window, steps: Steps) -> Partial:
        return fold(self.combine, self.terms(steps), steps.groups)

    def finish(self, ranked: Ranked, folds: Sequence[Partial], name: str) -> np.ndarray:
        if self.of_pairs is None:
            return merge(self.combine, folds, ranked.group_count)
        m, n = ranked.positives.total, ranked.negatives.total
        # Floats hold whole numbers exactly below 2**53. Past that, Python's integers keep the division exact.
        dtype = float if ranked.weighted or 2 * int(m.max()) * int(n.max()) < 1 << 53 else object
        pairs = np.maximum(m.astype(dtype) * n.astype(dtype), 1)
        return self.of_pairs(merge(np.add, folds, ranked.group_count, dtype), pairs).astype(float)


def twice_lost_pairs(steps: Steps) -> np.ndarray:
    """Pairs that the negative wins, doubled so that a tie's half is whole. Exact, unless rows have sampling weights."""
    rise, rivals = steps.tp1 - steps.tp0, steps.fp0 + steps.fp1
    if steps.fp_worth is not None:
        return rise.astype(float) * rivals
    could_overflow = rise.size and int(rise.sum()) * int(rivals.max()) >= 1 << 63
    return (rise.astype(object) if could_overflow else rise) * rivals


def precision_gained(steps: Steps) -> np.ndarray:
    """Average precision is the step-wise sum. A resample can leave a step empty, with no precision."""
    rise = steps.tp1 - steps.tp0
    return np.where(rise > 0, rise / steps.m * steps.precision(), 0.0)


def youden(tp: np.ndarray, fp: np.ndarray, m: Any, n: Any) -> np.ndarray:
    """TPR - FPR over one denominator, so that 7/10 - 4/10 is 0.3 at a gate."""
    m, n = m * 1.0, n * 1.0
    return (tp * n - fp * m) / (m * n)


def larger_error_rate(steps: Steps) -> np.ndarray:
    """The least max(FPR, FNR) along each step. Its minimum is where the interpolated curve has FPR = FNR."""
    fpr, fnr = steps.fp0 / steps.n, (steps.m - steps.tp0) / steps.m
    run, rise = (steps.fp1 - steps.fp0) / steps.n, (steps.tp1 - steps.tp0) / steps.m
    along = np.fmin(np.fmax((fnr - fpr) / (run + rise), 0.0), 1.0)
    return np.maximum(fpr + along * run, fnr - along * rise)


def area_within_fpr(low: float, high: float, steps: Steps) -> np.ndarray:
    """Each step's rise, times the mean width of the range that lies to its right."""
    x0, x1 = steps.fp0 / steps.n, steps.fp1 / steps.n
    left, right = x0.clip(low, high), x1.clip(low, high)
    swept = (np.minimum(x1, low) - np.minimum(x0, low)) * (high - low) + (right - left) * (high - (left + right) / 2)
    return (steps.tp1 - steps.tp0) / steps.m * np.where(x1 > x0, swept / (x1 - x0), high - left)


def area_within_tpr(low: float, high: float, steps: Steps) -> np.ndarray:
    """Each step's rise inside the range, times the specificity half way up that part."""
    y0, y1 = steps.tp0 / steps.m, steps.tp1 / steps.m
    bottom, top = y0.clip(low, high), y1.clip(low, high)
    fp = steps.fp0 + (steps.fp1 - steps.fp0) * ((bottom + top) / 2 - y0) / (y1 - y0)
    return np.where(top > bottom, (top - bottom) * (1 - fp / steps.n), 0.0)


AUC = Measure(twice_lost_pairs, of_pairs=lambda lost, pairs: np.maximum(2 * pairs - lost, 0) / (2 * pairs))
METRICS: dict[str, Metric] = {
    "ap": Measure(precision_gained),
    "gini": Measure(twice_lost_pairs, of_pairs=lambda lost, pairs: np.maximum(pairs - lost, -pairs) / pairs),
    "ks": Measure(lambda steps: youden(steps.tp1, steps.fp1, steps.m, steps.n), np.maximum),
    "eer": Measure(larger_error_rate, np.minimum),
    "brier": Loss(lambda p: np.square(1 - p), np.square),
    "log_loss": Loss(lambda p: -np.log(p), lambda p: -np.log1p(-p)),
    "calibration_ratio": Loss(np.positive, np.positive, per_positive=True),
    "calibration_slope": Recalibration(of_slope=True),
    "calibration_intercept": Recalibration(of_slope=False),
}


class Range(NamedTuple):
    """The part of the curve that a partial AUC covers."""

    axis: str  # "fpr" or "tpr"
    low: float
    high: float

    @property
    def measure(self) -> Measure:
        return Measure(partial(area_within_fpr if self.axis == "fpr" else area_within_tpr, self.low, self.high))

    def standardize(self, area: np.ndarray) -> np.ndarray:
        """McClish (1989): 0.5 on the diagonal, 1 for a perfect curve."""
        width, middle = self.high - self.low, (self.low + self.high) / 2
        chance = width * (middle if self.axis == "fpr" else 1 - middle)
        return (1 + (area - chance) / (width - chance)) / 2


def measure(ranked: Ranked, metrics: Mapping[str, Metric]) -> dict[str, np.ndarray]:
    """Each metric's value in each group. They share one walk. A group without both classes gets NaN."""
    for name, metric in metrics.items():
        if metric.needs_probabilities:
            require_probabilities(ranked, name)
    return measure_unchecked(ranked, metrics)


@np.errstate(all="ignore")
def measure_unchecked(ranked: Ranked, metrics: Mapping[str, Metric]) -> dict[str, np.ndarray]:
    windows = ranked.walk(partial(_fold_window, ranked.without_rows(), list(metrics.values())))
    return {
        name: np.where(ranked.defined, metric.finish(ranked, folds, name), np.nan)
        for (name, metric), folds in zip(metrics.items(), zip(*windows, strict=True), strict=True)
    }


def auc(ranked: Ranked) -> np.ndarray:
    return measure(ranked, {"auc": AUC})["auc"]


@np.errstate(all="ignore")
def _fold_window(ranked: Ranked, metrics: list[Metric], window: Window) -> list[Any]:
    window = Window(*window[:4], cross(window))
    steps = steps_in(window)
    return [metric.fold(ranked, window, steps) for metric in metrics]
