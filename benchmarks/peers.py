"""The peers' programs: each library's ordinary call, behind its fastest reader. `path` is the input.

Each prints the number that roccli is checked against.
"""

import sys
from textwrap import dedent


def python(code):
    return [sys.executable, "-c", "import sys; path = sys.argv[1]\n" + dedent(code)]


def r(code):
    return [
        "Rscript",
        "-e",
        "path <- commandArgs(TRUE)[1]; suppressMessages({library(data.table); library(pROC)}); " + code,
    ]


def polars_frame(shape, columns=("label", "score")):
    columns = list(columns)
    reading = {
        "parquet": f"pl.read_parquet(path, columns={columns})",
        "shards": f"pl.scan_csv(path + '/*.csv').select({columns}).collect()",
        "stdin": f"pl.read_csv(sys.stdin.buffer.read(), columns={columns})",
        "semicolons": f"pl.read_csv(path, columns={columns}, separator=';', decimal_comma=True)",
        "text_labels": f"pl.read_csv(path, columns={columns}).with_columns(pl.col('label') == 'yes')",
    }.get(shape, f"pl.read_csv(path, columns={columns})")
    return f"import polars as pl; df = {reading}\n"


def pandas_frame(columns=("label", "score")):
    return f"import pandas as pd; df = pd.read_csv(path, usecols={list(columns)}, engine='pyarrow')\n"


def duckdb_auc(shape):
    source = {
        "parquet": "read_parquet('{path}')",
        "shards": "read_csv('{path}/*.csv')",
        "stdin": "read_csv('/dev/stdin', auto_detect=false, header=true, "
        "columns=struct_pack(id := 'bigint', label := 'int', score := 'double'))",
        "semicolons": "read_csv('{path}', delim=';', decimal_separator=',')",
    }.get(shape, "read_csv('{path}')")
    y = "(label::varchar in ('yes', 'true'))::int" if shape == "text_labels" else "label::int"
    return f'''import duckdb
print(duckdb.sql(f"""
    with tied as (select score, sum({y})::double p, sum(1 - {y})::double n from {source} group by score),
    placed as (select p, n, sum(n) over (order by score rows unbounded preceding) - n / 2 beaten from tied)
    select sum(p * beaten) / sum(p) / sum(n) from placed""").fetchall()[0][0])'''


ARRAYS = "y, s = df['label'].cast(pl.UInt8).to_numpy(), df['score'].to_numpy()\n"


def auc(shape, with_scikit_learn=False):
    frame = polars_frame(shape)
    peers = {
        "scors": frame + ARRAYS + "import scors; print(scors.roc_auc(y, s))",
        "rapidstats": frame + "import rapidstats; print(rapidstats.metrics.roc_auc(df['label'], df['score']))",
        "polars-ds": frame + "import polars_ds; print(df.select(polars_ds.query_roc_auc('label', 'score')).item())",
        "DuckDB": duckdb_auc(shape),
    }
    if with_scikit_learn:
        peers["scikit-learn"] = (
            pandas_frame() + "from sklearn.metrics import roc_auc_score; print(roc_auc_score(df.label, df.score))"
        )
    return {name: python(code) for name, code in peers.items()}


