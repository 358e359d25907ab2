"""The commands as functions. They apply the same checks, raise RoccliError, print nothing and change no input.

Every option of a command is a keyword of the same name. A column is a list, an array or a Series or, with `data`
(a DataFrame, an Arrow table or a dictionary of columns), a name. Several columns are a DataFrame, a dictionary, or a
list of names.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

from roccli.analysis import auc as auc_analysis
from roccli.analysis import compare as compare_analysis
from roccli.analysis import curve as curve_analysis
from roccli.analysis import explain as explain_analysis
from roccli.analysis import multiclass as multiclass_analysis
from roccli.analysis import power as power_analysis
from roccli.analysis import table as table_analysis
from roccli.analysis import threshold as threshold_analysis
from roccli.errors import RoccliError, naming_keywords
from roccli.listener import Listener
from roccli.reading.columns.inference import Input
from roccli.reading.columns.plan import Plan
from roccli.reading.columns.samples import TwoSamples
from roccli.reading.dialect import Dialect
from roccli.reading.formats.memory import Memory
from roccli.reading.read import read, unpaired_plans
from roccli.reading.request import ColumnSpec, Request
from roccli.result import Result

__all__ = ["Result", "RoccliError", "auc", "compare", "curve", "explain", "multiclass", "power", "table", "threshold"]
_CELL_OPTIONS = ("missing", "levels", "decimal_comma")  # those for files that also say how to read a cell

Function = TypeVar("Function", bound=Callable[..., Result])


def _with_keywords_of(analysis: ModuleType) -> Callable[[Function], Function]:
    """Let `help()` and editors show the command's options in place of `**options`."""

    def decorate(function: Function) -> Function:
        *own, _ = inspect.signature(function).parameters.values()
        shown = {parameter.name for parameter in own} | {"label", "score"}
        keywords = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=getattr(analysis.Options, name))
            for name, option in analysis.Options.declared.items()
            if option.help and name not in shown
        ]
        function.__signature__ = inspect.Signature([*own, *keywords], return_annotation=Result)  # type: ignore[attr-defined]
        return function

    return decorate


@_with_keywords_of(auc_analysis)
def auc(labels: Any = None, scores: Any = None, *, data: Any = None, **options: Any) -> Result:
    """The exact AUC, with ties counting one half, and the other measures of `roccli auc`."""
    return _run(auc_analysis, data, dict(label=labels, score=scores, **options))


@_with_keywords_of(curve_analysis)
def curve(labels: Any = None, scores: Any = None, *, data: Any = None, **options: Any) -> Result:
    """Every point of the ROC curve, or `steps` evenly spaced thresholds, as `roccli curve` gives."""
    return _run(curve_analysis, data, dict(label=labels, score=scores, **options))


@_with_keywords_of(threshold_analysis)
def threshold(labels: Any = None, scores: Any = None, *, data: Any = None, **options: Any) -> Result:
    """An operating point (Youden's by default) with its confusion matrix and rates, as `roccli threshold` gives.

    A row is called positive when its score is at least the threshold, or at most with `direction="lower"`.
    """
    return _run(threshold_analysis, data, dict(label=labels, score=scores, **options))


@_with_keywords_of(compare_analysis)
def compare(
    labels: Any = None,
    scores: Any = None,
    baseline: Any = None,
    *,
    data: Any = None,
    baseline_labels: Any = None,
    **options: Any,
) -> Result:
    """The difference in AUC from a baseline, with its interval and test, as `roccli compare` gives.

    The scores are paired, row by row. For a baseline that scored other cases, give their `baseline_labels`.
    """
    return _run(compare_analysis, data, dict(label=labels, score=scores, baseline=baseline, **options), baseline_labels)


@_with_keywords_of(explain_analysis)
def explain(
    labels: Any = None, scores: Any = None, baseline: Any = None, *, data: Any = None, **options: Any
) -> Result:
    """The slices of `data`, or of the columns in `over`, where a score lost, as `roccli explain` gives."""
    return _run(explain_analysis, data, dict(label=labels, score=scores, baseline=baseline, **options))


@_with_keywords_of(multiclass_analysis)
def multiclass(
    labels: Any = None, scores: Any = None, *, data: Any = None, classes: Sequence[Any] | None = None, **options: Any
) -> Result:
    """Each class's one-vs-rest AUC and their averages, as `roccli multiclass` gives.

    Named columns are matched to classes by name. A 2-D array needs `classes`, such as a model's `classes_`.
    """
    if classes is not None and (hasattr(scores, "keys") or data is not None):
        raise RoccliError("named columns are matched by name, not by classes=", "Leave it out, or pass an array.")
    if data is None and not hasattr(scores, "keys") and not hasattr(scores, "columns"):
        columns = np.asarray(scores).T
        if columns.ndim != 2 or classes is None or len(set(classes)) != len(columns):
            remedy = "Pass named columns, or a 2-D array with classes= in the order of its columns."
            raise RoccliError("each class needs one score column", remedy)
        data, scores = {f"column {k}": column for k, column in enumerate(columns)}, None
        options["class_"] = [f"{name}={column}" for name, column in zip(classes, data, strict=True)]
    return _run(multiclass_analysis, data, dict(label=labels, score=scores, **options))


