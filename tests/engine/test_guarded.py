"""The guarded interval and the engine's entry points, against the formula written out over every pair."""

import math

import numpy as np
import oracles
import pytest
from pytest import approx
from scipy import stats

from roccli import RoccliError
from roccli.engine.cases import Cases, Sample
from roccli.engine.comparison import cases_needed, difference
from roccli.engine.intervals import METHODS, Confidence, benjamini_hochberg
from roccli.engine.mean_intervals import class_mean_interval, mean_difference, mean_interval
from roccli.engine.measures import auc
from roccli.engine.ranking import rank
from roccli.engine.uncertainty import auc_interval, effective_sizes
from roccli.engine.variance import placements
from roccli.listener import Listener

DESIGNS = ["plain", "weights", "counts", "clusters", "weighted clusters", "counted clusters"]


def ranked(labels, scores, weights=None, groups=None, clusters=None, counted=False, lower=False):
    rows = Sample(np.asarray(scores, float), weights, groups, clusters)
    samples = (rows.take(np.flatnonzero(np.equal(labels, side))) for side in (1, 0))
    return rank(Cases(*samples, lower, counted, 1 if groups is None else int(groups.max()) + 1), keep_order=True)


def interval(score, listener=None, **confidence):
    return auc_interval(score, auc(score), Confidence(**confidence), listener or Listener())


def compared(own, baseline, paired=True, listener=None, **confidence):
    return difference(own, baseline, paired, Confidence(**confidence), listener or Listener())


def numbers(fields, group=0):
    return {name: float(value[group]) for name, value in fields.items() if name != "ci_method"}


def draw(seed, design="plain", rows=90):
    """Labels, two scores, and the keywords of `ranked`."""
    labels, scores = oracles.sample(seed, rows)
    rng, options = np.random.default_rng(seed), {}
    if "weight" in design:
        options["weights"] = rng.lognormal(size=rows)
    if "count" in design:
        options |= {"weights": rng.integers(1, 4, rows) * 1.0, "counted": True}
    if "clusters" in design:
        options["clusters"] = rng.integers(0, 25, rows)
    return labels, scores, (scores + rng.normal(0, 0.2, rows)).round(2), options


def by_formula(labels, scores, baseline=None, weights=None, clusters=None, counted=False, level=0.95):
    if counted:
        rows = np.arange(len(labels)).repeat(weights.astype(int))
        return by_formula(*(x if x is None else x[rows] for x in (labels, scores, baseline, None, clusters)))
    weights = np.ones(len(labels)) if weights is None else weights
    clusters = np.arange(len(labels)) if clusters is None else clusters
    a, b = (weights[labels == side] / weights[labels == side].sum() for side in (1, 0))
    wins = oracles.wins(labels, scores) - (0 if baseline is None else oracles.wins(labels, baseline))
    mean, own = a @ wins @ b, oracles.auc(labels, scores, weights)
    terms = zip((a * (wins @ b - mean), b * (a @ wins - mean), a, b), (1, 0, 1, 0), strict=True)
    u, v, a, b = (np.bincount(clusters[labels == side], x, len(labels) + 25) for x, side in terms)
    m, n, m4, n4 = 1 / (a @ a), 1 / (b @ b), (a @ a) ** 2 / sum(a**4), (b @ b) ** 2 / sum(b**4)
    variance = u @ u * m / (m - 1) + v @ v * n / (n - 1) + 2 * u @ v * math.sqrt(m / (m - 1) * n / (n - 1))
    skew = sum((u + v) ** 3) / sum((u + v) ** 2) ** 1.5
    degrees = max(2, 2 * (u @ u + v @ v) ** 2 / ((u @ u) ** 2 / (m4 - 1) + (v @ v) ** 2 / (n4 - 1)))
    z = stats.norm.ppf((1 + level) / 2)
    t = math.sqrt(degrees * math.expm1(z * z / (degrees - 0.5)))

    def reach(w, room):
        w *= 1 / 2 if w > 0 else min(m4 / m, n4 / n) / 3
        guard = room * (1 - math.exp(-(z * z / 2 + 2 * z / 3) * (1 / min(m, n) + a @ b)))
        return max(t * math.sqrt(variance) * (1 + w + w * w / 3), guard)

    low = max(mean - reach(-t * skew, own), 0 if baseline is None else -1)
    return low, min(mean + reach(t * skew, 1 - own if baseline is None else own - mean), 1)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("seed", range(5))
