"""The claims of Hamid, Zainon and Tan (2016), each checked under the same three generators."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from analysis.studies.claims import Claim, Verdict, published
from analysis.studies.measures import exact_errors
from analysis.studies.populations import Setting
from analysis.studies.simulation import simulate
from analysis.studies.summaries import contrast, side_by_side

MISTAKES = pd.DataFrame(published("paper_b")["table_1_mistakes"]).set_index(["n", "p"])
CROWDED = [(30, 30), (100, 90)]  # the cells in which p is closest to n
COMPARABLE = [(100, 20), (100, 30), (100, 50), (100, 70)]  # where it finds almost no difference
WIDE = (30, 120)  # for its advice on large p and small n, of which it has no cell

# The largest gap in error that the paper itself calls comparable. "Much better" must be more.
COMPARABLE_GAP = (MISTAKES.lda - MISTAKES.pca_lda).loc[COMPARABLE].abs().max() / 100

FIXED_DISTANCE = Setting.shifted(30, 10, 1).distance  # what a shift of 1 gives at p = 10
GENERATORS = {
    "shift": partial(Setting.shifted, shift=1),
    "fixed": partial(Setting, distance=FIXED_DISTANCE),
    "hidden": partial(Setting, distance=FIXED_DISTANCE, population="hidden"),
}
OUTCOMES = {1: "holds", 0: "is unclear", -1: "fails"}  # by the sign of a `contrast`

TABLE_1 = Claim(
    "Table 1, mistakes in nine cells",
    Verdict.UNCHECKABLE,
    "The paper gives no generator, seed or group sizes, and each cell is one data set.",
    MISTAKES,
)


def true_errors(n_datasets: int, seed: int) -> pd.DataFrame:
    """Return a row for each generator, n, p and data set, and a column for each of two methods."""
    measure = partial(exact_errors, methods=["lda", "pca_lda"])
    errors = {}
    for name, generator in GENERATORS.items():
        settings = [generator(n, p) for n, p in [*MISTAKES.index, WIDE]]
        runs = simulate(settings, measure, n_datasets, seed, n_jobs=1)  # too quick for workers
        errors[name] = side_by_side(runs, "exact").droplevel(["population", "distance"])
    return pd.concat(errors, names=["generator"]).sort_index()


def conclusions(errors: pd.DataFrame) -> list[Claim]:
    """Judge each of the paper's conclusions, from the table of `true_errors`."""
    gain = errors.lda - errors.pca_lda

    def gain_in(*cells: tuple[int, int]) -> pd.Series:
        return gain[gain.index.droplevel(["generator", "dataset"]).isin(cells)]

    def rise(method: str) -> pd.Series:
        by_p = errors[method].unstack("p")
        rises = {n: (by_p[p] - by_p[10]).xs(n, level="n") for n, p in CROWDED}
        return pd.concat(rises, names=["n"])

    with_30_rows = gain_in((30, 10), (30, 20), (30, 30))
    by_n = errors.rename_axis(columns="method").stack().unstack("n").dropna()
    better = partial(_judge, measure="gain")
    much_better = partial(better, above=COMPARABLE_GAP)
    return [
        better("with 30 rows, PCA+LDA does better", with_30_rows),
        much_better("with 30 rows, PCA+LDA does much better", with_30_rows),
        much_better("with 100 rows, PCA+LDA does much better at p = 10", gain_in((100, 10))),
        much_better("with 100 rows, PCA+LDA does much better at p = 90", gain_in((100, 90))),
        _judge(
            "with 100 rows, the two are comparable at the other p",
            gain_in(*COMPARABLE),
            "gain",
            above=-COMPARABLE_GAP,
            below=COMPARABLE_GAP,
        ),
        _without_exception(better("PCA+LDA is always better", gain_in(*MISTAKES.index))),
        _judge("LDA gets worse as p nears n", rise("lda"), "rise"),
        _judge("PCA+LDA gets worse as p nears n", rise("pca_lda"), "rise"),
        _judge("both do better with more rows", by_n[30] - by_n[100], "fall", in_most=True),
        better("use PCA+LDA when p is close to n", gain_in(*CROWDED)),
        better("use PCA+LDA when p is large and n is small", gain_in(WIDE)),
    ]


def _judge(
    statement: str,
    differences: pd.Series,
    measure: str,
    above: float = 0,
    below: float = 1,
    in_most: bool = False,
) -> Claim:
    """Judge a claim that a mean difference in error lies between `above` and `below`.

    The index of `differences` has the generator, the cell and the data set. Under one generator,
    the claim is as strong as its weakest cell. One that is made only `in_most` cells goes by the
    majority of those that are clear.
    """
    cells = [level for level in differences.index.names if level != "dataset"]
    over, under = contrast(differences - above, cells), contrast(below - differences, cells)
    signs = np.minimum(over.sign, under.sign).groupby("generator")
    points = (100 * differences.groupby(cells).mean()).groupby("generator")

    evidence = points.agg(["min", "max"]).loc[list(GENERATORS)]
    evidence["outcome"] = (np.sign(signs.sum()) if in_most else signs.min()).map(OUTCOMES)
    evidence["needs"] = f"a {measure} above {100 * above:g}"
    if below < 1:
        evidence["needs"] = f"a {measure} within ±{100 * below:g}"
    elif in_most:
        evidence["needs"] += ", mostly"
    reason = _in_words(evidence.outcome)
    if evidence["max"].max() < 100 * above:
        reason += f" The {measure} is at most {evidence['max'].max():.1f} points."
    return Claim(f"Conclusion: {statement}", _verdict(set(evidence.outcome)), reason, evidence)


def _verdict(outcomes: set[str]) -> Verdict:
    if outcomes == {"holds"}:
        return Verdict.REPRODUCED
    if outcomes == {"fails"}:
        return Verdict.FAILED
    return Verdict.UNCHECKABLE if "fails" in outcomes else Verdict.NOISE


def _in_words(outcomes: pd.Series) -> str:
    if outcomes.nunique() == 1:
        return f"It {outcomes.iloc[0]} under all three generators."
    clauses = [
        f"{outcome} under *{'* and *'.join(own.index)}*"
        for outcome, own in outcomes.groupby(outcomes, sort=False)
    ]
    return f"It {', '.join(clauses[:-1])}, and {clauses[-1]}."


def _without_exception(claim: Claim) -> Claim:
    """Judge a claim that says "always", which one clear exception refutes."""
    if claim.verdict != Verdict.UNCHECKABLE:
        return claim
    ties = sum(MISTAKES.lda == MISTAKES.pca_lda)
    reason = (
        f"{claim.reason} “Always” allows no exception, and the paper's own Table 1 has a tie in "
        f"{ties} of its {len(MISTAKES)} cells."
    )
    return replace(claim, verdict=Verdict.FAILED, reason=reason)
