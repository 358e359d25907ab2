"""Samples whose true AUC is known. Each draw is a group, so that one call gives the intervals of many."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from roccli.engine.cases import Cases, Sample
from roccli.engine.ranking import rank

BATCH_ROWS = 1_000_000
FAR = 1e9
QUANTILES = special.ndtri((np.arange(50_000) + 0.5) / 50_000)


def _exponential(x):
    return -special.log_ndtr(-x)


def _ratings(x):
    return np.digitize(x, [0.0, 0.75, 1.5, 2.25]) * 1.0


# Each shape turns standard normal values into scores. The gap is 0 for negatives, and sets the AUC for positives.
SHAPES = {
    "equal spread": lambda x, gap, positive: x + gap,
    "2:1 spread": lambda x, gap, positive: x * (2 if positive else 1) + gap,
    "3:1 spread": lambda x, gap, positive: x * (3 if positive else 1) + gap,
    "1:3 spread": lambda x, gap, positive: x * (1 if positive else 3) + gap,
    "5:1 spread": lambda x, gap, positive: x * (5 if positive else 1) + gap,
    "exponential": lambda x, gap, positive: _exponential(x) * math.exp(gap),
    "ratings": lambda x, gap, positive: _ratings(x + gap),
    "heavy tails": lambda x, gap, positive: np.sinh(1.5 * x) + gap,
    "uniform": lambda x, gap, positive: special.ndtr(x) + gap,
    "yes or no": lambda x, gap, positive: (x + (gap / 2 if positive else -1) > 0) * 1.0,
    "two humps": lambda x, gap, positive: x + (3 * (x > 0) if positive else 0) + gap,
    "half zeros": lambda x, gap, positive: np.maximum(x + gap, 0),
}


class Clusters(NamedTuple):
    layout: str  # "one class" or "both classes" in each; or "uneven" or "very uneven", of log-normal sizes
    rows: int
    correlation: float

    def __str__(self):
        return f"clusters of {self.rows} ({self.layout}, {self.correlation})"


class Ruin(NamedTuple):
    """A share of the candidate's rows is moved to the wrong end."""

    of: str  # "positives", "negatives" or "clusters"
    share: float

    def __str__(self):
        return f"{self.share:.1%} of {self.of} ruined"


class Rival(NamedTuple):
    auc: float
    correlation: float | None  # None for other rows
    sizes: tuple[int, int] | None = None  # of those other rows

    def __str__(self):
        return f"against {self.auc} " + (f"at r = {self.correlation}" if self.correlation else f"on {_sum(self.sizes)}")


class Cell(NamedTuple):
    shape: str
    auc: float  # before any ruin
    sizes: tuple[int, int]
    ruin: Ruin | None = None
    weights: float = 0.0  # the standard deviation of their logarithms
    clusters: Clusters | None = None
    rival: Rival | None = None

    def __str__(self):
        weights = self.weights and f"weights of spread {self.weights}"
        parts = self.shape, self.auc, _sum(self.sizes), self.ruin, weights, self.clusters, self.rival
        return ", ".join(str(part) for part in parts if part)

    @property
    def truth(self):
        kept = (1 - self.ruin.share) ** (2 if self.ruin.of == "clusters" else 1) if self.ruin else 1
        return self.auc * kept - (self.rival.auc if self.rival else 0)


@cache
def gap(shape, auc):
    negatives = SHAPES[shape](QUANTILES, 0.0, False)

    def excess(shift):
        positives = SHAPES[shape](QUANTILES, shift, True)
        return np.mean([negatives.searchsorted(positives, side) for side in ("left", "right")]) / len(negatives) - auc

    return optimize.brentq(excess, -20, 200, xtol=1e-7)


def batches(draws, rows):
    """How many draws to make at a time."""
    size = max(1, BATCH_ROWS // rows)
    return [min(size, draws - start) for start in range(0, draws, size)]


def draw(cell, draws, rng):
    """The ranked candidate, and then its rival if it has one."""
    count = sum(cell.sizes) // cell.clusters.rows if cell.clusters else 0
    clusters = _cluster_codes(cell, count, draws, rng) if cell.clusters else [None, None]
    weights = [rng.lognormal(0, cell.weights, (draws, size)) if cell.weights else None for size in cell.sizes]

    def latent():
        noise = [rng.standard_normal((draws, size)) for size in cell.sizes]
        if not cell.clusters:
            return noise
        # Half of a cluster's effect raises all its scores, and half makes it easy or hard.
        (level, ease), r = rng.standard_normal((2, draws, count)), cell.clusters.correlation
        effects = (np.take_along_axis(level + sign * ease, c, 1) for sign, c in zip((1, -1), clusters, strict=True))
        return [math.sqrt(1 - r) * x + math.sqrt(r / 2) * effect for x, effect in zip(noise, effects, strict=True)]

    def scores(values, auc):
        return [SHAPES[cell.shape](values[0], gap(cell.shape, auc), True), SHAPES[cell.shape](values[1], 0.0, False)]

    own = latent()
    sides = [scores(own, cell.auc)]
    if cell.ruin:
        hit = rng.random((draws, count)) < cell.ruin.share
        for values, codes, name, end in zip(sides[0], clusters, ("positives", "negatives"), (-FAR, FAR), strict=True):
            if cell.ruin.of == "clusters":
                values[np.take_along_axis(hit, codes, 1)] = end
            elif cell.ruin.of == name:
                values[rng.random(values.shape) < cell.ruin.share] = end
    if cell.rival and (r := cell.rival.correlation):
        mixed = [r * x + math.sqrt(1 - r * r) * noise for x, noise in zip(own, latent(), strict=True)]
        sides.append(scores(mixed, cell.rival.auc))
    ranked = [_ranked(side, weights, clusters, len(sides) > 1 or bool(count)) for side in sides]
    if cell.rival and cell.rival.sizes:
        ranked += draw(Cell(cell.shape, cell.rival.auc, cell.rival.sizes), draws, rng)
    return ranked


def _ranked(scores, weights, clusters, keep_order):
    draws, samples = len(scores[0]), []
    for values, own_weights, codes in zip(scores, weights, clusters, strict=True):
        columns = values, own_weights, np.arange(draws).repeat(values.shape[1]), codes
        samples.append(Sample(*(None if column is None else column.ravel() for column in columns)))
    return rank(Cases(*samples, group_count=draws), keep_order=keep_order)


def _cluster_codes(cell, count, draws, rng):
    (m, n), (layout, rows, _) = cell.sizes, cell.clusters
    if "uneven" in layout:
        chances = rng.lognormal(0, 1.5 if "very" in layout else 1, count)
        return [rng.choice(count, (draws, size), p=chances / chances.sum()) for size in (m, n)]
    codes = np.arange(m + n) % count if layout == "both classes" else np.minimum(np.arange(m + n) // rows, count - 1)
    return [np.tile(part, (draws, 1)) for part in (codes[:m], codes[m:])]


def _sum(sizes):
    return "{:,}+{:,}".format(*sizes)
