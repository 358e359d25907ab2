"""The interval fields of a result row, by whichever method and sampling design apply."""

from collections.abc import Mapping

import numpy as np

from roccli.engine import bootstrap
from roccli.engine.cases import Cases
from roccli.engine.distributions import critical_value, normal_p
from roccli.engine.intervals import Confidence, Interval, newcombe, wald, z_score
from roccli.engine.measures import AUC, Loss, Measure
from roccli.engine.ranking import Ranked, rank
from roccli.engine.variance import Spread, delong, influence
from roccli.listener import Listener

FIELDS = ("se", "ci_low", "ci_high", "p_chance")


def spread_of(cases: Cases, ranked: Ranked, auc: np.ndarray) -> Spread:
    if cases.positives.clusters is None:
        return delong(ranked, auc)
    spreads = np.full((len(auc), 3), np.nan)
    for index, group in enumerate(cases.each_group()):
        if not np.isnan(auc[index]):
            spreads[index] = influence(group, rank(group, keep_order=True), auc[index]).spread
    return Spread(*spreads.T)


def from_spread(auc: np.ndarray, spread: Spread, confidence: Confidence, degrees: float = np.inf) -> Interval:
    method = wald if confidence.method == "delong" else newcombe
    return method(auc, spread, critical_value(confidence.level, degrees))


def interval_fields(
    cases: Cases,
    ranked: Ranked,
    auc: np.ndarray,
    others: Mapping[str, Measure | Loss],
    confidence: Confidence,
    listener: Listener,
) -> dict[str, np.ndarray | str]:
    """The AUC's interval in each group, and a bootstrap interval for each of the `others`."""
    spread = spread_of(cases, ranked, auc)
    resampled = {"auc": AUC, **others} if confidence.method == "bootstrap" else others
    # The bootstrap needs what a variance needs: two units of each class.
    bounds = _resample_groups(cases, ~np.isnan(spread.variance), resampled, confidence, listener)
    if confidence.method == "bootstrap":
        low, high, se = bounds.pop("auc")
        interval = Interval(low, high, z_score(auc - 0.5, se))
    else:
        interval, se = from_spread(auc, spread, confidence), np.sqrt(spread.variance)
    fields = auc_fields(interval, se, confidence, normal_p(interval.standard_errors_from_chance))
    for name, (low, high, _) in bounds.items():
        fields |= {f"{name}_ci_low": low, f"{name}_ci_high": high}
    return fields


def auc_fields(
    interval: Interval, se: np.ndarray, confidence: Confidence, p: np.ndarray
) -> dict[str, np.ndarray | str]:
    return {"se": se, "ci_low": interval.low, "ci_high": interval.high, "ci_method": confidence.method, "p_chance": p}


def _resample_groups(
    cases: Cases, usable: np.ndarray, measures: Mapping[str, Measure | Loss], confidence: Confidence, listener: Listener
) -> dict[str, np.ndarray]:
    """For each measure: the low bounds, high bounds and standard errors of the groups."""
    found = {name: np.full((3, len(usable)), np.nan) for name in measures}
    for index, group in enumerate(cases.each_group() if measures else ()):
        if usable[index]:
            (replicates,) = bootstrap.replicate([group], measures, confidence, listener)
            for name, values in zip(measures, replicates, strict=True):
                low, high, _ = bootstrap.percentile(values, confidence.level)
                found[name][:, index] = low, high, values.std(ddof=1) if np.isfinite(values).all() else np.nan
    return found
