"""The figures that the two papers print, and the test of paper B's conclusions.

Paper A is Obiora-Ilouno, Nwoke and Uzuke (2016), and paper B is Hamid, Zainon and Tan (2016).
"""

from enum import StrEnum
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import yaml

from analysis.paths import DATA
from analysis.studies.measures import exact_errors
from analysis.studies.populations import Setting
from analysis.studies.simulation import simulate
from analysis.studies.summaries import contrast, side_by_side

PUBLISHED = yaml.safe_load((DATA / "published.yml").read_bytes())
MISTAKES = pd.DataFrame(PUBLISHED["paper_b"]["table_1_mistakes"]).set_index(["n", "p"])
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


class Verdict(StrEnum):
    REPRODUCED = "reproduced"
    NOISE = "within simulation noise"
    FAILED = "not reproduced"
    UNCHECKABLE = "cannot be checked"


class Conclusion(NamedTuple):
    statement: str
    verdict: Verdict
    needs: str  # what must be true of a difference in error, in points
    found: pd.DataFrame  # for each generator, that difference's `min` and `max`, and the `outcome`


def true_errors(n_datasets: int, seed: int) -> pd.DataFrame:
    """Return a row for each generator, n, p and data set, and a column for each of two methods."""
    measure = partial(exact_errors, methods=["lda", "pca_lda"])
    errors = {}
    for name, generator in GENERATORS.items():
        settings = [generator(n, p) for n, p in [*MISTAKES.index, WIDE]]
        runs = simulate(settings, measure, n_datasets, seed, n_jobs=1)  # too quick for workers
        errors[name] = side_by_side(runs, "exact").droplevel(["population", "distance"])
    return pd.concat(errors, names=["generator"]).sort_index()


def conclusions(errors: pd.DataFrame) -> list[Conclusion]:
    """Judge each of paper B's conclusions, from the table of `true_errors`."""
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
    comparable = partial(better, above=-COMPARABLE_GAP, below=COMPARABLE_GAP)
    always = better("PCA+LDA is always better", gain_in(*MISTAKES.index))
    if always.verdict == Verdict.UNCHECKABLE:  # one clear exception refutes "always"
        always = always._replace(verdict=Verdict.FAILED)
    return [
        better("with 30 rows, PCA+LDA does better", with_30_rows),
        much_better("with 30 rows, PCA+LDA does much better", with_30_rows),
        much_better("with 100 rows, PCA+LDA does much better at p = 10", gain_in((100, 10))),
        much_better("with 100 rows, PCA+LDA does much better at p = 90", gain_in((100, 90))),
        comparable("with 100 rows, the two are comparable at the other p", gain_in(*COMPARABLE)),
        always,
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
) -> Conclusion:
    """Judge a claim that a mean difference in error lies between `above` and `below`.

    The index of `differences` has the generator, the cell and the data set. Under one generator,
    the claim is as strong as its weakest cell. One that is made only `in_most` cells goes by the
    majority of those that are clear.
    """
    cells = [level for level in differences.index.names if level != "dataset"]
    over, under = contrast(differences - above, cells), contrast(below - differences, cells)
    signs = np.minimum(over.sign, under.sign).groupby("generator")
    points = (100 * differences.groupby(cells).mean()).groupby("generator")
    found = points.agg(["min", "max"]).loc[list(GENERATORS)]
    found["outcome"] = (np.sign(signs.sum()) if in_most else signs.min()).map(OUTCOMES)
    limit = f"above {100 * above:g}" if below == 1 else f"within ±{100 * below:g}"
    needs = f"a {measure} {limit}, mostly" if in_most else f"a {measure} {limit}"
    return Conclusion(statement, _verdict(set(found.outcome)), needs, found)


def _verdict(outcomes: set[str]) -> Verdict:
    if outcomes == {"holds"}:
        return Verdict.REPRODUCED
    if outcomes == {"fails"}:
        return Verdict.FAILED
    return Verdict.UNCHECKABLE if "fails" in outcomes else Verdict.NOISE
