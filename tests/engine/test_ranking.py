import cloudpickle
import numpy as np
import oracles
import pytest
from pytest import approx
from scored import DESIGNS, cases_of, grouped

from roccli.engine import points
from roccli.engine.measures import AUC, METRICS, measure
from roccli.engine.metrics import metric_named
from roccli.engine.ranking import rank
from roccli.engine.rates import rate_intervals
from roccli.engine.rules import Rule
from roccli.engine.thresholds import choose


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("seed", range(3))
def test_one_group_of_a_ranking_equals_that_group_ranked_alone(seed, design, tiny_blocks):
    cases = cases_of(**grouped(seed, design))
    ranked, metrics = rank(cases), {"auc": AUC, "ap": METRICS["ap"], "brier": METRICS["brier"]}
    for code in range(cases.group_count):
        part, alone = ranked.group(code), rank(cases.group(code))
        assert np.array_equal(points.full_curve(part), points.full_curve(alone))
        assert np.hstack([*measure(part, metrics).values()]) == approx(np.hstack([*measure(alone, metrics).values()]))
        assert np.array_equal(part.cases.positives.scores, alone.cases.positives.scores)


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_thresholds_in_any_order_call_the_rows_that_reach_them(seed, lower, tiny_blocks):
    rows, rng = grouped(seed, "counted"), np.random.default_rng(seed)
    thresholds, groups = (
        rng.choice([*rows["scores"], np.nan, np.inf, -np.inf] * 2 + [np.nan] * 9, 90),
        rng.integers(0, 3, 90),
    )
    found = points.at(rank(cases_of(**rows, lower=lower)), thresholds, groups)
    reached = (np.less_equal if lower else np.greater_equal)(rows["scores"], thresholds[:, None])
    called = reached * (rows["groups"] == groups[:, None]) * rows["weights"]
    assert np.array_equal([found.tp, found.fp], [called @ rows["labels"], called @ (1 - rows["labels"])])


@pytest.mark.parametrize("precision", [np.float16, np.float32])
@pytest.mark.parametrize("lower", [False, True])
def test_a_threshold_meets_the_score_that_it_spells_in_any_precision(precision, lower):
    scores = np.array([0.7, 0.1, -np.inf if not lower else np.inf], precision).astype(float)
    ranked = rank(cases_of(np.array([1, 1, 0]), scores, lower=lower)._replace(precision=precision))
    found = points.at(ranked, np.array([0.1, 0.7, 1e300] if lower else [0.7, 0.1, -1e300]), np.zeros(3, int))
    assert (found.tp.tolist(), found.fp.tolist()) == ([1, 2, 2], [0, 0, 0])


@pytest.mark.parametrize(("values", "expected"), [([3], True), ([0, 1], True), ([0, 0.5, 1], False)])
def test_two_values_are_told_from_three(values, expected, tiny_blocks):
    labels, _ = oracles.sample(0, 150)
    assert points.has_two_values(rank(cases_of(labels, np.resize(np.array(values, float), 150)))) == expected


def test_overwritten_rows_are_not_kept():
    labels, scores = oracles.sample(0)
    assert rank(cases_of(labels, scores), overwrite=True).cases is None
    clustered = cases_of(labels, scores, clusters=np.arange(len(labels)))
    assert rank(clustered, overwrite=True).cases.positives.scores.tolist() == scores[labels == 1].tolist()


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("sizes", [(90,), (60, 25, 90)])
def test_the_next_score_is_the_nearest_one_that_is_not_called(lower, sizes, tiny_blocks):
    rows, sign = grouped(1, "plain", sizes), -1 if lower else 1
    rows["scores"][:2] = np.inf, -np.inf
    thresholds = np.tile([*rows["scores"][:20], 0.555, np.nan], len(sizes))
    groups, ranked = np.arange(len(sizes)).repeat(22), rank(cases_of(**rows, lower=lower))
    left = ~(sign * rows["scores"] >= sign * thresholds[:, None]) & (rows["groups"] == groups[:, None])
    expected = sign * np.fmax.reduce(np.where(left, sign * rows["scores"], np.nan), axis=1)
    assert points.next_scores(ranked, points.at(ranked, thresholds, groups)) == approx(expected, nan_ok=True)


@pytest.mark.parametrize("design", ["plain", "weighted"])
def test_every_question_can_travel_to_the_rows_without_taking_rows_along(design):
    def answers(ranked):
        names = ["auc", *METRICS, "tpr@fpr:0.1", "lift@top:5%", "net_benefit@at:0.3"]
        (found, _), one = choose(ranked, Rule("mcc")), ranked.group(1)
        return np.hstack(
            [
                *measure(ranked, {name: metric_named(name) for name in names}).values(),
                *rate_intervals(ranked, found, points.confusion(ranked, found, points.POINT_FIELDS), None, 2).values(),
                *points.sweep(ranked, 5),
                *points.landmarks(one, 10, np.array([0.5])),
                *points.full_curve(one),
                points.next_scores(ranked, found),
                points.has_two_values(one),
            ]
        )

    def walk_elsewhere(visit):
        message = cloudpickle.dumps(visit)
        assert len(message) < 10_000
        return cloudpickle.loads(cloudpickle.dumps(near.walk(cloudpickle.loads(message))))

    near = rank(cases_of(**grouped(2, design, (2000, 2000))))
    assert np.array_equal(answers(near._replace(walk=walk_elsewhere, cases=None)), answers(near), equal_nan=True)
