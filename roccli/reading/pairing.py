"""Reading scores together with a baseline: another column, or another file's."""

from collections.abc import Sequence

from roccli.errors import RoccliError, quoted
from roccli.listener import Listener
from roccli.reading import cells, names
from roccli.reading.block import NUMBER, Block, score_role
from roccli.reading.columns import positions_named
from roccli.reading.dataset import Dataset
from roccli.reading.frames import aligned, side_by_side
from roccli.reading.plan import Plan, plan_for
from roccli.reading.request import Request


def read_with_baseline(
    paths: Sequence[str], request: Request, column: str | None, file: str | None, paired: bool, listener: Listener
) -> tuple[list[Dataset], str | None]:
    """Datasets whose very last score is the baseline, and the name of its file if that is another."""
    if file is None:
        return [plan_for(paths, request, listener).add_scores(column).dataset()], None
    main = plan_for(paths, request, listener).add_scores()
    if paired:
        request = request._replace(truth=None, weight=None, counts=None, cluster=None)
    baseline = plan_for([file], request._replace(scores=() if column is None else (column,)), listener)
    name, *others = main.score_names
    if column is None and not others and main.table.headed and positions_named(name, baseline.table.names):
        baseline.add(score_role(0), name, NUMBER)
    baseline.add_scores(labelled=not paired or (main.truth is None and _has_labels(baseline.table.names, main)))
    return [_joined(main, baseline)] if paired else [main.dataset(), baseline.dataset()], baseline.table.file


def _joined(main: Plan, baseline: Plan) -> Dataset:
    frame = main.frame()
    other = aligned(baseline.frame(), frame, (main.table.file, baseline.table.file))
    if "label" in other.columns:
        _require_same_labels(frame, other, main.table.file)
    role = score_role(len(main.score_names))
    scores = Block({role: other.columns[score_role(0)]}, other.rows, lambda _, row: other.place(score_role(0), row))
    return main.dataset_of(side_by_side(frame, scores), [*main.score_names, *baseline.score_names])


def _has_labels(header: Sequence[str], main: Plan) -> bool:
    same_name = bool(positions_named(main.columns["label"].name, list(header)))
    return same_name or (main.request.label is None and any(names.usual(name) in names.LABELS for name in header))


def _require_same_labels(frame: Block, other: Block, file: str) -> None:
    shared: dict[str, int] = {}

    def number_of(text: str) -> int:
        return shared.setdefault("" if cells.is_missing(text) else cells.label_key(text), len(shared))

    own, theirs = frame.columns["label"], other.columns["label"]
    differs = own.numbered(number_of) != theirs.numbered(number_of)
    if differs.any():
        row = int(differs.argmax())
        whose = f"the id {quoted(str(frame.columns['id'][row].as_py()))}" if "id" in frame.columns else "this row"
        here, there = (quoted(labels.texts[int(labels.codes[row])]) for labels in (theirs, own))
        problem = f"the label of {whose} differs: it is {here} here, but {there} in {file}"
        raise RoccliError(
            problem,
            "Paired files must score the same cases. For different cases, use --unpaired.",
            other.place("label", row),
        )
