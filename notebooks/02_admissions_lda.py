# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 2. A discriminant analysis, step by step
#
# Can the groups in a real table be told apart by their measurements? Which measurements do the
# work, and which cases go wrong? Nobody tells us the means and the covariance now, so we estimate
# them, and build a linear discriminant analysis (LDA) from a few lines of arithmetic.

# %% [markdown] tags=["teaching"]
# > **Goals.** Estimate a rule from group means and a pooled covariance. Read scores, coefficients
# > and a confusion table. Test a rule on rows that it has not seen.
# >
# > **Prerequisites.** The classification functions of chapter 1, and sample covariances.

# %%
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.linalg import eigh
from scipy.special import softmax

from analysis import fit, leave_one_out, parameters
from analysis.display import tables
from analysis.display.figures import figure
from analysis.display.output import finding, references, say
from analysis.display.words import (
    agreement,
    count,
    listing,
    name,
    names,
    number,
    percent,
    significant,
)
from analysis.lessons import exercises, table_plots
from analysis.lessons.excerpt import lesson_table

# %% tags=["parameters"]
table = None  # a file name, as in "data/fish.csv"; None is the bundled table
group = "group"  # the column that holds the groups
features = None  # a list of columns; None takes those that suit
reading = {}  # options for a file that needs them, as in {"sheet": "2024"}
about = None  # a paragraph on where the table is from
priors = "proportional"  # or "equal", or a share for each group, as in {"a": 0.3, "b": 0.7}
seed = 0  # sets the numbers in the exercises

# %% tags=["prose"]
_ = parameters.check(priors=priors, seed=seed)

# %% [markdown]
# ## 2.1 The table
#
# Each row is one case. `X` holds its measurements, the *predictors*, and `y` holds its group.

# %%
lesson = lesson_table(table, group, features, **reading)
X, y = lesson.features, lesson.groups
sizes = y.groupby(y).size()
n, K = len(X), len(sizes)

# %% tags=["prose"]
bundled = lesson_table()
admissions = X.equals(bundled.features) and y.equals(bundled.groups)  # we know that table's story
case = "applicant" if admissions else "row"
if about:
    say(name(about))
elif admissions:
    say(f"""Our cases are {n} people who applied to Nnamdi Azikiwe University, in Nigeria,
    through its pre-science programme. We have each one's score in the national entrance examination
    (UTME) and in four subjects, and we know who got in. Could we have told from the scores alone?
    The table was published by Obiora-Ilouno, Nwoke and Uzuke (2016).""")
say(f"""{name(lesson.note)} From *{name(lesson.name)}* we take {X.shape[1]} predictors for
{count(n, case)}. The groups are
{listing(f"*{name(each)}* ({size})" for each, size in sizes.items())}.""")

# %% [markdown]
# Look before fitting. A *scatterplot matrix* plots each predictor against each of the others.

# %% tags=["prose"]
figure(
    table_plots.scatter_matrix(X, y),
    f"Which predictors tell the groups apart? Each {case} is one mark in every panel.",
    alt="A grid of scatter plots, one for each pair of predictors, with a colour for each group.",
    number="2.1",
)
if admissions:
    say("""The groups overlap in UTME, but *subject 3* nearly splits them by itself. Nearly: in
    every panel that shows it, one applicant who was turned away sits among those who got in. Keep
    an eye on that triangle.""")

# %% [markdown]
# ## 2.2 Means and the pooled covariance
#
# LDA treats each group as a normal distribution with its own mean, and one covariance matrix for
# all. It estimates group $k$'s mean by the sample mean $m_k$.

# %%
means = X.groupby(y).mean()

# %% tags=["prose"]
tables.table(means, "The mean of each predictor in each group.", number="2.1")

# %% [markdown]
# For the covariance it *pools* the groups. Each row is measured from its own group's mean, which
# leaves a *residual* $r_i$. With $n$ rows in $K$ groups,
#
# $$
# S = \frac{1}{n-K} \sum_{i=1}^{n} r_i r_i^\top. \tag{2.1}
# $$
#
# The divisor allows for the $K$ means that we have estimated. The diagonal of $S$ holds the
# variances within groups, so we can also ask how many standard deviations (SDs) separate the means.

# %%
residuals = X - X.groupby(y).transform("mean")
pooled = residuals.T @ residuals / (n - K)
deviations = np.sqrt(np.diag(pooled))
gaps = (means.max() - means.min()) / deviations

