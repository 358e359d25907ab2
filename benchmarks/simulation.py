"""How often roccli's 95% intervals hold the truth, and how often each gate policy passes. Seeded."""

import math
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import product

import numpy as np
from scipy import optimize, stats
from timing import print_header, print_row

import roccli
from roccli.engine.cases import Cases, Sample
from roccli.engine.comparison import Contender, compare
from roccli.engine.distributions import critical_value
from roccli.engine.intervals import Confidence
from roccli.engine.ranking import rank
from roccli.engine.shapes import confidence_band, roc
from roccli.listener import Listener

DRAWS = int(sys.argv[1]) if sys.argv[1:] else 4000
SIZES = [(10, 10), (25, 25), (15, 300), (100, 100), (50, 1000), (500, 500)]
AUCS = [0.6, 0.8, 0.9, 0.97]
METHODS = ["delong", "newcombe"]
RATING_CUTS = np.array([0.0, 0.75, 1.5, 2.25])


def gap(auc, spread=1.0):
    return stats.norm.ppf(auc) * math.hypot(1, spread)


@cache
def rating_gap(auc):
    """The shift at which five-level ratings, ties included, have this AUC."""

    def rated_auc(shift):
        p, q = (np.diff(stats.norm.cdf(RATING_CUTS - mean), prepend=0, append=1) for mean in (shift, 0))
        return p @ (q.cumsum() - q / 2)

    return optimize.brentq(lambda shift: rated_auc(shift) - auc, 0, 10)


