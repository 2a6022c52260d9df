"""The lessons: their sources, their arithmetic, and their prose on awkward inputs."""

import ast
import html
import re
import subprocess
import sys
from functools import cache

import jupytext
import nbformat
import numpy as np
import oracle
import pandas as pd
import pytest
from chapter_runner import execute, published, render, run_cells, words
from scipy.stats import norm

from analysis import analyse, bootstrap, read_table
from analysis.display.output import MIME
from analysis.lessons import plots
from analysis.models import statistics
from analysis.parameters import Parameters
from analysis.paths import ADMISSIONS, CHAPTERS

each_chapter = pytest.mark.parametrize("number", CHAPTERS)
QUICK = {"n_datasets": 2, "n_resamples": 40, "study_resamples": 20, "cells": [[30, 10], [30, 30]]}
NUMBERED = ("figure", "table", "exercise")
UNFINISHED = r"\bnan\b|\binf\b|\\[a-z]{2}|\*\*|\{[a-z]|differ by up to"


@pytest.fixture(autouse=True)
def one_core(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


@cache
def quick(number):
    return execute(number, **QUICK)


def tags(cell):
    return set(cell.metadata.get("tags", []))


def text_of(number, **values):
    """A lesson's text and variables, having checked what must hold for any parameters."""
    notebook, found = execute(number, **QUICK | values)
    text = words(render({number: notebook}).partition('id="chapter-')[2])
    assert not re.search(UNFINISHED, text, re.IGNORECASE)
    return text, found


def edited(number, old, new, **values):
    """The lesson's text and variables, after a student has changed one line."""
    notebook = jupytext.read(CHAPTERS[number])
    [cell] = [cell for cell in notebook.cells if old in cell.source]
    cell.source = cell.source.replace(old, new)
    found = run_cells(notebook, **QUICK | values)
    text = words(render({number: notebook}))
    assert not re.search(r"\bnan\b|∞", text)
    return text, found | {"notebook": notebook}


def picture(notebook, number):
    """The drawing of a figure, without its caption."""
    outputs = [each.get("data", {}) for cell in notebook.cells for each in cell.get("outputs", [])]
    figures = [each for each in outputs if each.get(MIME, {}).get("kind") == "figure"]
    return next(each["text/html"] for each in figures if each[MIME]["number"] == number)


@each_chapter
def test_a_pair_has_one_content_and_no_outputs(number):
    script = jupytext.read(CHAPTERS[number])
    notebook = nbformat.read(CHAPTERS[number].with_suffix(".ipynb"), 4)

    def content(each):
        return [(cell.cell_type, cell.source, tags(cell)) for cell in each.cells]

    assert content(notebook) == content(script), "run `make pairs`"
    assert not any(cell.get("outputs") for cell in notebook.cells)


@each_chapter
def test_only_the_parameters_cell_sets_a_parameter(number):
    def assigned(cell):
        nodes = ast.walk(ast.parse(cell.source))
        return {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}

    cells = [cell for cell in jupytext.read(CHAPTERS[number]).cells if cell.cell_type == "code"]
    [own] = [assigned(cell) for cell in cells if "parameters" in tags(cell)]
    assert own - {"reading"} <= set(Parameters.model_fields)
    for cell in cells:
        assert "parameters" in tags(cell) or not assigned(cell) & own


@each_chapter
def test_things_are_numbered_in_order_and_agree_with_the_helpers(number):
    notebook, source = quick(number)[0], CHAPTERS[number].read_text(encoding="utf-8")
    assert f"\n# # {number}. " in source
    for numbers in (
        re.findall(r"^# ## (\S+)", source, re.MULTILINE),
        re.findall(r"\\tag\{(.*?)\}", source),
        *([each["number"] for each in published(notebook, kind)] for kind in NUMBERED),
    ):
        assert numbers == [f"{number}.{i + 1}" for i in range(len(numbers))]
    said = " ".join(each["markdown"] for each in published(notebook, "prose"))
    assert said.count("agree to eight") == source.count("agreement(")


def test_five_findings_open_the_page_and_their_numbers_are_in_their_sections():
    ranks, covers = [], 0
    for number in CHAPTERS:
        notebook = quick(number)[0]
        covers += sum(each["cover"] for each in published(notebook, "figure") if "cover" in each)
        for finding in published(notebook, "finding"):
            if finding["rank"]:
                ranks.append(finding["rank"])
                page = render({number: notebook})
                section = page.partition(f'id="section-{finding["section"]}"')[2]
                shown = figures_in(words(section.partition('id="section-')[0]))
                assert figures_in(html.unescape(finding["markdown"])) <= shown
    assert sorted(ranks) == [1, 2, 3, 4, 5] and covers == 1


def figures_in(text):
    return set(re.findall(r"\d+(?:\.\d+)?%?", text))


def test_a_moved_cut_off_cannot_beat_the_bayes_error():
    text, found = edited(1, "cut_off = np.log(shares[1] / shares[0])", "cut_off = 1.5")
    expected = 0.7 * norm.cdf(1.5 / 2 - 1) + 0.3 * norm.cdf(-1.5 / 2 - 1)
    assert found["wrong"].mean() == pytest.approx(expected, abs=0.003)
    assert found["linear"][1] == pytest.approx(expected, abs=0.001)
    assert found["bayes_error"] == quick(1)[1]["bayes_error"] and "our rule differ by" in text
    assert "linear rule" in picture(found["notebook"], "1.2")
    assert "linear rule" not in picture(quick(1)[0], "1.2")


def test_moved_means_move_the_bayes_error():
    text, found = edited(1, "[delta / np.sqrt(inverse[0, 0]), 0]", "[1, 1]")
    assert found["bayes_error"] == pytest.approx(found["wrong"].mean(), abs=0.003)
    assert "For groups 1.15 standard deviations apart" in text  # the root of 2 / (1 + 0.5)


def test_unequal_spreads_do_not_give_back_the_priors():
    text, found = edited(1, "norm.pdf(values, loc=delta)", "norm.pdf(values, loc=delta, scale=2)")
    assert len(found["crossings"]) == 2 and "the priors again" not in text


CONSTANTS = "constants = np.log(prior) - "
DECISION = "predicted = functions.idxmax(axis=1)"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (CONSTANTS, "constants = np.log(prior) + [0, 21] - "),
        (CONSTANTS, "constants = np.log(prior) + [20, 0] - "),
        (DECISION, "predicted = (functions - [21, 0]).idxmax(axis=1)"),
        (DECISION, "predicted = np.where(posterior.admitted > 1e-9, 'admitted', 'not admitted')"),
    ],
)
def test_a_moved_cut_off_moves_the_table_the_figure_and_the_recap(old, new):
    text, found = edited(2, old, new)
    apparent, flat, left_out = (sum(found[each]) for each in ("wrong", "flat_wrong", "missed"))
    assert min(apparent, flat, left_out) > 3
    assert found["confusion"].to_numpy().trace() == 50 - apparent
    assert f"It gets {flat} wrong" in text and f"sorts {50 - left_out} of 50" in text
    assert picture(found["notebook"], "2.3") != picture(quick(2)[0], "2.3")
    assert "exactly the same mistakes" not in text and "could plausibly be" not in text
    assert "the same group for 50" not in text
    assert ("This is the triangle" in text) == (
        "admitted" in set(found["predicted"][found["wrong"]])
    )


