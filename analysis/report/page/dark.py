"""Figures that follow a reader's dark mode: greys are turned over, and colours are lightened."""

import re
from urllib.parse import quote

FOR_WHITE, FOR_BLACK = 0x18, 0xF0  # their levels of grey; the first is page.css's dark --paper
LIFT = 0.25  # the share of the way to white that a colour goes


def adaptable(markup: str) -> str:
    """Give each SVG image a style of its own for dark mode, since the page's cannot reach it."""
    return re.sub(r'(src="data:image/svg\+xml,.*?%3E)([^"]*)', _styled, markup)


def _styled(image: re.Match[str]) -> str:
    opening, drawing = image.groups()
    rules = [f"svg{{fill:{_for_dark('000000')}}}"]  # black is the default, and is not written out
    for part, colour in sorted(set(re.findall(r"(fill|stroke): %23([0-9a-f]{6})", drawing))):
        rules.append(f"[style*='{part}: #{colour}']{{{part}:{_for_dark(colour)}!important}}")
    style = f"<style>@media (prefers-color-scheme:dark){{{''.join(rules)}}}</style>"
    return opening + quote(style, safe=" =:/;,()'") + drawing


def _for_dark(colour: str) -> str:
    levels = bytes.fromhex(colour)
    is_grey = len(set(levels)) == 1
    at_none, at_full = (FOR_BLACK, FOR_WHITE) if is_grey else (LIFT * 255, 255)
    return "#" + bytes(round(at_none + (at_full - at_none) * each / 255) for each in levels).hex()
