from collections.abc import Iterator
from typing import NamedTuple

from roccli.analysis.comparisons import Comparison, adjusted, compare_scores, comparison_table, trace_comparisons
from roccli.analysis.series import Scored, direction_of_each, scores_in
from roccli.analysis.tracing import Tracing
from roccli.cli.bundles import Bundle, bundled, option
from roccli.cli.input_options import INPUTS, PATH, Inputs, column_option
from roccli.cli.job import Job
from roccli.cli.result_options import (
    BAND,
    INTERVALS,
    MAX_DROP,
    PLOTTING,
    REPORTING,
    Intervals,
    Plotting,
    Reporting,
    max_drop_gates,
)
from roccli.errors import RoccliError
from roccli.reading.pairing import read_with_baseline


class Baseline(NamedTuple):
    column: str | None
    file: str | None
    unpaired: bool
    max_drop: float | None
    band: bool


BASELINE = Bundle(
    "baseline",
    Baseline,
    {
        "Baseline": [
            column_option("--baseline column", "The score to compare with."),
            option(
                "--baseline-file file FILE",
                "Take the baseline from this file. Needs --id, --same-order or --unpaired.",
                type=PATH,
            ),
            option("--unpaired", "The two scores are of different cases."),
        ],
        "Gates": [MAX_DROP],
        "Figure": [BAND],
    },
)


@bundled(
    INPUTS,
    BASELINE,
    INTERVALS,
    REPORTING,
    PLOTTING,
    examples=[
        "roccli compare models.csv -s new --baseline old --plot both.png",
        "roccli compare new.csv --baseline-file main.csv --id id --max-drop 0.01",
    ],
)
def command(inputs: Inputs, baseline: Baseline, intervals: Intervals, reporting: Reporting, plotting: Plotting) -> bool:
    """Test whether scores differ from a baseline in AUC.

    Gives the difference, its interval and DeLong's test. Scores in one file are paired.
    """
    gates = reporting.gates + max_drop_gates(baseline.max_drop)
    job = Job(inputs, reporting._replace(gates=gates), plotting, also_reads=[baseline.file])
    comparisons = adjusted(_compare(job, baseline, intervals))
    job.table = comparison_table(comparisons)
    if plotting.is_wanted:
        tracing = Tracing(pixels=plotting.look.pixels, band_level=intervals.confidence.level if baseline.band else None)
        job.traces = trace_comparisons(comparisons, intervals.confidence, tracing)
    job.draw_traces(level=intervals.confidence.level)
    margins = [0.0 - gate.limit for gate in gates if gate[:2] == ("ci_low", "min") and gate.limit <= 0]
    return job.finish(sentences=[each.sentence(min(margins, default=None)) for each in comparisons])


def _compare(job: Job, baseline: Baseline, intervals: Intervals) -> Iterator[Comparison]:
    tables, request, directions = job.inputs
    matches_rows = request.id is not None or request.same_order
    if baseline.column is None and baseline.file is None:
        raise RoccliError(
            "there is no baseline to compare with", "Name a column with --baseline, or a file with --baseline-file."
        )
    if baseline.file is not None and not matches_rows and not baseline.unpaired:
        remedy = "For the same cases, add --id COL or --same-order. For different cases, add --unpaired."
        raise RoccliError("whether two files hold the same cases is never guessed", remedy)
    if baseline.unpaired and matches_rows and request.truth is None:
        raise RoccliError("--unpaired cannot be combined with --id or --same-order", "Choose one.")
    request = request._replace(cluster=intervals.cluster)
    for paths in tables:
        datasets, baseline_file = read_with_baseline(
            paths, request, baseline.column, baseline.file, not baseline.unpaired, job.console
        )
        remaining = iter(direction_of_each(directions, sum(len(dataset.score_names) for dataset in datasets)))
        scores: list[Scored] = []
        for dataset in datasets:
            own_directions = [next(remaining) for _ in dataset.score_names]
            scores += scores_in(dataset, own_directions, job.console, name_file=len(tables) > 1, jointly=True)
        files = datasets[0].file, baseline_file
        yield from compare_scores(
            scores[:-1], scores[-1], not baseline.unpaired, intervals.confidence, job.console, files
        )
