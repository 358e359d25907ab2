"""A result's shown rows, as the curves that figures draw."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from roccli import arrow
from roccli.engine import points, reliability, shapes, thresholds
from roccli.engine.distributions import critical_value
from roccli.engine.measures import AUC, METRICS, auc, measure
from roccli.engine.ordering import run_edges
from roccli.engine.ranking import Ranked, rank
from roccli.engine.rules import rule_named
from roccli.engine.shapes import Band, Line
from roccli.engine.uncertainty import effective_sizes
from roccli.errors import RoccliError, quoted
from roccli.figures.kinds import KINDS
from roccli.figures.labels import MEAN, chosen_names, usual_names
from roccli.figures.options import FigureOptions
from roccli.languages import words_for
from roccli.output.spelling import is_group
from roccli.result import Curves, Result
from roccli.result_table import Columns, Row, Table

MOST_GROUP_CURVES = 12
CALIBRATION_BINS = 10


class Trace(NamedTuple):
    """One curve of a figure."""

    identity: Row
    ranked: Ranked  # ungrouped, except for a mean over groups
    values: Row  # the fields that its labels quote
    line: Line
    band: Band | None = None
    cutoffs: Sequence[Row] = ()
    words: Mapping[float, str] = {}  # for the numbers that stand in for levels or detection limits
    name: str = ""  # a lone curve may need none

    @property
    def prevalence(self) -> float:
        return shapes.prevalence(self.ranked)


class Chart(NamedTuple):
    """What one panel shows."""

    result: Result
    kind: str
    options: FigureOptions
    words: Mapping[str, str]  # of the language's figures.toml
    traces: Sequence[Trace] = ()
    drawn: Sequence[bool] = ()  # which of the figure's curves those are


def chart_of(result: Result, kind: str, options: FigureOptions) -> Chart:
    chart = Chart(result, kind, options, words_for(options.lang, "figures"))
    if not KINDS[kind].axes:
        return chart
    every = result.curves()
    ungrouped = [curves.identity for curves in every if curves.ranked.group_count == 1]
    traces: list[Trace] = []
    drawn: list[bool] = []
    for curves in every:
        # Of markers and their combination, only that is a probability. The others keep their names and colours.
        is_marker = bool(result.context.equations) and curves.identity.get("score") != "combined"
        is_drawn = not (is_marker and KINDS[kind].needs_sizes)
        found = list(_traces(chart if is_drawn else chart._replace(kind="pr"), curves, curves.identity in ungrouped))
        traces, drawn = traces + found, drawn + [is_drawn] * len(found)
    if not any(drawn):
        raise RoccliError("no row that is shown holds both classes, so there is no curve to draw", "Check --by.")
    names = chosen_names(usual_names([trace.identity for trace in traces], result, options.lang), options)
    named = [trace._replace(name=name) for trace, name in zip(traces, names, strict=True)]
    return chart._replace(traces=list(compress(named, drawn)), drawn=drawn)


def _traces(chart: Chart, curves: Curves, has_overall: bool) -> Iterator[Trace]:
    """A trace for each group, or one for all if they are averaged or many."""
    identity, ranked, rows, averaged, words = curves[:5]
    if words and KINDS[chart.kind].needs_sizes:
        problem = f"--kind {chart.kind} needs probabilities, but {quoted(next(iter(words.values())))} has no size"
        raise RoccliError(problem, "Give a column of predicted probabilities.")
    codes = rows["group_code"][run_edges(rows["group_code"])[:-1]]
    codes = np.array(list(dict.fromkeys(codes[ranked.defined[codes]].tolist())), np.intp)
    if averaged is None and len(codes) <= MOST_GROUP_CURVES:
        for code in codes.tolist():
            chosen = rows["group_code"] == code if len(codes) > 1 or ranked.group_count > 1 else slice(None)
            own = {name: values[chosen] for name, values in rows.items()}
            group = {name: own[name][0] for name in rows if is_group(name)}
            yield _trace(chart, {**identity, **group}, ranked.group(code), own, curves)
    elif chart.result.command == "threshold" or any(
        getattr(chart.options, name) for name in {"mark", "band"} & set(KINDS[chart.kind].takes)
    ):
        problem = f"a threshold or a band can be drawn for at most {MOST_GROUP_CURVES} groups, and not on their average"
        raise RoccliError(problem, f"Draw fewer groups, as with --limit {MOST_GROUP_CURVES}, or leave out --by.")
    elif chart.kind == "roc":
        yield _mean_trace(chart, curves, codes)
    elif not has_overall:
        assert ranked.cases is not None
        yield _trace(chart, {**identity, "group": None}, rank(ranked.cases.ungrouped()), {}, curves)


def _trace(chart: Chart, identity: Row, ranked: Ranked, rows: Columns, curves: Curves) -> Trace:
    kind = KINDS[chart.kind]
    line, band = _line(chart, ranked)
    values: Row = {}
    cutoffs: list[float] = []
    if rows and chart.result.command != "curve":
        values = {name: column.item(0) for name, column in rows.items()}
        cutoffs = rows["threshold"].tolist() if "threshold" in rows else []
    elif rows and chart.kind == "roc":
        order = np.argsort(rows["fpr"] + rows["tpr"], kind="stable")
        line = Line(rows["fpr"][order], rows["tpr"][order])
        if line.x[0] or line.y[0]:
            line = Line(np.append(0, line.x), np.append(0, line.y))
        values["trapezoid"] = np.trapezoid(line.y, line.x).item()
        line = shapes.thin(line, chart.options.pixels)
    if kind.summary and kind.summary not in values:
        values[kind.summary] = measure(ranked, {kind.summary: METRICS.get(kind.summary, AUC)})[kind.summary].item()
    if chart.options.mark is not None and "mark" in kind.takes:
        rule = rule_named(curves.in_numbers(chart.options.marked_point))
        cutoffs.append(thresholds.choose(curves.fitted_on or ranked, rule)[0].thresholds.item())
    return Trace(identity, ranked, values, line, band, _cutoff_rows(ranked, cutoffs, curves.words), curves.words)


def _line(chart: Chart, ranked: Ranked) -> tuple[Line, Band | None]:
    options, pixels, z = chart.options, chart.options.pixels, critical_value(chart.result.context.level)
    match chart.kind:
        case "pr":
            return shapes.precision_recall(ranked, pixels), None
        case "det":
            fpr, tpr = shapes.roc_in_detail(ranked, pixels)
            return Line(fpr, 1 - tpr), None
        case "gains" | "ks":
            fpr, tpr = shapes.roc(ranked, 2 * pixels)
            return Line(fpr + shapes.prevalence(ranked) * (tpr - fpr), tpr - fpr if chart.kind == "ks" else tpr), None
        case "calibration":
            return reliability.calibration(ranked, options.bins or CALIBRATION_BINS, z)
        case "decision":
            return reliability.decision_curve(ranked), None
    line = (shapes.roc_in_detail if options.log_fpr else shapes.roc)(ranked, pixels)
    if not options.band:
        return line, None
    m, n = (size.item() for size in effective_sizes(ranked))
    return line, shapes.confidence_band(line, m, n, z)


def _cutoff_rows(ranked: Ranked, cutoffs: list[float], words: Mapping[float, str]) -> list[Row]:
    """With the next score, which says how far a cut-off may be rounded without changing any call."""
    if not cutoffs:
        return []
    found = points.at(ranked, np.array(cutoffs))
    columns = points.confusion(ranked, found, ("tpr", "fpr", "tp", "fp", "tn", "fn")) | {
        "threshold": arrow.as_written(found.thresholds, ranked.precision),
        "threshold_next": points.next_scores(ranked, found),
        "threshold_word": np.array([words.get(cutoff) for cutoff in cutoffs], object),
    }
    return list(Table([columns]).rows())


def _mean_trace(chart: Chart, curves: Curves, codes: np.ndarray) -> Trace:
    identity, ranked, rows, averaged = curves[:4]
    if averaged is None:
        chart.result.listener.note(
            f"{len(codes):,} curves are too many to read, so the figure shows their mean and spread; "
            "--kind forest shows each group"
        )
    kept, shares = averaged or (codes, np.ones(len(codes)))
    line, band = shapes.mean_roc(ranked, kept, shares, chart.options.log_fpr)
    values = {name: column.item(0) for name, column in rows.items()} if averaged else {}
    values["auc"], values["auc_sd"] = shapes.mean_and_deviation(auc(ranked)[kept], shares)
    return Trace({**identity, "average": MEAN}, ranked, values, line, band)
