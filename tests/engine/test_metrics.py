from fractions import Fraction

import numpy as np
import oracles
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import special, stats
from scored import DESIGNS, cases_of, grouped
from statsmodels.stats.proportion import confint_proportions_2indep

from roccli.engine import points
from roccli.engine.measures import METRICS, measure
from roccli.engine.metrics import metric_named, needs_size
from roccli.engine.ranking import rank
from roccli.engine.rates import rate_intervals
from roccli.engine.rules import Rule, rule_named
from roccli.engine.thresholds import choose, choose_each
from roccli.errors import RoccliError

LOSSES = {
    "mcc": lambda tp, fp, m, n: -(tp * n - fp * m) * abs(tp * n - fp * m) / ((tp + fp) * (m + n - tp - fp) or 1),
    "precision:0.75": lambda tp, fp, m, n: -tp if 4 * tp >= 3 * (tp + fp) else None,
    "precision:1": lambda tp, fp, m, n: -tp if fp == 0 else None,
    "fpr:0.2": lambda tp, fp, m, n: -tp if 5 * fp <= n else None,
}
QUOTAS = {"top:1": lambda rows: 1, "top:17": lambda rows: 17, "top:999": lambda rows: 999}
QUOTAS |= {f"top:{p}%": lambda rows, p=p: Fraction(p * rows, 100) for p in (10, 29, 70, 100)}


def values(ranked, *names, fitted_on=None):
    return np.array([*measure(ranked, {name: metric_named(name, fitted_on) for name in names}).values()])


@pytest.mark.parametrize("seed", range(12))
def test_each_rule_of_one_walk_finds_the_best_of_all_points(seed, tiny_blocks):
    labels, scores = oracles.sample(seed, 100 if seed < 3 else None)
    every = oracles.points(labels, scores)
    expected = [oracles.best_point(labels, scores, loss) for loss in LOSSES.values()]
    expected += [[p for p in every if p[1] + p[2] <= most(len(labels))][-1] for most in QUOTAS.values()]
    rules = [rule_named(point) for point in (*LOSSES, *QUOTAS)]
    found = [
        (p.thresholds.item(), p.tp.item(), p.fp.item()) for p, _ in choose_each(rank(cases_of(labels, scores)), rules)
    ]
    assert found == expected
    for ranked in (rank(cases_of(labels, scores, np.ones(len(labels)))), rank(cases_of(labels, -scores, lower=True))):
        assert [abs(p.thresholds.item()) for p, _ in choose_each(ranked, rules)] == [point[0] for point in expected]


@pytest.mark.parametrize("design", DESIGNS)
def test_each_group_has_the_metrics_and_rate_intervals_that_it_has_alone(design, tiny_blocks):
    def everything(cases):
        ranked = rank(cases)
        found, _ = choose(ranked, Rule())
        bounds = rate_intervals(ranked, found, points.confusion(ranked, found, points.POINT_FIELDS), None, 2)
        names = [*METRICS, "net_benefit@at:0.3", *(f"{f}@{p}" for p in (*LOSSES, *QUOTAS) for f in ("tpr", "lift"))]
        return np.vstack([values(ranked, *names), *bounds.values()])

    cases = cases_of(**grouped(1, design))
    assert everything(cases) == approx(np.hstack([everything(cases.group(code)) for code in range(3)]), nan_ok=True)


def test_lift_and_net_benefit_follow_their_definitions():
    ranked = rank(cases_of(np.array([1, 1, 0, 1, 0, 0, 0, 0]), np.linspace(0.8, 0.1, 8)))
    found = values(ranked, "lift@top:50%", "net_benefit@at:0.25", "ppv@top:3", "sensitivity@tpr:0.5", "threshold@top:1")
    assert found.ravel() == approx([(3 / 4) / (3 / 8), (3 - 3 / 3) / 8, 2 / 3, 2 / 3, 0.8])
    restated = points.confusion(ranked, choose(ranked, Rule("at", 0.25))[0], ["lift", "net_benefit"], prevalence=0.1)
    assert np.hstack([*restated.values()]) == approx([1 / (0.1 + 0.9 * 0.6), 0.1 - 0.9 * 0.6 / 3])


def test_a_fitted_threshold_is_applied_to_every_group():
    rows, (labels, scores) = grouped(0, "plain"), oracles.sample(7)
    threshold = oracles.best_point(labels, scores, LOSSES["fpr:0.2"])[0]
    expected = [np.mean(rows["scores"][(rows["groups"] == g) & (rows["labels"] == 1)] >= threshold) for g in range(3)]
    assert values(rank(cases_of(**rows)), "tpr@fpr:0.2", fitted_on=rank(cases_of(labels, scores)))[0] == approx(
        expected
    )


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("seed", "stretch", "shift"), [(0, 1, 0), (1, 1, 0), (2, 6, 0), (4, 0.01, -30), (5, -1, 9)])
def test_calibration_equals_statsmodels(seed, stretch, shift, weighted, tiny_blocks):
    labels, scores = oracles.sample(seed, 150)
    scores = special.expit(special.logit(scores) * stretch + shift)
    weights, logits = np.random.default_rng(seed).lognormal(size=150) if weighted else None, special.logit(scores)

    def fit(design, offset=None):
        return sm.GLM(labels, design, sm.families.Binomial(), offset=offset, var_weights=weights).fit(tol=1e-12).params

    expected = [
        fit(sm.add_constant(logits))[1],
        fit(np.ones(150), logits)[0],
        np.average(scores, weights=weights) / np.average(labels, weights=weights),
    ]
    ranked = rank(cases_of(labels, scores, weights))
    assert values(ranked, "calibration_slope", "calibration_intercept", "calibration_ratio").ravel() == approx(expected)


