"""`threshold`: operating points for each score and group, with their confusion matrices and rates."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from roccli.analysis.options import Intervals
from roccli.analysis.pipeline import Pipeline
from roccli.analysis.scores import RankedScore
from roccli.engine import points, thresholds
from roccli.engine.distributions import critical_value
from roccli.engine.points import Points
from roccli.engine.rates import DENOMINATORS, rate_intervals
from roccli.engine.rules import Rule, rule_named
from roccli.errors import RoccliError, quoted
from roccli.listener import Listener
from roccli.options import option
from roccli.reading.dataset import Dataset
from roccli.reading.rows.derived import number_in
from roccli.result import Result

_RATE = {"type": float, "within": (0, 1), "repeats": True, "common": True}
_COST = {"type": float, "within": (0, math.inf), "default": 1.0}


class OperatingPoint(Intervals):
    section = "Operating point"

    method: str | None = option(
        "Choose by this rule: youden (the default), topleft, f1, mcc, cost, precision:X, top:N or top:P%.",
        "RULE",
        common=True,
    )
    at: tuple[str, ...] = option("Use this threshold.", "T", repeats=True, common=True)
    at_fpr: tuple[float, ...] = option("Choose the highest TPR whose FPR is at most X.", "X", **_RATE)
    at_tpr: tuple[float, ...] = option("Choose the lowest FPR whose TPR is at least X.", "X", **_RATE)
    cost_fp: float = option("The cost of a false positive. Costs imply --method cost.", "COST", **_COST)
    cost_fn: float = option("The cost of a false negative.", "COST", **_COST)
    prevalence: float | None = option(
        "Restate precision, NPV and cost for a population with this share of positives.", "P", type=float
    )

    def check(self) -> None:
        if self.method and (self.at or self.at_fpr or self.at_tpr):
            remedy = "Give --method, or any of --at, --at-fpr and --at-tpr."
            raise RoccliError("there is more than one way to choose the threshold", remedy)
        if self.method not in (None, "cost") and not self.points[0].startswith("at:"):
            rule_named(self.points[0])
        if self.prevalence is not None and not 0 < self.prevalence < 1:
            raise RoccliError(
                f"--prevalence cannot be {self.prevalence:g}", "Give a share between 0 and 1, such as 0.05."
            )
        if not 0 < self.cost_fp + self.cost_fn < math.inf:
            raise RoccliError("--cost-fp and --cost-fn must be finite, 0 or more, and not both 0")

    @property
    def has_costs(self) -> bool:
        return "cost_fp" in self.given or "cost_fn" in self.given

    @cached_property
    def points(self) -> list[str]:
        """Costs alone choose the method `cost`. With any other way of choosing, they only add the field `cost`."""
        rates = [
            f"{name}:{rate!r}".removesuffix(".0") for name in ("fpr", "tpr") for rate in getattr(self, f"at_{name}")
        ]
        usual = "cost" if self.has_costs else "youden"
        return list(dict.fromkeys([*(f"at:{text}" for text in self.at), *rates])) or [(self.method or usual).lower()]

    @property
    def chooses_thresholds(self) -> bool:
        return super().chooses_thresholds or not all(point.startswith("at:") for point in self.points)

    def rule_for(self, point: str, score: RankedScore) -> Rule:
        shows_cost = self.has_costs or point == "cost" or any(name.base == "cost" for name in self.needed_fields)
        if point.startswith("at:") and not score.column.words and number_in(point[3:]) is None:
            raise RoccliError(f"--at cannot be {quoted(point[3:])}", "Give a score, as in --at 0.5.")
        rule = Rule("cost") if point == "cost" else rule_named(score.in_numbers(point))
        return rule._replace(costs=(self.cost_fp, self.cost_fn) if shows_cost else None, prevalence=self.prevalence)


class Options(OperatingPoint, without=("ci_method", "resamples", "seed", "min_auc")):
    pass


def run(datasets: Iterable[Dataset], options: Options, listener: Listener) -> Result:
    pipeline = Pipeline("threshold", options, listener)
    for score in pipeline.scores(datasets):
        pipeline.add(score, *rows_of(score, options, listener))
    bounds = [f"{rate}_ci_{end}" for rate in DENOMINATORS for end in ("low", "high")]
    return pipeline.result([*bounds, "lift"], points=options.points, prevalence=options.prevalence)


def rows_of(score: RankedScore, options: OperatingPoint, listener: Listener) -> tuple[np.ndarray, dict[str, Any]]:
    """A row for each group and, within it, for each point."""
    ranked, codes = score.ranked, score.in_order()
    rules = [options.rule_for(point, score) for point in options.points]
    fields = [*points.POINT_FIELDS, *["lift"] * any(name.base == "lift" for name in options.needed_fields)]
    each_point = []
    for rule, (found, equals) in zip(rules, _chosen(score, rules, options, listener), strict=True):
        rows = points.confusion(ranked, found, fields, rule.prevalence)
        if rule.costs is not None:
            rows["cost"] = thresholds.expected_cost(ranked, rule, found)
        if options.needs_intervals:
            rows |= rate_intervals(ranked, found, rows, rule.prevalence, critical_value(options.level))
        if rule.method != "at" and not score.column.words:
            rows["threshold_next"] = _next_scores(score, found)
        each_point.append(rows if equals[codes].all() else {k: np.where(equals, v, np.nan) for k, v in rows.items()})
    shared = [name for name in each_point[0] if all(name in rows for rows in each_point)]
    rows = {name: np.column_stack([own[name][codes] for own in each_point]).ravel() for name in shared}
    named = {"point": np.tile(np.array(options.points, object), len(codes))} if len(rules) > 1 else {}
    return codes.repeat(len(rules)), {**named, **rows, "direction": score.direction}


def _chosen(
    score: RankedScore, rules: list[Rule], options: OperatingPoint, listener: Listener
) -> list[tuple[Points, np.ndarray]]:
    """Each rule's point in each group, and how many were equally good: none, where a class is absent."""
    chosen = thresholds.choose_each(score.fitted_on or score.ranked, rules)
    is_by_group = score.groups is not None and score.fitted_on is None
    for _, equals in chosen:
        if (ties := int((equals[score.kept if is_by_group else 0] > 1).sum())) > 0:
            tie = "points tie in {groups}" if is_by_group else f"{equals[0]:,} points tie"
            listener.note(
                f"{tie} for best; the one that calls the fewest rows positive is shown", score.title, groups=ties
            )
    if is_by_group and options.chooses_thresholds:
        listener.warn("each group got its own threshold; to judge one threshold in every group, add --fit-on all")
    if score.fitted_on is None:
        return chosen
    return thresholds.choose_each(score.ranked, [Rule("at", found.thresholds.item()) for found, _ in chosen])


def _next_scores(score: RankedScore, found: Points) -> np.ndarray:
    """A shorter spelling of a fitted threshold must call the same rows in both the judged and the fitted sets."""
    nearest = points.next_scores(score.ranked, found)
    if score.fitted_on is None:
        return nearest
    fitted = points.next_scores(score.fitted_on, points.at(score.fitted_on, found.thresholds[:1]))
    return (np.fmin if score.ranked.lower else np.fmax)(nearest, fitted)