FIGURE = {
    "scikit-learn": python(
        pandas_frame()
        + "import matplotlib; matplotlib.use('agg'); from sklearn.metrics import RocCurveDisplay\n"
        + "shown = RocCurveDisplay.from_predictions(df.label, df.score); "
        "shown.figure_.savefig('peer.png', dpi=300); print(shown.roc_auc)"
    )
}
YOUDEN = {
    "polars-ds": python(
        polars_frame("plain")
        + "import polars_ds; curve = df.select(polars_ds.query_tpr_fpr('label', 'score').alias('c')).unnest('c')\n"
        + "print(curve.select((pl.col('tpr') - pl.col('fpr')).max()).item())"
    ),
    "Polars": python(
        polars_frame("plain")
        + "y = pl.col('label'); youden = y.cum_sum() / y.sum() - (1 - y).cum_sum() / (1 - y).sum()\n"
        + "ends_a_tie = pl.col('score').ne_missing(pl.col('score').shift(-1))\n"
        + "print(df.sort('score', descending=True).select(youden.filter(ends_a_tie).max()).item())"
    ),
    "scikit-learn": python(
        pandas_frame()
        + "from sklearn.metrics import roc_curve; f, t, _ = roc_curve(df.label, df.score); print((t - f).max())"
    ),
}
CURVE = {
    "scikit-learn": python(
        pandas_frame()
        + "from sklearn.metrics import roc_curve; f, t, at = roc_curve(df.label, df.score, drop_intermediate=False)\n"
        + "pd.DataFrame({'threshold': at, 'tpr': t, 'fpr': f}).to_csv(sys.stdout, index=False)"
    )
}
AVERAGE_PRECISION = {
    "scors": python(polars_frame("plain") + ARRAYS + "import scors; print(scors.average_precision(y, s))"),
    "rapidstats": python(
        polars_frame("plain")
        + "import rapidstats; print(rapidstats.metrics.average_precision(df['label'], df['score']))"
    ),
}
_WEIGHED = polars_frame("plain", ("label", "score", "weight"))
WEIGHTED = {
    "scors": python(_WEIGHED + ARRAYS + "import scors; print(scors.roc_auc(y, s, weights=df['weight'].to_numpy()))"),
    "rapidstats": python(
        _WEIGHED + "import rapidstats; print(rapidstats.metrics.roc_auc(df['label'], df['score'], df['weight']))"
    ),
}
GROUPED = {
    "Polars": python(
        polars_frame("plain", ("label", "score", "user"))
        + "y = pl.col('label')\n"
        + "sums = df.group_by('user').agg(ranks=(pl.col('score').rank() * y).sum(), m=y.sum(), rows=pl.len())\n"
        + "m, n = pl.col('m'), pl.col('rows') - pl.col('m')\n"
        + "print(sums.filter(m > 0, n > 0).select(((pl.col('ranks') - m * (m + 1) / 2) / m / n).mean()).item())"
    )
}
_CLASSES = "import polars as pl; df = pl.read_csv(path)\n"
MACRO = {
    "scors": python(
        _CLASSES + "import scors; y = df['label'].to_numpy(); "
        "print(sum(scors.roc_auc(y == k, df[f'p_{k}'].to_numpy()) for k in range(10)) / 10)"
    ),
    "polars-ds": python(
        _CLASSES + "import polars_ds; "
        "each = [polars_ds.query_roc_auc(pl.col('label') == k, f'p_{k}').alias(str(k)) for k in range(10)]\n"
        + "print(sum(df.select(each).row(0)) / 10)"
    ),
}
PAIRED = {
    "pROC": r(
        "d <- fread(path); curve <- function(s) roc(d$label, s, levels = 0:1, direction = '<'); "
        "cat(format(roc.test(curve(d$score), curve(d$old), method = 'delong')$statistic, digits = 15))"
    )
}
BOOTSTRAP = {
    "rapidstats": python(
        polars_frame("plain")
        + "import rapidstats; print(rapidstats.Bootstrap(2000, seed=1).roc_auc(df['label'], df['score'])[0])"
    )
}
PROJECTION = {
    "scikit-learn": python(
        "import polars as pl; df = pl.read_csv(path); "
        "from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as Fisher\n"
        "x = df.select('x1', 'x2').to_numpy(); "
        "score = Fisher(solver='lsqr').fit(x, df['label']).decision_function(x)\n"
        "df.select('label', score=score).write_csv(sys.stdout.buffer)"
    )
}


def simulation(rows):
    code = (
        f"import numpy as np, polars as pl; rng = np.random.default_rng(0); y = rng.integers(2, size={rows})\n"
        "pl.DataFrame({'label': y, 'score': rng.standard_normal(len(y)) + y}).write_csv(sys.stdout.buffer)"
    )
    return {"numpy + Polars": python(code)}
