"""Choosing an operating point for each group: every window offers its finalists, and the best of those wins."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from roccli.engine import points
from roccli.engine.ordering import run_edges
from roccli.engine.points import Points
from roccli.engine.ranking import Groups, Ranked, Window, orient, with_groups, without_groups
from roccli.engine.rules import Rule
from roccli.engine.steps import Steps, cross, steps_in, worth

QUOTAS = ("top", "top_share")

# Losses this close are equal but for rounding: in the arithmetic, or in weights such as 0.1 + 0.2 against 0.3.
ROUNDING = 1e-15
WEIGHT_ROUNDING = 1e-12

_NO_POINTS = Points(np.empty(0, np.int32), np.empty(0), np.empty(0, np.int64), np.empty(0, np.int64))


def choose(ranked: Ranked, rule: Rule) -> tuple[Points, np.ndarray]:
    """Each group's point, and how many points were equally good (0 where the rule needs a class that is absent).

    Among equals, a dominated point never wins; then the one that calls the fewest rows positive does.
    """
    return choose_each(ranked, [rule])[0]


def choose_each(ranked: Ranked, rules: Sequence[Rule]) -> list[tuple[Points, np.ndarray]]:
    """`choose` for several rules, which share one walk."""
    windows = ranked.walk(partial(finalists, ranked.without_rows(), rules))
    return [decide(ranked, rule, offered) for rule, offered in zip(rules, zip(*windows, strict=True), strict=True)]


def finalists(ranked: Ranked, rules: Sequence[Rule], window: Window, steps: Steps | None = None) -> list[Points]:
    """For each rule, the best points of each group in one window."""
    quotas = [rule for rule in rules if rule.method in QUOTAS]
    found = dict(zip(quotas, _fullest(ranked, quotas, window), strict=True)) if quotas else {}
    if others := [rule for rule in rules if rule.method not in (*QUOTAS, "at")]:
        # A threshold that only negatives share is dominated by the step before it, so steps are the only candidates.
        crossing = cross(window)
        steps = steps or steps_in(window, crossing)
        for rule in others:
            best = _best(ranked, rule, steps.groups, steps.tp1, steps.fp1)
            keys = crossing.keys[best]
            thresholds = orient(without_groups(keys), ranked.lower)
            found[rule] = Points(points.group_codes(keys), thresholds, steps.tp1[best], steps.fp1[best])
    return [found.get(rule, _NO_POINTS) for rule in rules]


def decide(ranked: Ranked, rule: Rule, offered: Iterable[Points]) -> tuple[Points, np.ndarray]:
    """The rule's choice between the finalists of all windows and calling no row."""
    count = ranked.group_count
    if rule.method == "at":
        return points.at_one(ranked, rule.target), np.ones(count, np.intp)
    chosen = Points(np.arange(count, dtype=np.int32), np.full(count, np.nan), *np.zeros((2, count), np.int64))
    best = points.join([chosen, *offered])
    best = best.take(np.argsort(best.groups, kind="stable"))
    best = best.take(_best(ranked, rule, best.groups, best.tp, best.fp))
    # Points are in curve order, so of those with one FPR the last dominates the rest.
    is_last = np.ones(len(best.tp), bool)
    is_last[:-1] = (best.groups[1:] != best.groups[:-1]) | (best.fp[1:] != best.fp[:-1])
    best = best.take(is_last if rule.method in QUOTAS else is_last & ranked.defined[best.groups])
    winners = best.take(run_edges(best.groups)[:-1])
    for column, values in zip(chosen, winners, strict=True):
        column[winners.groups] = values
    if (calls_none := np.isnan(chosen.thresholds)).any():
        chosen.thresholds[calls_none] = points.origins(ranked).thresholds[calls_none]
    return chosen, np.bincount(best.groups, minlength=count)


@np.errstate(divide="ignore", invalid="ignore")
def expected_cost(ranked: Ranked, rule: Rule, found: Points) -> np.ndarray:
    """The mean cost of a case, at the sample's prevalence or the given one."""
    return _cost(rule, found.tp, found.fp, *_totals(ranked, found.groups))


def _totals(ranked: Ranked, groups: Groups) -> tuple[Any, Any, Any]:
    scale = worth(ranked.negatives, ranked.positives, groups)
    return ranked.positives.total[groups], ranked.negatives.total[groups], 1.0 if scale is None else scale


def _cost(rule: Rule, tp: np.ndarray, fp: np.ndarray, m: Any, n: Any, scale: Any) -> np.ndarray:
    cost_fp, cost_fn = rule.costs or (1.0, 1.0)
    missed, false_alarms = cost_fn * (m - tp), cost_fp * fp
    if rule.prevalence is None:
        return (missed + false_alarms * scale) / (m + n * scale)
    return rule.prevalence * missed / m + (1 - rule.prevalence) * false_alarms / n


