"""A notebook's `parameters` cell: which names it takes, and whether someone has edited it."""

import ast
import json
import shlex
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from analysis.errors import InputError
from analysis.parameters import DEFAULTS, Parameters, check
from analysis.paths import RESULTS
from analysis.report import chapters

SAVE_TO = "files"  # where the results notebook writes, inside its kernel's private folder


def injected(source: Path, notebook: NotebookNode, parameters: Parameters) -> dict[str, Any]:
    """The values that a run gives to a notebook. Helper variables in its cell are left alone."""
    if source == RESULTS:
        offered = parameters.model_dump(mode="json") | {"save_to": SAVE_TO}
    else:
        offered = parameters.for_lessons()
    names = [
        node.id
        for node in ast.walk(_parse(source, notebook))
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    ]
    return {name: offered[name] for name in names if name in offered}


def refuse_lost_edits(source: Path, notebook: NotebookNode, parameters: Parameters) -> None:
    """Stop if the cell holds an edit that the run would override without having been told to."""
    lost = {
        name: value
        for name, value in _edits(source, notebook).items()
        if name not in parameters.model_fields_set
    }
    if not lost:
        return
    edited = ", ".join(lost)
    if "table" in lost and source != RESULTS:  # a table alone would run no lesson
        lost["chapters"] = parameters.chosen_chapters
    options = shlex.join(f"{name}={_as_option(value)}" for name, value in lost.items())
    raise InputError(
        f"The parameters cell of {source.stem} changes {edited}, but a run takes its parameters "
        f"from the command. Undo the edit, or run lda-report with: --set {options}"
    )


def _edits(source: Path, notebook: NotebookNode) -> dict[str, Any]:
    """The cell's values that are not the defaults."""
    defaults = injected(source, notebook, DEFAULTS)
    defaults.pop("save_to", None)
    variables: dict[str, Any] = {}
    try:
        exec(compile(_parse(source, notebook), source.name, "exec"), variables)
        values = {name: variables[name] for name in defaults}
        values |= values.pop("reading", {})
        changed = check(**values).changed(values)
    except Exception as error:  # the cell is the user's code
        raise _unusable(source, error) from None
    # A lesson's own default can differ from the command's: it has a number for "auto" resamples.
    return {name: value for name, value in changed.items() if (name, value) not in defaults.items()}


def _parse(source: Path, notebook: NotebookNode) -> ast.Module:
    cells = [cell.source for cell in notebook.cells if "parameters" in chapters.tags(cell)]
    try:
        return ast.parse("\n".join(cells))
    except SyntaxError as error:
        raise _unusable(source, error) from None


def _unusable(source: Path, error: Exception) -> InputError:
    return InputError(f"The parameters cell of {source.stem} must hold plain values: {error}")


def _as_option(value: Any) -> str:
    """The value as --set reads it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
