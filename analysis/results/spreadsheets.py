"""The CSV files beside the report: predictions, the full functions, and what was left out."""

from pathlib import Path

import numpy as np
import pandas as pd

from analysis.display.tables import write_csv
from analysis.errors import Undefined
from analysis.models.arrays import chunks
from analysis.models.model import Model
from analysis.paths import SPREADSHEETS
from analysis.progress import with_progress
from analysis.results.result import Result

MOST_GROUPS = 20  # with more, a row has only its likeliest groups and its first scores
PLACES = ["1st", "2nd", "3rd"]
CELLS_AT_ONCE = 2**21


def write_all(result: Result, folder: str | Path) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    predictions, functions, left_out = (Path(folder, name) for name in SPREADSHEETS)
    _write_predictions(result, predictions)
    _write_functions(result.model, functions)
    write_csv(result.data.left_out, left_out)


def _write_predictions(result: Result, path: Path) -> None:
    """The table's rows and then the unknown cases, under the user's own ids."""
    data, model = result.data, result.model
    known, unknown = _known_facts(result), _unknown_facts(result)
    if len(unknown):
        known = known.reindex(columns=unknown.columns)
    path.unlink(missing_ok=True)
    step = CELLS_AT_ONCE // (len(model.sizes) + data.features.shape[1])
    parts = [
        (X.iloc[part], facts.iloc[part])
        for X, facts in ((data.features, known), (data.unknown, unknown))
        for part in chunks(len(X), step)
    ]
    for X, facts in with_progress(parts, "writing predictions", len(parts)):
        rows = _predictions(model, X, facts)
        rows.insert(0, data.features.index.name, X.index, allow_duplicates=True)
        write_csv(rows, path, append=True)


def _known_facts(result: Result) -> pd.DataFrame:
    left_out = "" if result.quoted is None else result.quoted.predicted.to_numpy()
    actual = result.data.groups.to_numpy()
    return pd.DataFrame({"actual": actual, "left_out": left_out, "unknown_case": ""})


def _unknown_facts(result: Result) -> pd.DataFrame:
    data = result.data
    actual, source = data.cases.groups.to_numpy(dtype=object), data.cases.sources.to_numpy()
    facts = pd.DataFrame({"actual": actual, "left_out": "", "unknown_case": source})
    return facts.join(result.new_cases[["squared_distance", "like_no_group"]])


def _predictions(model: Model, X: pd.DataFrame, facts: pd.DataFrame) -> pd.DataFrame:
    """A row with a gap keeps its place, with blanks."""
    X, facts = X.reset_index(drop=True), facts.reset_index(drop=True)
    complete, X = X.notna().all(axis=1), X.fillna(0)
    fitted = model.predict(X).astype(object).rename("fitted").where(complete)
    numbers = _posteriors_and_scores(model, X).where(complete)
    return pd.concat([facts.actual, fitted, facts.left_out, numbers, facts.iloc[:, 2:]], axis=1)


def _posteriors_and_scores(model: Model, X: pd.DataFrame) -> pd.DataFrame:
    posterior = model.posterior(X)
    scores = model.scores(X) if model.linear else X[[]]
    if len(model.sizes) <= MOST_GROUPS:
        return posterior.add_prefix("posterior_").join(scores)
    return _likeliest(posterior).join(scores.iloc[:, : len(PLACES)])


def _likeliest(posterior: pd.DataFrame) -> pd.DataFrame:
    remaining, rows, columns = posterior.to_numpy(copy=True), np.arange(len(posterior)), {}
    for place in PLACES:
        best = remaining.argmax(axis=1)
        columns[f"group_{place}"] = posterior.columns.to_numpy(dtype=object)[best]
        columns[f"posterior_{place}"] = remaining[rows, best]
        remaining[rows, best] = -1
    return pd.DataFrame(columns, posterior.index)


def _write_functions(model: Model, path: Path) -> None:
    """A rule with curved boundaries has none, and gets no file."""
    try:
        functions = model.classification_functions.add_prefix("classify_")
    except Undefined:
        return
    functions = functions.reset_index(names="predictor")
    if model.linear:
        canonical = np.vstack([model.coefficients, model.score_constants])
        functions = functions.join(pd.DataFrame(canonical, columns=model.coefficients.columns))
    write_csv(functions, path)
