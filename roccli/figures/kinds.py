"""Each kind of figure, described once. Its function is given by name, so that reading this costs no import."""

from typing import NamedTuple


class Kind(NamedTuple):
    """A kind's title is the word under its name in the language's figures.toml."""

    drawing: str  # the module here, and its function
    axes: tuple[str, ...] = ()  # the words across and up the side. A kind without them draws rows, and no curves.
    summary: str = ""  # the measure that sums a curve up
    symbol: str = ""  # of that measure
    takes: tuple[str, ...] = ()  # which it acts on, of the options that only some kinds do
    needs_intervals: bool = False
    needs_sizes: bool = False  # of scores, and not just their order


KINDS = {
    "roc": Kind("curves:draw_roc", ("fpr", "tpr"), "auc", "AUC", ("band", "mark", "log_fpr")),
    "pr": Kind("curves:draw_pr", ("recall", "precision"), "ap", "AP", ("mark",)),
    "det": Kind("curves:draw_det", ("fpr", "fnr"), "eer", "EER", ("mark",)),
    "gains": Kind("curves:draw_gains", ("called", "found"), "gini", "Gini", ("mark",)),
    "ks": Kind("curves:draw_ks", ("called", "gap"), "ks", "KS"),
    "calibration": Kind(
        "risks:draw_calibration", ("predicted", "observed"), "brier", "Brier", ("bins",), needs_sizes=True
    ),
    "decision": Kind("risks:draw_decision", ("risk_threshold", "benefit"), needs_sizes=True),
    "forest": Kind("forest:draw_forest", needs_intervals=True),
}
