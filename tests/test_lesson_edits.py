"""Chapters 4 to 7: what a student's edit moves, what it must leave alone, and what each shows."""

import re
from functools import cache

import jupytext
import numpy as np
import pytest
from chapter_runner import published, render, run_cells, words
from nbformat.v4 import new_code_cell

from analysis import bootstrap, leave_one_out
from analysis.paths import CHAPTERS
from analysis.studies import papers
from analysis.studies.papers import Verdict

QUICK = {"n_datasets": 8, "study_resamples": 20, "cells": [[30, 10], [30, 30]]}
UNFINISHED = r"\bnan\b|\binf\b|\\[a-z]{2}|\{[a-z]"


@pytest.fixture(autouse=True)
def one_core(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


def run(number, old="", new="", copy_of=None, **values):
    """Run a lesson with `old` replaced by `new`: in place, or in a copy of the cell `copy_of`."""
    notebook = jupytext.read(CHAPTERS[number])
    if old:
        [cell] = [cell for cell in notebook.cells if (copy_of or old) in cell.source]
        assert old in cell.source
        if copy_of:
            copy = new_code_cell(cell.source.replace(old, new))
            notebook.cells.insert(notebook.cells.index(cell) + 1, copy)
        else:
            cell.source = cell.source.replace(old, new)
    return notebook, run_cells(notebook, **QUICK | values)


unedited = cache(run)


def said(notebook, *kinds):
    kinds = kinds or ("prose", "finding")
    texts = [each["markdown"] for kind in kinds for each in published(notebook, kind)]
    return " ".join(" ".join(texts).split())


def exhibits(number, notebook):
    page = render({number: notebook})
    return dict(re.findall(r'<figure id="(.*?)"(.*?)</figure>', page, re.DOTALL))


def test_dropping_the_first_component_moves_all_that_follows_from_pca():
    before, usual = unedited(4)
    after, found = run(4, "axes[:, :kept]", "axes[:, 1 : kept + 1]")
    old, new = exhibits(4, before), exhibits(4, after)
    assert {key for key in old if old[key] == new[key]} == {"figure-4.4"}  # it shows plain LDA
    assert found["scree"].use[0] == "dropped" and found["scree"].use[1] == "kept"
    assert "our own loop runs" in said(after) and "helper stands in" in said(before)

    # The first component held the signal, except in the hidden population, where it was noise.
    errors = found["paper"].groupby("method")[["left_out", "exact"]].mean()
    assert (errors.loc["pca_lda"] > 0.35).all()
    assert usual["change"]["shift"] < 0 < found["change"]["shift"]
    assert found["change"]["hidden"] < usual["change"]["hidden"] - 0.1
    assert f"to {found['mean_errors'].pca_lda[found['change'].idxmax()]:.0%}" in said(
        after, "finding"
    )

    # Section 4.7 compares the edited PCA with itself, and not with the helper's.
    shortcut = found["simulate"](found["design"], found["pca_once"], 4, 0)
    assert list(shortcut.refitted) == list(found["paper"].query("method == 'pca_lda'").left_out)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("eigenvalues > 1)", "eigenvalues > 1.1)"),
        ("eigenvalues > 1)", "eigenvalues > 100)"),
        ("scale = X.std(axis=0, ddof=1)", "scale = np.ones(X.shape[1])"),
        ("axes[:, :kept]", "axes[:, -kept:]"),
    ],
)
def test_after_any_change_to_pca_the_helper_stands_down(old, new):
    notebook, found = run(4, old, new, n_datasets=2, populations=["shift"], study_size=20)
    assert not found["same_as_helper"]
    assert not re.search(UNFINISHED, said(notebook))
    assert found["is_kept"].sum() == found["weights"].shape[1]


def test_the_loop_and_the_helper_give_one_leave_one_out_error(monkeypatch):
    found = unedited(4)[1]
    assert found["same_as_helper"]
    monkeypatch.setitem(found, "same_as_helper", False)
    random = np.random.default_rng(1)
    for n, p in [(31, 10), (20, 45), (40, 3)] * 3:
        X, y = found["Setting"](n, p, 1.5, "sparse").draw(random)
        expected = leave_one_out(X, y, "pca_lda", "equal").error
        assert found["left_out_error"](X, y, "pca_lda") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("number", "cell", "old", "new"),
    [
        (4, "def pca_once", "once = left_out_error(X @ pca(X)[1], y", "once = left_out_error(X, y"),
        (4, "def pca_once", '"once": once, "refitted": refitted, "difference"', '"mine"'),
        (5, "def split_half", '"split in half": np.mean(', '"mine": 0.5 * np.mean('),
    ],
)
def test_a_changed_copy_of_the_cell_shows_its_own_result_and_moves_no_other(number, cell, old, new):
    before, after = unedited(number)[0], run(number, old, new, copy_of=cell)[0]
    original, copy = (each.outputs for each in after.cells if cell in each.source)
    assert copy and copy != original
    assert said(after) == said(before)
    assert published(after, "results") == published(before, "results")


