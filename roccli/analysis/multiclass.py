"""`multiclass`: each class against the rest, or each of several labels, and their averages."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from roccli.analysis import auc
from roccli.analysis.options import INTERVAL_FIELDS, Measures
from roccli.analysis.pipeline import Pipeline
from roccli.analysis.scores import RankedScore, rank_score
from roccli.engine.mean_intervals import class_mean_interval
from roccli.engine.measures import AUC, METRICS, measure
from roccli.engine.multiclass import AVERAGES, micro, rivals_alike
from roccli.engine.ranking import Ranked, rank
from roccli.errors import RoccliError, listed, quoted
from roccli.listener import Listener
from roccli.options import option
from roccli.reading.dataset import Dataset
from roccli.reading.request import ColumnSpec
from roccli.result import Result
from roccli.threads import each

THREADED_ROWS = 1 << 14
_NOT_TAKEN = ("one_vs_rest", "predicted", "cases", "controls", "combine", "fit_on", "time", "horizon")


class Options(Measures, without=_NOT_TAKEN):
    section = "Classes"
    many_classes = True

    class_: tuple[str, ...] = option("Give a class its score column outright.", "NAME=COL", repeats=True, common=True)
    average: str | None = option("Print only this average.", choices=AVERAGES, common=True)

    def check(self) -> None:
        if "auto" in self.direction:
            raise RoccliError("--direction auto is for screening markers", "A model's classes share a direction.")
        if self.average == "hand_till" and self.metric_names:
            raise RoccliError(
                "--average hand_till is defined for the AUC alone", "Other measures take macro, weighted or micro."
            )

    @property
    def numbers_rows(self) -> bool:
        return self.needs_intervals

    def named_classes(self) -> dict[str, ColumnSpec]:
        columns: dict[str, ColumnSpec] = {}
        for text in self.class_:
            # Labels such as <=50K hold an equals sign more often than column names do.
            name, _, column = text.rpartition("=")
            if not name or not column or name in columns:
                raise RoccliError(
                    f"--class {quoted(text)} does not name a new class and its column", "Write it as --class cat=p0."
                )
            columns[name] = column
        return columns


def run(datasets: Iterable[Dataset], options: Options, listener: Listener) -> Result:
    pipeline = Pipeline("multiclass", options, listener)
    for dataset_or_labels in _tables(datasets):
        first = dataset_or_labels[0]
        pipeline.describe(first if "label" in first.identity else first._replace(classes={}))
        for view in [[dataset.ungrouped() for dataset in dataset_or_labels]] * options.overall + [dataset_or_labels]:
            _add_table(pipeline, view, options)
    return pipeline.result([*INTERVAL_FIELDS, *METRICS])


def _tables(datasets: Iterable[Dataset]) -> Iterable[list[Dataset]]:
    """Each table's one dataset of many classes, or its dataset for each label."""
    for _, same_table in groupby(datasets, lambda d: d.identity.get("file") if "label" in d.identity else object()):
        yield list(same_table)


