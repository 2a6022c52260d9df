"""A teacher's edits, saved as JupyterLab's server saves them, in a copy of the project."""

import json
import shlex
import shutil

import chapter_runner
import command
import jupytext
import pytest

from analysis.paths import HOME
from analysis.report import chapters

LESSON = "notebooks/03_bootstrap_error.ipynb"


@pytest.fixture
def project(tmp_path):
    for name in ("analysis", "notebooks", "data"):
        shutil.copytree(HOME / name, tmp_path / name)
    shutil.copy(HOME / "pyproject.toml", tmp_path)
    (tmp_path / LESSON).with_suffix(".py").touch()
    return tmp_path


def test_editing_saving_and_rerunning_a_parameters_cell(project):
    server = jupytext.TextFileContentsManager(root_dir=str(project))
    model = server.get(LESSON)
    [cell] = [each for each in model["content"].cells if "parameters" in chapters.tags(each)]
    assert "n_resamples = 2000" in cell.source
    cell.source = cell.source.replace("seed = 0", "seed = 4")
    cell.source = "half=25\n" + cell.source.replace("n_resamples = 2000", "n_resamples=2*half")
    server.save(model, LESSON)
    reopened = server.get(LESSON)["content"]
    chapter_runner.run_cells(reopened)
    assert "50 resamples" in chapter_runner.words(chapter_runner.render({3: reopened}))

    # A copy with a lesson's number is the teacher's own, and is not run.
    cell.source = "raise SystemExit"
    server.save(model, "notebooks/03_my_copy.ipynb")

    for options in (["--worksheets"], []):
        stopped = command.run("--chapters", 3, *options, cwd=project, PYTHONPATH=str(project))
        advice = stopped.stderr[stopped.stderr.index("--set") :]
        assert stopped.returncode == 2 and advice == "--set n_resamples=50 seed=4\n"
    finished = command.run(
        "--chapters", 3, *shlex.split(advice), cwd=project, PYTHONPATH=str(project)
    )
    assert finished.returncode == 0, finished.stderr
    folder = project / "reports/custom"
    assert json.loads((folder / "results.json").read_bytes())["bootstrap"]["n_resamples"] == 50
    assert "50 resamples" in chapter_runner.words((folder / "report.html").read_text("utf-8"))
