"""Simulated figures and verdicts, as the lessons' tables show them."""

import pandas as pd

from analysis.display.words import number
from analysis.models.methods import TITLES
from analysis.studies.claims import Claim
from analysis.studies.summaries import mean_and_error


def with_errors(values: pd.Series, errors: pd.Series, decimals: int = 1) -> pd.Series:
    """Rates in per cent, each with its standard error in brackets."""
    texts = [
        f"{number(100 * value, decimals)} ({number(100 * error, decimals)})"
        for value, error in zip(values, errors, strict=True)
    ]
    return pd.Series(texts, values.index)


def by_method(runs: pd.DataFrame, column: str, by: list[str]) -> pd.DataFrame:
    """Each method's mean of that column, `with_errors`."""
    columns = {}
    for method, own in runs.groupby("method", sort=False):
        summary = mean_and_error(own, column, by)
        columns[TITLES[method]] = with_errors(summary["mean"], summary["sem"], 2)
    return pd.DataFrame(columns)


def verdicts(sections: dict[str, list[Claim]]) -> pd.DataFrame:
    """Markdown for each claim, its verdict, and the reason with the section that shows it."""
    rows = [
        [
            claim.subject.replace("f_C", "$f_C$"),
            f"**{claim.verdict.capitalize()}**",
            f"{claim.reason} See section {section}.",
        ]
        for section, claims in sections.items()
        for claim in claims
    ]
    return pd.DataFrame(rows, columns=["The paper's claim", "Our verdict", "Why"])
