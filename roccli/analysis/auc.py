"""`auc`: the area under the curve and the other measures, for each score and group."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from roccli.analysis import screening
from roccli.analysis.options import INTERVAL_FIELDS, Averaging, Measures
from roccli.analysis.pipeline import MEAN, Pipeline, averaged_groups, curves_of
from roccli.analysis.scores import RankedScore, warn_of_area
from roccli.engine import averages
from roccli.engine.intervals import benjamini_hochberg
from roccli.engine.measures import METRICS, Metric, auc, measure
from roccli.engine.metrics import metric_named, uses_size
from roccli.errors import quoted
from roccli.listener import Listener
from roccli.reading.dataset import Dataset
from roccli.result import Curves, Result, Unchecked
from roccli.result_table import Table


class Options(Averaging):
    pass


def run(datasets: Iterable[Dataset], options: Options, listener: Listener, may_stack: bool = True) -> Result:
    pipeline, screened = Pipeline("auc", options, listener), list[Dataset]()
    for dataset in datasets:
        if may_stack and screening.can_stack(dataset, options):
            _add_stacked(pipeline, dataset, options)
            screened += [dataset] * options.draws
            continue
        for score in pipeline.scores([dataset], keep_rows=options.resamples_rows):
            pipeline.add(score, *rows_of(score, options, listener))
    adjust_for_screening(pipeline.table)

    def curves(shown: Table) -> list[Curves]:
        """Of thousands of scores, only those that are shown are ranked alone, to be drawn."""
        names = dict.fromkeys(shown.column("score").tolist())
        by_name = [({score.name: score for score in dataset.scores}, dataset) for dataset in screened]
        few = [dataset._replace(scores=[own[name] for name in names if name in own]) for own, dataset in by_name]
        alone = options.replace(**dict.fromkeys(("min", "max", "min_auc", "sort", "limit")))
        again = run([dataset for dataset in few if dataset.scores], alone, Listener(), may_stack=False)
        return curves_of(shown) + again.curves()

    return pipeline.result([*INTERVAL_FIELDS, *METRICS], curves if screened else None)


def _add_stacked(pipeline: Pipeline, dataset: Dataset, options: Options) -> None:
    pipeline.describe(dataset)
    rows = sum(len(part[dataset.scores[0].role]) for part in dataset.parts)
    for stack in screening.stacks(dataset, keep_order=options.cluster is not None):
        assert isinstance(stack.groups, screening.ScoresAsGroups)
        scores, (codes, values) = stack.groups.scores, rows_of(stack, options, pipeline.listener)
        dropped = [0] * len(scores) if stack.dropped is None else stack.dropped[:-1].tolist()
        for score, area, lost in zip(scores, stack.auc.tolist(), dropped, strict=True):
            warn_of_area(quoted(score.name), area, score.lower, lost, pipeline.listener)
        if "direction" in values:
            values["direction"] = np.array(["lower" if score.lower else "higher" for score in scores], object)
        pipeline.leaves_unchecked(Unchecked(rows=rows, rows_dropped=max(dropped)))
        pipeline.add(stack, codes, values, drawn=False)


def adjust_for_screening(table: Table) -> None:
    if "p_chance" in table.parts[0] and len(set(table.column("score"))) > 1:
        table.adjust("q_chance", "p_chance", benjamini_hochberg, among=~np.isnan(table.column("auc")))


def metrics_of(score: RankedScore, options: Measures) -> dict[str, Metric]:
    part, metrics = options.partial_range, {}
    for name in options.metric_names:
        field, at, point = name.partition("@")
        spelled = field + at + score.in_numbers(point)
        metrics[name] = part.measure if part and name == "pauc" else metric_named(spelled, score.fitted_on)
        if metrics[name].needs_probabilities and options.combine and not score.is_probability:
            # Markers are seldom probabilities, and their combination always is.
            del metrics[name]
        elif field in ("threshold", "net_benefit") or (not at and uses_size(metrics[name])):
            score.require_size(name)
    return metrics


def of_groups(values: dict[str, Any], codes: np.ndarray) -> dict[str, Any]:
    return {name: column if isinstance(column, str) else column[codes] for name, column in values.items()}


def rows_of(score: RankedScore, options: Measures, listener: Listener) -> tuple[np.ndarray, dict[str, Any]]:
    """The group of each row, and the rows' fields."""
    metrics = metrics_of(score, options)
    values = measure(score.ranked, metrics) if metrics else {}
    if score.held_out is not None:
        values["auc_cv"] = auc(score.held_out)
    if options.weighting and score.groups:
        codes, rows = MEAN, _mean(score, values, options, listener)
    else:
        codes = score.in_order()
        rows = of_groups(_each_group(score, metrics, values, options, listener), codes)
    if "auto" in options.direction:
        rows["direction"] = score.direction
    if np.isinf(rows.get("log_loss", 0)).any():
        listener.warn("log_loss is infinite, because a row's true class was given probability 0", score.title)
    if "ci_low" in rows and (~np.isnan(rows["auc"]) & ~np.less(rows["ci_low"], rows["ci_high"])).any():
        listener.warn("the rows are too few or too alike for this kind of interval; it is not certainty", score.title)
    return codes, rows


def standardized(rows: dict[str, Any], options: Measures) -> dict[str, Any]:
    """McClish's form of each field that holds a partial AUC, or a difference of two."""
    part = options.partial_range
    if part is None:
        return {}
    areas = sorted((name for name in rows if "pauc" in name), key=lambda name: "_ci_" in name)  # bounds last
    offsets = {name: part.standardize(np.zeros(())) if "_diff" in name else 0 for name in areas}
    return {name.replace("pauc", "pauc_mcclish"): part.standardize(rows[name]) - offsets[name] for name in areas}


def _each_group(
    score: RankedScore, metrics: dict[str, Any], values: dict[str, np.ndarray], options: Measures, listener: Listener
) -> dict[str, Any]:
    ranked = score.ranked
    rows: dict[str, Any] = {"n_pos": ranked.positives.cases, "n_neg": ranked.negatives.cases, "auc": score.auc}
    if options.needs_intervals:
        from roccli.engine.uncertainty import auc_interval

        rows |= auc_interval(ranked, score.auc, options.confidence, listener)
    if bounded := {name: metrics[name] for name in options.bounded_metrics if name in metrics}:
        from roccli.engine import bootstrap

        for name, interval in bootstrap.intervals(ranked, bounded, options.confidence, listener).items():
            rows |= {f"{name}_ci_low": interval.low, f"{name}_ci_high": interval.high}
    rows |= values
    return rows | standardized(rows, options)


def _mean(score: RankedScore, values: dict[str, np.ndarray], options: Measures, listener: Listener) -> dict[str, Any]:
    ranked = score.ranked
    kept, shares = averaged_groups(score, options.weighting or "")
    values = {name: column[kept] for name, column in ({"auc": score.auc} | values).items()}
    means = {name: averages.mean(column, shares) for name, column in values.items()}
    sizes = {"n_pos": ranked.positives.cases[kept].sum(), "n_neg": ranked.negatives.cases[kept].sum()}
    rows: dict[str, Any] = {"average": options.weighting, **sizes, "auc": means["auc"]}
    if options.needs_intervals:
        from roccli.engine.mean_intervals import mean_interval

        bounded = {name: values[name] for name in ("auc", *options.bounded_metrics) if name in values}
        rows |= mean_interval(ranked, kept, shares, bounded, options.confidence, listener)
    rows |= means
    return rows | standardized(rows, options) | {"groups": len(kept), "groups_skipped": ranked.group_count - len(kept)}
