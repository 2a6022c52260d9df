"""What results.json holds of an analysis. docs/results.md describes each key."""

from typing import Any

from analysis.display.output import in_plain_types
from analysis.models.model import Model
from analysis.reading.data import Data
from analysis.resampling import roc
from analysis.resampling.bootstrap_estimates import NAMES
from analysis.resampling.outcome import Validation
from analysis.results.result import Result

Section = dict[str, Any]
VALIDATION_KEYS = ["scheme", "error", "interval", "standard_interval", "baseline"]


def sections(result: Result) -> Section:
    """Return the top-level keys. One that does not apply is left out, but for `rests_on`."""
    found = {
        "data": _data(result.data),
        "method": result.model.method,
        "errors": _errors(result),
        "quoted": _validation(result.quoted),
        "question": result.question,
        "by_row": result.by_row and _validation(result.by_row),
        "by_sets": result.by_sets and _validation(result.by_sets),
        "by_runs": result.by_runs and _validation(result.by_runs),
        "fit": _fit(result.model),
        "selection": _selection(result),
        "comparison": {each.title: each.error for each in result.comparison.values()},
        "bootstrap": _bootstrap(result),
        "threshold": _threshold(result),
        "test": _test(result),
    }
    found = {key: section for key, section in found.items() if section is not None}
    reliance = result.rests_on
    found["rests_on"] = reliance and {"column": reliance.column, "error": reliance.error}
    return in_plain_types(found)


def _data(data: Data) -> Section:
    return {
        "name": data.name,
        "sha256": data.checksum,
        "rows_read": data.rows_read,
        "rows_used": len(data.features),
        "features": data.features.columns,
        "groups": data.groups.value_counts().sort_index().to_dict(),
        "notes": data.notes,
        "cautions": list(map(str, data.cautions)),
        "cluster": None if data.clusters is None else data.clusters.name,
        "n_clusters": None if data.clusters is None else data.clusters.nunique(),
        "sets": None if data.sets is None else data.sets.name,
        "gaps": data.gaps,
        "losses": data.losses.to_dict("index"),
    }


def _errors(result: Result) -> Section:
    errors: Section = dict.fromkeys([*NAMES, "leave_one_out", "k_fold"])
    errors["apparent"] = result.model.apparent_error
    if result.bootstrap:
        errors |= result.bootstrap.estimates.to_dict()
    by_row = result.by_row or result.leave_one_out
    if by_row and by_row.scheme == "leave-one-out":
        errors["leave_one_out"] = by_row.error
    if result.k_fold:
        errors["k_fold"] = result.k_fold.error
    return errors


def _validation(validation: Validation | None) -> Section:
    """Describe a validation. Where there is no honest error rate, every value is None."""
    if validation is None:
        return dict.fromkeys([*VALIDATION_KEYS, "by_group", "confusion"])
    return {key: getattr(validation, key) for key in VALIDATION_KEYS} | {
        "by_group": validation.group_errors.to_dict(),
        "confusion": validation.confusion.to_numpy(),
    }


def _fit(model: Model) -> Section:
    return {
        "eigenvalues": model.eigenvalues if model.linear else None,
        "priors": model.priors,
        "shrinkage": model.shrinkage,
        "n_components": model.n_components,
        "choice": model.choice,
    }


def _selection(result: Result) -> Section | None:
    if result.model.selected is None:
        return None
    shares = result.bootstrap.selection_shares if result.bootstrap else None
    return {
        "features": result.model.selected,
        "shares": None if shares is None else shares[shares > 0].to_dict(),
    }


def _bootstrap(result: Result) -> Section | None:
    if result.bootstrap is None:
        return None
    return {
        "n_resamples": result.bootstrap.n_resamples,
        "n_redrawn": result.bootstrap.n_redrawn,
        "standard_errors": result.bootstrap.standard_errors.to_dict(),
    }


def _threshold(result: Result) -> Section | None:
    model, quoted, measures = result.model, result.quoted, result.measures
    if quoted is None or measures is None:
        return None
    positive = model.positive
    return {
        "level": model.threshold or 0.5,
        "positive": str(positive),
        "auc": measures.value["AUC"],
        "own rows": roc.outcomes(model.confusion, positive),
        "left out": roc.outcomes(quoted.confusion, positive),
        "intervals": {title: [row.low, row.high] for title, row in measures.iterrows()},
    }


def _test(result: Result) -> Section | None:
    test = result.test
    if test is None:
        return None
    return {
        "rows": test.rows,
        "error": test.error,
        "interval": test.interval,
        "confusion": test.confusion.to_numpy(),
        "groups": [str(group) for group in test.confusion.index],
    }
