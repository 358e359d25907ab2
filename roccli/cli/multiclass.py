from typing import NamedTuple

import click

from roccli.analysis.classes import Multiclass
from roccli.analysis.series import is_lower
from roccli.analysis.tracing import Tracing, trace_series
from roccli.cli.bundles import Bundle, bundled, option
from roccli.cli.input_options import INPUTS, Inputs
from roccli.cli.job import Job
from roccli.cli.result_options import KIND, PLOTTING, REPORTING, Plotting, Reporting
from roccli.engine.multiclass import AVERAGES
from roccli.errors import RoccliError, quoted
from roccli.reading.classes import read_classes
from roccli.reading.plan import plan_for


class Classes(NamedTuple):
    named: dict[str, str]
    average: str | None
    kind: str


def _classes(named: tuple[str, ...], average: str | None, kind: str) -> Classes:
    columns: dict[str, str] = {}
    for text in named:
        # Labels such as <=50K hold an equals sign more often than column names do.
        name, _, column = text.rpartition("=")
        if not name or not column or name in columns:
            raise RoccliError(
                f"--class {quoted(text)} does not name a new class and its column", "Write it as --class cat=p0."
            )
        columns[name] = column
    return Classes(columns, average, kind)


CLASSES = Bundle(
    "classes",
    _classes,
    {
        "Classes": [
            option("--class named NAME=COL", "Give a class its score column outright. Repeatable.", multiple=True),
            option("--average", "Print only this average.", type=click.Choice(AVERAGES)),
        ],
        "Figure": [KIND],
    },
)


@bundled(
    INPUTS.without("positive", "negative", "one_vs_rest"),
    CLASSES,
    REPORTING,
    PLOTTING,
    examples=[
        "roccli multiclass animals.csv --plot classes.png",
        "roccli multiclass animals.csv --class cat=p0 --class dog=p1 --class bird=p2 --average macro",
    ],
)
def command(inputs: Inputs, classes: Classes, reporting: Reporting, plotting: Plotting) -> bool:
    """Give each class's one-vs-rest AUC, and their averages.

    Score columns are matched to classes by name (cat, prob_cat, .pred_cat), never by position. --score narrows
    the columns that are considered.
    """
    job = Job(inputs, reporting, plotting)
    (lower,) = is_lower(inputs.directions, 1)
    for paths in inputs.tables:
        plan = plan_for(paths, inputs.request, job.console)
        identity = {"file": plan.table.file} if len(inputs.tables) > 1 else {}
        found = Multiclass(
            read_classes(plan, classes.named), lower, inputs.request.counts is not None, identity, job.console
        )
        found.add_rows(job.table, classes.average)
        for series in found.each_class() if plotting.is_wanted else ():
            job.traces += trace_series(series, {}, Tracing(classes.kind, plotting.look.pixels), job.console)
    job.draw_traces(classes.kind)
    return job.finish()
