"""Would another method do better? The methods on the same folds."""

import pandas as pd

from analysis.display import output, tables
from analysis.display.output import finding, say
from analysis.display.words import listing, name, percent
from analysis.models.methods import TITLES
from analysis.models.methods.logistic import PENALTY
from analysis.models.model import Model
from analysis.resampling.outcome import Validation
from analysis.results import comparison as paired
from analysis.results.result import Result
from analysis.results.sections.phrases import by_number, capitalised, proviso
from analysis.results.verdicts import counts_rows_alike


def show(result: Result) -> None:
    if result.rivals is None:
        return
    output.section("Would another method do better?", "comparison")
    formats = dict.fromkeys(["error", "worst group", "weighted error"], percent)
    tables.table(_errors(result, result.rivals.own), _caption(result, result.rivals.own), formats)
    sentences = [
        _why_absent(title, result.skipped[method])
        for method, title in TITLES.items()
        if method in result.skipped
    ]
    if "logistic" in result.comparison:
        sentences.append(f"""Logistic regression has a ridge penalty of {PENALTY:g} on standardised
        predictors.""")
    if any(rival.error < result.rivals.own.error for rival in result.comparison.values()):
        sentences.append("The least of these errors is optimistic; `method=best` allows for that.")
    say(" ".join(sentences))


def _why_absent(title: str, reason: str) -> str:
    if reason.startswith(title):
        return f"{name(reason)}."
    return f"{capitalised(title)} is not available, because {name(reason)}."


def _loss_title(model: Model) -> str:
    return "error" if counts_rows_alike(model) else "weighted error"


def _errors(result: Result, own: Validation) -> pd.DataFrame:
    model, rivals = result.model, result.rivals.others if result.rivals else {}
    results = [own, *rivals.values()]
    titles = [each.title for each in results]
    if model.tuned:
        titles[0] = "this procedure"
    columns: dict[str, list] = {
        "error": [each.error for each in results],
        "worst group": [each.group_errors.max() for each in results],
    }
    if not counts_rows_alike(model):
        columns["weighted error"] = [paired.loss(model, each) for each in results]
    columns["paired test"] = [None, *paired.compare(model, own, rivals).values()]
    return pd.DataFrame(columns, pd.Index(titles, name="method"))


def _caption(result: Result, own: Validation) -> str:
    model = result.model
    allowing = "the number of rivals"
    if result.data.clusters is not None:
        allowing += " and the clusters"
    caption = f"""The methods on the same folds ({own.scheme}). Each is tested against
    the first at the one-sided 5% level, allowing for {allowing}."""
    if model.selected is not None:
        caption += " The rivals use all the predictors."
    if not counts_rows_alike(model):
        caption += " The test weights each mistake by the cost that the priors and threshold imply."
    return caption


def headline(result: Result) -> None:
    if result.rivals is None:
        return
    model, own, rivals = result.model, result.rivals.own, result.rivals.others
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
    if result.data.gaps == "fill" and result.data.informative_gaps:
        text += " But the gain may come from recognising the filled gaps."
    verb = by_number(len(better), "does", "do")
    title = f"{titles}{on_all} {verb} clearly better{proviso(result)}."
    finding(title, text, section="comparison")
