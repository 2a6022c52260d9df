"""The part of this package that worksheets call, packed for students who have not installed it."""

import zipfile
from pathlib import Path

from analysis.paths import ADMISSIONS, DATA

ARCHIVE = "helpers.zip"
PACKAGE = Path(__file__).parents[1]
FOLDERS = ("reading", "models", "resampling", "studies", "display", "lessons")
BUNDLED = (ADMISSIONS, DATA / "published.yml")
SET_UP = f"""\
# Set-up: make the lesson's helpers importable. This installs nothing.
import sys
import tempfile
import zipfile

helpers_folder = tempfile.mkdtemp()
zipfile.ZipFile("{ARCHIVE}").extractall(helpers_folder)
sys.path.insert(0, helpers_folder)"""


def write_archive(folder: Path) -> None:
    """It holds no notebook, and so no solution. The same sources always give the same bytes."""
    sources = list(PACKAGE.glob("*.py"))
    for name in FOLDERS:
        sources += [path for path in (PACKAGE / name).rglob("*") if path.suffix in (".py", ".yml")]
    members = {f"analysis/{path.relative_to(PACKAGE).as_posix()}": path for path in sources}
    members |= {f"analysis/data/{path.name}": path for path in BUNDLED}
    with zipfile.ZipFile(folder / ARCHIVE, "w") as archive:
        for name, path in sorted(members.items()):
            archive.writestr(zipfile.ZipInfo(name), path.read_bytes(), zipfile.ZIP_DEFLATED)
