"""What results.json holds of an analysis. docs/results.md describes each key."""

from typing import Any

from analysis.display.output import in_plain_types
from analysis.inputs.data import Data
from analysis.models.model import Model
from analysis.resampling import roc
from analysis.resampling.analysis import Analysis
from analysis.resampling.bootstrap_estimates import NAMES
from analysis.resampling.outcome import Validation

Section = dict[str, Any]
VALIDATION_KEYS = ["scheme", "error", "interval", "standard_interval", "baseline"]


def sections(analysis: Analysis) -> Section:
    """The top-level keys, in plain types. One that does not apply is left out."""
    found = {
        "data": _data(analysis.data),
        "method": analysis.model.method,
        "errors": _errors(analysis),
        "quoted": _validation(analysis.quoted),
        "by_row": analysis.by_row and _validation(analysis.by_row),
        "by_runs": analysis.by_runs and _validation(analysis.by_runs),
        "fit": _fit(analysis.model),
        "selection": _selection(analysis),
        "comparison": {each.title: each.error for each in analysis.comparison.values()},
        "bootstrap": _bootstrap(analysis),
        "threshold": _threshold(analysis),
        "test": _test(analysis),
    }
    return {key: in_plain_types(section) for key, section in found.items() if section is not None}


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
        "gaps": data.gaps,
        "losses": data.losses.to_dict("index"),
    }


def _errors(analysis: Analysis) -> Section:
    errors: Section = dict.fromkeys([*NAMES, "leave_one_out", "k_fold"])
    errors["apparent"] = analysis.model.apparent_error
    if analysis.bootstrap:
        errors |= analysis.bootstrap.estimates.to_dict()
    by_row = analysis.by_row or analysis.leave_one_out
    if by_row and by_row.scheme == "leave-one-out":
        errors["leave_one_out"] = by_row.error
    if analysis.k_fold:
        errors["k_fold"] = analysis.k_fold.error
    return errors


def _validation(validation: Validation | None) -> Section:
    """Where there is no honest error rate, the keys stay and their values are None."""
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


def _selection(analysis: Analysis) -> Section | None:
    if analysis.model.selected is None:
        return None
    shares = analysis.bootstrap.selection_shares if analysis.bootstrap else None
    return {
        "features": analysis.model.selected,
        "shares": None if shares is None else shares[shares > 0].to_dict(),
    }


def _bootstrap(analysis: Analysis) -> Section | None:
    if analysis.bootstrap is None:
        return None
    return {
        "n_resamples": analysis.bootstrap.n_resamples,
        "n_redrawn": analysis.bootstrap.n_redrawn,
        "standard_errors": analysis.bootstrap.standard_errors.to_dict(),
    }


def _threshold(analysis: Analysis) -> Section | None:
    model, quoted, measures = analysis.model, analysis.quoted, analysis.measures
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


def _test(analysis: Analysis) -> Section | None:
    test = analysis.test
    if test is None:
        return None
    return {
        "rows": test.rows,
        "error": test.error,
        "interval": test.interval,
        "confusion": test.confusion.to_numpy(),
        "groups": [str(group) for group in test.confusion.index],
    }
