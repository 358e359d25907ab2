"""Draws of means over groups and over classes. Their estimates are unbiased, so the truth is their mean over draws."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import special
from simulation_data import FAR

from roccli.engine import averages
from roccli.engine.cases import Cases, Sample
from roccli.engine.mean_intervals import class_mean_interval, mean_difference, mean_interval
from roccli.engine.measures import auc
from roccli.engine.ranking import rank
from roccli.listener import Listener


class GroupCell(NamedTuple):
    """Groups differ in size and in AUC. In a `ruined` share of them, the candidate is no better than chance."""

    groups: int
    rows: int
    weighting: str
    ruined: float
    compared: bool

    def __str__(self):
        return f"{self.groups} groups of about {self.rows}, by {self.weighting}, {self.ruined:.0%} ruined"


class ClassCell(NamedTuple):
    prevalences: tuple[float, ...]
    rows: int
    gap: float
    ruined: float
    average: str

    def __str__(self):
        classes = f"{len(self.prevalences)} classes, the rarest {min(self.prevalences):.0%}"
        return f"{self.average}, {classes}, {self.rows} rows, gap {self.gap}, {self.ruined:.0%} ruined"


def group_cells(compared):
    sizes = [(5, 200), (20, 50), (100, 20), (300, 10)]
    return [GroupCell(*size, *rest, compared) for size in sizes for rest in product(["equal", "rows"], [0, 0.05])]


def class_cells():
    prevalences = [(1 / 3,) * 3, (0.8, 0.15, 0.05), (0.1,) * 10]
    return [
        ClassCell(*v)
        for v in product(prevalences, [60, 400], [1.0, 2.5], [0, 0.03], ["macro", "weighted", "Hand and Till"])
    ]


def group_means(cell, draws, confidences, rng):
    """The estimates, and the fields under each of the `confidences`."""
    estimates, found, kept = [], [], np.arange(cell.groups)
    for _ in range(draws):
        sizes = 1 + rng.poisson(cell.rows / 2 * rng.gamma(2, 0.5, (2, cell.groups)))
        gaps = rng.normal(1.6, 0.4, cell.groups)
        own_gaps = np.where(rng.random(cell.groups) < cell.ruined, 0, gaps + rng.normal(0, 0.1, cell.groups))
        groups = [kept.repeat(each) for each in sizes]
        shared = [rng.normal(0, 0.95, len(each)) for each in groups]
        sides = []
        for gap in (own_gaps, gaps)[: 1 + cell.compared]:
            scores = rng.normal(shared[0] + gap[groups[0]], 0.3), rng.normal(shared[1], 0.3)
            samples = (Sample(values, groups=codes) for values, codes in zip(scores, groups, strict=True))
            sides.append(rank(Cases(*samples, group_count=cell.groups), keep_order=True))
        shares = averages.group_shares(sides[0], kept, cell.weighting)
        if cell.compared:
            found.append([mean_difference(*sides, True, kept, shares, {}, c, Listener()) for c in confidences])
            estimates.append(found[-1][0]["diff"].item())
        else:
            values = {"auc": auc(sides[0])}
            found.append([mean_interval(*sides, kept, shares, values, c, Listener()) for c in confidences])
            estimates.append(averages.mean(values["auc"], shares))
    return np.array(estimates), [joined(fields) for fields in zip(*found, strict=True)]


def class_means(cell, draws, confidences, rng):
    """Softmax scores. Classes differ in how well they are told apart, and each has at least one row."""
    count, groups = len(cell.prevalences), np.arange(draws).repeat(cell.rows)
    labels = rng.choice(count, (draws, cell.rows), p=cell.prevalences)
    labels[:, :count] = np.arange(count)
    labels = labels.ravel()
    members = labels == np.arange(count)[:, None]
    logits = rng.normal(members * cell.gap * np.linspace(1.3, 0.7, count)[:, None])
    logits[members & (rng.random(len(labels)) < cell.ruined)] = -FAR
    scores = special.log_softmax(logits, axis=0)
    sizes = np.bincount(labels * draws + groups).reshape(count, draws)
    weights = 1 / sizes[labels, groups] if cell.average == "Hand and Till" else None
    rows = [(np.flatnonzero(each), np.flatnonzero(~each)) for each in members]
    classes = [
        rank(Cases(*(Sample(column, weights, groups).take(side) for side in pair), group_count=draws), keep_order=True)
        for column, pair in zip(scores, rows, strict=True)
    ]
    shares = sizes / cell.rows if cell.average == "weighted" else np.full(sizes.shape, 1 / count)
    estimates = (shares * [auc(each) for each in classes]).sum(axis=0)
    return estimates, [class_mean_interval(classes, rows, shares, c, Listener()) for c in confidences]


def joined(parts):
    return {name: np.hstack([part[name] for part in parts]) for name in parts[0]}
