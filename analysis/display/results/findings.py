"""The findings about the rule. Those about the table are in `cautions`."""

from analysis.display.output import finding
from analysis.display.results import cautions, comparison
from analysis.display.results.phrases import (
    by_number,
    capitalised,
    group,
    groups,
    mistakes_in,
    span,
    why_untested,
)
from analysis.display.words import count, listing, name, names, percent
from analysis.models import statistics
from analysis.resampling import paired, roc
from analysis.resampling.analysis import Analysis
from analysis.resampling.outcome import Validation
from analysis.resampling.verdicts import (
    against_guessing,
    beats_guessing,
    counts_rows_alike,
    fewest_nearly_as_good,
    interval_is_too_narrow,
)


def show(analysis: Analysis) -> None:
    if analysis.quoted is None:
        _no_honest_error(analysis)
    else:
        _error(analysis, analysis.quoted)
    _two_groups(analysis)
    _test_set(analysis)
    cautions.show(analysis)
    _better_method(analysis)
    _predictors(analysis)
    _unknown_cases(analysis)


def _no_honest_error(analysis: Analysis) -> None:
    lone = analysis.lone_groups
    finding(
        "No honest error rate exists for this table.",
        f"""{capitalised(groups(lone))} {by_number(len(lone), "has", "each have")} only one
        cluster, so nothing can tell the group from that cluster. More clusters are needed, not
        more rows.""",
        section="error",
    )


def _error(analysis: Analysis, quoted: Validation) -> None:
    model, title = analysis.model, f"The error rate to quote is {percent(quoted.error)}"
    held_out = "rows" if quoted.clusters is None else "whole clusters"
    subject = "the whole procedure, choice included," if model.tuned else model.title
    sentences = [
        f"""Tested on {held_out} left out of the fit, {subject} misclassifies {mistakes_in(quoted)}
        (95% interval {span(*quoted.interval)})."""
    ]
    if model.threshold:
        title += f" at a threshold of {model.threshold:g} for {group(model.positive)}"
    if runs := analysis.by_runs:
        sentences.append(f"""Neighbouring rows are alike, and holding out runs of them gives
        {percent(runs.error)} ({span(*runs.interval)}). If rows share a subject or batch, name its
        column with `--cluster`.""")
    sentences.append(_verdict(analysis, quoted))
    if interval_is_too_narrow(model):
        sentences.append("""With about as many predictors as rows, plain LDA is so unstable that
        this interval may be too narrow. `--set method=shrinkage_lda` avoids that.""")
    finding(f"{title}{_proviso(analysis)}.", " ".join(sentences), section="error")


def _proviso(analysis: Analysis) -> str:
    """For the title of a finding that rests on leaving out single rows."""
    return ", if the rows are independent" if analysis.by_runs else ""


def _verdict(analysis: Analysis, quoted: Validation) -> str:
    """Against guessing. No rule is praised without a word on the groups that it mostly misses."""
    model, contest = analysis.model, against_guessing(quoted, analysis.model)
    if counts_rows_alike(model):
        opening = f"Always guessing the largest group errs {percent(contest.guessing)}"
    else:
        opening = f"""Counting each group equally, it errs {percent(contest.error)} where any
        guessing errs {percent(contest.guessing)}"""
    missed = _mostly_missed(quoted)
    if contest.lost and not analysis.by_runs:
        return f"{opening}, so the rule makes more mistakes than guessing."
    if not beats_guessing(analysis):
        return f"{opening}, and these rows do not show that the rule does better."
    if missed:
        return f"{opening}. The rule beats that overall, but {missed}."
    if analysis.by_runs:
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


def _two_groups(analysis: Analysis) -> None:
    """The title has both groups, since the positive one may be merely the last in the alphabet."""
    model, measures = analysis.model, analysis.measures
    if measures is None:
        return
    positive = model.positive
    [negative] = model.sizes.index.drop(positive)
    found, spared, area = (measures.loc[key] for key in ("sensitivity", "specificity", "AUC"))
    text = f"""Those are its sensitivity ({span(found.low, found.high)}) and specificity
    ({span(spared.low, spared.high)}). The area under its ROC curve (AUC) is {area.value:.3f}
    ({area.low:.3f} to {area.high:.3f})."""
    even = roc.even_threshold(model)
    if min(found.value, spared.value) < 0.5 < area.low and even != (model.threshold or 0.5):
        text += f" To count the two groups equally, use `--set threshold={even:g}`."
    title = f"""The rule finds {percent(found.value)} of {group(positive)} and
    {percent(spared.value)} of {group(negative)}{_proviso(analysis)}."""
    finding(title, text, section="thresholds")


