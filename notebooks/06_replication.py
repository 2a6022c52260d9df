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
from analysis.lessons import (
    by_generator,
    finding,
    lesson_table,
    number,
    percent,
    record,
    references,
    say,
    tables,
    verdicts,
)
from analysis.studies import paper_a, paper_b
from analysis.studies.claims import Verdict
from analysis.studies.populations import Setting
from analysis.studies.simulation import simulate

# %% tags=["parameters"]
n_datasets = 100  # half as many are simulated in each of paper B's cells
seed = 0

# %% tags=["prose"]
_ = parameters.check(n_datasets=n_datasets, seed=seed)

# %% [markdown]
# ## 6.1 The verdicts
#
# Each claim is the paper's, and gets one of four verdicts from us.
#
# - *Reproduced:* we get the printed figures, or every simulation clearly supports the conclusion.
# - *Within simulation noise:* the figure is random and is one that we might well have drawn; or a
#   simulation cannot tell the conclusion from its opposite, and none contradicts it.
# - *Not reproduced:* we get something else, by more than rounding or chance explains.
# - *Cannot be checked:* the paper does not say enough, as when the answer depends on how the data
#   are generated.
#
# The verdicts rest on three computations, which the later sections explain: LDA on paper A's table,
# a long bootstrap of it by each of the paper's two procedures, and a simulation of paper B's sizes
# under each of three generators, called *shift*, *fixed* and *hidden*.

