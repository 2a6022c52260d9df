"""Which files of an output folder an earlier run wrote, and whether they are still as it left them.

Each run leaves a manifest of its files' fingerprints. Release 1.0.0 left none for a report, and
an incomplete one for worksheets, so its files are recognised by name and never deleted.
"""

import hashlib
import json
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import nbformat

from analysis.errors import InputError
from analysis.parameters import read_file, validate
from analysis.paths import CHAPTERS
from analysis.report import chapters

Kind = Literal["reports", "worksheets"]

COMMITTED = ("report.html", "results.json")  # of the default run, which git may replace
OLD_MANIFEST = ".lda-report.json"
OLD_REPORT = (*COMMITTED, "parameters.yml", "predictions.csv", "functions.csv", "left_out.csv")


@dataclass(frozen=True)
class Earlier:
    """What is known of the last run into a folder. Names are relative to the folder."""

    source: str | None = None  # see `source_key`
    fingerprints: dict[str, str] = field(default_factory=dict)
    unverified: list[str] = field(default_factory=list)  # written by a run, perhaps edited since

    def is_edited(self, folder: Path, name: str) -> bool:
        return name in self.fingerprints and self.fingerprints[name] != fingerprint(folder / name)


def manifest_name(kind: Kind) -> str:
    return f".lda-report.{kind}.json"


def source_key(table: str | None, sheet: str | None) -> str:
    """Tells one table from another, without saying where either is kept."""
    return hashlib.sha256(json.dumps([table, sheet]).encode()).hexdigest()[:16]


def fingerprint(path: Path) -> str:
    """A notebook's covers only its cells' text, so running and saving it changes nothing."""
    if path.suffix != ".ipynb":
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    try:
        cells = nbformat.v4.to_notebook(_read_json(path)).cells
        return hashlib.sha256(chapters.as_bytes(chapters.unexecuted(cells))).hexdigest()
    except (AttributeError, KeyError, TypeError):
        return "not a notebook"


def write_manifest(path: Path, source: str, fingerprints: dict[str, str]) -> None:
    manifest = {"source": source, "files": fingerprints}
    path.write_bytes(json.dumps(manifest, indent=1, sort_keys=True).encode())


def earlier_run(folder: Path, kind: Kind) -> Earlier:
    if manifest := _read_json(folder / manifest_name(kind)):
        return Earlier(manifest.get("source"), _inside(manifest.get("files", {})))
    return _old_report(folder) if kind == "reports" else _old_worksheets(folder)


def is_committed_report(folder: Path, name: str) -> bool:
    """Is this a report's file, just as git has it? A clone or a pull leaves no manifest."""
    if name not in COMMITTED or _stored_parameters(folder) is None:
        return False
    questions = [["ls-files", "--error-unmatch"], ["diff", "--quiet", "HEAD"]]
    try:
        for question in questions:
            command = ["git", *question, "--", name]
            subprocess.run(command, cwd=folder, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return False
    return True


def _old_report(folder: Path) -> Earlier:
    if (stored := _stored_parameters(folder)) is None:
        return Earlier()
    numbers = stored.get("chapters") or ([2, 3] if stored.get("table") else range(1, 7))
    notebooks = [f"{path.stem}.ipynb" for number, path in CHAPTERS.items() if number in numbers]
    table = stored.get("table")
    with suppress(OSError, InputError):  # only parameters.yml has the table's whole path
        table = validate(read_file(folder / "parameters.yml")).resolved().table
    return Earlier(source_key(table, stored.get("sheet")), unverified=[*OLD_REPORT, *notebooks])


def _old_worksheets(folder: Path) -> Earlier:
    written = _read_json(folder / OLD_MANIFEST)
    if not written:
        return Earlier()
    students = _inside({f"students/{name}": checksum for name, checksum in written.items()})
    return Earlier(None, students, unverified=[*students, "answer_key.html", OLD_MANIFEST])


def _stored_parameters(folder: Path) -> dict[str, Any] | None:
    """Those in the folder's results.json, if that is a file of this program."""
    results = _read_json(folder / "results.json")
    ours = results.keys() >= {"format_version", "parameters", "data", "method", "errors"}
    return results["parameters"] if ours else None


def _inside(fingerprints: dict[str, str]) -> dict[str, str]:
    """A manifest has no say over files outside its folder."""
    return {
        name: value
        for name, value in fingerprints.items()
        if not Path(name).anchor and ".." not in Path(name).parts
    }


def _read_json(path: Path) -> dict[str, Any]:
    """Empty if the file is absent, or holds no JSON object."""
    try:
        content = json.loads(path.read_bytes())
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, ValueError):
        return {}
    return content if isinstance(content, dict) else {}