def test_a_changed_covariance_reaches_the_loop_and_fails_the_outside_checks():
    old = "return residuals.T @ residuals / (len(X) - K)"
    text, found = edited(2, old, "return residuals.T @ residuals * np.eye(X.shape[1])")
    assert found["left_out_error"] > found["left_out"].error
    assert text.count("differ by up to") == 4 and "agree to" not in text


def test_a_changed_prior_reaches_the_helpers_too():
    text, found = edited(2, "prior = lesson.prior(priors)", "prior = np.array([1e-9, 1 - 1e-9])")
    assert sum(found["missed"]) > 3 and "exactly the same mistakes" in text


def test_a_change_to_the_leave_one_out_loop_shows():
    text, found = edited(2, "others = np.arange(n) != i", "others = np.arange(n) % 7 == i % 7")
    assert found["left_out_error"] != found["left_out"].error
    assert f"right and {sum(found['missed'])} wrong" in text and "not the same as ours" in text
    assert "without having seen" not in text


FIT = "rule = fit_rule(x[rows], actual[rows])"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("rows = draw(random)\n", "rows = draw(random)[::3]\n"),
        (FIT, "rule = fit_rule(x[rows[::3]], actual[rows[::3]])"),
        (FIT, f"rows = rows[::3]; {FIT}"),
    ],
)
def test_rules_fitted_to_a_third_of_each_resample_do_worse_on_the_other_rows(old, new):
    text, found = edited(3, old, new, n_resamples=300)
    ours, helper = found["both"]["our loop"], found["both"]["the helper"]
    assert ours.on_original > helper.on_original + 0.005 and ours.apparent == helper.apparent
    assert f"Our loop's is {found['e632_plus']:.2%}" in text.replace("’", "'")
    assert "The two columns differ by" in text


