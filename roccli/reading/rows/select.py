"""The one stage that selects a block's rows: it checks weights, labels and missing cells, and counts what it leaves."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from roccli import arrow
from roccli.errors import RoccliError, quoted
from roccli.reading.block import Block, Coded, Words, is_score, take
from roccli.reading.request import Request
from roccli.reading.rows import keys
from roccli.reading.rows.conditions import FITTED, JUDGED, USE
from roccli.reading.rows.labels import LEFT_OUT, MISSING, NEGATIVE, POSITIVE, Label

# Only the first few labels can appear in a message, and finding a label's line takes a pass over the block.
LOCATED_LABELS = 4
SCORES = "scores"

Judge = Callable[[str], tuple[str, int]]  # a label's key, and what it stands for


class Selection(NamedTuple):
    """A row that lacks a value stays, with NaN for its scores, so that one rule drops it and counts it by group.

    The scores are one array under SCORES, so that thousands of them cost no more steps than one.
    """

    parts: list[dict[str, Any]]  # the positives' and the negatives' columns, or all rows' with their class as "label"
    labels: list[Label]
    counts: Counter[str]  # of the block's `rows`: those `left_out` by label, `groupless`, `also_fitted` or with `gaps`
    words: Mapping[str, Words]
    precisions: dict[str, np.dtype]  # as each score was stored, by role, in the order of their lines


def is_key(role: str) -> bool:
    return role.startswith(("group", "cluster"))


def select(block: Block, request: Request, judge: Judge, in_order: bool = False, use: int = JUDGED) -> Selection:
    """`in_order` keeps the rows together, and numbers them as "row". A row of weight 0 is not looked at."""
    unwanted = ("id ", USE, "group") if use == FITTED else ("id ", USE)
    columns = {role: column for role, column in block.columns.items() if not role.startswith(unwanted)}
    labels: Coded = columns["label"]
    judged = {code: judge(text) for code, text in labels.texts.items()}
    counts = Counter(rows=block.rows)

    def labelled(meaning: int) -> np.ndarray | None:
        codes = [code for code, (_, found) in judged.items() if found == meaning]
        return None if not codes else labels.codes == codes[0] if len(codes) == 1 else np.isin(labels.codes, codes)

    kept = block.columns[USE] & use > 0 if USE in block.columns else None
    if "weight" in columns:
        kept = _weighed_rows(block, kept, counted=request.count is not None)
    if "time" in columns:
        is_bad = (columns["time"] < 0) | (columns["time"] == np.inf)
        _refuse(block, "time", _both(is_bad, kept), "a time is finite, and 0 or more", "Correct it.")
    seen = _labels_seen(block, "label", judge, kept)
    if "predicted" in columns:
        seen += _labels_seen(block, "predicted", judge, kept)
        columns = _for_the_positive_class(block, columns, judge, kept)
    if (is_left_out := labelled(LEFT_OUT)) is not None:
        counts["left_out"], kept = int(_both(is_left_out, kept).sum()), _both(~is_left_out, kept)

    scores = {role: columns.pop(role) for role in list(filter(is_score, columns))}
    columns[SCORES] = np.array(list(scores.values()), float).reshape(len(scores), block.rows)
    lacking = {role: labelled(MISSING) if role == "label" else _gaps(role, c) for role, c in columns.items()}
    gaps = {role: found for role, rows in lacking.items() if rows is not None and (found := _both(rows, kept)).any()}
    if gaps and not request.drop_missing:
        row, role = min((int(rows.argmax()), role) for role, rows in gaps.items())
        raise _missing(block, row, role if role != SCORES else list(scores)[np.isnan(columns[SCORES][:, row]).argmax()])
    counts["gaps"] = len(gaps)
    if others := [rows for role, rows in gaps.items() if role != SCORES]:
        is_dropped = np.any(others, axis=0)
        columns |= {role: np.where(is_dropped, np.nan, columns[role]) for role in (SCORES, "time") if role in columns}
    if groupless := [rows for role, rows in gaps.items() if role.startswith("group")]:
        is_groupless = np.any(groupless, axis=0)
        counts["groupless"], kept = int(is_groupless.sum()), _both(~is_groupless, kept)

    if request.fit_on and use == JUDGED:
        is_fitted = block.columns[USE] & FITTED > 0 if USE in block.columns else np.ones(block.rows, bool)
        counts["also_fitted"] = int(_both(is_fitted, kept).sum())

    if in_order or request.numbers_rows:
        columns["row"] = np.arange(block.rows)
    if in_order:
        columns["label"] = labels.numbered(lambda text: max(judge(text)[1], 0))
        parts = [columns if kept is None else _taken(columns, kept)]
    else:
        del columns["label"]
        is_positive = labelled(POSITIVE)
        is_positive = np.zeros(block.rows, bool) if is_positive is None else is_positive
        parts = [_taken(columns, _both(rows, kept)) for rows in (is_positive, ~is_positive)]
    return Selection(parts, seen, counts, block.words, {role: values.dtype for role, values in scores.items()})


def _both(rows: np.ndarray, others: np.ndarray | None) -> np.ndarray:
    return rows if others is None else rows & others


def _taken(columns: dict[str, Any], chosen: np.ndarray) -> dict[str, Any]:
    rows = chosen.nonzero()[0]
    return {role: take(column, rows) for role, column in columns.items()}


def _refuse(block: Block, role: str, bad: np.ndarray, rule: str, remedy: str) -> None:
    if bad.any():
        row = int(bad.argmax())
        spelled = block.spelling(role, row) or repr(block.columns[role].item(row))
        raise RoccliError(f"{rule}, but this is {quoted(spelled)}", remedy, block.place(role, row))


def _weighed_rows(block: Block, kept: np.ndarray | None, counted: bool) -> np.ndarray | None:
    weights = block.columns["weight"]
    bad = (weights < 0) | (weights == np.inf)
    if counted:
        bad |= np.floor(weights) < weights
    rule = "a count is a whole number, 0 or more" if counted else "a weight is finite, and 0 or more"
    remedy = f"Correct it, or {'use --weight for sampling weights' if counted else 'choose another column'}."
    _refuse(block, "weight", _both(bad, kept), rule, remedy)
    present = weights != 0
    return kept if present.all() else _both(present, kept)


def _for_the_positive_class(
    block: Block, columns: dict[str, Any], judge: Judge, kept: np.ndarray | None
) -> dict[str, Any]:
    """Each confidence in the predicted class as that in the positive one. Without a prediction, there is none."""
    meanings = columns.pop("predicted").numbered(lambda text: judge(text)[1])
    for role in filter(is_score, columns):
        confidence = columns[role]
        rule, remedy = "with --predicted, a score is a confidence from 0 to 1", "Leave out --predicted, or rescale it."
        _refuse(block, role, _both((confidence < 0) | (confidence > 1), kept), rule, remedy)
        # Rounding makes 1 - 0.8 the same number as a typed 0.2.
        opposite = np.round(1 - arrow.as_written(confidence, confidence.dtype.type), 15).astype(confidence.dtype)
        columns[role] = np.where(meanings == POSITIVE, confidence, np.where(meanings == NEGATIVE, opposite, np.nan))
    return columns


def _labels_seen(block: Block, role: str, judge: Judge, kept: np.ndarray | None) -> list[Label]:
    labels: Coded = block.columns[role]
    texts = labels.texts if kept is None else labels.take(kept.nonzero()[0]).texts
    codes = [code for code, text in texts.items() if judge(text)[1] != MISSING]
    first_rows = {code: int(_both(labels.codes == code, kept).argmax()) for code in codes[:LOCATED_LABELS]}
    codes.sort(key=lambda code: first_rows.get(code, block.rows))
    places = {code: block.place(role, row) for code, row in first_rows.items()}
    return [
        Label(*judge(texts[code]), texts[code].strip(), places.get(code), first_rows.get(code) == block.rows - 1 > 0)
        for code in codes
    ]


def _gaps(role: str, column: Any) -> np.ndarray | None:
    if is_key(role):
        return keys.is_empty(column)
    return np.logical_or.reduce(np.atleast_2d(lacks)) if np.count_nonzero(lacks := np.isnan(column)) else None


def _missing(block: Block, row: int, role: str) -> RoccliError:
    spelled = (block.spelling(role, row) or "").strip()
    what = "value" if is_score(role) else role.split()[0]
    problem = f"the {what} is missing" + (f" ({quoted(spelled)})" if spelled else "")
    return RoccliError(problem, "Fill it in, or leave such rows out with --drop-missing.", block.place(role, row))
