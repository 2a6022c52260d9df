"""How often the rule is wrong: the section, and the first finding."""

import pandas as pd

from analysis.display import output, tables
from analysis.display.output import finding, say
from analysis.display.words import count, name, percent
from analysis.resampling.outcome import Validation
from analysis.results.result import Result
from analysis.results.sections.phrases import (
    MOST_GROUPS,
    by_number,
    capitalised,
    group,
    groups,
    mistakes_in,
    proviso,
    span,
)
from analysis.results.verdicts import (
    against_guessing,
    counts_rows_alike,
    has_table_priors,
    interval_is_too_narrow,
)


def show(result: Result) -> None:
    output.section("How often it is wrong", "error")
    if result.quoted:
        say(_estimates(result, result.quoted))
        _confusion(result.quoted)
        _by_group(result.quoted)
    elif result.by_row:
        _without_honest_error(result, result.by_row)


def _without_honest_error(result: Result, by_row: Validation) -> None:
    say(f"""Leaving out a group's only cluster leaves nothing to learn that group from. Leaving out
    single rows gives {percent(by_row.error)}, and the rule errs
    {percent(result.model.apparent_error)} on its own rows. Both figures measure how well it
    recognises these clusters, and neither says how it would do on another.""")


def _estimates(result: Result, quoted: Validation) -> str:
    model = result.model
    sentences = [
        f"""By {quoted.scheme} validation the error is {percent(quoted.error)} (95% interval
        {span(*quoted.interval)}). On its own rows, which flatter it, the rule errs
        {percent(model.apparent_error)}."""
    ]
    if reason := result.skipped.get("leave-one-out"):
        sentences.append(f"Leave-one-out is not quoted, because {name(reason)}.")
    if quoted.n_singular:
        sentences.append(f"""In {count(quoted.n_singular, "fit")} a group's covariance was singular,
        and LDA stood in for QDA.""")
    if by_row := result.by_row:
        sentences.append(f"""By row ({by_row.scheme}) it errs {percent(by_row.error)}, which would
        hold only for new rows from the same clusters.""")
    if runs := result.by_runs:
        sentences.append(f"""Holding out runs of neighbouring rows gives {mistakes_in(runs)}, or
        {percent(runs.error)}. Sorting a table can raise that figure too.""")
    if not has_table_priors(model):
        sentences.append("The overall rate is for groups in this table's proportions.")
    return " ".join(sentences)


def _confusion(quoted: Validation) -> None:
    caption = f"The confusion table of the left-out rows: {mistakes_in(quoted)} are wrong."
    tables.table(quoted.confusion, caption, folded=len(quoted.confusion) > MOST_GROUPS)


def _by_group(quoted: Validation) -> None:
    errors = pd.concat([quoted.group_errors.rename("error"), quoted.group_intervals], axis=1)
    tables.table(errors, "The error in each group, with its 95% interval.", percent)


def headline(result: Result) -> None:
    if result.quoted is None:
        _no_honest_error(result)
    else:
        _error(result, result.quoted)


def _no_honest_error(result: Result) -> None:
    lone = result.lone_groups
    finding(
        "No honest error rate exists for this table.",
        f"""{capitalised(groups(lone))} {by_number(len(lone), "has", "each have")} only one
        cluster, so nothing can tell the group from that cluster. More clusters are needed, not
        more rows.""",
        section="error",
    )


def _error(result: Result, quoted: Validation) -> None:
    model, title = result.model, f"The error rate to quote is {percent(quoted.error)}"
    held_out = "rows" if quoted.clusters is None else "whole clusters"
    subject = "the whole procedure, choice included," if model.tuned else model.title
    sentences = [
        f"""Tested on {held_out} left out of the fit, {subject} misclassifies {mistakes_in(quoted)}
        (95% interval {span(*quoted.interval)})."""
    ]
    if model.threshold:
        title += f" at a threshold of {model.threshold:g} for {group(model.positive)}"
    if runs := result.by_runs:
        sentences.append(f"""Neighbouring rows are alike, and holding out runs of them gives
        {percent(runs.error)} ({span(*runs.interval)}). If rows share a subject or batch, name its
        column with `--cluster`.""")
    sentences.append(_verdict(result, quoted))
    if interval_is_too_narrow(model):
        sentences.append("""With about as many predictors as rows, plain LDA is so unstable that
        this interval may be too narrow. `--set method=shrinkage_lda` avoids that.""")
    finding(f"{title}{proviso(result)}.", " ".join(sentences), section="error")


def _verdict(result: Result, quoted: Validation) -> str:
    """Against guessing. No rule is praised without a word on the groups that it mostly misses."""
    model, contest = result.model, against_guessing(quoted, result.model)
    if counts_rows_alike(model):
        opening = f"Always guessing the largest group errs {percent(contest.guessing)}"
    else:
        opening = f"""Counting each group equally, it errs {percent(contest.error)} where any
        guessing errs {percent(contest.guessing)}"""
    missed = _mostly_missed(quoted)
    if contest.lost and not result.by_runs:
        return f"{opening}, so the rule makes more mistakes than guessing."
    if not result.beats_guessing:
        return f"{opening}, and these rows do not show that the rule does better."
    if missed:
        return f"{opening}. The rule beats that overall, but {missed}."
    if result.by_runs:
        return f"{opening}, so on both figures the rule clearly does better."
    return f"{opening}, so the rule clearly does better."


def _mostly_missed(quoted: Validation) -> str:
    errors = quoted.group_errors.sort_values(ascending=False, kind="stable")
    missed = errors.index[errors > 0.5]
    if len(missed) > 1:
        return f"it misses most of {groups(missed, 4)}"
    if len(missed) == 1:
        return f"it misses {percent(errors.iloc[0])} of {group(missed[0])}"
    return ""
