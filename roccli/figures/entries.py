"""What a chart's title and legend say. A legend is worded several ways, from the fullest to the shortest."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.artist import Artist

from roccli.figures import labels
from roccli.figures.kinds import KINDS
from roccli.figures.traces import Chart, Trace
from roccli.output.people import short_cutoff
from roccli.output.spelling import is_group
from roccli.result_table import Row

# How much a wording leaves out. Each step also leaves out what those before it do.
FULL, NO_RATES, NO_EXTRAS, NO_INTERVALS, NO_NUMBERS, SHORT_NAMES = range(6)
SHORT_NAME_LENGTH = 14
MOST_DIFFERENCES = 12


class Entry(NamedTuple):
    handle: Artist | None  # None for text alone
    text: str
    is_heading: bool = False


Wordings = list[list[Entry]]


def title_of(chart: Chart) -> str:
    kind, values = KINDS[chart.kind], chart.traces[0].values
    if not _is_summed_up_in_title(chart):
        return chart.words[chart.kind]
    numbers = (labels.number(values[name], chart.options, 4) for name in (kind.summary, "auc_sd") if name in values)
    return f"{chart.words[chart.kind]} ({kind.symbol} = {' ± '.join(numbers)})"


def interval_words(chart: Chart, key: str = "interval") -> str:
    return chart.words[key].format(level=f"{100 * chart.result.context.level:g}")


def cutoff_of(chart: Chart, trace: Trace, row: Row) -> str:
    """With its sign, and as the tables for people give it."""
    if math.isnan(row["threshold"]):
        return chart.words["no_value"]
    text = repr(short_cutoff(row)).removesuffix(".0").replace("-", "−").replace("inf", "∞")
    return f"{'≤' if trace.ranked.lower else '≥'} {row['threshold_word'] or text}"


def wordings(
    chart: Chart, lines: Sequence[Artist], dots: Sequence[Artist] = (), others: Sequence[Entry] = ()
) -> Wordings:
    """`lines` has a handle for each trace, and `dots` one for each of their cut-offs. `others` are never left out."""
    # A table gives the rates beside its figure.
    first = NO_RATES if chart.result.command == "table" and len(chart.traces) > 1 else FULL
    return [
        [
            *_curves(chart, lines, brevity),
            *others,
            *_cutoffs(chart, dots, brevity),
            *_differences(chart, brevity),
        ]
        for brevity in range(first, SHORT_NAMES + 1)
    ]


def _is_summed_up_in_title(chart: Chart) -> bool:
    summary = KINDS[chart.kind].summary
    is_lone = len(chart.traces) == 1 and chart.options.title is None
    return bool(summary) and is_lone and not labels.bounds(chart.traces[0].values, summary)


def _curves(chart: Chart, lines: Sequence[Artist], brevity: int) -> list[Entry]:
    kind, traces = KINDS[chart.kind], chart.traces
    names = [trace.name for trace in traces]
    if brevity >= NO_NUMBERS or not kind.summary:
        names = labels.shortened(names, SHORT_NAME_LENGTH) if brevity == SHORT_NAMES else names
        return [Entry(line, name) for line, name in zip(lines, names, strict=True) if name]
    # A name that is a number would run into the estimate.
    if any(re.search(r"(^| )[\W\d]+$", name) for name in names):
        names = [name and f"{name}:" for name in names]
    in_title = _is_summed_up_in_title(chart)
    merges_cutoffs = brevity >= NO_RATES and _can_merge_cutoffs(chart)
    has_intervals = brevity < NO_INTERVALS and any(labels.bounds(trace.values, kind.summary) for trace in traces)
    extras = [_extras(chart, trace) if brevity < NO_EXTRAS else [] for trace in traces]
    # A heading is no shorter for a lone number, and would seem to cover the numbers that are named beside it.
    has_heading = has_intervals or merges_cutoffs or not (in_title or names == [""] or any(extras))
    entries = []
    for line, name, trace, named in zip(lines, names, traces, extras, strict=True):
        estimate = labels.estimate(trace.values, kind.summary, chart.options, has_intervals)
        if "auc_sd" in trace.values and not labels.bounds(trace.values, "auc"):
            estimate += f" ± {labels.number(trace.values['auc_sd'], chart.options)}"
        parts = [] if in_title else [estimate if has_heading else f"{kind.symbol} {estimate}"]
        parts += named + [cutoff_of(chart, trace, row) for row in trace.cutoffs if merges_cutoffs]
        entries.append(Entry(line, f"{name} {', '.join(parts)}".strip() if parts else trace.name))
    if not has_heading:
        return [entry for entry in entries if entry.text]
    heading = kind.symbol + f" ({interval_words(chart)})" * has_intervals
    return [Entry(None, heading + f", {_cutoff_word(chart)}" * merges_cutoffs, is_heading=True), *entries]


def _extras(chart: Chart, trace: Trace) -> list[str]:
    names = {
        "roc": {"pauc": "pAUC", "trapezoid": chart.words["trapezoid"]},
        "calibration": {"calibration_slope": chart.words["slope"], "calibration_intercept": chart.words["intercept"]},
    }.get(chart.kind, {})
    return [
        f"{word} {labels.number(trace.values[name], chart.options)}"
        for name, word in names.items()
        if name in trace.values
    ]


def _cutoff_word(chart: Chart) -> str:
    """`table` speaks as clinicians do."""
    return chart.words["cutoff" if chart.result.command == "table" else "threshold"]


def _can_merge_cutoffs(chart: Chart) -> bool:
    """Whether each cut-off can be told by its curve's colour alone."""
    counts = [len(trace.cutoffs) for trace in chart.traces]
    return "mark" in KINDS[chart.kind].takes and len(counts) > 1 and set(counts) == {1}