# %%
admissions = lesson_table()
X, y = admissions.features, admissions.groups
model = fit(X, y)
procedures = {"all rows": False, "within groups": True}  # whether the draws are stratified
long_runs = {name: bootstrap(X, y, 40_000, procedures[name], seed) for name in procedures}
n_tables = max(n_datasets // 2, 2)
errors = paper_b.true_errors(n_tables, seed)

# %% tags=["prose"]
fitted, resampled = paper_a.fit_claims(model), paper_a.bootstrap_claims(model, long_runs)
concluded = paper_b.conclusions(errors)
*figures, main_conclusion = resampled.values()
sections = {
    "A": {"6.2": list(fitted.values()), "6.3": figures, "6.4": [main_conclusion]},
    "B": {"6.5": [paper_b.TABLE_1], "6.6": concluded},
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
misprints = sum(claim.misprint for claim in claims.values())
unsettled = len(claims) - reproduced - failed
say(f"""Of the {len(claims)} claims, {reproduced} are reproduced and {failed} are not. The other
{unsettled} are within simulation noise or cannot be checked. Of the failures, {misprints} are mere
misprints. We worked from machine transcriptions, so those may be our copy's and not the
authors'.""")

# %% [markdown]
# ## 6.2 Paper A: the ordinary fit
#
# The paper prints its whole table and its programs, which is what makes a close check possible.
# Nothing in the ordinary fit is random, so its figures should agree exactly with ours.
#
# Its derivation ends with a classification function for each of the groups C and D. In our copy,
# the constant of $f_C$ is $-\tfrac12 \mu_D^\top \Sigma^{-1} \mu_C$, where equation (1.6) has
# $\mu_C$ on both sides. Step 4 of the paper's algorithm has it right, and its program does not use
# the formula, so the results are not affected.

# %% tags=["prose"]
as_printed, corrected = fitted["formula"].evidence.loc["mistakes"]
theirs, recomputed = fitted["apparent"].evidence.loc["error"]
say(f"""As printed, the formula misclassifies {as_printed} of the {len(y)} applicants. Corrected, it
misclassifies {corrected}. That is an apparent error of {recomputed:.3f}, and the paper's Table 12
has {theirs:.3f}.""")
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

# %% [markdown]
# Its Table 4 has the right counts under exchanged labels, and its Appendix II shows why. The
# program tabulates the predicted groups in rows and the actual ones in columns, and then names the
# rows "Actual". The error rate is the same either way.

# %% tags=["prose"]
tables.table(
    fitted["confusion"].evidence, "The confusion table of its Table 4, cell by cell.", number="6.5"
)

# %% [markdown]
# ## 6.3 Paper A: the bootstrap
#
# The paper resamples in two ways. The algorithm of its §2.2 draws from *all rows*, each with chance
# $1/n$. The program in its Appendix II draws *within groups*, 19 admitted and 31 not. We run both,
# with the priors held at the whole table's shares.
#
# It gives no seed, so we cannot get its very figures. We can run its experiment once, with 100
# resamples. And from a long run we know how far an average of 100 should stray: by one resample's
# standard deviation (SD) over $\sqrt{100}$, its *standard error* (SE).

# %%
scores = pd.DataFrame({name: run.replicates.on_resample for name, run in long_runs.items()})
one_run = {name: bootstrap(X, y, 100, procedures[name], seed) for name in procedures}
published = paper_a.PAPER["table_12_bootstrap"][100]
z = (published - scores.mean()) / (scores.std() / np.sqrt(100))

# %% tags=["prose"]
results = [
    f"""Drawing *{name}*, our run gives {number(one_run[name].estimates.on_resample, 4)} and
    {len(scores):,} resamples average {number(scores[name].mean(), 4)}, which is
    {number(abs(z[name]), 1)} SEs from the paper's figure."""
    for name in procedures
]
say(f"""The paper's run gave {published}. {" ".join(results)}

We hold all its random figures to one standard. Under at least one of its procedures, a figure's
*distance* from the long-run mean should be less than {paper_a.MOST_STANDARD_ERRORS} SEs, or that
many SDs if it comes from a single resample.""")

# %% [markdown]
# The text scores each rule on its own resample, and the program seems to score it on the original
# rows. But the program's formula names slices of an array, which R's `predict` cannot find in the
# new data, so it too would classify the resample. (We read its response, printed as column 4, as
# column 1.) The published errors bear this out: they fit only the score on the resample.


# %% tags=["prose"]
def show(claim, caption, decimals, label):
    formats = dict.fromkeys(claim.evidence, lambda value: number(value, decimals))
    formats |= dict.fromkeys(claim.evidence.filter(like="distance"), lambda value: number(value, 1))
    unbroken = claim.evidence.rename(index=lambda text: str(text).replace(" ", "\N{NBSP}"))
    tables.table(unbroken, caption, formats, number=label)


show(resampled["error"], "The errors of its Table 12. Distances are in SEs.", 4, "6.6")

# %% [markdown]
# Step 3 of the algorithm averages the group means over the resamples, so we judge its Table 5 as
# averages of 100. The program has no such step. The SD of one resample is 10 SEs, so distances
# under 30 would fit a single resample, and that is probably what was printed.

# %% tags=["prose"]
show(resampled["means"], "The means of its Table 5. Distances are in SEs.", 2, "6.7")

# %% [markdown]
# Neither the algorithm nor the program averages coefficients, and the program's loop ends holding
# those of its last resample. So we judge its Tables 6 and 11 as single resamples.

# %% tags=["prose"]
caption = "The coefficients of its Tables 6 and 11. Distances are in SDs."
show(resampled["coefficients"], caption, 4, "6.8")

# %% [markdown]
# Its Table 7 prints some of the 100 accuracies, and states the mean of them all.

# %% tags=["prose"]
caption = "The accuracies that its Table 7 prints, and those of our long runs."
show(resampled["accuracies"], caption, 3, "6.9")
say(resampled["accuracies"].reason)

# %% [markdown]
# ## 6.4 Paper A: the conclusion
#
# Both of the paper's bootstrap errors are below its apparent error, and it concludes that the
# bootstrap reduces the error. If so, a repeat of its run should nearly always come out lower too.
# We cut each long run into repeats of 100 resamples, and count.

# %% tags=["prose"]
formats = dict.fromkeys(main_conclusion.evidence, lambda value: number(value, 4))
tables.table(
    main_conclusion.evidence,
    f"Is the bootstrap's estimate lower? {len(scores) // 100} repeats of the paper's run.",
    formats | {"repeats below the apparent error": lambda share: percent(share, 0)},
    number="6.10",
)
say("""Even an estimate that was always lower would not be a lower error. The rule that classifies
the next applicant is the same, however we estimate its error. And section 5.2 finds that the score
on the resample tends to be further from the truth than the apparent error, not nearer.""")

# %% [markdown]
# ## 6.5 Paper B: the table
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
    number="6.11",
)

# %% [markdown]
# The most striking published figure is LDA's at $n = p = 30$. Could it be bad luck? We ask that
# of many tables.


# %%
def count_mistakes(setting, X, y, seed):
    return {"mistakes": round(setting.n * leave_one_out(X, y).error)}


square = simulate([Setting.shifted(30, 30, 1)], count_mistakes, n_tables, seed, n_jobs=1)

# %% tags=["prose"]
say(f"""The paper reports {paper_b.MISTAKES.lda[30, 30]} mistakes in 30. Over {n_tables:,} tables
we make {square.mistakes.mean():.1f} on average, and never more than {square.mistakes.max()}. The
pooled covariance is singular there, and in that state the leave-one-out shortcut of R's `MASS::lda`
does no better than a coin. That could explain the figure, but the paper does not name its function,
so it remains a guess.""")

# %% [markdown]
# ## 6.6 Paper B: the conclusions
#
# The conclusions are about how well the methods do on average. So we judge them on many tables, and
# by each rule's true error, equation (4.1), which leave-one-out only estimates. Since we do not
# know the paper's generator, we try every conclusion under the same three.
#
# - *Shift* is the one above. In it each new variable brings new information.
# - *Fixed* keeps the distance that the shift gives at $p = 10$, however many variables there are.
# - *Hidden* has that distance too. It is the population of section 4.4 in which the groups differ
#   in a direction of little variance.
#
# The paper advises PCA for large $p$ and small $n$, but has no cell with more variables than rows,
# so we add one.

# %%
cells = errors.set_axis(["LDA", "PCA+LDA"], axis=1).groupby(["generator", "n", "p"])
means = [cells.mean().loc[name].add_prefix(f"{name}: ") for name in paper_b.GENERATORS]

# %% tags=["prose"]
tables.table(
    pd.concat(means, axis=1),
    f"""Mean true error over {n_tables:,} tables, under each generator. No standard error exceeds
    {number(100 * cells.sem().max(axis=None), 1)} points.""",
    percent,
    number="6.12",
)
gap = f"{100 * paper_b.COMPARABLE_GAP:g} points"
say(f"""Each conclusion is about one of three differences in that table. The *gain* is LDA's error
less that of PCA+LDA. The *rise* is the error at the $p$ nearest $n$ less that at $p = 10$. The
*fall* is the error with 30 rows less that with 100. The paper calls gaps of up to {gap} comparable,
so we take "comparable" to mean a gain within {gap}, and "much better" any gain beyond that.""")

# %% [markdown]
# Under one generator, a conclusion *holds* if it is clearly true in every cell that it speaks of,
# and *fails* if it is clearly false in any. (For more rows the paper claims only most cases, so
# there the majority of the clear cells decides.) It is reproduced if it holds under all three
# generators, and not reproduced if it fails under all three. If it fails under only some, it may
# well be true of the paper's own data, and cannot be checked. Only "always" is refuted by a single
# exception, and in table 6.11 the paper's own two counts are equal at $n = 100$, $p = 50$.

# %% tags=["prose"]
caption = "Each conclusion under each generator. The figures, in points, range over its cells."
tables.prose_table(by_generator(concluded), caption, "6.13")

# %% [markdown]
# ## 6.7 Recap

# %% tags=["prose"]
finding(
    f"Of {len(claims)} claims in two published papers, {reproduced} are reproduced.",
    f"""Another {failed} are not, though {misprints} of those are mere misprints, which may come
    from our transcription. The other {unsettled} are within chance, or cannot be checked.""",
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
