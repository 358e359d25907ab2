"""Reading several classes, and matching each to its score column by name."""

import re
from collections import Counter, defaultdict

import numpy as np

from roccli.errors import Place, RoccliError, listed
from roccli.reading import cells
from roccli.reading.block import MAYBE_NUMBER, NUMBER, Block, Coded, is_score, score_role, total_row
from roccli.reading.columns.inference import numeric_columns
from roccli.reading.columns.plan import Plan
from roccli.reading.columns.targets import Target, add_label_and_scores, with_directions
from roccli.reading.dataset import Dataset
from roccli.reading.rows.collect import Collector, datasets_of
from roccli.reading.rows.labels import MISSING
from roccli.reading.rows.select import select
from roccli.result_table import natural_order


def read_classes(plan: Plan) -> Dataset:
    """Each class gets its score, in order, though it may have no rows. --score narrows the search for them."""
    request, main = plan.request, plan.main
    if request.positive or request.negative:
        raise RoccliError(
            "each class is positive in turn", "--positive and --negative are for several --label columns."
        )
    named = {name: main.add(f"score of {name}", spec, NUMBER) for name, spec in request.named_classes().items()}
    candidates = _add_candidates(plan)
    frame, named_keys = plan.frame(), set(map(cells.label_key, named))
    copies = [
        role for role in candidates if not request.score and _is_one_hot(frame.columns[role], frame.columns["label"])
    ]
    if copies:
        text = "these columns only repeat the label, and are no scores unless --score names them"
        plan.listener.warn(f"{text}: {listed(map(candidates.pop, copies))}", main.table.file)
    numbers: dict[str, int] = {}

    def judge(text: str) -> tuple[str, int]:
        key = cells.label_key(text)
        is_missing = cells.is_missing(text) and key not in named_keys
        return key, MISSING if is_missing else numbers.get(cells.bare(text), numbers.get(key, 0))

    def only(roles: set[str]) -> Block:
        return frame._replace(columns={k: v for k, v in frame.columns.items() if not is_score(k) or k in roles})

    seen, column = select(only(set()), request, judge, in_order=True).labels, plan.label_column()
    try:
        roles = named | _match([label.text for label in seen if label.key not in named_keys], candidates, column)
    except RoccliError as error:
        totals = (total_row(each.text, each.place or column) for each in seen if cells.is_total(each.text))
        raise next(totals, error) from None
    matched = set(roles.values())
    if ignored := [name for role, name in candidates.items() if role not in matched]:
        plan.listener.note(f"these columns match no class, and are ignored: {listed(ignored)}", main.table.file)
    names = list(roles)
    names = [names[position] for position in natural_order(names)]
    numbers |= {cells.label_key(name): k for k, name in enumerate(names)} | {name: k for k, name in enumerate(names)}
    occurring = {_comparable(label.text) for label in seen}
    used = {roles[name] for name in names if _comparable(name) in occurring}
    for role in used:
        if isinstance(frame.columns[role], RoccliError):
            raise frame.columns[role]

    scores = with_directions([(main.score(roles[name]), 0) for name in names], request)
    collector = Collector(request, column, Target("label", scores))
    collector.add(select(only(used), request, judge, in_order=True))
    (dataset,) = datasets_of([collector], plan.groups, plan.listener)
    complete = dataset.complete([score for score in dataset.scores if score.role in used])
    return plan.described(complete._replace(classes={name: [name] for name in names}, scores=dataset.scores))


def _add_candidates(plan: Plan) -> dict[str, str]:
    """The names of the columns that may score a class, by role. A list's elements are classes 0, 1, 2 and so on."""
    from roccli.reading.csv import lists

    request, main, table = plan.request, plan.main, plan.main.table
    if request.score:
        roles = [found.role for found in add_label_and_scores(plan, request.score)]
        column = main.columns[roles[0]]
        length = max(map(lists.length, table.head(column.position)[:20]), default=0)
        if len(roles) > 1 or column.element is not None or length < 2:
            return {role: main.name_of(role) for role in roles}
        main.columns |= {score_role(k): column._replace(element=k) for k in range(length)}
        return {score_role(k): str(k) for k in range(length)}
    plan.add_label()
    # A sorted file's head does not show every label, so every column that might be a class is read.
    positions = numeric_columns(table, main.taken()) if table.headed else []
    return {
        main.add(score_role(k), position, MAYBE_NUMBER): table.names[position] for k, position in enumerate(positions)
    }


def _is_one_hot(values: np.ndarray | RoccliError, labels: Coded) -> bool:
    """Whether a column only repeats the label: 1 for one class, and 0 for the others."""
    if isinstance(values, RoccliError) or values[0] not in (0, 1) or not (is_one := values == 1).any():
        return False
    key = cells.label_key(labels.texts[int(labels.codes[is_one.argmax()])])
    return np.array_equal(values, labels.numbered(lambda text: cells.label_key(text) == key))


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
    spellings = Counter(_comparable(middle) for middle, _ in members)
    for middle, role in members:
        key = _comparable(middle)
        # Columns that differ only in case, such as a and A, are two classes.
        name = middle if spellings[key] > 1 else spelled.get(key, middle if any(best[0]) else None)
        if name in classes:
            raise RoccliError(f"the name {listed([candidates[role]])} is repeated", remedy, Place(column.file))
        if name is not None:
            classes[name] = role
    return classes


def _comparable(name: str) -> str:
    return cells.label_key(name).replace(" ", "_")
