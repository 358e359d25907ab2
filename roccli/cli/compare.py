import shlex

from roccli.analysis import compare
from roccli.cli.command import answer, command_of
from roccli.cli.console import Console
from roccli.cli.parameters import as_typed
from roccli.figures.options import PlotOptions
from roccli.output.options import OutputOptions
from roccli.reading.request import BaselineFiles, Request


@command_of(
    BaselineFiles,
    compare.Options,
    OutputOptions,
    PlotOptions,
    examples=[
        "roccli compare models.csv -s new --baseline old --plot both.png",
        "roccli compare new.csv --baseline-file main.csv --id id --by country --overall --not-worse",
        "roccli compare clinic.csv -l cirrhosis -s bilirubin -s albumin -s age --lower albumin",
    ],
)
def command(
    console: Console, files: BaselineFiles, options: compare.Options, printing: OutputOptions, plot: PlotOptions
) -> bool:
    """Test whether scores differ from a baseline in AUC.

    Gives the difference, its interval and its p-value, by group if you like. Scores in one file are paired.
    """
    has_baseline = options.baseline is not None or files.baseline_file
    if has_baseline and len(files.tables) == 1 and not (options.unpaired or options.horizon or options.combine):
        reading = as_typed(options, only={*Request.declared, "baseline", "cluster"} - {"by"})
        options = options.replace(
            next_command=shlex.join(["roccli", "explain", *files.paths, *as_typed(files), *reading])
        )
    return answer(compare, console, files, options, printing, plot)
