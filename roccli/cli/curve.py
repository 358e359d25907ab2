import click

from roccli.analysis.cutoffs import curve_rows
from roccli.analysis.tracing import Tracing, trace_written
from roccli.cli.bundles import Bundle, bundled, option
from roccli.cli.input_options import GROUPING, INPUTS, Grouping, Inputs
from roccli.cli.job import Job
from roccli.cli.result_options import PLOTTING, REPORTING, Plotting, Reporting

STEPS = Bundle(
    "steps",
    lambda steps: steps,
    {
        "Curve": [
            option(
                "--steps N",
                "Sweep N evenly spaced thresholds, instead of every distinct score.",
                type=click.IntRange(min=2),
            )
        ]
    },
)


@bundled(
    INPUTS,
    STEPS,
    GROUPING,
    REPORTING.without("min_auc"),
    PLOTTING,
    examples=["roccli curve predictions.csv > curve.csv", "roccli curve predictions.csv --steps 20 --plot sweep.png"],
)
def command(inputs: Inputs, steps: int | None, grouping: Grouping, reporting: Reporting, plotting: Plotting) -> bool:
    """Write every point of the ROC curve, as CSV.

    There is a row for each distinct score, from (0, 0) to (1, 1). A row is called positive when its score is at
    least the threshold.
    """
    job = Job(inputs, reporting, plotting)
    for series in job.each_series(grouping):
        rows = curve_rows(series, steps)
        job.table.add(rows)
        if plotting.is_wanted:
            job.traces += trace_written(series, rows, Tracing(pixels=plotting.look.pixels), job.console)
    job.draw_traces()
    return job.finish("csv")
