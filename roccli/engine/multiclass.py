"""Several classes, as binary problems made from a score column for each class."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from roccli.engine.cases import Cases, Sample, pooled
from roccli.engine.measures import auc
from roccli.engine.ranking import rank
from roccli.threads import each

AVERAGES = ("macro", "weighted", "micro", "hand_till")


class Classes(NamedTuple):
    """Row i is of class `labels[i]`, and `scores[k]` scores every row for class k. Every class has rows."""

    labels: np.ndarray
    scores: Sequence[np.ndarray]
    weights: np.ndarray | None = None
    lower: bool = False
    counted: bool = False

    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels, self.weights)

    def one_vs_rest(self) -> np.ndarray:
        return np.array(each(lambda k: _auc_of(self.against_rest(k)), range(len(self.scores))))

    def micro(self) -> float:
        """Every cell is a case, and positive where its column is its row's class."""
        problems = each(self.against_rest, range(len(self.scores)))
        positives, negatives = (pooled(samples) for samples in zip(*(cases.samples for cases in problems), strict=True))
        return _auc_of(Cases(positives, negatives, self.lower, self.counted))

    def hand_till(self) -> float:
        """Hand and Till (2001). The mean over rival classes is one AUC, in which every rival has the same weight."""
        shares = (1.0 if self.weights is None else self.weights) / self.sizes()[self.labels]
        return float(self._replace(weights=shares, counted=False).one_vs_rest().mean())

    def against_rest(self, k: int) -> Cases:
        rows, is_positive = Sample(self.scores[k], self.weights), self.labels == k
        return Cases(
            rows.take(is_positive.nonzero()[0]), rows.take((~is_positive).nonzero()[0]), self.lower, self.counted
        )


def _auc_of(cases: Cases) -> float:
    return auc(rank(cases, overwrite=True)).item()
