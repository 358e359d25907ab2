import numpy as np
import pytest
from conftest import SAMPLES, write
from drawn import TIED, corners, legend, markers, risks, svg
from pytest import approx
from sklearn.calibration import calibration_curve
from statsmodels.stats.proportion import proportion_confint

import roccli
from roccli.figures.kinds import KINDS
from roccli.figures.options import FigureOptions


def bars(axes):
    """The lower and upper ends of a lone calibration curve's intervals."""
    return axes.lines[1].get_ydata().reshape(-1, 3).T[:2]


def test_gains_show_the_positives_found_among_the_rows_called():
    axes = roccli.auc([1, 0, 1, 0, 0], [5, 4, 3, 2, 1]).plot(kind="gains")
    assert np.array(corners(axes.lines[0])) == approx(np.array([(0, 0), (0.2, 0.5), (0.4, 0.5), (0.6, 1), (1, 1)]))
    assert corners(axes.lines[2]) == [(0, 0), (0.4, 1), (1, 1)]


def test_the_ks_curve_peaks_at_the_statistic_between_both_rates():
    result = roccli.auc(*risks(), metric="ks")
    gap, _, peak, tpr, fpr = result.plot(kind="ks").lines
    assert peak.get_ydata() == approx([result.ks]) and gap.get_ydata() == approx(tpr.get_ydata() - fpr.get_ydata())
    assert np.trapezoid(tpr.get_ydata(), fpr.get_ydata()) == approx(result.auc)


def test_a_log_axis_shows_one_false_positive_and_bends_a_tie():
    labels, scores = np.arange(2010) < 10, np.append([2] * 5 + [1] * 5, [1] * 200 + [0] * 1800)
    axes = roccli.auc(labels, scores).plot(log_fpr=True)
    x, y = axes.lines[0].get_data()
    assert axes.get_xscale() == "log" and axes.get_xlim() == (1e-4, 1) and x.min() == 1e-4
    assert np.interp(np.log(0.01), np.log(x), y) == approx(0.55, abs=1e-3)


def test_calibration_has_bins_of_equal_count_and_wilsons_intervals(tiny_blocks):
    labels, scores = risks()
    axes = roccli.auc(labels, scores).plot(kind="calibration")
    observed, predicted = calibration_curve(labels, scores, n_bins=10, strategy="quantile")
    assert axes.lines[0].get_xydata() == approx(np.column_stack([predicted, observed]))
    assert bars(axes) == approx(np.array(proportion_confint(50 * observed, 50, method="wilson")))


def test_calibration_never_splits_a_tie_and_follows_weights():
    result = roccli.auc([0, 1, 1, 0, 1], [0, 0.2, 0.2, 0.7, 1], weight=[1, 3, 1, 1, 2])
    axes = result.plot(kind="calibration", bins=2)
    assert axes.lines[0].get_xydata() == approx(np.array([[0.16, 0.8], [0.9, 2 / 3]]))
    sizes = np.array([25 / 11, 9 / 5])
    assert bars(axes) == approx(np.array(proportion_confint(sizes * [0.8, 2 / 3], sizes, method="wilson")))


def test_copies_of_a_row_in_one_cluster_do_not_narrow_calibration_intervals():
    labels, scores = risks(100)
    copied = roccli.auc(labels.repeat(3), scores.repeat(3), cluster=np.arange(100).repeat(3))
    assert bars(copied.plot(kind="calibration")) == approx(bars(roccli.auc(labels, scores).plot(kind="calibration")))


def test_calibration_shows_each_class_s_scores():
    labels, scores = risks()
    axes = roccli.auc(labels, scores).plot(kind="calibration")
    for patch, own in zip(axes.patches[1:], (scores[labels], scores[~labels]), strict=True):
        values, edges, baseline = patch.get_data()
        counts, heights = np.histogram(own, edges)[0], np.abs(values - baseline)
        assert heights / heights.max() == approx(counts / counts.max())