# %% tags=["prose"]
tables.table(pooled, "The pooled covariance $S$.", lambda s: significant(s, 4), number="2.2")
say(f"""The means are furthest apart in *{name(gaps.idxmax())}*, by {number(gaps.max(), 1)} SDs, and
closest in *{name(gaps.idxmin())}*, by {number(gaps.min(), 1)}. Compare that with figure 2.1.""")

# %% [markdown]
# ## 2.3 The rule
#
# Put these estimates in place of the true values. With $\pi_k$ for the prior probability of group
# $k$, its *classification function* is
#
# $$
# \delta_k(x) = m_k^\top S^{-1} x - \tfrac12 m_k^\top S^{-1} m_k + \log \pi_k. \tag{2.2}
# $$
#
# That is a slope for each predictor, and a constant. We measure both $x$ and $m_k$ from the mean of
# the whole table, which changes no decision and keeps the numbers small.

# %%
prior = lesson.prior(priors)  # by default, sizes / n
centred, offsets = X - X.mean(), means - X.mean()
slopes = pd.DataFrame(np.linalg.solve(pooled, offsets.T), X.columns, means.index)
constants = np.log(prior) - (offsets * slopes.T).sum(axis=1) / 2

# %% [markdown]
# A case goes to the group whose function is largest. Its *posterior* probabilities are proportional
# to $\exp \delta_k(x)$, and `softmax` scales those to add up to one.

# %%
functions = centred @ slopes + constants
predicted = functions.idxmax(axis=1)
posterior = pd.DataFrame(softmax(functions, axis=1), X.index, means.index)

# %% [markdown]
# That is the whole of LDA. The helper `fit` does it in one call, and we can check ours against it.

# %%
model = fit(X, y, priors=prior)

# %% tags=["prose"]
tables.table(
    pd.concat([slopes, constants.to_frame("constant").T]),
    "The classification functions, for predictors measured from their overall means.",
    number="2.3",
)
say(f"""The priors are {listing(map(number, prior))}. For all {count(n, case)}, our posteriors and
the helper's {agreement(posterior, model.posterior(X)[means.index])}.""")

# %% [markdown]
# ## 2.4 One score for each row
#
# Which weighted sum of the predictors shows the groups best? Fisher (1936) chose the weights $w$
# that make the spread between the groups greatest, relative to the spread within them:
#
# $$
# \frac{w^\top M w}{w^\top S w}, \qquad M = \frac{1}{K-1} \sum_k n_k m_k m_k^\top. \tag{2.3}
# $$
#
# Here $n_k$ is the size of group $k$, and $m_k$ is still measured from the overall mean. The best
# $w$ solves $M w = \lambda S w$ with the largest eigenvalue $\lambda$. It is the first *canonical
# function*, LD1, and a row's value on it is that row's *score*. With two groups the rule is just a
# cut-off on this score; with more, LD1 is the best single view of them.

# %%
between = (offsets.T * sizes) @ offsets / (K - 1)
eigenvalues, eigenvectors = eigh(between, pooled)  # smallest first, and scaled so that w'Sw = 1
ld1 = pd.Series(eigenvectors[:, -1], X.columns)
if offsets.iloc[-1] @ ld1 < offsets.iloc[0] @ ld1:  # the sign is free: put the last group higher
    ld1 = -ld1
scores = centred @ ld1

# %% tags=["prose"]
figure(
    table_plots.scores(scores, y),
    f"How far apart are the groups? Each {case}'s score, with a bar at each group's mean.",
    alt="A strip of dots for each group, along one axis of scores.",
    number="2.2",
)
say(f"""On LD1 the means are up to {number(np.ptp(offsets @ ld1), 1)} SDs apart, where the best
single predictor managed {number(gaps.max(), 1)}. In size, our scores and the helper's
{agreement(scores.abs(), model.scores(X).LD1.abs())}.""")

# %% [markdown]
# Which predictors make up the score? A *raw* coefficient depends on its predictor's units. A
# *standardised* one is the raw coefficient times the SD, so it can be compared with the others. It
# still depends on which others are present. The *structure* coefficient is the predictor's
# correlation with the score within groups, and is the steadier guide when predictors overlap.

# %%
standardised = ld1 * deviations
structure = residuals.corrwith(residuals @ ld1)

# %% tags=["prose"]
tables.table(
    pd.DataFrame({"raw": ld1, "standardised": standardised, "structure": structure}),
    "Three ways to read LD1.",
    {"standardised": number, "structure": number},
    number="2.4",
)
say(f"The largest standardised coefficient is that of *{name(standardised.abs().idxmax())}*.")
if len(opposed := X.columns[standardised * structure < 0]):
    say(f"""For {names(opposed)}, the coefficient and the correlation have opposite signs. A
    coefficient says what a predictor adds once the others are known, which need not be what it says
    alone.""")

