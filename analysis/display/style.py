"""The one theme of every figure, and the parts that several figures share.

Importing this module sets the theme, for matplotlib and so for seaborn.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import Any

import matplotlib as mpl
import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator
from matplotlib.transforms import Bbox, BboxTransform

from analysis.models.arrays import Array

Look = dict[str, Any]  # keywords for `plot`

# Okabe and Ito's colours. Markers and dashes repeat what colour says, for grey printers.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333"]
MARKERS = "o^sDvPX*<>h"
FONT = "DejaVu Sans"
INK, GREY = "#222222", "#777777"
COLUMN_WIDTH, PANEL_HEIGHT = 6.0, 3.3  # in inches: a figure fills one column of a page
MOST_POINTS = 1000  # more dots hide each other and swell the page, so a sample is drawn
KEY_LINE, KEY_SYMBOL = 76, 7  # the width of a key, and of each symbol in it, in characters
REGION_CELLS = 400  # across the axes, so that a cell is no wider than a boundary's line

mpl.rcdefaults()  # a reader's own matplotlibrc must not change the report
mpl.rcParams.update(
    {
        **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor"], INK),
        **dict.fromkeys(["xtick.color", "ytick.color"], INK),
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.axisbelow": True,
        "patch.edgecolor": "white",
        "patch.force_edgecolor": True,
        "lines.solid_capstyle": "round",
        "font.family": [FONT, "sans-serif"],
        "font.size": 10,
        **dict.fromkeys(["axes.labelsize", "axes.titlesize"], 10),
        **dict.fromkeys(["xtick.labelsize", "ytick.labelsize"], 9.5),
        **dict.fromkeys(["legend.fontsize", "legend.title_fontsize"], 9.5),
        **dict.fromkeys(["axes.spines.top", "axes.spines.right", "legend.frameon"], False),
        **dict.fromkeys(["axes.linewidth", "xtick.major.width", "ytick.major.width"], 0.7),
        **dict.fromkeys(["xtick.major.size", "ytick.major.size"], 3),
        "legend.columnspacing": 1.4,
        "legend.handletextpad": 0.4,
        "axes.titlelocation": "left",
        "lines.linewidth": 1.5,
        "lines.markersize": 5,
        "figure.figsize": (COLUMN_WIDTH, PANEL_HEIGHT),
        "figure.constrained_layout.wspace": 0.07,
        "figure.constrained_layout.hspace": 0.05,
        "text.parse_math": False,  # a dollar sign in a label is a dollar sign
        "svg.fonttype": "none",
        "svg.hashsalt": "lda-report",
    }
)


def canvas(
    panels: int = 1, height: float = PANEL_HEIGHT, across: int = 2, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """Return a figure of one column's width and its panels, each `height` inches tall."""
    across = min(across, panels)
    down = math.ceil(panels / across)
    room_for_key = 0.5 if down > 1 else 0
    figure = Figure((COLUMN_WIDTH, height * down + room_for_key), layout="constrained")
    axes = list(figure.subplots(down, across, squeeze=False, **shared).flat)
    for spare in axes[panels:]:
        spare.remove()
    for above in axes[panels - across : panels]:
        above.tick_params(labelbottom=True)
    return figure, axes[:panels]


def label(text: object, longest: int = 44) -> str:
    """Return a user's text as a label. A zero-width space keeps a key from hiding "_ctrl"."""
    shown = " ".join("".join(c if c.isprintable() else " " for c in str(text)).split())
    if len(shown) > longest:
        shown = f"{shown[: longest - 8]}…{shown[-7:]}"
    return f"\u200b{shown}" if shown.startswith("_") else shown


def colour(group: int) -> str:
    return COLOURS[group % len(COLOURS)]


def markers(groups: int) -> list[str]:
    """Return a marker for each of so many groups, as seaborn's `markers` takes them."""
    return [MARKERS[group % len(MARKERS)] for group in range(groups)]


