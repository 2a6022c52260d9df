"""Remove rows of totals, means and the like from among the cases."""

import re
from itertools import compress, islice

import numpy as np

from analysis.reading.cells import BREAK, Cells, is_blank
from analysis.reading.text import fold, is_numeral

_PLAIN = r"(?:grand |sub-? ?)?totals?|sum|means?|average|avg"
_IF_BORNE_OUT = (
    r"s\.?d\.?|std?\.? ?dev\w*|std|standard deviation|median|overall"
    r"|summe|gesamt|mittelwert|somme|moyenne|suma|promedio|totale"
)
_BESIDE = r"standard error|sem?|min|minimum|max|maximum|count|n"
SUMMARY = re.compile(rf"(?:{_PLAIN})[.:]?")  # words that name no case
_MENTION = re.compile(rf"\b(?:{_PLAIN}|{_IF_BORNE_OUT})\b")  # as in "east Total"
_COMPANION = re.compile(rf"(?:{_BESIDE})[.:]?")  # a summary only beside another
_WORD = re.compile("[A-Za-z]{2}")
LABEL_COLUMNS = 3  # of text, besides the first column
LONGEST_STRETCH = 10
MOST_CHECKED = 20  # stretches, and columns, whose sums are checked


def drop_summaries(cells: Cells) -> None:
    """A word such as Total marks a summary if it can be no label, or if the sums bear it out."""
    filled = [text for text in cells.columns.values() if not is_blank(text)]
    worded = [text for text in filled[1:] if _WORD.search(text[:1000] + text[-1000:])]
    keep = np.ones(len(cells.places), dtype=bool)
    for position, text in enumerate(filled[:1] + worded[:LABEL_COLUMNS]):
        if not _WORD.search(text) or not _MENTION.search(text.lower()):
            continue
        labels = [fold(cell) for cell in text.split(BREAK)]
        stretches = _stretches(labels)
        distinct = all(len({labels[n] for n in each}) == len(each) for each in stretches)
        if not (distinct and _add_up(cells, stretches)):
            stretches = _named(labels, stretches) if position == 0 else []
        keep[[row for stretch in stretches for row in stretch]] = False
    if keep.all() or not keep.any():
        return
    for place in cells.places[~keep]:
        cells.skip(place, "a summary, not a case")
    cells.places = cells.places[keep]
    for name, text in cells.columns.items():
        cells.columns[name] = BREAK.join(compress(text.split(BREAK), keep))


def _stretches(labels: list[str]) -> list[range]:
    """Neighbouring rows whose labels speak of summaries, as Mean with SD and Max below it."""
    mentions = set(filter(_MENTION.search, set(labels)))
    words = mentions.union(filter(_COMPANION.fullmatch, set(labels)))
    edges = np.flatnonzero(np.diff([False, *(label in words for label in labels), False])).tolist()
    stretches = map(range, edges[::2], edges[1::2])
    return [stretch for stretch in stretches if any(labels[n] in mentions for n in stretch)]


def _named(labels: list[str], stretches: list[range]) -> list[range]:
    """Stretches with a word such as Total, in a column of ids or else only at the very end."""
    named = [
        stretch
        for stretch in stretches
        if len(stretch) <= LONGEST_STRETCH and any(SUMMARY.fullmatch(labels[n]) for n in stretch)
    ]
    others = [label for label in labels if label and not _MENTION.search(label)]
    are_ids = len(set(others)) > max(len(others) / 2, 5) or all(map(is_numeral, others))
    if are_ids:
        return named if len(others) > len(named) else []
    last = [labels[row] for stretch in named for row in stretch]
    at_the_end = len(named) == 1 and named[0].stop == len(labels)
    return named if at_the_end and len(set(last)) == len(last) else []


def _add_up(cells: Cells, stretches: list[range]) -> bool:
    """Whether nearly every stretch has a row that summarises the cases just above it."""
    stretches = stretches[:MOST_CHECKED]
    if not stretches or max(map(len, stretches)) > LONGEST_STRETCH:
        return False
    end = stretches[-1].stop
    texts = islice(cells.columns.values(), MOST_CHECKED)
    columns = [text.split(BREAK, end)[:end] for text in texts]
    starts = [0] + [stretch.stop for stretch in stretches[:-1]]
    borne_out = [
        any(_summarises(columns, row, slice(start, stretch.start)) for row in stretch)
        for start, stretch in zip(starts, stretches, strict=True)
    ]
    return bool(np.mean(borne_out) >= 0.75)


def _summarises(columns: list[list[str]], row: int, above: slice) -> bool:
    """Whether most numbers of a row are the sum, mean, median or SD of those above them."""
    agreements = []
    for column in columns:
        values = np.array([_value(cell) for cell in column[above]])
        values, stated = values[np.isfinite(values)], _value(column[row])
        if len(values) < 2 or not np.isfinite(stated) or np.ptp(values) == 0:
            continue
        decimals = len(column[row].strip().replace(",", ".").partition(".")[2])
        rounding = 0.51 * 0.1 ** max(decimals, 1) + 1e-9 * abs(stated)
        with np.errstate(over="ignore", invalid="ignore"):
            statistics = [values.sum(), values.mean(), np.median(values), values.std(ddof=1)]
        agreements.append(abs(np.array(statistics) - stated) <= rounding)
    return bool(agreements) and np.mean(agreements, axis=0).max() > 0.6


def _value(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return np.nan
