"""Rows drawn from two Gaussians, a batch at a time."""

import math
from collections.abc import Callable

import numpy as np

from roccli.engine.distributions import normal_quantile
from roccli.engine.projection import Gaussian
from roccli.errors import RoccliError


def binormal(auc: float) -> tuple[Gaussian, Gaussian]:
    """Positives and negatives of unit variance whose true AUC is `auc`."""
    gap = math.sqrt(2) * normal_quantile(auc)
    return Gaussian(np.array([gap]), np.eye(1)), Gaussian(np.zeros(1), np.eye(1))


def drawer(
    positives: Gaussian, negatives: Gaussian, share: float, seed: int
) -> Callable[[slice], tuple[np.ndarray, np.ndarray]]:
    """A function that draws the labels and features (a line each) of a span of rows, from a seed of its own.

    Of the first n rows, round(n * share) are positive wherever a span ends.
    """
    factors = _factor(positives, "positives"), _factor(negatives, "negatives")
    means = positives.mean[:, None], negatives.mean[:, None]

    def draw(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        rng, size = np.random.default_rng([seed, rows.start]), rows.stop - rows.start
        labels = rng.permutation(size) < round(rows.stop * share) - round(rows.start * share)
        noise = rng.standard_normal((len(positives.mean), size))
        drawn = [factor.dot(noise) + mean for factor, mean in zip(factors, means, strict=True)]
        return labels.view(np.int8), np.where(labels, drawn[0], drawn[1])

    return draw


def _factor(gaussian: Gaussian, name: str) -> np.ndarray:
    covariance = gaussian.covariance
    if not np.array_equal(covariance, covariance.T) or np.linalg.eigvalsh(covariance)[0] <= 1e-15 * covariance.trace():
        problem = f"the covariance of the {name}, {covariance.tolist()}, is not symmetric and positive definite"
        raise RoccliError(problem, "Both variances must be above 0, and their product above the covariance squared.")
    return np.linalg.cholesky(covariance)
