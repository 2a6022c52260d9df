"""Random tables in random styles read back exactly, and damage never gives a traceback."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.errors import InputError
from analysis.reading.read import read_table

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
LABELS = ["None", "Café noir", "a,b", "x;y", 'say "hi"', "<b>", "=1+1", "group"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


@st.composite
def saved_tables(draw):
    """A file's bytes, with the values and groups that it holds."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    labels = draw(st.lists(st.sampled_from(LABELS), min_size=2, max_size=4, unique=True))
    groups = labels * draw(st.integers(3, 8))
    values = rng.normal(size=(len(groups), draw(st.integers(1, 5)))) * 10 ** draw(st.integers(1, 6))
    places = draw(st.sampled_from([1, 2, 4]))
    marks = str.maketrans(".,", draw(st.sampled_from([".,", ",.", ".'"])))
    style = f"{draw(st.sampled_from(['', ',']))}.{places}f"
    rows = [[f"x {n}" for n in range(values.shape[1])]]
    rows += [[format(value, style).translate(marks) for value in row] for row in values]
    position = draw(st.integers(0, values.shape[1]))
    for row, group in zip(rows, ["Group", *groups], strict=True):
        row.insert(position, group)
    text = io.StringIO()
    end = draw(st.sampled_from(["\n", "\r\n", "\r"]))
    text.write(draw(st.sampled_from(["", end, f"Results{end}{end}"])))
    csv.writer(
        text,
        delimiter=draw(st.sampled_from(",;\t| ")),
        lineterminator=end,
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    ).writerows(rows)
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return text.getvalue().encode(encoding), values.round(places), groups


@seeded
@given(saved_tables())
def test_any_style_reads_back(folder, saved):
    content, values, groups = saved
    (folder / "table.txt").write_bytes(content)
    data = read_table(folder / "table.txt")
    np.testing.assert_allclose(data.features, values, rtol=1e-14)
    assert data.groups.tolist() == groups


edits = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.integers(0, 40),
        st.binary(max_size=3) | st.text('",;\t \n.-eNA0#', max_size=4).map(str.encode),
    ),
    min_size=1,
    max_size=5,
)


def read_damaged(path, content, changes):
    for where, length, new in changes:
        start = int(where * len(content))
        content = content[:start] + new + content[start + length :]
    path.write_bytes(content)
    try:
        data = read_table(path, predict=path)
    except InputError:
        return
    assert np.isfinite(data.features.to_numpy()).all()
    assert data.groups.nunique() >= 2


@seeded
@given(saved_tables(), edits)
def test_damaged_text(folder, saved, changes):
    read_damaged(folder / "damaged.csv", saved[0], changes)


@pytest.fixture(scope="module")
def workbook(folder):
    table = pd.DataFrame({"group": list("aabb"), "x": [1.5, 2, 7, 3]})
    table.to_excel(folder / "whole.xlsx", index=False)
    return (folder / "whole.xlsx").read_bytes()


@settings(seeded, max_examples=50)
@given(edits)
def test_damaged_workbook(folder, workbook, changes):
    read_damaged(folder / "damaged.xlsx", workbook, changes)
