from typing import NamedTuple

import click
import numpy as np

from roccli.analysis.features import Features, read_features, scored_table
from roccli.cli.bundles import Bundle, Numbers, bundled, option, was_given
from roccli.cli.input_options import INPUTS, PATH, Inputs, column_option
from roccli.cli.job import Job
from roccli.cli.result_options import PLOTTING, QUIET, Plotting, Reporting
from roccli.engine.projection import METHODS, fit_direction, unit_vector
from roccli.errors import RoccliError, plural
from roccli.output import as_csv
from roccli.output.files import write_files
from roccli.reading.plan import plan_for
from roccli.reading.request import Request


class Projection(NamedTuple):
    features: tuple[str, ...]
    method: str
    along: np.ndarray | None
    fit: str | None
    into: str | None


PROJECTION = Bundle(
    "projection",
    Projection,
    {
        "Projection": [
            column_option("-f --feature features", "A feature. Repeatable.", multiple=True, required=True),
            option(
                "--method",
                "Fisher's discriminant, or the difference of the class means.",
                type=click.Choice(METHODS),
                default=METHODS[0],
            ),
            option("--along X,Y,...", "Project along this vector instead.", type=Numbers()),
            option("--fit FILE", "Fit the direction on this table, not on the rows that it scores.", type=PATH),
            option("--into NAME", "Keep every row and column, and add the score under this name."),
        ]
    },
)


@bundled(
    PROJECTION,
    INPUTS.without("scores", "directions"),
    QUIET,
    PLOTTING.without("terminal", "percent"),
    examples=[
        "roccli project data.csv -f x1 -f x2 --plot density.png | roccli",
        "roccli project test.csv -f x1 -f x2 --fit train.csv --into fisher",
    ],
)
def command(projection: Projection, inputs: Inputs, reporting: Reporting, plotting: Plotting) -> None:
    """Turn feature columns into label,score along a direction, as CSV.

    Labels are written as 1 and 0, and positives score higher along a fitted direction.
    """
    _check(projection, inputs, plotting)
    job = Job(inputs, reporting, plotting, also_reads=[projection.fit])
    request = inputs.request._replace(scores=projection.features)
    plan = plan_for(inputs.tables[0], request, job.console)
    is_given = projection.along is not None or projection.fit is not None
    features = read_features(plan, projection.into is None or not is_given or plotting.is_wanted, projection.into)
    direction = _direction(projection, features, request, job)
    job.console.note(
        "the direction is "
        + ", ".join(f"{name} {part:.6g}" for name, part in zip(features.names, direction, strict=True))
    )
    if plotting.paths:
        from roccli.figures.density import Cloud, draw_density
        from roccli.figures.sheet import Drawing

        clouds = list(
            map(
                Cloud,
                (features.values[:, features.positives], features.values[:, features.negatives]),
                features.gaussians(),
            )
        )
        job.draw(Drawing(lambda panels, pen: draw_density(panels[0], clouds, direction, features.names, pen)))
    weight_name = "weight" if request.counts is None else "count"
    (part,) = scored_table(features, direction, projection.into, plan.table.names, weight_name).parts
    write_files(job.files)
    job.console.write([as_csv.header(list(part))])
    job.console.write(as_csv.rows(part, list(part)))


def _check(projection: Projection, inputs: Inputs, plotting: Plotting) -> None:
    count, along = len(projection.features), projection.along
    if len(inputs.tables) > 1:
        raise RoccliError("project writes one table", "Give one file, or add --pool.")
    if plotting.paths and count != 2:
        raise RoccliError(f"--plot draws two features, not {count}", "Give -f twice, or leave out --plot.")
    if along is not None and (projection.fit is not None or was_given("method")):
        raise RoccliError("--along cannot be combined with --method or --fit", "Choose one.")
    if along is not None and (len(along) != count or not along.any()):
        raise RoccliError(
            f"--along needs {plural(count, 'number')}, not all 0", "Give one for each feature, with commas between."
        )


def _direction(projection: Projection, features: Features, request: Request, job: Job) -> np.ndarray:
    if projection.along is not None:
        return unit_vector(projection.along)
    if projection.fit is None:
        job.console.note(
            "the direction is fitted on the rows that it scores, which flatters the AUC; use --fit TRAIN.csv"
        )
    else:
        features = read_features(plan_for([projection.fit], request._replace(truth=None, id=None), job.console))
    return fit_direction(*features.gaussians(), projection.method)
