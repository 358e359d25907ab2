import math
import re

import numpy as np
import pytest
from conftest import write
from made_results import COMPARISON, made, printed, slices

from roccli.output.findings import findings
from roccli.output.verdicts import failures, gates_in_words, headline
from roccli.result import Unchecked

MAX_DROP = ("ci_low", "min", -0.01)


def sentence(diff, low, high, gates=(), context=None, **more):
    columns = COMPARISON | {"diff": diff, "ci_low": low, "ci_high": high} | more
    (found,) = findings(made("compare", columns, gates, **context or {}))
    return found


@pytest.mark.parametrize(
    ("numbers", "gates", "start"),
    [
        ((0.03, 0.01, 0.05), [], "'new' is better than 'old' (AUC difference +0.0300, 95% interval +0.0100 to"),
        ((-0.03, -0.05, -0.001), [], "'new' is worse than 'old' ("),
        ((-0.03, -0.05, -0.02), [MAX_DROP], "'new' is worse than 'old' ("),
        ((0, -0.005, 0.005), [MAX_DROP], "'new' is no more than 0.01 worse"),
        ((0, -0.005, 0.005), [MAX_DROP, ("ci_low", "min", -0.002)], "There are too few rows to tell whether 'new'"),
        ((-0.005, -0.008, -0.002), [MAX_DROP], "'new' is worse, but no more than 0.01 worse"),
        ((-0.008, -0.014, -0.002), [MAX_DROP], "'new' is worse than 'old', but there are too few rows"),
        ((0, math.nan, math.nan), [], "There are too few rows to tell whether 'new' differs"),
    ],
)
def test_a_difference_is_worded_by_its_interval_and_the_tightest_margin(numbers, gates, start):
    assert sentence(*numbers, gates).startswith(start)


def test_only_a_difference_that_matters_asks_for_more_rows():
    assert re.fullmatch(r"The difference .* is not significant \([^)]*\)\.", sentence(0.0009, -0.0191, 0.0209))
    assert sentence(0.02, -0.02, 0.06).endswith("about 4,000 rows would tell (now 1,000).")
    assert "would tell" not in sentence(0.02, -0.02, 0.06, average="rows")


def test_a_gate_that_the_guard_fails_is_told_the_cases_that_would_be_enough(cli):
    guard = 0.9 * -math.expm1(-3.2274 / 93)
    said = sentence(0, -guard, guard, [MAX_DROP], n_pos=93, se=0.001, guard_low=guard)
    assert said.startswith("93 positives cannot prove that 'new' is no more than 0.01 worse")
    enough = int(re.search(r"about (\d+) positives would be enough", said)[1])
    assert 0.9 * -math.expm1(-3.2274 / enough) < 0.01 < 0.9 * -math.expm1(-3.2274 / (enough - 10))


def test_a_mean_over_groups_needs_more_groups():
    said = sentence(0, -0.59, 0.59, [MAX_DROP], average="equal", groups=3, se=0.0001, guard_low=0.59)
    assert re.search(r"3 groups cannot prove .* about \d+ groups would be enough", said)


def test_what_was_not_checked_stands_in_the_verdict_and_in_is_better():
    left = {"unchecked": Unchecked(16, 8, 1000, 310, 12)}
    verdict = headline(made("auc", {"score": "s", "auc": 0.9}, [("auc", "min", 0.8)], **left), "en")
    assert str(verdict).startswith("Passed: every gate, not counting")
    for said in (str(verdict), sentence(0.03, 0.01, 0.05, context=left)):
        assert re.search(r"not counting 8 of 16 groups.* 310 of 1,000 rows.* 12 ids[^.]*\.$", said)


def test_a_thousand_slices_get_a_few_sentences_that_name_the_broken_one():
    said = findings(slices(1000))
    assert len(said) == 3 and "below the baseline's in 1 and above it in 0" in said[0]
    assert said[1] == "Where it is worse: site=g3 (from 0.900 to 0.700)." and said[2].startswith("Overall: ")


@pytest.mark.parametrize("name", ["text", "markdown", "junit", "tex"])
def test_not_worse_says_what_it_found_and_what_it_did_not_test(name):
    gate = {"failed": np.arange(11) == 4, "excused": 2, "unseen": 0.083}
    text = printed(name, slices(10, gates=[gate], columns={"ap": 0.5, "baseline_ap": 0.6, "ap_diff": -0.1}))
    for part in ("in 1 of 11 comparisons", "site=g3", "2 groups with only one class", "0.083", "not average precision"):
        assert part in text


def test_a_row_that_not_worse_cannot_test_is_not_called_worse():
    result = made("compare", COMPARISON | {"p": math.nan, "ci_low": math.nan}, [{"failed": True}])
    assert "cannot be tested" in findings(result)[0] and "cannot be tested" in failures(result)[0]


def test_a_failure_has_the_digits_that_show_why():
    result = made("auc", {"score": "s", "auc": 0.9034903}, [("auc", "min", 0.9035)])
    assert gates_in_words(result, "en")[0].text == "AUC at least 0.9035: it is 0.90349"
    assert failures(result) == ["auc is 0.90349, below the minimum of 0.9035 (score=s)"]


def test_the_worst_failures_are_named_and_the_rest_counted():
    columns = {"group": [f"g{k}" for k in range(30)], "threshold": 2.0, "is_lower": True, "fpr": np.arange(30) / 100}
    result = made("threshold", columns, [("fpr", "max", 0.1)])
    said = failures(result)
    assert said[0].endswith("(group=g29 threshold ≤ 2)") and said[10:] == ["fpr <= 0.1 fails in 9 more rows"]
    assert gates_in_words(result, "en")[0].failures[::5] == ["Group=g29, Threshold ≤ 2: 0.29", "and 14 more"]


@pytest.mark.parametrize("name", ["text", "markdown", "tex"])
def test_explain_says_when_it_found_nothing(name):
    nothing = made("explain", {"slice": np.empty(0, object), "effect": np.empty(0)})
    assert "No slice was found" in printed(name, nothing)


def test_a_bin_below_a_cut_is_not_worded_as_at_most(cli):
    write("label,score,age\n1,.1,20\n0,.8,30\n1,.7,50\n0,.1,60\n")
    ran = cli("in.csv", "-s", "score", "--by", "age:40", "--min-auc", "0.6", "--format", "markdown")
    assert ran.code == 1 and " <40" in ran.err and "=<" not in ran.err + ran.out.replace("\\", "").replace("&lt;", "<")
