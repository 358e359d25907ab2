"""Time the Python API beside its peers, on arrays that are already in memory."""

import timeit

import numpy as np
import polars as pl
import polars_ds
import rapidstats
import scors
from sklearn import metrics
from timing import print_header, print_row, short

import roccli


def contests(rows):
    """Each piece of work, with roccli's call first."""
    rng = np.random.default_rng(rows)
    y = (rng.random(rows) < 0.3).astype(np.uint8)
    s = 1 / (1 + np.exp(-rng.standard_normal(rows) - y))
    rare = (rng.random(rows) < 0.0001).astype(np.uint8)
    rare[0] = 1
    order, w, users = np.argsort(-s), rng.lognormal(size=rows), rng.integers(max(rows // 50, 1), size=rows)

    def auc(y, s):
        frame = pl.DataFrame({"y": y, "s": s})
        return {
            "roccli": lambda: roccli.auc(y, s).auc,
            "scors": lambda: scors.roc_auc(y, s),
            "rapidstats": lambda: rapidstats.metrics.roc_auc(y, s),
            "polars-ds": lambda: frame.select(polars_ds.query_roc_auc("y", "s")).item(),
            "scikit-learn": lambda: metrics.roc_auc_score(y, s),
        }

    plain = auc(y, s)
    yield "AUC", plain
    if rows == 1000:
        yield "AUC, against scikit-learn", {name: plain[name] for name in ("roccli", "scikit-learn")}
    else:
        yield "AUC, heavy ties", auc(y, s.round(2))
        yield "AUC, 1 positive in 10,000", auc(rare, s)
        yield "AUC, sorted input", auc(y[order], s[order])
        yield "AUC, float32 scores", auc(y, s.astype(np.float32))
    yield (
        "average precision",
        {"roccli": lambda: roccli.auc(y, s, metric="ap").ap, "scors": lambda: scors.average_precision(y, s)},
    )
    yield (
        "weighted AUC",
        {"roccli": lambda: roccli.auc(y, s, weight=w).auc, "scors": lambda: scors.roc_auc(y, s, weights=w)},
    )

    def youden():
        fpr, tpr, _ = metrics.roc_curve(y, s)
        return (tpr - fpr).max()

    yield "threshold", {"roccli": lambda: roccli.threshold(y, s).youden, "scikit-learn": youden}
    yield (
        "curve",
        {
            "roccli": lambda: len(roccli.curve(y, s)),
            "scikit-learn": lambda: len(metrics.roc_curve(y, s, drop_intermediate=False)[0]),
        },
    )

    def by_ranks():
        label, m, n = pl.col("y").cast(pl.Int64), pl.col("m"), pl.col("rows") - pl.col("m")
        sums = (
            pl.DataFrame({"y": y, "s": s, "user": users})
            .group_by("user")
            .agg(ranks=(pl.col("s").rank() * label).sum(), m=label.sum(), rows=pl.len())
        )
        return sums.filter(m > 0, n > 0).select(((pl.col("ranks") - m * (m + 1) / 2) / m / n).mean()).item()

    yield "group AUC", {"roccli": lambda: roccli.auc(y, s, by=users, average="equal").auc, "Polars": by_ranks}


def seconds(call, rows):
    calls = 50 if rows == 1000 else 1
    return float(np.median(timeit.repeat(call, number=calls, repeat=3 if rows > 1e6 else 9))) / calls


def main():
    print_header("Work", "Rows", "roccli", "Fastest peer", "Speed")
    for rows in (1000, 1_000_000, 10_000_000):
        for name, calls in contests(rows):
            answers = [call() for call in calls.values()]
            assert np.allclose(answers, answers[0], rtol=0, atol=1e-5), (name, answers)
            times = {who: seconds(call, rows) for who, call in calls.items()}
            own, fastest = times.pop("roccli"), min(times, key=times.get)
            print_row(
                name,
                short(rows),
                f"{1000 * own:,.2f} ms",
                f"{1000 * times[fastest]:,.2f} ms, {fastest}",
                f"{times[fastest] / own:.2f}x",
            )


if __name__ == "__main__":
    main()
