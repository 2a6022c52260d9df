"""Sentences that tell the user how a table was read."""

from collections import defaultdict

import numpy as np
import pandas as pd

from analysis.inputs.cells import Cells, LeftOut
from analysis.inputs.columns.predictors import Predictor
from analysis.inputs.columns.values import Column
from analysis.inputs.messages.wording import LISTED, counted, first_few, in_quotes, option
from analysis.inputs.training import Training

MOST_REASONS = 10
CLUSTER_SOURCES = {
    "named": "as {name!r} marks them",
    "column": "found because rows that share a value of {name!r} are alike",
    "stem": "found because rows that share the stem of {name!r} are alike",
    "repeats": "found because rows repeat exactly, more often than chance explains",
}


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


def on_training(cells: Cells, training: Training, predictors: list[Predictor]) -> list[str]:
    """Indicators, filled gaps and clusters."""
    notes = []
    references = {each.name: each.levels[0] for each in predictors if each.levels}
    if text := [f"{name!r} (against {level!r})" for name, level in references.items()]:
        notes.append(f"Text became 0/1 indicators, each against a reference: {first_few(text)}.")
    if coded := [name for name in references if name in cells.value_labels][:LISTED]:
        notes.append(f"If the codes behind labels are scores, use {option('numeric', coded)}.")
    if n_filled := int((training.rows.used & training.rows.gappy).sum()):
        notes.append(
            f"Filled the gaps in {counted(n_filled, 'row')}: a number with its column's median, "
            "and text with a level of its own. To drop those rows, use --set gaps=drop."
        )
    if sets := training.sets:
        why = CLUSTER_SOURCES[sets.source].format(name=sets.name)
        overrule = "" if sets.source == "named" else " To overrule that, use --cluster none."
        notes.append(f"The rows form {counted(sets.codes.max() + 1, 'cluster')}, {why}.{overrule}")
    if training.runs is not None:
        notes.append(
            "Neighbouring rows are alike. If some are of one person, specimen or batch, name the "
            "column that says so with --cluster."
        )
    return notes


def on_unknown(features: pd.DataFrame, labels: pd.Index, n_filled: int) -> list[str]:
    """Unknown cases that were filled, or that cannot be classified."""
    notes = []
    if n_filled:
        notes.append(f"Filled the gaps in {counted(n_filled, 'unknown case')} from the table.")
    if len(gappy := labels[np.isnan(features.to_numpy()).any(axis=1)]):
        notes.append(
            f"A gap, or a text value that no analysed row has, prevents classifying "
            f"{counted(len(gappy), 'unknown case')}: {first_few(gappy)}."
        )
    return notes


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
