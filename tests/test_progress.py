"""Long steps show their progress, and quick ones print nothing."""

import oracle
import pandas as pd
import pytest

from analysis import analyse, bootstrap, cross_validate, progress
from analysis.resampling import plans
from analysis.results import spreadsheets


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(progress, "PATIENCE", -1)
    monkeypatch.setattr(plans, "STEP", 1)


def test_every_item_arrives_once(impatient, capsys):
    blocks = [[1, 2], [3], [4, 5, 6]]
    assert list(progress.with_progress(blocks, "adding", 6, len)) == blocks
    assert "adding:  33%" in capsys.readouterr().out


def test_a_quick_step_prints_nothing(capsys):
    assert list(progress.with_progress(range(3), "adding", 3)) == [0, 1, 2]
    assert capsys.readouterr().out == ""


def test_each_long_step_is_named(read, tmp_path, impatient, capsys, monkeypatch):
    monkeypatch.setattr(spreadsheets, "BLOCK_CELLS", 100)
    X, y = oracle.uneven(40, 2)
    table = pd.DataFrame(X, columns=["a", "b"]).assign(group=y)
    analysis = analyse(read(table, new="a,b\n1,2\n"), method="qda", n_resamples=20, n_repeats=1)
    spreadsheets.write_all(analysis, tmp_path)
    printed = capsys.readouterr().out
    for step in ("reading rows", "reading columns", "10-fold", "resampling", "writing predictions"):
        assert f"\r{step}:" in printed


def test_the_length_of_a_step_changes_no_result(monkeypatch):
    X, y = oracle.uneven(40, 3)

    def results():
        selected = bootstrap(X, y, 30, select=2).estimates
        return [*selected, cross_validate(X, y, 5, 2, method="best").error]

    usual = results()
    monkeypatch.setattr(plans, "STEP", 1)
    assert results() == pytest.approx(usual, abs=1e-12)
