"""The nested JSON of numbers that `dvc metrics` reads. Undefined and infinite values are left out."""

import math
from collections.abc import Iterator
from typing import Any

from roccli.output import Outcome
from roccli.output.as_json import dumps
from roccli.output.spelling import distinct
from roccli.table import IDENTITY, Row


def render(outcome: Outcome) -> Iterator[bytes]:
    rows = list(outcome.table.rows())
    paths = [_path(row) for row in rows]
    tree: dict[str, Any] = {}
    for row, path in zip(rows, distinct(paths), strict=True):
        branch = tree
        for key in path.split("\0"):
            branch = branch.setdefault(key, {})
        branch |= {field: value for field, value in row.items() if not isinstance(value, str) and math.isfinite(value)}
    yield (dumps(tree, indent=2) + "\n").encode()


def _path(row: Row) -> str:
    # A class may be called "macro", so classes and averages each get a branch.
    keys = (
        f"{field}\0{row[field]}" if field in ("class", "average") else row[field].replace("\0", " ")
        for field in IDENTITY
        if field in row
    )
    return "\0".join(keys)
