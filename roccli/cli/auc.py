from collections.abc import Iterator
from typing import NamedTuple

import click

from roccli.analysis.areas import Wanted, auc_rows, partial_range
from roccli.analysis.series import Series
from roccli.cli.bundles import Bundle, bundled, option
from roccli.cli.input_options import GROUPING, INPUTS, Grouping, Inputs
from roccli.cli.job import Job
from roccli.cli.result_options import BAND, INTERVALS, KIND, PLOTTING, REPORTING, Intervals, Plotting, Reporting
from roccli.engine.averages import WEIGHTINGS
from roccli.engine.measures import METRICS
from roccli.engine.uncertainty import FIELDS as INTERVAL_FIELDS
from roccli.errors import RoccliError
from roccli.gates import Gate


def _measures(
    metrics: tuple[str, ...],
    fpr_range: tuple[float, float] | None,
    tpr_range: tuple[float, float] | None,
    average: str | None,
) -> Wanted:
    names = [name.strip().lower() for given in metrics for name in given.split(",")]
    return Wanted(
        tuple(dict.fromkeys(name for name in names if name not in ("", "auc"))),
        partial_range(fpr_range, tpr_range),
        average,
    )


MEASURES = Bundle(
    "wanted",
    _measures,
    {
        "Measures": [
            option("--metric metrics NAMES", f"Add any of {', '.join(METRICS)}, with commas between.", multiple=True),
            option("--fpr-range A B", "Add the partial AUC between these false positive rates.", type=float, nargs=2),
            option("--tpr-range A B", "Add the partial AUC between these true positive rates.", type=float, nargs=2),
        ],
        "Groups": [
            option("--average", "Give one row: the mean over groups, weighted this way.", type=click.Choice(WEIGHTINGS))
        ],
    },
)


class Marks(NamedTuple):
    kind: str
    band: bool
    mark: str | None
    bins: int


MARKS = Bundle(
    "marks",
    Marks,
    {
        "Figure": [
            KIND,
            BAND,
            option(
                "--mark POINT", "Mark a point with its sensitivity and specificity: youden, topleft, f1 or a threshold."
            ),
            option("--bins N", "The bins of a calibration curve.", type=click.IntRange(1, 1000), default=10),
        ]
    },
)


class Scheduling(NamedTuple):
    scheduler: str | None
    workers: int | None
    worker_memory: str | None


SCHEDULING = Bundle(
    "scheduling",
    Scheduling,
    {
        "Dask": [
            option("--scheduler ADDRESS", "Run on this dask.distributed cluster; `local` starts one on this machine."),
            option(
                "--workers N",
                "The workers of a local cluster. One for each core by default.",
                type=click.IntRange(min=1),
            ),
            option("--worker-memory SIZE", "The memory limit of each local worker, such as 600MB."),
        ]
    },
)


@bundled(
    INPUTS,
    GROUPING,
    MEASURES,
    INTERVALS,
    REPORTING,
    PLOTTING,
    MARKS,
    SCHEDULING,
    examples=[
        "roccli predictions.csv",
        "roccli predictions.csv --lang zh --font-size 15 --plot roc.png --plot roc.svg",
        "roccli models.csv -s old -s new --min-auc 0.85 --format json",
        "roccli clinic.xlsx -l outcome --positive Poor -s marker --ci --mark youden --plot roc.tif",
        "roccli spark-output/ --by user_id --average rows",
    ],
)
def command(
    inputs: Inputs,
    grouping: Grouping,
    wanted: Wanted,
    intervals: Intervals,
    reporting: Reporting,
    plotting: Plotting,
    marks: Marks,
    scheduling: Scheduling,
) -> bool:
    """Print the exact AUC, and draw the curve (the default command).

    Several files or scores give a row and a curve each. With no FILE, or -, standard input is read.
    """
    job = Job(inputs, reporting, plotting)
    wanted = complete(wanted, intervals, reporting.gates, marks.band)
    for series in _each_series(job, grouping, wanted, intervals, marks, scheduling):
        rows = auc_rows(series, wanted, job.console)
        job.table.add(rows)
        if plotting.is_wanted:
            from roccli.analysis.tracing import Tracing, mark_rule, trace_series

            band_level = intervals.confidence.level if marks.band else None
            tracing = Tracing(marks.kind, plotting.look.pixels, marks.bins, band_level, mark_rule(marks.mark))
            job.traces += trace_series(series, rows, tracing, job.console)
    job.draw_traces(marks.kind, intervals.confidence.level, wanted.range)
    return job.finish(optional_fields=[*INTERVAL_FIELDS, *METRICS])


def complete(wanted: Wanted, intervals: Intervals, gates: tuple[Gate, ...], needs_interval: bool = False) -> Wanted:
    """Switch on what the gates need. Other measures get their (slow) intervals only by --ci, or by a gate on one."""
    gated = [gate.field.partition("_ci_") for gate in gates]
    wanted = wanted._replace(
        metrics=tuple(dict.fromkeys([*wanted.metrics, *(name for name, _, _ in gated if name in METRICS)]))
    )
    bounded = {name.removesuffix("_mcclish") for name, is_bound, _ in gated if is_bound}
    resampled = tuple(name for name in wanted.measures if name != "auc" and (intervals.asked or name in bounded))
    if intervals.asked or needs_interval or resampled or any(gate.field in INTERVAL_FIELDS for gate in gates):
        return wanted._replace(confidence=intervals.confidence, resampled=resampled)
    return wanted


def _each_series(
    job: Job, grouping: Grouping, wanted: Wanted, intervals: Intervals, marks: Marks, scheduling: Scheduling
) -> Iterator[Series]:
    if scheduling.scheduler != "local" and (scheduling.workers or scheduling.worker_memory):
        raise RoccliError("--workers and --worker-memory set up a local cluster", "Add --scheduler local.")
    if scheduling.scheduler is None:
        return job.each_series(grouping, intervals.cluster, wanted.needs_rows)
    request = job.inputs.request
    beyond_dask = {
        "--weight": request.weight,
        "--count": request.counts,
        "--truth": request.truth,
        "--by": grouping.by,
        "--average": wanted.average,
        "--cluster": intervals.cluster,
        "--metric": wanted.metrics,
        f"--{wanted.range.axis if wanted.range else ''}-range": wanted.range,
        "--ci-method bootstrap": intervals.confidence.method == "bootstrap",
        f"--kind {marks.kind}": marks.kind != "roc",
        "--mark": marks.mark,
    }
    if refused := [name for name, value in beyond_dask.items() if value]:
        raise RoccliError(
            f"--scheduler cannot be combined with {' or '.join(refused)}",
            "On Dask, roccli gives the AUC, its interval and its ROC figure.",
        )
    from roccli.distributed import connect
    from roccli.distributed import each_series as on_cluster

    client = click.get_current_context().with_resource(connect(*scheduling))
    return on_cluster(client, *job.inputs, job.console)