def draw_classes(shape, auc, m, n, rng):
    """Positives' and negatives' scores, with a line for each draw."""
    own, other = rng.standard_normal((DRAWS, m)), rng.standard_normal((DRAWS, n))
    match shape:
        case "exponential":
            return rng.exponential(auc / (1 - auc), (DRAWS, m)), rng.exponential(1, (DRAWS, n))
        case "ratings":
            return np.digitize(own + rating_gap(auc), RATING_CUTS), np.digitize(other, RATING_CUTS)
        case "a tenth of positives lowest":
            return np.where(rng.random((DRAWS, m)) < 0.1, -99, own + gap(auc / 0.9)), other
        case "clusters":
            # Five rows to a cluster, correlated at 0.5.
            own, other = (
                (noise + noise_of_cluster) / math.sqrt(2)
                for noise, noise_of_cluster in (
                    (x, rng.standard_normal(x.shape)[:, np.arange(x.shape[1]) // 5]) for x in (own, other)
                )
            )
    spread = {"2:1 spread": 2, "3:1 spread": 3}.get(shape, 1)
    return spread * own + gap(auc, spread), other


def summary(estimates, low, high, truth):
    return (
        np.mean((low <= truth) & (truth <= high)),
        np.mean(low > truth),
        np.nanmean(high - low) / (3.92 * np.std(estimates)),
    )


def one_auc(cell):
    """Each draw is a group, so that one call to the API gives every interval."""
    seed, (shape, auc, (m, n)) = cell
    rng = np.random.default_rng([1, seed])
    scores = np.hstack(draw_classes(shape, auc, m, n, rng))
    labels = np.arange(m + n) < m
    options = {"by": np.arange(DRAWS).repeat(m + n)}
    if shape == "clusters":
        options["cluster"] = np.tile(np.append(np.arange(m) // 5, m + np.arange(n) // 5), DRAWS)
    if shape == "weights":
        options["weight"] = rng.lognormal(size=scores.size)
    results = (roccli.auc(np.tile(labels, DRAWS), scores.ravel(), ci_method=method, **options) for method in METHODS)
    return [summary(found.auc, found.ci_low, found.ci_high, auc) for found in results]


def differences(seed, m, n, auc, baseline_auc, correlation, methods):
    """For each method: the difference and its bounds in every draw."""
    rng, rows = np.random.default_rng([2, seed]), []
    shifts = gap(auc), gap(baseline_auc)
    for _ in range(DRAWS):
        first, noise = rng.standard_normal((2, m + n))
        pair = first, correlation * first + math.sqrt(1 - correlation**2) * noise
        sides = [Contender(Cases(Sample(x[:m] + shift), Sample(x[m:]))) for x, shift in zip(pair, shifts, strict=True)]
        fields = [compare(*sides, True, Confidence(method), Listener()) for method in methods]
        rows.append([(found["diff"], found["ci_low"], found["ci_high"]) for found in fields])
    return np.array(rows).transpose(1, 2, 0)


def paired(cell):
    seed, (aucs, correlation, (m, n)) = cell
    return [summary(*found, aucs[0] - aucs[1]) for found in differences(seed, m, n, *aucs, correlation, METHODS)]


def policy(cell):
    seed, (m, drop) = cell
    ((diff, low, high),) = differences(1000 + seed, m, m, 0.85 - drop, 0.85, 0.9, ["newcombe"])
    return np.mean(low >= -0.01), np.mean(high >= 0), np.mean(diff >= -0.01)


def band(cell):
    """The least share of draws, over three false positive rates, in which the band holds the true curve."""
    seed, (auc, (m, n)) = cell
    fpr, held = np.array([0.05, 0.2, 0.5]), []
    truth = stats.norm.cdf(gap(auc) + stats.norm.ppf(fpr))
    for own, other in zip(*draw_classes("binormal", auc, m, n, np.random.default_rng([3, seed])), strict=True):
        lower, upper = confidence_band(roc(rank(Cases(Sample(own), Sample(other))), 10_000), m, n, critical_value(0.95))
        held.append((np.interp(fpr, *lower) <= truth) & (truth <= np.interp(fpr, *upper)))
    return np.mean(held, axis=0).min()


def show(pool, name, work, cells):
    results = np.array(list(pool.map(work, enumerate(cells))))
    for index, method in enumerate(METHODS):
        coverage, too_high, width = results[:, index].T
        worst = ", ".join("+".join(map(str, part)) if part in SIZES else str(part) for part in cells[too_high.argmax()])
        print_row(
            f"{name}, {len(cells)} cells",
            f"`{method}`",
            f"{coverage.min():.1%}",
            f"{too_high.max():.1%} ({worst})",
            f"{width.mean():.2f}",
            f"{width.max():.2f}",
        )


def main():
    with ProcessPoolExecutor() as pool:
        print_header(
            "Data", "Method", "Worst coverage", "Lower bound above the truth, at worst", "Mean width", "Worst width"
        )
        show(
            pool,
            "One AUC",
            one_auc,
            list(product(["equal spread", "2:1 spread", "exponential", "ratings"], AUCS, SIZES)),
        )
        pairs = [(0.6, 0.6), (0.8, 0.8), (0.97, 0.97), (0.85, 0.8), (0.8, 0.9), (0.97, 0.9)]
        show(pool, "Paired difference", paired, list(product(pairs, [0.5, 0.9, 0.99], SIZES)))
        show(pool, "3:1 spread", one_auc, list(product(["3:1 spread"], AUCS, SIZES)))
        show(
            pool,
            "A tenth of positives score lowest",
            one_auc,
            list(product(["a tenth of positives lowest"], [0.6, 0.8, 0.88], SIZES)),
        )
        show(pool, "Clusters of 5", one_auc, list(product(["clusters"], AUCS, SIZES[1:])))
        show(pool, "Log-normal weights", one_auc, list(product(["weights"], AUCS, SIZES)))
        print(f"\nThe band's worst pointwise coverage: {min(pool.map(band, enumerate(product(AUCS, SIZES)))):.1%}\n")

        print_header("Rows", "New model", "`--max-drop 0.01`", "`--min ci_high=0`", "`--min diff=-0.01`")
        cells = list(product([100, 500, 2500, 10_000], [0, 0.02]))
        for (m, drop), rates in zip(cells, pool.map(policy, enumerate(cells)), strict=True):
            print_row(f"{m:,}+{m:,}", f"{drop} worse" if drop else "equal", *(f"{rate:.0%}" for rate in rates))


if __name__ == "__main__":
    main()
