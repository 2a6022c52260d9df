"""Gaps are dropped while that is cheap, filled blindly when not, and accounted for by group."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(100, 2)), columns=["x", "y"])
    return frame.assign(sex=rng.choice(["f", "m"], 100), group=np.repeat([7, 3, 5], [52, 40, 8]))


@pytest.mark.parametrize(
    ("rows", "treatment"),
    [
        ([], None),
        (range(47, 57), "drop"),
        (range(47, 58), "fill"),
        ([98, 99], "drop"),
        ([97, 98, 99], "fill"),
    ],
)
def test_a_tenth_of_the_rows_and_a_quarter_of_a_group(read, table, rows, treatment):
    table.loc[rows, "x"] = np.nan
    data = read(table)
    assert data.gaps == treatment
    assert len(data.features) == (100 - len(rows) if treatment == "drop" else 100)


def test_filling_ignores_the_groups(read, table):
    table["x"] += table["group"]
    table.loc[::3, "x"] = np.nan
    table.loc[::10, "sex"] = None
    data = read(table, new="x,y,sex\n,,m\n1,2,\n?,?,?\n")
    np.testing.assert_array_equal(data.features["x"], table["x"].fillna(table["x"].median()))
    np.testing.assert_array_equal(data.features["sex: (no value)"], table["sex"].isna())
    assert data.filled.to_dict() == {"x": 34, "sex": 10} and data.informative_gaps == []
    gappy = table.isna().any(axis=1).groupby(table["group"]).sum()
    assert data.losses["filled"].to_dict() == gappy.to_dict()
    expected = [[table["x"].median(), table["y"].median(), 1, 0], [1, 2, 0, 1], [np.nan] * 4]
    np.testing.assert_array_equal(data.unknown, expected)


def test_no_group_vanishes_unnamed(read, table):
    table.loc[92:, "y"] = np.nan
    assert read(table).groups.nunique() == 3
    data = read(table, gaps="drop")
    assert list(data.losses.index) == [3, 7, 5]
    assert data.losses.loc[5].to_dict() == {"read": 8, "used": 0, "dropped": 8, "filled": 0}
    assert data.informative_gaps == ["y"]


def test_the_groups_of_new_cases_are_kept(read, table):
    table.loc[0, "group"] = None
    data = read(table, new="Group,x,y,sex\n3.0,1,2,f\n,,,\n,1,2,f\n9,1,2,m\n07,1,2,m\n")
    assert data.cases.groups.tolist() == [None, 3, None, None, "9", 7]
    assert data.cases.labels.tolist() == [1, 1, 2, 3, 4, 5]


def test_a_new_case_gets_the_commonest_level_if_the_table_has_no_gap_there(read, table):
    table.loc[::3, "x"] = np.nan
    table["sex"] = np.resize(["f", "m", "m", "x", "m", "f", "m"], 100)
    data = read(table, new="x,y,sex\n1,2,\n")
    assert data.unknown.filter(like="sex").to_dict("list") == {"sex: m": [1], "sex: x": [0]}
