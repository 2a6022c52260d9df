"""The sentences of the Methods paragraph from which a referee can recompute every interval."""

from analysis.display.words import listing, number, percent, significant
from analysis.resampling import roc
from analysis.resampling.intervals import Share
from analysis.resampling.outcome import Validation
from analysis.results.result import Result
from analysis.results.sections.phrases import span


def sentences(result: Result) -> list[str]:
    """Give each estimate with its standard interval, then the wider intervals, then a test set.

    The sentences follow the one that says how the rows were held out.
    """
    found = []
    if quoted := result.quoted:
        found += _error(quoted)
        if result.measures is not None:
            found += _measures(quoted, result.model.positive)
        found += _wider_error(quoted)
        if result.measures is not None:
            found += _wider_measures(quoted, result.model.positive)
    if test := result.test:
        found.append(f"""On a test set the error was {percent(test.error)} ({test.mistakes:,} of
        {test.rows:,}; Wilson 95% confidence interval {span(*test.interval)}).""")
    return [" ".join(sentence.split()) for sentence in found]


def _error(quoted: Validation) -> list[str]:
    found = [
        f"""The error rate was {percent(quoted.error)} ({_counts(quoted.mistakes, quoted)}; 95%
        confidence interval {span(*quoted.standard_interval)}, by the method of Wilson 1927)."""
    ]
    if quoted.clusters is not None:
        found.append("""As the cases are not independent, each Wilson interval uses an effective
        number of cases, which allows for the design effect and its degrees of freedom (after Korn
        and Graubard 1998).""")
    return found


def _measures(quoted: Validation, positive: object) -> list[str]:
    shares = [
        f"{title} {percent(share.value)} ({_counts(share, quoted)}; {span(*share.interval)})"
        for title, share in roc.shares(quoted, positive).items()
    ]
    area = roc.area_under_curve(quoted, positive)
    source = "DeLong, DeLong and Clarke-Pearson 1988"
    if quoted.clusters is not None:
        source = "Obuchowski 1997"
    return [
        f"The same predictions gave, with Wilson intervals, {listing(shares)}.",
        f"""The area under the ROC curve (AUC) was {area.value:.3f} (standard error
        {area.standard_error:.4f}, by the method of {source}; normal interval
        {_area_span(*area.standard_interval)}).""",
    ]


def _wider_error(quoted: Validation) -> list[str]:
    lower, upper = (number(factor, 3) for factor in quoted.inflation)
    low, high = quoted.interval
    found = [
        """Cross-validated fits share most of their cases, so standard intervals can be too narrow,
        and we also give wider ones, calibrated by simulation (lda-report manual, “The
        interval”).""",
        f"""These are Wilson intervals with the number of cases divided by {lower} for the more
        favourable limit and by {upper} for the less favourable, extended where necessary to contain
        the standard interval.""",
    ]
    text = f"For the error rate the wider interval is {span(low, high)}"
    if quoted.error > quoted.chance:
        text += f"""; it is computed at the error of guessing, {percent(quoted.chance)}, because
        cross-validation overstates the error of a rule that has learnt nothing"""
    if low == 0 < quoted.error:
        text += "; its lower limit is set to 0, because there were so few mistakes"
    return [*found, f"{text}."]


def _wider_measures(quoted: Validation, positive: object) -> list[str]:
    area, limits = roc.area_under_curve(quoted, positive), roc.measures(quoted, positive)
    sensitivity, specificity = (
        span(limits.low[title], limits.high[title]) for title in roc.WIDENED
    )
    return [
        f"""For sensitivity it is {sensitivity}, for specificity {specificity}, and for the AUC,
        taken as a share of {_cases(area.cases)} cases, {_area_span(area.low, area.high)}."""
    ]


def _counts(share: Share, quoted: Validation) -> str:
    text = f"{share.flagged:,.0f} of {share.rows:,}"
    if quoted.clusters is None:
        return text
    return f"{text}; {_cases(share.cases)} effective cases"


def _cases(cases: float) -> str:
    """Four digits are enough to recompute a limit to a tenth of a point."""
    return f"{cases:,.0f}" if cases == round(cases) else significant(cases, 4)


def _area_span(low: float, high: float) -> str:
    return f"{low:.3f} to {high:.3f}"
