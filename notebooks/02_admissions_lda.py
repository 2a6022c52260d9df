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
# > and a confusion table. Test a rule on rows that it has not seen. Check the work by regression.
# >
# > **Prerequisites.** The classification functions of chapter 1, and sample covariances.

# %%
from itertools import combinations

import numpy as np
import pandas as pd
import seaborn as sns
import statsmodels.api as sm
from scipy.linalg import eigh
from scipy.special import softmax

from analysis import fit, leave_one_out, parameters
from analysis.lessons import (
    agreement,
    count,
    exercises,
    figure,
    finding,
    lesson_table,
    listing,
    name,
    names,
    number,
    p_is,
    percent,
    plots,
    references,
    say,
    significant,
    style,
    tables,
)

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
n, p, K = len(X), X.shape[1], len(sizes)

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
# Seaborn draws one from a *tidy* table, which has a row for each case and a column for each
# variable, the group among them.

# %%
shown = plots.tidy(X, y)
dots = {"s": 15, "linewidth": 0, "alpha": 0.8}
looks = {"markers": style.markers(K), "plot_kws": dots, "diag_kws": {"cut": 2}}
grid = sns.pairplot(shown, hue="group", corner=True, height=6 / p, **looks)
figure(
    plots.compact(grid),
    """Which predictors tell the groups apart? Each case is one mark in every
    scatter plot. The curves show each predictor's spread within each group.""",
    alt="A scatter plot for each pair of predictors, coloured by group.",
    number="2.1",
)

# %% tags=["prose"]
if admissions:
    say("""The groups overlap in UTME, but *subject 3* nearly splits them by itself. Nearly: in
    every plot that shows it, one applicant who was turned away sits among those who got in. Keep
    an eye on that triangle.""")

# %% [markdown]
# ## 2.2 Means and the pooled covariance
#
# LDA treats each group as a normal distribution with its own mean, and one covariance matrix for
# all. It estimates group $k$'s mean by the sample mean $m_k$. We write each step as a function, and
# only once, because we shall fit the rule again and again. If you change a step and run the later
# cells, they will follow.


# %%
def group_means(X, y):
    return X.groupby(y).mean()


means = group_means(X, y)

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
def pooled_covariance(X, y):
    residuals = X - group_means(X, y).loc[y].to_numpy()
    return residuals.T @ residuals / (len(X) - K)


pooled = pooled_covariance(X, y)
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


def fit_rule(X, y):
    """Return the slopes (p by K) and the constants of equation (2.2)."""
    offsets = group_means(X, y) - X.mean()
    slopes = np.linalg.solve(pooled_covariance(X, y), offsets.T)
    constants = np.log(prior) - (offsets * slopes.T).sum(axis=1) / 2
    return pd.DataFrame(slopes, X.columns, offsets.index), constants


# %% [markdown]
# A case goes to the group whose function is largest. Its *posterior* probabilities are proportional
# to $\exp \delta_k(x)$, and `softmax` scales those to add up to one. To move the cut-off between
# the groups, change the constants above, or the line that sets `predicted`.


# %%
def classify(X, y, new):
    """Fit the rule to X and y. Return each new row's group and posteriors."""
    slopes, constants = fit_rule(X, y)
    functions = (new - X.mean()) @ slopes + constants
    posterior = pd.DataFrame(softmax(functions, axis=1), new.index, means.index)
    predicted = functions.idxmax(axis=1)
    return pd.Series(predicted, new.index), posterior


# %% [markdown]
# That is the whole of LDA. The helper `fit` does it in one call, and we can check ours against it.

# %%
slopes, constants = fit_rule(X, y)
predicted, posterior = classify(X, y, X)
model = fit(X, y, priors=prior)

# %% tags=["prose"]
tables.table(
    pd.concat([slopes, constants.to_frame("constant").T]),
    "The classification functions, for predictors measured from their overall means.",
    number="2.3",
)
say(f"""The priors are {listing(map(number, model.priors[means.index]))}. Our posteriors and the
helper's {agreement(posterior, model.posterior(X)[means.index])}, and we choose the same group for
{(predicted == model.predict(X)).sum()} of the {count(n, case)}.""")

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
centred, offsets = X - X.mean(), means - X.mean()
between = (offsets.T * sizes) @ offsets / (K - 1)
eigenvalues, eigenvectors = eigh(between, pooled)  # smallest first; w'Sw = 1
ld1 = pd.Series(eigenvectors[:, -1], X.columns)
if offsets.iloc[-1] @ ld1 < offsets.iloc[0] @ ld1:
    ld1 = -ld1  # the sign is free, so we put the last group higher
scores = centred @ ld1

# %% [markdown]
# A *swarm plot* gives each group a strip, and moves the dots aside so that they can be counted.

