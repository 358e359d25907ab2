import numpy as np

from roccli.cli.bundles import bundled
from roccli.cli.console import Console
from roccli.cli.result_options import REPORTING, Reporting
from roccli.output import Outcome, render
from roccli.table import Table


@bundled(REPORTING.without("digits", "exports", "min", "max", "min_auc"), examples=["roccli fonts | grep Korean"])
def command(reporting: Reporting) -> None:
    """List the fonts that --font can name, and the scripts that each covers."""
    from roccli.figures.fonts import families

    rows = [(face.family, ", ".join(sorted(face.local_names)), ", ".join(face.scripts())) for face in families()]
    table = Table()
    table.add(
        dict(
            zip(
                ("font", "also_called", "scripts"),
                np.array([row for row in rows if row[2]], dtype=object).T,
                strict=True,
            )
        )
    )
    Console(reporting.quiet).write(render(reporting.format or "text", Outcome("fonts", table)))
