"""The mean of a measure over groups."""

import math

import numpy as np

from roccli.engine.ranking import Ranked
from roccli.engine.steps import worth

WEIGHTINGS = ("equal", "rows", "pairs")


def group_shares(ranked: Ranked, kept: np.ndarray, weighting: str) -> np.ndarray:
    """What each of the `kept` groups counts for. Rows and pairs are counted with their weights."""
    if weighting == "equal":
        return np.ones(len(kept))
    m, n = (side.total[kept] * 1.0 for side in ranked.sides)
    if ranked.positives.unit is not None:
        relative_unit = ranked.positives.unit[kept] / ranked.positives.unit[kept].max()
        m, n = m * relative_unit, n * relative_unit * worth(ranked.negatives, ranked.positives, kept)
    return m + n if weighting == "rows" else m * n


def mean(values: np.ndarray, shares: np.ndarray) -> float:
    # fsum does not depend on the order in which groups first appear.
    return math.fsum((values * shares).tolist()) / math.fsum(shares.tolist())
