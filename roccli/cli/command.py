"""A command made from records of options, and the steps that end every analysis: gate, draw, write and print."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import ModuleType
from typing import Any

import click

from roccli import figures, output
from roccli.cli.console import Console
from roccli.cli.parameters import help_record, parameters_of, values_for
from roccli.errors import RoccliError
from roccli.figures.options import PlainPlotOptions, PlotOptions
from roccli.options import Option, Options, flag
from roccli.output.files import check_destinations, staged
from roccli.output.options import OutputOptions
from roccli.plain import plain
from roccli.reading.files.folders import sources_at
from roccli.reading.read import read_files
from roccli.reading.request import Files
from roccli.result import Result

SHORT_HELP_OPTIONS = 20
QUIET = "-q, --quiet", "Show no notes or progress. -qq hides warnings too."


class Command(click.Command):
    """Calls its function with a console and then each record. The function returns False where a gate fails."""

    def __init__(
        self, function: Callable[..., bool | None], records: Sequence[type[Options]], examples: Sequence[str]
    ) -> None:
        self.function, self.records = function, records
        self.options = {name: option for record in records for name, option in record.declared.items() if option.help}
        parameters: list[click.Parameter] = [p for item in self.options.items() for p in parameters_of(*item)]
        parameters.append(click.Option(["-q", "--quiet"], count=True, help=QUIET[1]))
        parameters.append(click.Option(["--help-all"], is_flag=True, is_eager=True, callback=_show_all_help))
        if any(issubclass(record, Files) for record in records):
            path = click.Path(allow_dash=True, readable=False)
            parameters.insert(0, click.Argument(["paths"], nargs=-1, metavar="[FILE]...", type=path))
        epilog = "\b\nExamples:\n" + "\n".join(f"  {example}" for example in examples)
        name = function.__module__.rpartition(".")[2]
        text = function.__doc__ or ""
        # Left to itself, click would cut a summary short where it does not fit one line.
        summary = text.partition("\n")[0]
        super().__init__(name, params=parameters, callback=function, help=text, short_help=summary, epilog=epilog)

    def invoke(self, ctx: click.Context) -> bool | None:
        may_lack_files = ctx.params.get("cases") or any(getattr(r, "paths_optional", False) for r in self.records)
        if ctx.params.get("paths") == () and not may_lack_files:
            if sys.stdin is None or sys.stdin.isatty():
                raise RoccliError("there is no file to read", "Name one, or pipe a table in.")
            ctx.params["paths"] = ("-",)
        console = Console(ctx.params["quiet"])
        values = {record: values_for(record, ctx.params) for record in self.records}
        try:
            return self.function(console, *(record(**given) for record, given in values.items()))
        finally:
            console.show_remarks()

    def sections(self) -> dict[str, dict[str, Option]]:
        found: dict[str, dict[str, Option]] = {}
        for name, option in self.options.items():
            found.setdefault(option.section, {})[name] = option
        return found

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if len(self.options) > SHORT_HELP_OPTIONS and not ctx.meta.get("help_all"):
            common = [help_record(name, option, brief=True) for name, option in self.options.items() if option.common]
            sections = {"Common options": [*common, ("--help-all", f"Show all {len(self.options)} options.")]}
        else:
            sections = {title: [help_record(*item) for item in own.items()] for title, own in self.sections().items()}
            sections.setdefault("Output", []).append(QUIET)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records, col_max=26)


def command_of(*records: type[Options], examples: Sequence[str]) -> Callable[[Callable[..., bool | None]], Command]:
    """Make a function the command that its module is named for."""
    return lambda function: Command(function, records, examples)


def answer(
    analysis: ModuleType,
    console: Console,
    files: Files,
    options: Any,
    printing: OutputOptions,
    plot: PlotOptions,
    read: Callable[..., Iterable[Any]] = read_files,
) -> bool:
    """Read, analyse and emit. Returns whether every gate passed."""
    samples = [] if files.paths or options.cases is None else [options.cases, options.controls]
    check_outputs(console, files.every_path + samples, printing.export, plot)
    if plot.is_wanted:
        options = options.replace(draws=True, draws_intervals=plot.needs_intervals, draws_mark=plot.mark is not None)
    result = analysis.run(read(files, options, console), options, console)
    picture = figures.terminal_picture(result, plot, console.coloured) if plot.terminal else ""
    return emit(console, result, printing, figures.files(result, plot) if plot.plot else {}, picture)


def check_outputs(
    console: Console, inputs: Sequence[str], outputs: Sequence[str], plot: PlainPlotOptions | None = None
) -> None:
    """Before any work is done."""
    paths = [*outputs, *(plot.plot if plot else ())]
    check_destinations(paths, (source.path for path in inputs for source in sources_at(path)), inputs)
    if plot and not plot.is_wanted:
        idle = [flag(name) for name in plot.given if plot.declared[name].section == "Figure" and was_typed(name)]
        if idle:
            console.warn(f"there is no figure for {' or '.join(idle)} to act on; add --plot FILE")


def emit(
    console: Console, result: Result, printing: OutputOptions, contents: Mapping[str, bytes] = {}, picture: str = ""
) -> bool:
    """The files take their places only once the results are printed."""
    exports = {path: output.pieces(name, result, printing) for path, name in printing.exports}
    with staged({path: [content] for path, content in contents.items()} | exports):
        console.show_remarks()
        if picture:
            console.say(picture)
        console.write(
            output.pieces(printing.format or ("csv" if result.command == "curve" else "text"), result, printing)
        )
    if not result.passed:
        from roccli.output import findings, verdicts

        for failure in verdicts.failures(result):
            console.alert(failure)
        for sentence in findings.findings(result):
            console.say(f"roccli: {plain(sentence)}")
    return result.passed


def was_typed(name: str) -> bool:
    """As opposed to taken from the environment."""
    return click.get_current_context().get_parameter_source(name) != click.core.ParameterSource.ENVIRONMENT


def _show_all_help(ctx: click.Context, _: click.Parameter, is_asked: bool) -> None:
    if is_asked and not ctx.resilient_parsing:
        ctx.meta["help_all"] = True
        click.echo(ctx.get_help())
        ctx.exit()
