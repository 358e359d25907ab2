"""The options that several commands share, and what they imply."""

import math
from functools import cached_property

from roccli import fields
from roccli.engine.averages import WEIGHTINGS
from roccli.engine.intervals import METHODS, Confidence
from roccli.engine.measures import METRICS, Range
from roccli.engine.metrics import metric_named
from roccli.errors import RoccliError
from roccli.gates import Gate, parse_gate
from roccli.options import flag, option
from roccli.reading.request import ColumnSpec, Request

MOST_RESAMPLES = 1_000_000
INTERVAL_FIELDS = ("se", "ci_low", "ci_high", "p_chance", "q_chance")
_DEFAULT = Confidence()
_GROUPS, _MODELS = "Rows and groups", "Fitting and follow-up"


class Question(Request):
    """What every command that measures takes."""

    section = "Gates"

    overall: bool = option("With --by: add a first row for all groups together.", section=_GROUPS)
    skip_groups_under: int = option(
        "Leave out groups with fewer than N rows in either class.",
        "N",
        type=int,
        within=(0, math.inf),
        default=0,
        section=_GROUPS,
    )
    sort: str | None = option("Order the rows by this field; -FIELD descends.", "FIELD", section=_GROUPS)
    limit: int | None = option(
        "Show and draw only N rows. Gates still see all.", "N", type=int, within=(1, math.inf), section=_GROUPS
    )
    combine: bool = option("Add the score `combined`: a logistic regression on all the scores.", section=_MODELS)
    fit_on: tuple[str, ...] = option(
        "Choose thresholds and combinations once, on the rows that meet a condition, or on `all`.",
        "COND",
        repeats=True,
        section=_MODELS,
    )
    time: ColumnSpec | None = option(
        "Follow-up times. The label then says whether the event was seen.", "COL", section=_MODELS
    )
    horizon: tuple[float, ...] = option(
        "With --time: positives had the event by T.", "T", type=float, within=(0, 1e308), repeats=True, section=_MODELS
    )
    min_auc: tuple[float, ...] = option(
        "Exit 1 if any AUC is below X: --min auc=X.", "X", type=float, repeats=True, common=True
    )
    min: tuple[str, ...] = option(
        "Exit 1 if any row's field is below the value, or undefined.", "FIELD=VALUE", repeats=True
    )
    max: tuple[str, ...] = option(
        "Exit 1 if any row's field is above the value, or undefined.", "FIELD=VALUE", repeats=True
    )
    # Set by whoever may draw the result, which then keeps its sorted scores.
    draws: bool = option("")
    draws_intervals: bool = option("")
    draws_mark: bool = option("")

    seed: int = _DEFAULT.seed

    def check(self) -> None:
        for name in ("skip_groups_under", "overall"):
            if getattr(self, name) and not self.by:
                raise RoccliError(f"{flag(name)} needs groups", "Name their column with --by.")
        if (self.time is None) == bool(self.horizon):
            raise RoccliError(
                "--time and --horizon go together", "Give the column of follow-up times, and a time to judge at."
            )
        if self.gates and "auto" in self.direction:
            remedy = "It would pass a backwards model. Name the scores that run the other way with --lower."
            raise RoccliError("--direction auto cannot be combined with a gate", remedy)

    @cached_property
    def gates(self) -> list[Gate]:
        typed = [parse_gate(kind, text) for kind, texts in (("min", self.min), ("max", self.max)) for text in texts]
        return typed + [Gate("auc", "min", limit) for limit in self.min_auc] + self.own_gates()

    def own_gates(self) -> list[Gate]:
        """Those that a command's other options stand for."""
        return []

    @cached_property
    def needed_fields(self) -> list[fields.Name]:
        """A field that a gate or --sort names is switched on, where it needs no other option."""
        named = [gate.field for gate in self.gates] + ([self.sort.removeprefix("-").lower()] if self.sort else [])
        return list(map(fields.parse, named))

    @property
    def numbers_rows(self) -> bool:
        return super().numbers_rows or bool(self.combine and self.fit_on)

    @property
    def weighting(self) -> str | None:
        """Of the mean over groups, where that is asked for."""
        return None

    @property
    def chooses_thresholds(self) -> bool:
        return False


