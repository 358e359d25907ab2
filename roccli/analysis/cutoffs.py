"""The rows of `curve` and `threshold`."""

import math
from typing import Any

import numpy as np

from roccli.analysis.series import Series
from roccli.engine import points, thresholds
from roccli.engine.distributions import critical_value
from roccli.engine.thresholds import Rule
from roccli.errors import RoccliError, plural
from roccli.listener import Listener

MOST_SWEPT_POINTS = 50_000_000


def curve_rows(series: Series, steps: int | None) -> dict[str, Any]:
    ranked = series.ranked
    if steps is not None and not 1 < steps <= MOST_SWEPT_POINTS // ranked.group_count:
        raise RoccliError(f"--steps must be at least 2, and make at most {MOST_SWEPT_POINTS:,} points in all")
    found = points.full_curve(ranked) if steps is None else points.sweep(ranked, steps)
    groups, names = series.in_order()
    if series.is_grouped:
        position = np.full(ranked.group_count, -1)
        position[groups] = np.arange(len(groups))
        order = np.argsort(position[found.groups], kind="stable")
        found = found.take(order[np.count_nonzero(position[found.groups] < 0) :])
    return series.rows(found.groups, names, points.confusion(ranked, found, points.CURVE_FIELDS))


def make_rule(
    method: str | None = None,
    at: float | None = None,
    at_fpr: float | None = None,
    at_tpr: float | None = None,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
    prevalence: float | None = None,
) -> Rule:
    """Costs alone choose the method `cost`. With any other way of choosing, they only add the field `cost`."""
    targets = {name: value for name, value in (("at", at), ("at_fpr", at_fpr), ("at_tpr", at_tpr)) if value is not None}
    if len(targets) + (method is not None) > 1:
        raise RoccliError(
            "there is more than one way to choose the threshold", "Give one of --method, --at, --at-fpr and --at-tpr."
        )
    if method is not None and method not in thresholds.METHODS:
        raise RoccliError(f"there is no method {method!r}", f"The methods are {', '.join(thresholds.METHODS)}.")
    for name, value in targets.items():
        if math.isnan(value) or (name != "at" and not 0 <= value <= 1):
            raise RoccliError(
                f"--{name.replace('_', '-')} cannot be {value:g}", "Give a number; a rate runs from 0 to 1."
            )
    if prevalence is not None and not 0 < prevalence < 1:
        raise RoccliError(f"--prevalence cannot be {prevalence:g}", "Give a share between 0 and 1, such as 0.05.")
    costs = None
    if method == "cost" or cost_fp is not None or cost_fn is not None:
        costs = (1.0 if cost_fp is None else float(cost_fp), 1.0 if cost_fn is None else float(cost_fn))
        if not all(0 <= cost < math.inf for cost in costs) or not any(costs):
            raise RoccliError("--cost-fp and --cost-fn must be finite, 0 or more, and not both 0")
    name, target = next(iter(targets.items()), (method or ("cost" if costs else "youden"), 0.0))
    return Rule(name, float(target), costs, prevalence)


def threshold_rows(series: Series, rule: Rule, level: float | None, listener: Listener) -> dict[str, Any]:
    """`level` adds Wilson intervals."""
    ranked = series.ranked
    found, equals = thresholds.choose(ranked, rule)
    fields = points.confusion(ranked, found, points.POINT_FIELDS, rule.prevalence)
    if rule.costs is not None:
        fields["cost"] = thresholds.expected_cost(ranked, rule, found)
    if level is not None:
        fields |= thresholds.rate_intervals(series.cases, found, fields, rule.prevalence, critical_value(level))
    groups, names = series.in_order()
    fields, equals = {name: column[groups] for name, column in fields.items()}, equals[groups]
    title = series.scored.title
    if not equals.all():
        fields = {name: np.where(equals > 0, column, np.nan) for name, column in fields.items()}
        listener.note(
            f"{title}: no threshold can be chosen in {plural(int((equals == 0).sum()), 'group')} with one class"
        )
    if (equals > 1).any():
        tie = (
            f"points tie in {plural(int((equals > 1).sum()), 'group')}"
            if series.is_grouped
            else f"{equals[0]:,} points tie"
        )
        listener.note(f"{title}: {tie} for best; the one that calls the fewest rows positive is shown")
    return series.rows(groups, names, fields)
