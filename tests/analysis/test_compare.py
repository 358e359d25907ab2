import numpy as np
import oracles
import pandas as pd
import pytest
from conftest import SAMPLES, write, write_columns
from oracles import PROC
from pytest import approx

import roccli
from roccli.engine.intervals import METHODS, holm

BOOSTED = ("compare", SAMPLES / "adaboost.csv")
NEW = "id,label,score\na,1,8\nb,1,7\nc,1,3\nd,0,6\ne,0,2\nf,0,1\n"


def two_scores(seed, rows, gaps=(1.5, 1.5)):
    rng = np.random.default_rng(seed)
    labels, shared = np.arange(rows) % 2, rng.standard_normal(rows)
    return labels, *((gap * labels + 0.9 * shared + 0.44 * rng.standard_normal(rows)).round(1) for gap in gaps)


def test_the_paired_test_equals_proc(cli):
    row = cli.row(*BOOSTED, "-s", "rounds_40", "--baseline", "rounds_10", "--ci-method", "delong")
    for field in ("delong_stat", "delong_p", "ci_low", "ci_high"):
        assert row[field] == approx(PROC[f"paired_{field}"], rel=1e-10)


def test_the_unpaired_test_equals_proc(cli):
    row = cli.row(
        "compare", SAMPLES / "predictions.csv", "--baseline-file", BOOSTED[1], "--baseline", "rounds_10", "--unpaired"
    )
    assert (row["delong_stat"], row["delong_p"]) == approx(
        (PROC["unpaired_delong_stat"], PROC["unpaired_delong_p"]), rel=1e-10
    )


@pytest.mark.parametrize("seed", range(6))
def test_newcombes_interval_follows_the_mover_rule(seed, tiny_blocks):
    labels, new, old = two_scores(seed, 90)
    a, b = (roccli.auc(labels, scores, ci_method="newcombe") for scores in (new, old))
    r = oracles.delong_covariance(labels, new, old) / (a.se * b.se)

    def reach(x, y):
        return np.sqrt(x * x + y * y - 2 * r * x * y)

    found = roccli.compare(labels, new, old, ci_method="newcombe")
    assert found.ci_low == approx(a.auc - b.auc - reach(a.auc - a.ci_low, b.ci_high - b.auc))
    assert found.ci_high == approx(a.auc - b.auc + reach(a.ci_high - a.auc, b.auc - b.ci_low))


def test_no_bound_is_nearer_than_delongs_one_sided_bound():
    labels, shared = np.arange(200) % 2, np.random.default_rng(0).standard_normal(200)
    found = roccli.compare(labels, shared + 2.7 * labels, shared + 1.8 * labels, ci_method="newcombe")
    assert found.diff - found.ci_low == approx(1.644854 * found.se)


@pytest.mark.parametrize("paired", [True, False])
def test_the_bootstrap_agrees_with_delong(paired):
    labels, new, old = two_scores(0, 800)
    options = {} if paired else {"baseline_labels": labels}
    resampled, textbook = (
        roccli.compare(labels, new, old, ci_method=method, **options) for method in ("bootstrap", "delong")
    )
    assert (resampled.ci_low, resampled.ci_high) == approx((textbook.ci_low, textbook.ci_high), abs=0.25 * textbook.se)


def test_counts_weights_and_clusters_carry_over():
    labels, new, old = two_scores(1, 70)
    counts = np.random.default_rng(0).integers(1, 4, 70)
    (plain,), (repeated,) = (
        roccli.compare(labels, new, old),
        roccli.compare(labels.repeat(counts), new.repeat(counts), old.repeat(counts)),
    )
    assert list(roccli.compare(labels, new, old, count=counts)) == [approx(repeated)]
    assert list(roccli.compare(labels, new, old, weight=[7] * 70)) == [approx(plain)]
    assert list(roccli.compare(labels.repeat(3), new.repeat(3), old.repeat(3), cluster=np.arange(70).repeat(3))) == [
        approx(plain | {"n_pos": 3 * plain["n_pos"], "n_neg": 3 * plain["n_neg"]})
    ]


