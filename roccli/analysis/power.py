"""`power`: how many positives and negatives a study or a test set needs."""

from collections.abc import Iterable

from roccli.analysis.compare import pairs_in
from roccli.analysis.options import Intervals
from roccli.analysis.pipeline import Pipeline
from roccli.analysis.scores import RankedScore
from roccli.engine.power import Binormal, Goal, Pilot, Population, formula_cases, simulated_sizes, sizes_of
from roccli.engine.same_model import same_model
from roccli.engine.uncertainty import effective_sizes
from roccli.engine.variance import placements
from roccli.errors import RoccliError, plural
from roccli.listener import Listener
from roccli.options import flag, option
from roccli.reading.dataset import Dataset
from roccli.reading.request import ColumnSpec
from roccli.result import Result

SMALL_PILOT = 30
_NOT_TAKEN = (
    *("by", "overall", "skip_groups_under", "cluster", "time", "horizon", "combine", "fit_on"),
    *("min", "max", "min_auc", "ci", "resamples", "sort", "limit"),
)
_PLANNING = ("auc", "null", "width", "power", "ratio", "level", "ci_method", "seed")


class Options(Intervals, without=_NOT_TAKEN):
    section = "The study"

    auc: float | None = option("The AUC that you expect.", "A", type=float, common=True)
    null: float = option("The AUC to tell it from.", "A", type=float, default=0.5, common=True)
    width: float | None = option(
        "Plan for an interval this wide from end to end, not for a test.", "W", type=float, common=True
    )
    power: float = option(
        "The chance that the study succeeds.", "P", type=float, within=(0.5, 0.999), default=0.8, common=True
    )
    ratio: float | None = option(
        "Negatives to each positive: 1, or as in the pilot file.", "R", type=float, within=(1e-6, 1e6), common=True
    )
    baseline: ColumnSpec | None = option("With a pilot file: the score to compare with.", "COL", common=True)
    diff: float | None = option("With a pilot file: the difference in AUC to detect.", "D", type=float, common=True)
    ci_method: str = option(
        "The interval that the study will use. delong gives pROC's sizes.",
        choices=("guarded", "delong"),
        default="guarded",
        section="Intervals",
        common=True,
    )

    def check(self) -> None:
        for name in ("auc", "null", "width"):
            if not 0 < self.given.get(name, 0.5) < 1:
                raise RoccliError(f"{flag(name)} cannot be {self.given[name]:g}", "Give a number between 0 and 1.")
        if self.diff is not None and not 0 < abs(self.diff) < 1:
            raise RoccliError(f"--diff cannot be {self.diff:g}", "Give a difference in AUC, such as 0.05.")
        for name in ("null", "diff"):
            if self.width is not None and name in self.given:
                raise RoccliError(f"--width cannot be combined with {flag(name)}", "Plan for one goal at a time.")
        if "auto" in self.direction:
            raise RoccliError("--direction auto is for screening, not for planning", "Name low scores with --lower.")
        if self.width is None and self.auc == self.null:
            raise RoccliError("no study can tell an AUC from itself", "Give an --auc that differs from --null.")


def run(datasets: Iterable[Dataset], options: Options, listener: Listener) -> Result:
    pipeline = Pipeline("power", options, listener)
    for own, baseline in pairs_in((_checked(dataset, options) for dataset in datasets), pipeline):
        pilot, goal = _pilot(own, baseline, options, listener)
        pipeline.table.add({**own.identity, "baseline": baseline.column.name, **_sizes(pilot, goal, options, listener)})
    if not len(pipeline.table):
        if idle := [name for name in options.given if name not in _PLANNING and options.declared[name].help]:
            raise RoccliError(f"{flag(idle[0])} needs a pilot file", "Name one, or plan from --auc alone.")
        if options.auc is None:
            raise RoccliError("there is nothing to plan from", "Give the AUC that you expect with --auc.")
        goal = Goal(options.auc, options.null, options.width, options.power, options.level, options.ratio or 1)
        pipeline.table.add(_sizes(Binormal(), goal, options, listener))
    return pipeline.result()


def _checked(pilot: Dataset, options: Options) -> Dataset:
    if options.auc is not None or "null" in options.given:
        raise RoccliError("--auc and --null plan without a pilot file", "Leave out the file, or give --diff.")
    if pilot.baseline is None or (options.diff is None and options.width is None):
        raise RoccliError("a pilot file plans a comparison", "Add --baseline COL, and --diff D or --width W.")
    return pilot


def _pilot(own: RankedScore, baseline: RankedScore, options: Options, listener: Listener) -> tuple[Pilot, Goal]:
    assert own.ranked.cases is not None
    sizes, reference = [size.item() for size in effective_sizes(own.ranked)], baseline.auc.item()
    diff = own.auc.item() - reference if options.diff is None else options.diff
    if min(sizes) < 2 or same_model(own.ranked, baseline.ranked).item():
        problem = f"the pilot cannot show how the difference between {own.title} and its baseline varies"
        raise RoccliError(problem, "It needs two cases of each class, and scores that rank some rows differently.")
    if options.diff is not None and not 0 <= reference + diff <= 1:
        raise RoccliError(f"no AUC differs by {diff:+g} from the baseline's {reference:.3f}", "Give a smaller --diff.")
    if min(sizes) < SMALL_PILOT:
        listener.warn(
            f"the pilot has under {plural(SMALL_PILOT, 'case')} in a class, so the sizes are rough", own.title
        )
    if own.ranked.weighted:
        listener.note("the sizes are for a study whose cases weigh the same")
    weights = [sample.weights_or_ones for sample in own.ranked.cases.samples]
    ratio = options.ratio or float(weights[1].sum() / weights[0].sum())
    pilot = Pilot(placements(own.ranked), placements(baseline.ranked), weights, sizes)
    return pilot, Goal(diff, 0, options.width, options.power, options.level, ratio)


def _sizes(population: Population, goal: Goal, options: Options, listener: Listener) -> dict[str, int]:
    subject = "a difference" if isinstance(population, Pilot) else "an AUC"
    chance, interval = f"in {100 * goal.power:g}% of studies", f"the {100 * goal.level:g}% {options.ci_method} interval"
    if goal.width is None:
        promise = f"for {subject} of {goal.truth:g}, {interval} leaves out {goal.null:g} {chance}"
    elif options.ci_method == "delong":
        promise = f"for {subject} of {goal.truth:.3g}, {interval} is about {goal.width:g} wide"
        if "power" in options.given:
            listener.warn("--power has nothing to act on in the formula for a width; leave out --ci-method delong")
    else:
        promise = f"for {subject} of {goal.truth:.3g}, {interval} is at most {goal.width:g} wide {chance}"
    if options.ci_method == "delong":
        listener.note(f"by Obuchowski's formula: {promise}; the default interval may need more cases")
        sizes = sizes_of(formula_cases(population, goal), goal.ratio)
    else:
        shape = "" if isinstance(population, Pilot) else ", if both classes' scores are normal with the same spread"
        listener.note(f"{promise} or more{shape}")
        sizes = simulated_sizes(population, goal, options.seed)
    return dict(zip(("n_pos", "n_neg"), sizes, strict=True))
