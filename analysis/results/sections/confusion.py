"""A confusion table, shown as a heat map when it has too many groups to fit across a page."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, to_rgba

from analysis.display import figures, style, tables
from analysis.display.output import numbering

HEAT_MAP_GROUPS = range(8, 41)  # fewer fit a table, and the names of more could not be read


def show(confusion: pd.DataFrame, caption: str) -> None:
    """Show the counts of actual groups (rows) by predicted groups, and save them as a table."""
    groups = max(confusion.shape)
    if groups not in HEAT_MAP_GROUPS:
        tables.table(confusion, caption, folded=groups > HEAT_MAP_GROUPS.start)
        return
    number = numbering.next("figure")
    caption += " A cell's shade is its share of the actual group; an empty cell has no case."
    caption += tables.save(confusion, f"of-figure-{number}")
    alt = "A heat map of the counts of actual against predicted groups."
    figures.figure(_heat_map(confusion), caption, alt, number)


def _heat_map(confusion: pd.DataFrame) -> Axes:
    import seaborn as sns  # slow to import, and only this figure needs it

    counts = confusion.to_numpy()
    size = min(9.5, 170 / max(counts.shape))  # of the text, in points
    # Transparent shades, unlike pale ones, also suit a dark page.
    shades = ListedColormap([to_rgba(style.colour(0), alpha) for alpha in np.linspace(0.08, 0.65)])
    axes = style.canvas(height=min(2.2 + 0.22 * len(counts), 6))
    sns.heatmap(
        counts / counts.sum(axis=1, keepdims=True).clip(1),
        mask=counts == 0,
        vmin=0,
        vmax=1,
        cmap=shades,
        cbar=False,
        annot=counts,
        fmt=".0f",
        annot_kws={"color": style.INK, "size": size * min(1, 3 / len(f"{counts.max():.0f}"))},
        xticklabels=[style.label(group, 28) for group in confusion.columns],
        yticklabels=[style.label(group, 28) for group in confusion.index],
        ax=axes,
    )
    axes.set(xlabel="predicted group", ylabel="actual group")
    axes.tick_params(length=0, labelsize=size)
    axes.tick_params(axis="y", rotation=0)
    axes.hlines(range(len(counts) + 1), *axes.get_xlim(), color="#dddddd", linewidth=0.5)
    axes.vlines(range(counts.shape[1] + 1), *axes.get_ylim(), color="#dddddd", linewidth=0.5)
    return axes
