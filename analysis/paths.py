"""The project's own files: where they are in a checkout or an installed wheel, and their names."""

from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).resolve().parent
HOME = _PACKAGE if (_PACKAGE / "data").is_dir() else _PACKAGE.parent
DATA = HOME / "data"
ADMISSIONS = DATA / "admissions.csv"

NOTEBOOKS = HOME / "notebooks"
RESULTS = NOTEBOOKS / "results.py"
# Listed by name, so that a copy saved beside a lesson is never taken for it.
CHAPTERS = {
    1: NOTEBOOKS / "01_bayes_rule.py",
    2: NOTEBOOKS / "02_admissions_lda.py",
    3: NOTEBOOKS / "03_bootstrap_error.py",
    4: NOTEBOOKS / "04_pca_lda_simulation.py",
    5: NOTEBOOKS / "05_estimates_against_truth.py",
    6: NOTEBOOKS / "06_replication.py",
    7: NOTEBOOKS / "07_how_errors_go_wrong.py",
}
SPREADSHEETS = ("predictions.csv", "functions.csv", "left_out.csv")  # beside a report
FOR_A_PAPER = ("figures/figure-*.svg", "figures/figure-*.png", "tables/table-*.csv")


def locate(table: Any) -> Any:
    """Return the path of a file, from the working folder or else from the project's root.

    JupyterLab shows paths from the root, but runs a notebook in the notebook's own folder.
    A DataFrame, or None, is returned as it is.
    """
    if not isinstance(table, str | Path):
        return table
    path = Path(table).expanduser()
    if not path.exists() and (HOME / path).exists():
        return HOME / path
    return path
