"""Two features: each class's points and Gaussian contours, and the direction that scores them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from roccli.engine.projection import Gaussian
from roccli.figures.entries import Entry, Wordings
from roccli.figures.labels import chosen_names
from roccli.figures.style import Style

MOST_POINTS = 2000
ENCLOSED = (0.5, 0.8, 0.95)  # the share of a Gaussian inside each contour

Cloud = tuple[np.ndarray, Gaussian]  # a class's points, with a line for each feature, and their fit


def draw_density(
    axes: Axes, clouds: Sequence[Cloud], direction: np.ndarray, features: Sequence[str], style: Style
) -> Wordings:
    """`clouds` holds the positives and then the negatives."""
    names = chosen_names([style.words["positive"], style.words["negative"]], style.options)
    colours = style.colours(2) if style.options.color else style.class_colours()
    looks = zip(clouds, colours, "^o", ("solid", "dashed"), strict=True)
    entries = [Entry(_draw_cloud(axes, style, *look), name) for look, name in zip(looks, names, strict=True)]

    first, second = (gaussian.mean for _, gaussian in clouds)
    reach = math.sqrt(max(np.linalg.eigvalsh(gaussian.covariance).clip(0).max() for _, gaussian in clouds))
    half = direction * (max(1.5 * reach, math.dist(first, second) / 2) or 1.0)
    tail, head = (first + second) / 2 - half, (first + second) / 2 + half
    shaft: dict[str, Any] = {"color": "black", "linewidth": 1.8 * style.stroke}
    arrow = shaft | {"arrowstyle": "-|>", "mutation_scale": 18 * style.stroke}
    axes.annotate("", tuple(head), tuple(tail), arrowprops=arrow, zorder=4, annotation_clip=False)
    axes.update_datalim([head, tail])
    style.frame(axes, style.words["projection"], *features)
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.1)
    axes.set_box_aspect(1)
    axes.apply_aspect()
    return [[*entries, Entry(Line2D([], [], marker=">", markevery=[1], **shaft), style.words["direction"])]]


def _draw_cloud(axes: Axes, style: Style, cloud: Cloud, colour: str, marker: str, dashes: str) -> Line2D:
    """Returns its handle for the legend."""
    points, gaussian = cloud
    shown = points[:, :: math.ceil(points.shape[1] / MOST_POINTS)]
    if shown.shape != points.shape:
        style.listener.note(f"the figure shows at most {MOST_POINTS:,} points of a class; its contours use every row")
    alpha = 0.55 if shown.shape[1] < 600 else 0.3
    axes.plot(*shown, marker, color=colour, markersize=3.6 * style.stroke, markeredgewidth=0, alpha=alpha)
    variances, principal_axes = np.linalg.eigh(gaussian.covariance)
    angles = np.linspace(0, 2 * np.pi, 181)
    ellipse = principal_axes * np.sqrt(variances.clip(0)) @ [np.cos(angles), np.sin(angles)]
    contour: dict[str, Any] = {"color": colour, "linestyle": dashes, "linewidth": style.stroke}
    for share in ENCLOSED:
        axes.plot(*(gaussian.mean[:, None] + math.sqrt(-2 * math.log(1 - share)) * ellipse), **contour)
    return Line2D([], [], marker=marker, markersize=4.5 * style.stroke, **contour)