def test_one_auc_and_a_pair_follow_the_formula(seed, design, tiny_blocks):
    labels, new, old, options = draw(seed, design)
    own, baseline = (ranked(labels, scores, **options) for scores in (new, old))
    for fields, rival in ((interval(own), None), (compared(own, baseline), old)):
        assert (*fields["ci_low"], *fields["ci_high"]) == approx(by_formula(labels, new, rival, **options))


@pytest.mark.parametrize("level", [0.5, 0.9, 0.999])
def test_other_levels_follow_the_formula(level):
    labels, scores, *_ = draw(1)
    found = interval(ranked(labels, scores), level=level)
    assert (*found["ci_low"], *found["ci_high"]) == approx(by_formula(labels, scores, level=level))


def test_placements_keep_the_order_of_the_rows(tiny_blocks):
    labels, scores, *_ = draw(0)
    positives, negatives = placements(ranked(labels, -scores, lower=True))
    wins = oracles.wins(labels, scores)
    assert (positives, negatives) == (approx(wins.mean(axis=1)), approx(wins.mean(axis=0)))


def test_all_pairs_walk_each_score_as_often_as_one_pair_does():
    labels, scores, *_ = draw(0)
    walks = []

    def counting(score):
        return score._replace(walk=lambda visit: walks.append(visit) or score.walk(visit))

    first, second, third = (counting(ranked(labels, np.roll(scores, shift))) for shift in range(3))
    compared(first, second)
    per_score = len(walks) / 2
    compared(first, third), compared(second, third)
    assert len(walks) == 3 * per_score


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("method", ["guarded", "newcombe", "delong"])
def test_each_group_gets_what_it_would_get_alone(method, design, tiny_blocks):
    labels, new, old, options = draw(4, design, 150)
    groups = np.random.default_rng(0).integers(0, 3, 150)
    groups[np.flatnonzero(labels)[:3]] = 4  # one class in group 4, and no rows in group 3
    old = np.where(groups == 1, new * 3, old)

    def everything(rows, groups=None):
        chosen = {name: value if name == "counted" else value[rows] for name, value in options.items()}
        own, baseline = (ranked(labels[rows], scores[rows], groups=groups, **chosen) for scores in (new, old))
        pairs = [compared(own, baseline, paired, method=method) for paired in (True, False)]
        return [interval(own, method=method), *pairs, dict(zip("mn", effective_sizes(own), strict=True))]

    together = everything(slice(None), groups)
    assert together[1]["same"].tolist() == [False, True, False, False, False]
    for group in range(3):
        whole = ranked(labels, new, groups=groups, **options)
        assert np.ravel(effective_sizes(whole.group(group))) == approx([*numbers(together[3], group).values()])
        for fields, alone in zip(together, everything(groups == group), strict=True):
            assert numbers(fields, group) == approx(numbers(alone), nan_ok=True)
    for fields in together[:3]:
        assert all(np.isnan(value[3:]).all() for name, value in fields.items() if name not in ("ci_method", "same"))


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("method", ["guarded", "newcombe", "delong"])
@pytest.mark.parametrize("seed", range(6))
def test_a_bound_is_zero_at_the_level_of_the_p_value(seed, method, paired):
    labels, new, old, _ = draw(seed, rows=12 + 10 * seed)
    sides = ranked(labels, new), ranked(labels, old)
    p = compared(*sides, paired, method=method)["p"].item()
    found = numbers(compared(*sides, paired, method=method, level=max(1 - p, 1e-9)))
    assert min(abs(found["ci_low"]), abs(found["ci_high"])) < 1e-7