@pytest.mark.parametrize("scores", [[0.9, 0.8, 0.3, 0.2], [0.9, 0.5, 0.5, 0.2], [0.1, 0.2, 0.3, 0.4], [0.3] * 4])
def test_separated_classes_have_an_intercept_but_no_slope(scores):
    ranked = rank(cases_of(np.array([1, 1, 0, 0]), np.array(scores)))
    slope, intercept = values(ranked, "calibration_slope", "calibration_intercept")
    assert np.isnan(slope) and special.expit(special.logit(scores) + intercept).sum() == approx(2)


@pytest.mark.parametrize(
    ("name", "score", "said"),
    [
        ("calibration_slope", 1, "exactly 1"),
        ("calibration_intercept", 0, "exactly 0"),
        ("calibration_slope", 3, "3.0"),
        ("calibration_ratio", -1, "-1.0"),
        ("net_benefit@at:0.2", 2, "2.0"),
    ],
)
def test_a_score_that_a_metric_cannot_read_is_named(name, score, said):
    with pytest.raises(RoccliError, match=f"{name} needs .*{said}"):
        values(rank(cases_of(np.array([1, 1, 0]), np.array([score, 0.4, 0.5]))), name)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("breir", "Did you mean 'brier'"),
        ("recall", "recall@youden"),
        ("tprr@youden", "Did you mean 'tpr'"),
        ("tpr@yoden", "Did you mean 'youden'"),
        ("tpr@cost", "no operating point"),
        *(
            (f"tpr@{point}", "cannot be")
            for point in ("fpr:2", "fpr", "fpr:1%", "at:nan", "top:0", "top:1.5", "top:101%")
        ),
        *((f"net_benefit@{point}", "no meaning") for point in ("youden", "at:1")),
    ],
)
def test_a_name_that_means_nothing_is_explained(name, said):
    with pytest.raises(RoccliError, match=said):
        metric_named(name)


@pytest.mark.parametrize("name", ["auc", *METRICS, "tpr@fpr:0.1", "f1@top:9", "tpr@at:0.5", "threshold@youden"])
def test_a_metric_needs_size_just_where_an_increasing_transform_changes_it(name):
    labels, scores = oracles.sample(1)
    before, after = (values(rank(cases_of(labels, column)), name).item() for column in (scores, scores**3))
    assert needs_size(name) == (before != after)


def bounds_at(threshold, *rows, **design):
    ranked = rank(cases_of(*rows, **design))
    found, _ = choose(ranked, Rule("at", threshold))
    rates = points.confusion(ranked, found, points.POINT_FIELDS)
    bounds = rate_intervals(ranked, found, rates, None, stats.norm.ppf(0.975))
    return {name: column.item() for name, column in (rates | bounds).items()}


def test_likelihood_ratios_have_nearly_the_score_interval():
    found = bounds_at(0.6, *oracles.sample(2, 300))
    m, n = found["tp"] + found["fn"], found["fp"] + found["tn"]
    for name, top, bottom in (("lr_pos", "tp", "fp"), ("lr_neg", "fn", "tn")):
        expected = confint_proportions_2indep(found[top], m, found[bottom], n, "score", "ratio")
        assert (found[f"{name}_ci_low"], found[f"{name}_ci_high"]) == approx(expected, rel=0.02)
    no_miss = bounds_at(0.3, np.array([1, 1, 0, 0]), np.array([0.9, 0.8, 0.7, 0.1]))
    assert no_miss["lr_neg_ci_low"] == 0 < no_miss["lr_neg_ci_high"] < np.inf


def test_youdens_index_has_newcombes_interval():
    found = bounds_at(0.6, *oracles.sample(2, 90))
    counts = found["tp"], found["tp"] + found["fn"], found["fp"], found["fp"] + found["tn"]
    assert (found["youden_ci_low"], found["youden_ci_high"]) == approx(confint_proportions_2indep(*counts, "newcomb"))


def test_a_weighted_row_narrows_rates_as_a_cluster_of_its_own_does(tiny_blocks):
    labels, scores = oracles.sample(2, 120)
    weights = np.random.default_rng(0).lognormal(size=120) * (1 + 30 * labels)
    found = bounds_at(0.6, labels, scores, weights)
    assert found == approx(bounds_at(0.6, labels, scores, weights, clusters=np.arange(120)))
    called = weights[scores >= 0.6]
    size, rate = called.sum() ** 2 / (called @ called), found["precision"]
    assert (found["precision_ci_low"], found["precision_ci_high"]) == approx(
        sm.stats.proportion_confint(rate * size, size, method="wilson")
    )
