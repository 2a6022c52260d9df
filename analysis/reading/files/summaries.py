"""Find rows of totals, means and the like among the cases."""

import re
from itertools import islice

import numpy as np

from analysis.reading.cells import Cells, is_blank
from analysis.reading.text import fold, is_numeral

SUMMARY = re.compile(r"(?:(?:grand |sub-? ?)?totals?|sum|means?|average|avg)[.:]?")  # never a case
MENTION = re.compile(  # as in "east Total"; these count only if the numbers agree
    rf"\b(?:{SUMMARY.pattern}|s\.?d\.?|std?\.? ?dev\w*|std|standard deviation|median|overall"
    r"|summe|gesamt|mittelwert|somme|moyenne|suma|promedio|totale)\b"
)
COMPANION = re.compile(r"(?:standard error|sem?|min|minimum|max|maximum|count|n)[.:]?")
LABEL_COLUMNS = 4  # a summary's label stands in one of the first columns of text
LONGEST_BLOCK = 10  # more rows than this, one below another, are cases
MOST_CHECKED = 20  # blocks, and columns, whose arithmetic is checked
AGREEING_SHARE = 2 / 3  # of blocks, and of columns; a real summary may have a wrong cell or two
COMMON_SHARE = 0.2  # a value that this many cases have can equal their median by chance


def find_summaries(cells: Cells) -> np.ndarray:
    """Mark the rows whose label speaks of a summary, and whose numbers or place confirm it."""
    found = np.zeros(len(cells.places), dtype=bool)
    first = next((name for name, column in cells.columns.items() if not is_blank(column)), None)
    texts = {name: text for name, text in cells.columns.items() if isinstance(text, str)}
    worded = (name for name, text in texts.items() if name == first or _has_words(text))
    for name in islice(worded, LABEL_COLUMNS):
        if not re.search("[A-Za-z]{2}", texts[name]) or not MENTION.search(texts[name].lower()):
            continue
        labels = list(map(fold, cells.texts(name)))
        blocks = _blocks(labels)
        no_repeats = all(len({labels[n] for n in block}) == len(block) for block in blocks)
        if not (no_repeats and _add_up(cells, blocks)):
            blocks = _plainly_named(labels, blocks) if name == first else []
        found[[row for block in blocks for row in block]] = True
    return found


def _has_words(text: str) -> bool:
    return re.search("[A-Za-z]{2}", text[:1000] + text[-1000:]) is not None


def _blocks(labels: list[str]) -> list[range]:
    """Return the blocks of rows whose labels speak of summaries, as Mean with Max below it."""
    mentions = set(filter(MENTION.search, set(labels)))
    words = mentions.union(filter(COMPANION.fullmatch, set(labels)))
    edges = np.flatnonzero(np.diff([False, *(label in words for label in labels), False])).tolist()
    blocks = [block for block in map(range, edges[::2], edges[1::2]) if len(block) <= LONGEST_BLOCK]
    return [block for block in blocks if any(labels[n] in mentions for n in block)]


def _plainly_named(labels: list[str], blocks: list[range]) -> list[range]:
    """Return the blocks with a word such as Total: among ids, or else only at the very end."""
    named = [block for block in blocks if any(SUMMARY.fullmatch(labels[n]) for n in block)]
    others = [label for label in labels if label and not MENTION.search(label)]
    if len(set(others)) > max(len(others) / 2, 5) or all(map(is_numeral, others)):
        return named if len(others) > len(named) else []
    at_the_end = len(named) == 1 and named[0].stop == len(labels)
    return named if at_the_end and len(set(labels[named[0].start :])) == len(named[0]) else []


def _add_up(cells: Cells, blocks: list[range]) -> bool:
    """Tell whether nearly every block has a row that summarises the cases just above it."""
    if not (blocks := blocks[:MOST_CHECKED]):
        return False
    columns = [cells.texts(name, blocks[-1].stop) for name in islice(cells.columns, MOST_CHECKED)]
    starts = [0] + [block.stop for block in blocks[:-1]]
    confirmed = [
        any(_summarises(columns, row, slice(start, block.start)) for row in block)
        for start, block in zip(starts, blocks, strict=True)
    ]
    return bool(np.mean(confirmed) >= AGREEING_SHARE)


def _summarises(columns: list[list[str]], row: int, above: slice) -> bool:
    """Tell whether most numbers of a row are the sum, mean, median or SD of those above them."""
    agreements = []
    for column in columns:
        values = np.array([_value(cell) for cell in column[above]])
        values, stated = values[np.isfinite(values)], _value(column[row])
        is_common = (values == stated).sum() > max(1, COMMON_SHARE * len(values))
        if len(values) < 2 or not np.isfinite(stated) or is_common:
            continue
        decimals = len(column[row].strip().replace(",", ".").partition(".")[2])
        rounding = 0.51 * 0.1 ** max(decimals, 1) + 1e-9 * abs(stated)
        with np.errstate(over="ignore", invalid="ignore"):
            statistics = [values.sum(), values.mean(), np.median(values), values.std(ddof=1)]
        agreements.append(abs(np.array(statistics) - stated) <= rounding)
    return bool(agreements) and np.mean(agreements, axis=0).max() >= AGREEING_SHARE


def _value(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return np.nan
