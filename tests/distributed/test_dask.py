"""Every cluster here is started by the test, on loopback."""

import gzip
import json
import os
import signal
import time
from pathlib import Path

import numpy as np
import oracles
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import write, write_columns

from roccli.distributed import datasets, pieces
from roccli.distributed.cluster import connect

EXACT = ("threshold", "tp", "fp", "tn", "fn", "tpr", "fpr", "ks")


@pytest.fixture(scope="module")
def client():
    with connect("local", 2, "1GB") as cluster:
        yield cluster.client


@pytest.fixture
def on_dask(client, monkeypatch):
    """Options that spread a few thousand rows over several pieces and ranges."""
    monkeypatch.setattr(pieces, "MOST_ROWS", 400)
    return "--scheduler", client.scheduler.address


def assert_same(cli, on_dask, *arguments):
    alone, spread = (cli(*arguments, "--format", "json", *where) for where in ((), on_dask))
    assert (alone.code, alone.err) == (spread.code, spread.err) and alone.code == 0, spread.err
    # Under sampling weights, an AUC is a sum of floats.
    exact = EXACT + ("auc", "gini") * ("--weight" not in arguments)
    for expected, row in zip(*(json.loads(ran.out)["results"] for ran in (alone, spread)), strict=True):
        rounded = [field for field, value in expected.items() if isinstance(value, float) and field not in exact]
        assert row == expected | {field: pytest.approx(expected[field], rel=1e-9, abs=1e-12) for field in rounded}


def assert_same_refusal(cli, on_dask, *arguments):
    refusal = cli.refusal(*arguments, *on_dask)
    assert refusal == cli.refusal(*arguments)
    return refusal


def write_clicks(rows=1500):
    """One user has half of the rows. Users are integers at the top of the file, and mixed with words further down."""
    random = np.random.default_rng(3)
    labels = (random.random(rows) < 0.4).astype(int)
    scores = 1 / (1 + np.exp(-labels - random.standard_normal(rows)))
    users = np.where(random.random(rows) < 0.5, 7, random.integers(60, size=rows)).astype(object)
    users[-200::7] = "a visitor with a long name"

    def with_gaps(values):
        return np.where(random.random(rows) < 0.1, "", values.astype(str))

    return write_columns(
        label=labels,
        other_label=(scores + random.random(rows) > 1).astype(int),
        score=scores.round(6),
        coarse=scores.round(1),
        patchy=np.where(users == 11, "", with_gaps(scores.round(2))),
        user=users,
        site=with_gaps(random.choice(["north", "south"], rows)),
        age=random.integers(18, 90, rows),
        weight=random.lognormal(size=rows).round(3) * (users != 12),
        times=random.integers(4, size=rows),
        guess=(scores > 0.5).astype(int),
        confidence=np.maximum(scores, 1 - scores).round(3),
        grade=np.array(["low", "mid", "high"])[(scores * 3).astype(int)],
        assay=np.where(scores < 0.3, "<0.3", scores.round(2).astype(str)),
    )


@pytest.mark.parametrize(
    "options",
    [
        "auc -s score --by user --overall --ci",
        "auc -s score --by user --average rows --metric ap,tpr@fpr:0.1 --ci --resamples 50",
        "auc -s score --by user --weight weight --ci --skip-groups-under 2 --sort -n_pos --limit 9",
        "auc -s patchy --by user --by site --drop-missing --overall --count times --ci",
        "auc -s coarse --by age:40,65 --where site=north --where age>20 --direction auto",
        "auc -s score --weight weight --fpr-range 0 0.3 --metric ap,gini,ks,eer,brier,log_loss,calibration_slope",
        "auc -s score --by user --metric eer,calibration_intercept,precision@top:10%,f1@mcc,net_benefit@at:0.4",
        "auc -l other_label -s score -s coarse --count times --metric lift@top:100,gini",
        "auc -s confidence --predicted guess",
        "threshold -s score --weight weight --at-fpr 0.1 --at 0.5 --ci",
        "threshold -s coarse --by user --direction lower --method f1 --ci",
        "threshold -s score --by age:50 --where site=north --fit-on site=south",
        "threshold -s grade --levels low,mid,high --at mid",
        "threshold -s assay --at-tpr 1",
    ],
)
def test_the_answer_is_that_of_one_process(cli, on_dask, options):
    command, *options = options.split()
    assert_same(cli, on_dask, command, write_clicks(), "-l", "label", *options)


