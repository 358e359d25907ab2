"""Rows drawn from two Gaussians, a batch at a time."""

import math
from collections.abc import Iterator

import numpy as np

from roccli.engine.distributions import normal_quantile
from roccli.engine.projection import Gaussian
from roccli.errors import RoccliError
from roccli.threads import spans

BATCH_ROWS = 1 << 16


def binormal(auc: float) -> tuple[Gaussian, Gaussian]:
    """Positives and negatives of unit variance whose true AUC is `auc`."""
    gap = math.sqrt(2) * normal_quantile(auc)
    return Gaussian(np.array([gap]), np.eye(1)), Gaussian(np.zeros(1), np.eye(1))


def simulate(
    positives: Gaussian, negatives: Gaussian, rows: int, share: float, seed: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of labels and features (a line each). Exactly round(rows * share) rows are positive."""
    factors = _factor(positives, "positives"), _factor(negatives, "negatives")
    rng = np.random.default_rng(seed)

    def draw(batch: slice) -> tuple[np.ndarray, np.ndarray]:
        size = batch.stop - batch.start
        labels = rng.permutation(size) < round(batch.stop * share) - round(batch.start * share)
        noise = rng.standard_normal((len(positives.mean), size))
        features = np.where(
            labels, factors[0] @ noise + positives.mean[:, None], factors[1] @ noise + negatives.mean[:, None]
        )
        return labels.astype(np.int64), features

    return map(draw, spans(rows, BATCH_ROWS))


def _factor(gaussian: Gaussian, name: str) -> np.ndarray:
    covariance = gaussian.covariance
    if not np.array_equal(covariance, covariance.T) or np.linalg.eigvalsh(covariance)[0] <= 1e-15 * covariance.trace():
        problem = f"the covariance of the {name}, {covariance.tolist()}, is not symmetric and positive definite"
        raise RoccliError(problem, "Both variances must be above 0, and their product above the covariance squared.")
    return np.linalg.cholesky(covariance)
