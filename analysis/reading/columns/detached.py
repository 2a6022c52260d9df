"""Find values that lie apart from the rest of their column: codes for no value, and slips."""

import re

import numpy as np

from analysis.reading.cells import as_text

CODE = re.compile(r"0|-[1-9]|-?(9+[6-9]|88+|77+)(\.9+)?")  # such as 0, -1, 99, 998 and -999.9
FEWEST_DISTINCT = 10  # fewer values are counts or scores, among which a wide gap is ordinary
SMALL_COUNT = 30  # whole numbers that start above this are likelier millimetres than counts
# Distances are in widths of the densest half of the values, which is 1.35 SD if they are normal.
SHORT_TAIL, FAR_OUT = 5, 80  # from the median; a long tail has values in between
WIDE_GAP, FAR_ON_LOGS = 2, 7  # on a logarithmic scale, where a long tail reaches about 3
FEWEST_IN_PILE = 5  # so many values, at several times the others, may be in another unit


def missing_codes(values: np.ndarray) -> list[float]:
    """Return the values that look like codes and are detached from the column's other values."""
    present = values[~np.isnan(values)]
    distinct = np.unique(present)
    ends = {*distinct[:3].tolist(), *distinct[-3:].tolist()}
    codes = sorted((value for value in ends if CODE.fullmatch(as_text(value))), key=abs)
    while codes:
        rest = distinct[~np.isin(distinct, codes)]
        attached = [code for code in codes if not _is_detached(code, present, rest)]
        if not attached:
            break
        codes.remove(attached[0])  # it joins the rest, against which the others are judged again
    return codes


def _is_detached(code: float, values: np.ndarray, rest: np.ndarray) -> bool:
    """Tell whether a code is far enough from the sorted `rest`, for a code of its kind."""
    if len(rest) < 2:
        return False
    width, gap = rest[-1] - rest[0], max(rest[0] - code, code - rest[-1])
    count = int(np.count_nonzero(values == code))
    if code == 0:
        # Zero is never far from a length, so half the usual gap will do. It is real if most rows
        # have it, and counts often have a pile of real zeros.
        may_be_counts = rest[0] < SMALL_COUNT and not (rest % 1).any()
        is_far = len(rest) >= FEWEST_DISTINCT and gap > width / 2
        return is_far and not may_be_counts and 1 < count <= len(values) / 2
    if count == 1 and -9 < code < 100:
        return False  # a single -1 or 99 may well be real
    return gap > max(width, abs(code) / 3)  # and so is 99 among years or percentages in the 90s


def are_beyond_doubt(codes: list[float], rest: np.ndarray) -> bool:
    """Tell whether codes can only mean no value, as -99 does among scores from 1 to 5.

    Among measurements it might mean too little to measure, which is for the user to say.
    """
    return max(codes) <= -99 and bool(np.isin(rest[~np.isnan(rest)], range(SMALL_COUNT)).all())


def wild(values: np.ndarray) -> np.ndarray:
    """Mark the values that a wide gap parts from most of the others."""
    if np.count_nonzero(values == 0) > 1:  # a pile of zeros is for `missing_codes` to judge
        values = np.where(values == 0, np.nan, values)
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) < FEWEST_DISTINCT:
        return np.zeros(len(values), dtype=bool)
    widths = abs(values - np.median(distinct)) / _densest_half(distinct)
    if (far := widths > FAR_OUT).any() and not (widths[~far] > SHORT_TAIL).any():
        return far
    # This scale is linear near zero and logarithmic beyond, so that a long tail has no wide gaps.
    scaled = np.arcsinh(distinct / np.quantile(abs(distinct), 0.25))
    gaps, half = np.diff(scaled), _densest_half(scaled)
    is_far = abs(scaled - np.median(scaled)) > FAR_ON_LOGS * half
    n_below = np.arange(1, len(scaled))
    parts_piles = (np.minimum(n_below, n_below[::-1]) >= FEWEST_IN_PILE) & (gaps > np.log(3))
    piece = np.r_[0, (gaps > WIDE_GAP * half) & (is_far[:-1] | is_far[1:] | parts_piles)].cumsum()
    bulk = distinct[piece == piece[len(piece) // 2]]
    width = bulk[-1] - bulk[0]
    return (values < bulk[0] - width) | (values > bulk[-1] + width)


def _densest_half(ordered: np.ndarray) -> float:
    """Return the width of the shortest interval that holds half of the values."""
    half = len(ordered) // 2
    return float((ordered[half:] - ordered[:-half]).min())
