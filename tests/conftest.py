import command
import oracle
import pandas as pd
import pytest
from hypothesis import settings

from analysis import read_table

settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=30)
settings.load_profile("quick")


@pytest.fixture
def read(tmp_path):
    """Save a data frame, text or bytes, and read it as a table. `new` is a file of new cases."""

    def write_and_read(content, *args, name="table.csv", new=None, **options):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        if new is not None:
            options["predict"] = tmp_path / "new.csv"
            options["predict"].write_text(new, encoding="utf-8")
        return read_table(tmp_path / name, *args, **options)

    return write_and_read


@pytest.fixture(scope="session")
def default_report(tmp_path_factory):
    """The folder of one default run, which several test files read."""
    folder = tmp_path_factory.mktemp("default")
    finished = command.run(cwd=folder)
    assert finished.returncode == 0, finished.stderr
    return folder / "reports"


@pytest.fixture(scope="session")
def hostile_report(tmp_path_factory):
    """A run on a table with troublesome names, amid a user's troublesome set-up."""
    folder = tmp_path_factory.mktemp("a {b} c")
    X, y = oracle.table(60, len(command.NAMES), len(command.LABELS))
    ids = [f"@row{i}" for i in range(60)]
    table = pd.DataFrame(X, pd.Index(ids, name="id"), command.NAMES)
    table.assign(**{"007": [command.LABELS[k] for k in y]}).to_csv(folder / "<i>.csv")
    table.iloc[:2, ::-1].to_csv(folder / "new.csv")

    traps = ["analysis/__init__.py", "ipython/profile_default/startup/trap.py"]
    files = dict.fromkeys(traps, "import os; os._exit(1)")
    files["jupyter/kernels/python3/kernel.json"] = '{"argv": ["false"], "language": "python"}'
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text(text, encoding="utf-8")
    setup = {"IPYTHONDIR": str(folder / "ipython"), "JUPYTER_PATH": str(folder / "jupyter")}
    setup |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    finished = command.run("<i>.csv", "--group", "007", "--predict", "new.csv", cwd=folder, **setup)
    assert finished.returncode == 0, finished.stderr
    return folder / "reports/<i>"
