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
# PCA before LDA. Here we recompute their tables and test their conclusions. Section 6.7 lists all
# our verdicts.

# %%
import re

import numpy as np
import pandas as pd

from analysis import bootstrap, fit, leave_one_out, parameters
from analysis.lessons import (
    finding,
    lesson_table,
    names,
    number,
    percent,
    record,
    references,
    say,
    tables,
)
from analysis.studies import papers
from analysis.studies.papers import Verdict
from analysis.studies.populations import Setting
from analysis.studies.simulation import simulate

# %% tags=["parameters"]
n_datasets = 100  # half as many are simulated in each of paper B's cells
seed = 0

# %% tags=["prose"]
_ = parameters.check(n_datasets=n_datasets, seed=seed)

# %% [markdown]
# ## 6.1 How we judge
#
# Each claim is the paper's, and gets one of four verdicts from us.
#
# - *Reproduced:* we get the printed figures, or every simulation clearly supports the conclusion.
# - *Within simulation noise:* the figure is random and is one that we might well have drawn; or a
#   simulation cannot tell the conclusion from its opposite, and none contradicts it.
# - *Not reproduced:* we get something else, by more than rounding or chance explains.
# - *Cannot be checked:* the paper does not say enough, as when the answer depends on how the data
#   are generated.

# %% tags=["prose"]
claims = {}


def judge(section, subject, verdict, reason):
    """Keep a verdict for section 6.7."""
    claims[subject] = {"verdict": verdict, "reason": reason, "section": section}


def exactly(agrees):
    return Verdict.REPRODUCED if agrees else Verdict.FAILED


def by_chance(is_plausible):
    return Verdict.NOISE if is_plausible else Verdict.FAILED


# %% [markdown]
# ## 6.2 Paper A: the ordinary fit
#
# The paper prints its whole table and its programs, which is what makes a close check possible.
# Nothing in the ordinary fit is random, so its figures should agree exactly with ours.

# %%
paper = papers.PUBLISHED["paper_a"]
admissions = lesson_table()
X, y = admissions.features, admissions.groups
model = fit(X, y)

# %% [markdown]
# Its derivation ends with a classification function for each of the groups C and D. In our copy,
# the constant of $f_C$ is $-\tfrac12 \mu_D^\top \Sigma^{-1} \mu_C$, where equation (1.6) has
# $\mu_C$ on both sides. Step 4 of the paper's algorithm has it right, and its program does not use
# the formula, so the results are not affected. We try it as printed.

# %%
functions = model.classification_functions
slopes, constants = functions.iloc[:-1], functions.iloc[-1].copy()
C, D = model.means.index
constants[C] = np.log(model.priors[C]) - model.means.loc[D] @ slopes[C] / 2
as_printed = sum((X @ slopes + constants).idxmax(axis=1) != y)

# %% tags=["prose"]
corrected, apparent = sum(model.predict(X) != y), model.apparent_error
MISPRINT = "The misprint may be our transcription's."
reason = f"As printed, the formula gets {as_printed} of {len(y)} applicants wrong, not {corrected}."
judge("6.2", "A: The formula for f_C", exactly(as_printed == corrected), f"{reason} {MISPRINT}")
both = f"Its apparent error is {paper['table_12_apparent']:.3f}, and ours is {apparent:.3f}."
same = abs(apparent - paper["table_12_apparent"]) <= 0.0005
judge("6.2", "A: Table 12, apparent error", exactly(same), both)
say(f"{reason} The paper's Table 12 agrees with the correct one. {both}")

# %% [markdown]
# Next we put its means and coefficients beside ours.


# %%
def by_group(values):
    return pd.DataFrame(values, X.columns).unstack().rename_axis(["group", "score"])


def beside(published, recomputed):
    return pd.DataFrame({"published": published, "recomputed": recomputed})


means = beside(by_group(paper["table_2_means"]), model.means.stack())
coefficients = beside(paper["table_3_coefficients"], model.coefficients.LD1)
coefficients["its Table 11"] = paper["table_11_coefficients"]["ordinary"]

# %% tags=["prose"]
tables.table(means, "The group means of its Table 2.", formats=3, number="6.1")
same = (means.published - means.recomputed).abs() <= 0.0005
reason = f"{same.sum()} of the {len(same)} agree to the three decimals printed."
judge("6.2", "A: Table 2, group means", exactly(same.all()), reason)

tables.table(
    coefficients,
    """The coefficients of its Table 3. Reversing all the signs would change nothing, but reversing
    one does. Its Table 11 should repeat them, and we did not find the source of those figures.""",
    dict.fromkeys(["published", "recomputed"], 10) | {"its Table 11": 4},
    number="6.2",
)
same = (coefficients.published.abs() - coefficients.recomputed.abs()).abs() <= 5e-11
reason = f"{same.sum()} of the {len(same)} agree in size to all ten decimals printed."
judge("6.2", "A: Table 3, sizes of the coefficients", exactly(same.all()), reason)

