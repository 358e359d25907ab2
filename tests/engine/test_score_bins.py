import numpy as np
import pytest

from roccli.engine.cases import Cases, Sample
from roccli.engine.exploration import explore
from roccli.engine.ranking import rank
from roccli.engine.score_bins import shares_between

RNG = np.random.default_rng(0)
NORMAL, SHIFT = RNG.standard_normal((2, 2000)), np.array([[1.0], [0.0]])
READABLE = {
    "normal": (NORMAL + SHIFT, False),
    "whole numbers": ((50 + 9 * (NORMAL + SHIFT)).round(), False),
    "one wild value": (np.where(NORMAL.max() == NORMAL, 99999, 100 + 5 * NORMAL), False),
    "skewed": (np.exp(2 * (NORMAL + SHIFT)), True),
    "skewed, with zeros": (np.exp(2 * (NORMAL + SHIFT)).round(1), True),
    "log-likelihoods": (-np.exp(3 * NORMAL), True),
    "probabilities of a rare event": (1 / (1 + np.exp(8 - 1.5 * NORMAL - 7 * SHIFT)), True),
}
EXTREME = {
    "infinite": np.where(abs(NORMAL) > 2, NORMAL * np.inf, NORMAL),
    "huge": NORMAL * 4e307,
    "the largest floats": np.where(abs(NORMAL) > 2, np.sign(NORMAL) * np.finfo(float).max, NORMAL),
    "tiny": NORMAL * 1e-322,
    "every size": np.sign(NORMAL) * 10.0 ** RNG.uniform(-320, 308, NORMAL.shape),
    "adjacent": 1 + np.spacing(1.0) * (NORMAL * 20).round(),
}


def explored(scores, lower=False, bins=40):
    return explore(rank(Cases(Sample(scores[0]), Sample(scores[1]), lower)), None, 300, 100, bins)


@pytest.mark.parametrize("name", READABLE)
def test_no_shape_of_score_ends_up_in_a_few_bars(name):
    scores, is_log = READABLE[name]
    bins = explored(scores).bins
    assert bins.is_log == is_log and len(bins.positives) <= 42
    assert max(bins.positives.max(), bins.negatives.max()) < 0.4


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("name", [*READABLE, *EXTREME])
def test_bars_count_their_cases_and_a_cut_leaves_the_called_share_on_its_side(tiny_blocks, name, lower):
    scores = (EXTREME[name] if name in EXTREME else READABLE[name][0])[:, :400]
    found = explored(scores, lower)
    bins, inner = found.bins, found.bins.edges[1:-1, None]
    for own, shares in zip(scores, (bins.positives, bins.negatives), strict=True):
        assert shares.cumsum() == pytest.approx([*(own <= inner if lower else own >= inner).mean(axis=1), 1])
    area = np.append(0, (bins.positives + bins.negatives).cumsum())
    assert np.interp(bins.cuts, np.arange(len(area)), area) == pytest.approx((found.stops.tp + found.stops.fp) / 400)


@pytest.mark.parametrize("bins", [1, 7, 1000])
def test_the_bins_are_about_as_many_as_asked_for(bins):
    assert bins / 2.5 <= len(explored(NORMAL, bins=bins).bins.positives) <= bins + 2


@pytest.mark.parametrize(("lower", "counts"), [(False, [1, 3]), (True, [3, 1])])
def test_a_score_on_an_edge_counts_on_the_side_that_the_edge_calls_positive(lower, counts):
    positives, negatives = (Sample(np.array([0.0, 1, 1, 2])) for _ in range(2))
    assert (4 * shares_between(rank(Cases(positives, negatives, lower)), np.arange(3.0))).tolist() == [counts] * 2
