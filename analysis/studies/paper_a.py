"""The claims of Obiora-Ilouno, Nwoke and Uzuke (2016), checked on their own table."""

import numpy as np
import pandas as pd

from analysis.models.model import Model
from analysis.resampling.bootstrap import Bootstrap
from analysis.studies.claims import Claim, Verdict, published

PAPER = published("paper_a")
RUN_LENGTH = PAPER["table_7_resamples"]  # the resamples in the paper's main run
MOST_STANDARD_ERRORS = 3  # chance puts a figure further off than this about once in 370 times
MISPRINT = "The misprint may be our transcription's."

LongRuns = dict[str, Bootstrap]  # under the name of each way of resampling that the paper gives


def fit_claims(model: Model) -> dict[str, Claim]:
    """Judge the claims about LDA on the admissions table, in which nothing is random."""
    return {
        "formula": _formula(model),
        "means": _group_means(model),
        **_coefficients(model),
        "confusion": _confusion(model),
        "repeated": _repeated_coefficients(model),
        "apparent": _apparent_error(model),
    }


def bootstrap_claims(model: Model, runs: LongRuns) -> dict[str, Claim]:
    """Judge the claims about the bootstrap. Each run's length is a multiple of RUN_LENGTH."""
    return {
        "means": _resampled_means(model, runs),
        "coefficients": _resampled_coefficients(model, runs),
        "accuracies": _accuracies(model, runs),
        "error": _bootstrap_error(runs),
        "conclusion": _conclusion(model, runs),
    }


def _reproduced_if(matches: object) -> Verdict:
    return Verdict.REPRODUCED if matches else Verdict.FAILED


def _noise_if(consistent: object) -> Verdict:
    return Verdict.NOISE if consistent else Verdict.FAILED


