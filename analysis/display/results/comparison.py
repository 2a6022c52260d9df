"""The section that compares methods on the same folds."""

import pandas as pd

from analysis.display import output, tables
from analysis.display.output import say
from analysis.display.results.phrases import capitalised
from analysis.display.words import name, percent
from analysis.models.methods import TITLES
from analysis.models.methods.logistic import PENALTY
from analysis.models.model import Model
from analysis.resampling import paired
from analysis.resampling.analysis import Analysis
from analysis.resampling.outcome import Validation
from analysis.resampling.verdicts import counts_rows_alike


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


def loss_title(model: Model) -> str:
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