@pytest.mark.parametrize("shape", ["sorted", "mostly tied", "constant"])
def test_the_scores_may_be_in_any_order_and_tied(cli, on_dask, shape):
    labels, scores = oracles.sample(2, 1500)
    scores = {"sorted": np.sort(scores), "mostly tied": np.where(np.arange(1500) % 10, 0.5, scores)}.get(
        shape, labels * 0
    )
    assert_same(cli, on_dask, write_columns(label=labels, score=scores), "--ci")


def test_a_tiny_file_with_one_group_works(cli, on_dask):
    assert_same(cli, on_dask, write("label,score,g\n1,0.9,a\n0,0.8,a\n1,0.7,a\n"), "--by", "g")


def test_a_threshold_meets_a_float32_score(cli, on_dask):
    labels, scores = oracles.sample(2, 1000)
    table = pa.table({"label": labels, "score": np.append(scores[1:], 0.7).round(1).astype(np.float32)})
    pq.write_table(table, "in.parquet", row_group_size=100)
    assert_same(cli, on_dask, "threshold", "in.parquet", "--at", "0.7", "--at-fpr", "0.2")


def test_shards_of_every_kind_with_gaps_and_directions(cli, on_dask):
    labels, scores = oracles.sample(2, 1000)
    table = pa.table({"b": scores, "a": scores**2, "label": labels})
    pq.write_table(table, write("", "out/day=1/1.parquet"), row_group_size=100)
    write(gzip.compress(b"label,a,b\n1,,0.5\n0,inf,0.25\n"), "out/day=1/0.csv.gz")
    write_columns("out/day=2/2.csv", a=scores, label=labels[::-1], b=scores.round(1))
    write("", "out/day=2/3.csv")
    assert_same(cli, on_dask, "out", "-s", "a", "-s", "b", "--lower", "b", "--drop-missing", "--by", "day")


def test_parts_that_start_inside_a_quoted_cell_are_read_again(cli, on_dask, monkeypatch):
    monkeypatch.setattr(pieces, "MOST_ROWS", 30)
    labels, scores = oracles.sample(2, 200)
    notes = ['"' + "a line, of text\n" * (900 if row == 50 else 2) + '"' for row in range(200)]
    assert_same(cli, on_dask, write_columns(label=labels, score=scores, note=notes))


def test_the_figure_and_the_gate_are_those_of_one_process(cli, on_dask):
    kinds = [
        word for kind in ("roc", "pr", "det", "gains", "ks", "calibration", "decision") for word in ("--kind", kind)
    ]
    options = write_clicks(), "-l", "label", "-s", "score", *kinds, "--band", "--mark", "youden", "--dpi", "30"
    for name, where in (("alone.png", ()), ("spread.png", on_dask)):
        assert cli(*options, "--plot", name, "--min-auc", "0.9999", *where).code == 1
    assert Path("alone.png").read_bytes() == Path("spread.png").read_bytes()


@pytest.mark.parametrize("row", ["1,high,a", "1,,a", "2,0.5,a", "1,0.5", '1,0.5,"a'])
def test_a_fault_on_a_worker_has_its_file_and_line(cli, on_dask, row):
    write("Title\nlabel,score,note\n" + "1,0.9,a\n0,0.1,b\n" * 450 + row + "\n" + "1,0.9,a\n" * 450)
    assert "in.csv, line 903" in cli.refusal("in.csv", *on_dask)