# %%
strips = {"data": shown.assign(score=scores), "x": "score", "y": "group"}
axes = style.canvas(height=0.7 + 0.8 * K)
sns.swarmplot(**strips, hue="group", size=4.5, warn_thresh=1, ax=axes)
bars = {"color": "black", "linestyle": "", "marker": "|", "ms": 28, "mew": 1}
sns.pointplot(**strips, errorbar=None, ax=axes, **bars)
axes.set(xlabel="score on LD1", ylabel="")
figure(
    axes,
    "How far apart are the groups? Each case's score, and a bar at each mean.",
    alt="A strip of dots for each group, along one axis of scores.",
    number="2.2",
)

# %% tags=["prose"]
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
residuals = X - means.loc[y].to_numpy()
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
    confidence = np.array([posterior.iloc[i][each] for i, each in enumerate(predicted)])
    worst = np.argmax(np.where(wrong, confidence, -1))
    say(f"""Its most confident mistake is {case} {name(X.index[worst])}, whose group is
    *{name(y.iloc[worst])}*. The rule chooses *{name(predicted.iloc[worst])}*, and gives that a
    probability of {percent(confidence[worst], 2)}. A posterior says how sure the model is, and the
    model knows only the predictors.""")
    if admissions and X.index[worst] == X["subject 3"][y == "not admitted"].idxmax():
        say(f"""This is the triangle of figure 2.1, with {X["subject 3"].iloc[worst]:g} in *subject
        3*. The table does not say why the applicant was turned away.""")

# %% [markdown]
# A page has only two dimensions, so to see a boundary we need a pair of predictors. The helper
# finds the pair on which LDA makes the fewest mistakes, and then we fit our own rule to that pair.

# %%
ranked = gaps.sort_values(ascending=False).index
pairs = [X[list(two)] for two in combinations(ranked, 2)]
pair = min(pairs, key=lambda two: fit(two, y, priors=prior).apparent_error)
flat_wrong = classify(pair, y, pair)[0] != y

