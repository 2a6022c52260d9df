"""How a message tells the user to change a parameter.

Under the command, advice is a command to paste. In a notebook or a script, it names parameters.
"""

import json
import os
import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

# The command tells its kernels how it was called in this environment variable. It holds JSON with
# the `program`, the `folder` that it ran in, the `parameters` that are not at their defaults, and
# any `output` folder and `worksheets` flag.
INVOCATION = "LDA_REPORT_INVOCATION"
OWN_OPTIONS = ("group", "features", "exclude", "cluster", "predict", "chapters")


def setting(**changes: Any) -> str:
    """Return just these changes, as `--set gaps=fill` or as `gaps = "fill"`."""
    if INVOCATION not in os.environ:
        return ", ".join(f"{name} = {_as_python(value)}" for name, value in changes.items())
    return _quoted(_options(changes))


def rerun(changes: Mapping[str, Any], public: bool = False) -> str:
    """Return the whole command that repeats this run with the changes, or else their `setting`.

    A list or a mapping replaces the present one. A `public` command is fit for the page: a file
    outside the working folder appears by its name alone.
    """
    if INVOCATION not in os.environ:
        return setting(**changes)
    run = json.loads(os.environ[INVOCATION])
    values = run["parameters"] | dict(changes)
    for name in ("table", "predict"):
        if values.get(name):
            values[name] = _path(values[name], run["folder"], public)
    words = [_path(run["program"], run["folder"], public)]
    if table := values.pop("table", None):
        words.append(f"./{table}" if table.startswith("-") else table)
    words += _options({name: value for name, value in values.items() if value is not None})
    if run["output"]:
        words += _option("output", _path(run["output"], run["folder"], public))
    if run["worksheets"]:
        words.append("--worksheets")
    return _quoted(words)


def _options(values: Mapping[str, Any]) -> list[str]:
    words, assignments = [], []
    for name, value in values.items():
        if name in OWN_OPTIONS and (option := _option(name, value)):
            words += option
        else:
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            assignments.append(f"{name}={text}")
    return [*words, "--set", *assignments] if assignments else words


def _option(name: str, value: Any) -> list[str]:
    """Return the words of a named option, or none if it cannot take this value."""
    items = value if isinstance(value, list) else [value]
    if not items or any(item is None or str(item).startswith("-") for item in items):
        return []
    return [f"--{name}", *map(str, items)]


def _path(file: str, folder: str, public: bool) -> str:
    path = Path(file)
    if path.is_relative_to(folder):
        return str(path.relative_to(folder))
    return path.name if public else file


def _quoted(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _as_python(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
