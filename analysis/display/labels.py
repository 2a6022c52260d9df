"""Labels that stand beside points of a plot without colliding."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from analysis.display.style import GREY, Look
from analysis.models.arrays import Array

# Lengths are in points.
DISTANCES = np.arange(3, 120, 6)  # how far from its point a label may stand
ANGLES = np.radians(np.arange(90, 450, 15))  # and in which directions, starting from above
MARGIN = 3.0  # the room that is kept clear around a label
HIDING_COST = 10  # a label moves so much further to hide no dot instead of one
CROSSING_COST = 40  # and so much to keep labels and lines from crossing


def label_points(axes: Axes, labels: list[tuple[str, Array, str | None]], dots: Array) -> None:
    """Label points, each given as its text, its place, and the colour of a box or None for italics.

    Each label in turn takes a place near its point that is clear of the other labels and points,
    and hides few of their lines and of the (m, 2) dots. Call this when the figure is complete.
    """
    figure: Any = axes.get_figure(root=True)
    axes.autoscale_view()
    figure.get_layout_engine().execute(figure)
    to_points = axes.transData + Affine2D().scale(72 / figure.dpi)
    points, dots = to_points.transform([xy for _, xy, _ in labels]), to_points.transform(dots)
    frame = axes.viewLim.transformed(to_points)
    directions = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
    boxes = np.empty((0, 2, 2))  # the centre and the half sides of each label that has a place
    lines = np.empty((0, 2))  # spots along the lines that lead to them
    for (text, xy, colour), point in zip(labels, points, strict=True):
        look: Look = {"ha": "center", "va": "center", "size": 8.5, "zorder": 5}
        look["style"] = "normal" if colour else "italic"
        look["bbox"] = {"boxstyle": "round,pad=0.18", "fc": ("white", 0.8), "ec": colour or "none"}
        look["arrowprops"] = {"arrowstyle": "-", "color": colour or GREY, "lw": 0.7, "shrinkA": 0}
        each = axes.annotate(text, (xy[0], xy[1]), (0, 0), textcoords="offset points", **look)
        half = Text.get_window_extent(each).size * 72 / figure.dpi / 2
        room = half + MARGIN
        to_edge = 1 / np.abs(directions / room).max(axis=1, keepdims=True)
        offsets = np.vstack([directions * (to_edge + distance) for distance in DISTANCES])
        places = np.clip(point + offsets, frame.min + room, frame.max - room)
        leaders = np.linspace(point, places, 16, axis=1)
        overlaps = _within(places, boxes[:, 0], boxes[:, 1] + room + MARGIN / 2)
        overlaps += _within(places, points, room)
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