def test_the_readers_refusals_see_every_piece(cli, on_dask):
    labels, scores = oracles.sample(2, 1000)
    write_columns(label=labels, prediction=labels[::-1], score=np.linspace(0.5, 1, 1000))
    assert "--predicted" in assert_same_refusal(cli, on_dask, "in.csv", "-l", "label")
    write_columns(label=labels, prediction=labels[::-1], score=np.append(np.linspace(0.5, 1, 999), 0.4))
    assert_same(cli, on_dask, "in.csv", "-l", "label")
    write_columns(label=labels, score=["<5", *range(10, 1008), 3])
    assert "order is unknown" in assert_same_refusal(cli, on_dask, "in.csv", "-s", "score")
    write_columns(label=labels, score=scores, site=["a"] * 1000)
    assert "never occurs" in assert_same_refusal(cli, on_dask, "in.csv", "--where", "site=b")
    write_columns(label=labels, score=np.where(labels, "", scores.astype(str)))
    assert "no positive rows" in assert_same_refusal(cli, on_dask, "in.csv", "-s", "score", "--drop-missing")
    write_columns(label=labels, score=scores, times=[2**45] * 1000)
    assert "2^53" in assert_same_refusal(cli, on_dask, "in.csv", "--count", "times")


@pytest.mark.parametrize("rows", [300, 1000])
def test_a_folder_of_the_same_cases_is_refused(cli, on_dask, rows):
    labels, scores = oracles.sample(2, rows)
    for name, own in (("a", scores), ("b", scores[::-1])):
        write_columns(f"models/{name}.csv", label=labels, score=own)
    assert "same cases" in assert_same_refusal(cli, on_dask, "models")


def before(monkeypatch, module, name, action):
    step = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: (action(), step(*arguments))[1])


def test_a_file_that_is_rewritten_during_the_read_is_refused(cli, on_dask, monkeypatch):
    labels, scores = oracles.sample(2, 1000)
    write_columns(label=labels, score=scores)
    before(monkeypatch, datasets, "read_pieces", lambda: write_columns(label=1 - labels, score=scores))
    assert "changed while it was being read" in cli.refusal("in.csv", *on_dask)


@pytest.mark.parametrize("options", ["-s score", "-s coarse", "-s score --by user", "-s score --by age --by user"])
def test_no_range_is_overloaded(cli, client, on_dask, monkeypatch, options):
    rank, loads = datasets.rank_ranges, []

    def weigh_then_rank(own_client, ranges, *others):
        loads.extend(sum(len(side.keys) for side in found.sides) for found in own_client.gather(ranges))
        return rank(own_client, ranges, *others)

    monkeypatch.setattr(datasets, "rank_ranges", weigh_then_rank)
    cli.rows(write_clicks(3000), "-l", "label", *options.split(), *on_dask)
    assert max(loads) < 2 * pieces.MOST_ROWS


def test_tasks_grow_only_as_the_rows_do(cli, client, on_dask):
    def tasks_for(rows):
        start = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)
        cli.rows(write_clicks(rows), "-l", "label", "-s", "score", *on_dask)
        return client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) - start

    assert tasks_for(8000) < 4.5 * tasks_for(2000)


def test_a_local_cluster_listens_on_loopback_only(client):
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    listening = [link.laddr.ip for member in family for link in member.net_connections() if link.status == "LISTEN"]
    assert set(listening) == {"127.0.0.1"}


def test_local_workers_leave_ctrl_c_to_the_client(client):
    workers = client.run(os.getpid)
    for pid in workers.values():
        os.kill(pid, signal.SIGINT)
    assert client.run(time.sleep, 0.3) and client.run(os.getpid) == workers


def test_a_group_auc_survives_a_killed_worker(cli, client, on_dask, monkeypatch):
    rank, worker = datasets.rank_ranges, psutil.Process(min(client.run(os.getpid).values()))

    def rank_then_kill(*arguments):
        ranked = rank(*arguments)
        worker.kill()
        return ranked

    monkeypatch.setattr(datasets, "rank_ranges", rank_then_kill)
    assert_same(cli, on_dask, write_clicks(), "-l", "label", "-s", "score", "--by", "user", "--average", "rows")
    assert not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE
    client.wait_for_workers(2, timeout=60)
    assert set(client.run(signal.getsignal, signal.SIGINT).values()) == {signal.SIG_IGN}  # its successor too


def test_a_local_worker_keeps_most_of_its_memory_free_of_results(client):
    results = client.map(np.ones, [4_000_000] * 8, pure=False, workers=min(client.nthreads()))
    client.gather(client.map(len, results))
    held = client.run(lambda dask_worker: dask_worker.data.fast.total_weight)
    assert 30e6 < max(held.values()) < 200e6  # of 256 MB