@pytest.mark.parametrize("method", METHODS)
def test_an_unchanged_model_passes_the_strictest_gate(cli, method):
    ran = cli(
        "compare",
        write(NEW),
        "--baseline-file",
        write(NEW, "old.csv"),
        "--same-order",
        "--max-drop",
        "0",
        "--ci-method",
        method,
    )
    assert ran.code == 0 and "the same" in ran.out


def test_a_difference_with_no_spread_proves_nothing():
    found = roccli.compare([1, 1, 0, 0], [1, 2, 3, 4], [1, 1, 1, 1], ci_method="delong")
    assert np.isnan(found.ci_low) and any("well below 0.5" in note for note in found.notes)


def test_holm_adjusts_several_candidates():
    assert holm(np.array([0.04, 0.01, np.nan, 0.03])).tolist() == approx([0.09, 0.04, np.nan, 0.09], nan_ok=True)
    labels, first, second, old = two_scores(0, 200, (1.7, 1.6, 1.5))
    found = roccli.compare(labels, {"a": first, "b": second}, old)
    assert found.holm_p.min() == approx(2 * found.p.min())
    assert "holm_p" not in roccli.compare(labels, first, old).fields


def test_a_drop_of_exactly_the_limit_passes(cli):
    labels, old = [1] * 10 + [0] * 10, [*range(20, 29), 8.5, *range(10)]
    write_columns(label=labels, old=old, new=[*old[:9], 7.5, *old[10:]])
    assert cli("compare", "in.csv", "--baseline", "old", "--min", "diff=-0.01").code == 0


@pytest.mark.parametrize(
    ("rows", "gaps", "codes", "words"),
    [
        (200, (1.5, 1.5), [1, 0, 0], "too few rows to tell whether 'new' is more than 0.01 worse"),
        (40_000, (1.49, 1.5), [0, 0, 0], "no more than 0.01 worse"),
        (4000, (1.2, 1.5), [1, 1, 1], "'new' is worse than 'old' ("),
        (4000, (1.8, 1.5), [0, 0, 0], "'new' is better than 'old' ("),
    ],
)
def test_the_three_policies(cli, rows, gaps, codes, words):
    write_columns(**dict(zip(("label", "new", "old"), two_scores(8, rows, gaps), strict=True)))
    policies = (["--max-drop", "0.01"], ["--min", "ci_high=0"], ["--min", "diff=-0.01"])
    runs = [cli("compare", "in.csv", "--baseline", "old", *policy) for policy in policies]
    assert [ran.code for ran in runs] == codes
    assert words in runs[0].out.splitlines()[-1]


def test_the_rows_that_would_tell_do_tell(cli):
    labels, new, old = two_scores(8, 200)
    command = ("compare", "in.csv", "--baseline", "old", "--count", "n", "--max-drop", "0.01")
    write_columns(label=labels, new=new, old=old, n=[1] * 200)
    needed = int(cli(*command).err.split("about ")[1].split()[0].replace(",", ""))
    for factor, code in ((1.2, 0), (0.5, 1)):
        write_columns(label=labels, new=new, old=old, n=[round(factor * needed / 200)] * 200)
        assert cli(*command).code == code


@pytest.mark.parametrize(
    ("old", "options", "words"),
    [
        (NEW, [], "--unpaired"),
        (NEW + "a,1,5\n", ["--id", "id"], "old.csv, line 8, column 'id': the id 'a' is repeated"),
        (NEW + "z,1,5\n", ["--id", "id"], "the id 'z' is not in in.csv"),
        (NEW.replace("f,0,1\n", ""), ["--id", "id"], "the id 'f' is not in old.csv"),
        (NEW.replace("c,1", "c,0"), ["--id", "id"], "the label of the id 'c' differs"),
        (NEW.replace("c,1", "c,0"), ["--same-order"], "line 4"),
        (NEW + "z,1,5\n", ["--same-order"], "6 rows"),
    ],
)
def test_pairing_is_checked(cli, old, options, words):
    assert words in cli.refusal("compare", write(NEW), "--baseline-file", write(old, "old.csv"), *options)