@np.errstate(divide="ignore", invalid="ignore")
def _loss(ranked: Ranked, rule: Rule, groups: Groups, tp: np.ndarray, fp: np.ndarray) -> np.ndarray:
    """What the rule minimizes, on a scale of about 0 to 1. It is NaN at a point that the rule does not allow."""
    m, n, scale = _totals(ranked, groups)
    slack = WEIGHT_ROUNDING if ranked.weighted else 0.0
    match rule.method:
        case "youden":
            return (m - tp) / m + fp / n
        case "topleft":
            return np.sqrt(np.square((m - tp) / m) + np.square(fp / n))
        case "f1":
            errors = fp * scale + (m - tp)
            return errors / (errors + 2.0 * tp)
        case "mcc":
            # To call no row, or all, counts as no correlation. Starting from 2 leaves room for the root's rounding.
            m, n, called = m * 1.0, n * scale, tp + fp * scale
            spread = np.sqrt(called * (m + n - called) * (m * n))
            return 2 - np.where(spread > 0, (tp * n - fp * (scale * m)) / spread, 0)
        case "cost":
            return _cost(rule, tp, fp, m, n, scale) / max(rule.costs or (1.0,))
        case "at_fpr":
            return np.where(fp / n <= rule.target * (1 + slack), (m - tp) / m, np.nan)
        case "at_tpr":
            return np.where(tp / m >= rule.target * (1 - slack * (rule.target < 1)), fp / n, np.nan)
        case "at_precision":
            if rule.prevalence is not None:
                scale, slack = (1 - rule.prevalence) / rule.prevalence * m / n, WEIGHT_ROUNDING
            too_low = tp / (tp + fp * scale) < rule.target * (1 - slack * (rule.target < 1))
            return np.where(too_low, np.nan, (m - tp) / m)
    # A quota's finalists all fit it.
    return ((m - tp) + (n - fp) * scale) / (m + n * scale)


def _best(ranked: Ranked, rule: Rule, groups: Groups, tp: np.ndarray, fp: np.ndarray) -> np.ndarray:
    """Which of the points are as good as the best of their group."""
    loss = _loss(ranked, rule, groups, tp, fp)
    if isinstance(groups, int):
        least = np.fmin.reduce(loss, initial=np.inf)
    else:
        edges = run_edges(groups)
        least = np.repeat(np.fmin.reduceat(loss, edges[:-1]), np.diff(edges))
    return (loss <= least * (1 + ROUNDING) + (WEIGHT_ROUNDING if ranked.weighted else 0)).nonzero()[0]


def _fullest(ranked: Ranked, rules: Sequence[Rule], window: Window) -> list[Points]:
    """For each quota, the last point of each group in the window that calls no more rows than it allows."""
    ends = [side.mass_before(np.array([rows.start, rows.stop]), 0) for side, rows in window.parts]
    start, stop = _called(ranked, 0, *ends)
    limits = _limits(ranked, rules, np.zeros(1, int))
    if ranked.group_count == 1 and not ((start <= limits) & (limits < stop)).any():
        # No quota runs out here, so only the window's last point can matter.
        own, other = (slice(max(rows.start, rows.stop - 1), rows.stop) for _, rows in window.parts)
        curve = points.distinct_points(Window(window.own, window.other, own, other), ranked.lower).take(slice(-1, None))
    else:
        curve = points.distinct_points(window, ranked.lower)
    starts = run_edges(curve.groups)[:-1]
    limits = _limits(ranked, rules, curve.groups[starts])
    called = with_groups(_called(ranked, curve.groups, curve.tp, curve.fp), curve.groups)
    stops = called.searchsorted(with_groups(limits.ravel(), np.tile(curve.groups[starts], len(rules))), "right")
    return [curve.take(row[row > starts] - 1) for row in stops.reshape(limits.shape)]


def _called(ranked: Ranked, groups: Groups, tp: np.ndarray, fp: np.ndarray) -> np.ndarray:
    return ranked.positives.amount(tp, groups) + ranked.negatives.amount(fp, groups)


def _limits(ranked: Ranked, rules: Sequence[Rule], groups: np.ndarray) -> np.ndarray:
    """How many rows, or how much weight, each quota allows in each of the groups."""
    everything = _called(ranked, groups, ranked.positives.total[groups], ranked.negatives.total[groups])
    targets, is_share = np.array([(rule.target, rule.method == "top_share") for rule in rules]).T[:, :, None]
    return targets * np.where(is_share, everything, 1) * (1 + (WEIGHT_ROUNDING if ranked.weighted else ROUNDING))
