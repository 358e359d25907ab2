from roccli.analysis import multiclass
from roccli.cli.command import answer, command_of
from roccli.cli.console import Console
from roccli.figures.options import PlotOptions
from roccli.output.options import OutputOptions
from roccli.reading.request import Files


@command_of(
    Files,
    multiclass.Options,
    OutputOptions,
    PlotOptions,
    examples=[
        "roccli multiclass animals.csv --plot classes.png",
        "roccli multiclass outputs.csv --class cat=p0 --class dog=p1 --class bird=p2 --average macro",
    ],
)
def command(
    console: Console, files: Files, options: multiclass.Options, printing: OutputOptions, plot: PlotOptions
) -> bool:
    """Give each class's one-vs-rest AUC, and their averages.

    Score columns are matched to classes by name (cat, prob_cat, .pred_cat), never by position. --score narrows
    the columns that are considered.
    """
    return answer(multiclass, console, files, options, printing, plot)
