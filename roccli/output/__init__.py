"""A result table as text, for people and for machines."""

import importlib
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from roccli.gates import Verdict
from roccli.table import Table

# Each format is a module `as_NAME` with a function `render`. An export takes the first extension that fits.
FORMATS = {"text": None, "dvc": ".dvc.json", "json": ".json", "csv": ".csv", "markdown": ".md", "junit": ".xml"}


class Outcome(NamedTuple):
    command: str
    table: Table
    verdicts: Sequence[Verdict] = ()
    sentences: Sequence[str] = ()
    digits: int = 6


def render(format_name: str, outcome: Outcome) -> Iterable[Any]:
    """UTF-8, in pieces that are bytes or buffers."""
    return importlib.import_module(f"roccli.output.as_{format_name}").render(outcome)
