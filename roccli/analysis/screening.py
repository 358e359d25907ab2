"""Thousands of scores of the same rows, measured at once as if each were a group."""

from collections.abc import Iterator, Sequence

import numpy as np

from roccli.analysis.options import Measures
from roccli.analysis.scores import RankedScore, rank_rows, require_both_classes
from roccli.engine.measures import auc
from roccli.engine.metrics import needs_size
from roccli.errors import Place
from roccli.reading.dataset import Dataset, Rows, ScoreColumn
from roccli.reading.rows.groups import Groups
from roccli.threads import ahead, spans

FEWEST_SCORES = 64
BATCH_CELLS = 1 << 17
_STACKED = ScoreColumn("score", "", "")


class ScoresAsGroups(Groups):
    def __init__(self, scores: Sequence[ScoreColumn]) -> None:
        self.scores, self.count = scores, len(scores)

    def in_order(self, codes: np.ndarray) -> np.ndarray:
        return codes

    def fields(self, codes: np.ndarray) -> dict[str, np.ndarray]:
        return {"score": np.array([self.scores[code].name for code in codes.tolist()], object)}


def can_stack(dataset: Dataset, options: Measures) -> bool:
    """It pays where the scores are many and short, and is right for what only their order decides."""
    if len(dataset.scores) < FEWEST_SCORES or dataset.groups or dataset.rank or dataset.rankings is not None:
        return False
    is_short = 2 * sum(len(part[dataset.scores[0].role]) for part in dataset.parts) <= BATCH_CELLS
    by_order = all(name == "pauc" or ("@" not in name and not needs_size(name)) for name in options.metric_names)
    return is_short and by_order and not (options.resamples_rows or options.combine or options.horizon)


def stacks(dataset: Dataset, keep_order: bool) -> Iterator[RankedScore]:
    """The dataset's scores, in batches that fit the CPU's cache. Those that are to be turned come out turned."""

    def ranked(batch: slice) -> RankedScore:
        scores = dataset.scores[batch]
        if any(score.turns for score in scores):
            aucs = _ranked(dataset, scores, False).auc.tolist()
            scores = [s._replace(lower=area < 0.5) if s.turns else s for s, area in zip(scores, aucs, strict=True)]
        return _ranked(dataset, scores, keep_order)

    rows = sum(len(part[dataset.scores[0].role]) for part in dataset.parts)
    return (stack() for _, stack in ahead(ranked, spans(len(dataset.scores), BATCH_CELLS // rows)))


def _ranked(dataset: Dataset, scores: Sequence[ScoreColumn], keep_order: bool) -> RankedScore:
    signs = np.array([[-1.0 if score.lower else 1.0] for score in scores])

    def stacked(part: Rows) -> Rows:
        values = np.array([part[score.role] for score in scores]) * signs
        others: Rows = {role: np.tile(part[role], len(scores)) for role in ("weight", "cluster") if role in part}
        groups = np.arange(len(scores), dtype=np.int32).repeat(values.shape[1])
        return {"score": values.ravel(), "group": groups, **others}

    dropped = None if dataset.dropped is None else np.zeros(len(scores) + 1, np.int64)
    groups, every = ScoresAsGroups(scores), np.arange(len(scores))
    stack = dataset._replace(parts=list(map(stacked, dataset.parts)), groups=groups, dropped=dropped)
    stack = stack.complete([_STACKED])
    ranked = rank_rows(stack, _STACKED, keep_order)
    for code in np.flatnonzero(~ranked.defined).tolist():
        require_both_classes(
            [side.cases[code] for side in ranked.sides], Place(scores[code].file, column=scores[code].name)
        )
    return RankedScore(stack.identity, _STACKED, ranked, auc(ranked), groups, every, stack.dropped, stack.unmatched)
