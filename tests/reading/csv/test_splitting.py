"""The quick ways of finding rows and cells agree with the plain ones."""

import csv
import io
import random

import numpy as np
import pytest

from roccli.errors import Place, RoccliError
from roccli.reading.block import LABEL, NUMBER, TEXT, Column, score_role
from roccli.reading.csv import chunks, grid, splitting
from roccli.reading.csv.delimited import TextReader
from roccli.reading.csv.grid import Grid
from roccli.reading.csv.layout import Layout
from roccli.reading.csv.multiline import RowSpans
from roccli.reading.csv.splitting import Splitter
from roccli.reading.dialect import Dialect
from roccli.reading.scan import Scan


@pytest.mark.parametrize("wide", [1, 16])
@pytest.mark.parametrize(("delimiter", "mark"), [(",", "."), (";", ","), (" ", "."), ("\t", ",")])
def test_a_grid_gives_what_arrow_does_or_leaves_the_text_to_it(delimiter, mark, wide, monkeypatch):
    monkeypatch.setattr(splitting, "FEW_COLUMNS", 0)
    monkeypatch.setattr(grid, "WIDE", wide)
    rng, served = random.Random(0), 0
    usual = ["1", "-25", f"0{mark}5", f'"{mark}25"', "1e3", "", "NA", '""', '"NA"', f"5{mark}", "+1", "gone"]
    odd = ["1.5", "1,5", '"', '"a"b', 'a"b"', f'"1{delimiter}2"', '"a\n"', "\r", "\n", delimiter, "inf", "x", "é"]
    for _ in range(400):
        width, line_end = rng.randint(1, 4), rng.choice(["\n", "\r\n"])
        rows = [rng.choices(usual + odd, [20] * len(usual) + [1] * len(odd), k=width) for _ in range(rng.randint(1, 4))]
        text = "".join(delimiter.join(row) + line_end for row in rows).encode()
        kinds = [*rng.choices("nt-", k=width - 1), rng.choice("nt")]
        floats, others = ([cell for cell, kind in enumerate(kinds) if kind == wanted] for wanted in "nt")
        split = Splitter(Layout(delimiter, ["x"] * width, 0), floats, others, mark, ["gone"])
        found, expected = split.every_line(text, b'"' in text), split._read(text, floats, skips_empty_lines=False)
        served += Grid.of(text, delimiter, width, [0], b'"' in text) is not None
        assert (found is None) == (expected is None), text
        if found is not None:
            assert found[1:4] == expected[1:4], text
            np.testing.assert_equal(found.numbers, expected.numbers)
    assert 250 < served < 390


def test_rows_start_where_the_csv_module_starts_them():
    rng = random.Random(0)
    for pieces in [['"', '""', ",", "\n", "a", "\r\n"], [',"a\n""",', '\n"",', "b,", ',"\n"\n']] * 200:
        text = "".join(rng.choices(pieces, k=rng.randrange(60))) + "\n"
        reader = csv.reader(io.StringIO(text + "end\n", newline=""))
        lasts = [reader.line_num - 1 for _ in reader]
        spans = RowSpans(text.encode(), ",")
        assert spans.lasts.tolist() == lasts[:-1]
        assert spans.quoted.is_open == (len(text.splitlines()) - 1 not in lasts)


@pytest.mark.parametrize(("delimiter", "line_end", "quote"), [(",", "\n", ""), (";", "\r\n", '"'), ("\t", "\r", "")])
@pytest.mark.parametrize("cell", ["7", "", "NA", "na", "[7]", '"7"', "x", "7{delimiter}7", '"7{delimiter}x"', "1e999"])
def test_a_wide_table_is_read_alike_with_and_without_a_grid(monkeypatch, delimiter, line_end, quote, cell):
    rng = random.Random(0)
    rows = [
        [f"{quote}p{row}{quote}", *(str(rng.randrange(99) / 8) for _ in range(40)), "10"[row % 2]] for row in range(50)
    ]
    rows[45][9] = cell.format(delimiter=delimiter)
    names = ["id", *(f"g{k}" for k in range(40)), "label"]
    text = "".join(delimiter.join(row) + line_end for row in [names, *rows]).encode()
    columns = {score_role(k): Column(k, names[k], NUMBER) for k in range(2, 41)}
    columns |= {"id": Column(0, "id", TEXT), "label": Column(41, "label", LABEL)}

    def read():
        reader = TextReader(Place("f"), chunks.from_file(io.BytesIO(text), 0, len(text), "f"), Dialect(), [])
        try:
            ((found, _, _),) = Scan([reader.stream(columns)], lambda block: block.columns)
        except RoccliError as error:
            return str(error)
        return (
            found.pop("id").to_pylist(),
            found.pop("label").codes.tolist(),
            {k: v.tobytes() for k, v in found.items()},
        )

    with monkeypatch.context() as patch:
        patch.setattr(Grid, "of", lambda *_: None)
        expected = read()
    if cell in ("7", "", "NA", '"7"') and line_end != "\r":
        monkeypatch.delattr(Splitter, "_read")  # so that only the grid can work
    assert read() == expected