def _beside(theirs: object, ours: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({"published": theirs, "recomputed": ours})


def _by_group(values: dict[str, list[float]], model: Model) -> pd.Series:
    return pd.DataFrame(values, model.means.columns).unstack().rename_axis(["group", "score"])


def _formula(model: Model) -> Claim:
    """Judge the derivation, which ends group C's function with m_D' S^-1 m_C for m_C' S^-1 m_C."""
    functions = model.classification_functions
    slopes, constants = functions.iloc[:-1], functions.iloc[-1].copy()
    first, second = model.means.index
    constants[first] = np.log(model.priors[first]) - model.means.loc[second] @ slopes[first] / 2
    as_printed = (model.features @ slopes + constants).idxmax(axis=1)
    theirs, ours = (
        sum(each != model.groups) for each in (as_printed, model.predict(model.features))
    )
    reason = (
        f"One of its means has the wrong group's subscript. As printed it misclassifies {theirs} "
        f"of the {len(as_printed)}; the paper's algorithm has it right. {MISPRINT}"
    )
    evidence = _beside(theirs, pd.Series({"mistakes": ours}))
    same = theirs == ours
    return Claim("The formula for f_C", _reproduced_if(same), reason, evidence, misprint=not same)


def _group_means(model: Model) -> Claim:
    evidence = _beside(_by_group(PAPER["table_2_means"], model), model.means.stack())
    same = (evidence.published - evidence.recomputed).abs() <= 0.0005
    reason = f"{same.sum()} of the {len(same)} agree to the three decimals printed."
    return Claim("Table 2, group means", _reproduced_if(same.all()), reason, evidence)


def _coefficients(model: Model) -> dict[str, Claim]:
    """Judge the sizes and the signs of Table 3. Reversing every sign would be no mistake."""
    evidence = _beside(PAPER["table_3_coefficients"], model.coefficients.LD1)
    same = (evidence.published.abs() - evidence.recomputed.abs()).abs() <= 5e-11
    reason = f"{same.sum()} of the {len(same)} agree in size to all ten decimals printed."
    sizes = Claim(
        "Table 3, sizes of the coefficients", _reproduced_if(same.all()), reason, evidence
    )

    agreement = np.sign(evidence.published * evidence.recomputed)
    odd = " and ".join(agreement.index[agreement != agreement.median()])
    reason = "The signs agree."
    if odd:
        reason = f"That of {odd} is the opposite of what the others require. {MISPRINT}"
    subject = "Table 3, signs of the coefficients"
    signs = Claim(subject, _reproduced_if(not odd), reason, evidence, misprint=bool(odd))
    return {"sizes": sizes, "signs": signs}


def _confusion(model: Model) -> Claim:
    ours, theirs = model.confusion, np.array(PAPER["table_4_confusion"])
    reason = f"As labelled it has {theirs[0].sum()} admitted; the data have {ours.iloc[0].sum()}."
    if np.array_equal(theirs.T, ours):
        reason += " The counts are right, but the paper's program exchanges the labels of the axes."
    verdict = _reproduced_if(np.array_equal(theirs, ours))
    return Claim("Table 4, confusion table", verdict, reason, _beside(theirs.ravel(), ours.stack()))


def _repeated_coefficients(model: Model) -> Claim:
    evidence = _beside(PAPER["table_11_coefficients"]["ordinary"], model.coefficients.LD1)
    ratios = evidence.published / evidence.recomputed
    span = f"{ratios.min():.1f} to {ratios.max():.1f}".replace("-", "−")
    reason = f"They should repeat its Table 3, but are from {span} times the recomputed values."
    rescaled = np.allclose(ratios, ratios.mean(), rtol=0.05)
    return Claim("Table 11, ordinary coefficients", _reproduced_if(rescaled), reason, evidence)


def _apparent_error(model: Model) -> Claim:
    theirs, ours = PAPER["table_12_apparent"], model.apparent_error
    reason = f"Published {theirs:.3f}; recomputed {ours:.3f}."
    verdict = _reproduced_if(abs(ours - theirs) <= 0.0005)
    evidence = _beside(theirs, pd.Series({"error": ours}))
    return Claim("Table 12, apparent error", verdict, reason, evidence)


def _compare(theirs: pd.Series, draws: dict[str, pd.DataFrame], n_averaged: int) -> pd.DataFrame:
    """Put published figures beside each long run's means, with their distances from those.

    A distance is in standard errors of an average of `n_averaged` resamples.
    """
    table = theirs.to_frame("published")
    for name, values in draws.items():
        table[f"{name}: mean"] = values.mean()
        table[f"{name}: distance"] = (theirs - values.mean()) / values.std() * np.sqrt(n_averaged)
    return table


def _distances(comparison: pd.DataFrame) -> pd.Series:
    """Return the largest distance under each way of resampling."""
    return comparison.filter(like="distance").abs().max()


def _is_plausible(comparison: pd.DataFrame) -> bool:
    """Return whether either way of resampling could have given all the published figures."""
    return bool(_distances(comparison).min() < MOST_STANDARD_ERRORS)


def _resampled_means(model: Model, runs: LongRuns) -> Claim:
    """Judge Table 5 as averages, which is what step 3 of the paper's algorithm makes them."""
    theirs = _by_group(PAPER["table_5_means"], model)
    draws = {name: run.means for name, run in runs.items()}
    evidence = _compare(theirs, draws, RUN_LENGTH)
    reason = (
        "Its algorithm averages them over the resamples. As averages they are up to "
        f"{_distances(evidence).max():.0f} standard errors from ours."
    )
    if not _is_plausible(evidence) and _is_plausible(_compare(theirs, draws, 1)):
        reason += " They would fit a single resample."
    verdict = _noise_if(_is_plausible(evidence))
    return Claim("Table 5, bootstrap means", verdict, reason, evidence)


def _resampled_coefficients(model: Model, runs: LongRuns) -> Claim:
    """Judge Tables 6 and 11 as single resamples, since the paper never averages coefficients."""
    printed = {
        RUN_LENGTH: PAPER["table_6_coefficients"],
        1000: PAPER["table_11_coefficients"]["B = 1000"],
    }
    theirs = pd.DataFrame(printed, model.means.columns)
    draws = {name: run.coefficients.LD1 for name, run in runs.items()}
    tables = {size: _compare(theirs[size], draws, 1) for size in theirs}
    evidence = pd.concat(tables, names=["B", "score"])
    reason = (
        "The paper never averages coefficients, so each column is one resample's. They are within "
        f"{_distances(evidence).max():.1f} standard deviations of our means."
    )
    verdict = _noise_if(_is_plausible(evidence))
    return Claim("Tables 6 and 11, bootstrap coefficients", verdict, reason, evidence)


def _accuracies(model: Model, runs: LongRuns) -> Claim:
    theirs, n = pd.Series(PAPER["table_7_accuracies"]), model.sizes.sum()

    def is_whole(accuracies: pd.Series) -> pd.Series:
        return (accuracies * n - (accuracies * n).round()).abs() < 1e-6

    def describe(accuracies: pd.Series) -> dict[str, float]:
        ranges = {"least": accuracies.min(), "mean": accuracies.mean(), "most": accuracies.max()}
        return ranges | {f"share in whole {n}ths": is_whole(accuracies).mean()}

    ours = {name: describe(1 - run.replicates.on_resample) for name, run in runs.items()}
    evidence = pd.DataFrame({"published": describe(theirs), **ours})
    impossible, unprinted = sum(~is_whole(theirs)), RUN_LENGTH - len(theirs)
    rest = (RUN_LENGTH * PAPER["table_7_mean"] - theirs.sum()) / unprinted
    reason = (
        f"{impossible} of the {len(theirs)} printed are not a whole number out of {n}. For the "
        f"stated mean of {PAPER['table_7_mean']}, the other {unprinted} would have to average "
        f"{rest:.3f}."
    )
    return Claim("Table 7, accuracies", _noise_if(not impossible and rest <= 1), reason, evidence)


def _bootstrap_error(runs: LongRuns) -> Claim:
    scorings = {"on_resample": "on the resample", "on_original": "on the original rows"}
    draws = {name: run.replicates.rename(columns=scorings) for name, run in runs.items()}
    tables = {
        size: _compare(pd.Series(error, list(scorings.values())), draws, size)
        for size, error in PAPER["table_12_bootstrap"].items()
    }
    evidence = pd.concat(tables, names=["B", "scored"])
    on_resample = evidence.xs("on the resample", level="scored")
    reason = (
        "As averages of resamples, each scored on itself, they are within "
        f"{_distances(on_resample).max():.1f} standard errors of ours."
    )
    verdict = _noise_if(_is_plausible(on_resample))
    return Claim("Table 12, bootstrap error", verdict, reason, evidence)


def _conclusion(model: Model, runs: LongRuns) -> Claim:
    """Cut each long run into repeats of the paper's, and count those that support it."""
    apparent, rows = model.apparent_error, {}
    for name, run in runs.items():
        estimates = run.replicates.on_resample.to_numpy().reshape(-1, RUN_LENGTH).mean(axis=1)
        rows[name] = {
            "apparent error": apparent,
            "mean estimate": estimates.mean(),
            "SD of the estimate": estimates.std(ddof=1),
            "repeats below the apparent error": np.mean(estimates < apparent - 1e-12),
        }
    evidence = pd.DataFrame(rows).T
    lower = evidence["repeats below the apparent error"].max()
    reason = (
        f"Repeats of the paper's run give less than the apparent error at most {lower:.0%} of the "
        "time. And resampling changes only the estimate, never the rule."
    )
    subject = "Conclusion: the bootstrap reduces the error"
    return Claim(subject, _reproduced_if(lower >= 0.95), reason, evidence)
