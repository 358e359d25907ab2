"""Bootstrap intervals for any metric, or for its difference between two scores, in all groups at once.

The AUC gets the textbook interval: percentiles of resamples that are stratified by class. That falls short for most
other metrics, which get percentiles of the Bayesian bootstrap, with the rows that `unseen` adds.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from roccli.engine import draws, unseen
from roccli.engine.cases import Cases
from roccli.engine.intervals import Confidence, Interval
from roccli.engine.measures import AUC, METRICS, Metric, measure, measure_unchecked
from roccli.engine.metrics import AtPoint, is_best_of_many, uses_size
from roccli.engine.probabilities import Loss, Recalibration
from roccli.engine.ranking import Ranked, orient
from roccli.engine.rates import DENOMINATORS
from roccli.engine.resampled import Resampled
from roccli.engine.rules import METHODS
from roccli.engine.same_model import same_model
from roccli.listener import Listener
from roccli.threads import ahead, spans

BATCH_ROWS = 1 << 17  # resamples are drawn in batches of about this many rows, which fit the CPU's cache
MOST_REPLICATES = 1 << 21  # of one metric, in memory at once

Metrics = Mapping[str, Metric]


def intervals(
    ranked: Ranked,
    metrics: Metrics,
    confidence: Confidence,
    listener: Listener,
    baseline: Ranked | None = None,
    paired: bool = True,
    baseline_metrics: Metrics | None = None,
) -> dict[str, Interval]:
    """Each metric's bounds and standard error in each group. With a baseline, they are those of the difference.

    The rankings must still have their `cases`, with the same groups. Paired ones hold the same rows in the same order,
    and were ranked with `keep_order`.
    `baseline_metrics` has the same names, and is for thresholds that were fitted to each score apart.
    """
    scores = [(ranked, metrics)] + ([] if baseline is None else [(baseline, baseline_metrics or metrics)])
    rows = [score.cases for score, _ in scores if score.cases is not None]
    assert len(rows) == len(scores)
    values = [measure(*score) for score in scores]
    with np.errstate(invalid="ignore"):
        estimates = {name: np.subtract.reduce([value[name] for value in values]) for name in metrics}
    found = {name: np.full((4, ranked.group_count), np.nan) for name in metrics}
    for groups in spans(ranked.group_count, max(1, MOST_REPLICATES // confidence.resamples)):
        block = [cases.some_groups(groups) for cases in rows]
        for family in dict.fromkeys(map(_family, metrics.values())):
            names = [name for name, metric in metrics.items() if _family(metric) == family]
            if all(np.isnan(estimates[name][groups]).all() for name in names):
                continue
            asked = [{name: own[name] for name in names} for _, own in scores]
            differences = _differences(block, asked, family, paired, confidence, listener)
            for name, column in zip(names, differences, strict=True):
                found[name][:, groups] = _bounds(column, confidence.level)
    same_order = same_size = np.zeros(ranked.group_count, bool)
    if baseline is not None and paired and (same_order := same_model(ranked, baseline)).any():
        same_size = same_order & _equal_in_size(*rows)
    for name, bounds in found.items():
        estimate, same = estimates[name], same_size if uses_size(metrics[name]) else same_order
        if metrics[name] is not AUC:
            bounds[:2] = np.minimum(bounds[0], estimate), np.maximum(bounds[1], estimate)
        if baseline is None:
            bounds[:2] = _corrected(metrics[name], estimate, bounds)
        bounds[:, same] = 0
        bounds[:2, same] = np.minimum(estimate[same], 0), np.maximum(estimate[same], 0)
        bounds[:, np.isnan(estimate)] = np.nan
    return {name: Interval(*bounds[:3]) for name, bounds in found.items()}


def of_mean(values: np.ndarray, shares: np.ndarray, confidence: Confidence, listener: Listener) -> np.ndarray:
    """The percentile bounds of a weighted mean of independent values."""
    order, count = np.lexsort((shares, values)), len(values)
    values, shares = values[order], shares[order]
    units = draws.StratifiedUnits(np.arange(count), np.arange(count), np.array([0, count]), None)

    def run(resamples: range) -> np.ndarray:
        drawn = draws.with_replacement(units, confidence.seed, resamples) * shares
        return (drawn * np.where(drawn > 0, values, 0)).sum(axis=1) / drawn.sum(axis=1)

    return _bounds(_in_batches(run, _batch_size(count, confidence), confidence, listener)[None], confidence.level)[:2]


def _batch_size(rows: int, confidence: Confidence) -> int:
    return min(confidence.resamples, max(1, BATCH_ROWS // max(rows, 1)))


def _in_batches(
    run: Callable[[range], np.ndarray], size: int, confidence: Confidence, listener: Listener
) -> np.ndarray:
    """Join the outcomes of whole batches of resamples along their last axis."""
    outcomes = []
    for batch, outcome in ahead(run, (range(start, start + size) for start in range(0, confidence.resamples, size))):
        outcomes.append(outcome())
        listener.progress("Resampling", min(batch.stop, confidence.resamples), confidence.resamples)
    return np.concatenate(outcomes, axis=-1)[..., : confidence.resamples]


def _family(metric: Metric) -> str:
    """Metrics of one family share their resamples."""
    return "textbook" if metric is AUC else "probability" if isinstance(metric, Loss | Recalibration) else "order"


def _differences(
    scores: list[Cases],
    metrics: Sequence[Metrics],
    family: str,
    paired: bool,
    confidence: Confidence,
    listener: Listener,
) -> np.ndarray:
    """The first score's values, less any baseline's, by metric, group and resample."""
    if paired:
        values = list(replicates(scores, metrics, family, confidence, listener))
    else:
        roles = enumerate(zip(scores, metrics, strict=True))
        values = [replicates([cases], [own], family, confidence, listener, role)[0] for role, (cases, own) in roles]
    with np.errstate(invalid="ignore"):
        return np.subtract.reduce(values)


def replicates(
    scores: Sequence[Cases],
    metrics: Sequence[Metrics],
    family: str,
    confidence: Confidence,
    listener: Listener,
    role: int = 0,
) -> np.ndarray:
    """Values by score, metric, group and resample. The first score's `role` is 1 if it is an unpaired baseline."""
    scores, count, seed = _in_canonical_order(scores), scores[0].group_count, 2 * confidence.seed + role
    amounts = sum(np.bincount(s.groups_or_zeros, s.weights, count) for s in scores[0].samples) * np.ones(count)
    if family != "textbook":
        scores = [unseen.with_unseen(cases, family == "probability", role + k > 0) for k, cases in enumerate(scores)]
    units = draws.units_of(scores[0])
    size = _batch_size(len(units.of_row), confidence)
    batches = [Resampled(cases, units, size) for cases in scores]

    def run(resamples: range) -> np.ndarray:
        if family == "textbook":
            drawn = draws.with_replacement(units, seed, resamples)
        else:
            drawn = draws.smooth(units, seed, resamples)
            unseen.take_turns(drawn, resamples, scores[0], units)
        rankings = (batch.ranked(drawn, amounts) for batch in batches)
        values = [[*found.values()] for found in map(measure_unchecked, rankings, metrics)]
        return np.reshape(values, (len(batches), -1, size, count)).swapaxes(2, 3)

    found = _in_batches(run, size, confidence, listener)
    if family == "textbook":
        # One unit is redrawn as itself, which says nothing of its class's spread.
        found[:, :, _fewest_units(scores[0], units) < 2] = np.nan
    return found


