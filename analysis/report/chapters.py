"""The notebooks' sources, and what can be read from them once they have run."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jupytext
import nbformat
from nbformat import NotebookNode

from analysis.display.output import MIME
from analysis.paths import CHAPTERS, RESULTS

FOLDED = {"prose", "teaching", "solution"}  # the tags whose code JupyterLab hides
METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
}


def load(source: Path, exercises: bool = True) -> NotebookNode:
    """The newer file of a pair: an editor without Jupytext saves only the .ipynb."""
    twin = source.with_suffix(".ipynb")
    twin_is_newer = twin.exists() and twin.stat().st_mtime > source.stat().st_mtime
    notebook = jupytext.read(twin if twin_is_newer else source)
    dropped = set() if exercises else {"teaching", "solution"}
    notebook.cells = [cell for cell in unexecuted(notebook.cells) if not dropped & tags(cell)]
    return notebook


def tags(cell: NotebookNode) -> set[str]:
    return set(cell.metadata.get("tags", []))


def is_answer_heading(cell: NotebookNode) -> bool:
    """Return whether this is the heading under which a notebook viewer folds an answer."""
    is_heading = cell.cell_type == "markdown" and re.fullmatch(r"#+ .*\s*", cell.source)
    return "answer" in tags(cell) and bool(is_heading)


def published(cells: list[NotebookNode], kind: str) -> Iterator[dict[str, Any]]:
    """Whatever the cells passed to `output.publish` as that kind."""
    for cell in cells:
        for output in cell.get("outputs", []):
            if (content := output.get("data", {}).get(MIME)) and content["kind"] == kind:
                yield content


def unexecuted(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Copies without outputs. Empty cells go: JupyterLab adds one when the last is run."""
    cleared: dict[str, Any] = {"outputs": [], "execution_count": None}
    return [
        NotebookNode(dict(cell) | cleared if cell.cell_type == "code" else cell)
        for cell in cells
        if cell.source.strip()
    ]


def as_bytes(cells: list[NotebookNode]) -> bytes:
    """A notebook of these cells, without the timings and random ids that differ between runs."""
    plain = []
    for position, cell in enumerate(cells):
        metadata: dict[str, Any] = {"tags": sorted(tags(cell))} if tags(cell) else {}
        if cell.cell_type == "code" and FOLDED & tags(cell):
            metadata["jupyter"] = {"source_hidden": True}
        if is_answer_heading(cell):
            metadata["jp-MarkdownHeadingCollapsed"] = True
        plain.append(dict(cell) | {"id": f"cell-{position}", "metadata": metadata})
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": METADATA, "cells": plain}
    return nbformat.v4.writes(nbformat.from_dict(notebook)).encode() + b"\n"


def write_pairs() -> None:
    """Rewrite each notebook's .ipynb from its .py. The pairing itself is in pyproject.toml."""
    for source in [*CHAPTERS.values(), RESULTS]:
        source.with_suffix(".ipynb").write_bytes(as_bytes(jupytext.read(source).cells))
        source.touch()  # Jupytext mistrusts a pair whose .ipynb is the newer


if __name__ == "__main__":
    write_pairs()
