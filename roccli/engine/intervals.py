"""Confidence intervals from an estimate and its spread. Every function works on arrays of estimates."""

import math
from typing import Any, NamedTuple

import numpy as np

from roccli.engine.variance import Spread
from roccli.errors import RoccliError

METHODS = ("newcombe", "delong", "bootstrap")
MOST_RESAMPLES = 1_000_000
BISECTIONS = 60


class Confidence(NamedTuple):
    method: str = "newcombe"
    level: float = 0.95
    resamples: int = 2000
    seed: int = 0

    def checked(self) -> "Confidence":
        if self.method not in METHODS:
            raise RoccliError(f"there is no interval method {self.method!r}", f"The methods are {', '.join(METHODS)}.")
        if not 0 < self.level < 1 - 1e-15:
            raise RoccliError(f"--level cannot be {self.level:g}", "Give a share between 0 and 1, such as 0.95.")
        if not 2 <= self.resamples <= MOST_RESAMPLES or self.seed < 0:
            raise RoccliError(f"--resamples runs from 2 to {MOST_RESAMPLES:,}, and --seed from 0")
        return self


class Interval(NamedTuple):
    low: Any
    high: Any
    standard_errors_from_chance: Any = math.nan


def newcombe(auc: np.ndarray, spread: Spread, z: float) -> Interval:
    """Newcombe's (2006) score interval, widened where the data vary more than its model says."""
    with np.errstate(divide="ignore", invalid="ignore"):
        excess = spread.variance / _model_variance(auc, spread)
        widening = np.where(np.isfinite(excess), np.maximum(excess, 1.0), 1.0)
        inside = np.array([auc, auc])
        outside = np.array([auc * 0, auc * 0 + 1])
        for _ in range(BISECTIONS):
            middle = (inside + outside) / 2
            is_inside = np.square(auc - middle) <= z * z * widening * _model_variance(middle, spread)
            inside, outside = np.where(is_inside, middle, inside), np.where(is_inside, outside, middle)
        return Interval(outside[0], outside[1], (auc - 0.5) / np.sqrt(widening * _model_variance(0.5, spread)))


def wald(auc: np.ndarray, spread: Spread, z: float) -> Interval:
    """The textbook interval, cut off at 0 and 1 as pROC's is."""
    se = np.sqrt(spread.variance)
    return Interval(np.maximum(auc - z * se, 0), np.minimum(auc + z * se, 1), z_score(auc - 0.5, se))


def z_score(difference: Any, se: Any) -> np.ndarray:
    """No difference is 0 standard errors away. Any other is undefined without a spread, rather than certain."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(se > 0, np.divide(difference, se), np.where((se == 0) & (difference == 0), 0.0, np.nan))


def mover(auc: Any, own: Interval, baseline_auc: Any, baseline: Interval, correlation: Any) -> tuple[Any, Any]:
    """How far the interval of a difference reaches below and above it (Zou and Donner 2008)."""

    def reach(a: Any, b: Any) -> Any:
        return np.sqrt(np.maximum(a * a + b * b - 2 * correlation * a * b, 0))

    return reach(auc - own.low, baseline.high - baseline_auc), reach(own.high - auc, baseline_auc - baseline.low)


def wilson(rate: np.ndarray, size: Any, z: float) -> Interval:
    """Wilson's (1927) score interval for a proportion of `size` independent cases."""
    with np.errstate(divide="ignore", invalid="ignore"):
        pull = np.divide(z * z, size)
        centre = (rate + pull / 2) / (1 + pull)
        reach = np.sqrt(pull * (rate * (1 - rate) + pull / 4)) / (1 + pull)
    return Interval(np.where(rate == 0, 0.0, centre - reach), np.where(rate == 1, 1.0, centre + reach))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's (1979) step-down adjustment. An undefined p-value stays undefined, and still counts as a test."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def _model_variance(t: Any, spread: Spread) -> Any:
    h = (spread.m + spread.n) / 2 - 1
    return t * (1 - t) * (1 + h * (1 - t) / (2 - t) + h * t / (1 + t)) / (spread.m * spread.n)
