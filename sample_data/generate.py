"""Write the sample files beside this script. Every row is synthetic."""

import csv
from pathlib import Path

import numpy as np


def adaboost(features, labels, rounds):
    """The score f(x) = sum of alpha_m * G_m(x) after each round, where G_m is the best decision stump."""
    stumps = np.array(
        [
            np.where(column > cut, sign, -sign)
            for column in features.T
            for cut in np.unique(column)[:-1]
            for sign in (1, -1)
        ]
    )
    weights, score = np.full(len(labels), 1 / len(labels)), np.zeros(len(labels))
    for _ in range(rounds):
        errors = ((stumps != labels) * weights).sum(axis=1).round(12)
        best = errors.argmin()
        alpha = np.log((1 - errors[best]) / errors[best]) / 2
        weights = weights * np.exp(-alpha * labels * stumps[best])
        weights /= weights.sum()
        score = score + alpha * stumps[best]
        yield score.round(9)


def tables():
    # The legacy generator's stream is the one that numpy promises not to change.
    random = np.random.RandomState(7)

    features = (2 * random.standard_normal((299, 10))).round()
    signal = features[:, :6] @ [0.5, -0.4, 0.35, 0.3, -0.25, 0.2] + 0.6
    labels = np.where(signal + 1.4 * random.logistic(size=299) > 0, 1, -1)
    scores = list(adaboost(features, labels, 40))
    yield "adaboost.csv", {"label": labels, "rounds_10": scores[9], "rounds_40": scores[39]}

    sick = random.random_sample(120) < 0.4
    yield (
        "chinese.csv",
        {
            "编号": np.arange(1, 121),
            "标签": np.where(sick, "阳性", "阴性"),
            "得分": np.exp(0.5 * (random.standard_normal(120) + 1.5 * sick)).round(2),
        },
    )

    labels = (random.random_sample(1000) < 0.3).astype(int)
    shared = random.standard_normal(1000)
    cases = {
        "id": [f"case-{row:04d}" for row in range(1000)],
        "site": random.choice(["east", "north", "west"], 1000),
        "label": labels,
    }
    for name, gap in (("predictions.csv", 1.8), ("baseline.csv", 1.55)):
        evidence = gap * labels + 0.95 * shared + 0.31 * random.standard_normal(1000)
        yield name, cases | {"score": (1 / (1 + np.exp(gap * (gap / 2 - evidence)) * 0.7 / 0.3)).round(4)}

    animals = np.array(["bird", "cat", "dog"])
    truth = random.randint(3, size=300)
    odds = np.exp(random.standard_normal((3, 300)) + np.array([[2.0], [1.0], [1.3]]) * (np.arange(3)[:, None] == truth))
    yield (
        "animals.csv",
        {"label": animals[truth]}
        | {f"prob_{name}": p.round(4) for name, p in zip(animals, odds / odds.sum(axis=0), strict=True)},
    )


def write(folder):
    for name, columns in tables():
        with open(folder / name, "w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([columns, *zip(*columns.values(), strict=True)])


if __name__ == "__main__":
    write(Path(__file__).parent)
