import re
from pathlib import Path

import pytest

from analysis import InputError
from analysis.parameters import (
    DEFAULTS,
    Parameters,
    check,
    read_assignment,
    read_file,
    validate,
)
from analysis.paths import ADMISSIONS, DATA, HOME, locate


@pytest.mark.parametrize(
    ("assignment", "value"),
    [
        ("group=007", "007"),
        ("group=No", "No"),
        ("seed=007", 7),
        ("stratified=false", False),
        ("components=2", 2),
        ("components=0.9", 0.9),
        ("components=null", None),
        ("components=best", "best"),
        ("select=3", 3),
        ("cluster=none", "none"),
        ("decimal=,", ","),
        ("features=[007, 1.10, a*b]", ["007", "1.10", "a*b"]),
        ("populations=hidden", ["hidden"]),
        ("priors={No: 0.9, Yes: 0.1}", {"No": 0.9, "Yes": 0.1}),
        ("cells=[[30, 10]]", [(30, 10)]),
    ],
)
def test_a_value_is_read_as_its_parameters_type_and_survives_saving(tmp_path, assignment, value):
    name, given = read_assignment(assignment)
    parameters = validate({name: given})
    assert repr(getattr(parameters, name)) == repr(value)
    (tmp_path / "p.yml").write_text(parameters.to_yaml(), encoding="utf-8")
    assert validate(read_file(tmp_path / "p.yml")) == parameters


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("n_resample: 10", "Did you mean 'n_resamples'"),
        ("n_resamples: 5", "from 20 to 1,000,000; it is '5'"),
        ("select: 0", "from 1, stepwise or best"),
        ("priors: {a: 0.5, b: 0.6}", "add up to 1.1"),
        ("shift: nan", "from 0 to 10"),
        ("chapters: [8]", "from 1 to 7"),
        ("seed: [", "not valid YAML"),
        ("- seed", "name: value"),
        ("format_version: 2", "Upgrade"),
    ],
)
def test_a_bad_file_names_the_fix(tmp_path, text, message):
    (tmp_path / "p.yml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        validate(read_file(tmp_path / "p.yml"))


def test_a_table_is_found_beside_its_parameter_file(tmp_path):
    (tmp_path / "p.yml").write_text("table: t.csv", encoding="utf-8")
    assert Path(read_file(tmp_path / "p.yml")["table"]) == tmp_path / "t.csv"


@pytest.mark.parametrize("path", [DATA / "quick.yml", DATA / "thorough.yml"])
def test_the_examples_open(path):
    assert validate(read_file(path)).n_datasets != DEFAULTS.n_datasets


def test_a_path_is_found_from_the_working_folder_and_then_from_the_root(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert check(table=Path("data/admissions.csv")).resolved().table == str(ADMISSIONS)
    Path("data").mkdir()
    Path("data/admissions.csv").touch()
    assert locate("data/admissions.csv").resolve() == tmp_path / "data/admissions.csv"


@pytest.mark.parametrize(
    ("values", "results", "lessons"),
    [
        ({"seed": 1, "priors": "equal"}, False, [1, 2, 3, 4, 5, 6, 7]),
        ({"table": "t.csv"}, True, []),
        ({"table": "t.csv", "chapters": [3, 2]}, True, [2, 3]),
        ({"threshold": 0.2, "chapters": 1}, True, [1]),
    ],
)
def test_which_notebooks_run(values, results, lessons):
    assert (validate(values).with_results, validate(values).chosen_chapters) == (results, lessons)


def test_the_manual_lists_every_parameter_with_its_default():
    manual = (HOME / "docs/parameters.md").read_text(encoding="utf-8")
    listed = dict(re.findall(r"^\| `(\w+)` \| `(.+?)` \|", manual, re.MULTILINE))
    assert listed.keys() == Parameters.model_fields.keys()
    assert validate(dict(read_assignment(f"{k}={v}") for k, v in listed.items())) == DEFAULTS
