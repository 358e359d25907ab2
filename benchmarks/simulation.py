"""How often the bounds of roccli's intervals are on the wrong side of the truth, and how often gates pass. Seeded.

Usage: python benchmarks/simulation.py [DRAWS] [PART ...]
"""

import sys
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count, product

import numpy as np
from scipy import stats
from simulation_data import SHAPES, Cell, batches, draw, gap
from simulation_gates import show_gates
from simulation_grids import first_grid, fourth_grid, second_grid, third_grid, unpaired_grid
from simulation_means import ClassCell, GroupCell, class_cells, class_means, group_cells, group_means, joined
from timing import print_header, print_row

from roccli.engine.comparison import difference
from roccli.engine.distributions import critical_value
from roccli.engine.influence import spread_of
from roccli.engine.intervals import Confidence
from roccli.engine.measures import auc
from roccli.engine.shapes import confidence_band, roc
from roccli.engine.uncertainty import auc_interval
from roccli.listener import Listener

METHODS = ["guarded", "newcombe", "delong"]
KINDS = ["All of one AUC", "All clusters", "All pairs"]


def generator_for(cell):
    return np.random.default_rng(zlib.crc32(repr(cell).encode()))


def intervals(cell, draws, confidences, rng):
    """The estimates, and the fields under each of the `confidences`."""
    estimates, found = [], []
    for size in batches(draws, sum(cell.sizes)):
        sides = draw(cell, size, rng)
        if cell.rival:
            found.append([difference(*sides, not cell.rival.sizes, each, Listener()) for each in confidences])
            estimates.append(found[-1][0]["diff"])
        else:
            estimates.append(auc(*sides))
            found.append([auc_interval(*sides, estimates[-1], each, Listener()) for each in confidences])
    return np.concatenate(estimates), [joined(fields) for fields in zip(*found, strict=True)]


def errors(confidences, draws, _, cell):
    """For each confidence: how often the worse of its bounds is wrong, and its width against the ideal."""
    simulate = {Cell: intervals, GroupCell: group_means, ClassCell: class_means}[type(cell)]
    draws //= 2 if isinstance(cell, GroupCell) else 1  # each of these draws takes a call of its own
    estimates, found = simulate(cell, draws, confidences, generator_for(cell))
    truth, outcomes = cell.truth if isinstance(cell, Cell) else estimates.mean(), []
    for confidence, fields in zip(confidences, found, strict=True):
        # A sample on which two scores are the same model counts neither way.
        differ = ~fields.get("same", np.zeros(draws, bool))
        low, high = fields["ci_low"][differ], fields["ci_high"][differ]
        ideal = 2 * critical_value(confidence.level) * estimates.std()
        outcomes.append((max(np.mean(low > truth), np.mean(high < truth)), np.nanmean(high - low) / ideal))
    return outcomes


def kind_of(cell):
    """Which target of width applies."""
    if cell.rival:
        return "Unpaired" if cell.rival.sizes else "All pairs"
    return "All clusters" if cell.clusters else "All of one AUC"


def show_errors(run, draws, grid, confidences, names, kinds=()):
    print_header("Data", "Cells", *names, f"Where {names[0]} did worst")
    rows = {
        name: dict(zip(own, run(partial(errors, confidences), draws, own), strict=True)) for name, own in grid.items()
    }
    every = {cell: found for row in rows.values() for cell, found in row.items()}
    for kind in kinds:
        rows[f"**{kind}**"] = {cell: found for cell, found in every.items() if kind_of(cell) == kind}
    for name, row in rows.items():
        cells, (wrong, widths) = list(row), np.array(list(row.values())).T
        summaries = (f"{rates.max():.1%}, {np.median(each):.2f}" for rates, each in zip(wrong, widths, strict=True))
        print_row(name, str(len(cells)), *summaries, str(cells[wrong[0].argmax()]))


