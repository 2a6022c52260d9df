"""Labels that stand beside points of a plot without colliding."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Affine2D

from analysis.display.style import GREY, Look
from analysis.models.arrays import Array

# Lengths are in points.
DISTANCES = np.arange(3, 160, 6)  # how far from its point a label may stand
ANGLES = np.radians(np.arange(90, 450, 15))  # and in which directions, starting from above
MARGIN = 3.0  # the room that is kept clear around a label
HIDING_COST = 10  # a label moves so much further to hide no dot instead of one
CROSSING_COST = 70  # and so much to keep labels and lines from crossing


def label_point(axes: Axes, text: str, point: Array, colour: str | None = None) -> Annotation:
    """Label a point, in a box of this colour or else in italics. A line leads to the point."""
    box = {
        "boxstyle": "round,pad=0.18",
        "facecolor": ("white", 0.85 if colour else 0.6),
        "edgecolor": colour or "none",
    }
    leader = {"arrowstyle": "-", "color": colour or GREY, "linewidth": 0.7, "shrinkA": 0}
    look: Look = {"bbox": box, "style": "normal" if colour else "italic"}
    look |= {"textcoords": "offset points", "ha": "center", "va": "center", "size": 8.5}
    return axes.annotate(text, (point[0], point[1]), (0, 0), arrowprops=leader, zorder=5, **look)


def spread(axes: Axes, labels: Sequence[Annotation], dots: Array) -> None:
    """Move each label in turn to a place near its point, clear of other labels and their lines.

    Of such places it prefers one that hides few of the (m, 2) dots. Call this last, when the
    figure has all its parts.
    """
    figure: Any = axes.get_figure(root=True)
    figure.get_layout_engine().execute(figure)
    to_points = axes.transData + Affine2D().scale(72 / figure.dpi)
    points, dots = to_points.transform([each.xy for each in labels]), to_points.transform(dots)
    frame = axes.viewLim.transformed(to_points)
    directions = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
    boxes = np.empty((0, 2, 2))  # the centre and the half sides of each label that has a place
    lines = points  # spots along the lines that lead to them, and every labelled point
    for each, point in zip(labels, points, strict=True):
        half = Text.get_window_extent(each).size * 72 / figure.dpi / 2
        room = half + MARGIN
        to_edge = 1 / np.abs(directions / room).max(axis=1, keepdims=True)
        offsets = np.vstack([directions * (to_edge + distance) for distance in DISTANCES])
        places = np.clip(point + offsets, frame.min + room, frame.max - room)
        leaders = np.linspace(point, places, 16, axis=1)
        overlaps = _within(places, boxes[:, 0], boxes[:, 1] + room + MARGIN / 2)
        crossings = _within(leaders, boxes[:, 0], boxes[:, 1]).sum(axis=1)
        crossings += _within(places, lines, room)
        cost = DISTANCES.repeat(len(ANGLES)) + HIDING_COST * np.sqrt(_within(places, dots, room))
        best = np.lexsort([cost + CROSSING_COST * np.sqrt(crossings), overlaps])[0]
        each.xyann = places[best] - point
        boxes = np.append(boxes, [[places[best], half]], axis=0)
        lines = np.vstack([lines, leaders[best]])


def _within(places: Array, centres: Array, reach: Array) -> Array:
    """Count, for each of the (..., 2) places, the (m, 2) centres within reach along both axes."""
    return (np.abs(places[..., None, :] - centres) < reach).all(axis=-1).sum(axis=-1)
