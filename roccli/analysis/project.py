"""`project`: features to one score, along a direction that is given or fitted."""

from typing import Any, NamedTuple

import numpy as np

from roccli import arrow
from roccli.analysis.combine import remark_on
from roccli.analysis.scores import require_both_classes
from roccli.engine.logistic import Regression, probabilities
from roccli.engine.projection import METHODS, Gaussian, fit_direction, fit_gaussian, project, unit_vector
from roccli.errors import RoccliError, plural, quoted
from roccli.options import numbers_in, option
from roccli.reading.block import TEXT, Block
from roccli.reading.columns.plan import Plan
from roccli.reading.columns.targets import Target, add_label_and_scores, add_scores
from roccli.reading.dataset import Rows
from roccli.reading.request import Request
from roccli.reading.rows.collect import Collector, datasets_of
from roccli.reading.rows.conditions import USE
from roccli.reading.rows.labels import NEGATIVE, POSITIVE, judge
from roccli.reading.rows.select import select


class Options(Request, without=("score", "direction", "lower", "predicted", "cases", "controls", "by")):
    section = "Projection"

    feature: tuple[str, ...] = option("A feature.", "COL", short="-f", repeats=True, common=True)
    method: str = option(
        "Fisher's discriminant, the difference of the class means, or a logistic regression's probability.",
        choices=METHODS,
        default=METHODS[0],
        common=True,
    )
    along: str | None = option("Project along this vector instead.", "X,Y,...", common=True)
    fit: str | None = option("Fit the direction on this table, not on the rows that it scores.", "FILE", common=True)
    into: str | None = option("Keep every row and column, and add the score under this name.", "NAME", common=True)

    score = property(lambda self: self.feature)

    def check(self) -> None:
        if not self.feature:
            raise RoccliError("there are no features", "Name each with --feature.")
        if self.along is not None and (self.fit is not None or "method" in self.given):
            raise RoccliError("--along cannot be combined with --method or --fit", "Choose one.")
        if self.along is not None and not any(numbers_in("along", self.along, len(self.feature))):
            raise RoccliError(f"--along needs {plural(len(self.feature), 'number')}, not all 0")


class Features(NamedTuple):
    names: list[str]
    frame: Block
    values: np.ndarray  # a line for each feature
    usable: Rows | None  # the "row", "label" and any "weight" of those that have everything

    def of_class(self, label: int) -> tuple[np.ndarray, np.ndarray | None]:
        assert self.usable is not None
        rows = np.flatnonzero(self.usable["label"] == label)
        weights = self.usable["weight"][rows] if "weight" in self.usable else None
        return self.values.take(self.usable["row"][rows], axis=1), weights

    def regression(self, plan: Plan) -> Regression:
        """The fit of `--combine`, with its warnings and its equation said."""
        assert self.usable is not None
        is_positive, weights = self.usable["label"] == POSITIVE, self.usable.get("weight")
        sizes = np.bincount(is_positive, None if plan.request.count is None else weights, 2)
        require_both_classes(sizes[::-1].tolist())
        regression = Regression(list(self.values.take(self.usable["row"], axis=1)), is_positive, weights)
        plan.listener.note(remark_on(regression, self.names, sizes.min(), plan.listener, plan.main.table.file))
        return regression

    def gaussians(self) -> list[Gaussian]:
        classes = [self.of_class(label) for label in (POSITIVE, NEGATIVE)]
        require_both_classes([values.shape[1] for values, _ in classes])
        with np.errstate(over="ignore", invalid="ignore"):
            return [fit_gaussian(values, weights) for values, weights in classes]


def read_features(plan: Plan, labelled: bool = True, into: str | None = None) -> Features:
    """With `into`, every column is also kept as text."""
    main, request = plan.main, plan.request
    add = add_label_and_scores if labelled else add_scores
    scores = [main.score(found.role) for found in add(plan, request.score)]
    if into is not None and (main.has(into) or len(set(main.table.names)) < len(main.table.names)):
        raise RoccliError(
            f"with {quoted(into)} added, a column name would be repeated", "Give every column its own name."
        )
    for position in range(len(main.table.names) if into is not None else 0):
        main.add(f"copy {position}", position, TEXT)
    frame = plan.frame()
    frame = frame.take(np.flatnonzero(frame.columns[USE])) if USE in frame.columns else frame
    for score in (score for score in scores if frame.words.get(score.role, {}).keys() - {0, 1}):
        raise RoccliError(
            f"a feature needs a size, but {quoted(score.name)} holds levels or detection limits", "Write numbers."
        )
    values = np.array([frame.columns[score.role] for score in scores], dtype=float)
    refused = np.isinf(values) if labelled or request.drop_missing else ~np.isfinite(values)
    if refused.any():
        row, feature = np.argwhere(refused.T)[0]
        problem = f"a feature must be a finite number, not {values[feature, row]}"
        remedy = "Correct it. Missing values can be left out with --drop-missing."
        raise RoccliError(problem, remedy, frame.place(scores[feature].role, row))
    usable = None
    if labelled:
        collector = Collector(request, plan.label_column(), Target("label", scores))
        used = frame._replace(columns={k: v for k, v in frame.columns.items() if not k.startswith("copy")})
        collector.add(select(used, request, lambda text: judge(text, request.rule), in_order=True))
        dataset = datasets_of([collector], [], plan.listener)[0].complete(scores)
        if dataset.dropped is not None and dataset.dropped.any():
            plan.listener.warn("dropped {rows} with a missing value", main.table.file, rows=int(dataset.dropped.sum()))
        (usable,) = dataset.parts
    return Features([score.name for score in scores], frame, values, usable)


def run(plan: Plan, fit: Plan | None, options: Options, draws: bool) -> tuple[dict[str, Any], Features, np.ndarray]:
    """Every row and column with the score added, or else the usable rows as `label,score`; and the direction."""
    is_fitted_here = options.along is None and fit is None
    features = read_features(plan, options.into is None or is_fitted_here or draws, options.into)
    scores, direction = _scores(features, read_features(fit) if fit else features, fit or plan, options)
    if is_fitted_here:
        plan.listener.warn(
            "the direction is fitted on the rows that it scores, which flatters the AUC; use --fit TRAIN.csv"
        )
    usable = features.usable
    if options.into is not None or usable is None:
        copies = [arrow.as_objects(features.frame.columns[f"copy {k}"]) for k in range(len(plan.main.table.names))]
        return dict(zip(plan.main.table.names, copies, strict=True)) | {options.into or "": scores}, features, direction
    weights = {"weight" if options.count is None else "count": usable["weight"]} if "weight" in usable else {}
    return {"label": usable["label"], "score": scores[usable["row"]], **weights}, features, direction


def _scores(features: Features, fitted: Features, plan: Plan, options: Options) -> tuple[np.ndarray, np.ndarray]:
    """Every row's score, and the direction. `plan` is that of the `fitted` rows."""
    if options.method == "logistic":
        model = fitted.regression(plan).model
        return probabilities(model.logits(list(features.values))), unit_vector(model.coefficients)
    if options.along is not None:
        direction = unit_vector(np.array(numbers_in("along", options.along, len(options.feature))))
    else:
        positives, negatives = fitted.gaussians()
        direction = fit_direction(positives, negatives, options.method)
    parts = (f"{name} {part:.6g}" for name, part in zip(features.names, direction, strict=True))
    plan.listener.note(f"the direction is {', '.join(parts)}")
    return project(features.values, direction), direction