def dots(group: int, **changes: Any) -> Look:
    """Return the keywords with which `plot` draws the rows of a group."""
    look = {"color": colour(group), "marker": markers(group + 1)[group], "linestyle": ""}
    return {**look, "markeredgewidth": 0, "alpha": 0.8, **changes}


def legend(figure: Figure, axes: Axes, title: object = None) -> None:
    """Put one key above the whole figure, from the labelled lines of one panel."""
    key_above(figure, *axes.get_legend_handles_labels(), title)


def key_above(figure: Figure, handles: list[Any], labels: list[str], title: object = None) -> None:
    """Put a key above the figure, in as many columns as fit across it."""
    widths = [len(text) + KEY_SYMBOL for text in labels]
    columns = len(labels) if sum(widths) <= KEY_LINE else max(KEY_LINE // max(widths), 1)
    heading = label(title) if title else None
    figure.legend(handles, labels, loc="outside upper center", ncols=columns, title=heading)


def as_percent(axis: Any) -> None:
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda v, _: f"{100 * v:z.4g}%".replace("-", "−")))


def log_x(axes: Axes, ticks: Iterable[float]) -> None:
    axes.set_xscale("log")
    ticks = list(ticks)
    axes.set_xticks(ticks, [f"{tick:,g}" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())


def some_rows(codes: Array) -> Array:
    """Return the positions of the rows to draw: all, or the same share of each group's.

    The counts are rounded up, so that no group vanishes.
    """
    if len(codes) <= MOST_POINTS:
        return np.arange(len(codes))
    random, share = np.random.default_rng(0), MOST_POINTS / len(codes)
    groups = (np.flatnonzero(codes == k) for k in np.unique(codes))
    samples = [random.choice(rows, math.ceil(share * len(rows)), replace=False) for rows in groups]
    return np.concatenate(samples)


def jitter(count: int) -> Array:
    """Return offsets that keep the dots of a strip off one another."""
    return np.random.default_rng(0).uniform(-0.3, 0.3, count)


def shade_regions(axes: Axes, scores: Callable[[Array], Array]) -> None:
    """Tint the part of the axes where each group's score is largest, and draw the boundaries.

    `scores` turns (m, 2) points into (m, K) scores. The axes keep the limits that they have.
    """
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
    in_cells = Bbox.from_bounds(0, 0, REGION_CELLS, REGION_CELLS)
    to_data = BboxTransform(in_cells, axes.viewLim).frozen()

    def draw(lines: Sequence[Any], **look: Any) -> None:
        simplified = [Path(line).cleaned(remove_nans=True, simplify=True) for line in lines]
        path = to_data.transform_path(Path.make_compound_path(*simplified))
        axes.add_artist(PathPatch(path, capstyle="round", **look))

    cells = np.arange(REGION_CELLS + 1)
    grid = np.stack(np.meshgrid(cells, cells), axis=-1).reshape(-1, 2)
    values = scores(to_data.transform(grid)).T.reshape(-1, len(cells), len(cells))
    winners = np.unique(values.argmax(axis=0))
    for k in winners:
        lead = values[k] - np.delete(values, k, axis=0).max(axis=0)
        polygons: Any = contour_generator(z=lead, fill_type="OuterOffset").filled(0, np.inf)
        rings = []
        for points, starts in zip(*polygons, strict=True):
            rings += np.split(points, starts[1:-1])
        draw(rings, facecolor=colour(k), alpha=0.1, linewidth=0, zorder=0)
    for j, k in combinations(winners, 2):
        ties: Any = contour_generator(z=values[j] - values[k]).lines(0)
        for line in ties:  # a tie is a boundary only where no third group beats the two
            line[~np.isin(scores(to_data.transform(line)).argmax(axis=1), [j, k])] = np.nan
        draw(ties, fill=False, edgecolor=GREY, linewidth=0.8)
