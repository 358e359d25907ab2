"""Strict JSON, a row to a line: undefined is null, and infinities are strings."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from roccli.output import Outcome
from roccli.output.lines import Spelling, lines

_ACTIVE = "[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]|#(?=#)|(?<=:):"


def render(outcome: Outcome) -> Iterator[Any]:
    yield b'{"results": ['
    fields, is_first = outcome.table.fields, True
    for part in outcome.table.parts:
        template: list[str | np.ndarray] = []
        for field in (field for field in fields if field in part):
            template += [(", " if template else ",\n  {") + dumps(field) + ": ", part[field]]
        for batch in lines(part, [*template, "}"], Spelling(dumps, "null", '"inf"', '"-inf"')):
            yield batch[1:] if is_first else batch
            is_first = False
    gates = [
        {
            "field": verdict.gate.field,
            "kind": verdict.gate.kind,
            "limit": _number(verdict.gate.limit),
            "value": _number(verdict.worst),
            "passed": verdict.passed,
            "rows_checked": verdict.rows_checked,
            "rows_failed": verdict.rows_failed,
        }
        for verdict in outcome.verdicts
    ]
    yield ('\n], "gates": [' + ",".join(f"\n  {dumps(gate)}" for gate in gates) + "\n" * bool(gates) + "]}\n").encode()


def dumps(value: Any, indent: int | None = None) -> str:
    """JSON with readable CJK. What a terminal or CI runner would act on is escaped, and reads back the same."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, indent=indent)
    return re.sub(_ACTIVE, lambda found: f"\\u{ord(found[0]):04x}", text)


def _number(value: float) -> float | str | None:
    return None if math.isnan(value) else value if math.isfinite(value) else repr(value)