signs = np.sign(coefficients.published * coefficients.recomputed)
odd = " and ".join(signs.index[signs != signs.median()])
reason = f"That of {odd} is the opposite of what the others require. {MISPRINT}"
judge("6.2", "A: Table 3, signs of the coefficients", exactly(not odd), reason if odd else "")

ratios = coefficients["its Table 11"] / coefficients.recomputed
rescaled = np.allclose(ratios, ratios.mean(), rtol=0.05)
reason = f"""They should repeat its Table 3, but are from {number(ratios.min(), 1)} to
{number(ratios.max(), 1)} times the recomputed values."""
judge("6.2", "A: Table 11, ordinary coefficients", exactly(rescaled), reason)

# %% [markdown]
# Its Table 4 has the right counts under exchanged labels, and its Appendix II shows why. The
# program tabulates the predicted groups in rows and the actual ones in columns, and then names the
# rows "Actual". The error rate is the same either way.

# %% tags=["prose"]
counts = np.array(paper["table_4_confusion"])
confusion = beside(counts.ravel(), model.confusion.stack())
tables.table(confusion, "The confusion table of its Table 4, cell by cell.", number="6.3")
reason = f"As labelled it has {counts[0].sum()} admitted; the data have {model.sizes[C]}."
if np.array_equal(counts.T, model.confusion):
    reason += " The counts are right, but the paper's program exchanges the labels of the axes."
judge(
    "6.2", "A: Table 4, confusion table", exactly(np.array_equal(counts, model.confusion)), reason
)

# %% [markdown]
# ## 6.3 Paper A: the bootstrap
#
# The paper resamples in two ways. The algorithm of its §2.2 draws from *all rows*, each with chance
# $1/n$. The program in its Appendix II draws *within groups*, 19 admitted and 31 not. We run both
# at length, with the priors held at the whole table's shares.

# %%
procedures = {"all rows": False, "within groups": True}  # whether the draws are stratified
long_runs = {name: bootstrap(X, y, 40_000, procedures[name], seed) for name in procedures}

# %% [markdown]
# It gives no seed, so we cannot get its very figures. But we know how far an average of $B$
# resamples should stray from the long-run mean: by one resample's standard deviation (SD) over
# $\sqrt B$, its *standard error* (SE). We hold all its random figures to one standard. Under at
# least one of its procedures, their *distance* from our mean should be less than 3 SEs.

# %%
FAR = 3  # chance puts a figure further off than this about once in 370 times


def compare(published, draws_of, n_averaged):
    """Put published figures beside each long run's means, with their distances in SEs."""
    table = published.to_frame("published")
    for name, run in long_runs.items():
        mean, standard_error = draws_of(run).mean(), draws_of(run).std() / np.sqrt(n_averaged)
        table[f"{name}: mean"] = mean
        table[f"{name}: distance"] = (published - mean) / standard_error
    return table


def furthest(table):
    """Return the largest distance under each procedure."""
    return table.filter(like="distance").abs().max()


# %% [markdown]
# The text scores each rule on its own resample, and the program seems to score it on the original
# rows. But the program's formula names slices of an array, which R's `predict` cannot find in the
# new data, so it too would classify the resample. (We read its response, printed as column 4, as
# column 1.) The published errors bear this out: they fit only the score on the resample.

# %%
scorings = ["on_resample", "on_original"]
scored = {
    B: compare(pd.Series(error, scorings), lambda run: run.replicates, B)
    for B, error in paper["table_12_bootstrap"].items()
}
scored = pd.concat(scored, names=["B", "scored"])


# %% tags=["prose"]
def show(table, caption, decimals, label):
    formats = dict.fromkeys(table, lambda value: number(value, decimals))
    formats |= dict.fromkeys(table.filter(like="distance"), 1)
    unbroken = table.rename(index=lambda text: re.sub("[ _]", "\N{NBSP}", str(text)))
    tables.table(unbroken, caption, formats, number=label)


show(scored, "The errors of its Table 12. Distances are in SEs.", 4, "6.4")
distances = furthest(scored.xs("on_resample", level="scored"))
reason = f"""As averages of resamples, each scored on itself, they are within {distances.max():.1f}
standard errors of ours."""
judge("6.3", "A: Table 12, bootstrap error", by_chance(distances.min() < FAR), reason)

# %% [markdown]
# Step 3 of the algorithm averages the group means over the resamples, so we judge its Table 5 as
# averages of 100. The program has no such step. The SD of one resample is 10 SEs, so distances
# under 30 would fit a single resample, and that is probably what was printed.

