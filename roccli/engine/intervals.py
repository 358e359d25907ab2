"""Confidence intervals from an estimate and its spread. Every function works on arrays of estimates."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from roccli.engine.variance import Spread

METHODS = ("guarded", "newcombe", "delong", "bootstrap")
MOST_REFINEMENTS = 40


class Confidence(NamedTuple):
    method: str = "guarded"
    level: float = 0.95
    resamples: int = 2000
    seed: int = 0


class Interval(NamedTuple):
    low: Any
    high: Any
    se: Any = math.nan


def newcombe(auc: np.ndarray, spread: "Spread", z: Any) -> np.ndarray:
    """The bounds of Newcombe's (2006) score interval, widened where the data vary more than its model says.

    Each bound is Wilson's, for a size that depends only slightly on the bound, so substitution soon settles.
    """
    widening, bounds = _widening(auc, spread), np.array([auc, auc])
    for _ in range(MOST_REFINEMENTS):
        low, high, _ = wilson(auc, _model_size(bounds, spread) / widening, z)
        earlier, bounds = bounds, np.array([low[0], high[1]])
        if not (np.abs(bounds - earlier) > 1e-14).any():
            break
    return bounds


def newcombe_z(auc: np.ndarray, spread: "Spread") -> np.ndarray:
    """The z at which a bound of `newcombe` is 0.5."""
    return (2 * auc - 1) * np.sqrt(_model_size(0.5, spread) / _widening(auc, spread))


def z_score(difference: Any, se: Any) -> np.ndarray:
    """No difference is 0 standard errors away. Any other is undefined without a spread, rather than certain."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(se > 0, np.divide(difference, se), np.where((se == 0) & (difference == 0), 0.0, np.nan))


def mover(own: np.ndarray, baseline: np.ndarray, correlation: Any) -> np.ndarray:
    """How far the interval of a difference reaches below and above it, from its terms' (Zou and Donner 2008)."""
    a, b = own, baseline[::-1]
    return np.sqrt(np.maximum(a * a + b * b - 2 * correlation * a * b, 0))


def wilson(rate: np.ndarray, size: Any, z: Any) -> Interval:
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


def benjamini_hochberg(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's (1995) step-up adjustment. It treats undefined p-values as `holm` does."""
    order = np.argsort(p_values)[::-1]
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.fmin.accumulate(p_values[order] * len(order) / np.arange(len(order), 0, -1)), 1)
    return adjusted


def _model_size(t: Any, spread: "Spread") -> Any:
    """The number of cases at which a proportion t varies as much as an AUC of t does in Newcombe's model."""
    h = (spread.m + spread.n) / 2 - 1
    return spread.m * spread.n / (1 + h * (1 - t) / (2 - t) + h * t / (1 + t))


def _widening(auc: np.ndarray, spread: "Spread") -> np.ndarray:
    excess = spread.variance * _model_size(auc, spread) / (auc * (1 - auc))
    return np.where(np.isfinite(excess), np.maximum(excess, 1.0), 1.0)
