import numpy as np
import oracles
import pytest
from pytest import approx
from scipy import optimize, stats
from scored import DESIGNS, cases_of, grouped

from roccli import threads
from roccli.engine import bootstrap
from roccli.engine.intervals import Confidence
from roccli.engine.measures import METRICS, measure
from roccli.engine.metrics import metric_named
from roccli.engine.ranking import rank
from roccli.listener import Listener

EVERY_KIND = ["auc", *METRICS, "tpr@fpr:0.1", "precision@top:10", "f1@at:0.5", "mcc@mcc", "net_benefit@at:0.3"]


def intervals(cases, names, baseline=None, paired=True, **options):
    """By metric; then low, high and standard error; then group."""
    metrics, confidence = {name: metric_named(name) for name in names}, Confidence(**options)
    found = bootstrap.intervals(
        rank(cases, True), metrics, confidence, Listener(), baseline and rank(baseline, True), paired
    )
    return np.array([*found.values()])


@pytest.mark.parametrize("design", ["plain", "weighted", "clustered"])
def test_each_group_gets_the_interval_that_it_would_alone(design, monkeypatch):
    cases = cases_of(**grouped(1, design))
    alone = np.dstack([intervals(cases.group(code), EVERY_KIND, resamples=41) for code in range(3)])
    monkeypatch.setattr(bootstrap, "BATCH_ROWS", 700)
    monkeypatch.setattr(bootstrap, "MOST_REPLICATES", 90)
    assert intervals(cases, EVERY_KIND, resamples=41) == approx(alone, nan_ok=True)


@pytest.mark.parametrize("design", DESIGNS)
def test_only_the_seed_changes_an_interval(design, monkeypatch):
    monkeypatch.setattr(bootstrap, "BATCH_ROWS", 2000)
    rows = grouped(2, design)
    backwards = {name: column if name == "counted" else column[::-1] for name, column in rows.items()}
    names = ["auc", "ap", "brier"]
    usual = intervals(cases_of(**rows), names, resamples=60)
    monkeypatch.setattr(threads, "thread_count", lambda: 5)
    assert np.array_equal(usual, intervals(cases_of(**backwards), names, resamples=60))
    assert (usual[:, 2] != intervals(cases_of(**rows), names, resamples=60, seed=1)[:, 2]).all()


@pytest.mark.parametrize("hits", [0, 1, 9, 15])
@pytest.mark.parametrize("counted", [False, True])
def test_a_plain_rate_gets_the_mid_p_interval(hits, counted):
    labels, scores, counts = np.array([1, 1, 0]), np.array([0.9, 0.1, 0.2]), np.array([hits, 15 - hits, 5])
    cases = cases_of(labels.repeat(counts), scores.repeat(counts))
    if counted:
        cases = cases_of(labels[counts > 0], scores[counts > 0], counts[counts > 0] * 1.0, counted=True)

    def bound(tail):
        return optimize.brentq(lambda p: stats.binom.sf(hits, 15, p) + stats.binom.pmf(hits, 15, p) / 2 - tail, 0, 1)

    expected = (bound(0.025) if hits else 0, bound(0.975) if hits < 15 else 1)
    assert intervals(cases, ["tpr@at:0.5"], resamples=10_000)[0, :2, 0] == approx(expected, abs=0.012)


def test_standard_errors_agree_with_resampling_the_rows_of_ample_data():
    rng = np.random.default_rng(0)
    scores = rng.beta(2, 3, 1500)
    labels = rng.binomial(1, scores)
    metrics = {name: metric_named(name) for name in EVERY_KIND if "top" not in name}
    picks = (rng.choice(1500, 1500) for _ in range(250))
    replicates = [np.hstack([*measure(rank(cases_of(labels[r], scores[r])), metrics).values()]) for r in picks]
    assert intervals(cases_of(labels, scores), metrics, resamples=400)[:, 2, 0] == approx(
        np.std(replicates, 0), rel=0.2
    )


