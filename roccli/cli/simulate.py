import math
from itertools import chain
from typing import Any, NamedTuple

import click
import numpy as np

from roccli.cli.bundles import Bundle, Numbers, bundled, option, was_given
from roccli.cli.console import Console
from roccli.engine.projection import Gaussian
from roccli.engine.simulation import binormal, drawer
from roccli.errors import RoccliError
from roccli.output import as_csv
from roccli.threads import ahead

BATCH_ROWS = 1 << 16


class Experiment(NamedTuple):
    positives: Gaussian
    negatives: Gaussian
    rows: int
    share: float
    seed: int


def _experiment(rows: int, share: float, seed: int, auc: float | None, **shapes: Any) -> Experiment:
    if math.isnan(share) or math.isnan(auc or 0):
        raise RoccliError("--prevalence and --auc must be numbers")
    if not 0 < round(rows * share) < rows:
        raise RoccliError(f"{rows:,} rows at a prevalence of {share:g} leave one class empty", "Raise --rows.")
    if auc is None:
        return Experiment(_gaussian("pos", shapes), _gaussian("neg", shapes), rows, share, seed)
    if any(map(was_given, shapes)):
        raise RoccliError("--auc sets both distributions itself", "Leave out the means and covariances.")
    return Experiment(*binormal(auc), rows, share, seed)


def _gaussian(side: str, shapes: dict[str, np.ndarray]) -> Gaussian:
    """A covariance of three numbers is the upper triangle."""
    numbers = shapes[f"cov_{side}" if was_given(f"cov_{side}") else "cov"]
    return Gaussian(shapes[f"mean_{side}"], (numbers[[0, 1, 1, 2]] if len(numbers) == 3 else numbers).reshape(2, 2))


SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)
EXPERIMENT = Bundle(
    "experiment",
    _experiment,
    {
        "Rows": [
            option("--rows N", "How many rows to write.", type=click.IntRange(min=2), default=1000),
            option("--prevalence share P", "The share of positives.", type=SHARE, default=0.5),
            option("--seed N", "The same seed gives the same rows.", type=click.IntRange(min=0), default=0),
        ],
        "Distributions": [
            option("--auc A", "Write label,score with this true AUC instead.", type=SHARE),
            option("--mean-neg X,Y", "The negatives' mean.", type=Numbers(2), default="0,3"),
            option("--mean-pos X,Y", "The positives' mean.", type=Numbers(2), default="3,2.5"),
            option(
                "--cov A,B,C,D", "Both classes' covariance matrix, row by row.", type=Numbers(3, 4), default="2,1,1,2"
            ),
            option("--cov-neg A,B,C,D", "The negatives' covariance, instead of --cov.", type=Numbers(3, 4)),
            option("--cov-pos A,B,C,D", "The positives' covariance, instead of --cov.", type=Numbers(3, 4)),
        ],
    },
)


@bundled(
    EXPERIMENT,
    examples=[
        "roccli simulate --auc 0.9 | roccli",
        "roccli simulate --rows 400 --seed 1 | roccli project - -f x1 -f x2 | roccli threshold -",
    ],
)
def command(experiment: Experiment) -> None:
    """Write label,x1,x2 drawn from two Gaussians, as CSV."""
    fields = ["label", "x1", "x2"] if len(experiment.positives.mean) == 2 else ["label", "score"]
    draw = drawer(experiment.positives, experiment.negatives, experiment.share, experiment.seed)

    def spell(rows: slice) -> list[Any]:
        labels, features = draw(rows)
        return list(as_csv.rows(dict(zip(fields, [labels, *features], strict=True)), fields))

    batches = (
        slice(start, min(start + BATCH_ROWS, experiment.rows)) for start in range(0, experiment.rows, BATCH_ROWS)
    )
    text = chain.from_iterable(pieces() for _, pieces in ahead(spell, batches))
    Console(quiet=True).write(chain([as_csv.header(fields)], text))
