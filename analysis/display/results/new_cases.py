"""The section on cases that took no part in the fit."""

from analysis.display import output, tables
from analysis.display.results.phrases import MOST_CASES, MOST_GROUPS, probability
from analysis.display.words import percent, significant
from analysis.resampling.analysis import Analysis


def show(analysis: Analysis) -> None:
    if analysis.data.unknown.empty:
        return
    output.section("New cases", "new-cases")
    if test := analysis.test:
        caption = f"""The test set, classified by the rule fitted to the whole table:
        {test.mistakes:,} of {test.rows:,} are wrong, or {percent(test.error)}."""
        tables.table(test.confusion, caption, folded=len(test.confusion) > MOST_GROUPS)
    _list_cases(analysis)


def _list_cases(analysis: Analysis) -> None:
    data, cases = analysis.data, analysis.new_cases
    if cases.empty:
        output.say("None can be classified: each has a gap, or a text value that the table lacks.")
        return
    caption = """The unknown cases. One that is much further from every group's mean than that
    group's own rows is like no group, and its posterior means little."""
    if len(cases) > tables.MOST_ROWS:
        caption += f""" These are the {MOST_CASES} most unusual of {len(cases):,}, and
        `predictions.csv` has them all."""
        cases = cases.nlargest(MOST_CASES, ["like_no_group", "squared_distance"])
    shown = cases.assign(
        predicted=cases.predicted.astype(str), source=data.unknown_source.to_numpy()[cases.index]
    )
    shown = shown.set_axis(data.unknown_labels[cases.index])
    formats = {
        "posterior": probability,
        "squared distance": significant,
        "like no group": lambda flagged: "yes" if flagged else "no",
    }
    tables.table(shown.rename(columns=lambda title: title.replace("_", " ")), caption, formats)
