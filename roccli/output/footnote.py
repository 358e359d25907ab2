"""What a reader who never saw the command needs under a table: the positive class, the rows and the methods."""

from collections.abc import Iterator, Sequence

from roccli.engine.measures import METRICS
from roccli.fields import THRESHOLD, parse
from roccli.output.people import PROPORTIONS, ReadableTable, shown_bounds
from roccli.output.spelling import kind_of
from roccli.output.words import Words
from roccli.result import Result

MOST_ITEMS = 8
# The fields that a heading alone does not explain. Each has a sentence `about_FIELD`.
_EXPLAINED = ("p_chance", "q_chance", "holm_p", "auc_cv", "effect")


def footnote(result: Result, lang: str) -> str:
    table = ReadableTable(result, lang, digits=0)
    words = table.words
    sentences = [*about_rows(result, words), *_about_cutoffs(result, words), *_about_intervals(result, words)]
    sentences += _about_fields(result, [column.field for column in table.columns], words)
    return words.say("footnote", text=words.say("space").join(sentences)) if sentences else ""


def about_rows(result: Result, words: Words) -> Iterator[str]:
    context = result.context
    if context.positive:
        key = "about_event" if "horizon" in result.fields else "about_classes"
        key = key if context.negative else "about_positive"
        column = f"{context.label_column} = " if context.label_column else ""
        positive, negative = (
            _few([words.say("a_label", text=label) for label in labels], words)
            for labels in (context.positive, context.negative)
        )
        yield words.say(key, column=column, positive=positive, negative=negative)
    if words.is_paper:
        yield words.say("about_cases")
    if context.where:
        yield words.say("about_where", conditions=_few(context.where, words))
    if context.weight:
        yield words.say("about_weight", column=context.weight)
    if "horizon" in result.fields:
        yield words.say("about_horizon")


def _about_cutoffs(result: Result, words: Words) -> Iterator[str]:
    context = result.context
    rules = [words.point(point, "rule") for point in context.points if not point.startswith("at:")]
    if rules and "threshold" in result.fields:
        yield words.say("about_rules", rules=words.listed(rules))
        if context.by and not context.fit_on:
            yield words.say("about_own_cutoffs")
    is_all, conditions = list(context.fit_on) == ["all"], _few(context.fit_on, words)
    if context.fit_on and (context.points or not context.equations):
        yield words.say("about_fit_on_all" if is_all else "about_fit_on", conditions=conditions)
    if context.fit_on and context.equations and not is_all:
        yield words.say("about_combined_on", conditions=conditions)
    if any(kind_of(field) == THRESHOLD for field in result.fields):
        yield words.say("about_sign")
    if context.prevalence is not None:
        yield words.say("about_prevalence", prevalence=f"{context.prevalence:g}")


def _about_intervals(result: Result, words: Words) -> Iterator[str]:
    context, fields = result.context, result.fields
    methods: dict[str, list[str]] = {}
    for field in fields:
        if shown_bounds(field, result) and (method := _method_of(field, result)):
            methods.setdefault(method, []).append(words.inside_phrase(words.heading(field)))
    for method, names in methods.items():
        method = words.say(f"method_{method}", resamples=context.resamples)
        yield words.say("about_interval", names=words.listed(names), method=method)
    if methods and context.cluster:
        yield words.say("about_cluster", column=context.cluster)


def _method_of(field: str, result: Result) -> str:
    name = parse(field)
    if field in ("auc", "diff"):
        return result.context.ci_method
    if name.point or name.side or "threshold" not in result.fields or name.base in (*METRICS, "pauc", "pauc_mcclish"):
        return "bootstrap"
    is_restated = result.context.prevalence is not None and name.base in ("precision", "npv")
    return "wilson" if name.base in PROPORTIONS and not is_restated else "from_rates"


def _about_fields(result: Result, shown: Sequence[str], words: Words) -> Iterator[str]:
    context = result.context
    if "p" in shown:
        yield words.say("about_paired_p" if context.paired else "about_unpaired_p")
    for field in (field for field in _EXPLAINED if field in shown and len(result.table)):
        yield words.say("about_searched_p" if (result.command, field) == ("explain", "holm_p") else f"about_{field}")
    if context.partial_range:
        axis, low, high = context.partial_range
        yield words.say(f"about_{axis}_range", low=f"{low:g}", high=f"{high:g}")
    if context.equations:
        yield words.say("about_equation", equation=_few(context.equations, words, "semicolon"))
    if words.is_paper:
        yield words.say("about_abbreviations")


def _few(items: Sequence[str], words: Words, between: str = "comma") -> str:
    return words.say(between).join(words.few(items, MOST_ITEMS))
