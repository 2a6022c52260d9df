"""Sentences that tell the user how a table was read."""

from collections import defaultdict

from analysis.reading.cells import Cells, LeftOut
from analysis.reading.columns.values import Column
from analysis.reading.wording import counted, first_few, in_quotes

MOST_REASONS = 10


def on_file(cells: Cells, columns: list[Column], left_out: LeftOut) -> list[str]:
    """How a file and its `columns` were read, and what was left out of it."""
    encoding = [on_encoding(cells, columns)] if cells.assumed_encoding else []
    return encoding + cells.notes + _on_left_out(left_out) + _on_cells(columns)


def on_encoding(cells: Cells, columns: list[Column]) -> str:
    """Show the columns' names, and the labels of `columns`, that depend on the encoding."""
    texts = [*cells.columns, *(level for column in columns for level in column.levels or [])]
    affected = [text for text in texts if not text.isascii()]
    shown = f", which gave {in_quotes(affected)}" if affected else ""
    return (
        f"{cells.file} is not UTF-8 throughout, and was read as {cells.assumed_encoding}{shown}. "
        "If any text is garbled, save the file as UTF-8, or name its encoding, as in "
        "--set encoding=cp1251 or --set encoding=gbk."
    )


def _on_left_out(left_out: LeftOut) -> list[str]:
    """One sentence for each reason, with rare reasons of one kind gathered together."""
    names = defaultdict(list)
    for kind, name, reason in left_out:
        names[kind, reason].append(repr(name) if kind == "column" else name)
    notes = []
    for kind in ("column", "row"):
        found = [(reason, each) for (of, reason), each in names.items() if of == kind]
        if len(found) > MOST_REASONS + 2:  # gathering only one or two would save nothing
            found.sort(key=lambda pair: -len(pair[1]))
            rest = [f"{name} ({reason})" for reason, each in found[MOST_REASONS:] for name in each]
            found[MOST_REASONS:] = [("other reasons", rest)]
        notes += [
            f"Left out {counted(len(each), kind)} ({reason}): {first_few(each)}."
            for reason, each in found
        ]
    return notes


def _on_cells(columns: list[Column]) -> list[str]:
    """What was read as missing, which spellings were merged, and how numbers were read."""
    names = defaultdict(list)
    for column in columns:
        openings = [f"Read {text!r} as missing" for text in dict.fromkeys(column.missing)]
        if column.merged:
            openings.append(f"Read {first_few(column.merged)}")
        if column.alike:
            openings.append(f"Kept apart, though much alike: {in_quotes(column.alike)},")
        openings += [f"Read numbers {remark}" for remark in column.remarks]
        for opening in openings:
            names[opening].append(column.name)
    return [f"{opening} in {in_quotes(each)}." for opening, each in names.items()]
