"""A run destroys only what it made. The files here are made up, so that no kernel is needed."""

import json
import shutil
import subprocess
from pathlib import Path

import command
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from analysis import InputError
from analysis.parameters import DEFAULTS, validate
from analysis.paths import HOME
from analysis.report import chapters, folder

PATTERNS = ["report.html", "results.json", "predictions.csv", "figures/figure-*.svg", "*_a.ipynb"]
RESULTS = (HOME / "tests/reference/v1/results.json").read_text(encoding="utf-8")
CELLS = [new_markdown_cell("é"), new_code_cell("answer = ...", metadata={"tags": ["prose"]})]
FIRST = {
    "report.html": "first",
    "predictions.csv": "first",
    "figures/figure-1.svg": "first",
    "figures/figure-2.svg": "first",
    "sheet_a.ipynb": chapters.as_bytes(CELLS).decode(),
}
SECOND = {"report.html": "second", "predictions.csv": "second", "figures/figure-1.svg": "second"}


@pytest.fixture(autouse=True)
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path("out")


def put(where, files):
    for name, text in files.items():
        (where / name).parent.mkdir(parents=True, exist_ok=True)
        (where / name).write_text(text, encoding="utf-8")


def write(where, files, kind="reports", parameters=DEFAULTS, patterns=PATTERNS):
    with folder.Output(where, kind, parameters, None, patterns).replacing() as draft:
        put(draft, files)


def visible(where):
    found = command.contents(where).items()
    return {name: text.decode() for name, text in found if not Path(name).name.startswith(".")}


def assert_refused_before_any_work(where, name, kind="reports"):
    before = command.contents(where)
    output = folder.Output(where, kind, DEFAULTS, None, PATTERNS)
    with pytest.raises(InputError, match=name), output.replacing():
        pytest.fail("the work began")
    assert command.contents(where) == before


def test_a_run_replaces_the_last_ones_files_and_no_others(out):
    mine = {"notes.txt": "mine", "figures/map.svg": "mine", "01_bayes_rule.ipynb": "mine"}
    put(out, mine)
    write(out, FIRST)
    write(out, SECOND)
    assert visible(out) == SECOND | mine


def test_a_subfolder_goes_with_its_last_file(out):
    write(out, FIRST)
    write(out, {"report.html": "second"})
    assert not (out / "figures").exists()


@pytest.mark.parametrize("name", ["predictions.csv", "results.json", "figures/figure-9.svg"])
def test_a_users_file_in_the_way_stops_the_run(out, name):
    put(out, {name: "mine"})
    assert_refused_before_any_work(out, name)


def test_a_file_or_a_link_where_the_run_needs_room_stops_it(out):
    put(out, {"figures": "mine"})
    assert_refused_before_any_work(out, "figures is a file")
    (out / "figures").unlink()
    (out / "report.html").symlink_to("on a drive that is not plugged in")
    assert_refused_before_any_work(out, "report.html")


@pytest.mark.parametrize("name", FIRST)
def test_an_edited_file_stops_the_run(out, name):
    write(out, FIRST)
    put(out, {name: FIRST[name].replace("first", "mine").replace("...", "0.5")})
    assert_refused_before_any_work(out, f"{name} has been edited")


def test_a_file_saved_during_the_run_is_kept(out):
    write(out, FIRST)
    output = folder.Output(out, "reports", DEFAULTS, None, PATTERNS)
    with pytest.raises(InputError, match="edited"), output.replacing() as draft:
        put(draft, SECOND)
        put(out, {"predictions.csv": "mine"})
    assert visible(out) == FIRST | {"predictions.csv": "mine"}


def run_and_save(path):
    """What JupyterLab does to a notebook whose cells were run with Shift-Enter."""
    notebook = nbformat.read(path, 4)
    notebook.metadata.kernelspec.display_name = "my environment"
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(execution_count=1, outputs=[new_output("stream", text="Not yet.")])
            cell.metadata.pop("jupyter", None)
    notebook.cells.append(new_code_cell())
    nbformat.write(notebook, path)


def test_running_and_saving_a_notebook_is_no_edit(out):
    write(out, FIRST)
    run_and_save(out / "sheet_a.ipynb")
    write(out, SECOND)
    assert visible(out) == SECOND


def test_a_report_and_worksheets_can_share_a_folder(out):
    write(out, FIRST)
    write(out, {"answer_key.html": "key"}, "worksheets", patterns=["answer_key.html"])
    write(out, SECOND)
    assert visible(out) == SECOND | {"answer_key.html": "key"}


