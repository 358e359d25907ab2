"""How often the bootstrap intervals of metrics other than the AUC miss the truth, at the 95% level.

    python benchmarks/simulation_metrics.py [DRAWS]

Each cell draws many small samples, as the groups of a few tables, and takes the truth from one very large sample.
"Plain" is the stratified percentile bootstrap, for comparison. Every cell's figures go to stderr.
"""

import sys
from typing import NamedTuple

import numpy as np

from roccli.engine import bootstrap
from roccli.engine.cases import Cases, Sample
from roccli.engine.intervals import Confidence
from roccli.engine.measures import Range, measure
from roccli.engine.metrics import metric_named
from roccli.engine.ranking import rank
from roccli.listener import Listener

NAMES = (
    *("ap", "ks", "eer", "tpr@fpr:0.01", "tpr@fpr:0.1", "fpr@tpr:0.9", "precision@top:10%", "tpr@at:0.5", "f1@at:0.3"),
    *("f1@f1", "mcc@mcc", "tpr@youden", "fpr@youden", "precision@youden", "threshold@youden", "precision@f1"),
    *("net_benefit@at:0.2", "brier", "log_loss", "calibration_ratio"),
)
METRICS = {"pauc": Range("fpr", 0, 0.1).measure} | {name: metric_named(name) for name in NAMES}
# These fit a regression to every resample, so they get fewer draws, and skip the last and largest cell.
FITTED = {name: metric_named(name) for name in ("calibration_intercept", "calibration_slope")}
CONFIDENCE = Confidence(resamples=199)
SAMPLES_PER_TABLE = 20  # the groups of a table share their random numbers, so each table has its own seed
TRUTH_ROWS = 1_000_000


class Cell(NamedTuple):
    rows: int
    prevalence: float
    shift: float  # between the classes' means, in standard deviations
    hard: float = 0.0  # the share of positives that score far below the negatives
    design: str = "rows"  # or "weights", "clusters" or "pairs"


CELLS = [
    Cell(40, 0.5, 1.2),
    Cell(100, 0.15, 0.05),
    Cell(100, 0.15, 0.5),
    Cell(100, 0.15, 1.8),
    Cell(100, 0.15, 3.0),
    Cell(100, 0.15, 2.5, hard=0.1),
    Cell(300, 0.3, 1.2),
    Cell(100, 0.3, 1.8, design="weights"),
    Cell(150, 0.2, 1.8, design="clusters"),
    Cell(100, 0.15, 1.8, design="pairs"),
    Cell(100, 0.15, 2.5, hard=0.1, design="pairs"),
    Cell(1000, 0.3, 0.001),
]


def draw(cell: Cell, rows: int, samples: int, rng: np.random.Generator) -> list[Cases]:
    """A score, and for pairs a baseline that is a little noisier but has no hard cases."""
    size, clustered = rows * samples, cell.design == "clusters"
    labels, noise = rng.random(size) < cell.prevalence, rng.standard_normal(size)
    clusters = np.arange(size) // 5 if clustered else None
    if clustered:
        noise = (noise + rng.standard_normal(size)[clusters]) / np.sqrt(2)
    easy = noise + cell.shift * labels
    markers = [np.where(labels & (rng.random(size) < cell.hard), noise - 2, easy)]
    if cell.design == "pairs":
        markers.append(easy + 0.4 * rng.standard_normal(size))
    weights = rng.lognormal(0, 0.7, size) if cell.design == "weights" else None
    found = []
    for marker in markers:
        logits = cell.shift * (marker - cell.shift / 2) + np.log(cell.prevalence / (1 - cell.prevalence))
        table = Sample(1 / (1 + np.exp(-logits)), weights, np.arange(size) // rows, clusters)
        found.append(
            Cases(table.take(np.flatnonzero(labels)), table.take(np.flatnonzero(~labels)), group_count=samples)
        )
    return found


def estimates(scores: list[Cases], metrics: bootstrap.Metrics) -> np.ndarray:
    return np.subtract.reduce([[*measure(rank(cases), metrics).values()] for cases in scores])


def bounds(scores: list[Cases], metrics: bootstrap.Metrics, seed: int) -> list[np.ndarray]:
    """The estimates, roccli's bounds and the plain bounds, by metric and sample."""
    confidence, (own, *baseline) = CONFIDENCE._replace(seed=seed), (rank(cases, keep_order=True) for cases in scores)
    low, high, _ = np.swapaxes([*bootstrap.intervals(own, metrics, confidence, Listener(), *baseline).values()], 0, 1)
    if metrics is FITTED:
        return [estimates(scores, metrics), low, high, low, high]
    values = bootstrap.replicates(scores, [metrics] * len(scores), "textbook", confidence, Listener())
    ordered = np.sort(np.subtract.reduce(values))
    return [estimates(scores, metrics), low, high, ordered[:, :, 4], ordered[:, :, -5]]


def simulate(cell: Cell, metrics: bootstrap.Metrics, draws: int, rng: np.random.Generator) -> np.ndarray:
    """By metric: the plain interval's worse miss rate, roccli's two miss rates, and its width against the ideal."""
    truth = estimates(draw(cell, TRUTH_ROWS, 1, rng), metrics)
    tables = (draw(cell, cell.rows, SAMPLES_PER_TABLE, rng) for _ in range(draws // SAMPLES_PER_TABLE))
    values, low, high, plain_low, plain_high = np.dstack([bounds(t, metrics, k) for k, t in enumerate(tables)])
    ideal = np.subtract(*np.nanquantile(values, [0.975, 0.025], axis=1))
    width = np.nanmedian(high - low, axis=1) / np.where(ideal > 0, ideal, np.nan)
    plain = np.maximum((plain_low > truth).mean(axis=1), (plain_high < truth).mean(axis=1))
    return np.column_stack([plain, (low > truth).mean(axis=1), (high < truth).mean(axis=1), width])


def main(draws: int = 1000) -> None:
    print(
        "| Metric | Plain: worst miss | Worst miss | Mean miss | Width | Width of a difference |\n" + "|---" * 6 + "|"
    )
    for metrics, count, grid in ((METRICS, draws, CELLS), (FITTED, draws * 2 // 5, CELLS[:-1])):
        is_pair = np.array([cell.design == "pairs" for cell in grid])
        cells = np.array([simulate(cell, metrics, count, np.random.default_rng(k)) for k, cell in enumerate(grid)])
        for name, (plain, low, high, width) in zip(metrics, cells.transpose(1, 2, 0), strict=True):
            print(
                name, *(f"{a:.1%} {b:.1%} {w:.1f} |" for a, b, w in zip(low, high, width, strict=True)), file=sys.stderr
            )
            before = "" if metrics is FITTED else f"{plain.max():.1%}"
            misses = f"{before} | {np.max([low, high]):.1%} | {np.mean([low, high]):.1%}"
            print(
                f"| `{name}` | {misses} | {np.nanmedian(width[~is_pair]):.2f} | {np.median(width[is_pair]):.2f} |",
                flush=True,
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
