"""Result rows to the traces that figures draw."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from roccli.analysis.areas import averaged_groups
from roccli.analysis.cutoffs import make_rule
from roccli.analysis.series import Series
from roccli.engine import points, shapes, thresholds
from roccli.engine.cases import Cases
from roccli.engine.distributions import critical_value
from roccli.engine.measures import AUC, METRICS, auc, measure
from roccli.engine.ranking import Ranked, rank
from roccli.engine.shapes import Line, Trace
from roccli.engine.thresholds import Rule
from roccli.engine.uncertainty import spread_of
from roccli.errors import RoccliError
from roccli.listener import Listener

MOST_GROUP_CURVES = 12


class Tracing(NamedTuple):
    kind: str = "roc"
    pixels: int = 1500
    bins: int = 10
    band_level: float | None = None
    mark: Rule | None = None
    histograms: bool = False


class Named(NamedTuple):
    """A trace, with the fields that tell it from the others."""

    identity: Mapping[str, str]
    trace: Trace


def mark_rule(mark: str | float | None) -> Rule | None:
    """The point to mark: a method's best, or a threshold."""
    if mark is None:
        return None
    if mark in ("youden", "topleft", "f1"):
        return make_rule(str(mark))
    try:
        return make_rule(at=float(mark))
    except ValueError:
        raise RoccliError(
            f"--mark {mark!r} is neither a method nor a threshold", "Give youden, topleft, f1 or a number."
        ) from None


def trace_series(series: Series, rows: Mapping[str, Any], tracing: Tracing, listener: Listener) -> list[Named]:
    """A trace for each kept group (`rows` has a row for each), or one for all if they are averaged or many."""
    if tracing.kind not in shapes.KINDS:
        raise RoccliError(f"there is no kind of figure {tracing.kind!r}", f"The kinds are {', '.join(shapes.KINDS)}.")
    if tracing.kind != "roc" and (tracing.mark or tracing.band_level):
        raise RoccliError("--mark and --band are drawn on the ROC curve only", "Leave out --kind.")
    identity = series.scored.identity
    if not series.is_grouped:
        return [Named(identity, _trace(series.cases, series.ranked, _numbers(rows, 0), tracing))]
    if "average" not in rows and len(series.kept) <= MOST_GROUP_CURVES:
        return [
            Named({**identity, "group": name}, _trace(cases, rank(cases), _numbers(rows, row), tracing))
            for row, name, cases in _groups(series)
        ]
    if tracing.histograms or tracing.mark or tracing.band_level:
        problem = f"a threshold or a band can be drawn for at most {MOST_GROUP_CURVES} groups, and not on their average"
        raise RoccliError(problem, "Draw fewer groups, or leave out --by.")
    if tracing.kind != "roc":
        pooled = series.cases.ungrouped()
        return [Named(identity, _trace(pooled, rank(pooled), {"pooled": True}, tracing))]
    kept, shares = averaged_groups(series, rows.get("average", "equal"))
    if "average" not in rows:
        listener.note(f"{len(series.kept):,} curves are too many to read, so the figure shows their mean and spread")
    line, band = shapes.mean_roc(series.ranked, kept, shares)
    aucs = auc(series.ranked)[kept]
    mean = np.average(aucs, weights=shares)
    values = {"auc": mean, "auc_sd": np.sqrt(np.average(np.square(aucs - mean), weights=shares))}
    return [Named(identity, Trace("", line, (_numbers(rows, 0) if "average" in rows else {}) | values, band))]


def trace_written(series: Series, rows: Mapping[str, Any], tracing: Tracing, listener: Listener) -> list[Named]:
    """The points that `curve` writes, with their own trapezoid area."""
    traces = trace_series(series, {}, tracing, listener)
    if len(series.kept) > MOST_GROUP_CURVES:
        return traces
    written = []
    for identity, trace in traces:
        own = rows["group"] == identity["group"] if series.is_grouped else slice(None)
        line = Line(rows["fpr"][own], rows["tpr"][own])
        values = {**trace.values, "trapezoid": float(np.trapezoid(line.y, line.x))}
        written.append(Named(identity, trace._replace(line=shapes.thin(line, tracing.pixels), values=values)))
    return written


def name_traces(traces: Sequence[Named]) -> list[Trace]:
    """Name each trace by the fields in which they differ."""
    if not traces:
        raise RoccliError("no group holds both classes, so there is no curve to draw", "Check the --by column.")
    fields = [field for field in ("file", "score", "group") if len({named.identity.get(field) for named in traces}) > 1]
    return [
        trace._replace(name=", ".join(identity[f] for f in fields or ["score"] if f in identity))
        for identity, trace in traces
    ]


def _groups(series: Series) -> Iterator[tuple[int, str, Cases]]:
    groups, names = series.in_order()
    assert names is not None
    wanted = set(groups[series.ranked.defined[groups]].tolist())
    cases = {code: group for code, group in enumerate(series.cases.each_group()) if code in wanted}
    return ((row, names[code], cases[code]) for row, code in enumerate(groups) if code in wanted)


def _numbers(rows: Mapping[str, Any], row: int) -> dict[str, float]:
    columns = {name: np.atleast_1d(values) for name, values in rows.items()}
    return {
        name: values.item(min(row, len(values) - 1)) for name, values in columns.items() if values.dtype.kind in "if"
    }


def _trace(cases: Cases, ranked: Ranked, known: dict[str, float], tracing: Tracing) -> Trace:
    if tracing.kind == "calibration":
        line = shapes.calibration(ranked, tracing.bins)
    else:
        line = {"roc": shapes.roc, "pr": shapes.precision_recall, "det": shapes.det}[tracing.kind](
            ranked, tracing.pixels
        )
    summary = shapes.KINDS[tracing.kind]
    m, n = (side.amount(side.total, 0).item() for side in ranked.sides)
    values = known | {"prevalence": m / (m + n)}
    if summary not in values:
        values[summary] = measure(ranked, {summary: METRICS.get(summary, AUC)})[summary].item()
    if tracing.mark is not None:
        values |= _numbers(
            points.confusion(ranked, thresholds.choose(ranked, tracing.mark)[0], ("threshold", "tpr", "fpr")), 0
        )
    band = None
    if tracing.band_level is not None:
        spread = spread_of(cases, ranked, np.array([values["auc"]]))
        band = shapes.confidence_band(line, spread.m.item(), spread.n.item(), critical_value(tracing.band_level))
    if not tracing.histograms:
        return Trace("", line, values, band)
    return Trace("", line, values | {"lower": ranked.lower}, band, shapes.histograms(ranked, tracing.bins))
