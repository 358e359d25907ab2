"""The work of `project`: reading features, fitting a direction and scoring the rows."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from roccli import arrow
from roccli.analysis.series import require_both_classes
from roccli.engine.projection import Gaussian, fit_gaussian, project
from roccli.errors import RoccliError, plural, quoted
from roccli.reading.block import TEXT, Block, is_score
from roccli.reading.columns import positions_named
from roccli.reading.dataset import conclude_labels
from roccli.reading.labels import NEGATIVE, POSITIVE, Census, judge
from roccli.reading.plan import Plan
from roccli.reading.screening import screen
from roccli.table import Table


class Features(NamedTuple):
    names: list[str]
    frame: Block
    values: np.ndarray  # a line for each feature
    positives: np.ndarray  # the usable rows of each class
    negatives: np.ndarray

    def gaussians(self) -> tuple[Gaussian, Gaussian]:
        weights = self.frame.columns.get("weight")
        require_both_classes([len(self.positives), len(self.negatives)])
        with np.errstate(over="ignore", invalid="ignore"):
            first, second = (
                fit_gaussian(self.values.take(rows, axis=1), None if weights is None else weights[rows])
                for rows in (self.positives, self.negatives)
            )
        return first, second


def read_features(plan: Plan, labelled: bool = True, into: str | None = None) -> Features:
    """The request's scores are the features. With `into`, every column is also kept as text."""
    if labelled:
        plan.add_label()
    if into is not None:
        if positions_named(into, plan.table.names) or len(set(plan.table.names)) < len(plan.table.names):
            raise RoccliError(
                f"with {quoted(into)} added, a column name would be repeated", "Give every column its own name."
            )
        for position in range(len(plan.table.names)):
            plan.add(f"copy {position}", position, TEXT)
    frame = plan.frame()
    roles = [role for role in frame.columns if is_score(role)]
    values = np.array([frame.columns[role] for role in roles])
    refused = np.isinf(values) if labelled or plan.request.drop_missing else ~np.isfinite(values)
    if refused.any():
        row, feature = np.argwhere(refused.T)[0]
        remedy = "Correct it. Missing values can be left out with --drop-missing."
        raise RoccliError(
            f"a feature must be a finite number, not {values[feature, row]}", remedy, frame.place(roles[feature], row)
        )
    if not labelled:
        return Features(plan.score_names, frame, values, np.empty(0, np.intp), np.empty(0, np.intp))

    screened = screen(frame, plan.request, partial(judge, rule=plan.request.rule))
    census = Census(plan.request.rule, plan.label_column)
    census.add(screened.sightings)
    conclude_labels(census, screened.left_out, plan.listener)
    is_complete = ~np.isnan(values).any(axis=0)
    usable = [screened.rows_with(side) for side in (POSITIVE, NEGATIVE)]
    positives, negatives = (rows[is_complete[rows]] for rows in usable)
    dropped = (
        sum(map(len, usable))
        - len(positives)
        - len(negatives)
        + (0 if screened.dropped is None else int(screened.dropped.sum()))
    )
    if dropped:
        plan.listener.note(f"{plan.table.file}: {plural(dropped, 'row')} dropped for a missing value")
    return Features(plan.score_names, frame, values, positives, negatives)


def scored_table(
    features: Features, direction: np.ndarray, into: str | None, header: Sequence[str], weight_name: str
) -> Table:
    """Every row and column with the score added, or else the usable rows as `label,score`."""
    table, columns, scores = Table(), features.frame.columns, project(features.values, direction)
    if into is not None:
        copies = {name: arrow.as_objects(columns[f"copy {position}"]) for position, name in enumerate(header)}
        table.add({**copies, into: scores})
        return table
    labels = np.full(len(scores), -1, np.int8)
    labels[features.positives], labels[features.negatives] = 1, 0
    rows = labels >= 0 if len(features.positives) + len(features.negatives) < len(labels) else slice(None)
    weights = {weight_name: columns["weight"][rows]} if "weight" in columns else {}
    table.add({"label": labels[rows], "score": scores[rows], **weights})
    return table