# %% tags=["prose"]
figure(
    plots.regions(pair, y, lambda new: classify(pair, y, new)[0]),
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
# a fair test, we set one row aside, fit the rule to the others, and classify that row. The priors
# stay as they are. Every row takes its turn, and the share that go wrong is the *leave-one-out*
# error.

# %%
missed = []
for i in range(n):
    others = np.arange(n) != i
    chosen, _ = classify(X[others], y[others], X.iloc[[i]])
    missed.append(chosen.item() != y.iloc[i])
left_out_error = np.mean(missed)

# %% [markdown]
# The helper `leave_one_out` does this far more quickly, and adds an interval. It fits its own LDA,
# so it will not follow a change to our functions. An error rate also needs something to beat: the
# error of always naming the largest group.

# %%
left_out = leave_one_out(X, y, priors=prior)
low, high = left_out.interval
baseline = 1 - sizes.max() / n

# %% tags=["prose"]
same_mistakes = np.array_equal(missed, left_out.wrong)
if same_mistakes:
    check = "The helper makes exactly the same mistakes."
else:
    check = f"""The helper's mistakes are not the same as ours: its error is
    {percent(left_out.error)}, and the interval below is for its rule alone."""
say(f"""Our loop gets {len(missed) - sum(missed)} of {len(missed)} right and {sum(missed)} wrong, an
error of {percent(left_out_error)} beside the apparent {percent(apparent)}. {check} Always naming
the largest group would err {percent(baseline, 0)} of the time.

Another {count(n, case)} would give another figure. The helper's 95% interval for its rule's error
on new cases runs from {percent(low, 0)} to {percent(high, 0)}. Chapter 3 tries other estimates of
that error, and chapter 5 explains the interval.""")

# %% [markdown]
# ## 2.7 The same weights by regression
#
# Fisher (1936) noticed a second way to his weights. Give each group a number, and regress that
# number on the predictors by ordinary least squares: the slopes are a multiple of LD1. With two
# groups any two numbers will do. With more, they must be spaced as the groups' mean scores are. So
# we stretch the mean scores to run from 0 to 1, and let statsmodels do the regression. The
# predictors are in SDs, so the slopes should match the standardised coefficients.

# %%
mean_scores = scores.groupby(y).transform("mean")
code = (mean_scores - mean_scores.min()) / np.ptp(mean_scores)
Z = centred / deviations
regression = sm.OLS(code, sm.add_constant(Z)).fit()
ols_slopes = regression.params.iloc[1:]  # the first is the constant

# %% tags=["prose"]
multiple = np.linalg.norm(ols_slopes) / np.linalg.norm(standardised)
tables.table(
    pd.DataFrame(
        {"slope": ols_slopes, "LD1, standardised": standardised, "ratio": ols_slopes / standardised}
    ),
    "Does regression find LD1? If so, every predictor has the same ratio.",
    number="2.6",
)
say(f"""The groups are coded as
{listing(f"{each:.2g} for *{name(label)}*" for label, each in code.groupby(y).first().items())}.
Once the slopes are divided by {significant(multiple, 4)}, they and the standardised coefficients
{agreement(ols_slopes / multiple, standardised)}. The regression explains
{percent(regression.rsquared)} of the variance of the code.""")

# %% [markdown]
# ## 2.8 Two tests
#
# Could the means differ this much by chance? *Wilks' lambda* is the share of the spread that lies
# within the groups: 1 if their means are equal, and near 0 if they are far apart. It comes from the
# eigenvalues of section 2.4:
#
# $$
# \Lambda = \prod_j \left(1 + \frac{K-1}{n-K} \, \lambda_j\right)^{-1}. \tag{2.4}
# $$
#
# A *multivariate analysis of variance* (MANOVA) turns it into an $F$ test. That is the regression
# turned round: the predictors are regressed on the group, and we test that its slopes are zero.

# %%
wilks = 1 / np.prod(1 + eigenvalues * (K - 1) / (n - K))
design = sm.add_constant(pd.get_dummies(y, drop_first=True).to_numpy(float))
group_terms = np.eye(K)[1:]  # picks out all the terms but the constant
manova = sm.MANOVA(Z, design).mv_test([("group", group_terms)])
test = manova["group"]["stat"].loc["Wilks' lambda"]

# %% tags=["prose"]
if test["Pr > F"] < 0.05:
    verdict = "Chance is a poor explanation, though that alone does not make a rule accurate."
else:
    verdict = "Groups with equal means could well differ this much."
say(f"""Equation (2.4) gives $\\Lambda$ = {significant(wilks)}. Our value and the MANOVA's
{agreement(wilks, test["Value"])}. The test has $F$ = {number(test["F Value"], 3)} on
{test["Num DF"]:.4g} and {test["Den DF"]:.4g} degrees of freedom, and {p_is(test["Pr > F"])}.
{verdict}""")
if K == 2:
    say(f"""With two groups, the regression of section 2.7 is the same test: its $F$ is
    {number(regression.fvalue, 3)}.""")
else:
    say("""With more than two groups, the $F$ of section 2.7's regression is no test, because the
    codes were chosen to fit.""")

# %% [markdown]
# LDA and this test both assume that the groups share one covariance matrix. *Box's M* tests that,
# by comparing each group's own matrix with the pooled one (Box, 1949). Each must have an inverse.

# %%
covariances = [rows.cov() for _, rows in Z.groupby(y)]
invertible = all(np.linalg.eigvalsh(each).min() > 1e-9 for each in covariances)
box = sm.stats.test_cov_oneway(covariances, sizes) if invertible else None

# %% tags=["prose"]
if box is None:
    say("""Here one of them has none, so there is no test. Some group has too few rows, or does not
    vary in every direction.""")
else:
    if box.pvalue_chi2 < 0.05:
        verdict = """So either the covariances differ or the groups are not normal, since a few
        outlying rows can also make $M$ large. The rule can still classify well, and its
        leave-one-out error rests on neither assumption."""
    else:
        verdict = "So there is no clear sign that they differ, though small groups could hide one."
    say(f"""Box's $M$ is {number(box.statistic_base, 1)}, which gives $\\chi^2$ =
    {number(box.statistic_chi2, 1)} on {box.df_chi2:.0f} degrees of freedom, and
    {p_is(box.pvalue_chi2)}. {verdict}""")

# %% [markdown]
# ## 2.9 Recap

# %% tags=["prose"]
finding(
    "LDA needs only the group means, a pooled covariance and the priors.",
    "They give each group a linear function, and a case goes to the group with the largest.",
)
mistakes = f"it gets {sum(missed)} wrong ({percent(left_out_error)})"
if same_mistakes:
    evidence = f"""Tested on each {case} in turn, without having seen that one, {mistakes}. With
    only {n} to judge by, its error on new cases could plausibly be from {percent(low, 0)} to
    {percent(high, 0)}."""
else:
    evidence = f"""In the loop of section 2.6, {mistakes}. The helper's LDA has a leave-one-out
    error of {percent(left_out.error)}."""
finding(
    f"A straight-line rule sorts {len(missed) - sum(missed)} of {count(len(missed), case)} "
    "correctly.",
    evidence,
    rank=1,
    section="2.6",
)

# %% [markdown]
# For a table of your own, the command `lda-report` with the file's name writes a full report. It
# adds the other usual tests, checks of the assumptions, and a comparison of methods.

# %% [markdown] tags=["teaching"]
# ## 2.10 Exercises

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
without_priors = np.array([m1, m2]) * value - np.array([m1, m2]) ** 2 / 2
d1, d2 = without_priors + np.log([share, 1 - share])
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
        softmax(without_priors)[0]: "That leaves out the priors.",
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
references("box-1949", "fisher-1936", "obiora-2016")
