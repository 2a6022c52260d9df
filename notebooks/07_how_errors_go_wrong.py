# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 7. How an error rate goes wrong
#
# Leave-one-out is an honest test, so can we trust any result that has passed it? Here are three
# short studies, and each one does pass it. All three use pure noise in two equal groups, so every
# rule's true error is 50%. Read each study as its referee, and find the mistake before you open
# the answer.

# %% [markdown] tags=["teaching"]
# > **Goals.** Spot three ways in which a left-out row can still influence its own test. Mend each.
# >
# > **Prerequisites.** Leave-one-out (chapter 2), and the three methods of chapter 4.

# %%
# ruff: noqa: NPY002
from itertools import product

import numpy as np
import pandas as pd
import seaborn as sns

from analysis import fit, leave_one_out, parameters
from analysis.lessons import (
    TITLES,
    agreement,
    exercises,
    figure,
    finding,
    label_grid,
    number,
    percent,
    record,
    references,
    say,
    style,
)

# %% tags=["parameters"]
n_datasets = 100  # section 7.4 repeats each study on a fifth as many tables
seed = 0

# %% tags=["prose"]
_ = parameters.check(n_datasets=n_datasets, seed=seed)

# %% [markdown]
# ## 7.1 Five genes out of a thousand
#
# We measure 1,000 genes in 40 patients, of whom half are ill. That is too many for LDA, so we let
# `select=5` pick five, each time adding the gene that most improves the separation of the groups.
# Then we test LDA on those five.

# %%
random = np.random.default_rng(seed)
genes, ill = random.normal(size=(40, 1000)), np.repeat([0, 1], 20)


def gene_study(genes):
    chosen = fit(genes, ill, select=5).selected
    return leave_one_out(genes[:, chosen], ill).error


# %% tags=["prose"]
say(f"The leave-one-out error is {percent(gene_study(genes))}. Shall we patent a test?")

# %% [markdown]
# > **Find the mistake.** Which lines of the study saw the left-out patient's diagnosis?

# %% [markdown] tags=["answer"]
# ### Show the answer

# %% [markdown] tags=["answer"]
# The choice of genes saw it. Among a thousand columns of noise, some line up with the diagnoses by
# luck, and we chose the ones that line up for *all* 40 patients, the left-out one included.
# Ambroise and McLachlan (2002) found this *selection bias* in published studies of cancer. Choosing
# is part of fitting, so it belongs inside the loop.

# %% tags=["answer"]
missed = []
for i in range(len(ill)):
    others = np.arange(len(ill)) != i
    rule = fit(genes[others], ill[others], priors="equal", select=5)
    missed.append(rule.predict(genes[[i]]).item() != ill[i])

# %% tags=["prose", "answer"]
say(f"""With the genes chosen afresh for each patient, the error is {percent(np.mean(missed))}. The
helper does this when you give it the whole table, as `leave_one_out(genes, ill, select=5)`. Its
figure and ours {agreement(np.mean(missed), leave_one_out(genes, ill, select=5).error)}.""")

# %% [markdown]
# ## 7.2 Sixty calls from twelve birds
#
# Do male and female birds sound different? We record five calls from each of twelve birds, and take
# 15 measurements of every call. Each bird has a voice of its own, which has nothing to do with its
# sex.

# %%
bird = np.repeat(np.arange(12), 5)
sex = bird % 2


def record_calls(random):
    voices = random.normal(size=(12, 15))
    return voices[bird] + 0.3 * random.normal(size=(len(bird), 15))


calls = record_calls(random)
call_error = leave_one_out(calls, sex).error

# %% tags=["prose"]
say(f"The leave-one-out error is {percent(call_error)}, and this time we selected nothing.")

# %% [markdown]
# > **Find the mistake.** When one call is left out, what is still in the fit?

# %% [markdown] tags=["answer"]
# ### Show the answer

# %% [markdown] tags=["answer"]
# Four more calls from the same bird. The rule need not learn anything about sex: it recognises the
# voice, and remembers whose it is. A new bird has no calls in the table, so a fair test must leave
# out a whole bird at a time. Rows that belong together like this are a *cluster*. So are a
# patient's visits, a leaf's scans, and a row that was pasted twice.

# %% tags=["answer"]
missed = []
for each in np.unique(bird):
    own = bird == each
    rule = fit(calls[~own], sex[~own], priors="equal")
    missed.extend(rule.predict(calls[own]) != sex[own])

# %% tags=["prose", "answer"]
say(f"""Leaving out whole birds, the error is {percent(np.mean(missed))}. It is a rough figure,
because we really have twelve cases and not sixty. The helper's call is
`leave_one_out(calls, sex, clusters=bird)`, and the two
{agreement(np.mean(missed), leave_one_out(calls, sex, clusters=bird).error)}.""")

# %% [markdown]
# ## 7.3 The best of sixty analyses
#
# Can any instrument tell two kinds of wine apart? We have 16 independent bottles, and five
# instruments that each take four measurements. We are thorough. We prepare each instrument's
# measurements in four ways, try three methods on each, test every one by leave-one-out, and report
# the best.