def _add_table(pipeline: Pipeline, datasets: list[Dataset], options: Options) -> None:
    whole, listener = datasets[0], pipeline.listener
    is_multilabel = "label" in whole.identity
    if is_multilabel and options.average == "hand_till":
        raise RoccliError(
            "--average hand_till compares classes that exclude each other", "Labels take macro, weighted or micro."
        )
    averages = [options.average] if options.average else AVERAGES[: -1 if is_multilabel else None]
    present = range(len(datasets)) if is_multilabel else _present_classes(whole, listener)
    # An average's interval needs each score's rows, and which rows of the table they are.
    keep_order, keep_rows = options.needs_intervals, "micro" in averages or options.resamples_rows or options.overall

    def ranked(table: Dataset, k: int) -> tuple[RankedScore, Any]:
        binary = datasets[k].complete(datasets[k].every_score) if is_multilabel else _against_rest(table, k, options)
        rows = tuple(part.get("row") for part in binary.parts)
        return rank_score(binary, binary.scores[0], options, keep_rows, keep_order), rows

    def each_class(table: Dataset) -> tuple[Sequence[RankedScore], Sequence[Any]]:
        is_large = len(table.parts[0][table.scores[present[0]].role]) > THREADED_ROWS
        scores, rows = zip(*each(lambda k: ranked(table, k), present, is_large), strict=True)
        return scores, rows

    scores, rows = each_class(whole)
    by_class = dict(zip(present, map(pipeline.checked, scores), strict=True))
    shared = scores[0]._replace(
        identity={name: value for name, value in whole.identity.items() if name != "label"},
        kept=np.unique(np.concatenate([score.kept for score in scores])),
        dropped=None if whole.dropped is None else np.max([score.dropped for score in scores], axis=0),  # type: ignore[arg-type]
    )
    codes = shared.in_order()
    for k, name in enumerate(() if options.average else datasets if is_multilabel else whole.classes):
        if k in by_class:
            pipeline.add(by_class[k], *auc.rows_of(by_class[k], options, listener))
        else:
            everyone = (shared.ranked.positives.cases + shared.ranked.negatives.cases)[codes]
            pipeline.add(shared, codes, {"class": name, "n_pos": 0, "n_neg": everyone, "auc": np.nan}, drawn=False)
    for average in averages:
        averaged = scores
        if average == "hand_till":
            (table,) = whole.parts
            weights = rivals_alike(table["label"], table.get("weight"), table.get("group"))
            alike, _ = each_class(whole._replace(parts=[table | {"weight": weights}], counted=False))
            averaged = [score._replace(kept=own.kept) for score, own in zip(alike, scores, strict=True)]
        values = _average(averaged, rows, average, options, listener)
        pipeline.add(shared, codes, {"average": average, **auc.of_groups(values, codes)}, drawn=False)
    if options.average and options.draws:
        pipeline.also_drawn = [*pipeline.also_drawn, *scores]


def _present_classes(dataset: Dataset, listener: Listener) -> list[int]:
    names = list(dataset.classes)
    sizes = np.bincount(dataset.parts[0]["label"], minlength=len(names))
    if np.count_nonzero(sizes) < 2:
        found = listed(name for name, size in zip(names, sizes, strict=True) if size) or "nothing"
        raise RoccliError(f"the labels hold {found}, and no other class", "At least two classes are needed.")
    if absent := [name for name, size in zip(names, sizes, strict=True) if not size]:
        listener.warn(
            f"these classes have no rows, so they are undefined and left out of the averages: {listed(absent)}"
        )
    return np.flatnonzero(sizes).tolist()


def _against_rest(dataset: Dataset, number: int, options: Options) -> Dataset:
    binary = dataset.against_rest(number, dataset.scores[number], options.numbers_rows)
    return binary._replace(identity={**dataset.identity, "class": list(dataset.classes)[number]})


def _average(
    scores: Sequence[RankedScore], rows: Sequence[Any], average: str, options: Options, listener: Listener
) -> dict[str, Any]:
    """In each group, over the classes that it holds and that were not skipped."""
    classes: list[Ranked] = [score.ranked for score in scores]
    counts = np.zeros((len(scores), len(scores[0].auc)), bool)
    for own, score in zip(counts, scores, strict=True):
        own[score.kept] = score.ranked.defined[score.kept]
    # Hand and Till define their average for the AUC alone.
    metrics = {} if average == "hand_till" else auc.metrics_of(scores[0], options)
    if average == "micro":
        if len({ranked.lower for ranked in classes}) > 1:
            return {"auc": np.full(counts.shape[1], np.nan)}
        cases, pooled_rows = micro([ranked.cases for ranked in classes if ranked.cases], rows, counts)
        classes = [rank(cases, options.needs_intervals, overwrite=True)]
        values, rows, counts = [measure(classes[0], {"auc": AUC} | metrics)], [pooled_rows], classes[0].defined[None]
    else:
        values = [{"auc": score.auc} | (measure(score.ranked, metrics) if metrics else {}) for score in scores]
    shares = counts * 1.0
    if average == "weighted":
        shares *= [ranked.positives.amount(ranked.positives.total, np.arange(ranked.group_count)) for ranked in classes]
    with np.errstate(invalid="ignore"):
        totals = shares.sum(axis=0)
        means = {
            name: np.where(shares > 0, shares * np.array([own[name] for own in values]), 0).sum(axis=0) / totals
            for name in values[0]
        }
        shares = np.nan_to_num(shares / totals)
    interval = (
        class_mean_interval(classes, rows, shares, options.confidence, listener) if options.needs_intervals else {}
    )
    return {"auc": means["auc"]} | interval | means | auc.standardized(means, options)