def test_counts_are_repeated_rows_and_copies_in_a_cluster_are_one_row():
    rows, names = grouped(2, "counted"), ["auc", "ap", "brier"]
    plain = {name: rows[name] for name in ("labels", "scores", "groups")}
    repeated = {name: column.repeat(rows["weights"].astype(int)) for name, column in plain.items()}
    assert intervals(cases_of(**rows), names)[:, 2] == approx(intervals(cases_of(**repeated), names)[:, 2], rel=0.12)
    copied = cases_of(**{name: column.repeat(3) for name, column in plain.items()}, clusters=np.arange(175).repeat(3))
    assert intervals(copied, names[:2])[:, 2] == approx(intervals(cases_of(**plain), names[:2])[:, 2], rel=0.12)


def test_a_perfect_sample_proves_no_perfect_model():
    found = intervals(cases_of(np.repeat([1, 0], 10), np.arange(20.0, 0, -1)), ["auc", "ap", "tpr@fpr:0.2"])[:, :2, 0]
    assert np.isnan(found[0]).all() and (found[1:, 0] < 0.8).all() and found[1:, 1] == approx(1)


def test_a_group_that_lacks_a_class_or_a_value_has_no_interval():
    labels, groups = np.array([1, 0, 1, 0, 1, 1, 1, 0, 0]), np.array([0, 0, 0, 0, 1, 1, 3, 3, 3])
    found = intervals(cases_of(labels, np.linspace(0.9, 0.1, 9), groups=groups), ["auc", "ap", "calibration_slope"])
    assert np.isfinite(found[:, 0]).tolist() == [[1, 0, 0, 0], [1, 0, 0, 1], [1, 0, 0, 0]]


def test_pairing_narrows_a_difference_whose_interval_holds_it():
    labels, scores = oracles.sample(2, 400)
    own, baseline = cases_of(labels, scores), cases_of(labels, -scores + np.sin(np.arange(400)) / 5, lower=True)
    names = ["auc", "ap", "tpr@fpr:0.2"]
    paired, unpaired = (intervals(own, names, baseline, paired)[:, :, 0] for paired in (True, False))
    apart = np.array([intervals(cases, names)[:, 2, 0] for cases in (own, baseline)])
    assert unpaired[:, 2] == approx(np.hypot(*apart), rel=0.15) and (paired[:, 2] < unpaired[:, 2]).all()
    difference = oracles.auc(labels, scores) - oracles.auc(labels, scores - np.sin(np.arange(400)) / 5)
    assert paired[0, :2].mean() == approx(difference, abs=0.3 * paired[0, 2])


def test_the_same_model_differs_by_nothing_in_the_metrics_that_it_shares():
    labels, scores = oracles.sample(2, 90)
    names = ["auc", "ap", "brier"]
    cubed = intervals(cases_of(labels, scores), names, cases_of(labels, scores**3), resamples=99)[:, :2, 0]
    assert (cubed[:2] == 0).all() and cubed[2, 0] < cubed[2, 1]
    rounded = cases_of(labels, scores.astype(np.float32).astype(float))
    assert intervals(cases_of(labels, scores), names, rounded, resamples=99) == approx(0, abs=1e-7)


def test_a_metric_that_flatters_seldom_proves_a_useless_score_useful():
    rng = np.random.default_rng(0)
    useless = cases_of(rng.binomial(1, 0.15, 20_000), rng.random(20_000), groups=np.arange(200).repeat(100))
    lows = intervals(useless, ["ks", "youden@youden", "ap"], resamples=199)[:, 0]
    assert (lows >= 0).all() and (
        (lows > [[0], [0], [0.15]]).mean(axis=1) <= 0.08
    ).all()  # 5%, and the error of 200 draws


def test_a_rate_at_the_best_point_allows_for_the_choice_of_that_point():
    rng = np.random.default_rng(0)
    labels = rng.binomial(1, 0.15, 30_000)
    cases = cases_of(labels, rng.standard_normal(30_000) + labels / 2, groups=np.arange(300).repeat(100))
    tpr, fpr = stats.norm.cdf([0.25, -0.25])  # Youden's point lies half way between the means
    low, high, _ = intervals(cases, ["precision@youden"], resamples=199)[0]
    truth = 0.15 * tpr / (0.15 * tpr + 0.85 * fpr)
    assert (low > truth).mean() <= 0.05 and (high < truth).mean() <= 0.05 and not ((low < 0) | (high > 1)).any()
    assert np.isnan(low).mean() < 0.05
