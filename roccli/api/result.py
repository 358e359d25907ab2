"""What the Python API returns."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from roccli.analysis.tracing import Named, Tracing, mark_rule, name_traces
from roccli.engine.measures import Range
from roccli.errors import RoccliError
from roccli.figures.look import Look, parse_size
from roccli.listener import Listener
from roccli.table import Table

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes


class Result:
    """The rows that the matching command prints.

    A field is an attribute, or `result["auc"]`: a plain value where there is one row, and an array where there are
    more. An undefined number is NaN. `notes` holds what the command would say on stderr.
    """

    def __init__(
        self,
        table: Table,
        listener: Listener,
        trace: Callable[[Tracing], list[Named]],
        level: float = 0.95,
        shaded: Range | None = None,
    ) -> None:
        self._table, self._listener, self._trace, self._level, self._shaded = table, listener, trace, level, shaded
        self.notes = listener.notes

    @property
    def fields(self) -> list[str]:
        return self._table.fields

    def __len__(self) -> int:
        return len(self._table)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Each row as a dictionary."""
        return self._table.rows()

    def __getitem__(self, field: str) -> Any:
        if field not in self.fields:
            raise KeyError(field)
        column = self._table.column(field)
        return column.item() if len(column) == 1 else column

    def __getattr__(self, field: str) -> Any:
        if field.startswith("_") or field not in self.fields:
            raise AttributeError(
                field
                if field.startswith("_")
                else f"there is no field {field!r}; the fields are {', '.join(self.fields)}"
            )
        return self[field]

    def __float__(self) -> float:
        """The AUC, where there is only one."""
        if len(self) != 1 or "auc" not in self.fields:
            raise TypeError("only a result of one AUC is a number")
        return float(self["auc"])

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the rows, not the data behind them."""
        return self.__dict__ | {"_trace": None}

    def __repr__(self) -> str:
        if len(self) != 1:
            return f"Result({len(self):,} rows of {', '.join(self.fields)})"
        return f"Result({', '.join(f'{field}={self[field]!r}' for field in self.fields)})"

    def to_frame(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame({field: self._table.column(field) for field in self.fields})

    def plot(
        self,
        ax: "Axes | Sequence[Axes] | None" = None,
        *,
        kind: str = "roc",
        lang: str = "en",
        font: str | Sequence[str] = (),
        font_size: float | None = None,
        title: str | None = None,
        xlabel: str | None = None,
        ylabel: str | None = None,
        legend: str | Sequence[str] = (),
        size: str | tuple[float, float] | None = None,
        percent: bool = False,
        band: bool = False,
        mark: str | float | None = None,
        bins: int | None = None,
    ) -> "Axes":
        """Draw the command's figure, and return the curves' Axes. The keywords are the figure options of the command.

        With no `ax`, the figure is a new one that pyplot does not know: save it with `.figure.savefig()`.
        A threshold draws its histograms on the first of two Axes, and leaves them out if given only one.
        """
        from roccli.figures.curves import Chart
        from roccli.figures.sheet import chart_drawing, compose, draw_on

        if self._trace is None:
            raise RoccliError("an unpickled result holds its rows, but not the data to draw")
        if bins is not None and bins < 1:
            raise RoccliError("there must be at least one bin")
        fonts, legends = ((names,) if isinstance(names, str) else tuple(names) for names in (font, legend))
        look = Look(
            lang,
            fonts,
            font_size,
            title,
            xlabel,
            ylabel,
            legends,
            size=parse_size(size) if isinstance(size, str) else size,
            percent=percent,
        )
        panels = None if ax is None else list(np.ravel(np.array(ax, dtype=object)))
        histograms = "youden" in self.fields and kind == "roc" and (panels is None or len(panels) > 1)
        tracing = Tracing(
            kind,
            look.pixels,
            bins or (40 if histograms else 10),
            self._level if band else None,
            mark_rule(mark),
            histograms,
        )
        drawing = chart_drawing(Chart(name_traces(self._trace(tracing)), kind, self._level, self._shaded))
        if panels is None:
            return compose(drawing, look, self._listener)[0][-1]
        draw_on(panels, drawing, look, self._listener)
        return panels[-1]