# %%
resampled_means = compare(by_group(paper["table_5_means"]), lambda run: run.means, 100)

# %% tags=["prose"]
show(resampled_means, "The means of its Table 5. Distances are in SEs.", 2, "6.5")
distances = furthest(resampled_means)
reason = f"""Its algorithm averages them over the resamples. As averages they are up to
{distances.max():.1f} standard errors from ours."""
if FAR <= distances.min() < 10 * FAR:
    reason += " They would fit a single resample."
judge("6.3", "A: Table 5, bootstrap means", by_chance(distances.min() < FAR), reason)

# %% [markdown]
# Neither the algorithm nor the program averages coefficients, and the program's loop ends holding
# those of its last resample. So we judge its Tables 6 and 11 as single resamples, whose SE is
# simply the SD.

# %%
printed = {100: paper["table_6_coefficients"], 1000: paper["table_11_coefficients"]["B = 1000"]}
single = {
    B: compare(pd.Series(values, X.columns), lambda run: run.coefficients.LD1, 1)
    for B, values in printed.items()
}
single = pd.concat(single, names=["B", "score"])

# %% tags=["prose"]
show(single, "The coefficients of its Tables 6 and 11. Distances are in SDs.", 4, "6.6")
distances = furthest(single)
reason = f"""The paper never averages coefficients, so each column is one resample's. They are
within {distances.max():.1f} standard deviations of our means."""
judge("6.3", "A: Tables 6 and 11, bootstrap coefficients", by_chance(distances.min() < FAR), reason)

# %% [markdown]
# Its Table 7 prints some of the 100 accuracies, and states the mean of them all. Each should be a
# whole number of applicants out of 50, and the mean fixes the average of those not printed.

# %%
accuracies = pd.Series(paper["table_7_accuracies"])
impossible = sum(~np.isclose(accuracies * len(y), np.round(accuracies * len(y))))
the_rest = (100 * paper["table_7_mean"] - accuracies.sum()) / (100 - len(accuracies))

# %% tags=["prose"]
reason = f"""Of the {len(accuracies)} printed, {impossible} are not a whole number out of {len(y)}.
They average {accuracies.mean():.3f}, so for the stated mean of {paper["table_7_mean"]} the other
{100 - len(accuracies)} would have to average {the_rest:.3f}."""
judge("6.3", "A: Table 7, accuracies", by_chance(not impossible and the_rest <= 1), reason)
say(reason)

# %% [markdown]
# ## 6.4 Paper A: the conclusion
#
# Both of the paper's bootstrap errors are below its apparent error, and it concludes that the
# bootstrap reduces the error. If so, a repeat of its run should nearly always come out lower too.
# We cut each long run into repeats of 100 resamples, and count.

