"""A DataFrame is read under the same rules as a file, with every digit."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis import InputError, read_table

RNG = np.random.default_rng(5)
FRAME = pd.DataFrame({"group": ["low"] * 9 + ["high"] * 14 + ["mid"] * 7})
FRAME[["x", "y"]] = RNG.normal(size=(30, 2))
TAGS = [f"tag {letter}{n}" for letter in "abc" for n in RNG.permutation(90)[:10]]


def test_a_frame_reads_as_its_file_does(read):
    frame = FRAME.assign(
        no=range(1, 31),
        seen=pd.date_range("2020-01-01", periods=30),
        ringed=RNG.random(30) < 0.5,
        sex=["m", "F", "f", "M", "f"] * 6,
        eggs=pd.array([None, *RNG.integers(0, 6, 29)], dtype="Int64"),
        text=[f"{value:.1f}%" for value in RNG.uniform(5, 40, 30)],
    )
    frame.loc[4, "group"] = None
    before = frame.copy()
    ours, theirs = read_table(frame, missing={"eggs": 5}), read(frame, missing={"eggs": 5})
    for part in ("features", "unknown", "left_out"):
        pd.testing.assert_frame_equal(getattr(ours, part), getattr(theirs, part), check_exact=True)
    pd.testing.assert_series_equal(ours.groups, theirs.groups)
    pd.testing.assert_frame_equal(frame, before)


@given(st.integers(-200, 200), st.sampled_from([float, object, str, "Float64"]))
def test_no_digit_is_lost(exponent, dtype):
    x = FRAME["x"] * 10.0**exponent
    assert read_table(FRAME.assign(x=x.astype(dtype))).features["x"].tolist() == x.tolist()


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (FRAME, [1, 2]),
        (FRAME[3:], [3, 4]),
        (FRAME.set_axis(TAGS), TAGS[:2]),
        (FRAME.assign(tag=TAGS).set_index("tag"), TAGS[:2]),
        (FRAME.set_axis([0, 1, 2] * 10), [1, 2]),
        (FRAME.set_index("group"), [1, 2]),
        (FRAME.set_index("group", drop=False), [1, 2]),
        (FRAME.assign(tag=TAGS).set_index(["group", "tag"]), TAGS[:2]),
    ],
)
def test_the_index_names_the_rows_and_is_no_predictor(frame, expected):
    data = read_table(frame)
    assert list(data.features) == ["x", "y"] and data.features.index[:2].tolist() == expected
    assert "tag a" not in f"{data} {list(data.row_labels)}"


def test_a_categorical_column_of_numbers_holds_categories():
    frame = FRAME.assign(site=pd.Categorical([1, 2, 10] * 10))
    data = read_table(frame, predict=pd.DataFrame({"site": [10.0], "y": 0, "x": 1}))
    assert data.unknown.iloc[0].to_dict() == {"x": 1, "y": 0, "site: 2": 0, "site: 10": 1}
    assert "site" in read_table(frame, numeric="site").features


def test_the_checksum_follows_the_content():
    frames = [FRAME, FRAME.copy(), FRAME.assign(x=FRAME["x"] + 1e-12), FRAME.replace("low", "lo")]
    same, copy, *others = (read_table(frame).checksum for frame in frames)
    assert same == copy and len({same, *others}) == 3


def test_odd_column_names():
    assert list(read_table(FRAME.set_axis([0, 1, 2], axis=1), 0).features) == ["1", "2"]
    nested = pd.MultiIndex.from_tuples([("group", ""), ("wing", "x"), ("wing", "y")])
    assert list(read_table(FRAME.set_axis(nested, axis=1)).features) == ["wing x", "wing y"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (FRAME[:0], "is empty"),
        (FRAME.to_numpy(), "a file's name or a DataFrame"),
        (FRAME[["x", "y"]], "DataFrame has no column 'group'"),
        (FRAME.assign(x=[1.5, np.inf, *FRAME["x"][2:]]), "row 2, column 'x' holds 'inf'"),
    ],
)
def test_faulty_frames(table, message):
    with pytest.raises(InputError, match=message):
        read_table(table)


def test_an_ordered_group_keeps_its_order():
    order = ["mild", "unused", "severe", "critical"]
    groups = pd.Categorical.from_codes([3, 0, 2] * 10, order, ordered=True)
    data = read_table(FRAME.assign(group=groups))
    assert data.groups.tolist() == groups.tolist()
    assert data.groups.cat.categories.tolist() == ["mild", "severe", "critical"]