def test_thin_resamples_may_lose_a_group_or_have_no_inverse():
    _, found = edited(3, "rows = draw(random)\n", "rows = draw(random)[:4]\n", stratified=False)
    assert min(len(set(found["actual"][rows])) for rows in found["resamples"]) == 1


def test_a_changed_rule_reaches_the_estimates_and_the_slider():
    text, found = edited(3, ".argmax(axis=1)]", ".argmin(axis=1)]")
    assert found["a"] == 0.98 and found["E"] > 0.9 and "The two columns differ by" in text
    assert picture(found["notebook"], "3.1") != picture(quick(3)[0], "3.1")


def test_shuffles_leave_no_row_out():
    text, _ = edited(3, "rows = draw(random)\n", "rows = random.permutation(n)\n")
    assert "the .632 estimate is undefined" in text


@pytest.mark.parametrize("stratified", [True, False])
def test_chapter_3_draws_the_resamples_that_the_results_use(stratified):
    found = execute(3, n_resamples=50, stratified=stratified, seed=4)[1]
    helper = bootstrap(found["X"], found["y"], 50, stratified, seed=4)
    assert found["ours"] == pytest.approx(list(helper.estimates))


def test_auto_resamples_are_as_many_as_the_results_use():
    found = execute(3, n_resamples="auto")[1]
    assert len(found["wrong"]) == analyse(read_table(ADMISSIONS)).bootstrap.n_resamples


def test_regression_and_manova_give_the_f_that_r_gives():
    found = quick(2)[1]  # R: summary(lm(group == "admitted" ~ ., scores))$fstatistic
    assert found["regression"].fvalue == pytest.approx(88.374, abs=5e-4)
    assert found["test"]["F Value"] == pytest.approx(88.374, abs=5e-4)
    assert set(found["code"]) == {0, 1}


def on(tmp_path, X, y, **values):
    """The variables of chapters 2 and 3 on a table, of which they must tell no borrowed story."""
    frame = pd.DataFrame(X).add_prefix("v") if isinstance(X, np.ndarray) else X
    frame.assign(**{values.get("group", "group"): y}).to_csv(tmp_path / "t.csv", index=False)
    found = []
    for number in (2, 3):
        text, variables = text_of(number, table=str(tmp_path / "t.csv"), **values)
        lesson = text.partition("References")[0]
        assert not re.search(r"\badmi[st]|applicant|UTME|triangle", lesson)
        found.append(variables)
    return found


def test_no_signal_where_e_passes_g(tmp_path):
    X, y = oracle.table(40, 3, shift=0)
    _, found = on(tmp_path, X - 0.9 * oracle.residuals(X, y)[0][y], y)
    assert found["E"] > found["g"]


def test_no_mistakes(tmp_path):
    fitted, resampled = on(tmp_path, *oracle.table(30, 2, shift=30))
    assert fitted["left_out_error"] == resampled["e632_plus"] == 0


def test_a_wide_table_with_many_groups_an_offset_and_priors(tmp_path):
    X, y = oracle.uneven(120, 200, 7)
    shares = {str(k): (k + 1) / 28 for k in range(7)}
    fitted, _ = on(tmp_path, X + 1e4, y, priors=shares, stratified=False)
    X, y, prior = fitted["X"].to_numpy(), fitted["y"].to_numpy(), fitted["prior"]
    assert list(prior / prior.sum()) == pytest.approx(
        list((prior.index + 1) / sum(prior.index + 1))
    )
    codes = pd.factorize(y, sort=True)[0]
    expected = oracle.posterior(X, codes, X, prior.to_numpy())
    assert fitted["posterior"].to_numpy() == pytest.approx(expected, abs=1e-6)
    wilks = statistics.manova(fitted["model"]).loc["Wilks' lambda"]
    assert fitted["test"]["F Value"] == pytest.approx(wilks.F)
    assert fitted["box"].pvalue_chi2 == pytest.approx(statistics.box_m(fitted["model"]).P)


