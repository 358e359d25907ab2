"""Operating points: the confusion matrix and its rates at given thresholds, or at all of them."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from roccli.engine.measures import youden
from roccli.engine.ordering import run_edges
from roccli.engine.ranking import Ranked, Window, groups_of, orient, with_groups, without_groups
from roccli.engine.steps import Partial, fold, merge, worth

CURVE_FIELDS = ("threshold", "tp", "fp", "tn", "fn", "tpr", "fpr", "precision")
POINT_FIELDS = (
    *CURVE_FIELDS[:-1],
    "specificity",
    "precision",
    "npv",
    "lr_pos",
    "lr_neg",
    "accuracy",
    "f1",
    "mcc",
    "youden",
)


class Points(NamedTuple):
    """Thresholds, and the mass of each class that they call positive."""

    groups: np.ndarray
    thresholds: np.ndarray
    tp: np.ndarray
    fp: np.ndarray

    def take(self, rows: np.ndarray | slice) -> "Points":
        return Points(*(column[rows] for column in self))


def join(pieces: Iterable[Points]) -> Points:
    return Points(*map(np.concatenate, zip(*pieces, strict=True)))


def group_codes(keys: np.ndarray) -> np.ndarray:
    return np.broadcast_to(groups_of(keys), len(keys)).astype(np.int32)


def threshold_keys(ranked: Ranked, thresholds: np.ndarray) -> np.ndarray:
    """Thresholds as ungrouped keys, in the scores' own precision, so that 0.7 meets a float32 0.7."""
    with np.errstate(over="ignore"):
        rounded = thresholds.astype(ranked.precision)
    return orient(np.where(np.isfinite(rounded), rounded, thresholds), ranked.lower)


def at(ranked: Ranked, thresholds: np.ndarray, groups: np.ndarray | None = None) -> Points:
    """Thresholds are inclusive. One that is NaN calls no row. They are all of the first group, unless `groups` says."""
    groups = np.zeros(len(thresholds), np.int32) if groups is None else groups
    keys = threshold_keys(ranked, thresholds)
    keys = with_groups(keys, groups) if ranked.group_count > 1 else keys
    order = np.argsort(keys, kind="stable")
    called = np.zeros((2, len(keys)), np.int64)
    windows = ranked.walk(partial(_mass_between, keys[order]))
    for mass, side, pieces in zip(called, ranked.sides, zip(*windows, strict=True), strict=True):
        for start, masses in pieces:
            mass[start : start + len(masses)] += masses
        mass[order] = mass.cumsum()
        mass -= (side.total.cumsum() - side.total)[groups]
        mass[np.isnan(thresholds)] = 0
    return Points(groups, thresholds, *called)


def at_one(ranked: Ranked, threshold: float) -> Points:
    """The same threshold in each group."""
    return at(ranked, np.full(ranked.group_count, threshold), np.arange(ranked.group_count, dtype=np.int32))


def origins(ranked: Ranked) -> Points:
    """The point of each group that calls no row positive. No threshold does that where a score is infinite."""
    groups, beyond, tp, fp = at_one(ranked, -np.inf if ranked.lower else np.inf)
    return Points(groups, np.where((tp > 0) | (fp > 0), np.nan, beyond), 0 * tp, 0 * fp)


def distinct_points(window: Window, lower: bool) -> Points:
    """A point for each distinct score in the window."""
    edges = [run_edges(side.keys[rows]) + rows.start for side, rows in window.parts]
    keys = np.concatenate([side.keys.take(own[:-1]) for (side, _), own in zip(window.parts, edges, strict=True)])
    order = keys.argsort(kind="stable")  # which merges the two sorted runs
    keys = keys.take(order)
    through = run_edges(keys)[1:]
    keys, own_through = keys.take(through - 1), (order < len(edges[0]) - 1).cumsum().take(through - 1)
    groups = groups_of(keys)
    tp = window.own.mass_before(edges[0].take(own_through), groups)
    fp = window.other.mass_before(edges[1].take(through - own_through), groups)
    return Points(group_codes(keys), orient(without_groups(keys), lower), tp, fp)


def full_curve(ranked: Ranked) -> Points:
    """Each group's curve from (0, 0) to (1, 1), with a point for each distinct score."""
    return _from_origins(ranked, ranked.walk(partial(distinct_points, lower=ranked.lower)))


