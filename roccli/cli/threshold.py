import click

from roccli.analysis.cutoffs import make_rule, threshold_rows
from roccli.analysis.tracing import Tracing, trace_series
from roccli.cli.bundles import Bundle, bundled, option
from roccli.cli.input_options import GROUPING, INPUTS, Grouping, Inputs
from roccli.cli.job import Job
from roccli.cli.result_options import HISTOGRAM_BINS, INTERVALS, PLOTTING, REPORTING, Intervals, Plotting, Reporting
from roccli.engine.thresholds import METHODS, RATES_WITH_INTERVALS, Rule

RULE = Bundle(
    "rule",
    make_rule,
    {
        "Operating point": [
            option(
                "--method", "Choose the best point by this rule. The default is youden.", type=click.Choice(METHODS)
            ),
            option("--at T", "Use this threshold.", type=float),
            option("--at-fpr X", "Choose the highest TPR whose FPR is at most X.", type=float),
            option("--at-tpr X", "Choose the lowest FPR whose TPR is at least X.", type=float),
            option(
                "--cost-fp COST", "The cost of a false positive; 1 by default. Costs imply --method cost.", type=float
            ),
            option("--cost-fn COST", "The cost of a false negative; 1 by default.", type=float),
            option(
                "--prevalence P",
                "Restate precision, NPV and cost for a population with this share of positives.",
                type=float,
            ),
        ]
    },
)


@bundled(
    INPUTS,
    RULE,
    GROUPING,
    INTERVALS.without("ci_method", "resamples", "seed"),
    REPORTING.without("min_auc"),
    PLOTTING,
    HISTOGRAM_BINS,
    examples=[
        "roccli threshold predictions.csv --plot cut.png",
        "roccli threshold predictions.csv --at-fpr 0.01 --min tpr=0.9",
        "roccli threshold predictions.csv --method cost --cost-fn 5 --prevalence 0.02",
    ],
)
def command(
    inputs: Inputs,
    rule: Rule,
    grouping: Grouping,
    intervals: Intervals,
    reporting: Reporting,
    plotting: Plotting,
    bins: int,
) -> bool:
    """Choose a threshold, and give its confusion matrix and rates.

    A row is called positive when its score is at least the threshold (at most, with --direction lower).
    """
    job = Job(inputs, reporting, plotting)
    gated = [gate.field for gate in reporting.gates]
    level = intervals.confidence.level if intervals.asked or any("_ci_" in field for field in gated) else None
    if "cost" in gated and rule.costs is None:
        rule = rule._replace(costs=(1.0, 1.0))
    for series in job.each_series(grouping, intervals.cluster):
        rows = threshold_rows(series, rule, level, job.console)
        job.table.add(rows)
        if plotting.is_wanted:
            job.traces += trace_series(
                series, rows, Tracing("roc", plotting.look.pixels, bins, histograms=True), job.console
            )
    job.draw_traces()
    return job.finish(optional_fields=[f"{rate}_ci_{end}" for rate in RATES_WITH_INTERVALS for end in ("low", "high")])