def test_a_group_that_does_not_vary_has_no_box_test(tmp_path):
    X, y = oracle.table(80, 3)
    X[y == 0, 1] = 0.25
    fitted, _ = on(tmp_path, X, y)
    assert fitted["box"] is None


def test_the_picture_of_the_rule_needs_more_than_the_first_function(tmp_path):
    y = np.arange(90) % 3
    X = np.random.default_rng(0).normal(size=(90, 3))
    X += np.array([[0, 0, 0], [0, 0, 9], [30, 30, 0]])[y]  # only v2 tells the first two apart
    fitted, _ = on(tmp_path, X, y)
    assert "v2" in fitted["pair"] and not fitted["flat_wrong"].any()


def test_a_rare_group_that_is_never_predicted(tmp_path):
    X, _ = oracle.table(150, 2, shift=0)
    fitted, _ = on(tmp_path, X, np.where(np.arange(150) % 25, "common", "rare"))
    assert set(fitted["predicted"]) == {"common"}


def test_names_that_the_lessons_also_use(tmp_path):
    X, y = oracle.table(60, 5)
    X = pd.DataFrame(X, columns=["constant", "const", "group", "score", "<b>$x$"])
    fitted, _ = on(tmp_path, X, np.array(["Z", "a"])[y], group="predicted", priors="equal")
    assert list(fitted["X"].columns) == list(X.columns)


def test_names_that_are_alike_when_shortened_stay_apart(tmp_path):
    X, y = oracle.table(60, 2)
    alike = np.array([f"_{'long ' * 20}{letter}{' tail' * 9}" for letter in "ab"])
    fitted, resampled = on(tmp_path, pd.DataFrame(X, columns=alike), alike[y])
    assert fitted["shown"].group.nunique() == 2 and fitted["shown"].columns.is_unique
    assert len(resampled["axes"].get_yticks()) == 2


def test_names_in_another_script_bring_no_warning():
    program = """
import pandas as pd, seaborn as sns
from analysis.lessons import plots
X = pd.DataFrame({"体重": range(20), "height": range(20)})
sns.pairplot(plots.tidy(X, pd.Series(["甲", "乙"] * 10)), hue="group")
from analysis import analyse, read_table
from analysis.paths import ADMISSIONS
from analysis.results.sections import scores
table = pd.read_csv(ADMISSIONS).assign(group=["甲", "乙", "丙", "丁", "戊"] * 10)
scores.show(analyse(read_table(table), n_resamples=20, n_repeats=1))
"""
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert b"Glyph" not in finished.stderr


def test_only_a_predictor_with_few_values_is_jittered_and_its_axis_says_so():
    X = pd.DataFrame({"rating": np.arange(40) % 3 * 2, "length": np.arange(40) / 7})
    shown = plots.tidy(X, pd.Series(np.arange(40) // 20))
    assert list(shown) == ["group", "rating (jittered)", "length"]
    across = shown["rating (jittered)"]
    assert across.nunique() == 40 and list(np.round(across / 2) * 2) == list(X.rating)
    assert list(shown.length) == list(X.length)


def test_the_drawn_boundary_is_where_the_choice_changes():
    pair = pd.DataFrame(np.random.default_rng(0).uniform(size=(40, 2)), columns=["u", "v"])

    def choose(new):
        return np.where(new.v > 0.2 + 0.5 * new.u, "above", "below")

    y = pd.Series(choose(pair))
    [line] = [each for each in plots.regions(pair, y, choose).patches if not each.get_fill()]
    u, v = (
        np.concatenate([points for points, _ in line.get_path().iter_segments()]).reshape(-1, 2).T
    )
    assert np.ptp(u) > 0.9 and v == pytest.approx(0.2 + 0.5 * u, abs=0.005)


@pytest.mark.parametrize("ends", [(0.01, 0.5, -0.9), (0.99, 6, 0.9)])
def test_chapter_1_agrees_with_its_simulation_at_the_ends_of_its_ranges(ends):
    names = ("bayes_prior", "bayes_distance", "bayes_correlation")
    _, found = text_of(1, **dict(zip(names, ends, strict=True)))
    error = found["bayes_error"]
    assert error == pytest.approx(found["wrong"].mean(), abs=5e-4)
    assert [found["best"][1], found["linear"][1]] == pytest.approx([error, error], abs=1e-4)