def test_a_change_to_wilsons_formula_moves_the_coverage_and_is_noticed():
    notebook, found = run(5, "z=1.959963985", "z=0.5")
    assert found["runs"].wilson_covers.mean() < 0.6
    assert f"{found['runs'].wilson_covers.mean():.0%}" in said(notebook, "finding")
    assert "statsmodels differ by" in said(notebook)
    assert "statsmodels agree" in said(unedited(5)[0])


@pytest.mark.parametrize("number", [4, 5, 6, 7])
def test_no_line_of_a_caption_begins_like_a_list(number):
    for kind in ("table", "figure"):
        for each in published(unedited(number)[0], kind):
            assert not re.search(r"\n\d+\. ", each["caption"])


@pytest.mark.parametrize(("apart", "ratio"), [(0, 0.01), (10, 0.8)])
def test_simulations_at_the_ends_of_their_ranges(apart, ratio):
    small = {"cells": [[11, 40], [10, 2]], "populations": ["sparse"], "study_size": 20}
    pca = said(run(4, shift=apart, distance=apart, n_datasets=2, **small)[0])
    one = {"study_size": 20, "study_distances": [apart], "study_ratios": [ratio]}
    estimates = said(run(5, n_datasets=2, **one)[0])
    assert not re.search(f"{UNFINISHED}|differ by up to", pca + estimates)
    if not apart:
        assert "matters little" in pca and "no clear difference" in pca
        assert "does not show .632+ failing" in estimates


def test_the_typical_rules_worsen_as_the_formula_says():
    found = unedited(4)[1]
    typical = found["typical"]
    errors = {each.p: each.exact_error(found["fit"](*typical[each])) for each in typical}
    assert list(errors.values()) == sorted(errors.values())
    assert list(errors.values()) == pytest.approx(list(found["theory"][list(errors)]), abs=0.04)


def test_each_verdict_points_to_the_section_that_has_its_table_and_figures():
    notebook, found = unedited(6)
    page = render({6: notebook})
    for subject, claim in found["claims"].items():
        markup = page.partition(f'id="section-{claim["section"]}"')[2].partition('id="section-')[0]
        section = words(markup).lower()
        if topic := re.search(r"Tables? \d+|(?<=Conclusion: ).*", subject):
            assert topic[0].lower() in section, subject
        if "ordinary coefficients" not in subject:  # its reason gives ratios of the figures
            assert all(each in section for each in re.findall(r"\d+\.\d+|\d+%", claim["reason"]))


def verdicts_on_a(found, *tables):
    verdicts = found["verdicts"].verdict
    return [verdicts.filter(like=f"A: {table}").item() for table in tables]


RANDOM = ["Table 5", "Tables 6", "Table 7", "Table 12, bootstrap"]


def test_paper_as_verdicts():
    found = unedited(6)[1]
    assert verdicts_on_a(found, *RANDOM) == [Verdict.FAILED, Verdict.NOISE] * 2
    assert verdicts_on_a(found, "Table 2", "Table 3, sizes") == [Verdict.REPRODUCED] * 2
    assert verdicts_on_a(found, "Table 4", "Conclusion") == [Verdict.FAILED] * 2
    blamed_on_us = found["verdicts"].reason.str.contains("transcription")
    assert blamed_on_us.sum() == 2 and not blamed_on_us["A: Table 4, confusion table"]
    # Only a draw from all rows changes the sizes of the groups.
    runs = found["long_runs"]
    assert runs["all rows"].tally.drawn.std(axis=1).all()
    assert not runs["within groups"].tally.drawn.std(axis=1).any()


def test_paper_as_verdicts_turn_with_its_figures(monkeypatch):
    found = unedited(6)[1]
    short = bootstrap(found["X"], found["y"], 100, seed=1)
    figures = {
        "table_5_means": {each: list(short.means[each].mean()) for each in found["y"].unique()},
        "table_6_coefficients": list(-short.coefficients.LD1.median()),
        "table_7_accuracies": list(1 - short.replicates.on_resample[:23]),
        "table_7_mean": 1 - short.estimates.on_resample,
        "table_12_bootstrap": {1000: 0.017},
    }
    monkeypatch.setitem(papers.PUBLISHED, "paper_a", found["paper"] | figures)
    assert verdicts_on_a(run(6, n_datasets=2)[1], *RANDOM) == [Verdict.NOISE, Verdict.FAILED] * 2


def test_each_answer_and_its_mend_are_folded():
    page = render({7: unedited(7)[0]})
    for section, giveaways in {
        "7.1": ["selection bias", "chosen afresh", ">missed<"],
        "7.2": ["Four more calls", "whole birds", ">missed<"],
        "7.3": ["luckiest", "figure-7.1", "error_on_test_set"],
    }.items():
        text = page.partition(f'id="section-{section}"')[2].partition('id="section-')[0]
        question, _, answer = text.partition('<details class="answer">')
        assert "Find the mistake" in question
        assert all(each in answer and each not in question for each in giveaways)


def test_each_mistake_flatters_and_each_mend_does_not():
    found = run(7, n_datasets=150)[1]
    assert found["means"].flattering.max() < 0.25
    assert list(found["means"].mended) == pytest.approx([0.5] * 3, abs=0.12)
    wines = found["trials"][found["trials"].study.str.startswith("wines")]
    assert (wines.flattering < 0.35).mean() > 0.9 and (wines.flattering < wines.mended).mean() > 0.9
