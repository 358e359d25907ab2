"""Generate one benchmark input: datasets.py SHAPE ROWS PATH. It runs as its own process, to keep the timer small."""

import gzip
import sys
from pathlib import Path

import numpy as np
import polars as pl

BATCH_ROWS = 5_000_000


def table(shape, rows, first_id, rng):
    labels = (rng.random(rows) < (0.0001 if shape == "rare" else 0.3)).astype(np.int8)
    logits = rng.standard_normal(rows) + labels
    frame = pl.DataFrame({"id": np.arange(rows) + first_id, "label": labels, "score": 1 / (1 + np.exp(-logits))})
    score = pl.col("score")
    match shape:
        case "ties":
            return frame.with_columns(score.round(2))
        case "sorted":
            return frame.sort("score", descending=True)
        case "float32":
            return frame.with_columns(score.cast(pl.Float32))
        case "long_ids":
            return frame.with_columns(id=pl.format("request-{}-{}", score.hash(1), score.hash(2)))
        case "text_labels":
            return frame.with_columns(label=pl.when(pl.col("label") == 1).then(pl.lit("yes")).otherwise(pl.lit("no")))
        case "wide":
            return frame.with_columns(**{f"x{i}": rng.standard_normal(rows).round(3) for i in range(197)})
        case "weights":
            return frame.with_columns(weight=rng.lognormal(size=rows).round(4))
        case "groups":
            return frame.with_columns(user=rng.integers(max(rows // 50, 1), size=rows))
        case "string_groups":
            users = pl.Series(rng.integers(max(rows // 50, 1), size=rows))
            return frame.with_columns(user="user-" + users.hash().cast(pl.String))
        case "pair":
            return frame.with_columns(old=1 / (1 + np.exp(-0.8 * logits - 0.6 * rng.standard_normal(rows))))
        case "features":
            return frame.select("label", x1=logits, x2=logits + rng.standard_normal(rows))
        case "classes":
            classes = rng.integers(10, size=rows)
            odds = np.exp(rng.standard_normal((10, rows)) + (np.arange(10)[:, None] == classes))
            return pl.DataFrame({"label": classes, **{f"p_{k}": p for k, p in enumerate(odds / odds.sum(axis=0))}})
    return frame


def write(shape, rows, path):
    rng = np.random.default_rng(20270102)
    if shape == "parquet":
        return table(shape, rows, 0, rng).write_parquet(path)
    if shape == "shards":
        path.mkdir()
        for shard in range(200):
            table(shape, rows // 200, shard * rows // 200, rng).write_csv(path / f"part-{shard:05d}.csv")
        return None
    dialect = {"quoted": {"quote_style": "always"}, "semicolons": {"separator": ";", "decimal_comma": True}}.get(
        shape, {}
    )
    batch = rows if shape in ("sorted", "groups", "string_groups") else 100_000 if shape == "wide" else BATCH_ROWS
    with gzip.open(path, "wb", compresslevel=6) if shape == "gzip" else open(path, "wb") as file:
        for start in range(0, rows, batch):
            frame = table(shape, min(batch, rows - start), start, rng)
            file.write(frame.write_csv(include_header=not start, **dialect).encode())
    return None


if __name__ == "__main__":
    destination = Path(sys.argv[3])
    unfinished = destination.with_name("unfinished-" + destination.name)
    write(sys.argv[1], int(sys.argv[2]), unfinished)
    unfinished.rename(destination)