# %%
scores = pd.DataFrame({name: run.replicates.on_resample for name, run in long_runs.items()})
repeats = scores.groupby(scores.index // 100).mean().round(10)
lower = (repeats < model.apparent_error).mean()

# %% tags=["prose"]
summary = {"our first repeat": repeats.iloc[0], "mean": repeats.mean(), "SD": repeats.std()}
tables.table(
    pd.DataFrame(summary | {"repeats below the apparent error": lower}),
    f"""Is the bootstrap's estimate below the apparent error of {apparent:.3f}? Its value in
    {len(repeats)} repeats of the paper's run.""",
    dict.fromkeys(summary, 4)
    | {"repeats below the apparent error": lambda share: percent(share, 0)},
    number="6.7",
)
reason = f"""Repeats of the paper's run give less than the apparent error at most
{percent(lower.max(), 0)} of the time. And resampling changes only the estimate, never the rule."""
judge("6.4", "A: Conclusion: the bootstrap reduces the error", exactly(lower.max() >= 0.95), reason)

# %% [markdown]
# Even an estimate that was always lower would not be a lower error. The rule that classifies the
# next applicant is the same, however we estimate its error. And section 5.2 finds that the score on
# the resample tends to be further from the truth than the apparent error, not nearer.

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
ours = pd.DataFrame(0, papers.MISTAKES.index, ["lda", "pca_lda"])
for n, p in ours.index:
    rows, groups = Setting.shifted(n, p, 1).draw(random)
    for method in ours.columns:
        ours.loc[(n, p), method] = round(n * leave_one_out(rows, groups, method=method).error)

# %% tags=["prose"]
side_by_side = {
    "LDA, published": papers.MISTAKES.lda,
    "LDA, ours": ours.lda,
    "PCA+LDA, published": papers.MISTAKES.pca_lda,
    "PCA+LDA, ours": ours.pca_lda,
}
tables.table(
    pd.DataFrame(side_by_side),
    """The mistakes of its Table 1, and those of one run of ours. Another seed gives other counts,
    and figure 4.2 shows their range.""",
    number="6.8",
)
reason = "The paper gives no generator, seed or group sizes, and each cell is one data set."
judge("6.5", "B: Table 1, mistakes in nine cells", Verdict.UNCHECKABLE, reason)

# %% [markdown]
# The most striking published figure is LDA's at $n = p = 30$. Could it be bad luck? We ask that
# of many tables.


# %%
def count_mistakes(setting, X, y, seed):
    return {"mistakes": round(setting.n * leave_one_out(X, y).error)}


n_tables = max(n_datasets // 2, 2)
square = simulate([Setting.shifted(30, 30, 1)], count_mistakes, n_tables, seed, n_jobs=1)

# %% tags=["prose"]
say(f"""The paper reports {papers.MISTAKES.lda[30, 30]} mistakes in 30. Over {n_tables:,} tables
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
errors = papers.true_errors(n_tables, seed)
cells = errors.set_axis(["LDA", "with PCA"], axis=1).groupby(["generator", "n", "p"])

# %% tags=["prose"]
columns = [cells.mean().loc[name].add_prefix(f"{name}: ") for name in papers.GENERATORS]
tables.table(
    100 * pd.concat(columns, axis=1),
    f"""Mean true error of LDA and of PCA+LDA, in per cent, over {n_tables:,} tables from each
    generator. No standard error exceeds {number(100 * cells.sem().max(axis=None), 1)}.""",
    formats=1,
    number="6.9",
)
gap = f"{100 * papers.COMPARABLE_GAP:g} points"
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
# exception, and in table 6.8 the paper's own two counts are equal at $n = 100$, $p = 50$.

# %% tags=["prose"]
rows = []
for statement, verdict, needs, found in papers.conclusions(errors):
    results = []
    for name, (least, most, outcome) in found.iterrows():
        span = " to ".join(dict.fromkeys([number(least, 1), number(most, 1)]))
        results.append(f"*{name.title()}*: {span}, so it {outcome}.")
    rows.append([statement[0].upper() + statement[1:], f"It needs {needs}.", " ".join(results)])

    generators = found.groupby("outcome", sort=False).groups
    clauses = [f"{outcome} under {names(generators[outcome])}" for outcome in generators]
    reason = f"It {'; it '.join(clauses)}."
    if "always" in statement and verdict == Verdict.FAILED:
        reason += " “Always” allows no exception, and the paper's own Table 1 has a tie."
    elif "much" in statement and verdict == Verdict.FAILED:
        reason += f" The gain is at most {number(found['max'].max(), 1)} points."
    judge("6.6", f"B: Conclusion: {statement}", verdict, reason)
tables.prose_table(
    pd.DataFrame(rows, columns=["The paper's conclusion", "Our test", "What we find"]),
    "Each conclusion under each generator. The figures, in points, range over its cells.",
    "6.10",
)

# %% [markdown]
# ## 6.7 The verdicts

# %% tags=["prose"]
verdicts = pd.DataFrame(claims).T
listed = pd.DataFrame(
    {
        "The paper's claim": verdicts.index.str[3:].str.replace("f_C", "$f_C$"),
        "Our verdict": "**" + verdicts.verdict.str.capitalize() + "**",
        "Why": verdicts.reason + " See section " + verdicts.section + ".",
    }
)
for letter, label in [("A", "6.11"), ("B", "6.12")]:
    own = listed[verdicts.index.str.startswith(letter)]
    tables.prose_table(own, f"Paper {letter}'s claims, and our verdicts.", label)
reproduced, failed = (
    sum(verdicts.verdict == each) for each in (Verdict.REPRODUCED, Verdict.FAILED)
)
misprints = sum(verdicts.reason.str.contains(MISPRINT))
unsettled = len(claims) - reproduced - failed
say(f"""Of the {len(claims)} claims, {reproduced} are reproduced and {failed} are not. The other
{unsettled} are within simulation noise or cannot be checked. Of the failures, {misprints} are mere
misprints. We worked from machine transcriptions, so those may be our copy's and not the
authors'.""")

# %% [markdown]
# ## 6.8 Recap

# %% tags=["prose"]
finding(
    f"Of {len(claims)} claims in two published papers, {reproduced} are reproduced.",
    f"""Another {failed} are not, though {misprints} of those are mere misprints, which may come
    from our transcription. The other {unsettled} are within chance, or cannot be checked.""",
    rank=5,
    section="6.7",
)
finding(
    "A result can be checked only as far as its paper allows.",
    """Paper A prints its data and its programs, so every figure could be tested. For a simulation,
    a reader needs the generator, the seed and more than one data set.""",
)
record("replication", verdicts.verdict.map(str).to_dict())

# %% tags=["prose"]
references("hamid-2016", "obiora-2016")
