"""The ROC curve as steps, and sums over them.

Each distinct positive score is one step, from (fp0, tp0) to (fp1, tp1). It is vertical unless negatives share
the score. The curve is flat between steps, so they determine every area and every best threshold.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from roccli.engine.ordering import run_edges
from roccli.engine.ranking import Groups, Side, Totals, Window, groups_of

Partial = tuple[Groups, Any]
_NEUTRAL: dict[np.ufunc, float] = {np.add: 0, np.maximum: -np.inf, np.minimum: np.inf}


class Crossing(NamedTuple):
    """Where each distinct key of one class falls, as row numbers."""

    keys: np.ndarray
    edges: np.ndarray  # own rows edges[i]:edges[i + 1] hold keys[i]
    before: np.ndarray  # other rows before[i]:through[i] tie with it
    through: np.ndarray  # the very same array as `before` where nothing ties
    groups: Groups


class Steps(NamedTuple):
    """Masses before (0) and through (1) each step, out of m positive and n negative."""

    tp0: np.ndarray
    tp1: np.ndarray
    fp0: np.ndarray
    fp1: np.ndarray
    m: Any
    n: Any
    groups: Groups = 0
    fp_worth: Any = None  # with sampling weights: a unit of negative mass, in units of positive mass

    def precision(self) -> np.ndarray:
        called = self.tp1 + (self.fp1 if self.fp_worth is None else self.fp1 * self.fp_worth)
        return self.tp1 / called


def cross(window: Window) -> Crossing:
    if window.crossing is not None:
        return window.crossing
    keys, others = window.own.keys[window.own_rows], window.other.keys[window.other_rows]
    edges = run_edges(keys)
    if len(edges) <= len(keys):
        keys = keys.take(edges[:-1])
    edges += window.own_rows.start
    before = through = others.searchsorted(keys)
    if len(others):
        tied = (others.take(before, mode="clip") == keys).nonzero()[0]
        if len(tied):
            through = before.copy()
            through[tied] = others.searchsorted(keys[tied], "right")
            through += window.other_rows.start
    before += window.other_rows.start
    return Crossing(keys, edges, before, through, groups_of(keys))


def steps_in(window: Window, crossing: Crossing | None = None) -> Steps:
    own, other = window.own, window.other
    _, edges, before, through, groups = crossing or cross(window)
    fp0 = other.mass_before(before, groups)
    fp1 = fp0 if through is before else other.mass_before(through, groups)
    running, base = edges if own.running is None else own.running.take(edges), own.base.take(groups)
    m, n = own.total.take(groups), other.total.take(groups)
    return Steps(running[:-1] - base, running[1:] - base, fp0, fp1, m, n, groups, worth(other, own, groups))


def worth(side: Side | Totals, reference: Side | Totals, groups: Groups) -> Any:
    """One unit of `side`'s mass in units of `reference`'s, or None where both are plain cases."""
    return None if side.unit is None or reference.unit is None else side.unit.take(groups) / reference.unit.take(groups)


def fold(combine: np.ufunc, terms: np.ndarray, groups: Groups) -> Partial:
    """Reduce one window's terms to a value for each group in it."""
    starts = run_edges(groups)[:-1] if isinstance(groups, np.ndarray) else np.zeros(min(len(terms), 1), np.intp)
    return groups[starts] if isinstance(groups, np.ndarray) else starts, combine.reduceat(terms, starts)


@np.errstate(invalid="ignore")  # a group with one class has undefined terms
def merge(combine: np.ufunc, partials: Iterable[Partial], group_count: int, dtype: Any = float) -> np.ndarray:
    """Reduce the windows' values to one for each group."""
    merged = np.full(group_count, _NEUTRAL[combine], dtype)
    groups, values = zip(*partials, strict=True)
    combine.at(merged, np.concatenate(groups), np.concatenate(values).astype(dtype, copy=False))
    return merged
