stages:
  evaluate:
    cmd:
      - roccli predictions.csv --metric ap --export metrics.dvc.json
      - roccli curve predictions.csv --steps 200 > curve.csv
    deps:
      - predictions.csv
    outs:
      - curve.csv:
          cache: false
    metrics:
      - metrics.dvc.json:
          cache: false
plots:
  - curve.csv:
      x: fpr
      y: tpr
