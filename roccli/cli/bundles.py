"""Options that travel together: declared once, shown under one heading, and delivered as one record."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import click
import numpy as np


class Bundle(NamedTuple):
    """`build` takes the options' values by name, and makes the command's argument called `name`."""

    name: str
    build: Callable[..., Any]
    sections: dict[str, Sequence[click.Parameter]]

    @property
    def parameters(self) -> list[click.Parameter]:
        return [parameter for section in self.sections.values() for parameter in section]

    def without(self, *names: str) -> "Bundle":
        """For a command on which these options would mean nothing. `build` then uses its defaults."""
        kept: dict[str, Sequence[click.Parameter]] = {
            title: [p for p in section if p.name not in names] for title, section in self.sections.items()
        }
        return self._replace(sections=kept)


class BundledCommand(click.Command):
    def __init__(
        self, name: str, bundles: Sequence[Bundle], function: Callable[..., bool | None], examples: Sequence[str]
    ) -> None:
        epilog = "\b\nExamples:\n" + "\n".join(f"  {example}" for example in examples)
        parameters = [parameter for bundle in bundles for parameter in bundle.parameters]
        super().__init__(name, params=parameters, callback=function, help=function.__doc__, epilog=epilog)
        self.bundles, self.function = bundles, function

    def invoke(self, ctx: click.Context) -> bool | None:
        return self.function(
            **{b.name: b.build(**{p.name: ctx.params[p.name] for p in b.parameters}) for b in self.bundles}
        )

    def sections(self) -> dict[str, list[click.Option]]:
        merged: dict[str, list[click.Option]] = {}
        for bundle in self.bundles:
            for title, parameters in bundle.sections.items():
                merged.setdefault(title, []).extend(p for p in parameters if isinstance(p, click.Option))
        return {title: options for title, options in merged.items() if options}

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, options in self.sections().items():
            with formatter.section(title):
                formatter.write_dl([record for each in options if (record := each.get_help_record(ctx))], col_max=26)


class Numbers(click.ParamType[np.ndarray]):
    """Finite numbers with commas between, of one of the `lengths` if any are given."""

    name = "numbers"

    def __init__(self, *lengths: int) -> None:
        self.lengths = lengths

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> np.ndarray:
        try:
            numbers = np.array(re.split(r"[,;\s]+", re.sub(r"[][()]", "", value).strip()), dtype=float)
        except ValueError:
            self.fail(f"{value!r} is not numbers with commas between", param, ctx)
        if not np.isfinite(numbers).all() or (self.lengths and len(numbers) not in self.lengths):
            self.fail(
                f"{value!r} must be {max(self.lengths, default='')} finite numbers with commas between", param, ctx
            )
        return numbers


def bundled(*bundles: Bundle, examples: Sequence[str]) -> Callable[[Callable[..., bool | None]], BundledCommand]:
    """Make a function the command that its module is named for. It returns False where a gate fails."""
    return lambda function: BundledCommand(function.__module__.rpartition(".")[2], bundles, function, examples)


def option(declaration: str, explanation: str, **settings: Any) -> click.Option:
    """`declaration` holds the spellings, any other name for Python, and the value in capitals: '-s --score scores COL'.

    An option with neither a value nor a type is a flag.
    """
    words = declaration.split()
    metavar = " ".join(word for word in words if word[0].isupper()) or None
    if metavar is None and "type" not in settings:
        settings["is_flag"] = True
    if settings.get("default") not in (None, False):
        settings["show_default"] = True
    return click.Option(
        [word for word in words if not word[0].isupper()], metavar=metavar, help=explanation, **settings
    )


def was_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) == click.core.ParameterSource.COMMANDLINE
