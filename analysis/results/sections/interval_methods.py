"""The sentences of the Methods paragraph from which a referee can recompute every interval."""

from analysis.display.words import listing, percent, significant
from analysis.resampling import roc
from analysis.resampling.intervals import Share
from analysis.resampling.outcome import Validation
from analysis.results.result import Result
from analysis.results.sections.phrases import span


def sentences(result: Result) -> list[str]:
    """Give each estimate with its standard interval, then the wider intervals, then a test set."""
    found = []
    if quoted := result.quoted:
        positive = result.model.positive
        standard, wider = ([], []) if result.measures is None else _two_groups(quoted, positive)
        found = [*_error(quoted), *standard, *_wider_error(quoted), *wider]
    if test := result.test:
        found.append(f"""On a test set the error was {percent(test.error)} ({test.mistakes:,} of
        {test.rows:,}; Wilson 95% confidence interval {span(*test.interval)}).""")
    return [" ".join(sentence.split()) for sentence in found]


def _error(quoted: Validation) -> list[str]:
    error = f"""The error rate was {percent(quoted.error)} ({_counts(quoted.mistakes, quoted)}; 95%
    confidence interval {span(*quoted.standard_interval)}, by the method of Wilson 1927)."""
    clustered = """As the cases are not independent, each Wilson interval uses an effective number
    of cases, which allows for the design effect and its degrees of freedom (after Korn and Graubard
    1998)."""
    return [error] if quoted.clusters is None else [error, clustered]


def _wider_error(quoted: Validation) -> list[str]:
    reason = """Cross-validated fits share most of their cases, so standard intervals can be too
    narrow, and we also give wider ones, calibrated by simulation (lda-report manual, “The
    interval”)."""
    definition = f"""These are Wilson intervals with the number of cases divided by
    {quoted.inflation.lower:.3f} for the more favourable limit and by {quoted.inflation.upper:.3f}
    for the less favourable, extended where necessary to contain the standard interval."""
    error = f"For the error rate the wider interval is {span(*quoted.interval)}"
    if quoted.error > quoted.chance:
        error += f"""; it is computed at the error of guessing, {percent(quoted.chance)}, because
        cross-validation overstates the error of a rule that has learnt nothing"""
    if quoted.interval[0] == 0 < quoted.error:
        error += "; its lower limit is set to 0, because there were so few mistakes"
    return [reason, definition, f"{error}."]


def _two_groups(quoted: Validation, positive: object) -> tuple[list[str], list[str]]:
    """Return the sentences on the standard and the wider intervals of a rule used as a test."""
    shares = listing(
        f"{title} {percent(share.value)} ({_counts(share, quoted)}; {span(*share.interval)})"
        for title, share in roc.shares(quoted, positive).items()
    )
    area = roc.area_under_curve(quoted, positive)
    limits = roc.measures(quoted, positive)[["low", "high"]].T
    low, high = area.standard_interval
    source = "DeLong, DeLong and Clarke-Pearson 1988"
    if quoted.clusters is not None:
        source = "Obuchowski 1997"
    auc = f"""The area under the ROC curve (AUC) was {area.value:.3f} (standard error
    {area.standard_error:.4f}, by the method of {source}; normal interval {low:.3f} to
    {high:.3f})."""
    wider = f"""For sensitivity it is {span(*limits.sensitivity)}, for specificity
    {span(*limits.specificity)}, and for the AUC, taken as a share of {_cases(area.cases)} cases,
    {area.low:.3f} to {area.high:.3f}."""
    return [f"The same predictions gave, with Wilson intervals, {shares}.", auc], [wider]


def _counts(share: Share, quoted: Validation) -> str:
    text = f"{share.flagged:,.0f} of {share.rows:,}"
    return text if quoted.clusters is None else f"{text}; {_cases(share.cases)} effective cases"


def _cases(cases: float) -> str:
    """Four digits are enough to recompute a limit to a tenth of a point."""
    return f"{cases:,.0f}" if cases == round(cases) else significant(cases, 4)