# %%
instruments = {f"instrument {k + 1}": slice(4 * k, 4 * k + 4) for k in range(5)}
preparations = {
    "as measured": lambda X: X,
    "squared": np.square,
    "high or low": np.sign,
    "ratios to the first": lambda X: X[:, 1:] / X[:, :1],
}
methods = ["lda", "pca_lda", "shrinkage_lda"]


def prepare(X, instrument, preparation):
    return preparations[preparation](X[:, instruments[instrument]])


# %%
def try_everything(wines):
    """Return the leave-one-out error of every analysis."""
    errors = {}
    for instrument, preparation, method in product(instruments, preparations, methods):
        X = prepare(wines, instrument, preparation)
        errors[instrument, preparation, method] = leave_one_out(X, kind, method).error
    return pd.Series(errors, name="error").rename_axis(["instrument", "preparation", "method"])


wines, kind = random.normal(size=(16, 20)), np.repeat([0, 1], 8)
errors = try_everything(wines)
winner = errors.idxmin()

# %% tags=["prose"]
say(f"""The winner is {TITLES[winner[2]]} on {winner[0]}, with the preparation *{winner[1]}*. Its
leave-one-out error is {percent(errors[winner], 0)}, where guessing would err 50%.""")

# %% [markdown]
# > **Find the mistake.** Each of the sixty estimates is honest. Is the smallest of them?

# %% [markdown] tags=["answer"]
# ### Show the answer

# %% [markdown] tags=["answer"]
# No. Look at all of them, as the readers of our report cannot.

# %% tags=["answer"]
np.random.seed(seed)  # seaborn jitters its strips with NumPy's global generator
strips = {"jitter": 0.3, "alpha": 0.75}
grid = sns.catplot(errors.reset_index(), x="error", y="preparation", height=3, **strips)
grid.refline(x=errors[winner], color=style.colour(1), label="the winner")
grid.refline(x=0.5, color=style.INK, linestyle=":", label="true error").set(xlim=(-0.02, 1.02))
label_grid(grid, "leave-one-out error", "", percent="x")
figure(
    grid,
    "Is the winner special? Each dot is one analysis of the same bottles.",
    alt="A strip of estimates for each preparation, with lines at the least and at one half.",
    number="7.1",
)

# %% [markdown] tags=["answer"]
# With 16 bottles each estimate is very rough, and we picked the one that was luckiest. The left-out
# bottles chose the winner, so they cannot also be its judges. The simplest mend is a *test set*:
# bottles that were locked away until the choice was made, and are used once.


# %% tags=["answer"]
def error_on_test_set(wines, instrument, preparation, method):
    rule = fit(prepare(wines, instrument, preparation), kind, method)
    locked_away, their_kind = random.normal(size=(100, 20)), np.repeat([0, 1], 50)
    return np.mean(rule.predict(prepare(locked_away, instrument, preparation)) != their_kind)


test_error = error_on_test_set(wines, *winner)

# %% tags=["prose", "answer"]
say(f"""The {len(errors)} estimates run from {percent(errors.min(), 0)} to
{percent(errors.max(), 0)}. Had we stopped at the first analysis, we would have reported
{percent(errors.iloc[0], 0)}. On 100 more bottles the winner errs {percent(test_error, 0)} of the
time. If you cannot spare any rows, repeat the whole contest inside each left-out fit, as we did
with the genes. The helper does that for its own methods with `method="best"`.""")

# %% [markdown]
# ## 7.4 Was it just luck?
#
# One table proves nothing, whichever way it goes. So we repeat all three studies on fresh noise,
# and keep the flattering estimate and the mended one from each. For speed, the helper does the
# first two mends in place of our loops.

