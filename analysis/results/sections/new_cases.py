"""The cases that took no part in the fit: the user's new cases, and the table's unknown ones."""

import pandas as pd

from analysis.advice import setting
from analysis.display import output, tables
from analysis.display.output import code, finding
from analysis.display.words import count, listing, name, names, percent, significant
from analysis.reading.data import Data
from analysis.resampling import roc
from analysis.results.new_cases import NO_VALUE, TestSet, equation
from analysis.results.result import Result
from analysis.results.sections import confusion
from analysis.results.sections.mistakes import probability
from analysis.results.sections.phrases import by_number, group, groups, span

NAMED_IN_SENTENCE = 5  # more cases, groups or columns than this are counted


def show(result: Result) -> None:
    """Show the second file's cases, and then the table's own unknown rows."""
    new, own = _split(result)
    if len(new) or len(own):
        output.section("New cases", "new-cases")
    if len(new):
        _list(result, new, f"The new cases of {names(new.source.unique())}.")
    if test := result.test:
        caption = f"""The test set, classified by the rule fitted to the whole table:
        {test.mistakes:,} of {test.rows:,} are wrong, or {percent(test.error)}."""
        confusion.show(test.confusion, caption)
    if len(own):
        caption = f"The rows of *{name(result.data.name)}* that have no group, or are alone in one."
        _list(result, own, caption, folded=len(own) > tables.SHOWN_ROWS)


def file_headlines(result: Result) -> None:
    """Give the findings on the second file: its classes, and its error if it has groups."""
    new, _ = _split(result)
    if result.test:
        _test_finding(result, result.test)
    _cases_finding(new, "new case", names(new.source.unique()))


def unknown_headline(result: Result) -> None:
    """Give the finding on the table's own unknown rows."""
    _, own = _split(result)
    _cases_finding(own, "unknown case", "the table itself")


def _split(result: Result) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the classes of the second file's cases, and those of the table's own."""
    cases = result.data.cases
    facts = {"case": cases.labels, "actual": cases.groups, "source": cases.sources}
    classes = result.new_cases.join(pd.DataFrame(facts).reset_index(drop=True))
    is_new = classes.source == (cases.cells and cases.cells.file)
    return classes[is_new], classes[~is_new]


def _list(result: Result, cases: pd.DataFrame, caption: str, folded: bool = False) -> None:
    """Show a row for each case or, if there are many, for the most doubtful."""
    whole = None
    if len(cases) > tables.SHOWN_ROWS:
        whole = cases.set_index("case")
        caption += f" These are the {tables.SHOWN_ROWS} most doubtful of {len(cases):,}."
        ranks = cases[["to_blame", "not_classified", "filled"]].isna()
        wrong = cases.actual.notna() & (cases.actual != cases.predicted)
        ranks["doubt"] = cases.posterior.mask(wrong, -cases.posterior)  # worst mistakes first
        cases = cases.loc[ranks.sort_values(list(ranks)).index[: tables.SHOWN_ROWS]]
    if cases.to_blame.notna().any():
        caption += """ A case is like no group if it is much further from every group's mean than
        that group's own rows are. Its posterior then means little."""
    shown = cases.assign(note=[_note(result.data, case) for _, case in cases.iterrows()])
    shown = shown.rename(columns={"squared_distance": "squared distance"}).set_index("case")
    shown = shown[["actual", "predicted", "posterior", "squared distance", "note"]]
    formats = {"posterior": probability, "squared distance": significant}
    tables.table(shown.dropna(axis=1, how="all"), caption, formats, folded=folded, whole=whole)


def _note(data: Data, case: pd.Series) -> str | None:
    """Say why a case has no class, or why its class is in doubt."""
    if pd.notna(case.not_classified):
        return f"not classified: {case.not_classified}"
    notes = []
    if pd.notna(column := case.to_blame):
        value, usual = data.cases.values[column].iat[case.name], data.features.get(column)
        context = "does not fit its other values"
        if usual is not None and not usual.min() <= value <= usual.max():
            context = f"(table: {usual.min():g} to {usual.max():g})"
        notes.append(f"like no group: {equation(column, value)} {context}")
    if pd.notna(case.filled):
        notes.append(f"filled: {listing(case.filled.split('; '), NAMED_IN_SENTENCE)}")
    return "; ".join(notes) or None


def _cases_finding(cases: pd.DataFrame, noun: str, where: str) -> None:
    """Say which cases go to each group, and which are like no group, filled or not classified."""
    sentences = []
    unlabelled = cases[cases.actual.isna()]
    if len(classes := unlabelled.predicted.value_counts().index):
        parts = [f"{_named(unlabelled[unlabelled.predicted == k])} to {group(k)}" for k in classes]
        if len(parts) > NAMED_IN_SENTENCE:
            parts[NAMED_IN_SENTENCE:] = ["the rest to other groups"]
        sentences.append(f"The rule assigns {listing(parts)}.")
    if len(far := cases[cases.to_blame.notna()]):
        sentences.append(f"""{_named(far, "Case")} {by_number(len(far), "is", "are")} like no group,
        whatever the posteriors say: check the values and units of
        {names(far.to_blame.value_counts().index, NAMED_IN_SENTENCE)}.""")
    if len(filled := cases[cases.filled.notna()]):
        sentences.append(f"Missing values were filled from the table in {_named(filled)}.")
    if len(lost := cases[cases.not_classified.notna()]):
        reasons = lost.not_classified.unique()
        why = name(reasons[0]) if len(reasons) == 1 else "each has its reason beside it"
        sentences.append(f"{_named(lost, 'Case')} cannot be classified: {why}.")
        if any(reason.startswith(NO_VALUE) for reason in reasons):
            sentences.append(f"To fill a few missing values, use {code(setting(gaps='fill'))}.")
    if sentences:
        title = f"There {by_number(len(cases), 'is', 'are')} {count(len(cases), noun)} in {where}."
        finding(title, " ".join(sentences), section="new-cases")


def _named(cases: pd.DataFrame, noun: str = "case") -> str:
    """Return "case B1", "cases B1 and B2" or "40 cases"."""
    if len(cases) > NAMED_IN_SENTENCE:
        return count(len(cases), "case")
    return f"{by_number(len(cases), noun, noun + 's')} {listing(map(name, cases.case))}"


def _test_finding(result: Result, test: TestSet) -> None:
    text = f"""The rule misclassifies {test.mistakes:,} of the {count(test.rows, "new case")} whose
    group is given (95% interval {span(*test.interval)})."""
    if unscored := result.data.cases.groups.count() - test.rows:
        text += f" That leaves out {unscored:,} that cannot be classified."
    if len(result.model.sizes) == 2 and test.confusion[:2].sum(axis=1).all():
        outcomes = roc.outcomes(test.confusion[:2], result.model.positive)
        text += f""" Its sensitivity there is {percent(outcomes["sensitivity"])}, and its
        specificity {percent(outcomes["specificity"])}."""
    if len(unseen := test.confusion.index[len(test.confusion.columns) :]):
        text += f" The table lacks {groups(unseen)}, whose cases count as mistakes."
    if test.repeats:
        text += f""" But the table already holds the values of {test.repeats:,} of them, and a case
        that was fitted is no test."""
    if result.data.units:
        text += " This takes the new cases to be unrelated to one another and to the table's rows."
    finding(f"On the test set the error is {percent(test.error)}.", text, section="new-cases")
