"""What the readers of workbooks and statistical files share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from analysis.errors import MAX_CELLS, InputError
from analysis.reading.cells import BREAK
from analysis.reading.text import tidy

MAX_BYTES = 40 * MAX_CELLS
# Bad bytes raise these, or a library's own error. Python's other errors mean a bug in a program.
BAD_BYTES = (UnicodeError, EOFError, OSError, OverflowError, RuntimeError)
LIBRARIES = ("python_calamine", "pyo3", "pyreadstat", "zipfile", "zlib")


def check_bytes(path: Path, size: int, limit: int = MAX_BYTES) -> None:
    if size == 0:
        raise InputError(f"{path.name} is empty.")
    if size > limit:
        raise InputError(f"{path.name} holds more than {limit:,} bytes, which is the limit.")


@contextmanager
def damage_reported(path: Path) -> Iterator[None]:
    """Turn a library's complaint about the file into a refusal, and let any other error pass."""
    try:
        yield
    except BaseException as error:  # a Rust panic is not an Exception
        from_library = type(error).__module__.startswith(LIBRARIES)
        if not (from_library or isinstance(error, BAD_BYTES)):
            raise
        raise InputError(
            f"{path.name} cannot be read as a {path.suffix} file: it is damaged, cut short, "
            f"locked by a password or of another format ({tidy(str(error))[:80]})."
        ) from None


def as_text(value: Any, decimal: str = ".") -> str:
    """A stored value as the text that reads back to exactly that value."""
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0").replace(".", decimal)
    if value is None:
        return ""
    return str(getattr(value, "value", value)).replace(BREAK, "")  # an error cell has a value
