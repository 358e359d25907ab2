"""The rows of a forest plot: each one's AUC or difference, with its interval."""

from typing import NamedTuple

import numpy as np

from roccli.errors import RoccliError
from roccli.figures import labels
from roccli.figures.traces import Chart
from roccli.output.people import estimate_in, failing, summing_up
from roccli.output.spelling import identities
from roccli.result_table import Row

MOST_ROWS = 40


class Estimate(NamedTuple):
    name: str
    value: float
    bounds: tuple[float, float] | None
    text: str
    failed: bool
    is_summary: bool  # of the rows around it


class Forest(NamedTuple):
    field: str
    null: float  # chance, or no difference
    span: tuple[float, float]  # what the axis must show
    estimates: list[Estimate]
    title: str


def forest_of(chart: Chart, most: int = MOST_ROWS) -> Forest:
    """The shown rows in their order. Of more than `most`, the worst: those that fail a gate, and then the lowest."""
    result, words = chart.result, chart.words
    table = result.shown_rows
    field, null = estimate_in(result)
    if field not in table.fields or not len(table):
        problem = f"--kind forest draws each row's AUC or difference, and {result.command} gives none"
        raise RoccliError(problem, "Use it with auc, compare, table or multiclass.")
    failed = failing(result)
    chosen, title = np.arange(len(table)), ""
    if len(table) > most:
        chosen = np.lexsort((table.column(field), ~failed))[:most]
        title = words["worst_rows"].format(shown=most, rows=f"{len(table):,}")
        result.listener.note(f"the forest plot shows the worst {most} of {len(table):,} rows")
    table = table.take(chosen)
    rows = list(table.rows())
    pairs = labels.pair_names(rows, result, chart.options.lang) if field == "diff" else []
    names, is_summary = _names(chart, rows, pairs), summing_up(table)
    estimates = [
        Estimate(
            names[index],
            row[field],
            labels.bounds(row, field),
            words["no_value"] if np.isnan(row[field]) else labels.estimate(row, field, chart.options),
            bool(failed[chosen[index]]),
            bool(is_summary[index]),
        )
        for index, row in enumerate(rows)
    ]
    ends = [end for row in estimates for end in (row.value, *(row.bounds or ())) if not np.isnan(end)]
    # Chance is shown only if a row comes near it.
    ends += [null] * bool(field == "diff" or min(ends, default=0) < 0.6)
    # The title says what the names do not: the one pair that every row compares, and what bare numbers are of.
    shared = pairs[:1] if len(set(pairs)) == 1 and pairs[0] not in names[0] else []
    columns = result.context.by if any(name.isdigit() for name in names) else ()
    return Forest(field, null, (min(ends), max(ends)), estimates, ": ".join(filter(None, [*shared, *columns, title])))


def _names(chart: Chart, rows: list[Row], pairs: list[str]) -> list[str]:
    options, named = chart.options, [{field: row[field] for field in identities(row)} for row in rows]
    for identity, pair in zip(named, pairs, strict=False):
        identity.update(file=None, baseline=None, score=pair)
    usual = labels.usual_names(named, chart.result, options.lang)
    usual = [name or str(identity.get("score", "")) for name, identity in zip(usual, named, strict=True)]
    # Beside curves, --legend names those; it names rows only where there are as many.
    takes_legend = options.kinds == ["forest"] or len(options.legend) == len(rows)
    return labels.chosen_names(usual, options) if takes_legend else usual
