"""Read a DataFrame, with what its types declare about its columns."""

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.reading.cells import BREAK, Cells, as_text
from analysis.reading.files import layout
from analysis.reading.text import tidy


def read_frame(frame: pd.DataFrame, name: str) -> Cells:
    """Read the columns and any named levels of the index. A distinct index names the rows."""
    if frame.empty:
        raise InputError(f"{name} is empty.")
    layout.check_shape(*frame.shape)
    index = frame.index
    is_plain = index.name is None and index.equals(pd.RangeIndex(len(index)))
    names_rows = index.nlevels == 1 and index.is_unique and not is_plain
    levels = [n for n, title in enumerate(index.names) if names_rows or title is not None]
    titled = [(index.names[n], index.get_level_values(n).to_series()) for n in levels]
    titled = [pair for pair in titled if pair[0] not in list(frame.columns)] + list(frame.items())

    cells = Cells(name, places=np.arange(1, len(frame) + 1))
    names = layout.name_columns(cells, [_title(title) for title, _ in titled])
    for each, (_, column) in zip(names, titled, strict=True):
        cells.columns[each] = _stored(column)
        if isinstance(column.dtype, pd.CategoricalDtype):
            cells.categories.add(each)
            if column.dtype.ordered:
                cells.level_order[each] = [tidy(as_text(level)) for level in column.cat.categories]
        elif column.dtype.kind in "mM":
            cells.dates.add(each)
    if names_rows and len(titled) > frame.shape[1]:
        cells.row_names = names[0]
    return layout.settle_rows(cells)


def _title(title: object) -> str:
    return " ".join(map(as_text, title)) if isinstance(title, tuple) else as_text(title)


def _stored(column: pd.Series) -> str | np.ndarray:
    """Return finite numbers as they are, which is quick and exact, and anything else as text."""
    if column.dtype == object:
        column = column.fillna(np.nan).infer_objects()
    if column.dtype.kind in "iuf" and not np.isinf(values := column.to_numpy()).any():
        return values
    return BREAK.join(map(as_text, column.astype(object).where(column.notna(), None).tolist()))
