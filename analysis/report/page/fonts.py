"""The page's fonts, cut down to the characters that it uses, so that it needs no network."""

import base64
import io
from importlib.metadata import distribution

from fontTools import subset
from fontTools.ttLib import TTFont

BOOK = "matplotlib/mpl-data/fonts/ttf/STIXGeneral{}.ttf"
BOOK_FACES = {  # the end of each file's name, and its CSS description
    "": "font-weight:400",
    "Italic": "font-style:italic",
    "Bol": "font-weight:700",
    "BolIta": "font-weight:700;font-style:italic",
}
MATHS = "ziamath/fonts/STIXTwoMath-Regular.ttf"
# A browser swaps each lone letter in a formula for its twin among the mathematical italics, and
# draws the root sign, though neither is in the page's text.
IMPLIED = "√" + "".join(map(chr, [0x210E, *range(0x1D434, 0x1D468), *range(0x1D6E2, 0x1D71C)]))


def font_faces(page: str) -> str:
    characters = "".join(set(page))
    rules = [
        _rule(BOOK.format(face), f"font-family:Book;{description}", characters)
        for face, description in BOOK_FACES.items()
    ]
    if "<math" in page:
        rules.append(_rule(MATHS, "font-family:Maths", characters + IMPLIED))
    return "\n".join(rules)


def _rule(file: str, description: str, characters: str) -> str:
    """Return a font's CSS. It stays uncompressed, since each zlib would give other bytes."""
    path = distribution(file.partition("/")[0]).locate_file(file)  # in the package named first
    font = TTFont(str(path), recalcBBoxes=False, recalcTimestamp=False)
    options = subset.Options(layout_features=["kern", "liga", "ssty"], hinting=False)
    options.drop_tables += ["FFTM"]
    options.name_IDs += [13, 14]  # the font's licence travels with it
    cutter = subset.Subsetter(options)
    cutter.populate(text=characters)
    cutter.subset(font)
    font.save(packed := io.BytesIO())
    source = f"url(data:font/ttf;base64,{base64.b64encode(packed.getvalue()).decode()})"
    return f"@font-face{{{description};src:{source}}}"