# %% [markdown]
# ## 2.5 Right and wrong answers
#
# A *confusion table* counts each actual group against the predicted one. The share of rows off its
# diagonal is the *apparent error*: the rule's error on the very rows that it was fitted to.

# %%
confusion = pd.crosstab(y.rename("actual"), predicted.rename("predicted"))
wrong = predicted != y
apparent = wrong.mean()

# %% tags=["prose"]
tables.table(
    confusion.reindex(columns=means.index.rename("predicted"), fill_value=0),
    "The confusion table.",
    number="2.5",
)
say(f"The rule gets {wrong.sum()} of the {n} wrong, an apparent error of {percent(apparent)}.")
if wrong.any():
    worst = np.argmax(posterior.max(axis=1) * wrong)
    say(f"""Its most confident mistake is {case} {name(X.index[worst])}, whose group is
    *{name(y.iloc[worst])}*. The rule gives *{name(predicted.iloc[worst])}* a probability of
    {percent(posterior.iloc[worst].max(), 2)}. A posterior says how sure the model is, and the model
    knows only the predictors.""")
    if admissions:
        say(f"""This is the triangle of figure 2.1, with {X["subject 3"].iloc[worst]:g} in *subject
        3*. The table does not say why the applicant was turned away.""")

# %% [markdown]
# A page has only two dimensions, so to see a boundary we refit the rule to each pair of
# predictors, and draw the pair that makes the fewest mistakes.

# %%
pairs = [X[list(two)] for two in combinations(gaps.sort_values(ascending=False).index, 2)]
pair = min(pairs, key=lambda two: fit(two, y, priors=prior).apparent_error)
flat = fit(pair, y, priors=prior)
flat_wrong = (flat.predict(pair) != y).to_numpy()

# %% tags=["prose"]
figure(
    table_plots.regions(pair, y, lambda points: flat.log_odds(points)[means.index], flat_wrong),
    f"""Can straight lines sort the groups? Each mark is one of {count(n, case)}, and each tint
    shows where a rule fitted to these two measurements chooses that group. It gets
    {flat_wrong.sum() or "none"} wrong.""",
    alt="A scatter plot of the groups, over tinted regions with straight boundaries.",
    number="2.3",
    cover=True,
)

# %% [markdown]
# ## 2.6 A fairer test: leave one out
#
# The apparent error tends to flatter, because every row helped to make the rule that judges it. For
# a fair test, we set one row aside, fit the rule to the others, and classify that row. First we
# gather the steps of sections 2.2 and 2.3 into a function. The priors stay as they are.


# %%
def classify(X_fit, y_fit, x):
    """The group of one case x, by the rule fitted to X_fit and y_fit."""
    offsets = X_fit.groupby(y_fit).mean() - X_fit.mean()
    residuals = X_fit - X_fit.groupby(y_fit).transform("mean")
    slopes = np.linalg.solve(residuals.T @ residuals / (len(X_fit) - K), offsets.T)
    constants = np.log(prior) - (offsets * slopes.T).sum(axis=1) / 2
    return ((x - X_fit.mean()) @ slopes + constants).idxmax()


# %% [markdown]
# Then every row takes its turn. The share that go wrong is the *leave-one-out* error.

# %%
missed = []
for i in range(n):
    others = np.arange(n) != i
    missed.append(classify(X[others], y[others], X.iloc[i]) != y.iloc[i])
left_out_error = np.mean(missed)

# %% [markdown]
# The helper `leave_one_out` does the same far more quickly, and adds an interval. An error rate
# also needs something to beat: the error of always naming the largest group.

# %%
left_out = leave_one_out(X, y, priors=prior)
low, high = left_out.interval
baseline = 1 - sizes.max() / n

# %% tags=["prose"]
say(f"""Our loop gets {len(missed) - sum(missed)} of {len(missed)} right and {sum(missed)} wrong, an
error of {percent(left_out_error)} beside the apparent {percent(apparent)}. Its rate and the
helper's {agreement(left_out_error, left_out.error)}. Always naming the largest group would err
{percent(baseline, 0)} of the time.

Another {count(n, case)} would give another figure. The helper's 95% interval for the rule's error
on new cases runs from {percent(low, 0)} to {percent(high, 0)}. Chapter 3 tries other estimates of
that error, and chapter 5 explains the interval.""")

# %% [markdown]
# ## 2.7 Recap

