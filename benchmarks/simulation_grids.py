"""The cells of the simulation, by kind of data.

The first grid holds the kinds of data on which the guarded interval was designed. The other cells
were written down before they were first run. Add cells freely, but remove none.
"""

from itertools import product

from simulation_data import Cell, Clusters, Rival, Ruin

GAUSSIAN = ["equal spread"]


def cells(shapes, aucs, sizes, ruins=(None,), weights=(0.0,), clusters=(None,)):
    return [Cell(*values) for values in product(shapes, aucs, sizes, ruins, weights, clusters)]


def pairs(shapes, aucs, correlations, sizes, **others):
    return [
        cell._replace(rival=Rival(rival, correlation))
        for (own, rival), correlation in product(aucs, correlations)
        for cell in cells(shapes, [own], sizes, **others)
    ]


def every(record, *choices):
    return [record(*values) for values in product(*choices)]


def first_grid():
    sizes, aucs = [(10, 10), (25, 25), (15, 300), (100, 100), (50, 1000), (500, 500)], [0.6, 0.8, 0.9, 0.97]
    layouts, classes = ["one class", "both classes"], ["positives", "negatives"]
    rivals = [(0.6, 0.6), (0.8, 0.8), (0.97, 0.97), (0.85, 0.8), (0.8, 0.9), (0.97, 0.9)]
    return {
        "One AUC, regular shapes": cells([*GAUSSIAN, "2:1 spread", "exponential", "ratings"], aucs, sizes),
        "One AUC, hard cases": cells(["3:1 spread", "1:3 spread"], aucs, sizes)
        + cells(GAUSSIAN, [0.7, 0.9, 0.99], sizes, every(Ruin, classes, [0.02, 0.1])),
        "Weights": cells(GAUSSIAN, aucs, sizes, weights=[1.0]),
        "Clusters": cells(
            GAUSSIAN, [0.6, 0.8, 0.97], sizes[1:], clusters=every(Clusters, layouts, [5], [0.1, 0.5, 0.9])
        ),
        "Whole clusters ruined": cells(
            GAUSSIAN,
            [0.8, 0.97],
            sizes[1:],
            every(Ruin, ["clusters"], [0.02, 0.1]),
            clusters=every(Clusters, layouts, [5], [0.5]),
        ),
        "Pairs": pairs(GAUSSIAN, rivals, [0.5, 0.9, 0.99], sizes),
        "Pairs, a few rows ruined": pairs(
            GAUSSIAN, rivals[1:3], [0.9, 0.999], sizes, ruins=every(Ruin, ["positives"], [0.005, 0.02, 0.1])
        ),
    }


def second_grid():
    sizes, aucs = [(6, 40), (18, 18), (40, 400), (300, 30), (150, 150), (400, 700)], [0.5, 0.72, 0.86, 0.95]
    clustered = [(40, 40), (60, 400), (300, 300)]
    clusters = [*every(Clusters, ["one class", "both classes"], [2, 10], [0.3]), Clusters("uneven", 6, 0.3)]
    strong = [each._replace(correlation=0.8) for each in clusters]
    rivals = [(0.7, 0.7), (0.93, 0.93), (0.75, 0.86), (0.92, 0.88)]
    return {
        "One AUC, regular shapes": cells(["uniform", "two humps", "half zeros"], aucs, sizes)
        + cells(["yes or no"], [0.65, 0.85], sizes),
        "One AUC, hard cases": cells(["5:1 spread", "heavy tails"], aucs[1:], sizes)
        + cells(["exponential"], [0.8, 0.995], sizes, every(Ruin, ["positives", "negatives"], [0.01, 0.05, 0.2])),
        "Weights": cells(["ratings"], aucs[1:], sizes, weights=[0.5, 1.5])
        + cells(GAUSSIAN, [0.95], sizes, [Ruin("positives", 0.05)], [1.0]),
        "Clusters": cells(["2:1 spread"], aucs[1:], clustered, clusters=clusters + strong),
        "Whole clusters ruined": cells(
            GAUSSIAN, [0.86, 0.995], clustered, every(Ruin, ["clusters"], [0.01, 0.05]), clusters=clusters
        ),
        "Pairs": pairs(["ratings", "exponential"], rivals, [0.7, 0.97], sizes[1:5])
        + pairs(GAUSSIAN, rivals, [0.9], clustered, clusters=clusters[3:])
        + pairs(GAUSSIAN, rivals, [0.9], sizes[2:5], weights=[1.0]),
        "Pairs, a few rows ruined": pairs(
            ["2:1 spread"],
            rivals[:2],
            [0.95, 0.9999],
            sizes[1:],
            ruins=[Ruin("positives", 0.01), Ruin("negatives", 0.05)],
        ),
        "Pairs, whole clusters ruined": pairs(
            GAUSSIAN,
            rivals[:2],
            [0.99],
            clustered,
            ruins=every(Ruin, ["clusters"], [0.01, 0.05]),
            clusters=clusters[2:],
        ),
    }


def third_grid():
    """The second grid showed that a cluster with both classes needs a longer guard. These cells test that mending."""
    sizes, ruins = [(24, 72), (90, 90), (100, 500)], every(Ruin, ["clusters"], [0.015, 0.04, 0.12])
    clusters = [Clusters("both classes", 3, 0.1), Clusters("both classes", 8, 0.6), Clusters("uneven", 4, 0.4)]
    others = {"ruins": ruins, "clusters": clusters}
    return {
        "Whole clusters ruined": cells(["exponential"], [0.9, 0.999], sizes, **others),
        "The same, in pairs": pairs(GAUSSIAN, [(0.96, 0.96)], [0.999], sizes, **others),
    }


def fourth_grid():
    """The third grid showed that the skew of a few heavy units must not shorten a bound. These cells test that."""
    sizes, ruins = [(30, 60), (70, 140), (250, 250)], [None, *every(Ruin, ["clusters"], [0.03, 0.08, 0.2])]
    others = {"ruins": ruins, "clusters": every(Clusters, ["uneven", "very uneven"], [3, 7], [0.25])}
    return {
        "Uneven clusters": cells(["uniform"], [0.75, 0.99], sizes, **others),
        "The same, in pairs": pairs(GAUSSIAN, [(0.9, 0.88)], [0.85], sizes, **others),
        "Uneven weights": cells(["uniform"], [0.75, 0.99], sizes, every(Ruin, ["positives"], [0.03, 0.12]), [1.2, 2.0]),
    }


def unpaired_grid():
    sizes = [((10, 10), (10, 10)), ((15, 300), (200, 200)), ((200, 200), (25, 25)), ((100, 100), (100, 100))]
    rivals = [(0.7, 0.7), (0.95, 0.95), (0.8, 0.9), (0.97, 0.85)]
    found = [
        Cell(shape, own, first, ruin, rival=Rival(rival, None, second))
        for shape, ruin in [
            (GAUSSIAN[0], None),
            ("3:1 spread", None),
            *product(GAUSSIAN, every(Ruin, ["positives"], [0.02, 0.1])),
        ]
        for (own, rival), (first, second) in product(rivals, sizes)
    ]
    return {"Unpaired differences": found}
