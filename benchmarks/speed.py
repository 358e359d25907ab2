"""Time roccli beside its peers, as whole processes: speed.py [WORD ...] runs the workloads whose names hold a word.

Contenders take turns, and each is judged by its median. Every answer is checked against roccli's.
"""

import math
import shutil
import sys
from typing import NamedTuple

import peers
from timing import ROCCLI, dataset, median, print_header, print_row, run, short

K, M = 1000, 1_000_000
SECONDS_PER_WORKLOAD = 12
FEWEST_ROUNDS, MOST_ROUNDS = 5, 31


class Workload(NamedTuple):
    name: str
    shape: str
    rows: int
    arguments: str
    peers: dict
    target: float  # the least speed against the fastest peer
    field: str | None = "auc"  # None where the output is a table, and is discarded
    tolerance: float = 1e-6


def against_bare(name, arguments):
    """At most 1.5 times the bare AUC's time."""
    return Workload(name, "plain", 10 * M, arguments, {"roccli's bare AUC": [ROCCLI, "-q"]}, 1 / 1.5, None)


def workloads():
    for rows, target in ((K, 1), (M, 1.5), (10 * M, 2)):
        yield Workload("AUC", "plain", rows, "auc", peers.auc("plain", with_scikit_learn=True), target)
    yield Workload(
        "AUC, against scikit-learn", "plain", K, "auc", {"scikit-learn": peers.auc("plain", True)["scikit-learn"]}, 6
    )
    yield Workload("AUC and a 300 dpi PNG", "plain", M, "auc --plot roc.png", peers.FIGURE, 2.3)
    shapes = {
        "stdin": "standard input",
        "quoted": "all cells quoted",
        "semicolons": "semicolons, decimal commas",
        "text_labels": "text labels",
        "parquet": "Parquet",
        "shards": "200 shards",
        "gzip": "gzip",
        "ties": "heavy ties",
        "rare": "1 positive in 10,000",
        "sorted": "sorted input",
        "float32": "float32 scores",
        "long_ids": "long ids",
    }
    for shape, name in shapes.items():
        for rows in (M, 10 * M):
            yield Workload(f"AUC, {name}", shape, rows, "auc", peers.auc(shape), 1 if shape == "gzip" else 1.5)
    yield Workload("AUC, 200 columns", "wide", M, "auc", peers.auc("wide"), 1 / 1.3)
    for rows, target in ((K, 1), (M, 1.5), (10 * M, 2)):
        yield Workload("threshold", "plain", rows, "threshold", peers.YOUDEN, target, "youden")
        yield Workload("curve", "plain", rows, "curve", peers.CURVE, target, None)
        yield Workload("average precision", "plain", rows, "auc --metric ap", peers.AVERAGE_PRECISION, target, "ap")
    for rows, target in ((K, 1), (M, 1.5), (10 * M, 1.5)):
        yield Workload("weighted AUC", "weights", rows, "auc -s score --weight weight", peers.WEIGHTED, target)
        yield Workload("project", "features", rows, "project -f x1 -f x2", peers.PROJECTION, target, None)
        yield Workload(
            "simulate", "plain", rows, f"simulate --auc 0.76 --rows {rows}", peers.simulation(rows), target, None
        )
    for rows, target in ((K, 1), (M, 1.5), (5 * M, 1.5)):
        for shape, name in (("groups", "group AUC"), ("string_groups", "group AUC, string groups")):
            yield Workload(name, shape, rows, "auc --by user --average equal", peers.GROUPED, target)
    for rows, target in ((K, 1), (M, 1.5)):
        yield Workload("macro AUC, 10 classes", "classes", rows, "multiclass --average macro", peers.MACRO, target)
    for rows, target in ((K, 1), (M, 4)):
        yield Workload(
            "paired comparison", "pair", rows, "compare -s score --baseline old", peers.PAIRED, target, "delong_stat"
        )
    yield Workload(
        "2,000 bootstrap resamples", "plain", 100 * K, "auc --ci-method bootstrap", peers.BOOTSTRAP, 8, "ci_low", 1e-3
    )
    yield against_bare("threshold, against bare", "threshold")
    yield against_bare("every --metric, against bare", "auc --metric ap,gini,ks,eer,brier,log_loss")
    yield against_bare("--ci, against bare", "auc --ci")


def measure(workload):
    """The median run of each contender, roccli's first."""
    path = dataset(workload.shape, workload.rows)
    piped = path if workload.shape == "stdin" else None
    words = workload.arguments.split()
    own = [ROCCLI, *words] if words[0] == "simulate" else [ROCCLI, *words, "-q", "-" if piped else path]
    commands = {"roccli": own} | {name: [*command, path] for name, command in workload.peers.items()}
    keep_output = workload.field is not None
    warm_up = {name: run(command, piped, keep_output) for name, command in commands.items()}
    if keep_output:
        header, values = (line.split(",") for line in run([*own, "--format", "csv"], piped).output.splitlines())
        expected = float(values[header.index(workload.field)])
        for name in workload.peers:
            if not math.isclose(float(warm_up[name].output.split()[-1]), expected, abs_tol=workload.tolerance):
                print(
                    f"{workload.name}: {name} gives {warm_up[name].output.strip()}, roccli {expected}", file=sys.stderr
                )
    # A peer that is far behind another is timed only once.
    best_peer = min(warm_up[name].seconds for name in workload.peers)
    racing = [name for name in commands if name == "roccli" or warm_up[name].seconds < max(1.6 * best_peer, 0.4)]
    rounds = int(SECONDS_PER_WORKLOAD / sum(warm_up[name].seconds for name in racing))
    rounds = 3 if best_peer > 5 else max(FEWEST_ROUNDS, min(rounds, MOST_ROUNDS)) | 1
    runs = [{name: run(commands[name], piped, keep_output) for name in racing} for _ in range(rounds)]
    return warm_up | {name: median([each[name] for each in runs]) for name in racing}


def main(words):
    print_header("Work", "Rows", "roccli", "Fastest peer", "Speed", "Target", "Memory: roccli, leanest peer")
    for workload in workloads():
        if words and not any(word in f"{workload.name} {short(workload.rows)}." for word in words):
            continue
        if not all(shutil.which(command[0]) for command in workload.peers.values()):
            print(f"{workload.name}: skipped, since its peer needs R with pROC and data.table", file=sys.stderr)
            continue
        results = measure(workload)
        own = results.pop("roccli")
        fastest = min(results, key=results.get)
        speed = results[fastest].seconds / own.seconds
        print_row(
            workload.name,
            short(workload.rows),
            f"{own.seconds:.3f} s",
            f"{results[fastest].seconds:.3f} s, {fastest}",
            f"{speed:.2f}x",
            f"{workload.target:.2g}x" + ("" if speed >= workload.target else " **missed**"),
            f"{own.megabytes:,.0f}, {min(result.megabytes for result in results.values()):,.0f} MB",
        )


if __name__ == "__main__":
    main(sys.argv[1:])
