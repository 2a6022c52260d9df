"""Which columns and rows are used, how groups are named, and which cases are unknown."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis import errors
from analysis.errors import InputError
from analysis.reading.read import read_table

GROUPS = list("aaaabbbb")
X = [1.5, 0.25, 3.5, 2.0, 6.5, 4.0, 7.25, 5.5]


@pytest.fixture
def read(read):
    """A table of GROUPS and X, with these further columns."""

    def with_columns(columns=(), **options):
        table = pd.DataFrame({"group": GROUPS, "x": X, **dict(columns)}, dtype=object)
        return read(table, **options)

    return with_columns


def test_admissions():
    data = read_table(Path(__file__).parents[1] / "data" / "admissions.csv")
    assert data.features.shape == (50, 5)
    assert data.features.index.name == "student"


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (range(101, 109), "running number"),
        ([1, 2, 3, 4, 1, 2, 3, 4], "running number"),
        ([100, 101, 102, 103, 200, 201, 202, 203], "running number"),
        ([1, 2, 3, 4, 5, 6, 7, "8a"], "running number"),
        (list("pqrstuvp"), "identifier"),
        (["2024-01-05", "2024-02-05"] * 4, "date"),
        (["05.01.2024", "06.01.2024"] * 4, "date"),
        (["5 Jan 2024", "1/6/24 10:30"] * 4, "date"),
        ([7] * 8, "constant"),
        (["yes", "Yes"] * 4, "constant"),
        (X, "duplicate of 'x'"),
        ([1.5, 7, 2] + [None] * 5, "mostly empty"),
        (list("ppqqrrrr"), "one group"),
    ],
)
def test_columns_left_out(read, cells, reason):
    data = read({"z": cells})
    assert data.features.to_dict("list") == {"x": X}
    [(kind, name, why)] = data.left_out.to_numpy()
    assert (kind, name) == ("column", "z")
    assert reason in why
    assert "'z'" in data.notes[0]


@pytest.mark.parametrize(
    "cells", [[0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 4, 5, 7, 9, 10, 12], [3, 1, 2, 4, 8, 6, 7, 5]]
)
def test_other_numeric_columns_are_kept(read, cells):
    assert read({"z": cells}).features["z"].tolist() == cells


def test_names_reveal_shuffled_counters_and_day_counts(read):
    data = read({"ID": [3, 1, 2, 4, 8, 6, 7, 5], "visit date": [45300, 45321] * 4})
    assert list(data.features) == ["x"]
    assert data.features.index.tolist() == [3, 1, 2, 4, 8, 6, 7, 5]


def test_row_ids_come_from_the_first_column_that_tells_rows_apart(read):
    tags = ["007", *"bcdefgh"]
    index = read({"n": [1, 2, 3, 4] * 2, "tag": tags}, features=["x"]).features.index
    assert (index.name, index.tolist()) == ("tag", tags)


def test_features_override_the_defaults(read):
    data = read({"n": range(8), "z": [None] * 7 + [1]}, features=[" N", "x"])
    assert list(data.features) == ["n", "x"]
    assert len(data.features) == 8
    with pytest.raises(InputError, match="is the group"):
        read(features=["group"])


def test_indicators(read):
    data = read({"site": ["west", "East", "north", "East", "east ", "west", "East", "west"]})
    assert list(data.features.filter(like="site")) == ["site: north", "site: west"]
    assert data.features["site: west"].tolist() == [1, 0, 0, 0, 0, 1, 0, 1]
    assert "Read 'east' as 'East' in 'site'." in data.notes


def test_numbers_named_as_categorical(read):
    data = read({"site": [10, 2, 9, 2, 10, 9, 2, 2]}, categorical=["Site"])
    assert list(data.features.filter(like="site")) == ["site: 9", "site: 10"]


def test_too_many_indicators(read, monkeypatch):
    monkeypatch.setattr(errors, "MAX_PREDICTORS", 4)
    with pytest.raises(InputError, match="'tag' makes 7 indicators"):
        read({"tag": list("abcdefgh")}, features=["tag"])


def test_a_column_left_out_as_constant_costs_no_rows(read):
    data = read({"x": [None, *X[1:]], "z": [5, None, 1, 1, 1, 1, 1, 1]}, gaps="drop")
    assert data.features.to_dict("list") == {"x": X[1:]}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["None", "Mild"], ["None", "Mild"]),
        (["-", "+"], ["-", "+"]),
        (["1.0", "11"], [1, 11]),
        (["1", "1.5"], ["1", "1.5"]),
    ],
)
def test_group_labels(read, written, expected):
    assert read({"group": written * 4}).groups.tolist() == expected * 4


def test_na_is_a_group_only_when_asked(read):
    groups = {"group": ["NA", "NA", *"aaabbb"]}
    assert len(read(groups).unknown) == 2
    assert read(groups, categorical=["group"]).groups.nunique() == 3


def test_unusable_tables(read, tmp_path):
    with pytest.raises(InputError, match="at least 2 groups"):
        read({"group": list("aaaaaaab")})
    with pytest.raises(InputError, match=r"'x' \(constant"):
        read({"x": [1] * 8})
    with pytest.raises(InputError, match="'x' has the most"):
        read({"x": X[:4] + [None] * 4}, gaps="drop")
    table = pd.DataFrame({"group": np.arange(202) // 2, "x": np.arange(202) / 7})
    table.to_csv(tmp_path / "many.csv", index=False)
    with pytest.raises(InputError, match="looks like a measurement"):
        read_table(tmp_path / "many.csv")


def test_blank_groups_and_groups_of_one_are_unknown_cases(read):
    data = read({"group": [1, 1, None, 1, 2, 2, 2, "J"]})
    assert data.groups.tolist() == [1, 1, 1, 2, 2, 2]
    assert data.unknown.to_dict() == {"x": {3: 3.5, 8: 5.5}}
    assert data.cases.sources.tolist() == ["no group", "only row of group J"]


def test_new_cases_are_matched_by_name(read):
    new = "SEX;extra;x;id\nM;0;2,5;k\nf;0;;l\nother;0;1;m\n"
    data = read({"id": range(8), "sex": list("fm") * 4}, new=new)
    np.testing.assert_array_equal(data.unknown, [[2.5, 1], [np.nan, 0], [1, np.nan]])
    assert data.cases.sources.to_dict() == dict.fromkeys("klm", "new.csv")


def test_new_cases_of_one_column(read):
    assert read(new="x\n2,5\n3\n").unknown["x"].tolist() == [2.5, 3]


def test_new_cases_take_the_decimal_mark_of_the_table(tmp_path):
    (tmp_path / "old.csv").write_bytes(b"group;x\na;1,5\na;2\nb;0,5\nb;7\n")
    (tmp_path / "new.csv").write_bytes(b"group;x\n;1,234\n")
    data = read_table(tmp_path / "old.csv", predict=tmp_path / "new.csv")
    assert data.unknown["x"].tolist() == [1.234]


def test_notes_are_capped_but_the_list_is_whole(read):
    data = read({f"c{n}": [n] * 8 for n in range(40)})
    assert data.notes[0].endswith("'c29' and 10 more.")
    assert len(data.left_out) == 40


@pytest.mark.parametrize("name", ["#", "Lab #", "MRN", "accession_no", "SampleNumber"])
def test_serial_numbers_with_gaps_never_predict_their_group(read, name):
    assert list(read({name: [503, 504, 509, 511, 520, 521, 534, 540]}).features) == ["x"]


def test_numbers_with_a_unit_are_not_called_ids(read):
    data = read({"wing": [f"{value} mm" for value in X]})
    assert "unit" in data.left_out.reason[0] and data.features.index.name == "row"
    eyes = [f"{n // 2} {side}" for n, side in enumerate(["left", "right"] * 4)]
    assert list(read({"eye": eyes}).features.index) == eyes


@pytest.mark.parametrize(("label", "statistic"), [("Median", np.median), ("Summe", np.sum)])
def test_other_words_for_a_summary_must_be_borne_out(read, label, statistic):
    def table(first, second):
        x = [*X[:4], first, *X[4:], second]
        return {"group": [*"aaaa", label, *"bbbb", label], "x": x}

    assert len(read(table(statistic(X[:4]), statistic(X[4:]))).features) == 8
    assert len(read(table(0.5, 9.5)).features) == 10


def test_a_group_called_sd_is_kept_though_a_rating_equals_the_median_above(read):
    data = read({"group": [*"aaaaa", "SD", "SD", "SD"], "x": [1, 3, 3, 5, 2, 3, 1, 4]})
    assert len(data.features) == 8


def noise(n, seed=0):
    values = np.random.default_rng(seed).normal(size=n)
    return pd.DataFrame({"x": values, "group": np.where(np.arange(n) < n / 2, "a", "b")})


@given(st.integers(30, 200), st.integers(0, 10**8), st.integers(0, 1000))
def test_a_running_number_is_left_out_in_any_order_and_with_holes(n, start, seed):
    table = noise(n).assign(fish=start + np.arange(n)).sample(frac=0.9, random_state=seed)
    assert list(read_table(table).features) == ["x"]


@pytest.mark.parametrize("spread", [3, 30, 300, 3000])
def test_whole_measurements_are_kept_even_when_sorted(spread):
    for seed in range(20):
        counts = np.random.default_rng(seed).normal(0, spread, 24).round()
        assert "z" in read_table(noise(24, seed).assign(z=np.sort(counts))).features


def test_the_group_in_numbers_is_left_out():
    table = noise(40)
    data = read_table(table.assign(z=table.group.map({"a": 0.5, "b": 7})))
    assert list(data.features) == ["x"] and "the group itself" in data.columns.reason["z"]


def test_record_numbers_and_names_are_never_shown():
    people = [
        f"{first} {last}" for first in ("Ann", "Bo", "Cy") for last in ("Lee", "Oz", "Wu", "Yi")
    ]
    data = read_table(noise(60).assign(MRN=7700100 + np.arange(60), seen_by=people * 5))
    assert list(data.features) == ["x"] and data.row_labels.tolist() == list(range(1, 61))
    shown = data.columns.to_string() + repr(data)
    assert "77001" not in shown and "Ann" not in shown


def test_every_column_is_described(read):
    data = read({"n": range(8), "sex": [*"fmfmfmf", None]}, gaps="fill")
    assert data.columns.role.to_dict() == {
        "group": "group",
        "x": "predictor",
        "n": "left out",
        "sex": "predictor",
    }
    assert data.columns.range[["x", "n", "sex"]].tolist() == [
        "0.25 to 7.25",
        "8 values",
        "2 values",
    ]
    assert data.columns.reason[["x", "sex"]].tolist() == ["numbers", "text, as 2 indicators"]
    assert data.columns["missing values"].tolist() == [0, 0, 0, 1]


def test_a_dose_with_missing_values_is_no_running_number():
    assert "dose" in read_table(noise(60).assign(dose=[1, 2, None] * 20)).features


@pytest.mark.parametrize(("heading", "each"), [("who", 12), ("who", 5), ("seen by", 12)])
def test_a_dozen_labels_like_names_never_become_indicators(heading, each):
    labels = [f"{a} {b}" for a in ("Red", "Grey", "Old") for b in ("Poll", "Horn", "Dale", "Down")]
    data = read_table(noise(12 * each).assign(**{heading: labels * each}))
    assert data.columns.reason[heading] == "labels that look like people's names"
