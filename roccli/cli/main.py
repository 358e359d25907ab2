"""The entry point: choosing the command, and turning every ending into an exit code."""

import gc
import importlib
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

import click

from roccli import __version__
from roccli.errors import RoccliError, quoted, suggestion
from roccli.plain import plain

PASSED, GATE_FAILED, CANNOT_EVALUATE, INTERRUPTED, TERMINATED = 0, 1, 2, 130, 143
COMMANDS = (
    "auc",
    "threshold",
    "curve",
    "compare",
    "explain",
    "multiclass",
    "table",
    "report",
    "power",
    "simulate",
    "project",
    "fonts",
)
OWN_OPTIONS = ("-h", "--help", "--version")

EXAMPLES = """\b
Examples:
  roccli predictions.csv
  roccli predictions.csv --lang zh --plot roc.png
  roccli models.csv -s old -s new --min-auc 0.85 --format json
  roccli compare models.csv -s new --baseline old --max-drop 0.01

\b
Exit codes:
  0 evaluated, and every gate passed   1 a gate failed
  2 could not evaluate                 130 interrupted

`roccli COMMAND --help` lists a command's common options, and --help-all the rest too."""


class Commands(click.Group):
    """Imports only the command that runs, and runs `auc` where none is named."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return importlib.import_module(f"roccli.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_piped = not args and not ctx.resilient_parsing and sys.stdin is not None and not sys.stdin.isatty()
        if is_piped or (args and args[0] not in COMMANDS + OWN_OPTIONS):
            is_word = args and args[0][:1].isalpha() and args[0].replace("-", "").isalpha()
            if is_word and not os.path.exists(args[0]) and not ctx.resilient_parsing:
                remedy = f"{suggestion(args[0], COMMANDS)}The commands are {', '.join(COMMANDS)}."
                raise RoccliError(f"there is no such command or file as {quoted(args[0])}", remedy)
            args = ["auc", *args]
        return super().parse_args(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["click.shell_completion.CompletionItem[str]"]:
        from click.shell_completion import CompletionItem

        default = self.get_command(ctx, "auc")
        if incomplete.startswith("-") and default is not None:
            return default.shell_complete(click.Context(default, ctx), incomplete)
        # bash drops every other offer when one asks for files, so files are offered only where no command fits.
        return super().shell_complete(ctx, incomplete) or [CompletionItem(incomplete, type="file")]


@click.group(
    cls=Commands,
    epilog=EXAMPLES,
    subcommand_metavar="[COMMAND] [FILE]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="roccli %(version)s")
def roccli() -> None:
    """The exact ROC AUC of a table of labels and scores, with figures and CI gates.

    `roccli FILE` is `roccli auc FILE`. Results go to stdout, and notes to stderr.
    """


def main(args: list[str]) -> int:
    """Run a command line, and return its exit code."""
    try:
        # click's own main() would answer a closed pipe or an error with 1, which here means a failed gate.
        with roccli.make_context("roccli", list(args)) as context:
            return GATE_FAILED if roccli.invoke(context) is False else PASSED
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except click.NoSuchOption as error:
        _complain(f"No such option: {error.option_name}", _about_option(error))
    except click.ClickException as error:
        context_of_error = getattr(error, "ctx", None)
        _complain(
            error.format_message(), f"See `{context_of_error.command_path if context_of_error else 'roccli'} --help`."
        )
    except RoccliError as error:
        _complain(error.headline, error.remedy)
    except MemoryError:
        _complain(
            "out of memory",
            "A plain AUC needs about 9 bytes a row. For more rows than one machine holds, see --scheduler.",
        )
    except BrokenPipeError:
        return PASSED
    except KeyboardInterrupt as interruption:
        return TERMINATED if interruption.args else INTERRUPTED
    except Exception as error:
        if os.environ.get("ROCCLI_DEBUG"):
            raise
        _complain(
            f"unexpected {type(error).__name__}: {error}", "This is a fault in roccli. ROCCLI_DEBUG=1 shows where."
        )
    return CANNOT_EVALUATE


def run() -> NoReturn:
    # Start-up is most of a small run. OpenBLAS would start threads that nothing here uses,
    # and the collector would search the objects of every import for cycles.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)
    # Arrow's own allocator hands each chunk's memory back to the system, and so faults it in again for the next.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # glibc does the same for blocks larger than any that it has yet seen freed. This one is never written to.
    bytes(30 << 20)
    signal.signal(signal.SIGTERM, _terminate)
    if sys.stderr is not None and not sys.stderr.isatty():
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    if "_ROCCLI_COMPLETE" in os.environ:
        roccli.main(prog_name="roccli")
    # No shell expands `auc-*.csv` on Windows.
    code = main(click.utils._expand_args(sys.argv[1:]) if os.name == "nt" else sys.argv[1:])
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            # Python would flush again on its way out, and replace the exit code with 120.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    if code in (INTERRUPTED, TERMINATED):
        os._exit(code)  # without waiting for a thread to finish its sort
    gc.freeze()
    sys.exit(code)


def _about_option(error: click.NoSuchOption) -> str:
    """Name the commands that take the option. Only a close match is a likely slip."""
    assert error.ctx is not None
    flags = {
        name: [f for p in getattr(roccli.get_command(error.ctx, name), "params", ()) for f in p.opts]
        for name in COMMANDS
    }
    if takers := [name for name in COMMANDS if error.option_name in flags[name]]:
        return f"It means nothing to `{error.ctx.info_name}`, and belongs to {', '.join(takers)}."
    near = suggestion(error.option_name, flags.get(error.ctx.info_name or "", ()), closeness=0.8)
    return f"{near}See `{error.ctx.command_path} --help-all`."


def _terminate(number: int, _: object) -> NoReturn:
    """End as Ctrl-C does, so that drafts of files are removed."""
    raise KeyboardInterrupt(number)


def _complain(problem: str, remedy: str) -> None:
    with suppress(OSError):
        click.echo(f"roccli: error: {plain(problem)}" + (f"\n  {plain(remedy)}" if remedy else ""), err=True)
