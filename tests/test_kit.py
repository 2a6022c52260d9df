"""The ways in which a notebook shows things: numbers, saved copies, and the answer check."""

import csv
import subprocess
import sys
from functools import partial
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from chapter_runner import run_code
from PIL import Image

from analysis.display import figures, output, style, tables, words
from analysis.lessons import exercises


def shown(action):
    """The bundles that a call gives a notebook."""
    return [each.data for each in run_code("action()", {"action": action})[0]]


def drawing(nudge=0.0):
    axes = style.canvas()
    figure = axes.figure
    axes.plot([0, 1 + nudge, 3], [nudge, 2, 1], **style.dots(0))
    axes.scatter(np.arange(30) / 10 + nudge, np.ones(30))
    axes.set(ylabel="$5 & <up>", xlim=(-nudge, 3))
    figure.set_size_inches(6 + nudge, 3)
    return figure


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_the_results_count_from_1_and_save_what_they_show(tmp_path):
    frame = pd.DataFrame({"x": np.arange(40) / 3}, pd.Index([f"={i}" for i in range(40)], name="x"))

    def notebook():
        output.begin(tmp_path)
        output.section("The rule", "rule")
        tables.table(frame, "Thirds.")
        figures.figure(drawing(), "Dots.", "Three dots.")
        output.appendix("More", "more")
        tables.table(frame.T, "Wide.")
        output.begin()
        tables.table(frame, "Again.")

    markdown = [each["text/markdown"] for each in shown(notebook) if "text/markdown" in each]
    assert [text.splitlines()[-1][:18] for text in markdown] == [
        "## 1 The rule",
        "**Table 1.** Third",
        "**Figure 1.** Dots",
        "## A1 More",
        "**Table 2.** Wide.",
        "**Table 1.** Again",
    ]
    saved = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("*/*"))
    assert saved == [
        "figures/figure-1.png",
        "figures/figure-1.svg",
        "tables/table-1.csv",
        "tables/table-2.csv",
    ]
    head, *rows = read_rows(tmp_path / "tables/table-1.csv")
    assert head == ["x", "x"] and rows == [[f"'={i}", repr(i / 3)] for i in range(40)]
    with Image.open(tmp_path / "figures/figure-1.png") as picture:
        assert picture.size == (1800, 900) and round(picture.info["dpi"][0]) == 300
    assert "$5 & <up>" in ElementTree.parse(tmp_path / "figures/figure-1.svg").getroot().itertext()


def test_a_png_borrows_another_font_for_letters_that_the_usual_one_lacks(tmp_path):
    output.begin(tmp_path)
    for letter in "𝒜𝒞":  # matplotlib ships them in STIX; without it, both would be the same box
        axes = style.canvas(height=1)
        axes.set_xlabel(letter)
        shown(partial(figures.figure, axes, "", ""))
    output.begin()
    first, second = (path.read_bytes() for path in tmp_path.glob("figures/*.png"))
    assert first != second


def test_a_csv_file_runs_no_formula_and_is_appended_to_only_on_request(tmp_path):
    path = tmp_path / "t.csv"
    frame = pd.DataFrame({"@a": ["=1+1", " -x", "-1.5", "é"], "b": [-1, 2, 3, 4]})
    frame["c"] = pd.Categorical(["+u", "v", "v", None])
    rows = [["'=1+1", "-1", "'+u"], ["' -x", "2", "v"], ["-1.5", "3", "v"], ["é", "4", ""]]
    for append, copies in [(True, 1), (True, 2), (False, 1)]:
        tables.write_csv(frame, path, append)
        assert read_rows(path) == [["'@a", "b", "c"], *rows * copies]


def test_a_figure_does_not_depend_on_the_last_digits_of_its_numbers():
    def image(nudge):
        return shown(lambda: figures.figure(drawing(nudge), "", "", "1"))[0]["text/html"]

    assert image(0) == image(1e-12) == image(-1e-12) != image(0.1)


@pytest.mark.parametrize("whole", [None, "lda", [1.5, 2], {"a": 1}])
def test_record_takes_a_whole_value(whole):
    assert shown(lambda: output.record("key", whole))[0][output.MIME]["values"] == whole


def test_record_takes_named_values_as_json_has_them():
    [bundle] = shown(lambda: output.record("key", section=np.arange(2), gap=np.nan))
    assert bundle[output.MIME]["values"] == {"section": [0, 1], "gap": None}


def test_the_kit_needs_nothing_that_a_hosted_notebook_lacks_or_that_is_slow_to_import():
    program = (
        "import sys; from analysis.lessons import exercises;"
        "from analysis.display import figures, style, tables;"
        "print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    unwanted = "math_core markdown_it ziamath pyreadstat python_calamine papermill jupytext seaborn"
    assert "analysis.display.output" in modules and not set(unwanted.split()) & set(modules)


@pytest.fixture
def answer_cell():
    mistakes = {0.8763: "That is the other group's.", 0.1239: "Too near to tell.", np.nan: "None."}
    [bundle] = shown(lambda: exercises.solution("", 0.1237, "", mistakes, "See equation (1.1)."))
    return exercises.answer_cell("1.2", bundle[output.MIME]["key"])


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("0.1237", "Correct."),
        ("0.124", "Correct."),
        ("np.array([0.1234])", "Correct."),
        ("0.876", "Not yet. That is the other group's."),
        ("0.127", "Not yet. See equation (1.1)."),
        ("-0.1237", "Not yet. See equation (1.1)."),
        ("0.12", "keep four decimals"),
        ("12.37", "not a percentage"),
        *[(other, "one number") for other in ("...", "None", "[1, 2]", "np.nan", "1e308", "'x'")],
    ],
)
def test_the_reply_fits_the_answer(answer_cell, answer, reply, capsys):
    exec(answer_cell.replace("...", answer, 1), {"exercises": exercises, "np": np})
    assert reply in capsys.readouterr().out


def test_the_cell_gives_nothing_away_and_checks_no_old_value(answer_cell, capsys):
    assert "answer_1_2 = ..." in answer_cell
    assert not any(secret in answer_cell for secret in ("1237", "124", "other group", "equation"))
    with pytest.raises(NameError):
        exec(answer_cell.replace("...", "typo", 1), {"exercises": exercises, "answer_1_2": 0.1237})
    assert capsys.readouterr().out == ""


def test_rates_that_differ_in_the_last_bit_print_alike():
    for tie in (0.02185, 0.00125, 0.31415):
        assert len({words.percent(tie + slip, 2) for slip in (-1e-16, 0, 1e-16)}) == 1
