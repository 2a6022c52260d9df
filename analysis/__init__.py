"""Linear discriminant analysis, with error rates that can be trusted."""

from importlib import import_module
from typing import Any

# Imported on first use, so that `lda-report --help` does not wait for pandas.
_HOMES = {
    "InputError": "errors",
    "read_table": "reading.read",
    "fit": "models.model",
    "leave_one_out": "resampling.validation",
    "cross_validate": "resampling.validation",
    "bootstrap": "resampling.bootstrap",
    "analyse": "results.result",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'analysis' has no attribute {name!r}")
    return getattr(import_module(f"analysis.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
