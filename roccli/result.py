"""What every command yields, to the command line and to Python alike."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from roccli.errors import RoccliError, in_python, naming_keywords
from roccli.listener import Listener
from roccli.result_table import Columns, Row, Table

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes

    from roccli.engine.ranking import Ranked
    from roccli.gates import Verdict


class Unchecked(NamedTuple):
    """What a verdict does not cover."""

    groups: int = 0  # how many there are, the skipped ones included
    groups_skipped: int = 0  # left out by --skip-groups-under, or from an average
    rows: int = 0  # how many were selected, the dropped ones included
    rows_dropped: int = 0  # for a missing value, by the score that lost most
    unmatched: int = 0  # ids that only one file holds


class Context(NamedTuple):
    """What a reader who never saw the command needs to know. An empty value does not apply."""

    inputs: Sequence[str] = ()
    label_column: str = ""
    positive: Sequence[str] = ()  # the labels, as they are written
    negative: Sequence[str] = ()
    where: Sequence[str] = ()
    by: Sequence[str] = ()
    cluster: str = ""
    weight: str = ""
    level: float = 0.95
    ci_method: str = ""
    resamples: int = 0
    paired: bool = True
    prevalence: float | None = None
    time: str = ""
    worse_everywhere: bool = False
    points: Sequence[str] = ()  # how thresholds were chosen: "youden", "fpr:0.01", "cost", ...
    fit_on: Sequence[str] = ()
    partial_range: tuple[str, float, float] | None = None  # "fpr" or "tpr", and the two ends
    equations: Sequence[str] = ()  # of each combined score
    next_command: str = ""  # the `explain` command to run, for a comparison that fails
    unchecked: Unchecked = Unchecked()


class Curves(NamedTuple):
    """One ranked score, and the shown rows that measure it."""

    identity: Mapping[str, Any]  # without groups, whose fields are in `rows`
    ranked: "Ranked"
    rows: Columns  # with `group_code`. A group has several rows where there are several operating points.
    averaged: tuple[np.ndarray, np.ndarray] | None = None  # for a mean over groups: their codes and shares
    words: Mapping[float, str] = {}  # the numbers that only stand in for levels or detection limits
    in_numbers: Callable[[str], str] = str  # an operating point, with such a word replaced by its number
    fitted_on: "Ranked | None" = None  # the rows of --fit-on, on which a mark is chosen


class Result:
    """The rows that a command prints, with its verdicts, notes and warnings.

    A field is an attribute, or `result["auc"]`: a plain value where there is one row, and an array where there are
    more. An undefined number is NaN.
    """

    def __init__(
        self,
        command: str,
        every_row: Table,
        listener: Listener,
        context: Context = Context(),  # noqa: B008
        verdicts: Sequence["Verdict"] = (),
        shown: np.ndarray | None = None,
        curves: Callable[[Table], list[Curves]] | None = None,
    ) -> None:
        self.command, self.context, self.verdicts, self.listener = command, context, verdicts, listener
        self.every_row = every_row  # which the gates saw, with the private fields
        self.shown = shown  # the rows that --sort and --limit chose, if they were given
        self.shown_rows = every_row if shown is None else every_row.take(shown)
        self.table = self.shown_rows.public()
        self._curves = curves

    @property
    def fields(self) -> list[str]:
        return self.table.fields

    @property
    def passed(self) -> bool:
        """Whether every gate passed."""
        return all(verdict.passed for verdict in self.verdicts)

    @property
    def notes(self) -> list[str]:
        """What the command would say on stderr, warnings included."""
        return [in_python(text) for text in self.listener.notes] + self.warnings

    @property
    def warnings(self) -> list[str]:
        return [in_python(text) for text in self.listener.warnings]

    def curves(self) -> list[Curves]:
        if self._curves is None:
            raise RoccliError("this result holds its rows, but not the data to draw", "An unpickled one never does.")
        return self._curves(self.shown_rows)

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[Row]:
        """Each row as a dictionary."""
        return self.shown_rows.as_written().rows()

    def __getitem__(self, field: str) -> Any:
        if not any(field in part for part in self.table.parts):
            raise KeyError(field)
        column = (self.shown_rows.as_written() if field == "threshold" else self.table).column(field)
        return column.item() if len(column) == 1 else column

    def __getattr__(self, field: str) -> Any:
        if field.startswith("_"):
            raise AttributeError(field)
        try:
            return self[field]
        except KeyError:
            raise AttributeError(f"there is no field {field!r}; the fields are {', '.join(self.fields)}") from None

    def __float__(self) -> float:
        """The AUC, where there is only one."""
        if len(self) != 1 or "auc" not in self.fields:
            raise TypeError("only a result of one AUC is a number")
        return float(self["auc"])

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the rows, not the data behind them."""
        verdicts = [verdict._replace(table=verdict.table.public()) for verdict in self.verdicts]
        rows = {"every_row": self.every_row.public(), "shown_rows": self.shown_rows.as_written()}
        return vars(self) | rows | {"verdicts": verdicts, "_curves": None}

    def __repr__(self) -> str:
        if len(self) != 1:
            return f"Result({len(self):,} rows of {', '.join(self.fields)})"
        return f"Result({', '.join(f'{field}={self[field]!r}' for field in self.fields)})"

    def to_frame(self) -> "pandas.DataFrame":
        import pandas

        table = self.shown_rows.as_written()
        return pandas.DataFrame({field: table.column(field) for field in self.fields})

    def plot(self, ax: "Axes | Sequence[Axes] | None" = None, **options: Any) -> "Axes":
        """Draw the command's figure, and return the curves' Axes. The keywords are the command's figure options.

        With no `ax`, the figure is a new one that pyplot does not know: save it with `.figure.savefig()`.
        A threshold draws its histograms on the first of two Axes, and leaves them out if given only one.
        """
        from roccli.figures.options import FigureOptions
        from roccli.figures.panels import on_axes

        with naming_keywords():
            return on_axes(self, FigureOptions(**options), ax)
