"""The rows: their groups and clusters, and what was dropped or filled."""

import pandas as pd

from analysis.display import output, tables
from analysis.display.output import finding, say
from analysis.display.words import count, listing, name, names, percent
from analysis.reading.columns.suitable import GIVES_AWAY
from analysis.reading.data import Data
from analysis.results.result import Result
from analysis.results.sections.phrases import by_number, capitalised, groups, mistakes_in


def show(result: Result) -> None:
    data, model = result.data, result.model
    output.section("The rows and groups", "rows")
    say(f"""The predictors are {names(data.features.columns, 10)}.
    [Appendix A1](#reading) says how the file was read.""")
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
    _clusters(result)
    _lost_groups(result.data)
    _losses(result.data)
    _informative_gaps(result.data)


def _clusters(result: Result) -> None:
    data, by_row = result.data, result.by_row
    if data.clusters is None or by_row is None:
        return
    clusters, column = data.clusters.nunique(), f"*{name(data.clusters.name)}*"
    title = f"The rows come in {count(clusters, 'cluster')}."
    overrule = "If they do not belong together, use `--cluster none`."
    if data.cluster_source == "named":
        how, overrule = f"They are the values of {column}.", ""
    elif data.cluster_source == "repeats":
        title = f"{len(data.clusters) - clusters:,} rows are exact repeats of others."
        how = "That is more than chance explains, so each row and its copies count as one cluster."
        overrule = "If they are different cases, use `--cluster none`."
    elif data.cluster_source == "stem":
        how = f"Rows whose ids in {column} share a stem are unusually alike."
    else:
        how = f"Rows that share a value of {column} are unusually alike, so it is no predictor."
    by_rows = f"""Leaving out single rows, whose relatives stay in the fit, would give
    {percent(by_row.error)} ({mistakes_in(by_row)})."""
    finding(title, f"{how} {by_rows} {overrule}", section="error")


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
        text += " To keep rows with gaps, use `--set gaps=fill`."
    title = f"{capitalised(groups(lost.index, len(lost)))} {verb} not in the analysis."
    finding(title, text, section="rows")


def _losses(data: Data) -> None:
    used, sentences = len(data.features), []
    if excluded := exclusions(data):
        sentences.append(f"The analysis leaves out {excluded}.")
    if filled := data.losses.filled.sum():
        sentences.append(f"""In {count(filled, "row")}, gaps were filled without looking at the
        groups: {filling(data)}.""")
    sentences += [_worst_hit(data.losses), _unused_columns(data)]
    if any(sentences):
        share = "All" if used == data.rows_read else f"{used:,} of"
        finding(f"{share} {data.rows_read:,} rows were used.", " ".join(sentences), section="rows")


def _worst_hit(losses: pd.DataFrame) -> str:
    kept = losses[losses.used > 0]
    hit = kept.index[kept.dropped + kept.filled > kept.read / 2]
    return f"Most rows of {groups(hit)} had gaps." if len(hit) else ""


def _unused_columns(data: Data) -> str:
    """Apart from that of the clusters, which has its own finding."""
    unused = data.left_out[data.left_out.kind == "column"]
    if data.clusters is not None:
        unused = unused[unused.name != data.clusters.name]
    if unused.empty:
        return ""
    text = f"The rule does not use {count(len(unused), 'column')}: {names(unused.name, 4)}."
    if data.clusters is None and len(nested := unused.name[unused.reason == GIVES_AWAY]):
        text += f""" Each value of {names(nested, 4)} falls in one group. If those are batches or
        subjects, the rule may be recognising them: name the column with `--cluster`."""
    return text


def exclusions(data: Data) -> str:
    """20 rows with gaps and 3 rows with no group."""
    losses = data.losses
    alone = losses.dropped[losses.read == 1].sum()
    reasons = {
        "with no group": data.rows_read - losses.read.sum(),
        "with gaps": losses.dropped.sum() - alone,
        "alone in a group": alone,
    }
    return listing(f"{count(rows, 'row')} {reason}" for reason, rows in reasons.items() if rows)


def filling(data: Data) -> str:
    numeric = data.filled.index.isin(data.features.columns)
    ways = []
    if numeric.any():
        ways.append("numbers by their column's median")
    if not numeric.all():
        ways.append("text by a level of its own")
    cells, columns = count(data.filled.sum(), "cell"), count(len(data.filled), "column")
    return f"{cells} in {columns} ({listing(ways)})"


def _informative_gaps(data: Data) -> None:
    if not data.informative_gaps:
        return
    if data.gaps == "fill":
        text = """The rule can learn from where the gaps are, so its error holds only if new cases
        have gaps for the same reasons."""
    else:
        text = "Some groups lose more rows than others, and those that remain may be untypical."
    finding(f"Gaps in {names(data.informative_gaps, 4)} follow the group.", text, section="rows")
