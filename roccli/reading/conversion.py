"""Columns of text, from any kind of input, to the labels, numbers and keys that a block holds."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from roccli import arrow
from roccli.errors import Place, RoccliError
from roccli.reading import cells, scales
from roccli.reading.block import LABEL, MAYBE_NUMBER, NUMBER, TEXT, ColumnsByRole, Words, code_texts, is_score
from roccli.reading.csv.notation import Notation, notations_of
from roccli.reading.dialect import Dialect

if TYPE_CHECKING:
    from roccli.reading.csv.lists import Lists


class Converter:
    """`head` gives a column's first cells. They settle how it is written, so that all its blocks are read alike."""

    def __init__(
        self, columns: ColumnsByRole, head: Callable[[int], list[str]], dialect: Dialect, delimiter: str = ","
    ) -> None:
        self.columns, self.missing = columns, dialect.missing
        heads = {
            role: cells.blanked(head(column.position), self.missing)
            for role, column in columns.items()
            if column.kind in (NUMBER, MAYBE_NUMBER) and column.element is None
        }
        self.levels = scales.levels_of({role: heads[role] for role in heads if is_score(role)}, dialect.ordered_words)
        numbers = {role: heads[role] for role in heads if role not in self.levels}
        self.notations = notations_of(numbers, dialect.decimal_comma, delimiter)

    def __call__(
        self, role: str, texts: pa.Array, place: Callable[[int], Place], split: dict[int, "Lists"] | None = None
    ) -> tuple[Any, Words]:
        """A role's column and its words, from strings with no nulls.

        Calls for one block may share a dictionary `split`, so that a column of lists is split only once.
        """
        column = self.columns[role]
        try:
            if column.element is not None:
                from roccli.reading.csv.lists import Lists

                split = {} if split is None else split
                if column.position not in split:
                    split[column.position] = Lists(self._blanked(texts))
                texts = split[column.position].element(column.element, place)
            if column.kind == LABEL:
                coded = code_texts(texts, place)
                blanked = cells.blanked(list(coded.texts.values()), self.missing)
                return coded._replace(texts=dict(zip(coded.texts, blanked, strict=True))), {}
            if column.kind == TEXT:
                return self._blanked(texts), {}
            if role in self.levels:
                return scales.rank_levels(self._blanked(texts), self.levels[role], place)
            return self._numbers(role, self._blanked(texts), place)
        except RoccliError as error:
            if column.kind != MAYBE_NUMBER:
                raise
            return error, {}

    def _numbers(self, role: str, texts: pa.Array, place: Callable[[int], Place]) -> tuple[np.ndarray, Words]:
        from roccli.reading.csv.numbers import parse_numbers

        notation = self.notations.get(role, Notation("."))  # the items of a list have decimal points
        values, words = parse_numbers(texts, notation, place, is_score(role))
        return values if notation.percent else without_missing(values, self.missing), words

    def _blanked(self, texts: pa.Array) -> pa.Array:
        """With Excel's error values, and the cells that --missing names, made empty."""
        if not self.missing and b"#" not in arrow.text_bytes(texts).tobytes():
            return texts
        import pyarrow.compute as pc

        def folded(column: pa.Array) -> pa.Array:
            return pc.utf8_lower(pc.utf8_trim(column, cells.PADDING))

        is_missing = pc.is_in(folded(texts), folded(arrow.from_texts([*self.missing, *cells.EXCEL_ERRORS])))
        return pc.if_else(is_missing, arrow.from_texts([""])[0], texts)


def without_missing(values: np.ndarray, missing: Sequence[str]) -> np.ndarray:
    """--missing -999 also means -999.0."""
    for text in missing:
        with suppress(ValueError), np.errstate(over="ignore"):
            values = np.where(values == float(text), np.nan, values)
    return values
