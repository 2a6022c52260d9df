# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 1. Bayes' rule, and why the boundary is straight
#
# A case arrives with some measurements and no label. Which group should we say it belongs to, and
# how often will even the best answer be wrong? In this chapter we know everything about the
# groups, so the question has an exact answer. The later chapters have to estimate it.

# %% [markdown] tags=["teaching"]
# > **Goals.** Turn priors and densities into posterior probabilities. Show that normal groups with
# > one covariance matrix give a linear rule. Compute the least error that any rule can have.
# >
# > **Prerequisites.** Conditional probability, the normal distribution and matrix products.

# %%
import numpy as np
import pandas as pd
import seaborn as sns
from scipy.stats import multivariate_normal, norm

from analysis import parameters
from analysis.lessons import (
    agreement,
    exercises,
    figure,
    finding,
    number,
    percent,
    plots,
    record,
    references,
    say,
    slider,
    style,
    tables,
)

# %% tags=["parameters"]
bayes_prior = 0.7  # the prior probability of group 1
bayes_distance = 2.0  # between the two means, in standard deviations
bayes_correlation = 0.5  # of the two measurements, within a group
seed = 0

# %% tags=["prose"]
_ = parameters.check(
    bayes_prior=bayes_prior,
    bayes_distance=bayes_distance,
    bayes_correlation=bayes_correlation,
    seed=seed,
)

# %% [markdown]
# ## 1.1 Priors, densities and posteriors
#
# Two things bear on a case's group. One is how common each group is: the *prior* probability
# $\pi_k$ of group $k$. The other is how typical the case's measurements $x$ are of that group: the
# *density* $f_k(x)$. Bayes' rule multiplies them, and rescales so that the results add up to one:
#
# $$
# \Pr(k \mid x) = \frac{\pi_k f_k(x)}{\sum_j \pi_j f_j(x)}. \tag{1.1}
# $$
#
# This is the *posterior* probability. Choosing the group with the largest posterior makes the
# fewest mistakes, because at each $x$ it takes the answer most likely to be right. Start with one
# measurement, normal in both groups with a standard deviation of 1.

# %%
shares = np.array([bayes_prior, 1 - bayes_prior])
delta = bayes_distance
values = pd.Index(np.linspace(-3.5, delta + 3.5, 601), name="measurement x")
heights = np.array([norm.pdf(values, loc=0), norm.pdf(values, loc=delta)]).T
weighted = pd.DataFrame(shares * heights, values, ["group 1", "group 2"])
posterior = weighted.div(weighted.sum(axis=1), axis=0)

# %% [markdown]
# Both tables have a column for each group, and seaborn's `lineplot` draws a line for each column.
# We add a vertical line where the choice changes, and `figure` gives the result its caption.

# %%
top, bottom = style.canvas(height=3.9, panels=2)
sns.lineplot(weighted, ax=top).set(ylabel="prior × density", ylim=(0, None))
sns.lineplot(posterior, ax=bottom, legend=False).set(ylabel="posterior")
bottom.set_yticks([0, 0.5, 1])
top.fill_between(values, weighted.min(axis=1), color="grey", alpha=0.35, lw=0)
crossings = values[1:][np.diff(posterior["group 1"] > 0.5)]
for crossing in crossings:
    top.axvline(crossing, color="black", linewidth=1)
    bottom.axvline(crossing, color="black", linewidth=1)
figure(
    top,
    """Where should the line go? Where the weighted densities cross (top), and so
    each posterior is one half (bottom). The shaded area is the chance of a
    mistake.""",
    alt="Two overlapping bell curves above two S-shaped curves.",
    number="1.1",
)

