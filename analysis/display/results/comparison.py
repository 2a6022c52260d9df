"""Would another method do better? The methods on the same folds."""

import pandas as pd

from analysis.display import output, tables
from analysis.display.output import finding, say
from analysis.display.results.phrases import (
    by_number,
    capitalised,
    proviso,
)
from analysis.display.words import listing, name, percent
from analysis.models.methods import TITLES
from analysis.models.methods.logistic import PENALTY
from analysis.models.model import Model
from analysis.resampling import paired
from analysis.resampling.analysis import Analysis
from analysis.resampling.outcome import Validation
from analysis.resampling.verdicts import (
    counts_rows_alike,
)


def show(analysis: Analysis) -> None:
    if analysis.compared is None:
        return
    output.section("Would another method do better?", "comparison")
    formats = dict.fromkeys(["error", "worst group", "weighted error"], percent)
    tables.table(
        _errors(analysis, analysis.compared), _caption(analysis, analysis.compared), formats
    )
    sentences = [
        _why_absent(title, analysis.skipped[method])
        for method, title in TITLES.items()
        if method in analysis.skipped
    ]
    if "logistic" in analysis.comparison:
        sentences.append(f"""Logistic regression has a ridge penalty of {PENALTY:g} on standardised
        predictors.""")
    if any(rival.error < analysis.compared.error for rival in analysis.comparison.values()):
        sentences.append("The least of these errors is optimistic; `method=best` allows for that.")
    say(" ".join(sentences))


def _why_absent(title: str, reason: str) -> str:
    if reason.startswith(title):
        return f"{name(reason)}."
    return f"{capitalised(title)} is not available, because {name(reason)}."


def _loss_title(model: Model) -> str:
    return "error" if counts_rows_alike(model) else "weighted error"


def _errors(analysis: Analysis, own: Validation) -> pd.DataFrame:
    model, rivals = analysis.model, analysis.rivals
    results = [own, *rivals.values()]
    titles = [result.title for result in results]
    if model.tuned:
        titles[0] = "this procedure"
    columns: dict[str, list] = {
        "error": [result.error for result in results],
        "worst group": [result.group_errors.max() for result in results],
    }
    if not counts_rows_alike(model):
        columns["weighted error"] = [paired.loss(model, result) for result in results]
    columns["paired test"] = [None, *paired.compare(model, own, rivals).values()]
    return pd.DataFrame(columns, pd.Index(titles, name="method"))


def _caption(analysis: Analysis, own: Validation) -> str:
    model = analysis.model
    allowing = "the number of rivals"
    if analysis.data.clusters is not None:
        allowing += " and the clusters"
    caption = f"""The methods on the same folds ({own.scheme}). Each is tested against
    the first at the one-sided 5% level, allowing for {allowing}."""
    if model.selected is not None:
        caption += " The rivals use all the predictors."
    if not counts_rows_alike(model):
        caption += " The test weights each mistake by the cost that the priors and threshold imply."
    return caption


def headline(analysis: Analysis) -> None:
    model, own, rivals = analysis.model, analysis.compared, analysis.rivals
    if own is None:
        return
    verdicts = paired.compare(model, own, rivals)
    better = [method for method in rivals if verdicts[method] == "better"]
    if not better:
        return
    titles = capitalised(listing(rivals[method].title for method in better))
    losses = listing(percent(paired.loss(model, rivals[method])) for method in better)
    reset = "" if model.selected is None else " select=null"
    options = " or ".join(f"`--set method={method}{reset}`" for method in better)
    on_all = "" if model.selected is None else " on all the predictors"
    text = f"""On the same folds, the {_loss_title(model)} falls from
    {percent(paired.loss(model, own))} to {losses}. Use {options}."""
    if analysis.data.gaps == "fill" and analysis.data.telling_gaps:
        text += " But the gain may come from recognising the filled gaps."
    verb = by_number(len(better), "does", "do")
    title = f"{titles}{on_all} {verb} clearly better{proviso(analysis)}."
    finding(title, text, section="comparison")
