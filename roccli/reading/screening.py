"""The checks on a block's rows: weights, missing cells and labels."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from roccli.errors import RoccliError, quoted
from roccli.reading import keys
from roccli.reading.block import Block, Coded, is_score
from roccli.reading.labels import LEFT_OUT, MISSING, Sighting
from roccli.reading.request import Request

# Only the first few labels can appear in a message, and finding a label's line takes a pass over the block.
LOCATED_LABELS = 4
KEY_ROLES = ("group", "cluster")


class Screened(NamedTuple):
    block: Block
    role_of: dict[int, int]  # by label code
    sightings: list[Sighting]
    usable: np.ndarray | None  # which rows count; None for all of them
    dropped: np.ndarray | None  # which rows were dropped for a missing cell other than a score
    left_out: int  # how many rows --negative left out
    has_gaps: bool  # whether a usable row lacks a score

    def rows_with(self, role: int) -> np.ndarray:
        found = _has_role(self.block.columns["label"], self.role_of, role)
        return (found if self.usable is None else found & self.usable).nonzero()[0]


def screen(block: Block, request: Request, judge: Callable[[str], tuple[str, int]]) -> Screened:
    """Raise for a bad weight, and for a missing cell unless those are dropped. A row of weight 0 is not looked at."""
    columns = {role: keys.tidied(c) if role in KEY_ROLES else c for role, c in block.columns.items()}
    block = block._replace(columns=columns)
    labels: Coded = columns["label"]
    judged = {code: judge(text) for code, text in labels.texts.items()}
    role_of = {code: role for code, (_, role) in judged.items()}

    present = _weighed_rows(block, counted=request.counts is not None) if "weight" in columns else None
    sightings = _sightings(block, judged, present)
    left_out = 0
    if LEFT_OUT in role_of.values():
        is_left_out = _both(_has_role(labels, role_of, LEFT_OUT), present)
        left_out, present = int(np.count_nonzero(is_left_out)), _both(~is_left_out, present)

    dropped, has_gaps, first_gap = None, False, (block.rows, "")
    for role, column in columns.items():
        gaps = _gaps(role, column, role_of)
        if gaps is not None and (gaps := _both(gaps, present)).any():
            first_gap = min(first_gap, (int(gaps.argmax()), role))
            if is_score(role):
                has_gaps = True
            else:
                dropped = gaps if dropped is None else dropped | gaps
    if first_gap[1] and not request.drop_missing:
        raise _missing(block, *first_gap)
    return Screened(
        block, role_of, sightings, present if dropped is None else _both(~dropped, present), dropped, left_out, has_gaps
    )


def _both(rows: np.ndarray, others: np.ndarray | None) -> np.ndarray:
    return rows if others is None else rows & others


def _has_role(labels: Coded, role_of: dict[int, int], role: int) -> np.ndarray:
    codes = [code for code, found in role_of.items() if found == role]
    return labels.codes == codes[0] if len(codes) == 1 else np.isin(labels.codes, codes)


def _weighed_rows(block: Block, counted: bool) -> np.ndarray | None:
    weights = block.columns["weight"]
    bad = (weights < 0) | (weights == np.inf)
    if counted:
        bad |= np.floor(weights) < weights
    if bad.any():
        row = int(bad.argmax())
        spelled = block.spelling("weight", row) or repr(weights.item(row))
        if counted:
            problem, remedy = (
                "a count is a whole number, 0 or more",
                "Correct it, or use --weight for sampling weights.",
            )
        else:
            problem, remedy = "a weight is finite, and 0 or more", "Correct it, or choose another column."
        raise RoccliError(f"{problem}, but this is {quoted(spelled)}", remedy, block.place("weight", row))
    present = weights != 0
    return None if present.all() else present


def _sightings(block: Block, judged: dict[int, tuple[str, int]], present: np.ndarray | None) -> list[Sighting]:
    labels: Coded = block.columns["label"]
    codes = list(labels.texts if present is None else labels.take(present.nonzero()[0]).texts)
    codes = [code for code in codes if judged[code][1] != MISSING]
    first_rows = {code: int(_both(labels.codes == code, present).argmax()) for code in codes[:LOCATED_LABELS]}
    codes.sort(key=lambda code: first_rows.get(code, block.rows))
    return [
        Sighting(
            judged[code][0],
            labels.texts[code].strip(),
            judged[code][1],
            block.place("label", first_rows[code]) if code in first_rows else None,
        )
        for code in codes
    ]


def _gaps(role: str, column: Any, role_of: dict[int, int]) -> np.ndarray | None:
    if role == "label":
        return _has_role(column, role_of, MISSING) if MISSING in role_of.values() else None
    if role in KEY_ROLES:
        return keys.is_empty(column)
    return np.isnan(column) if role == "weight" or is_score(role) else None


def _missing(block: Block, row: int, role: str) -> RoccliError:
    spelled = (block.spelling(role, row) or "").strip()
    problem = f"the {'value' if is_score(role) else role} is missing" + (f" ({quoted(spelled)})" if spelled else "")
    return RoccliError(problem, "Fill it in, or leave such rows out with --drop-missing.", block.place(role, row))