def test_files_pair_by_id_and_drop_missing_rows_jointly(cli):
    write("score,id\n1,f\n,e\n4,d\n5,c\n3,b\n9,a\n", "old.csv")
    row = cli.row("compare", write(NEW), "--baseline-file", "old.csv", "--id", "id", "--drop-missing")
    assert (row["auc"], row["baseline_auc"], row["dropped"]) == (5 / 6, 5 / 6, 1)


def test_each_side_can_have_its_own_direction(cli):
    row = cli.row(*BOOSTED, "--baseline", "rounds_10", "--direction", "higher", "--direction", "lower")
    assert (row["score"], row["baseline_auc"]) == ("rounds_40", approx(1 - PROC["auc"]))


@pytest.mark.parametrize("method", METHODS)
def test_a_model_saved_as_float32_passes_against_itself(cli, method):
    labels = np.arange(400) % 2
    old = np.random.default_rng(0).normal(labels)
    old[1] = old[0] * (1 + 1e-12)  # float32 ties this positive with a negative
    write_columns(label=labels, new=old.astype(np.float32), old=old)
    row = cli.row("compare", "in.csv", "--baseline", "old", "--max-drop", "0", "--ci-method", method)
    assert row["auc"] != row["baseline_auc"] and (row["diff"], row["ci_low"], row["p"]) == (0, 0, 1)


def test_few_rows_cannot_prove_a_small_margin_however_alike_the_models(cli):
    labels = np.arange(186) % 2
    old = np.random.default_rng(0).normal(2 * labels)
    write_columns(label=labels, new=old + np.random.default_rng(1).normal(0, 0.01, 186), old=old)
    command = ("compare", "in.csv", "--baseline", "old", "--max-drop", "0.01")
    guarded, textbook = cli(*command), cli(*command, "--ci-method", "delong")
    assert guarded.code == 1 and "93 positives cannot prove" in guarded.out
    assert textbook.code == 0 and "much narrower" in textbook.err


def test_a_baselines_threshold_keeps_its_own_precision_and_sign(cli):
    table = {"label": [1, 0, 1, 0], "new": np.float32([0.9, 0.1, 0.7, 0.2]), "old": [0.1, 0.9, 0.4500000001, 0.8]}
    pd.DataFrame(table).to_parquet("in.parquet")
    out = cli(
        "compare", "in.parquet", "-s", "new", "--baseline", "old", "--lower", "old", "--metric", "threshold@youden"
    ).out
    assert "≥ 0.7 " in out and "≤ 0.4500000001 " in out


def test_not_worse_fails_a_group_that_the_candidate_did_not_score(cli):
    write("label,score,site\n1,.9,a\n0,.1,a\n1,.8,b\n0,.2,b\n", "old.csv")
    line = ("compare", "in.csv", "--baseline-file", "old.csv", "--by", "site", "--not-worse")
    for rows, pairing in (("1,,b\n0,,b\n", ("--same-order", "--drop-missing")), ("", ("--unpaired",))):
        write("label,score,site\n1,.9,a\n0,.1,a\n" + rows)
        ran = cli(*line, *pairing, "--format", "markdown")
        assert (
            ran.code == 1
            and "cannot be tested, so it fails --not-worse (score=score baseline=score group=b)" in ran.err
        )


def test_a_gate_on_one_auc_s_bound_is_not_sent_to_the_difference_s(cli):
    write("label,old,new\n1,.9,.8\n0,.8,.3\n1,.4,.7\n0,.1,.2\n")
    error = cli.refusal("compare", "in.csv", "-s", "new", "--baseline", "old", "--min", "auc_ci_low=0.5")
    assert "bound the difference" in error and "Did you mean" not in error


def test_a_metric_that_a_pair_cannot_have_is_not_passed_over_in_silence(cli):
    write("label,a,b\n" + "".join(f"{k % 2},{k % 7 + k % 2},{k % 5 + k % 2}\n" for k in range(60)))
    assert (
        "'brier' compares only" in cli("compare", "in.csv", "-s", "a", "-s", "b", "--combine", "--metric", "brier").err
    )
