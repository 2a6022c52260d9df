"""Simulated errors and verdicts as tables. Chapter 6 needs only these, and not matplotlib."""

import pandas as pd

from analysis.display.words import number
from analysis.models.methods import TITLES
from analysis.studies.claims import Claim


def with_errors(values: pd.Series, errors: pd.Series, decimals: int = 1) -> pd.Series:
    """Write rates in per cent, each with its standard error in brackets."""
    texts = [
        f"{number(100 * value, decimals)} ({number(100 * error, decimals)})"
        for value, error in zip(values, errors, strict=True)
    ]
    return pd.Series(texts, values.index)


def by_method(runs: pd.DataFrame, column: str) -> pd.DataFrame:
    """Return each method's mean of that column for each n and p, `with_errors`."""
    columns = {}
    for method, own in runs.groupby("method", sort=False):
        values = own.groupby(["n", "p"], sort=False)[column]
        columns[TITLES[method]] = with_errors(values.mean(), values.sem(), 2)
    return pd.DataFrame(columns)


def verdicts(sections: dict[str, list[Claim]]) -> pd.DataFrame:
    """Return Markdown for each claim, its verdict, and the reason with its section's number."""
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


def by_generator(claims: list[Claim]) -> pd.DataFrame:
    """Return Markdown for what each of paper B's conclusions needs, and each generator gives."""
    rows = []
    for claim in claims:
        found = []
        for generator, row in claim.evidence.iterrows():
            ends = dict.fromkeys(number(end, 1) for end in row[["min", "max"]])
            found.append(f"*{generator.title()}*: {' to '.join(ends)}, so it {row.outcome}.")
        statement = claim.subject.removeprefix("Conclusion: ")
        statement = statement[0].upper() + statement[1:]
        rows.append([statement, f"It needs {claim.evidence.needs.iloc[0]}.", " ".join(found)])
    return pd.DataFrame(rows, columns=["The paper's conclusion", "Our test", "What we find"])