def _cutoffs(chart: Chart, dots: Sequence[Artist], brevity: int) -> list[Entry]:
    if not dots or (brevity >= NO_RATES and _can_merge_cutoffs(chart)) or (brevity >= NO_NUMBERS and len(dots) > 1):
        return []
    words, entries = chart.words, []
    rows = [(trace, row) for trace in chart.traces for row in trace.cutoffs]
    for dot, (trace, row) in zip(dots, rows, strict=True):
        text = cutoff_of(chart, trace, row)
        sensitivity, specificity = (labels.rate(rate, chart.options) for rate in (row["tpr"], 1 - row["fpr"]))
        if len(dots) == 1:
            rates = f"\n{words['sensitivity']} {sensitivity}\n{words['specificity']} {specificity}"
            return [Entry(dot, f"{_cutoff_word(chart)} {text}" + rates * (brevity == FULL))]
        entries.append(Entry(dot, text + f" ({sensitivity}, {specificity})" * (brevity == FULL)))
    return [Entry(None, _cutoff_word(chart) + f" {words['rates']}" * (brevity == FULL), is_heading=True), *entries]


def _differences(chart: Chart, brevity: int) -> list[Entry]:
    kind, table = KINDS[chart.kind], chart.result.shown_rows
    field = "diff" if kind.summary == "auc" else f"{kind.summary}_diff"
    if field not in table.fields or len(table) > MOST_DIFFERENCES:
        return []
    rows = [row for row in table.rows() if not math.isnan(row[field])]
    if not rows or brevity >= (NO_EXTRAS if len(rows) > 1 else NO_NUMBERS):
        return []
    with_interval = brevity < NO_INTERVALS and any(labels.bounds(row, field) for row in rows)
    entries = [Entry(None, f"Δ{kind.symbol}" + f" ({interval_words(chart)})" * with_interval, is_heading=True)]
    joint = " " if len(rows) > 1 else "\n"  # a lone difference leaves the legend narrow enough for a corner
    for row, name in zip(rows, _difference_names(chart, rows), strict=True):
        test = labels.p_value(row) if field == "diff" and brevity == FULL else ""
        numbers = filter(None, [labels.estimate(row, field, chart.options, with_interval), test])
        entries.append(Entry(None, f"{name}:{joint}{', '.join(numbers)}"))
    return entries


def _difference_names(chart: Chart, rows: Sequence[Row]) -> list[str]:
    """Such as 'new − old, north'. The sides follow --legend."""
    result, lang = chart.result, chart.options.lang
    usual = labels.usual_names([trace.identity for trace in chart.traces], result, lang)
    pairs = labels.pair_names(rows, result, lang, dict(zip(usual, (trace.name for trace in chart.traces), strict=True)))
    slices = [{k: v for k, v in row.items() if is_group(k) or k in ("label", "horizon", "average")} for row in rows]
    places = labels.usual_names(slices, result, lang)
    return [", ".join(filter(None, parts)) for parts in zip(pairs, places, strict=True)]