class Intervals(Question):
    section = "Intervals"

    ci: bool = option("Add confidence intervals. The other options for intervals imply it.", common=True)
    level: float = option("The confidence level.", "LEVEL", type=float, default=_DEFAULT.level)
    cluster: ColumnSpec | None = option(
        "Rows that share this column's value are not independent: a patient, a user.", "COL"
    )
    ci_method: str = option("delong is the textbook interval, as in pROC.", choices=METHODS, default=_DEFAULT.method)
    resamples: int = option(
        "The number of bootstrap resamples.", "N", type=int, within=(2, MOST_RESAMPLES), default=_DEFAULT.resamples
    )
    seed: int = option("The seed of whatever is random.", "N", type=int, within=(0, math.inf), default=_DEFAULT.seed)

    def check(self) -> None:
        if not 0 < self.level < 1 - 1e-15:
            raise RoccliError(f"--level cannot be {self.level:g}", "Give a share between 0 and 1, such as 0.95.")

    @property
    def confidence(self) -> Confidence:
        return Confidence(self.ci_method, self.level, self.resamples, self.seed)

    @cached_property
    def asks_for_intervals(self) -> bool:
        """Setting up an interval asks for one, on every measure."""
        return self.ci or not self.given.keys().isdisjoint(("level", "cluster", "ci_method", "resamples", "seed"))

    @cached_property
    def needs_intervals(self) -> bool:
        needed = any(name.bound or name.base in INTERVAL_FIELDS for name in self.needed_fields)
        return self.asks_for_intervals or self.draws_intervals or needed


class Measures(Intervals):
    section = "Measures"

    metric: tuple[str, ...] = option("Add measures, such as ap,brier,tpr@fpr:0.01.", "NAMES", repeats=True, common=True)
    fpr_range: tuple[float, float] | None = option(
        "Add the partial AUC between these false positive rates.", "A B", type=float
    )
    tpr_range: tuple[float, float] | None = option(
        "Add the partial AUC between these true positive rates.", "A B", type=float
    )

    def check(self) -> None:
        if self.fpr_range and self.tpr_range:
            raise RoccliError("--fpr-range and --tpr-range cannot be combined", "Choose one.")
        if (part := self.partial_range) and not 0 <= part.low < part.high <= 1:
            raise RoccliError(
                f"--{part.axis}-range {part.low:g} {part.high:g} is not a range", "It needs 0 <= A < B <= 1."
            )
        for name in self.metric_names:
            # A threshold may be a level, which only the data can tell.
            if "@at:" not in name and (name != "pauc" or not part):
                metric_named(name)

    @property
    def partial_range(self) -> Range | None:
        axis, ends = ("fpr", self.fpr_range) if self.fpr_range else ("tpr", self.tpr_range)
        return Range(axis, *ends) if ends else None

    @cached_property
    def metric_names(self) -> list[str]:
        """The measures beside the AUC, as they were typed."""
        typed = [name.strip().lower() for given in self.metric for name in given.split(",")]
        known = {fields.parse(name).metric for name in typed}
        needed = [n.metric for n in self.needed_fields if (n.base in METRICS or n.point) and n.base != "group"]
        names = typed + [name for name in needed if name not in known] + ["pauc"] * bool(self.partial_range)
        return [name for name in dict.fromkeys(names) if name not in ("", "auc")]

    @cached_property
    def bounded_metrics(self) -> list[str]:
        """Their intervals are slow, so a gate on the AUC's bound does not ask for them."""
        needed = {name.metric.removesuffix("_mcclish") for name in self.needed_fields if name.bound}
        return [name for name in self.metric_names if self.asks_for_intervals or fields.parse(name).metric in needed]

    @property
    def resamples_rows(self) -> bool:
        return self.ci_method == "bootstrap" or bool(self.bounded_metrics)

    @property
    def chooses_thresholds(self) -> bool:
        return any("@" in name and "@at:" not in name for name in self.metric_names)


class Averaging(Measures):
    average: str | None = option(
        "Give one row: the mean over groups, weighted this way.", choices=WEIGHTINGS, section=_GROUPS
    )

    def check(self) -> None:
        if self.average and not self.by:
            raise RoccliError("--average needs groups", "Name their column with --by.")
        if self.average and self.cluster is not None:
            remedy = "An average's interval already takes each group as one unit."
            raise RoccliError("--cluster cannot be combined with --average", remedy)

    @property
    def weighting(self) -> str | None:
        return self.average
