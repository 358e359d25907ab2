"""Reading several classes, and matching each to its score column by name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from roccli.errors import Place, RoccliError, listed, plural
from roccli.listener import Listener
from roccli.reading import cells
from roccli.reading.block import MAYBE_NUMBER, NUMBER, Block, is_score, score_role
from roccli.reading.columns import numeric_columns
from roccli.reading.labels import MISSING, POSITIVE
from roccli.reading.plan import Plan
from roccli.reading.request import Request
from roccli.reading.screening import screen
from roccli.table import natural_order


class ClassTable(NamedTuple):
    names: list[str]  # in natural order; some may have no rows
    labels: np.ndarray  # each row's position in `names`
    scores: list[np.ndarray]
    weights: np.ndarray | None
    dropped: int | None


def read_classes(plan: Plan, named: Mapping[str, str]) -> ClassTable:
    """`named` gives classes their columns outright. Columns in the request narrow the search for the others."""
    outright = {name: score_role(len(plan.request.scores) + index) for index, name in enumerate(named)}
    for name, role in outright.items():
        plan.add(role, named[name], NUMBER)
    plan.add_label(any_number_of_classes=True)
    if not plan.request.scores and plan.table.headed:
        # A sorted file's head does not show every label, so every column that might be a class is read.
        for index, position in enumerate(numeric_columns(plan.table, plan.taken())):
            plan.add(score_role(len(named) + index), position, MAYBE_NUMBER)
    candidates = {role: c.name for role, c in plan.columns.items() if is_score(role) and role not in outright.values()}
    return classes_of(plan.frame(), candidates, outright, plan.request, plan.label_column, plan.listener)


def classes_of(
    frame: Block,
    candidates: dict[str, str],
    outright: dict[str, str],
    request: Request,
    column: Place,
    listener: Listener,
) -> ClassTable:
    """`candidates` holds column names by role, and `outright` holds roles by class."""
    named = {cells.label_key(name) for name in outright}

    def judge(text: str) -> tuple[str, int]:
        key = cells.label_key(text)
        return key, MISSING if cells.is_missing(text) and key not in named else POSITIVE

    def only(roles: Iterable[str]) -> Block:
        return frame._replace(columns={k: v for k, v in frame.columns.items() if not is_score(k) or k in roles})

    texts = [sighting.text for sighting in screen(only([]), request, judge).sightings]
    classes = outright | _match([text for text in texts if cells.label_key(text) not in named], candidates, column)
    occurring = set(map(_comparable, texts))
    used = [role for name, role in classes.items() if _comparable(name) in occurring]
    for role in used:
        if isinstance(frame.columns[role], RoccliError):
            raise frame.columns[role]
    if ignored := [name for role, name in candidates.items() if role not in classes.values()]:
        listener.note(f"these columns match no class, and are ignored: {listed(ignored)}")

    names = [list(classes)[position] for position in natural_order(list(classes))]
    scores = [frame.columns[classes[name]] if classes[name] in used else np.zeros(frame.rows) for name in names]
    screened = screen(only(used), request, judge)
    coded, weights = frame.columns["label"], frame.columns.get("weight")
    index_of = {cells.label_key(name): index for index, name in enumerate(names)} | {
        name: i for i, name in enumerate(names)
    }
    labels = coded.numbered(lambda text: index_of.get(cells.bare(text), index_of.get(cells.label_key(text), 0)))
    dropped = 0 if screened.dropped is None else int(screened.dropped.sum())
    if screened.usable is not None or screened.has_gaps:
        usable = screened.rows_with(POSITIVE)
        rows = usable[~np.any([np.isnan(frame.columns[role][usable]) for role in used], axis=0)]
        dropped += len(usable) - len(rows)
        labels, scores, weights = (
            labels[rows],
            [values[rows] for values in scores],
            None if weights is None else weights[rows],
        )
    if dropped:
        listener.note(f"dropped {plural(dropped, 'row')} with a missing value")
    return ClassTable(names, labels, scores, weights, dropped if request.drop_missing else None)


def _match(labels: list[str], candidates: dict[str, str], column: Place) -> dict[str, str]:
    """Roles by class. All the columns of one model differ only in the class: `cat`, `prob_cat` or `cat_score`."""
    if not labels:
        return {}
    spelled = {
        _comparable(label): cells.label_key(label) if cells.looks_numeric(label) else cells.bare(label)
        for label in labels[::-1]
    }
    families: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for role, header in candidates.items():
        starts = [found.end() for found in re.finditer(r"^|[\W_]|(?<=[^\W\d_])(?=[0-9])", header)]
        stops = [found.start() for found in re.finditer(r"[\W_]|$", header)]
        for start, stop in {(start, stop) for start in starts for stop in stops if start < stop}:
            families[header[:start].casefold(), header[stop:].casefold()].append((header[start:stop], role))
    matched = {
        affix: spelled.keys() & {_comparable(middle) for middle, _ in found} for affix, found in families.items()
    }
    most = max(map(len, matched.values()), default=0)
    best = sorted(
        (affix for affix in matched if len(matched[affix]) == most), key=lambda affix: (len("".join(affix)), affix)
    )
    remedy = "Name each class's column with --class NAME=COLUMN."
    if most < len(spelled):
        lacking = [label for key, label in spelled.items() if not best or key not in matched[best[0]]]
        problem = f"there is no score column for the class {listed(lacking[::-1])}"
        raise RoccliError(problem, f"{remedy} The numeric columns are {listed(candidates.values()) or 'none'}.", column)
    if len(best) > 1:
        problem = f"several sets of columns match the classes: {listed('*'.join(affix) for affix in best)}"
        raise RoccliError(problem, f"Choose one set with --score. {remedy}", Place(column.file))

    classes: dict[str, str] = {}
    members = families[best[0]]
    for middle, role in members:
        key = _comparable(middle)
        # Columns that differ only in case, such as a and A, are two classes.
        has_twin = sum(_comparable(other) == key for other, _ in members) > 1
        name = middle if has_twin else spelled.get(key, middle if any(best[0]) else None)
        if name in classes:
            raise RoccliError(f"the name {listed([candidates[role]])} is repeated", remedy, Place(column.file))
        if name is not None:
            classes[name] = role
    return classes


def _comparable(name: str) -> str:
    return cells.label_key(name).replace(" ", "_")