@pytest.mark.parametrize("method", METHODS)
def test_p_is_small_exactly_where_the_interval_leaves_out_zero(method):
    rng, groups = np.random.default_rng(0), np.arange(60).repeat(30)
    labels, shared = np.arange(1800) % 2, rng.standard_normal(1800)
    sides = (ranked(labels, shared + rng.normal(gap * labels, 0.3), groups=groups) for gap in (1.7, 1.0))
    found = compared(*sides, method=method, resamples=200)
    leaves_out_zero = (found["ci_low"] > 0) | (found["ci_high"] < 0)
    assert ((found["p"] < 0.05) == leaves_out_zero).all() and 0 < leaves_out_zero.sum() < 60


@pytest.mark.parametrize(("labels", "scores"), [([1, 0], [2, 1]), ([1, 0, 0, 0], [3, 4, 2, 1])])
def test_one_case_in_a_class_gives_the_whole_range(labels, scores):
    own, baseline = ranked(labels, scores), ranked(labels, scores, lower=True)
    alone = numbers(interval(own))
    assert (alone["ci_low"], alone["ci_high"], alone["p_chance"]) == (0, 1, 1)
    for paired in (True, False):
        found = numbers(compared(own, baseline, paired))
        assert (found["ci_low"], found["ci_high"], found["p"]) == (-1, 1, 1)


def test_one_cluster_gives_the_whole_range():
    labels, scores, *_ = draw(0)
    found = numbers(interval(ranked(labels, scores, clusters=np.zeros(90, int))))
    assert (found["ci_low"], found["ci_high"]) == (0, 1)


