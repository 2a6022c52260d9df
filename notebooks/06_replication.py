# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 6. Do the two papers replicate?
#
# These lessons grew out of two short papers. Paper A, by Obiora-Ilouno, Nwoke and Uzuke (2016),
# proposes a bootstrap estimate of LDA's error. Paper B, by Hamid, Zainon and Tan (2016), recommends
# PCA before LDA. Here we recompute their tables and test their conclusions.

# %%
import numpy as np
import pandas as pd

from analysis import bootstrap, fit, leave_one_out, parameters
from analysis.display import tables
from analysis.display.output import finding, record, references, say
from analysis.display.words import number, percent
from analysis.lessons.excerpt import lesson_table
from analysis.lessons.study_tables import verdicts
from analysis.studies import paper_a, paper_b
from analysis.studies.claims import Verdict
from analysis.studies.populations import Setting
from analysis.studies.simulation import simulate

# %% tags=["parameters"]
n_datasets = 100  # simulated in each of paper B's cells
seed = 0

# %% tags=["prose"]
_ = parameters.check(n_datasets=n_datasets, seed=seed)

# %% [markdown]
# ## 6.1 The verdicts
#
# Each claim is the paper's, and gets one of four verdicts from us.
#
# - *Reproduced:* we get the printed figures, or the simulation clearly supports the conclusion.
# - *Within simulation noise:* the figure is random and is one that we might well have drawn; or our
#   simulation cannot tell the conclusion from its opposite.
# - *Not reproduced:* we get something else, by more than rounding or chance explains.
# - *Cannot be checked:* the paper does not say enough, as when the answer depends on how the data
#   are generated.
#
# The verdicts rest on three computations, which the later sections explain: LDA on paper A's table,
# a long bootstrap of it, and a simulation of paper B's sizes.

# %%
admissions = lesson_table()
X, y = admissions.features, admissions.groups
model = fit(X, y)
long_run = bootstrap(X, y, 100_000, seed=seed)
errors = paper_b.true_errors(n_datasets, seed)

# %% tags=["prose"]
fitted, resampled = paper_a.fit_claims(model), paper_a.bootstrap_claims(long_run)
sections = {
    "A": {"6.2": list(fitted.values()), "6.3": list(resampled.values())},
    "B": {"6.4": [paper_b.TABLE_1], "6.5": paper_b.conclusions(errors)},
}
tables.prose_table(verdicts(sections["A"]), "Paper A's claims, and our verdicts.", "6.1")
tables.prose_table(verdicts(sections["B"]), "Paper B's claims, and our verdicts.", "6.2")
claims = {
    f"{paper}: {claim.subject}": claim
    for paper in sections
    for listed in sections[paper].values()
    for claim in listed
}
outcomes = [claim.verdict for claim in claims.values()]
reproduced, failed = outcomes.count(Verdict.REPRODUCED), outcomes.count(Verdict.FAILED)
slips = sum(claim.slip for claim in claims.values())
unsettled = len(claims) - reproduced - failed
say(f"""Of the {len(claims)} claims, {reproduced} are reproduced and {failed} are not. The other
{unsettled} are within simulation noise or cannot be checked. Of the failures, {slips} are mere
slips. We worked from machine transcriptions, so those may be our copy's and not the authors'.""")

# %% [markdown]
# ## 6.2 Paper A: the ordinary fit
#
# The paper prints its whole table and its programs, which is what makes a close check possible.
# Nothing in the ordinary fit is random, so its figures should agree exactly with ours.
#
# Its derivation ends with a classification function for each of the groups C and D. In our copy,
# the constant of $f_C$ is $-\tfrac12 \mu_D^\top \Sigma^{-1} \mu_C$, where equation (1.6) has
# $\mu_C$ on both sides. The slip does not reach the results, whose program does not use it.

# %% tags=["prose"]
tables.table(
    fitted["means"].evidence,
    "The group means of its Table 2.",
    lambda value: number(value, 3),
    number="6.3",
)
tables.table(
    fitted["sizes"].evidence.assign(**{"its Table 11": fitted["repeated"].evidence.published}),
    """The coefficients of its Table 3. Reversing all the signs would change nothing, but reversing
    one does. Its Table 11 should repeat them, and we did not find the source of those figures.""",
    dict.fromkeys(["published", "recomputed"], lambda value: number(value, 10))
    | {"its Table 11": lambda value: number(value, 4)},
    number="6.4",
)
tables.table(
    fitted["confusion"].evidence, "The confusion table of its Table 4, cell by cell.", number="6.5"
)

# %% [markdown]
# ## 6.3 Paper A: the bootstrap
#
# The paper gives no seed, so we cannot get its very figures. We can run its experiment once, with
# 100 resamples drawn within groups as its program draws them. And from our long run we know how far
# an average of 100 should stray: by one resample's SD over $\sqrt{100}$, its *standard error* (SE).

# %%
one_run = bootstrap(X, y, 100, seed=seed).replicates.on_resample.mean()
scores = long_run.replicates.on_resample
standard_error = scores.std() / np.sqrt(100)
published = paper_a.PAPER["table_12_bootstrap"][100]
z = (published - scores.mean()) / standard_error

# %% tags=["prose"]
say(f"""Our run gives {number(one_run, 4)} and the paper's gave {published}. The long-run mean is
{number(scores.mean(), 4)}, so the paper's figure is {number(abs(z), 1)} SEs from it. We hold every
figure that the paper gives for $B$ resamples to this one standard: it should be within
{paper_a.FAR} SEs of the long-run mean, as an average of $B$ nearly always is.""")

# %% [markdown]
# The text scores each rule on its own resample, and the program seems to score it on the original
# rows. But the program's formula names slices of an array, which R's `predict` cannot find in the
# new data, so it too would classify the resample. (We read its response, printed as column 4, as
# column 1.) The published errors bear this out: they fit only the score on the resample.

