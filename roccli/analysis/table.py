"""`table`: what a diagnostic paper prints, which is each AUC with its interval, and the rates at a cut-off."""

from collections.abc import Iterable

import numpy as np

from roccli import fields
from roccli.analysis import auc, threshold
from roccli.analysis.options import Measures
from roccli.analysis.pipeline import Pipeline
from roccli.listener import Listener
from roccli.options import option
from roccli.reading.dataset import Dataset
from roccli.result import Result

RATES = ("tpr", "specificity", "youden", "precision", "npv")


class Options(threshold.OperatingPoint, Measures):
    ci: bool = option("A table always has its confidence intervals.", section="Intervals")
    asks_for_intervals = True


def run(datasets: Iterable[Dataset], options: Options, listener: Listener) -> Result:
    pipeline = Pipeline("table", options, listener)
    # Any other field of `threshold` joins these when a gate or --sort names it.
    needed = [name.base for name in options.needed_fields]
    wanted = ["point", "direction", "threshold", "threshold_next", *RATES, "cost", *needed]
    for score in pipeline.scores(datasets, keep_rows=options.resamples_rows):
        _, areas = auc.rows_of(score, options, listener)
        codes, rates = threshold.rows_of(score, options, listener)
        rows = auc.of_groups(areas, np.arange(len(areas["auc"])).repeat(len(options.points)))
        rows |= {name: rates[name] for base in wanted for name in rates if fields.parse(name).base == base}
        pipeline.add(score, codes, rows)
    auc.adjust_for_screening(pipeline.table)
    return pipeline.result(points=options.points, prevalence=options.prevalence)