@pytest.mark.parametrize("failing", range(10))
def test_a_rename_that_fails_at_any_point_is_rolled_back(out, monkeypatch, failing):
    write(out, FIRST)
    before, rename, moved = command.contents(out), Path.replace, []

    def locked(path, target):
        moved.append(path)
        if len(moved) == failing + 1:
            raise PermissionError(13, "Access is denied")
        return rename(path, target)

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(OSError, match="Close any program") as caught:
        write(out, SECOND)
    assert moved[failing].name in str(caught.value) and "draft" not in str(caught.value)
    assert command.contents(out) == before


def test_a_failed_run_leaves_no_folder():
    output = folder.Output(Path("a/b"), "reports", DEFAULTS, None, PATTERNS)
    with pytest.raises(InputError), output.replacing():
        raise InputError("bad table")
    assert not Path("a").exists()


def test_a_report_of_the_first_release_is_set_aside_whole(out):
    old = {"results.json": RESULTS, "predictions.csv": "edited?", "02_admissions_lda.ipynb": "old"}
    put(out, old | {"01_bayes_rule.ipynb": "mine"})
    write(out, SECOND)
    set_aside = {f"earlier/{name}": text for name, text in old.items()}
    assert visible(out) == SECOND | set_aside | {"01_bayes_rule.ipynb": "mine"}
    put(out, {"results.json": RESULTS})
    assert_refused_before_any_work(out, "results.json")


def test_worksheets_of_the_first_release_are_set_aside_unless_edited(out):
    shutil.copytree(HOME / "tests/reference/v1/worksheets", out)
    put(out, {"answer_key.html": "old"})
    [sheet] = out.glob("students/*.ipynb")
    run_and_save(sheet)
    saved = sheet.read_bytes()
    sheet.write_bytes(saved.replace(b"answer = ...", b"answer = 0.5"))
    assert_refused_before_any_work(out, "has been edited", "worksheets")

    sheet.write_bytes(saved)
    write(out, {"answer_key.html": "new"}, "worksheets", patterns=["answer_key.html"])
    assert visible(out) == {
        "answer_key.html": "new",
        "earlier/answer_key.html": "old",
        f"earlier/students/{sheet.name}": saved.decode(),
    }


def test_a_committed_report_is_replaced_after_a_clone_or_a_pull_but_not_after_an_edit(out):
    def commit(files):
        put(out, files)
        for arguments in (["init"], ["add", *files], ["commit", "-m", "report"]):
            author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
            subprocess.run(["git", *author, *arguments], cwd=out, check=True, capture_output=True)

    ours = {"report.html": "run", "results.json": RESULTS}
    for text in ("cloned", "pulled"):
        commit({"report.html": text, "results.json": json.dumps(json.loads(RESULTS) | {text: 1})})
        write(out, ours)
        assert (out / "report.html").read_bytes() == b"run" and not (out / "earlier").exists()
    put(out, {"report.html": "mine"})
    assert_refused_before_any_work(out, "report.html has been edited")


def test_under_default_names_no_table_sheet_or_seed_replaces_anothers_work():
    def lands_in(kind, **values):
        parameters = validate(values).resolved()
        write(where := folder.choose(kind, parameters, None, None), SECOND, kind, parameters)
        return where.as_posix()

    for _ in range(2):
        assert lands_in("reports", table="y23/data.csv") == "reports/data"
        assert lands_in("reports", table="y24/data.csv") == "reports/data-2"
        assert lands_in("reports", table="y24/data.csv", seed=1) == "reports/data-2"
        assert lands_in("reports", table="data.xlsx", sheet="a") == "reports/data-3"
        assert lands_in("reports", table="data.xlsx", sheet="b") == "reports/data-4"
        assert lands_in("worksheets", seed=2) == "worksheets/seed-2"
        assert lands_in("worksheets", seed=3) == "worksheets/seed-3"
        assert lands_in("worksheets", table="data.csv", seed=3) == "worksheets/data-seed-3"


def test_a_folder_of_the_first_release_is_known_by_its_table():
    put(Path("reports/a"), {"results.json": RESULTS, "parameters.yml": "table: ../../a"})
    assert folder.choose("reports", validate({"table": "a"}).resolved(), None, None).name == "a"
    assert folder.choose("reports", validate({"table": "b/a"}).resolved(), None, None).name == "a-2"