def sweep(ranked: Ranked, count: int) -> Points:
    """Each group's curve at `count` evenly spaced thresholds, from its most positive finite score to its least."""
    groups = np.arange(ranked.group_count, dtype=np.int32)
    first, last = finite_extremes(ranked)
    along = np.linspace(0, 1, count)
    thresholds = np.outer(first, 1 - along) + np.outer(last, along)  # cannot overflow, unlike last - first
    thresholds = thresholds.clip(np.minimum(first, last)[:, None], np.maximum(first, last)[:, None])
    thresholds = (np.maximum if ranked.lower else np.minimum).accumulate(thresholds, axis=1)
    points = at(ranked, thresholds.ravel(), np.repeat(groups, count))
    # Only an infinite threshold reaches the rows that score infinitely low.
    ends, reached = at_one(ranked, np.inf if ranked.lower else -np.inf), points.take(slice(count - 1, None, count))
    return _from_origins(ranked, [points, ends.take((ends.tp > reached.tp) | (ends.fp > reached.fp))])


def landmarks(ranked: Ranked, count: int, including: np.ndarray) -> Points:
    """An ungrouped curve's origin and at most about `count` exact points, spread evenly through both classes."""
    windows = ranked.walk(partial(_spread_in_window, count // 2))
    keys = [_spread(count // 2, np.concatenate(pieces)) for pieces in zip(*windows, strict=True)]
    keys.append(orient(including[~np.isnan(including)], ranked.lower))
    found = at(ranked, orient(np.unique(np.concatenate(keys)), ranked.lower))
    return _from_origins(ranked, [found.take((found.tp > 0) | (found.fp > 0))])


def finite_extremes(ranked: Ranked) -> tuple[np.ndarray, np.ndarray]:
    """Each group's most and least positive finite scores, or 0 where it has none."""
    ends = [end for window in ranked.walk(_finite_ends) for end in window]
    first, last = (merge(extreme, ends, ranked.group_count) for extreme in (np.minimum, np.maximum))
    found = first <= last
    return orient(np.where(found, first, 0), ranked.lower), orient(np.where(found, last, 0), ranked.lower)


def next_scores(ranked: Ranked, found: Points) -> np.ndarray:
    """For each point, the nearest score of its group that it does not call positive, or NaN where it calls them all."""
    limits = threshold_keys(ranked, found.thresholds)
    with np.errstate(over="ignore"):
        beyond = np.where(np.isnan(limits), -np.inf, np.nextafter(limits, np.inf))
    nearest = np.full(len(limits), np.nan)
    for window in ranked.walk(partial(_first_keys_from, beyond, found.groups)):
        for which, keys in window:
            nearest[which] = np.fmin(nearest[which], keys)
    return orient(np.where(limits == np.inf, np.nan, nearest), ranked.lower)


def has_two_values(ranked: Ranked) -> bool:
    """Whether an ungrouped score has at most two distinct values."""
    return len(set().union(*ranked.walk(_three_keys))) <= 2


def confusion(
    ranked: Ranked, points: Points, fields: Sequence[str], prevalence: float | None = None
) -> dict[str, np.ndarray]:
    """The named fields at each point. A rate with no denominator is NaN. `prevalence` restates precision and NPV."""
    positives, negatives = ranked.sides
    groups = points.groups if ranked.group_count > 1 else 0
    m, n = positives.total[groups], negatives.total[groups]
    # Rates are worked out in units of positive mass, where no scale of weights can overflow.
    scale = worth(negatives, positives, groups)
    tp, fn, fp_mass, tn_mass = points.tp, m - points.tp, points.fp, n - points.fp
    fp, tn = (fp_mass, tn_mass) if scale is None else (fp_mass * scale, tn_mass * scale)

    def predictive(right: Any, wrong: Any, share: float | None, right_total: Any, wrong_total: Any) -> np.ndarray:
        if share is not None:
            right, wrong = share * _ratio(right, right_total), (1 - share) * _ratio(wrong, wrong_total)
        return _ratio(right, right + wrong)

    def net_benefit() -> np.ndarray:
        """Vickers and Elkin (2006). It has a meaning only at a given threshold on a probability."""
        harm = points.thresholds / (1 - points.thresholds)
        if prevalence is None:
            return (tp - fp * harm) / (m + fp + tn)
        return prevalence * tp / m - (1 - prevalence) * fp_mass / n * harm

    formulas: dict[str, Callable[[], np.ndarray]] = {
        "threshold": lambda: points.thresholds,
        "tp": lambda: positives.amount(tp, groups),
        "fp": lambda: negatives.amount(fp_mass, groups),
        "tn": lambda: negatives.amount(tn_mass, groups),
        "fn": lambda: positives.amount(fn, groups),
        "tpr": lambda: tp / m,
        "fpr": lambda: fp_mass / n,
        "specificity": lambda: tn_mass / n,
        "precision": lambda: predictive(tp, fp, prevalence, m, n if scale is None else n * scale),
        "npv": lambda: predictive(tn, fn, None if prevalence is None else 1 - prevalence, fp + tn, m),
        "lr_pos": lambda: _ratio(1.0 * tp * n, 1.0 * fp_mass * m),
        "lr_neg": lambda: _ratio(1.0 * fn * n, 1.0 * tn_mass * m),
        "accuracy": lambda: _ratio(tp + tn, m + fp + tn),
        "f1": lambda: _ratio(2.0 * tp, 2.0 * tp + fp + fn),
        "mcc": lambda: _ratio(
            1.0 * tp * tn - 1.0 * fp * fn, np.sqrt(1.0 * m * (fp + tn) * (1.0 * (tp + fp) * (tn + fn)))
        ),
        "youden": lambda: youden(tp, fp_mass, m, n),
        "lift": lambda: formulas["precision"]() / (prevalence or m / (m + fp + tn)),
        "net_benefit": net_benefit,
    }
    with np.errstate(divide="ignore", invalid="ignore"):
        return {name: formulas[name]() for name in fields}


def _mass_between(limits: np.ndarray, window: Window) -> list[tuple[int, np.ndarray]]:
    """For each class: the first of the sorted `limits` to reach the window, and the mass that each one adds."""
    found = []
    for side, rows in window.parts:
        keys = side.keys[rows]
        first, last = limits.searchsorted(keys[[0, -1]]) if len(keys) else (0, 0)
        cuts = np.append(0, keys.searchsorted(limits[first : last + 1], "right"))
        found.append((first, np.diff(side.mass_before(cuts + rows.start, 0))))
    return found


def _first_keys_from(limits: np.ndarray, groups: np.ndarray, window: Window) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each class: which limits a key of their own group reaches in the window, and the first such key."""
    found = []
    for keys in (side.keys[rows] for side, rows in window.parts if rows.stop > rows.start):
        first, last = group_codes(keys[[0, -1]])
        which = np.flatnonzero((groups >= first) & (groups <= last))
        wanted = with_groups(limits[which], groups[which]) if keys.dtype.kind == "c" else limits[which]
        reached = keys.take(keys.searchsorted(wanted), mode="clip")
        valid = (reached >= wanted) & (groups_of(reached) == groups[which])
        found.append((which[valid], without_groups(reached[valid])))
    return found


def _spread(count: int, keys: np.ndarray) -> np.ndarray:
    starts = run_edges(keys)[:-1]
    return keys[starts[np.linspace(0, len(starts) - 1, min(count, len(starts))).round().astype(np.intp)]]


def _spread_in_window(count: int, window: Window) -> list[np.ndarray]:
    return [_spread(count, side.keys[rows]) for side, rows in window.parts]


def _finite_ends(window: Window) -> list[Partial]:
    finite = [side.keys[rows][np.isfinite(side.keys[rows])] for side, rows in window.parts]
    return [fold(end, without_groups(keys), groups_of(keys)) for keys in finite for end in (np.minimum, np.maximum)]


def _three_keys(window: Window) -> set[float]:
    """Each class's first, second and last distinct keys."""
    runs = [side.keys[rows] for side, rows in window.parts if rows.stop > rows.start]
    return {keys.item(row) for keys in runs for row in (0, keys.searchsorted(keys[0], "right") % len(keys), -1)}


def _ratio(part: Any, whole: Any) -> np.ndarray:
    ratio = np.divide(part, whole)
    ratio[np.isinf(ratio)] = np.nan
    return ratio


def _from_origins(ranked: Ranked, pieces: list[Points]) -> Points:
    points = join([origins(ranked), *pieces])
    return points if ranked.group_count == 1 else points.take(np.argsort(points.groups, kind="stable"))
