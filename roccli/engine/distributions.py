"""Normal and Student tail areas. Importing scipy for these would take longer than a whole small run."""

import math
from typing import Any

import numpy as np

# Beyond this the two distributions agree to eight digits, and the log-gamma differences below lose more than that.
NORMAL_DEGREES = 1e8


def normal_quantile(probability: float) -> float:
    from statistics import NormalDist

    return NormalDist().inv_cdf(probability)


def normal_p(statistic: Any) -> np.ndarray:
    """The two-sided p-value."""
    halves = np.abs(np.atleast_1d(statistic)) / math.sqrt(2)
    return np.array([math.erfc(half) for half in halves.tolist()])


def student_p(statistic: float, degrees: float) -> float:
    """The two-sided p-value of Student's t, for any positive degrees of freedom."""
    if degrees > NORMAL_DEGREES or not math.isfinite(statistic) or statistic**2 == 0:
        return normal_p(statistic).item()
    x, rest = degrees / (degrees + statistic**2), statistic**2 / (degrees + statistic**2)
    if x < (degrees / 2 + 1) / (degrees / 2 + 2.5):
        return _incomplete_beta(x, rest, degrees / 2, 0.5)
    return 1 - _incomplete_beta(rest, x, 0.5, degrees / 2)


def critical_value(level: float, degrees: float = math.inf) -> float:
    """How many standard errors a two-sided interval reaches."""
    low = normal_quantile((1 + level) / 2)
    if degrees > NORMAL_DEGREES:
        return low
    high = 1 / (1 - level)  # above the value for one degree of freedom
    for _ in range(80):
        middle = (low + high) / 2
        low, high = (middle, high) if student_p(middle, degrees) > 1 - level else (low, middle)
    return high


def _incomplete_beta(x: float, rest: float, a: float, b: float) -> float:
    """The regularized I_x(a, b), with rest = 1 - x: the continued fraction of DLMF 8.17.22, summed from its tail."""
    fraction = 1.0
    for k in range(300, 0, -1):
        fraction = 1 + k * (b - k) * x / ((a + 2 * k - 1) * (a + 2 * k)) / fraction
        fraction = 1 - (a + k - 1) * (a + b + k - 1) * x / ((a + 2 * k - 2) * (a + 2 * k - 1)) / fraction
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log(rest) - log_beta) / (a * fraction)