@_with_keywords_of(table_analysis)
def table(labels: Any = None, scores: Any = None, *, data: Any = None, **options: Any) -> Result:
    """A paper's table: each AUC with its interval, a cut-off and the rates there, as `roccli table` gives."""
    return _run(table_analysis, data, dict(label=labels, score=scores, **options))


@_with_keywords_of(power_analysis)
def power(labels: Any = None, scores: Any = None, baseline: Any = None, *, data: Any = None, **options: Any) -> Result:
    """The positives and negatives that a study needs, as `roccli power` gives. The columns are those of a pilot."""
    if labels is None and data is None:
        with naming_keywords():
            return power_analysis.run([], power_analysis.Options(**options), Listener())
    return _run(power_analysis, data, dict(label=labels, score=scores, baseline=baseline, **options))


def _run(analysis: ModuleType, data: Any, keywords: dict[str, Any], baseline_labels: Any = None) -> Result:
    with naming_keywords():
        dialect = Dialect(**{name: keywords.pop(name) for name in _CELL_OPTIONS if name in keywords})
        memory, listener, declared = Memory(data, dialect), Listener(), analysis.Options.declared
        for name, given in keywords.items():
            if given is not None and name in declared and declared[name].value == "COL":
                specs = _columns(given, "group" if name == "by" else name, memory, data is not None)
                keywords[name] = specs if declared[name].repeats or len(specs) > 1 else specs[0]
            elif isinstance(given, Mapping) and name in ("min", "max"):
                keywords[name] = [f"{field}={limit}" for field, limit in given.items()]
        options = analysis.Options(draws=True, **keywords | ({} if baseline_labels is None else {"unpaired": True}))
        if options.cases is None and data is None and not (options.label and options.score):
            raise RoccliError("there are no labels or no scores", "Pass both, or a table as data=.")

        def plan(table: Input, request: Request) -> Plan:
            return Plan(table, request, listener)

        if baseline_labels is None:
            table = _with_classes(memory, options, data is not None)
            return analysis.run(read(plan(table, options)), options, listener)
        if options.by or options.where or options.given.keys() & {"weight", "count", "cluster", "time"}:
            problem = "with baseline_labels, there can be no other column, since it would describe one set of rows"
            raise RoccliError(problem)
        (label,) = _columns(baseline_labels, "label", memory, data is not None)
        return analysis.run(read(*unpaired_plans(plan, memory, memory, options, label)), options, listener)


def _with_classes(memory: Memory, options: Request, has_data: bool) -> Input:
    if options.cases is None or options.controls is None:
        return memory
    if isinstance(options.cases, str) or isinstance(options.controls, str):
        return TwoSamples.of_columns(memory, options.cases, options.controls)
    if len(memory.names) > 2 and not has_data:
        raise RoccliError("with cases= and controls=, there can be no other column", "Pass labels and scores instead.")
    cases, controls = (
        Memory({memory.names[k]: memory.values(k)}, memory.dialect) for k in (options.cases, options.controls)
    )
    return TwoSamples.of_tables(cases, controls)


def _columns(given: Any, default_name: str, memory: Memory, has_data: bool) -> list[ColumnSpec]:
    """Names stay names. Anything else joins the table, and is known by its position."""
    if isinstance(given, str):
        if not has_data:
            raise RoccliError(f"{given!r} is the name of a column", "Pass the DataFrame that holds it as data=.")
        return [given]
    if isinstance(given, Mapping) or hasattr(given, "columns"):
        names = given if isinstance(given, Mapping) else getattr(given, "column_names", given.columns)
        return [
            memory.add(str(name), memory.named(given[name]) if isinstance(given[name], str) else given[name])
            for name in names
        ]
    is_texts = has_data and isinstance(given, list | tuple) and all(isinstance(name, str) for name in given)
    if is_texts and (default_name == "score" or len(given) != len(memory.values(0)) or set(given) <= set(memory.names)):
        return list(given)
    if isinstance(given, list | tuple) and given and all(hasattr(each, "name") and np.ndim(each) for each in given):
        return [spec for each in given for spec in _columns(each, default_name, memory, has_data)]
    name = getattr(given, "name", None)
    return [memory.add(default_name if name is None or name == "" else str(name), given)]
