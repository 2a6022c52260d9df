"""The part of a table that a lesson uses is small, safe, and the same when read back."""

import itertools

import numpy as np
import pandas as pd
import pytest

from analysis.errors import InputError
from analysis.lessons.excerpt import lesson_table


@pytest.fixture
def table():
    rng = np.random.default_rng(1)
    groups = np.repeat(["=a", "NA ", "c", "-d", "e", "f"], [300, 3, 120, 40, 9, 7])
    frame = pd.DataFrame(rng.normal(size=(len(groups), 9)), columns=list("+qrstuvwx"))
    frame.insert(0, "rare", np.arange(len(groups)) == 5)
    frame.insert(1, "flag", rng.integers(0, 2, len(groups)))
    frame.insert(4, "sum", frame["+"] + frame["q"])
    return frame.assign(group=groups, patient=[f"Name{n}x" for n in range(len(groups))])


def test_the_admissions_table_is_whole():
    excerpt = lesson_table()
    assert (excerpt.features.shape, excerpt.note) == ((50, 5), "")
    assert excerpt.features.index.name == "student"


def test_an_excerpt_is_small_safe_and_reads_back(table, tmp_path):
    table.to_csv(tmp_path / "table.csv", index=False)
    excerpt = lesson_table(tmp_path / "table.csv")
    assert list(excerpt.features) == list("+qrstu")
    assert set(excerpt.groups) == {"=a", "c", "-d", "e"}
    assert len(excerpt.groups) < 215 and "6 of its 12 predictors" in excerpt.note
    np.testing.assert_array_equal(excerpt.features["q"], table["q"][excerpt.features.index - 1])

    excerpt.to_csv(tmp_path / "part.csv")
    saved = (tmp_path / "part.csv").read_text(encoding="utf-8")
    assert "Name" not in saved and ",=" not in saved
    again = lesson_table(tmp_path / "part.csv")
    pd.testing.assert_frame_equal(again.features, excerpt.features, check_exact=True)
    pd.testing.assert_series_equal(again.groups, excerpt.groups)


def test_one_row_a_cluster(table, tmp_path):
    table["nest"] = np.arange(len(table)) // 3
    table.to_csv(tmp_path / "table.csv", index=False)
    rows = lesson_table(tmp_path / "table.csv", cluster="nest").features.index - 1
    assert table["nest"][rows].is_unique


def test_too_little_for_a_lesson(table, tmp_path):
    table.to_csv(tmp_path / "table.csv", index=False)
    with pytest.raises(InputError, match="two predictors"):
        lesson_table(tmp_path / "table.csv", features=["q", "rare"])
    table[:306].to_csv(tmp_path / "table.csv", index=False)
    with pytest.raises(InputError, match="two groups"):
        lesson_table(tmp_path / "table.csv")


def test_a_balanced_design_has_no_lesson(tmp_path):
    rows = itertools.product([1.5, 2.7, 3.1, 4.4], [1.1, 2.6, 5.2], "ab")
    pd.DataFrame(rows, columns=["u", "v", "group"]).to_csv(tmp_path / "table.csv", index=False)
    with pytest.raises(InputError, match="mean differs"):
        lesson_table(tmp_path / "table.csv")


def test_priors_are_cut_down_to_the_groups_of_the_excerpt(table, tmp_path):
    table[303:463].to_csv(tmp_path / "table.csv", index=False)
    excerpt = lesson_table(tmp_path / "table.csv")
    assert excerpt.prior("proportional").to_dict() == {"-d": 0.25, "c": 0.75}
    assert excerpt.prior("equal").tolist() == [0.5, 0.5]
    assert excerpt.prior({"C": 0.125, "-d": 0.375, "e": 0.5}).tolist() == [0.75, 0.25]
    with pytest.raises(InputError, match="'-d'"):
        excerpt.prior({"c": 0.5, "e": 0.5})