def test_the_decision_curve_is_net_benefit_beside_treating_all_and_none():
    labels, scores = risks()
    scores, weights = scores.round(2), np.arange(500) % 4 + 0.5
    axes = roccli.auc(labels, scores, weight=weights).plot(kind="decision")
    model, everyone, nobody = axes.lines
    for line, risk in ((model, scores), (everyone, np.ones(500))):
        gains = [np.average((risk >= t) * np.where(labels, 1, -t / (1 - t)), weights=weights) for t in line.get_xdata()]
        assert line.get_ydata() == approx(gains)
    assert not any(nobody.get_ydata()) and legend(axes) == ["Model", "Treat all", "Treat none"]


def test_each_group_has_its_own_line_for_treating_all():
    labels, scores = risks()
    lines = roccli.auc(labels, scores, by=np.arange(500) % 2).plot(kind="decision").lines
    assert [line.get_ydata()[0] for line in lines[2:4]] == approx([labels[::2].mean(), labels[1::2].mean()])
    assert [line.get_color() for line in lines[2:4]] == [line.get_color() for line in lines[:2]]


@pytest.mark.parametrize("kind", ["calibration", "decision"])
def test_risks_must_be_probabilities(kind):
    with pytest.raises(roccli.RoccliError, match=r"needs probabilities"):
        roccli.auc(*TIED).plot(kind=kind)


def test_a_forest_has_each_rows_estimate_and_interval_and_marks_failures():
    result = roccli.auc(*markers(4), ci=True, min_auc=0.75)
    axes = result.plot(kind="forest")
    assert (
        approx(np.array([result.ci_low, result.ci_high])) == np.array([line.get_xdata() for line in axes.lines[:8:2]]).T
    )
    assert [line.get_xdata()[0] for line in axes.lines[1:8:2]] == approx(result.auc)
    assert [line.get_marker() == "X" for line in axes.lines[1:8:2]] == (result.auc < 0.75).tolist()
    assert 0 < (result.auc < 0.75).sum() < 4 and legend(axes) == ["Fails a gate", "The gate's limit"]
    assert [text.get_text() for text in axes.texts[::2]] == list(result.score)