# %%
records = []
for _ in range(max(n_datasets // 5, 2)):
    X = random.normal(size=genes.shape)
    mended = leave_one_out(X, ill, select=5).error
    records.append(["genes: choosing predictors first", gene_study(X), mended])

    X = record_calls(random)
    mended = leave_one_out(X, sex, clusters=bird).error
    records.append(["birds: the same birds in the fit", leave_one_out(X, sex).error, mended])

    X = random.normal(size=wines.shape)
    tried = try_everything(X)
    mended = error_on_test_set(X, *tried.idxmin())
    records.append(["wines: the best of many", tried.min(), mended])
trials = pd.DataFrame(records, columns=["study", "flattering", "mended"])
means = trials.groupby("study", sort=False).mean()

# %%
np.random.seed(seed)
tidy = trials.groupby("study").head(200).melt("study", var_name="estimate", value_name="error")
looks = {"hue": "estimate", "palette": ["C1", "C0"], "jitter": 0.3, "alpha": 0.7, "legend": False}
grid = sns.catplot(tidy, x="error", y="estimate", row="study", height=1.45, aspect=4, **looks)
for study, axes in grid.set_titles("{row_name}").axes_dict.items():
    axes.plot(means.loc[study], [0, 1], "|", color=style.INK, markersize=22, markeredgewidth=1.5)
grid.refline(x=0.5, color=style.INK, linestyle=":", label="true error").set(xlim=(-0.02, 1.02))
label_grid(grid, "estimated error", "", percent="x")
figure(
    grid,
    "How much does each mistake flatter? Each dot is a table of noise, and each bar is a mean.",
    alt="For each study, a strip of flattering estimates above a strip of mended ones.",
    number="7.2",
)

# %% tags=["prose"]
by_genes, by_birds, by_wines = (percent(rate, 0) for rate in means.flattering)
mended_range = f"{percent(means.mended.min(), 0)} to {percent(means.mended.max(), 0)}"
say(f"""The truth is 50% throughout. Over {len(trials) // 3:,} tables each, the flattering estimates
average {by_genes} for the genes, {by_birds} for the birds and {by_wines} for the wines. The mended
ones average from {mended_range}. The fewer cases an honest estimate is tested on, the more widely
it scatters.""")

# %% [markdown]
# ## 7.5 Recap
#
# The three mistakes are one mistake. Of any error rate, ask whether the test rows, or others from
# the same subjects, took part in *any* step that led to the rule.

# %% tags=["prose"]
finding(
    "Three easy mistakes make pure noise look like a discovery.",
    f"""Where the true error is 50%, choosing the variables before the test reports {by_genes},
    testing on the same subjects as were fitted {by_birds}, and quoting the best of many analyses
    {by_wines}.""",
    rank=3,
    section="7.4",
)
recorded = means.assign(
    mistake=["choosing predictors first", "relatives in the fit", "the best of many"]
)
record("how_errors_go_wrong", recorded[["mistake", "flattering", "mended"]].to_dict("records"))

# %% [markdown] tags=["teaching"]
# ## 7.6 Exercises

# %% tags=["teaching"]
chooser = np.random.default_rng([seed, 7])
cases, rivals = chooser.integers([8, 10], [11, 41])
exercises.exercise(
    "7.1",
    "by hand",
    f"""Each of {rivals} useless methods classifies {cases} test cases by tossing its own coin. What
    is the chance that at least one of them makes no more than one mistake?""",
)

# %% tags=["solution"]
# Solution
lucky = (1 + cases) / 2**cases
any_lucky = 1 - (1 - lucky) ** rivals
exercises.solution(
    f"""One method has {2**cases:,} equally likely outcomes, of which {1 + cases} have no more than
    one mistake: a chance of {lucky:.4f}. The chance that not all {rivals} fail to do so is
    **{number(any_lucky, 4)}**.""",
    any_lucky,
    working=f"""
        lucky = (1 + {cases}) / 2**{cases}
        1 - (1 - lucky) ** {rivals}
    """,
    mistakes={
        lucky: "That is the chance for one method alone.",
        rivals * lucky: "Adding the chances counts twice the times that two methods are lucky.",
        1 - any_lucky: "That is the chance that none of them does.",
        1 - (1 - cases / 2**cases) ** rivals: "No mistake at all counts too.",
    },
    hint="As in section 7.3, the best of many is lucky. First find the chance that none is.",
)

# %% tags=["teaching"]
start = chooser.integers(0, 980)
block = f"genes[:, {start}:{start + 20}]"
exercises.exercise(
    "7.2",
    "in code",
    f"""Take the twenty genes `{block}`, and paste the table under itself with `np.vstack`, so that
    each patient appears twice. Do the same for `ill` with `np.tile`. By how much does LDA's
    leave-one-out error fall?""",
)

# %% tags=["solution"]
# Solution
few = genes[:, start : start + 20]
once = leave_one_out(few, ill).error
twice = leave_one_out(np.vstack([few, few]), np.tile(ill, 2)).error
exercises.solution(
    f"""It goes from {once:.4f} to {twice:.4f}, a fall of **{number(once - twice, 4)}**. The copy
    holds no new information, but it leaves each patient's twin in the fit.""",
    once - twice,
    working=f"""
        few = {block}
        twice = leave_one_out(np.vstack([few, few]), np.tile(ill, 2))
        leave_one_out(few, ill).error - twice.error
    """,
    mistakes={
        twice: "That is the error after pasting. Subtract it from the error before.",
        twice - once: "Subtract the other way round.",
    },
    hint="Call leave_one_out as in section 7.2, once on the 40 rows and once on the 80.",
)

# %% tags=["teaching"]
people, scans, peaks = chooser.integers([14, 3, 8], [25, 7, 16])
exercises.exercise(
    "7.3",
    "interpret",
    f"""A paper reports: "We took {scans} spectra from each of {people} patients, kept the {peaks}
    wavelengths that differed most between the groups, and compared six classifiers. The best had a
    leave-one-out accuracy of 97%." What would you ask the authors to do?""",
)

# %% tags=["solution"]
# Solution
exercises.solution(f"""All three mistakes are here. They should leave out one patient at a time,
with all {scans} spectra, and both choose the wavelengths and pick the classifier from the remaining
patients alone. The interval should reflect {people} patients, not {people * scans} spectra. Until
then the 97% is no evidence, since noise could give it.""")

# %% tags=["prose"]
references("ambroise-2002")
