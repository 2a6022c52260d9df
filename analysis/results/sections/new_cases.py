"""The cases that took no part in the fit: a test set, and unknown cases."""

from analysis.display import output, tables
from analysis.display.output import finding, say
from analysis.display.words import count, listing, name, percent, significant
from analysis.resampling import roc
from analysis.results.result import Result
from analysis.results.sections.phrases import (
    MOST_CASES,
    MOST_GROUPS,
    by_number,
    group,
    groups,
    probability,
    span,
)


def show(result: Result) -> None:
    if result.data.unknown.empty:
        return
    output.section("New cases", "new-cases")
    if test := result.test:
        caption = f"""The test set, classified by the rule fitted to the whole table:
        {test.mistakes:,} of {test.rows:,} are wrong, or {percent(test.error)}."""
        tables.table(test.confusion, caption, folded=len(test.confusion) > MOST_GROUPS)
    _list_cases(result)


def _list_cases(result: Result) -> None:
    data, cases = result.data, result.new_cases
    if cases.empty:
        say("None can be classified: each has a gap, or a text value that the table lacks.")
        return
    caption = """The unknown cases. One that is much further from every group's mean than that
    group's own rows is like no group, and its posterior means little."""
    if len(cases) > tables.MOST_ROWS:
        caption += f""" These are the {MOST_CASES} most unusual of {len(cases):,}, and
        `predictions.csv` has them all."""
        cases = cases.nlargest(MOST_CASES, ["like_no_group", "squared_distance"])
    shown = cases.assign(
        predicted=cases.predicted.astype(str), source=data.cases.sources.to_numpy()[cases.index]
    )
    shown = shown.set_axis(data.cases.labels[cases.index])
    formats = {
        "posterior": probability,
        "squared distance": significant,
        "like no group": lambda flagged: "yes" if flagged else "no",
    }
    tables.table(shown.rename(columns=lambda title: title.replace("_", " ")), caption, formats)


def test_headline(result: Result) -> None:
    test = result.test
    if test is None:
        return
    text = f"""The rule misclassifies {test.mistakes:,} of the {count(test.rows, "new case")} whose
    group is given (95% interval {span(*test.interval)})."""
    if len(result.model.sizes) == 2 and test.confusion[:2].sum(axis=1).all():
        outcomes = roc.outcomes(test.confusion[:2], result.model.positive)
        text += f""" Its sensitivity there is {percent(outcomes["sensitivity"])}, and its
        specificity {percent(outcomes["specificity"])}."""
    strangers = test.confusion.index[len(test.confusion.columns) :]
    if len(strangers):
        text += f" The table lacks {groups(strangers)}, whose cases count as mistakes."
    if test.repeats:
        text += f""" But the table already holds the values of {test.repeats:,} of them, and a case
        that was fitted is no test."""
    if result.data.clusters is not None:
        text += (
            " This takes the new cases to be independent, and from none of the table's clusters."
        )
    finding(f"On the test set the error is {percent(test.error)}.", text, section="new-cases")


def unknown_headline(result: Result) -> None:
    data = result.data
    cases, total = result.new_cases, len(data.unknown)
    strange = cases.index[cases.like_no_group.astype(bool)]
    if data.cases.groups.notna().all() and len(cases) == total and strange.empty:
        return  # there are none, or the test set's finding has said all
    tally = cases.predicted.value_counts()
    sentences = []
    if len(tally):
        classes = listing(
            (f"{count(n, 'case')} to {group(label)}" for label, n in tally.items()), 4
        )
        sentences.append(f"The rule assigns {classes}.")
    if len(strange):
        labels = listing((name(each) for each in data.cases.labels[strange]), 5)
        noun, verb = by_number(len(strange), "Case", "Cases"), by_number(len(strange), "is", "are")
        sentences.append(f"{noun} {labels} {verb} like no group, whatever the posteriors say.")
    if len(cases) < total:
        sentences.append(f"A gap or a new text value prevents classifying {total - len(cases):,}.")
    title = f"There {by_number(total, 'is', 'are')} {count(total, 'unknown case')}."
    finding(title, " ".join(sentences), section="new-cases")
