"""The intervals of a mean over groups or over classes."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from roccli.engine import bootstrap
from roccli.engine.averages import mean
from roccli.engine.class_spread import spread_of_classes
from roccli.engine.comparison import Difference, difference_fields, point_difference
from roccli.engine.distributions import critical_value, student_critical
from roccli.engine.guarded import Guard, Moments, evenness_of, guard_of
from roccli.engine.intervals import Confidence, Interval
from roccli.engine.measures import auc
from roccli.engine.ranking import Ranked
from roccli.engine.uncertainty import MUCH_NARROWER, auc_fields, effective_sizes
from roccli.engine.variance import Spread, bessel
from roccli.errors import RoccliError
from roccli.listener import Listener


def mean_interval(
    ranked: Ranked,
    kept: np.ndarray,
    shares: np.ndarray,
    values: Mapping[str, np.ndarray],
    confidence: Confidence,
    listener: Listener,
) -> dict[str, Any]:
    """Intervals for the mean AUC and the other `values`, with the groups as the independent units."""
    area, spread = _mean_and_spread(values["auc"], shares, confidence, ranked, kept)
    resampled = _resample(values["auc"], shares, confidence, listener) if confidence.method == "bootstrap" else None
    guards, degrees = [guard_of(area, spread.moments)], len(kept) - 1
    fields = auc_fields(area, spread, guards, confidence, listener, resampled, degrees)
    _note_wide_guard(fields, len(kept), confidence, listener)
    return fields | _other_bounds(values, "", shares, confidence, listener)


def mean_difference(
    own: Ranked,
    baseline: Ranked,
    paired: bool,
    kept: np.ndarray,
    shares: np.ndarray,
    differences: Mapping[str, np.ndarray],
    confidence: Confidence,
    listener: Listener,
) -> dict[str, Any]:
    """`difference`'s fields for the mean over groups, which are paired even where their rows are not."""
    aucs, diffs, same = point_difference(own, baseline, paired)
    (first, own_spread), (second, baseline_spread) = (
        _mean_and_spread(values[kept], shares, confidence, side, kept)
        for values, side in zip(aucs, (own, baseline), strict=True)
    )
    diff, spread = _mean_and_spread(diffs[kept], shares, confidence, own, kept)
    found = Difference(
        aucs=(first, second),
        diff=diff,
        same=same[kept].all(keepdims=True),
        variance=spread.variance,
        degrees=len(kept) - 1,
        moments=spread.moments,
        guards=[Guard(first, second, spread.moments.size)],
        spreads=[own_spread, baseline_spread],
        group_count=len(kept),
    )
    resampled = _resample(diffs[kept], shares, confidence, listener) if confidence.method == "bootstrap" else None
    fields = difference_fields(found, confidence, listener, resampled)
    _note_wide_guard(fields, len(kept), confidence, listener)
    return fields | _other_bounds(differences, "_diff", shares, confidence, listener)


def class_mean_interval(
    classes: Sequence[Ranked],
    rows: Sequence[tuple[np.ndarray, np.ndarray]],
    shares: np.ndarray,
    confidence: Confidence,
    listener: Listener,
) -> dict[str, Any]:
    """`auc_interval`'s fields for a weighted mean of AUCs that share their rows, each ranked with `keep_order`.

    `rows[k]` numbers class k's positives and negatives in the table. `shares` has a line per class, and is 0 where
    a class is undefined in a group. The shares are taken as given, as DeLong takes the sizes of the two classes.
    """
    if confidence.method not in ("guarded", "delong"):
        raise RoccliError(
            f"--ci-method {confidence.method} is for one curve, and gives no interval for a mean over classes",
            "Use guarded, which is the default, or delong.",
        )
    aucs = np.array([auc(ranked) for ranked in classes])
    area = np.where((shares > 0).any(axis=0), np.where(shares > 0, shares * aucs, 0).sum(axis=0).clip(0, 1), np.nan)
    return auc_fields(area, *spread_of_classes(classes, rows, aucs, np.nan_to_num(shares)), confidence, listener)


@np.errstate(divide="ignore", invalid="ignore")
def _mean_and_spread(
    values: np.ndarray, shares: np.ndarray, confidence: Confidence, ranked: Ranked, kept: np.ndarray
) -> tuple[np.ndarray, Spread]:
    centre, count, shares = np.array([mean(values, shares)]), np.array([len(kept) * 1.0]), shares / shares.sum()
    errors, size = shares * (values - centre), 1 / np.square(shares).sum(keepdims=True)
    squares = np.square(errors).sum()
    # Unlike placements, the groups' values may well be Gaussian, so their variance has only Student's degrees.
    evenness, cubes = evenness_of(size, np.square(np.square(shares)).sum()), (errors**3).sum(keepdims=True)
    moments = Moments.of(squares * bessel(size), squares, cubes, size * evenness - 1, size, evenness)
    m = n = count * np.nan
    if confidence.method == "newcombe" and len(kept) > 1:
        m, n = (sizes[kept].sum(keepdims=True) for sizes in effective_sizes(ranked))
    return centre, Spread(squares * bessel(count), m, n, count, moments)


def _note_wide_guard(fields: Mapping[str, Any], count: int, confidence: Confidence, listener: Listener) -> None:
    textbook_width = 2 * student_critical(confidence.level, count - 1) * fields["se"]
    if confidence.method == "guarded" and MUCH_NARROWER * (fields["ci_high"] - fields["ci_low"]) > textbook_width:
        listener.note(
            f"the interval of the mean allows for a kind of group that these {count:,} lack; where there can be none, "
            "as among the folds of one data set, use --ci-method delong"
        )


def _other_bounds(
    values: Mapping[str, np.ndarray], suffix: str, shares: np.ndarray, confidence: Confidence, listener: Listener
) -> dict[str, np.ndarray]:
    fields: dict[str, np.ndarray] = {}
    for name, column in values.items():
        if name != "auc":
            low, high, _ = _resample(column, shares, confidence, listener)
            fields |= {f"{name}{suffix}_ci_low": low, f"{name}{suffix}_ci_high": high}
    return fields


def _resample(values: np.ndarray, shares: np.ndarray, confidence: Confidence, listener: Listener) -> Interval:
    bounds = bootstrap.of_mean(values, shares, confidence, listener)
    count, centre = len(values), mean(values, shares)
    if count < 2 or not math.isfinite(centre):
        return Interval(bounds[0], bounds[1], np.array([np.nan]))
    # A few groups understate their own spread, so the bounds move out as Student's t does from z.
    widening = math.sqrt(bessel(count))
    se = np.sqrt(np.square(shares / shares.sum() * (values - centre)).sum(keepdims=True)) * widening
    widening *= student_critical(confidence.level, count - 1).item() / critical_value(confidence.level)
    low, high = centre + widening * (bounds - centre)
    return Interval(low, high, se)
