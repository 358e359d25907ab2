"""For a terminal: a bare number, an aligned table, or a card for each operating point."""

from collections.abc import Iterator, Sequence

from roccli.output import Outcome
from roccli.output.spelling import spell
from roccli.plain import plain
from roccli.table import IDENTITY, Row

MOST_CARDS = 4
_LONE_AUC = ({"score", "n_pos", "n_neg", "auc", "dropped"}, {"average", "auc", "dropped"})
_ALSO_KNOWN_AS = {"tpr": "tpr (sensitivity)", "precision": "precision (PPV)"}


def render(outcome: Outcome) -> Iterator[bytes]:
    table, digits = outcome.table, outcome.digits
    if len(table) == 1 and any(fields.issuperset(table.fields) for fields in _LONE_AUC):
        lines = [spell("auc", next(table.rows())["auc"], digits)]
    elif outcome.command == "threshold" and len(table) <= MOST_CARDS:
        lines = [line for row in table.rows() for line in ("", *_card(row, digits))][1:]
    else:
        fields, numeric = table.fields, table.numeric_fields
        if outcome.command == "threshold":
            fields = [field for field in fields if field in IDENTITY or field in _brief(outcome)]
        cells = [[spell(field, row.get(field), digits) for field in fields] for row in table.rows()]
        lines = _aligned([fields, *cells], [field in numeric for field in fields])
    closing = ["", *map(plain, outcome.sentences)] if outcome.sentences else []
    yield "".join(f"{line}\n" for line in lines + closing).encode()


def _brief(outcome: Outcome) -> set[str]:
    """Many operating points fit a screen only by their main fields, and those that were asked for."""
    asked = {verdict.gate.field for verdict in outcome.verdicts} | {
        "cost",
        "dropped",
        "tpr_ci_low",
        "tpr_ci_high",
        "fpr_ci_low",
        "fpr_ci_high",
    }
    return {"threshold", "tp", "fp", "tn", "fn", "tpr", "fpr"} | asked


def _card(row: Row, digits: int) -> list[str]:
    cells = {field: spell(field, value, digits) for field, value in row.items()}
    heading = [[field, cells.pop(field)] for field in (*IDENTITY, "threshold") if field in cells]
    matrix = [
        ["", "called positive", "called negative"],
        ["truly positive", f"tp {cells.pop('tp')}", f"fn {cells.pop('fn')}"],
        ["truly negative", f"fp {cells.pop('fp')}", f"tn {cells.pop('tn')}"],
    ]
    rates = [
        [
            _ALSO_KNOWN_AS.get(field, field),
            text,
            f"({cells[f'{field}_ci_low']} to {cells[f'{field}_ci_high']})" if f"{field}_ci_low" in cells else "",
        ]
        for field, text in cells.items()
        if "_ci_" not in field
    ]
    return [
        *_aligned(heading, [False, False]),
        "",
        *_aligned(matrix, [False, True, True]),
        "",
        *_aligned(rates, [False, True, False]),
    ]


def _aligned(rows: Sequence[Sequence[str]], to_right: Sequence[bool]) -> list[str]:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def pad(cell: str, width: int, right: bool) -> str:
        padding = " " * (width - _width(cell))
        return padding + cell if right else cell + padding

    return ["  ".join(map(pad, row, widths, to_right)).rstrip() for row in rows]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return wcswidth(text)
