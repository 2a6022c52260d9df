"""The one module that a lesson imports: its table, prose, figures and exercises.

Each name is imported on first use. So a lesson without figures does not wait for matplotlib, nor
does the command when it hands out a table. The files of this folder, such as `exercises` and
`table_plots`, can be imported from here too.
"""

from importlib import import_module
from typing import Any

_NAMES_BY_MODULE = {
    "lessons.excerpt": ["lesson_table"],
    "lessons.looks": ["BY_ESTIMATE", "BY_METHOD", "ESTIMATE_LOOKS"],
    "lessons.study_exhibits": ["by_method", "label_grid", "old_and_new_rows", "with_errors"],
    "models.methods": ["TITLES"],
    "resampling.bootstrap_estimates": ["ESTIMATE_TITLES"],
    "display": ["style", "tables"],
    "display.figures": ["figure", "slider"],
    "display.output": ["finding", "record", "references", "say"],
    "display.words": [
        "agreement",
        "count",
        "listing",
        "name",
        "names",
        "number",
        "p_is",
        "p_value",
        "percent",
        "points",
        "significant",
        "tally",
    ],
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'analysis.lessons' has no attribute {name!r}")
    home = f"analysis.{_MODULE_OF[name]}"
    module = import_module(home)
    if hasattr(module, name):
        return getattr(module, name)
    return import_module(f"{home}.{name}")  # a file of that folder