def test_a_forest_of_too_many_rows_shows_the_worst_first():
    result = roccli.auc(*markers(1, 3000), by=np.arange(3000) // 30, ci=True)
    axes = result.plot(kind="forest", size="8x8cm")
    names = [text.get_text() for text in axes.texts[::2]]
    assert names == list(result.group[np.argsort(result.auc, kind="stable")][: len(names)])
    assert f"The worst {len(names)} of 100" in axes.get_title()
    boxes = [text.get_window_extent() for text in axes.texts]
    assert all(
        box.padded(-0.5).count_overlaps(boxes) == 1 and axes.figure.bbox.count_contains(box.corners()) == 4
        for box in boxes
    )


def test_a_forest_switches_intervals_on_and_draws_differences(cli):
    assert FigureOptions(kind="forest").needs_intervals and not FigureOptions().needs_intervals
    assert "AUC (95% CI)" in svg(cli, SAMPLES / "predictions.csv", "--by", "site", "--kind", "forest")
    picture = svg(cli, "compare", SAMPLES / "adaboost.csv", "--baseline", "rounds_10", "--kind", "forest")
    assert "rounds_40 − rounds_10" in picture and "ΔAUC" in picture


def test_several_kinds_make_lettered_panels_that_line_up():
    result = roccli.auc(*risks())
    figure = result.plot(kind=["roc", "calibration", "decision"], size="18x6.5cm", title="Figure 2").figure
    assert [text.get_text() for text in figure.texts] == ["Figure 2", "A", "B", "C"]
    assert [axes.get_title().split()[0] for axes in figure.axes] == ["ROC", "Calibration", "Decision"]
    assert np.ptp([axes.bbox.intervaly for axes in figure.axes], axis=0) == approx(0, abs=1e-6)
    boxes = [axes.get_tightbbox() for axes in figure.axes]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_every_kind_is_drawn_in_the_terminal(cli):
    ran = cli(SAMPLES / "predictions.csv", "--by", "site", "--terminal", *(f"--kind={kind}" for kind in KINDS))
    assert ran.code == 0 and ran.err.count("north") == len(KINDS) and "warning" not in ran.err


@pytest.mark.parametrize(
    ("options", "idle"),
    [
        ("--plot a.png --kind pr --band", "--band"),
        ("--plot a.png --kind ks --mark youden", "--mark"),
        ("--plot a.png --bins 5", "--bins"),
        ("--plot a.png --editable-text", "--editable-text"),
        ("--terminal --log-fpr", "--log-fpr"),
    ],
)
def test_an_option_with_nothing_to_act_on_draws_a_warning(cli, options, idle):
    ran = cli(SAMPLES / "predictions.csv", *options.split(), *["--dpi", "20"] * ("--plot" in options))
    assert ran.code == 0 and any("warning" in line and idle in line for line in ran.err.splitlines())


GRADES = "label,score\n1,5\n1,4b\n0,4b\n1,4a\n0,3\n0,3\n"


def test_levels_are_marked_and_counted_by_their_words(cli):
    line = (write(GRADES), "--levels", "3,4a,4b,5")
    for mark, word in (("youden", "4a"), ("at:4b", "4b"), ("5", "5")):
        assert f"Threshold ≥ {word} -->" in svg(cli, *line, "--mark", mark)
    assert "<!-- 4b -->" in svg(cli, "threshold", *line)
    assert "no size" in cli.refusal(write("label,score\n1,yes\n0,no\n"), "--kind", "decision", "--plot", "b.png")


@pytest.mark.parametrize(("direction", "cut"), [("higher", 1.5), ("lower", 2.5)])
def test_a_grade_at_the_threshold_is_drawn_on_the_called_side(direction, cut):
    axes = roccli.threshold([1, 1, 0, 1, 0, 0], [1, 2, 3, 3, 4, 5], at=3, direction=direction).plot().figure.axes[0]
    assert [text.get_text() for text in axes.get_xticklabels()] == list("12345")
    assert axes.lines[-1].get_xdata()[0] == cut and axes.patches[2].get_data().values * 3 == approx([1, 1, 1, 0, 0])


def test_a_skewed_marker_gets_logarithmic_bins():
    scores = np.exp(2 * np.random.default_rng(0).normal(size=300))
    axes = roccli.threshold(np.arange(300) % 2, scores).plot().figure.axes[0]
    shares, edges, _ = axes.patches[2].get_data()
    assert axes.get_xscale() == "log" and shares * 150 == approx(np.histogram(scores[1::2], edges)[0])


def test_a_table_s_figure_speaks_as_its_table_does():
    result = roccli.table(*markers(2), combine=True)
    axes = result.plot(lang="zh")
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("1-特异度", "灵敏度") and legend(axes)[3].startswith("联合诊断 ")
    dots = np.concatenate([line.get_xydata() for line in axes.lines[3:6]])
    assert dots == approx(np.column_stack([1 - result.specificity, result.tpr]))


def test_curves_are_named_by_crossed_groups_and_only_shown_rows_are_drawn():
    groups = {"a": np.array(list("xy"))[np.arange(500) % 2], "b": np.array(list("pq"))[np.arange(500) // 250]}
    names = [text.rpartition(" ")[0] for text in legend(roccli.auc(*risks(), by=groups, overall=True, limit=3).plot())]
    assert names[1:] == ["Overall", "x, p", "x, q"]


@pytest.mark.parametrize("kind", ["roc", "forest"])
def test_a_lone_curve_says_which_of_the_classes_or_scores_it_is(kind):
    labels, scores = markers(3)
    site = np.array(["east", "west"])[np.arange(150) // 75]
    classes = roccli.multiclass(np.array(list(scores))[np.arange(150) % 3], scores, by=site, limit=1)
    for result in (classes, roccli.auc(labels, scores, by=site, limit=1)):
        axes = result.plot(kind=kind)
        name = axes.texts[0].get_text() if kind == "forest" else legend(axes)[0]
        assert sorted(name.split(", ")) == ["east", "marker1"]


def test_of_markers_and_their_combination_only_that_is_judged_as_a_risk():
    roc, decision = roccli.auc(*markers(2), combine=True).plot(kind=["roc", "decision"], legend=list("abc")).figure.axes
    assert legend(decision) == ["c", "Treat all", "Treat none"]
    assert decision.lines[0].get_color() == roc.lines[2].get_color()