def show_methods(grid, methods, run, draws, kinds=()):
    show_errors(run, draws, grid, list(map(Confidence, methods)), [f"`{method}`" for method in methods], kinds)


def least_width(draws, _, cell):
    """Against the ideal: just far enough on each side that a ruin which 5% of samples miss is still covered."""
    rng, found = generator_for(cell), []
    for size in batches(draws, sum(cell.sizes)):
        sides = draw(cell, size, rng)
        own, baseline = map(auc, sides)
        found.append([own - baseline, (own + baseline) * (1 - 0.05 ** (1 / spread_of(sides[0], own).moments.size))])
    estimates, widths = np.hstack(found)
    return widths.mean() / (2 * critical_value(0.95) * estimates.std())


def show_least_widths(run, draws):
    for name, grid in (("first", first_grid()), ("second", second_grid())):
        widths = run(least_width, draws, [cell for cells in grid.values() for cell in cells if cell.rival])
        print(f"On the {name} grid's pairs, unseen ruins alone need a median width of {np.median(widths):.2f}.")


def show_levels(run, draws):
    """Every fifth cell of both grids."""
    cells = [cell for grid in (first_grid(), second_grid(), unpaired_grid()) for kind in grid.values() for cell in kind]
    kinds = {"One AUC": [c for c in cells[::5] if not c.rival], "Differences": [c for c in cells[::5] if c.rival]}
    show_errors(run, draws, kinds, [Confidence(level=level) for level in (0.99, 0.9)], ["0.99", "0.9"])


def width_ratio(draws, seed, cell):
    _, found = intervals(cell, draws, [Confidence(), Confidence("delong")], np.random.default_rng([2, seed]))
    guarded, textbook = (fields["ci_high"] - fields["ci_low"] for fields in found)
    return np.mean(guarded / textbook)


def band_coverage(draws, seed, cell):
    """The least share of draws, over three false positive rates, in which the band holds the true curve."""
    fpr, rng, held = np.array([0.05, 0.2, 0.5]), np.random.default_rng([3, seed]), []
    truth = stats.norm.cdf(gap(cell.shape, cell.auc) + stats.norm.ppf(fpr))
    for _ in range(draws):
        lower, upper = confidence_band(roc(*draw(cell, 1, rng), 10_000), *cell.sizes, critical_value(0.95))
        held.append((np.interp(fpr, *lower) <= truth) & (truth <= np.interp(fpr, *upper)))
    return np.mean(held, axis=0).min()


def show_widths_and_band(run, draws):
    cells = [Cell(shape, area, (5000, 5000)) for shape, area in product(SHAPES, [0.6, 0.8, 0.9])]
    print(f"At 5,000+5,000 rows, guarded is at most {max(run(width_ratio, 20, cells)):.4f} times as wide as DeLong's.")
    cells = [cell for cell in first_grid()["One AUC, regular shapes"] if cell.shape == "equal spread"]
    print(f"The band's worst pointwise coverage is {min(run(band_coverage, draws // 2, cells)):.1%}.")


PARTS = {
    "first": partial(show_methods, first_grid(), METHODS, kinds=KINDS),
    "second": partial(show_methods, second_grid() | unpaired_grid(), METHODS, kinds=KINDS),
    "third": partial(show_methods, third_grid(), METHODS),
    "fourth": partial(show_methods, fourth_grid(), METHODS),
    "least": show_least_widths,
    "means": partial(
        show_methods,
        {
            "Means over groups": group_cells(False),
            "Their differences": group_cells(True),
            "Means over classes": class_cells(),
        },
        ["guarded", "delong"],
    ),
    "levels": show_levels,
    "widths": show_widths_and_band,
    "gates": show_gates,
}


def main(draws="2000", *parts):
    with ProcessPoolExecutor() as pool:
        for part in parts or PARTS:
            PARTS[part](lambda work, draws, cells: list(pool.map(partial(work, draws), count(), cells)), int(draws))
            print(flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
