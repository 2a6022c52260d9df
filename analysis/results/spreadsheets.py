"""The CSV files beside the report: predictions, the full functions, and what was left out."""

from pathlib import Path

import numpy as np
import pandas as pd

from analysis.display.tables import write_csv
from analysis.errors import Undefined
from analysis.models.arrays import BLOCK_CELLS, chunks
from analysis.models.model import Model
from analysis.paths import SPREADSHEETS
from analysis.progress import with_progress
from analysis.results.result import Result

MOST_POSTERIOR_COLUMNS = 20  # with more groups, a row has only its likeliest, and as many scores
PLACES = ["1st", "2nd", "3rd"]


def write_all(result: Result, folder: str | Path) -> None:
    """Write the three files into the folder."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    predictions, functions, left_out = (Path(folder, name) for name in SPREADSHEETS)
    _write_predictions(result, predictions)
    _write_functions(result.model, functions)
    write_csv(result.data.left_out, left_out)


def _write_predictions(result: Result, path: Path) -> None:
    """Write the table's rows and then the unknown cases, under the user's own ids."""
    data, model, facts = result.data, result.model, _facts(result)
    X = pd.concat([data.features, data.unknown.fillna(0)])
    path.unlink(missing_ok=True)
    parts = list(chunks(len(X), BLOCK_CELLS // (len(model.sizes) + X.shape[1])))
    for part in with_progress(parts, "writing predictions", len(parts)):
        rows = facts.iloc[part]
        numbers = _posteriors_and_scores(model, X.iloc[part].set_axis(rows.index))
        numbers = numbers[rows.fitted.notna()]
        rows = rows.loc[:, :"left_out"].join(numbers).join(rows.loc[:, "unknown_case":])
        rows.insert(0, data.features.index.name, X.index[part], allow_duplicates=True)
        write_csv(rows, path, append=True)


def _facts(result: Result) -> pd.DataFrame:
    """Return the columns of predictions.csv other than the ids, posteriors and scores."""
    data = result.data
    facts = pd.DataFrame({"actual": data.groups.to_numpy(dtype=object)})
    facts["fitted"] = result.model.predict(data.features).to_numpy(dtype=object)
    facts["left_out"] = result.quoted.predicted.to_numpy(dtype=object) if result.quoted else None
    facts["unknown_case"] = None
    if len(data.unknown):
        cases = result.new_cases.drop(columns="posterior").rename(columns={"predicted": "fitted"})
        cases["actual"] = data.cases.groups.reset_index(drop=True)
        cases["unknown_case"] = data.cases.sources.to_numpy()
        facts = pd.concat([facts, cases], ignore_index=True)
    for role, unit in data.units.items():
        if role != "run":
            facts[role] = pd.Series(unit.codes + 1, dtype="Int64")
    return facts


def _posteriors_and_scores(model: Model, X: pd.DataFrame) -> pd.DataFrame:
    posterior = model.posterior(X)
    scores = model.scores(X) if model.linear else X[[]]
    if len(model.sizes) <= MOST_POSTERIOR_COLUMNS:
        return posterior.add_prefix("posterior_").join(scores)
    ranked, columns = np.argsort(-posterior.to_numpy(), axis=1, kind="stable"), {}
    for place, groups in zip(PLACES, ranked.T, strict=False):
        columns[f"group_{place}"] = posterior.columns.to_numpy(dtype=object)[groups]
        columns[f"posterior_{place}"] = posterior.to_numpy()[range(len(X)), groups]
    return pd.DataFrame(columns, X.index).join(scores.iloc[:, : len(PLACES)])


def _write_functions(model: Model, path: Path) -> None:
    """Write every coefficient. A rule with curved boundaries has none, and gets no file."""
    try:
        functions = model.classification_functions.add_prefix("classify_")
    except Undefined:
        return
    functions = functions.reset_index(names="predictor")
    if model.linear:
        canonical = np.vstack([model.coefficients, model.score_constants])
        functions = functions.join(pd.DataFrame(canonical, columns=model.coefficients.columns))
    write_csv(functions, path)