def _fewest_units(cases: Cases, units: draws.StratifiedUnits) -> np.ndarray:
    """How many units the scarcer class of each group has."""
    counts = []
    for sample in cases.samples:
        groups = sample.groups_or_zeros if sample.clusters is None else sample.units()[1]
        counts.append(np.bincount(groups, None if units.counts is None else sample.weights, cases.group_count))
    return np.minimum(*counts)


@np.errstate(invalid="ignore", over="ignore")
def _bounds(values: np.ndarray, level: float) -> np.ndarray:
    """Each group's percentiles, standard error and mean. An undefined resample counts as beyond both bounds."""
    ordered, undefined = np.sort(values), np.isnan(values).sum(axis=1)
    size, groups = ordered.shape[1], np.arange(len(ordered))
    tail = max(0, round((size + 1) * (1 - level) / 2) - 1)
    low = np.where(undefined > tail, np.nan, ordered[groups, np.maximum(tail - undefined, 0)])
    mean = np.nansum(values, axis=1) / (size - undefined)
    bounds = np.array([low, ordered[:, size - 1 - tail], values.std(axis=1, ddof=1), mean])
    # Where every resample agrees, that shows the bootstrap's blindness, not certainty.
    bounds[:2, ordered[:, 0] == ordered[:, -1]] = np.nan
    return bounds


@np.errstate(invalid="ignore")
def _corrected(metric: Metric, estimate: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The bounds of the metrics for which percentiles fall short. The constants come from simulation."""
    low, high, _, mean = bounds
    if is_best_of_many(metric):
        # It is too high in a sample, and higher again in resamples. The worst case is a useless score.
        return np.maximum(low - (high - low) / 3 - 3 * np.maximum(mean - estimate, 0), 0), high
    if isinstance(metric, AtPoint) and metric.rule.method in METHODS:
        # Resamples keep choosing the sample's best threshold, though the true one may lie where it has no positive.
        reach, is_rate = np.maximum(estimate - low, high - estimate) * 4 / 3, metric.field in DENOMINATORS
        lowest, highest = -np.inf if metric.field == "threshold" else 0, 1 if is_rate else np.inf
        wider = np.clip([estimate - reach, estimate + reach], lowest, highest)
        return np.fmin(low, wider[0]), np.fmax(high, wider[1])
    if metric is METRICS["ap"]:
        # Each positive counts towards its own precision, which matters only where few rows above it are positive.
        return np.maximum(np.minimum(low, 2 * estimate - high), 0), high
    return low, high


def _equal_in_size(own: Cases, baseline: Cases) -> np.ndarray:
    """The groups in which the two scores are equal but for rounding to float32."""
    first, second = own.joined(), baseline.joined()
    apart = ~np.isclose(first.scores, second.scores, rtol=float(np.finfo(np.float32).eps), atol=0)
    return np.bincount(first.groups_or_zeros[apart], minlength=own.group_count) == 0


def _in_canonical_order(scores: Sequence[Cases]) -> list[Cases]:
    """Rows in the order of the first score's keys, with ties settled by content, so that input order cannot matter."""
    orders = []
    for first, *others in zip(*(cases.samples for cases in scores), strict=True):
        ties = [sample.scores for sample in others] + ([] if first.weights is None else [first.weights])
        orders.append(np.lexsort([*ties, orient(first.scores, scores[0].lower), first.groups_or_zeros]))
    return [c._replace(positives=c.positives.take(orders[0]), negatives=c.negatives.take(orders[1])) for c in scores]
