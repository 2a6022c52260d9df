"""One look for every figure: the canvas, a colour and marker per group and method, and labels."""

from collections.abc import Iterable
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from analysis.models.arrays import Array

Look = dict[str, Any]  # keywords for `plot`

# Okabe and Ito's colours. Markers and dashes repeat what colour says, for grey printers.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333"]
MARKERS = "o^sDvPX*<>h"
FONT = "DejaVu Sans"
INK, GREY = "#222222", "#777777"
COLUMN_WIDTH, PANEL_HEIGHT = 6.0, 3.3  # in inches: a figure fills one column of a page
MOST_POINTS = 600  # a scatter of more rows shows a sample of them
MOST_KEYS = 12  # a legend of more groups is left out
KEY_LINE, KEY_SYMBOL = 76, 7  # the width of a key, and of each symbol in it, in characters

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
        **dict.fromkeys(["xtick.labelsize", "ytick.labelsize", "legend.fontsize"], 9.5),
        **dict.fromkeys(["axes.spines.top", "axes.spines.right", "legend.frameon"], False),
        **dict.fromkeys(["axes.linewidth", "xtick.major.width", "ytick.major.width"], 0.7),
        **dict.fromkeys(["xtick.major.size", "ytick.major.size"], 3),
        "legend.title_fontsize": 9.5,
        "legend.columnspacing": 1.2,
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
    """A figure of one column's width. `height` is that of each row of panels, in inches."""
    across = min(across, panels)
    down = -(-panels // across)
    room_for_key = 0.5 if down > 1 else 0
    figure = Figure((COLUMN_WIDTH, height * down + room_for_key), layout="constrained")
    axes = list(figure.subplots(down, across, squeeze=False, **shared).flat)
    for spare in axes[panels:]:
        spare.remove()
    for above in axes[panels - across : panels]:
        above.tick_params(labelbottom=True)
    return figure, axes[:panels]


def label(text: object, longest: int = 44) -> str:
    """A user's text as a label. The zero-width space keeps a legend from hiding "_ctrl"."""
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
    """How `plot` draws the rows of a group."""
    look = {"color": colour(group), "marker": MARKERS[group % len(MARKERS)], "linestyle": ""}
    return {**look, "markeredgewidth": 0, "markersize": 5, "alpha": 0.8, **changes}


def legend(figure: Figure, axes: Axes, title: object = None) -> None:
    """Put one key above the whole figure, from the labelled lines of one panel."""
    handles, labels = axes.get_legend_handles_labels()
    if 0 < len(labels) <= MOST_KEYS:
        key_above(figure, handles, labels, title)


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


def some_rows(codes: Array, most: int = MOST_POINTS) -> Array:
    """Positions of all the rows or, if they are too many to draw, of a sample from each group."""
    if len(codes) <= most:
        return np.arange(len(codes))
    random, quota = np.random.default_rng(0), max(most // (int(codes.max()) + 1), 3)
    groups = (np.flatnonzero(codes == k) for k in np.unique(codes))
    return np.concatenate([random.choice(g, min(quota, len(g)), replace=False) for g in groups])


def jitter(count: int) -> Array:
    """Offsets that keep the dots of a strip off one another."""
    return np.random.default_rng(0).uniform(-0.3, 0.3, count)


def strips(axes: Axes, scores: Array, numbers: Array, groups: Any, means: Array) -> None:
    """A strip of dots for each group, with a bar at its mean. `numbers` count groups from 0."""
    heights = numbers + jitter(len(numbers))
    for k, group in enumerate(groups):
        axes.plot(scores[numbers == k], heights[numbers == k], label=label(group), **dots(k))
    axes.plot(means, range(len(groups)), "|", color=INK, markersize=22)
    axes.set(yticks=[], ylim=(len(groups) - 0.4, -0.6))
    axes.spines.left.set_visible(False)


def shade_regions(axes: Axes, scores: Any) -> None:
    """Tint the part of the axes that each group wins. scores: (m, 2) points -> (m, K)."""
    across, up = np.linspace(*axes.get_xlim(), 70), np.linspace(*axes.get_ylim(), 70)
    grid = np.stack(np.meshgrid(across, up), axis=-1)
    values = scores(grid.reshape(-1, 2)).reshape(70, 70, -1)
    second, best = np.moveaxis(np.sort(values, axis=2)[:, :, -2:], 2, 0)
    for k in np.unique(values.argmax(axis=2)):
        lead = values[:, :, k] - np.where(values[:, :, k] == best, second, best)
        axes.contourf(across, up, lead, [0, np.inf], colors=[colour(k)], alpha=0.1)
        if lead.min() < 0 < lead.max():
            axes.contour(across, up, lead, [0], colors=GREY, linewidths=0.8)