# %% tags=["prose"]
finding(
    "LDA needs only the group means, a pooled covariance and the priors.",
    "They give each group a linear function, and a case goes to the group with the largest.",
)
finding(
    f"A straight-line rule sorts {len(missed) - sum(missed)} of {count(len(missed), case)} "
    "correctly.",
    f"""Tested on each {case} in turn, without having seen that one, it gets {sum(missed)} wrong
    ({percent(left_out_error)}). With only {n} to judge by, its error on new cases could plausibly
    be from {percent(low, 0)} to {percent(high, 0)}.""",
    rank=1,
    section="2.6",
)

# %% [markdown]
# For a table of your own, the command `lda-report` with the file's name writes a full report. It
# adds the usual significance tests, checks of the assumptions, and a comparison of methods.

# %% [markdown] tags=["teaching"]
# ## 2.8 Exercises

# %% tags=["teaching"]
chooser = np.random.default_rng([seed, 2])
m1, m2 = chooser.integers([3, -15], [16, -2]) / 10
value = round((m1 + m2) / 2 + chooser.choice([-1, 1]) * chooser.uniform(0.3, 0.8), 1)
share = chooser.choice([0.2, 0.25, 0.3, 0.35, 0.65, 0.7, 0.75, 0.8])
exercises.exercise(
    "2.1",
    "by hand",
    f"""One predictor has a pooled variance of 1. Its mean is {number(m1, 1)} in group 1 and
    {number(m2, 1)} in group 2, and the priors are {share:g} and {1 - share:g}. What is the
    posterior probability of group 1 for a case at {number(value, 1)}?""",
)

# %% tags=["solution"]
# Solution
likeness = np.array([m1, m2]) * value - np.array([m1, m2]) ** 2 / 2
d1, d2 = likeness + np.log([share, 1 - share])
chance = softmax([d1, d2])[0]
exercises.solution(
    f"""With $S = 1$, equation (2.2) gives $\\delta_1$ = {number(d1, 4)} and $\\delta_2$ =
    {number(d2, 4)}. The posterior is **{chance:.4f}**.""",
    chance,
    working=f"""
        m = np.array([{m1:g}, {m2:g}])
        d = m * {value:g} - m**2 / 2 + np.log([{share:g}, {1 - share:g}])
        np.exp(d[0]) / np.exp(d).sum()
    """,
    mistakes={
        1 - chance: "That is the posterior of group 2.",
        softmax(likeness)[0]: "That leaves out the priors.",
    },
    hint="Use equation (2.2) with S = 1. The posteriors are proportional to exp of the functions.",
)

# %% tags=["teaching"]
position = chooser.integers(n)
exercises.exercise(
    "2.2",
    "in code",
    f"""The residual $r$ of one row is `residuals.iloc[{position}]`. Using `pooled`, find that row's
    Mahalanobis distance from its own group's mean, $\\sqrt{{r^\\top S^{{-1}} r}}$.""",
)

# %% tags=["solution"]
# Solution
residual = residuals.iloc[position]
how_far = np.sqrt(residual @ np.linalg.solve(pooled, residual))
exercises.solution(
    f"""The distance is **{how_far:.4f}**. With {len(pooled)} predictors, a typical one is about
    {len(pooled) ** 0.5:.1f}, the square root of their number.""",
    how_far,
    working=f"""
        r = residuals.iloc[{position}]
        np.sqrt(r @ np.linalg.solve(pooled, r))
    """,
    mistakes={
        how_far**2: "That is the squared distance.",
        np.linalg.norm(residual): "That is the ordinary distance, which ignores S.",
        np.linalg.norm(residual / deviations): "That allows for the SDs, but not the correlations.",
    },
    hint="This is equation (1.3), with S of equation (2.1). np.linalg.solve applies its inverse.",
)

# %% tags=["teaching"]
column, factor = X.columns[chooser.integers(X.shape[1])], chooser.choice([10, 100, 1000])
exercises.exercise(
    "2.3",
    "interpret",
    f"""A colleague divides *{name(column)}* by {factor:,}, refits, and reports that it has become
    far more important, because its raw coefficient is much larger. What has changed, and what has
    not?""",
)

# %% tags=["solution"]
# Solution
exercises.solution(f"""Only the units. The raw coefficient is {factor:,} times as large, which
undoes the division. The scores, the posteriors, the mistakes and the standardised coefficients are
all the same. Compare predictors by their standardised or structure coefficients.""")

# %% tags=["prose"]
references("fisher-1936", "obiora-2016")
