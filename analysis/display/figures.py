"""The one way in which a figure is shown, still or with a slider."""

import html
import io
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, fontManager, get_font
from matplotlib.text import Text

from analysis.display.output import exhibit, numbering
from analysis.display.style import COLUMN_WIDTH, FONT, key_above

PIXELS_AN_INCH = 110  # on a screen
PRINT_DPI = 300  # what journals ask for
TALLEST_GRID = 6.0  # in inches, so that a grid of panels and its caption share a page

Plot = Any  # a Figure, an Axes or one of seaborn's grids: whatever a plotting call returns

# Shows the chosen frame, and tells a screen reader its label. It is inline so that JupyterLab,
# which runs no script element twice, and the page can share it.
ON_INPUT = (
    "const box=this.closest('.frames'),frames=box.querySelectorAll('img');"
    "frames.forEach((frame,i)=>{frame.style.display=i==this.value?'':'none'});"
    "const label=frames[this.value].dataset.label;"
    "box.querySelector('output').textContent=label;this.setAttribute('aria-valuetext',label)"
)


def figure(
    plot: Plot, caption: str, alt: str, number: str | None = None, cover: bool = False
) -> None:
    """Show a figure. The caption says what it asks; `alt` says what is drawn.

    Without a `number` it takes the next one. The `cover` also opens the page of lessons.
    """
    number = number or numbering.next("figure")
    drawing = _finished(plot)
    svg = _svg(drawing)
    _save(drawing, svg, number)
    exhibit("figure", _image(drawing, svg, alt), _plain(alt), number, caption, cover=cover)


def slider(
    draw: Callable[[Any], Plot],
    values: Sequence[Any],
    label: Callable[[Any], str],
    caption: str,
    alt: str,
    start: int = 0,
    number: str | None = None,
) -> None:
    """Draw a frame for each value. Frame `start` is also the still, in print or without scripts.

    Every frame must have the same panels. They keep the places that they have in the first.
    """
    number = number or numbering.next("figure")
    labels = [html.escape(label(value)) for value in values]
    frames: list[str] = []
    places: list[Any] = []
    for position, (value, text) in enumerate(zip(values, labels, strict=True)):
        drawing = _finished(draw(value))
        if position > 0:
            drawing.set_layout_engine(None)
            for axes, place in zip(drawing.axes, places, strict=True):
                axes.set_position(place)
        svg = _svg(drawing)
        places = [axes.get_position(original=True) for axes in drawing.axes]
        attributes = f' data-label="{text}"'
        if position == start:
            _save(drawing, svg, number)
        else:
            attributes += ' style="display:none"'
        frames.append(_image(drawing, svg, f"{alt} {text}.", attributes))
    control = (
        '<div><label class="control mathjax_ignore">'
        f'<input type="range" min="0" max="{len(values) - 1}" '
        'data-lm-suppress-shortcuts="true" '  # or JupyterLab takes the arrow keys
        f'value="{start}" autocomplete="off" aria-valuetext="{labels[start]}" '
        f'oninput="{html.escape(ON_INPUT)}"> <output>{labels[start]}</output></label></div>'
    )
    markup = f'<div class="frames">{"".join(frames)}{control}</div>'
    exhibit("figure", markup, _plain(alt), number, caption, cover=False)


def _finished(plot: Plot) -> Figure:
    """Return the plot's figure, laid out for one column, and closed so that it is shown once.

    The key of an Axes or of a grid moves above the figure. A Figure keeps the keys that it has.
    """
    drawing: Figure = plot.figure
    if pyplot := sys.modules.get("matplotlib.pyplot"):  # only pyplot keeps figures open
        pyplot.close(drawing)
    if plot is not drawing:
        drawing.set_size_inches(COLUMN_WIDTH, min(drawing.get_figheight(), TALLEST_GRID))
        key_above(drawing)
    if drawing.get_constrained_layout():
        return drawing
    # A constrained layout cannot take over a colour bar that was placed without it.
    has_colour_bar = any(axes.get_label() == "<colorbar>" for axes in drawing.axes)
    drawing.set_layout_engine("tight" if has_colour_bar else "constrained")
    return drawing


def _svg(drawing: Figure) -> str:
    text = io.StringIO()
    blank = dict.fromkeys(["Date", "Creator", "Format", "Type"])
    drawing.savefig(text, format="svg", metadata=blank)
    return text.getvalue()


def _save(drawing: Figure, svg: str, number: str) -> None:
    path = numbering.file("figure", number, ".svg")
    if path is None:
        return
    path.write_bytes(svg.encode())
    drawing.set_layout_engine(None)  # the SVG has settled the layout
    if lacking := {ord(each) for each in set(svg) if each.isprintable()} - _letters(findfont(FONT)):
        # A PNG needs an installed font for Chinese, say. Last Resort has only boxes.
        fonts = (font for font in fontManager.ttflist if "Last Resort" not in font.name)
        others = sorted({font.name for font in fonts if lacking & _letters(font.fname)})
        for text in drawing.findobj(Text):
            text.set_fontfamily([FONT, *others])
    drawing.savefig(path.with_suffix(".png"), dpi=PRINT_DPI, pil_kwargs={"compress_level": 2})


def _letters(font_file: str) -> set[int]:
    return set(get_font(font_file).get_charmap()) if Path(font_file).exists() else set()


def _image(drawing: Figure, svg: str, alt: str, attributes: str = "") -> str:
    """Put an SVG inside an image element, where its ids cannot collide with another figure's."""
    source = "data:image/svg+xml," + quote(_compact(svg), safe=" =:/;,()'")
    width, height = (round(side * PIXELS_AN_INCH) for side in drawing.get_size_inches())
    described = html.escape(_plain(alt))
    return f'<img src="{source}" alt="{described}" width="{width}" height="{height}"{attributes}>'


def _plain(alt: str) -> str:
    return " ".join(html.unescape(alt).split())


def _compact(svg: str) -> str:
    """Return the same picture in fewer bytes, none of which depend on a number's last digits."""
    ids: dict[str, str] = {}  # matplotlib's are hashes of unrounded coordinates

    def short_id(match: re.Match[str]) -> str:
        return ids.setdefault(match[0], f"i{len(ids)}")

    def short_tag(match: re.Match[str]) -> str:
        tag = " ".join(match[0].split()).replace("'", "").replace('"', "'")
        tag = re.sub(r"\b(?:[mph]|image|C\d+_\d+_)[0-9a-f]{10}\b", short_id, tag)
        if "scale(" in tag or "matrix(" in tag:  # a factor needs its digits
            return tag
        return re.sub(r"-?\d+\.\d{3,}", lambda digits: f"{float(digits[0]):z.2f}", tag)

    visible = re.sub(r'<path [^>]* style="fill: none"/>', "", svg[svg.index("<svg") :])
    return re.sub(r"<[^>]*>\s*", short_tag, visible)
