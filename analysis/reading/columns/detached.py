"""Find values that lie apart from the rest of their column: codes for no value, and slips."""

import re

import numpy as np

from analysis.reading.cells import as_text

CODE = re.compile(r"0|-[1-9]|-?(9+[6-9]|88+|77+)(\.9+)?")  # such as 0, -1, 99, 998 and -999.9
FEWEST_DISTINCT = 10  # fewer values are counts or scores, among which a wide gap is ordinary
WILD_GAP = 8  # in widths of the densest half of the values, which is 1.35 SD if they are normal


def missing_codes(values: np.ndarray) -> list[float]:
    """Return the values that look like codes and are detached from the column's other values."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    ends = {*distinct[:3].tolist(), *distinct[-3:].tolist()}
    codes = sorted((value for value in ends if CODE.fullmatch(as_text(value))), key=abs)
    while codes:
        rest = distinct[~np.isin(distinct, codes)]
        attached = [c for c in codes if not _is_detached(c, counts[distinct == c][0], rest)]
        if not attached:
            break
        codes.remove(attached[0])  # it joins the rest, against which the others are judged again
    return codes


def _is_detached(code: float, count: int, rest: np.ndarray) -> bool:
    """Tell whether a code is far enough from the sorted `rest`, for a code of its kind."""
    if len(rest) < 2:
        return False
    width, gap = rest[-1] - rest[0], max(rest[0] - code, code - rest[-1])
    is_pile = count > 1
    if code == 0:  # a length is seldom less than its own range, so half of that range will do
        return is_pile and len(rest) >= FEWEST_DISTINCT and gap > width / 2
    return gap > width and (is_pile or code <= -9 or code > 99)  # one 99 may well be a count


def wild(values: np.ndarray) -> np.ndarray:
    """Mark the values that a wide gap parts from most of the others."""
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) < FEWEST_DISTINCT:
        return np.zeros(len(values), dtype=bool)
    half = len(distinct) // 2
    # This scale is linear near zero and logarithmic beyond, so that a long tail has no wide gaps.
    scaled = np.arcsinh(distinct / np.median(abs(distinct)))
    densest_half = (scaled[half:] - scaled[:-half]).min()
    piece = np.cumsum(np.diff(scaled, prepend=scaled[0]) > WILD_GAP * densest_half)
    bulk = distinct[piece == piece[half]]
    width = bulk[-1] - bulk[0]
    return (values < bulk[0] - width) | (values > bulk[-1] + width)
