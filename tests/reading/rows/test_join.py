import numpy as np
import pyarrow as pa
import pytest
from conftest import write

from roccli.reading.rows import keys, matching

SCORES = "id,score\na,.9\nb,.8\nc,.7\nd,.1\n"
TRUTH = "id,label,split\nd,0,test\nb,0,test\na,1,test\nc,1,test\n"
JOINED = ("in.csv", "--truth", "y.csv", "--id", "id")


@pytest.mark.parametrize("collide", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_partners_are_those_of_a_dictionary(seed, collide, monkeypatch):
    monkeypatch.setattr(matching, "CACHED_ROWS", 16)
    if collide:
        monkeypatch.setattr(keys, "_MIXER", np.uint64(1 << 57))
    rng = np.random.default_rng(seed)
    spell = [int, str, lambda k: "é" * (k % 13) + str(k), lambda k: f"{k:020d}"][seed % 4]
    own = [(spell(int(k) // 3), int(k) % 3) for k in rng.permutation(300)[:200]]
    other = own if seed > 7 else [(spell(int(k) // 3), int(k) % 3) for k in rng.permutation(300)[:220]]
    found = matching.partners(*([pa.array(column) for column in zip(*side, strict=True)] for side in (own, other)))
    row_of = {key: row for row, key in enumerate(other)}
    assert found.tolist() == [row_of.get(key, -1) for key in own]


@pytest.mark.parametrize(
    ("own", "other", "place"), [("aba", "aba", (0, 2)), ("ab", "bcac", (1, 3)), ("", "aa", (1, 1))]
)
def test_a_repeated_id_is_found_wherever_it_is(own, other, place):
    with pytest.raises(matching.RepeatedId) as repeat:
        matching.partners([pa.array(list(own), pa.string())], [pa.array(list(other))])
    assert repeat.value.args == place


def test_ids_with_wide_offsets_join_too(cli, monkeypatch, tiny_blocks):
    monkeypatch.setattr(keys, "LONGEST_TEXT", 10)
    write("id,score\n" + "".join(f"case {k},{k}\n" for k in range(60)))
    write("id,label\n" + "".join(f"case {k},{int(k > 20 and k != 59)}\n" for k in range(60)[::-1]), "y.csv")
    assert cli.row(*JOINED)["auc"] == pytest.approx(21 / 22)


def test_a_key_may_have_several_columns(cli):
    write("user,item,score\n1,1,.9\n1,2,.8\n2,1,.7\n2,2,.1\n")
    write("item,user,label\n2,2,0\n2,1,0\n1,1,1\n1,2,1\n", "y.csv")
    assert cli.row("in.csv", "--truth", "y.csv", "--id", "user", "--id", "item")["auc"] == 0.75
    assert "the id '1' is repeated" in cli.refusal("in.csv", "--truth", "y.csv", "--id", "user")


def test_common_ids_are_used_and_the_others_counted(cli):
    write(SCORES + "x,.5\n"), write(TRUTH + "y,1,test\nz,0,test\n", "y.csv")
    assert "--common-ids" in cli.refusal(*JOINED)
    row = cli.row(*JOINED, "--common-ids")
    assert (row["auc"], row["unmatched"]) == (0.75, 3)
    assert "left out 3 ids" in cli(*JOINED, "--common-ids", "-q").err


def test_a_gate_cannot_be_passed_by_leaving_rows_unscored(cli):
    write(SCORES), write(TRUTH + "y,1,test\nz,0,test\n", "y.csv")
    gated = (*JOINED, "--common-ids", "--min-auc", "0.7")
    assert "--max unmatched=2" in cli.refusal(*gated)
    assert [cli(*gated, "--max", f"unmatched={most}").code for most in (1, 2)] == [1, 0]
    write(SCORES + "new,.5\n"), write(TRUTH, "y.csv")
    assert cli(*gated).code == 0


def test_a_row_left_out_of_one_file_is_left_out_of_all(cli):
    write(SCORES + "t1,.99\n"), write(TRUTH + "t1,0,train\nt2,1,train\n,1,train\n", "y.csv")
    write("id,score\nt2,.3\n" + SCORES.partition("\n")[2], "old.csv")
    assert cli.row(*JOINED, "--where", "split=test")["auc"] == 0.75
    assert (
        cli.row("compare", *JOINED, "--baseline-file", "old.csv", "--where", "split=test", "--max-drop", "0")["diff"]
        == 0
    )


def test_an_id_may_repeat_among_rows_that_are_left_out(cli):
    write("epoch,id,score\n1,a,0\n1,b,1\n1,c,1\n2,a,1\n2,b,0\n2,c,0\n"), write("id,label\na,1\nb,0\nc,0\n", "y.csv")
    assert cli.row(*JOINED, "--where", "epoch=2")["auc"] == 1


def test_conditions_apply_to_rows_that_pair_by_order(cli):
    (
        write("score,site\n.9,a\n.8,a\n.1,b\n.2,a\n.95,a\n"),
        write("label,split\n1,test\n0,test\n1,test\n0,test\n0,train\n", "y.csv"),
    )
    row = cli.row("in.csv", "--truth", "y.csv", "--same-order", "--where", "site=a and split=test")
    assert (row["auc"], row["n_pos"], row["n_neg"]) == (1, 1, 2)


def test_unpaired_files_must_both_have_a_conditions_column(cli):
    write("label,score,site\n1,.9,a\n0,.8,a\n"), write("label,score\n1,.9\n0,.8\n", "old.csv")
    assert "old.csv: there is no column 'site'" in cli.refusal(
        "compare", "in.csv", "--baseline-file", "old.csv", "--unpaired", "--where", "site=a"
    )


@pytest.mark.parametrize(
    ("scored", "truth"),
    [
        ("1,train,.9 2,train,.1 3,train,.8", "id,split,label 1,train,1 2,train,0 3,train,1 1,test,1 2,test,0 3,test,1"),
        ("1,train,.9 2,train,.1 3,train,.8", "id,label 1,1 2,0 3,1"),
        ("3,train,.1", "id,split,label 1,test,1 2,test,0 3,test,1"),
    ],
)
def test_another_row_of_an_id_does_not_excuse_its_lack(cli, scored, truth):
    write(f"id,split,score {scored} 1,test,.9 2,test,.3 ".replace(" ", "\n")), write(truth.replace(" ", "\n"), "y.csv")
    assert "the id '3' is not in in.csv" in cli.refusal(*JOINED, "--where", "split=test")
    assert cli.row(*JOINED, "--where", "split=test", "--common-ids")["unmatched"] == 1


def test_a_baseline_is_never_turned_by_anothers_predictions(cli):
    write("id,y_true,pred,conf\n1,1,0,.9\n2,0,1,.8\n3,1,1,.6\n4,0,0,.7\n")
    for pairing in (("--id", "id"), ("--unpaired",)):
        line = ("compare", "in.csv", "--baseline-file", "in.csv", *pairing, "-s", "conf", "--predicted", "pred")
        assert "one score of one model" in cli.refusal(*line)


def test_an_unclear_baseline_names_its_own_option(cli):
    write("id,label,a,b\n1,1,.9,.3\n2,0,.8,.2\n")
    for pairing in (("--id", "id"), ("--unpaired",)):
        assert "--baseline." in cli.refusal(
            "compare", "in.csv", "--baseline-file", "in.csv", *pairing, "-s", "a", "-s", "b"
        )