def _test_set(analysis: Analysis) -> None:
    test = analysis.test
    if test is None:
        return
    text = f"""The rule misclassifies {test.mistakes:,} of the {count(test.rows, "new case")} whose
    group is given (95% interval {span(*test.interval)})."""
    if len(analysis.model.sizes) == 2 and test.confusion[:2].sum(axis=1).all():
        outcomes = roc.outcomes(test.confusion[:2], analysis.model.positive)
        text += f""" Its sensitivity there is {percent(outcomes["sensitivity"])}, and its
        specificity {percent(outcomes["specificity"])}."""
    strangers = test.confusion.index[len(test.confusion.columns) :]
    if len(strangers):
        text += f" The table lacks {groups(strangers)}, whose cases count as mistakes."
    if test.repeats:
        text += f""" But the table already holds the values of {test.repeats:,} of them, and a case
        that was fitted is no test."""
    if analysis.data.clusters is not None:
        text += (
            " This takes the new cases to be independent, and from none of the table's clusters."
        )
    finding(f"On the test set the error is {percent(test.error)}.", text, section="new-cases")


def _better_method(analysis: Analysis) -> None:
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
    text = f"""On the same folds, the {comparison.loss_title(model)} falls from
    {percent(paired.loss(model, own))} to {losses}. Use {options}."""
    if analysis.data.gaps == "fill" and analysis.data.telling_gaps:
        text += " But the gain may come from recognising the filled gaps."
    verb = by_number(len(better), "does", "do")
    title = f"{titles}{on_all} {verb} clearly better{_proviso(analysis)}."
    finding(title, text, section="comparison")


def _predictors(analysis: Analysis) -> None:
    model = analysis.model
    if model.selected == []:
        text = "None separates the groups well enough to enter, so the rule goes by the priors."
        finding("The selection keeps no predictor.", text, section="predictors")
    elif model.selected is not None:
        title = f"The selection keeps {names(model.selected, 5)}."
        text = by_number(len(model.selected), "", "They are in order of entry.")
        if not beats_guessing(analysis):
            text = (
                "Selection finds some even in noise, and this rule is not shown to beat guessing."
            )
        finding(title, text, section="predictors")
    elif len(model.deviations) > 1:
        _strongest(analysis)


def _strongest(analysis: Analysis) -> None:
    """Only predictors that pass a test are named. Where tests fail, the rule must have won too."""
    tested = not (why_untested(analysis) or analysis.by_runs)
    order = statistics.clear_differences(analysis.model)[: 3 if tested else 1]
    if len(order) and (tested or beats_guessing(analysis)):
        title, text = f"The groups differ most in *{name(order[0])}*.", ""
        if len(order) > 1:
            text = (
                f"Taken singly, {names(order[1:])} {by_number(len(order) - 1, 'is', 'are')} next."
            )
    elif tested:
        title = "No single predictor clearly differs between the groups."
        text = """None passes a 5% test, allowing for the number tested. Together they may still
        separate the groups: the error rate measures that."""
    else:
        return
    finding(title, f"{text} {_few_suffice(analysis)}", section="predictors")


def _few_suffice(analysis: Analysis) -> str:
    curve, enough = analysis.curve, fewest_nearly_as_good(analysis)
    if curve is None or enough is None or analysis.model.tuned or not beats_guessing(analysis):
        return ""
    subject = names(curve.entered[:enough]) if enough <= 3 else f"the best {enough}"
    return f"A rule on {subject} alone does about as well: `--set select={enough}`."


def _unknown_cases(analysis: Analysis) -> None:
    data = analysis.data
    cases, total = analysis.new_cases, len(data.unknown)
    strange = cases.index[cases.like_no_group.astype(bool)]
    if data.unknown_groups.notna().all() and len(cases) == total and strange.empty:
        return  # there are none, or the test set's finding has said all
    tally = cases.predicted.value_counts()
    sentences = []
    if len(tally):
        classes = listing(
            (f"{count(n, 'case')} to {group(label)}" for label, n in tally.items()), 4
        )
        sentences.append(f"The rule assigns {classes}.")
    if len(strange):
        labels = listing((name(each) for each in data.unknown_labels[strange]), 5)
        noun, verb = by_number(len(strange), "Case", "Cases"), by_number(len(strange), "is", "are")
        sentences.append(f"{noun} {labels} {verb} like no group, whatever the posteriors say.")
    if len(cases) < total:
        sentences.append(f"A gap or a new text value prevents classifying {total - len(cases):,}.")
    title = f"There {by_number(total, 'is', 'are')} {count(total, 'unknown case')}."
    finding(title, " ".join(sentences), section="new-cases")
