"""Columns that look right and are not: predicted classes as the truth, and a confidence as the score."""

import numpy as np

from roccli.errors import Place, RoccliError, quoted
from roccli.reading import cells
from roccli.reading.columns import names
from roccli.reading.columns.inference import Input, distinct_labels
from roccli.reading.columns.plan import Plan
from roccli.reading.dataset import Dataset, ScoreColumn

ROUNDING = 0.011  # of two probabilities that are written to two places


def check(plan: Plan, dataset: Dataset) -> None:
    """The head shows whether there is a rival, and all the rows whether the score fits the suspicion."""
    request, main = plan.request, plan.main
    for score in dataset.scores:
        if not request.label and not plan.truth and _separates(dataset, score):
            _refuse_predicted_labels(plan, score)
        is_alone = len(dataset.scores) == 1 and request.predicted is None
        if is_alone and (predicted := _column_of_its_class(plan, dataset, score)):
            problem = f"{quoted(score.name)} looks like the confidence in the class that {quoted(predicted)} names"
            remedy = f"add --predicted {quoted(predicted)} if it is"
            if not request.score:
                remedy = f"{remedy.replace('a', 'A', 1)}. If it scores the positive class, name it with --score."
                raise RoccliError(f"{problem}, since it is never below 0.5", remedy, Place(main.table.file))
            plan.listener.warn(f"{problem}; {remedy}", main.table.file)


def _extremes(values: np.ndarray) -> tuple[float, float]:
    return np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)


def _separates(dataset: Dataset, score: ScoreColumn) -> bool:
    # The first rows settle it for nearly every score, without a pass over the rest.
    for rows in (slice(100), slice(None)):
        (low, high), (other_low, other_high) = (_extremes(part[score.role][rows]) for part in dataset.parts)
        if not (low > other_high or high < other_low):
            return False
    return True


def _refuse_predicted_labels(plan: Plan, score: ScoreColumn) -> None:
    table, label, own = plan.main.table, plan.main.columns["label"], plan.main.columns[score.role]
    if names.usual(label.name) in names.TRUTHS:
        return
    problem = f"the score separates {quoted(label.name)} perfectly, so these may be predicted classes"
    classes, scores = distinct_labels(table, label.position), _numbers(table.head(own.position))
    others = [
        k for k, name in enumerate(table.names) if k not in (label.position, own.position) and not names.is_id(name)
    ]
    for position in others:
        name = quoted(table.names[position])
        if position not in plan.main.taken() and _could_be_truth(distinct_labels(table, position), classes, table):
            remedy = "Name the true labels with --label."
            raise RoccliError(f"{problem}, and {name} holds two labels too", remedy, Place(table.file))
        head = _numbers(table.head(position))
        if len(head) == len(scores) and np.fmax.reduce(np.abs(head + scores - 1), initial=np.nan) < ROUNDING:
            remedy = "Take the true labels from another file with --truth, or confirm these with --label."
            raise RoccliError(f"{problem}, and {name} is the other class's probability", remedy, Place(table.file))


def _could_be_truth(found: set[str], classes: set[str], table: Input) -> bool:
    """The head of a sorted file may show only one of the two."""
    is_pair = any(found == set(pair) for pair in cells.LABEL_PAIRS)
    return found == classes or is_pair or (not table.head_is_everything and bool(found) and len(found | classes) == 2)


def _column_of_its_class(plan: Plan, dataset: Dataset, score: ScoreColumn) -> str | None:
    """A column of predictions that holds both classes, where the score lies in 0.5 to 1 and does not determine it."""
    table, own = plan.main.table, plan.main.columns[score.role].position
    # Beside --truth, a classifier's own `label` is a prediction too.
    usual = names.PREDICTIONS | (names.LABELS - names.TRUTHS)
    for position, name in enumerate(table.names):
        is_candidate = names.usual(name) in usual and position not in plan.main.taken()
        if not is_candidate or len(classes := distinct_labels(table, position)) != 2:
            continue
        ends = [end for part in dataset.parts for end in _extremes(part[score.role]) if np.isfinite(end)]
        scores, labels = _numbers(table.head(own)), np.array([cells.label_key(cell) for cell in table.head(position)])
        if ends and min(ends) >= 0.5 and max(ends) <= 1 and len(scores) == len(labels):
            (low, high), (other_low, other_high) = (_extremes(scores[labels == key]) for key in classes)
            if (low < other_high and other_low < high) or low == high == other_low:
                return name
    return None


def _numbers(head: list[str]) -> np.ndarray:
    def number(cell: str) -> float:
        text = cells.bare(cell).replace(",", ".")
        try:
            return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        except ValueError:
            return np.nan

    return np.array(list(map(number, head)))
