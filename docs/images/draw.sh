#!/bin/sh
# Redraws the pictures in this folder with the commands that the docs show.
set -eu
images=$(cd "$(dirname "$0")" && pwd)
samples=$images/../../sample_data
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
exec >/dev/null

roccli "$samples/adaboost.csv" -s rounds_10 -s rounds_40 -q --dpi 120 --plot "$images/roc-en.png"
roccli "$samples/adaboost.csv" -s rounds_10 --lang zh --font-size 15 -q --dpi 120 --plot "$images/roc-zh.png"
for a in 0.5 0.7 0.9 0.99; do roccli simulate --auc $a --rows 4000 >auc-$a.csv; done
roccli simulate --rows 400 --seed 1 >points.csv
for lang in en zh; do
  set -- -q --lang $lang --dpi 90
  roccli project points.csv -f x1 -f x2 "$@" --plot "$images/density-$lang.png" >scores.csv
  roccli threshold scores.csv --at 0 "$@" --plot "$images/cut-$lang.png"
  roccli threshold auc-0.99.csv auc-0.9.csv auc-0.7.csv auc-0.5.csv --size 7x14in "$@" --plot "$images/overlap-$lang.png"
done
