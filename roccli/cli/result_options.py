"""The options that say what to report: intervals, formats, gates and figures."""

import math
import os
from typing import Any, NamedTuple

import click

from roccli.cli.bundles import Bundle, option, was_given
from roccli.cli.input_options import column_option
from roccli.engine.intervals import METHODS, Confidence
from roccli.engine.shapes import KINDS
from roccli.errors import Place, RoccliError
from roccli.figures.look import EXTENSIONS, Look, parse_size
from roccli.gates import Gate, parse_gate
from roccli.languages import LANGUAGES
from roccli.output import FORMATS

OUTPUT_PATH = click.Path(readable=False)


class Intervals(NamedTuple):
    confidence: Confidence
    cluster: str | None
    asked: bool


def _intervals(cluster: str | None, ci: bool = False, **settings: Any) -> Intervals:
    """Setting up an interval asks for one."""
    asked = ci or cluster is not None or any(map(was_given, settings))
    settings["method"] = settings.pop("ci_method", METHODS[0])
    return Intervals(Confidence(**settings).checked(), cluster, asked)


_DEFAULT = Confidence()
INTERVALS = Bundle(
    "intervals",
    _intervals,
    {
        "Intervals": [
            option("--ci", "Add confidence intervals. The other options here imply it."),
            option("--level LEVEL", "The confidence level.", type=float, default=_DEFAULT.level),
            column_option("--cluster", "Rows that share this column's value are not independent: a patient, a user."),
            option(
                "--ci-method",
                "delong is the textbook interval, as in pROC.",
                type=click.Choice(METHODS),
                default=_DEFAULT.method,
            ),
            option("--resamples N", "The number of bootstrap resamples.", type=int, default=_DEFAULT.resamples),
            option("--seed N", "The bootstrap's seed.", type=int, default=_DEFAULT.seed),
        ]
    },
)


class Reporting(NamedTuple):
    format: str | None = None
    digits: int = 6
    exports: tuple[tuple[str, str], ...] = ()  # each path, and its format
    gates: tuple[Gate, ...] = ()
    quiet: bool = False


def _reporting(
    quiet: bool, format: str | None = None, digits: int = 6, exports: tuple[str, ...] = (), **limits: Any
) -> Reporting:
    gates = [parse_gate(kind, text) for kind in ("min", "max") for text in limits.get(kind, ())]
    gates += [parse_gate("min", f"auc={limit}") for limit in limits.get("min_auc", ())]
    return Reporting(format, digits, tuple((path, _export_format(path)) for path in exports), tuple(gates), quiet)


def _export_format(path: str) -> str:
    for name, extension in FORMATS.items():
        if extension and path.lower().endswith(extension):
            return name
    raise RoccliError(
        "--export cannot tell the format",
        f"End the name in one of {', '.join(filter(None, FORMATS.values()))}.",
        Place(path),
    )


REPORTING = Bundle(
    "reporting",
    _reporting,
    {
        "Output": [
            option(
                "--format",
                "The format of stdout. The default is text, and csv for curve.",
                type=click.Choice(list(FORMATS)),
            ),
            option("--digits N", "Decimal places in text and Markdown.", type=click.IntRange(0, 17), default=6),
            option(
                "--export exports FILE",
                "Also write .json, .csv, .md, .xml (JUnit) or .dvc.json. Repeatable.",
                type=OUTPUT_PATH,
                multiple=True,
            ),
            option("-q --quiet", "Show no notes or progress."),
        ],
        "Gates": [
            option(
                "--min FIELD=VALUE",
                "Exit 1 if any row's field is below the value, or undefined. Repeatable.",
                multiple=True,
            ),
            option(
                "--max FIELD=VALUE",
                "Exit 1 if any row's field is above the value, or undefined. Repeatable.",
                multiple=True,
            ),
            option("--min-auc X", "The same as --min auc=X.", multiple=True),
        ],
    },
)
QUIET = REPORTING.without("format", "digits", "exports", "min", "max", "min_auc")
MAX_DROP = option(
    "--max-drop X", "Prove that the AUC is no more than X below the baseline's: --min ci_low=-X.", type=float
)


def max_drop_gates(max_drop: float | None) -> tuple[Gate, ...]:
    if max_drop is not None and not 0 <= max_drop < math.inf:
        raise RoccliError(f"--max-drop cannot be {max_drop:g}", "Give the size of the drop, such as 0.01.")
    return () if max_drop is None else (Gate("ci_low", "min", 0.0 - max_drop),)


class Plotting(NamedTuple):
    paths: tuple[str, ...] = ()
    terminal: bool = False
    look: Look = Look()

    @property
    def is_wanted(self) -> bool:
        return bool(self.paths) or self.terminal


class FontName(click.types.StringParamType):
    # Font names hold spaces, so ROCCLI_FONT lists a chain with commas.
    envvar_list_splitter = ","


def _plotting(paths: tuple[str, ...] = (), terminal: bool = False, size: str | None = None, **look: Any) -> Plotting:
    for path in paths:
        if os.path.splitext(path)[1].lower() not in EXTENSIONS:
            raise RoccliError("--plot cannot tell the format", "End the name in .png, .svg, .pdf or .tif.", Place(path))
    if math.isnan(look.get("font_size") or 0):
        raise RoccliError("--font-size is not a number")
    return Plotting(paths, terminal, Look(size=None if size is None else parse_size(size), **look))


PLOTTING = Bundle(
    "plotting",
    _plotting,
    {
        "Figure": [
            option(
                "--plot paths FILE", "Draw to .png, .svg, .pdf or .tif. Repeatable.", type=OUTPUT_PATH, multiple=True
            ),
            option("--terminal", "Draw the curve in characters, on stderr."),
            option(
                "--lang",
                "The language of the labels.",
                type=click.Choice(LANGUAGES, case_sensitive=False),
                default="en",
                envvar="ROCCLI_LANG",
                show_envvar=True,
            ),
            option(
                "--font fonts NAME_OR_FILE",
                "A font. Repeat it for a chain of fallbacks.",
                type=FontName(),
                multiple=True,
                envvar="ROCCLI_FONT",
                show_envvar=True,
            ),
            option(
                "--font-size POINTS",
                "By default it suits the figure's size: 12 at 5 inches.",
                type=click.FloatRange(1, 200),
            ),
            option("--title TEXT", "Replace the title; '' removes it."),
            option("--xlabel TEXT", "Replace the label across."),
            option("--ylabel TEXT", "Replace the label up the side."),
            option("--legend legends NAME", "A curve's name. Give it once for each curve.", multiple=True),
            option("--dpi N", "Dots per inch.", type=click.IntRange(10, 4800), default=300),
            option("--size SIZE", "Such as 8x8cm or 5x5in. The default is 5 inches square for each panel."),
            option("--percent", "Label the axes from 0 to 100."),
            option("--editable-text", "Keep an SVG's text as text, for a drawing program, instead of outlines."),
        ]
    },
)
KIND = option("--kind", "What to draw.", type=click.Choice(list(KINDS)), default="roc")
BAND = option("--band", "Shade a confidence band around the curve.")
HISTOGRAM_BINS = Bundle(
    "bins",
    lambda bins: bins,
    {"Figure": [option("--bins N", "The bins of the histograms.", type=click.IntRange(1, 1000), default=40)]},
)