# %% tags=["prose"]
in_ses = dict.fromkeys(["as an average", "as one resample"], lambda value: number(value, 1))
in_full = dict.fromkeys(["published", "long-run mean"], lambda value: number(value, 4))
tables.table(
    resampled["error"].evidence,
    "The errors of its Table 12. The last column is their distance from the long-run mean, in SEs.",
    in_ses | in_full,
    number="6.6",
)

# %% [markdown]
# Its means and coefficients get the same test. Beside it we show a far looser one, which takes each
# figure for that of a single resample. If only that one is passed, the paper has probably printed
# one of its resamples in place of their average.

# %% tags=["prose"]
tables.table(
    resampled["means"].evidence,
    "The means of its Table 5. The last two columns are distances in SEs, under each reading.",
    in_ses | dict.fromkeys(["published", "long-run mean"], number),
    number="6.7",
)
tables.table(
    resampled["coefficients"].evidence,
    "The coefficients of its Tables 6 and 11, likewise.",
    in_ses | in_full,
    number="6.8",
)
tables.table(
    resampled["accuracies"].evidence,
    f"The accuracies that its Table 7 prints, and those of our {len(scores):,} resamples.",
    lambda value: number(value, 3),
    number="6.9",
)

# %% [markdown]
# ## 6.4 Paper B: the table
#
# The paper does not say how its data were generated. We use the generator of chapter 4, which is
# our own choice: two equal groups of independent standard normal variables, one shifted by 1 in
# each. We take PCA on correlations, as its rule of eigenvalues above 1 suggests, and refit it for
# each left-out case. The priors are held at one half across the left-out fits; the paper does not
# say whether it estimates them afresh. It divides the pooled covariance by $n - 1$ and we by
# $n - 2$, which changes no class when the priors are equal.
#
# Here is its whole experiment: one table in each cell, and a count of leave-one-out mistakes.

# %%
random = np.random.default_rng(seed)
ours = pd.DataFrame(0, paper_b.MISTAKES.index, ["lda", "pca_lda"])
for n, p in ours.index:
    rows, groups = Setting.shifted(n, p, 1).draw(random)
    for method in ours.columns:
        ours.loc[(n, p), method] = round(n * leave_one_out(rows, groups, method=method).error)

# %% tags=["prose"]
side_by_side = {
    "LDA, published": paper_b.MISTAKES.lda,
    "LDA, ours": ours.lda,
    "PCA+LDA, published": paper_b.MISTAKES.pca_lda,
    "PCA+LDA, ours": ours.pca_lda,
}
tables.table(
    pd.DataFrame(side_by_side),
    """The mistakes of its Table 1, and those of one run of ours. Another seed gives other counts,
    and figure 4.2 shows their range.""",
    number="6.10",
)

# %% [markdown]
# The most striking published figure is LDA's at $n = p = 30$. Could it be bad luck? One cell, with
# a measure of our own, asks that of many tables. Change a copy of it to put another question.


# %%
def count_mistakes(setting, X, y, seed):
    return {"mistakes": round(setting.n * leave_one_out(X, y).error)}


square = simulate([Setting.shifted(30, 30, 1)], count_mistakes, n_datasets, seed, n_jobs=1)

# %% tags=["prose"]
say(f"""The paper reports {paper_b.MISTAKES.lda[30, 30]} mistakes in 30. Over {n_datasets:,} tables
we make {square.mistakes.mean():.1f} on average, and never more than {square.mistakes.max()}. The
pooled covariance is singular there, and in that state the leave-one-out shortcut of R's `MASS::lda`
does no better than a coin. That could explain the figure, but the paper does not name its function,
so it remains a guess.""")

# %% [markdown]
# ## 6.5 Paper B: the conclusions
#
# The conclusions are about how well the methods do on average. So we judge them on many tables, and
# by each rule's true error, equation (4.1), which leave-one-out only estimates. The verdicts hold
# for our generators, of which there are three.
#
# - *Shift* is the one above. In it each new variable brings new information.
# - *Fixed* keeps the distance that the shift gives at $p = 10$, however many variables there are.
# - *Hidden* is the population of section 4.4 in which the groups differ in a direction of little
#   variance. It tests the claims that the paper makes for data in general.
#
# The paper advises PCA for large $p$ and small $n$, but has no cell with more variables than rows,
# so we add one.

# %%
mean_errors = errors.groupby(["generator", "n", "p"]).mean().loc[["shift", "fixed", "hidden"]]
standard_errors = errors.groupby(["generator", "n", "p"]).sem()

# %% tags=["prose"]
tables.table(
    mean_errors[["lda", "pca_lda"]].set_axis(["LDA", "PCA+LDA"], axis=1),
    f"""Mean true error over {n_datasets:,} tables. No standard error exceeds
    {number(100 * standard_errors.max(axis=None), 1)} points.""",
    percent,
    number="6.11",
)

# %% [markdown]
# ## 6.6 Recap

# %% tags=["prose"]
finding(
    f"Of {len(claims)} claims in two published papers, {reproduced} are reproduced.",
    f"""Another {failed} are not, though {slips} of those are mere slips, which may come from our
    transcription of the papers. The other {unsettled} are within chance, or cannot be checked.""",
    rank=5,
    section="6.1",
)
finding(
    "A result can be checked only as far as its paper allows.",
    """Paper A prints its data and its programs, so every figure could be tested. For a simulation,
    a reader needs the generator, the seed and more than one data set.""",
)
record("replication", {subject: str(claim.verdict) for subject, claim in claims.items()})

# %% tags=["prose"]
references("hamid-2016", "obiora-2016")
