"""The progress bar of any long step, from reading a file to writing the predictions."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

PATIENCE = 2  # seconds before progress is shown

Item = TypeVar("Item")


def with_progress(
    items: Iterable[Item], title: str, total: int | None, size: Callable[[Any], int] = lambda _: 1
) -> Iterator[Item]:
    """Yield the items, whose sizes add up to any `total`. A quick step shows no bar."""
    items, done, deadline = iter(items), 0, time.monotonic() + PATIENCE
    for item in items:
        yield item
        done += size(item)
        if time.monotonic() > deadline and done != total:
            break
    else:
        return
    from tqdm import tqdm

    looks: dict[str, Any] = {"unit": "", "leave": False, "mininterval": 1, "file": sys.stdout}
    with tqdm(desc=title, total=total, initial=done, **looks) as bar:
        for item in items:
            yield item
            bar.update(size(item))
