"""The lessons: their sources, their arithmetic, and their prose on awkward inputs."""

import ast
import html
import re
from functools import cache

import jupytext
import nbformat
import numpy as np
import oracle
import pandas as pd
import pytest
from chapter_runner import execute, published, render, run_cells, words

from analysis import bootstrap
from analysis.parameters import Parameters
from analysis.paths import CHAPTERS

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


def edited(number, old, new):
    """The lesson's text and variables, after a student has changed one line."""
    notebook = jupytext.read(CHAPTERS[number])
    [cell] = [cell for cell in notebook.cells if old in cell.source]
    cell.source = cell.source.replace(old, new)
    found = run_cells(notebook, **QUICK)
    return words(render({number: notebook})), found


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


def test_a_change_to_the_leave_one_out_loop_shows():
    text, found = edited(2, "others = np.arange(n) != i", "others = np.arange(n) % 7 == i % 7")
    assert found["left_out_error"] != found["left_out"].error
    assert f"right and {sum(found['missed'])} wrong" in text and "differ by" in text


def test_a_change_to_the_bootstrap_loop_shows():
    old, new = "rule = fit_rule(x[rows], actual[rows])", "rule = fit_rule(-x[rows], actual[rows])"
    text, found = edited(3, old, new)
    assert found["E"] > 0.9 and f"the .632+ estimate {found['e632_plus']:.2%}" in text
    assert "differ by" in text


@pytest.mark.parametrize("stratified", [True, False])
def test_chapter_3_draws_the_resamples_that_the_results_use(stratified):
    found = execute(3, n_resamples=50, stratified=stratified, seed=4)[1]
    helper = bootstrap(found["X"], found["y"], 50, stratified, seed=4)
    assert found["ours"] == pytest.approx(list(helper.estimates))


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
    X = pd.DataFrame(X, columns=["constant", "mean", "LD1", "actual", "<b>$x$"])
    fitted, _ = on(tmp_path, X, np.array(["Z", "a"])[y], group="predicted", priors="equal")
    assert list(fitted["X"].columns) == list(X.columns)


@pytest.mark.parametrize("ends", [(0.01, 0.5, -0.9), (0.99, 6, 0.9)])
def test_chapter_1_agrees_with_its_simulation_at_the_ends_of_its_ranges(ends):
    names = ("bayes_prior", "bayes_distance", "bayes_correlation")
    _, found = text_of(1, **dict(zip(names, ends, strict=True)))
    error = found["bayes_error"]
    assert error == pytest.approx(found["wrong"].mean(), abs=5e-4)
    assert [found["best"][1], found["linear"][1]] == pytest.approx([error, error], abs=1e-4)


@pytest.mark.parametrize(("apart", "ratio"), [(0, 0.01), (10, 0.8)])
def test_simulations_at_the_ends_of_their_ranges(apart, ratio):
    small = {"cells": [[11, 40], [10, 2]], "populations": ["sparse"], "study_size": 20}
    pca, _ = text_of(4, shift=apart, distance=apart, **small)
    estimates, _ = text_of(5, study_size=20, study_distances=[apart], study_ratios=[ratio])
    if not apart:
        assert "matters little" in pca and "no clear difference" in pca
        assert "does not show .632+ failing" in estimates


def test_the_typical_rules_worsen_as_the_formula_says():
    found = quick(4)[1]
    errors = {each.p: each.exact_error(rule) for each, rule in found["typical"].items()}
    assert list(errors.values()) == sorted(errors.values())
    assert list(errors.values()) == pytest.approx(list(found["theory"][list(errors)]), abs=0.04)


def test_each_mistake_flatters_and_each_mend_does_not():
    means = text_of(7, n_datasets=80)[1]["means"]
    assert means.flattering.max() < 0.35
    assert list(means.mended) == pytest.approx([0.5] * 3, abs=0.12)
