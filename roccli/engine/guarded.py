"""The guarded interval: DeLong's, corrected for skew and for few cases, and never nearer than a guard.

A share of about 3/m of hard cases can be absent from a sample of m, and nothing in the sample shows it. The guard
is how far such cases could move the estimate. docs/evidence.md has the formula and its simulation.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

LEAST_DEGREES = 2.0
ONE_UNIT = 1 + 1e-9  # sizes come from sums of floats


class Moments(NamedTuple):
    """The shape of an estimate's error, in each group."""

    variance: Any
    skewness: Any
    degrees: Any  # of freedom, of the variance
    size: Any  # the effective number of units in the smaller class
    evenness: Any  # of the units' weights: 1 where they are equal, and near 0 where a few outweigh the rest

    @classmethod
    def of(cls, variance: Any, squares: Any, cubes: Any, degrees: Any, size: Any, evenness: Any) -> "Moments":
        """From the summed `squares` and `cubes` of the units' errors."""
        # The true ratio lies within 1. Rounding can put it anywhere when the errors cancel.
        skewness = np.where(squares > 0, np.clip(cubes / squares**1.5, -1, 1), 0.0)
        return cls(np.maximum(variance, 0), skewness, np.fmax(degrees, LEAST_DEGREES), size, evenness)

    def minus(self, other: "Moments") -> "Moments":
        """For the difference between two independent estimates."""
        variance = self.variance + other.variance
        cubes = self.skewness * self.variance**1.5 - other.skewness * other.variance**1.5
        degrees = np.square(variance) / sum(np.square(each.variance) / each.degrees for each in (self, other))
        size, evenness = np.minimum(self.size, other.size), np.minimum(self.evenness, other.evenness)
        return Moments.of(variance, variance, cubes, degrees, size, evenness)

    def bends(self) -> np.ndarray:
        """Below and above. A bound moves out towards a long tail more readily than it moves in from a short one.

        Among uneven units, a long tail may be only one heavy unit, which says nothing of the other side.
        """
        towards = np.array([-self.skewness, self.skewness])
        return towards * np.where(towards > 0, 1 / 2, self.evenness / 3)


class Guard(NamedTuple):
    """A sample of `size` units. Were all like its hardest or its easiest, the estimate would move by its room."""

    room_below: Any
    room_above: Any
    size: Any


def evenness_of(size: Any, fourth_shares: Any) -> Any:
    """From Kish's size, and the sum of the fourth powers of the units' shares."""
    return 1 / size**3 / fourth_shares


def guard_of(auc: Any, moments: Moments) -> Guard:
    """One AUC's: unseen cases could all be ranked wrongly, or all rightly."""
    return Guard(auc, 1 - auc, moments.size)


def guard_reaches(guards: Sequence[Guard], z: float) -> np.ndarray:
    """How far the guard alone reaches below and above the estimate."""
    return np.max([np.array(rooms) * -np.expm1(-_unseen_cases(z) / size) for *rooms, size in guards], axis=0)


def reaches(moments: Moments, guards: Sequence[Guard], z: float) -> np.ndarray:
    """How far the interval reaches below and above the estimate: without limit where a class is one unit."""
    t = np.sqrt(moments.degrees * np.expm1(z * z / (moments.degrees - 0.5)))
    bend = t * moments.bends()
    reach = np.maximum(t * np.sqrt(moments.variance) * (1 + bend + bend * bend / 3), guard_reaches(guards, z))
    return np.where(moments.size <= ONE_UNIT, np.inf, reach)


def z_at(offset: np.ndarray, moments: Moments, guards: Sequence[Guard]) -> np.ndarray:
    """The z at which a bound meets a null that the estimate exceeds by `offset`. It inverts `reaches`."""
    is_above, distance = offset > 0, np.abs(offset)
    errors = distance / np.sqrt(moments.variance)
    root = np.cbrt(1 + 3 * errors * np.where(is_above, *moments.bends()))
    t = np.where(np.isinf(errors), np.inf, 3 * errors / (root * root + root + 1))
    z = np.sqrt((moments.degrees - 0.5) * np.log1p(t * t / moments.degrees))
    for below, above, size in guards:
        cases = -size * np.log1p(-np.minimum(distance / np.where(is_above, below, above), 1))
        z = np.minimum(z, np.sqrt(4 / 9 + 2 * cases) - 2 / 3)
    return np.where(np.isnan(offset), np.nan, np.where((moments.size <= ONE_UNIT) | (offset == 0), 0.0, z))


def size_for(room: float, reach: float, z: float) -> int:
    """The least size at which the guard reaches less far than `reach`, which is above 0."""
    return 2 if reach >= room else max(2, math.floor(_unseen_cases(z) / -math.log1p(-reach / room)) + 1)


def _unseen_cases(z: float) -> float:
    """How many hard cases a sample can be expected to hold and yet hold none: 3.2 at 95%."""
    return z * z / 2 + 2 * z / 3
