"""`compare`: the difference from a baseline, or between every pair of scores, in AUC and any other measure."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from roccli.analysis import auc
from roccli.analysis.options import Averaging, Intervals
from roccli.analysis.pipeline import MEAN, Pipeline, averaged_groups, curves_of
from roccli.analysis.scores import RankedScore, rank_score
from roccli.engine import averages, bootstrap
from roccli.engine.comparison import difference
from roccli.engine.intervals import holm
from roccli.engine.mean_intervals import mean_difference
from roccli.engine.measures import METRICS, measure
from roccli.errors import RoccliError, listed
from roccli.gates import Gate
from roccli.listener import Listener
from roccli.options import option
from roccli.reading.dataset import Dataset
from roccli.reading.request import ColumnSpec
from roccli.result import Curves, Result
from roccli.result_table import Table

Pair = tuple[RankedScore, RankedScore]  # a score and its baseline


class Baseline(Intervals):
    section = "Baseline"

    baseline: ColumnSpec | None = option(
        "The score to compare with. Without one, every pair is compared.", "COL", common=True
    )
    unpaired: bool = option("The two scores are of different cases.")
    max_drop: float | None = option(
        "Prove that the AUC is no more than X below the baseline's: --min ci_low=-X.",
        "X",
        type=float,
        within=(0, 1e308),
        section="Gates",
        common=True,
    )
    not_worse: bool = option(
        "Exit 1 only if a row's AUC is provably worse, allowing for how many rows there are.",
        section="Gates",
        common=True,
    )

    @property
    def comparison_gates(self) -> list[Gate]:
        drop = [] if self.max_drop is None else [Gate("ci_low", "min", 0.0 - self.max_drop)]
        return drop + [Gate("diff", "not_worse", round(1 - self.level, 15))] * self.not_worse


class Options(Averaging, Baseline):
    next_command: str = option("", "TEXT", default="")

    def check(self) -> None:
        if "auto" in self.direction:
            remedy = "It would hide a backwards model. Name the scores that run the other way with --lower."
            raise RoccliError("--direction auto has no place in a comparison", remedy)

    def own_gates(self) -> list[Gate]:
        return self.comparison_gates


def run(datasets: Iterable[Dataset], options: Options, listener: Listener) -> Result:
    pipeline, drawn = Pipeline("compare", options, listener), list[Pair]()
    for own, baseline in pairs_in(datasets, pipeline):
        if own.column.equation and not options.fit_on and baseline.column.file == own.column.file:
            listener.warn("it was fitted on these rows, so its tests against its own markers are optimistic", own.title)
        codes, rows = _rows_of(own, baseline, options, listener)
        pipeline.add(own, codes, {**names_of(own, baseline), **rows, "pair": len(drawn)}, baseline=baseline)
        drawn += [(own, baseline)] * options.draws
    if len(pipeline.table) > 1:
        # A group that lacks a class is no test.
        pipeline.table.adjust("holm_p", "p", holm, among=~np.isnan(pipeline.table.column("diff")))
    others = [f"{name}_diff" for name in METRICS]
    return pipeline.result(
        others, partial(_curves, drawn, options), paired=not options.unpaired, next_command=options.next_command
    )


def pairs_in(datasets: Iterable[Dataset], pipeline: Pipeline) -> Iterator[Pair]:
    """Each score is ranked once, on the rows that have every score. The earlier of two scores is the baseline."""
    for views in pipeline.views(datasets):
        each_view = []
        for view in views:
            columns = [*filter(None, [view.baseline]), *view.scores]
            if len(columns) < 2:
                remedy = "Name a column with --baseline or a file with --baseline-file, or give several with --score."
                raise RoccliError("there is no baseline to compare with", remedy)
            rows = view.complete(view.scores if view.unpaired else columns)
            holders = [view.unpaired or rows] + [rows] * (len(columns) - 1)
            scores = [
                pipeline.checked(rank_score(*side, pipeline.options, keep_order=True))
                for side in zip(holders, columns, strict=True)
            ]
            pairs = [(scores[0], own) for own in scores[1:]] if view.baseline else combinations(scores, 2)
            each_view.append([(own, baseline) for baseline, own in pairs])
        for same_pair in zip(*each_view, strict=True):
            yield from same_pair


def _rows_of(
    own: RankedScore, baseline: RankedScore, options: Options, listener: Listener
) -> tuple[np.ndarray, dict[str, Any]]:
    sides, paired, confidence = (own.ranked, baseline.ranked), not options.unpaired, options.confidence
    own = own._replace(kept=np.intersect1d(own.kept, baseline.kept))
    metrics = [auc.metrics_of(score, options) for score in (own, baseline)]
    metrics = [{name: named[name] for name in metrics[0] if name in metrics[1]} for named in metrics]
    bounded = [name for name in options.bounded_metrics if name in metrics[0]]
    values, theirs = (measure(ranked, named) if named else {} for ranked, named in zip(sides, metrics, strict=True))
    with np.errstate(invalid="ignore"):
        diffs = {name: values[name] - theirs[name] for name in values}
    measured: dict[str, np.ndarray] = {}
    for name in values:
        measured |= {name: values[name], f"baseline_{name}": theirs[name], f"{name}_diff": diffs[name]}
    if left_out := [name for name in options.metric_names if name not in values]:
        listener.warn(f"{listed(left_out)} compares only scores that are both probabilities", own.title)
    sizes = {"n_pos": own.ranked.positives.cases, "n_neg": own.ranked.negatives.cases}
    if options.average and own.groups:
        kept, shares = averaged_groups(own._replace(kept=own.kept[baseline.ranked.defined[own.kept]]), options.average)
        changes = {name: diffs[name][kept] for name in bounded}
        rows = mean_difference(*sides, paired, kept, shares, changes, confidence, listener)
        rows |= {name: averages.mean(column[kept], shares) for name, column in measured.items()}
        rows |= {name: column[kept].sum() for name, column in sizes.items()}
        counts = {"groups": len(kept), "groups_skipped": own.ranked.group_count - len(kept)}
        return MEAN, {"average": options.average} | rows | auc.standardized(rows, options) | counts
    rows = difference(*sides, paired, confidence, listener) | measured
    if bounded:
        first, second = ({name: named[name] for name in bounded} for named in metrics)
        for name, found in bootstrap.intervals(sides[0], first, confidence, listener, sides[1], paired, second).items():
            rows |= {f"{name}_diff_ci_low": found.low, f"{name}_diff_ci_high": found.high}
    codes = own.in_order()
    return codes, auc.of_groups(rows | auc.standardized(rows, options) | sizes, codes)


def names_of(own: RankedScore, baseline: RankedScore) -> dict[str, str]:
    """For people, each side is named by what tells it from the other: its file, its column, or both."""
    sides = [(score.column.file, score.column.name) for score in (own, baseline)]
    differing = [k for k in (0, 1) if sides[0][k] != sides[1][k]] or [1]
    names = [": ".join(side[k] for k in ((0, 1) if "file" in own.identity else differing)) for side in sides]
    return {"baseline": baseline.column.name, "own_name": names[0], "baseline_name": names[1]}


def _curves(pairs: list[Pair], options: Options, shown: Table) -> list[Curves]:
    """The curve of each score in the shown rows, with its own interval, and lastly the baselines'."""
    measures = options.part(
        auc.Options, draws_intervals=True, **dict.fromkeys(("min", "max", "metric", "sort", "limit"))
    )
    pipeline, numbers, codes = Pipeline("auc", measures, Listener()), shown.column("pair"), shown.column("group_code")
    has_files = any(own.column.file != baseline.column.file for own, baseline in pairs)
    shown_pairs = list(dict.fromkeys(numbers.tolist()))
    if options.baseline is None and not has_files:
        sides = [(pairs[number][side], number) for number in shown_pairs for side in (1, 0)]
    else:
        sides = [(pairs[number][side], number) for side in (0, 1) for number in shown_pairs]
    groups: dict[Any, tuple[RankedScore, list[int]]] = {}
    for score, number in sides:
        groups.setdefault((score.column[:3], str(score.identity)), (score, []))[1].append(number)
    for score, own_numbers in groups.values():
        kept = score.kept if options.average else np.unique(codes[np.isin(numbers, own_numbers)])
        score = score._replace(
            kept=kept, identity={**score.identity, "file": score.column.file} if has_files else score.identity
        )
        pipeline.add(score, *auc.rows_of(score, measures, pipeline.listener))
    return curves_of(pipeline.table)