# %% tags=["prose"]
midway = posterior.iloc[len(values) // 2]
moral = ""
if np.allclose(midway, shares):
    moral = """Those are the priors again: such a case is equally typical of both groups, so its
    measurement tells us nothing."""
say(f"""Here the priors are {number(shares[0])} and {number(shares[1])}. Equation (1.1) gives a case
at $x$ = {number(midway.name)} posteriors of {number(midway.iloc[0])} and {number(midway.iloc[1])}.
{moral}""")
if crossings.empty:
    say("The curves do not cross within the figure, so the same group is chosen throughout it.")

# %% [markdown]
# ## 1.2 Several measurements
#
# With $p$ measurements, $x$ is a vector. A normal group with mean $\mu_k$ and covariance matrix
# $\Sigma_k$ has the density
#
# $$
# f_k(x) = \frac{\exp(-d_k^2/2)}{\sqrt{(2\pi)^p \det \Sigma_k}}, \tag{1.2}
# $$
#
# where $\pi$ without a subscript is the usual 3.14159…, and
#
# $$
# d_k^2 = (x-\mu_k)^\top \Sigma_k^{-1} (x-\mu_k). \tag{1.3}
# $$
#
# The number $d_k$ is the *Mahalanobis distance* from $x$ to the group's mean. It counts standard
# deviations, and allows for correlation: a step along the grain of the data counts for less than a
# step across it. We set up two groups in a plane. In this distance, their means are as far apart
# as those of section 1.1.

# %%
covariance = np.array([[1, bayes_correlation], [bayes_correlation, 1]])
inverse = np.linalg.inv(covariance)
means = np.array([[0, 0], [delta / np.sqrt(inverse[0, 0]), 0]])
groups = [multivariate_normal(mean, covariance) for mean in means]

# %% [markdown]
# Now we work out equations (1.3) and (1.2) at some random points.

# %%
random = np.random.default_rng(seed)
x = random.normal(size=(1000, 2))
squared = np.array([((x - mean) @ inverse * (x - mean)).sum(axis=1) for mean in means])
densities = np.exp(-squared / 2) / np.sqrt((2 * np.pi) ** 2 * np.linalg.det(covariance))

# %% tags=["prose"]
say(f"""At {len(x):,} points, equation (1.2) and SciPy's normal density
{agreement(densities, [each.pdf(x) for each in groups])}.""")

# %% [markdown]
# ## 1.3 The quadratic term cancels
#
# To compare two groups we need only the ratio of their posteriors, in which the denominator of
# equation (1.1) cancels. Its natural logarithm is the *log odds* of group 1:
#
# $$
# L(x) = \log\frac{\pi_1}{\pi_2} - \frac12 \log\frac{\det\Sigma_1}{\det\Sigma_2}
# - \frac{d_1^2 - d_2^2}{2}. \tag{1.4}
# $$
#
# We choose group 1 when $L(x) > 0$. Now make the one assumption that gives linear discriminant
# analysis (LDA) its name: the groups have the same covariance, $\Sigma_1 = \Sigma_2 = \Sigma$. The
# determinants cancel. Then multiply out each squared distance:
#
# $$
# d_k^2 = x^\top \Sigma^{-1} x - 2 \mu_k^\top \Sigma^{-1} x + \mu_k^\top \Sigma^{-1} \mu_k.
# \tag{1.5}
# $$
#
# The first term is the only one that is quadratic in $x$, and it does not depend on $k$. It
# cancels too, and what is left should be linear. To check, we fit a full quadratic to the log odds.

# %%
log_odds = np.log(shares[0] * densities[0]) - np.log(shares[1] * densities[1])
terms = np.column_stack([np.ones(len(x)), x, x**2, x.prod(axis=1)])
fitted = np.linalg.lstsq(terms, log_odds)[0]

# %% tags=["prose"]
tables.table(
    pd.DataFrame([fitted], ["coefficient"], ["1", "x₁", "x₂", "x₁²", "x₂²", "x₁x₂"]),
    """Is the log odds really linear? If so, a full quadratic that is fitted to its values at the
    random points will have no use for the last three terms.""",
    formats=4,
    number="1.1",
)
say(f"Those three coefficients and zero {agreement(fitted[3:], 0)}.")

# %% [markdown]
# ## 1.4 Classification functions
#
# Dropping everything that the groups share leaves one linear function for each, its
# *classification function*:
#
# $$
# \delta_k(x) = \mu_k^\top \Sigma^{-1} x - \tfrac12 \mu_k^\top \Sigma^{-1} \mu_k + \log \pi_k.
# \tag{1.6}
# $$
#
# For any number of groups, a case goes to the one with the largest $\delta_k(x)$, and the
# posteriors are proportional to $\exp \delta_k(x)$. For two groups, $\delta_1 > \delta_2$ can be
# rearranged as
#
# $$
# w^\top \left(x - \frac{\mu_1 + \mu_2}{2}\right) > \log\frac{\pi_2}{\pi_1}, \tag{1.7}
# $$
#
# with $w = \Sigma^{-1}(\mu_1 - \mu_2)$. This is equation 5 of
# Hamid, Zainon and Tan (2016). It says: measure the case from the midpoint of the means, weigh its
# measurements by $w$, and compare the total with a cut-off. The weights are the ones that Fisher
# (1936) found without assuming normality. We write this rule once, and use it for the rest of the
# chapter.


# %%
def linear_rule(covariance, shares):
    """Return a function of x that is positive where group 1 is chosen."""
    w = np.linalg.solve(covariance, means[0] - means[1])
    cut_off = np.log(shares[1] / shares[0])
    return lambda x: (x - means.mean(axis=0)) @ w - cut_off


# %% [markdown]
# That function should be the log odds, and so should the difference $\delta_1 - \delta_2$.

# %%
rule = linear_rule(covariance, shares)
constants = np.log(shares) - (means @ inverse * means).sum(axis=1) / 2
functions = x @ inverse @ means.T + constants

# %% tags=["prose"]
say(f"""The log odds from the densities, from equation (1.6) and from our rule
{agreement([functions[:, 0] - functions[:, 1], rule(x)], [log_odds] * 2)}.""")

# %% [markdown]
# Suppose that group 1 became more common. Would the boundary move, turn, or both? Decide before you
# move the slider.

# %% tags=["prose"]
choices = sorted({0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, bayes_prior})
reach = 2.4 + delta / 5
rule_is_best = np.allclose(rule(x), log_odds)


def with_prior(prior):
    """Draw the Bayes boundary, and the rule's line too if that is a different one."""
    both = np.array([prior, 1 - prior])
    own_rule = None if rule_is_best else linear_rule(covariance, both)
    return plots.plane(groups, both, reach, own_rule)


slider(
    with_prior,
    choices,
    lambda prior: f"Prior of group 1: {prior:g}",
    "What does the prior do to the boundary? The ellipses hold 50% and 90% of each group.",
    alt="Two sets of ellipses in a plane, divided by a straight line.",
    start=choices.index(bayes_prior),
    number="1.2",
)

# %% [markdown]
# ## 1.5 The least possible error
#
# The priors appear only in the cut-off of equation (1.7), so they slide the boundary away from the
# more common group, and cannot turn it. Wherever it lies, the groups overlap, and the rule makes
# mistakes. How many?
#
# Let $\Delta$ be the Mahalanobis distance between the two means, and $c = \log(\pi_2/\pi_1)$ the
# cut-off. The left side of equation (1.7) is a weighted sum of normal variables, so it is normal
# too. Its standard deviation is $\Delta$, and its mean is $\Delta^2/2$ in group 1 and $-\Delta^2/2$
# in group 2. Adding the chances that each group falls on the wrong side of $c$ gives the *Bayes
# error*,
#
# $$
# \pi_1 \Phi\left(\frac{c}{\Delta} - \frac{\Delta}{2}\right)
# + \pi_2 \Phi\left(-\frac{c}{\Delta} - \frac{\Delta}{2}\right), \tag{1.8}
# $$
#
# where $\Phi$ is the standard normal distribution function. With equal priors this is simply
# $\Phi(-\Delta/2)$.

# %%
distance = np.sqrt((means[0] - means[1]) @ inverse @ (means[0] - means[1]))
c = np.log(shares[1] / shares[0])
bayes_error = shares @ norm.cdf(np.array([c, -c]) / distance - distance / 2)

# %% [markdown]
# We check it by letting our rule classify a great many simulated cases. Change the cut-off in
# section 1.4 and run the cells again: can you beat the Bayes error?

# %%
actual = random.choice(2, size=500_000, p=shares)
noise = random.normal(size=(len(actual), 2)) @ np.linalg.cholesky(covariance).T
cases = means[actual] + noise
wrong = (rule(cases) > 0) != (actual == 0)

# %% tags=["prose"]
say(f"""With $\\Delta$ = {distance:.3g}, equation (1.8) gives {percent(bayes_error, 2)}. No quantity
of data and no cleverer method can do better with these measurements. Of {len(wrong):,} simulated
cases our rule misclassifies {percent(wrong.mean(), 2)}, with a standard error of
{number(100 * wrong.std() / len(wrong) ** 0.5)} percentage points.""")
record("bayes", error=bayes_error, simulated=wrong.mean())

# %% [markdown]
# ## 1.6 When the covariances differ
#
# If $\Sigma_1 \ne \Sigma_2$, the quadratic terms in equation (1.4) no longer cancel, and the best
# boundary is a curve. LDA still draws a line, using the two covariances averaged by the priors.
# To see what that costs, we stretch group 2 along $x_2$ and squeeze it along $x_1$.


# %%
def stretched(stretch):
    """Return the two groups, and the linear rule for them."""
    scale = np.diag([stretch**-0.5, stretch])
    second = multivariate_normal(means[1], scale @ covariance @ scale)
    average = shares[0] * covariance + shares[1] * second.cov
    return [groups[0], second], linear_rule(average, shares)


# %% [markdown]
# A rule's error is the probability that each group puts on the other's side, so we add that up over
# a fine grid. The best rule gives up only the smaller of the two at each point.

# %%
grid = np.mgrid[-5:10:0.02, -14:14:0.07].reshape(2, -1).T
best, linear = {}, {}
for stretch in (1, 1.25, 1.5, 2, 2.5, 3):
    pair, line = stretched(stretch)
    first, second = (shares[k] * pair[k].pdf(grid) * 0.02 * 0.07 for k in (0, 1))
    best[stretch] = np.minimum(first, second).sum()
    linear[stretch] = np.where(line(grid) > 0, second, first).sum()


# %% tags=["prose"]
def with_stretch(stretch):
    pair, line = stretched(stretch)
    return plots.plane(pair, shares, reach + 1, line)


slider(
    with_stretch,
    list(best),
    lambda s: f"Stretch {s:g}: Bayes error {percent(best[s])}, linear rule {percent(linear[s])}",
    """What do unequal covariances do? They bend the best boundary (solid) away from the linear rule
    (dotted).""",
    alt="Two sets of ellipses of different shapes, with a curved boundary and a straight one.",
    start=len(best) // 2,
    number="1.3",
)
least, most = min(best), max(best)
say(f"""With a stretch of {least:g}, the line errs {percent(linear[least])} of the time and the best
boundary {percent(best[least])}. With a stretch of {most:g}, they err {percent(linear[most])} and
{percent(best[most])}. A curved boundary needs a covariance matrix for every group, though, and a
small table may not have the rows to estimate them.""")

# %% [markdown]
# ## 1.7 Recap

# %% tags=["prose"]
finding(
    "A shared covariance makes the best rule linear.",
    """Bayes' rule picks the group with the largest prior times density. For normal groups with one
    covariance matrix, that is the group with the largest classification function.""",
)
finding(
    "Distance and priors fix the least possible error.",
    f"""For groups {distance:.3g} standard deviations apart, with priors {number(shares[0])} and
    {number(shares[1])}, it is {percent(bayes_error)}.""",
)

# %% [markdown] tags=["teaching"]
# ## 1.8 Exercises

# %% tags=["teaching"]
chooser = np.random.default_rng([seed, 1])
gap, spread, rare = chooser.integers(4, 10), chooser.integers(2, 5), chooser.integers(10, 40) / 100
exercises.exercise(
    "1.1",
    "by hand",
    f"""One measurement is normal with standard deviation {spread} in both groups. Its mean is 0 in
    group 1 and {gap} in group 2, and group 2 has prior {rare:g}. At what value of $x$ is the
    boundary?""",
)

# %% tags=["solution"]
# Solution
boundary = gap / 2 + spread**2 / gap * np.log((1 - rare) / rare)
exercises.solution(
    f"""In equation (1.7), $w = -{gap}/{spread**2}$ and the midpoint is {gap / 2:g}. The two sides
    are equal at $x = {gap / 2:g} + ({spread**2}/{gap}) \\log({1 - rare:.2f}/{rare:g})$ =
    **{boundary:.4f}**. The boundary has moved from the midpoint towards the rarer group.""",
    boundary,
    working=f"{gap} / 2 + {spread}**2 / {gap} * np.log({1 - rare:g} / {rare:g})",
    mistakes={
        gap / 2: "That is the midpoint, which is the boundary only when the priors are equal.",
        gap - boundary: "That moves the boundary towards the more common group. Check the sign.",
        gap / 2 + (boundary - gap / 2) / spread: "The weight w needs the variance, not the SD.",
        gap / 2 + (boundary - gap / 2) / np.log(10): "Use the natural logarithm.",
    },
    hint="Make the two sides of equation (1.7) equal, and solve for x.",
)

# %% tags=["teaching"]
case = (means.mean(axis=0) + chooser.uniform(-0.4, 0.4, 2)).round(2)
exercises.exercise(
    "1.2",
    "in code",
    f"""Using `groups` and `shares`, find the posterior probability of group 2 for a case at
    $x = ({case[0]:.2f}, {case[1]:.2f})$. Each of `groups` has a method `pdf`.""",
)

# %% tags=["solution"]
# Solution
products = shares * [each.pdf(case) for each in groups]
chance = products[1] / products.sum()
exercises.solution(
    f"Equation (1.1) gives **{chance:.4f}**.",
    chance,
    working=f"""
        products = shares * [each.pdf([{case[0]:.2f}, {case[1]:.2f}]) for each in groups]
        products[1] / products.sum()
    """,
    mistakes={
        1 - chance: "That is the posterior of group 1. Python counts from 0.",
        products[1]: "That is the top of equation (1.1). Divide by the sum over both groups.",
        (products / shares)[1] / (products / shares).sum(): "That leaves out the priors.",
    },
    hint="Equation (1.1): multiply each density by its prior, then divide by their sum.",
)

# %% tags=["teaching"]
sick = chooser.integers(1, 5) / 100
exercises.exercise(
    "1.3",
    "interpret",
    f"""A test for a disease with prior {sick:g} has $\\Delta = 2$. Its maker reports that the Bayes
    rule is right more than {percent(1 - sick, 0)} of the time. Is that impressive? What else would
    you ask?""",
)

# %% tags=["solution"]
# Solution
found = norm.cdf(1 - np.log((1 - sick) / sick) / 2)
exercises.solution(f"""No: calling everyone healthy is right {percent(1 - sick, 0)} of the time. Ask
for the error in each group. By the second term of equation (1.8), this rule finds only
{percent(found, 0)} of the people who are ill. It minimises the number of mistakes, and treats both
kinds as equally bad.""")

# %% tags=["prose"]
references("fisher-1936", "hamid-2016")
