"""The table's columns and rows: which are used, which belong together, and what is missing."""

import numpy as np

from analysis.advice import setting
from analysis.display import output, tables
from analysis.display.output import code, finding, say
from analysis.display.words import count, listing, names, percent
from analysis.reading.columns.suitable import NESTED, RECODING
from analysis.reading.data import Data
from analysis.results.doubts import Unit
from analysis.results.result import Result
from analysis.results.sections.phrases import by_number, capitalised, groups, mistakes_in

EXAMPLE_ROWS = 6  # of one cluster are listed


def show(result: Result) -> None:
    data, model = result.data, result.model
    output.section("The columns, rows and groups", "rows")
    say("[Appendix A1](#reading) says how the file was read.")
    columns = data.columns
    if len(columns) > tables.SHOWN_ROWS:  # the page has no room for all, so predictors come last
        columns = columns.sort_values("role", kind="stable")
    tables.table(columns, "What was done with each column of the file.")
    losses = data.losses[["read", "dropped", "filled", "used"]]
    if not losses.filled.any():
        losses = losses.drop(columns="filled")
    if not losses.dropped.any():
        losses = losses.drop(columns=["read", "dropped"])
    priors = model.priors.rename(index=str).reindex(losses.index.astype(str))
    tables.table(
        losses.assign(prior=priors.to_numpy()).rename_axis(data.groups.name),
        "Rows in each group, and its prior probability.",
        {"prior": "{:.3f}".format},
    )


def headlines(result: Result) -> None:
    data = result.data
    if data.clusters is not None and result.by_row:
        _belong_together(result, Unit.of(data.clusters, data.cluster_source), decide=True)
    if result.sets:
        _belong_together(result, result.sets, decide=False)
    if result.unit.source == "runs":
        text = f"""If they share a subject or batch, add a column that says which, and name it as
        the cluster. If they are independent cases in a sorted table, use
        {code(setting(cluster="none"))}."""
        finding("Neighbouring rows are alike.", text, section="error")
    _lost_groups(data)
    _losses(data)
    _informative_missingness(data)


def _belong_together(result: Result, unit: Unit, decide: bool) -> None:
    """Explain the clusters that `decide` the headline, or else the sets that a refit has tried."""
    data, by_row = result.data, result.by_row
    rows = _first_members(data, unit)
    if unit.source == "repeats":
        title = f"{len(data.groups) - unit.count:,} rows are exact repeats of others."
        sentences = [
            f"That is more than chance explains, so copies belong together: {rows} are the first."
        ]
    else:
        title = f"The {len(data.groups):,} rows come from {unit.counted}."
        sentences = [f"{capitalised(unit.made_of)} belong together: {rows} are the first."]
    if decide and by_row:
        sentences.append(f"""Leaving out single rows would give {percent(by_row.error)}
        ({mistakes_in(by_row)}), which holds only for more rows of these {unit.plural}.""")
    elif not result.by_sets:
        sentences.append(f"""Some group has only one {unit.noun}, so these rows cannot show how the
        rule would do on a new one.""")
    if unit.source != "named":
        sentences.append(f"If they are independent, use {code(setting(cluster='none'))}.")
    finding(title, " ".join(sentences), section="error")


def _first_members(data: Data, unit: Unit) -> str:
    """Name the first rows that belong together by their numbers, as in "rows 1 to 6"."""
    members = np.asarray(unit.members)
    first = members[np.bincount(members)[members] > 1][0]
    numbers = data.row_numbers[members == first]
    if len(numbers) > 2 and np.ptp(numbers) == len(numbers) - 1:
        return f"rows {numbers[0]} to {numbers[-1]}"
    return f"rows {listing(map(str, numbers), EXAMPLE_ROWS)}"


def _lost_groups(data: Data) -> None:
    lost = data.losses[data.losses.used == 0]
    if lost.empty:
        return
    verb, pronoun = by_number(len(lost), "is", "are"), by_number(len(lost), "it", "them")
    text = f"""A group needs two usable rows. The rule never predicts {pronoun}, and the error rate
    is for the other groups."""
    if (lost.read == 1).any():
        text += " A row alone in its group is treated as an unknown case."
    if data.gaps == "drop" and (lost.read > 1).any():
        text += f" To keep rows with missing values, use {code(setting(gaps='fill'))}."
    title = f"{capitalised(groups(lost.index, len(lost)))} {verb} not in the analysis."
    finding(title, text, section="rows")


def _losses(data: Data) -> None:
    used, sentences = len(data.features), []
    if excluded := exclusions(data):
        sentences.append(f"The analysis leaves out {excluded}.")
    total = used + (data.left_out.kind == "row").sum()  # with any summaries and remarks
    if filled := data.losses.filled.sum():
        sentences.append(f"""In {count(filled, "row")}, missing values were filled without looking
        at the groups: {filling(data)}.""")
    kept = data.losses[data.losses.used > 0]
    if len(hit := kept.index[kept.dropped + kept.filled > kept.read / 2]):
        sentences.append(f"Most rows of {groups(hit)} had missing values.")
    if sentences := sentences + _unused_columns(data):
        share = "All" if used == total else f"{used:,} of"
        finding(f"{share} {total:,} rows were used.", " ".join(sentences), section="rows")


def _unused_columns(data: Data) -> list[str]:
    """Name the columns that are left out, but for those that have a finding of their own."""
    marks = [each.name for each in (data.clusters, data.sets) if each is not None]
    reasons = data.columns.reason[data.columns.role == "left out"].drop(marks, errors="ignore")
    leaks = reasons.isin([RECODING, NESTED])
    sentences = []
    if leaks.any():
        sentences.append(f"{names(reasons.index[leaks])} would give the group away if used.")
    if not leaks.all():
        sentences.append(f"The rule does not use {names(reasons.index[~leaks])} (table 1).")
    return sentences


def exclusions(data: Data) -> str:
    """List the rows that are left out, as in "20 rows with missing values"."""
    losses = data.losses
    alone = losses.dropped[losses.read == 1].sum()
    reasons = {
        "with no group": data.rows_read - losses.read.sum(),
        "with missing values": losses.dropped.sum() - alone,
        "alone in a group": alone,
    }
    return listing(f"{count(rows, 'row')} {reason}" for reason, rows in reasons.items() if rows)


def filling(data: Data) -> str:
    """Say how many cells were filled, and how."""
    cells, columns = count(data.filled.sum(), "cell"), count(len(data.filled), "column")
    if data.filled.index.isin(data.features.columns).all():
        return f"{cells} in {columns}, by the column's median"
    return f"{cells} in {columns} (numbers by their column's median, text by a level of its own)"


def _informative_missingness(data: Data) -> None:
    if not data.informative_gaps:
        return
    if data.gaps == "fill":
        text = """The rule can learn from which values are missing, so its error holds only if new
        cases lack them for the same reasons."""
    else:
        text = "Some groups lose more rows than others, and those that remain may be untypical."
    title = f"Missing values in {names(data.informative_gaps, 4)} follow the group."
    finding(title, text, section="rows")