def test_the_guard_allows_for_an_unseen_cluster_that_ruins_both_classes():
    labels = np.arange(80) % 2
    apart, together = (interval(ranked(labels, labels, clusters=np.arange(80) // rows))["ci_low"] for rows in (1, 2))
    assert together == approx(apart**2)


@pytest.mark.parametrize("design", ["weights", "clusters"])
def test_one_heavy_unit_that_is_ruined_does_not_prove_the_rest_bad(design):
    light, heavy = 40, 25
    labels = np.tile([1, 0], light + (heavy if design == "clusters" else 1))
    units = np.minimum(np.arange(len(labels)) // 2, light)
    scores = np.where(units < light, labels, 3 - 5 * labels)
    options = {"clusters": units} if design == "clusters" else {"weights": np.where(units < light, 1.0, heavy)}
    found = numbers(interval(ranked(labels, scores, **options)))
    assert found["ci_high"] > 0.9  # 40 of the 41 units are ranked perfectly


def test_an_unpaired_difference_is_guarded_on_both_sides():
    few, many = (ranked(np.arange(rows) % 2, np.arange(rows) % 2) for rows in (20, 2000))
    found, mirrored = numbers(compared(few, many, paired=False)), numbers(compared(many, few, paired=False))
    assert (found["ci_low"], found["ci_high"]) == approx((-mirrored["ci_high"], -mirrored["ci_low"]))
    assert (found["ci_low"], found["ci_high"]) == approx(
        [s * (1 - interval(x)["ci_low"][0]) for s, x in ((-1, few), (1, many))]
    )


@pytest.mark.parametrize("scale", [1, 100, 1e-20])
def test_a_score_and_its_rounding_to_float32_are_one_model(scale):
    rng, labels = np.random.default_rng(0), np.arange(60_000) % 2
    scores = 1 / (1 + np.exp(-rng.normal(labels)))
    sides = [ranked(labels, values) for values in (scores, (scale * scores).astype(np.float32))]
    assert not np.array_equal(placements(sides[0])[0], placements(sides[1])[0])
    for pair in (sides, sides[::-1]):
        found = numbers(compared(*pair))
        assert [found[name] for name in ("same", "diff", "ci_low", "ci_high", "p", "delong_p")] == [1, 0, 0, 0, 1, 1]


@pytest.mark.parametrize(
    ("new", "same"),
    [
        ([90, 80, 70, 20, 10, -np.inf], True),
        ([5, 5, 4, 3, 2, 2], True),  # ties within a class change no placement
        ([5, 6, 4, 3, 2, 1], False),  # equal placements, by luck
        ([6, 5, 4, 4, 2, 1], False),
    ],
)
def test_the_same_ranking_is_the_same_model(new, same):
    labels = [1, 1, 0, 1, 0, 0]
    sides = ranked(labels, new), ranked(labels, [1, 2, 3, 4, 5, 6], lower=True)
    assert compared(*sides)["same"] == compared(*sides[::-1])["same"] == same


def test_rounding_that_ruins_a_model_is_not_excused():
    labels = np.arange(400) % 2
    scores = 1 - 1e-10 * np.random.default_rng(0).lognormal(-2 * labels)
    assert compared(ranked(labels, scores.astype(np.float32)), ranked(labels, scores))["ci_high"] < -0.3


@pytest.mark.parametrize("paired", [True, False])
def test_a_difference_is_rounded_once(paired):
    labels, counts = [1, 1, 0], np.array([99e4, 1e4, 7e5])
    own, baseline = (ranked(labels, scores, counts, counted=True) for scores in ([3, 1, 2], [3, 3, 2]))
    assert compared(own, baseline, paired)["diff"] == -0.01 != auc(own) - auc(baseline)


def test_the_cases_needed_are_the_fewest_that_the_guard_allows():
    needed = cases_needed(1.0, 0.01, 0.95)
    for size, proves in ((needed, True), (needed - 1, False)):
        labels = np.arange(2 * size) % 2
        noise = np.arange(2 * size) / size / 4
        found = numbers(compared(ranked(labels, labels + noise), ranked(labels, labels - noise)))
        assert (found["ci_low"] > -0.01, found["guard_low"]) == (proves, -found["ci_low"])


@pytest.mark.parametrize("method", METHODS)
def test_a_method_warns_where_it_is_much_narrower_than_the_guard(method):
    labels = np.arange(40) % 2
    nearly_perfect, ordinary = np.arange(40) + 32 * labels, np.arange(40) + 8 * labels
    for scores, warns in ((nearly_perfect, method in ("delong", "bootstrap")), (ordinary, False)):
        listener = Listener()
        interval(ranked(labels, scores), listener, method=method, resamples=200)
        assert len(listener.warnings) == warns


def test_benjamini_hochberg_equals_scipy_and_counts_undefined_tests():
    p = np.random.default_rng(0).random(30) ** 3
    assert benjamini_hochberg(p) == approx(stats.false_discovery_control(p))
    assert benjamini_hochberg(np.array([0.04, np.nan, 0.01])) == approx([0.06, np.nan, 0.03], nan_ok=True)


@pytest.mark.parametrize("method", METHODS)
def test_a_mean_difference_is_paired_by_group(method):
    rng, groups, labels = np.random.default_rng(0), np.arange(400).repeat(20), np.arange(8000) % 2
    shared = rng.normal(labels * rng.uniform(0, 2, 400)[groups])
    own, baseline = (ranked(labels, shared + rng.normal(0, noise, 8000), groups=groups) for noise in (0.8, 0.9))
    diffs, settings = auc(own) - auc(baseline), (Confidence(method), Listener())
    found = numbers(mean_difference(own, baseline, True, np.arange(400), np.ones(400), {"x": diffs}, *settings))
    expected = stats.ttest_rel(auc(own), auc(baseline))
    bounds, slack = tuple(expected.confidence_interval()), 1e-9 if method == "delong" else 0.001
    assert (found["delong_stat"], found["delong_p"]) == approx((expected.statistic, expected.pvalue))
    assert (found["ci_low"], found["ci_high"]) == approx(bounds, abs=slack)
    assert (found["x_diff_ci_low"], found["x_diff_ci_high"]) == approx(bounds, abs=0.001)
    unchanged = numbers(mean_difference(own, own, True, np.arange(400), np.ones(400), {}, *settings))
    assert (unchanged["same"], unchanged["ci_low"], unchanged["p"]) == (1, 0, 1)


def test_a_mean_over_groups_allows_for_an_unseen_kind_of_group():
    labels, kept = np.arange(4000) % 2, np.arange(20)
    score = ranked(labels, labels, groups=kept.repeat(200))
    listener = Listener()
    found = mean_interval(score, kept, np.ones(20), {"auc": auc(score)}, Confidence(), listener)
    assert "these 20 lack" in listener.notes[0]
    assert found["ci_low"] == approx(interval(ranked(labels[:40], labels[:40]))["ci_low"])


def class_mean(labels, scores, shares, method="guarded", **options):
    classes = [ranked(labels == k, column, **options) for k, column in enumerate(scores)]
    rows = [(np.flatnonzero(labels == k), np.flatnonzero(labels != k)) for k in range(len(scores))]
    return class_mean_interval(classes, rows, np.array(shares), Confidence(method), Listener())


@pytest.mark.parametrize("design", ["plain", "weights", "counts"])
def test_the_mean_over_two_mirrored_classes_is_one_auc(design):
    labels, scores, _, options = draw(2, design, 120)
    options["groups"] = np.arange(120) % 2
    found, expected = (
        class_mean(labels, [-scores, scores], [[0.3, 0.5], [0.7, 0.5]], **options),
        interval(ranked(labels, scores, **options)),
    )
    if design == "weights":  # one AUC's `se` corrects for few rows by their number, and a mean's by Kish's size
        expected["se"] = found["se"]
    assert [numbers(found, group) for group in (0, 1)] == [approx(numbers(expected, group)) for group in (0, 1)]


def test_a_mean_over_classes_has_the_variance_of_the_jackknife():
    rng, labels, shares = np.random.default_rng(0), np.arange(240) % 3, np.array([0.5, 0.3, 0.2])
    logits = rng.normal(1.2 * (labels == np.c_[0:3]))
    scores = logits - np.log(np.exp(logits).sum(axis=0))
    without = [
        shares @ [oracles.auc(np.delete(labels, row) == k, np.delete(scores[k], row)) for k in range(3)]
        for row in range(240)
    ]
    se = class_mean(labels, scores, shares[:, None], "delong")["se"]
    assert se == approx(math.sqrt(239 * np.var(without)), rel=0.01)
    copied = class_mean(labels.repeat(3), scores.repeat(3, axis=1), shares[:, None], clusters=np.arange(240).repeat(3))
    assert numbers(copied) == approx(numbers(class_mean(labels, scores, shares[:, None])))


def test_a_mean_over_classes_leaves_out_a_class_that_a_group_lacks():
    rng, groups = np.random.default_rng(0), np.arange(3).repeat(60)
    labels = np.arange(180) % np.array([3, 2, 1])[groups]
    scores = rng.normal(labels == np.c_[0:3])
    found = class_mean(labels, scores, [[1 / 3, 0.5, 0], [1 / 3, 0.5, 0], [1 / 3, 0, 0]], groups=groups)
    assert numbers(found, 1) == approx(numbers(class_mean(labels[60:120], scores[:2, 60:120], [[0.5], [0.5]])))
    assert np.isnan(list(numbers(found, 2).values())).all()
    with pytest.raises(RoccliError, match="mean over classes"):
        class_mean(labels, scores, [[1 / 3]] * 3, "newcombe")
