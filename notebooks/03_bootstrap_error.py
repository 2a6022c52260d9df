# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 3. How often is the rule wrong?
#
# What we want to know about a rule is its *true error*: the chance that it misclassifies a new
# case. But we have no new cases, only the table that it was fitted to. The *bootstrap* imitates new
# samples by drawing from that table. Used one way it corrects the rule's flattering view of itself;
# used another way it only repeats it.

# %% [markdown] tags=["teaching"]
# > **Goals.** Write a bootstrap. Explain why some of its estimates are optimistic, and correct
# > them. Tell Monte Carlo error from sampling error. Choose one error rate to quote.
# >
# > **Prerequisites.** The rule, its apparent error and leave-one-out, from chapter 2.

# %%
import numpy as np
import pandas as pd
import seaborn as sns

from analysis import bootstrap, leave_one_out, parameters
from analysis.lessons import (
    BY_ESTIMATE,
    ESTIMATE_TITLES,
    agreement,
    count,
    exercises,
    figure,
    finding,
    lesson_table,
    name,
    names,
    number,
    percent,
    plots,
    points,
    references,
    say,
    significant,
    slider,
    style,
    tables,
)

# %% tags=["parameters"]
table = None  # a file name, as in "data/fish.csv"; None is the bundled table
group = "group"  # the column that holds the groups
features = None  # a list of columns; None takes those that suit
reading = {}  # options for a file that needs them, as in {"sheet": "2024"}
priors = "proportional"  # or "equal", or a share for each group, as in {"a": 0.3, "b": 0.7}
n_resamples = "auto"  # or a number; "auto" is 2,000
stratified = True  # resample within each group
seed = 0

# %% tags=["prose"]
_ = parameters.check(priors=priors, n_resamples=n_resamples, stratified=stratified, seed=seed)

# %% [markdown]
# ## 3.1 One resample
#
# We take the table of chapter 2. Since we shall fit thousands of rules, we turn it into plain
# arrays: `x` for the predictors, in standard deviations from their means, and `actual` for the
# groups, numbered from 0.

# %%
lesson = lesson_table(table, group, features, **reading)
X, y, prior = lesson.features, lesson.groups, lesson.prior(priors)
x = ((X - X.mean()) / X.std()).to_numpy()
actual = pd.factorize(y, sort=True)[0]
n, K = len(X), len(prior)

# %% [markdown]
# Here is the rule of equation (2.2) again, in NumPy. The priors stay those of the whole table, and
# the pseudo-inverse `pinv` gives an answer even when there are too few rows for an inverse. A rule
# fitted to all the rows, and tested on them, gives the apparent error $a$.


# %%
def fit_rule(x, actual):
    """Return a function that gives LDA's choice of group for new rows."""
    groups, codes = np.unique(actual, return_inverse=True)
    means = np.array([x[actual == k].mean(axis=0) for k in groups])
    residuals = x - means[codes]
    pooled = residuals.T @ residuals / (len(x) - len(groups))
    slopes = np.linalg.pinv(pooled) @ means.T
    log_prior = np.log(prior.to_numpy()[groups])
    constants = log_prior - (means * slopes.T).sum(axis=1) / 2
    return lambda new: groups[(new @ slopes + constants).argmax(axis=1)]


predicted = fit_rule(x, actual)(x)
a = np.mean(predicted != actual)

# %% [markdown]
# A *resample* is a new table of the same size, drawn from the old one with replacement. Some rows
# come up twice or more, and others not at all. A *stratified* resample draws from each group
# separately, so that the groups keep their sizes.

# %%
members = [np.flatnonzero(actual == k) for k in range(K)]
pools = members if stratified else [np.concatenate(members)]


def draw(random):
    """Return one resample's row numbers, each by a roll of a many-sided die."""
    picks = [pool[(random.random(len(pool)) * len(pool)).astype(int)] for pool in pools]
    rows = np.concatenate(picks)
    return rows if len(set(actual[rows])) == K else draw(random)  # a rule needs every group


# %% [markdown]
# We draw one, fit a rule to it, and see which of the original rows that rule gets wrong.

# %%
rows = draw(np.random.default_rng(seed))
missed = fit_rule(x[rows], actual[rows])(x) != actual
undrawn = np.bincount(rows, minlength=n) == 0

# %% tags=["prose"]
say(f"""{name(lesson.note)}

This resample leaves out {undrawn.sum()} of our {n} rows. On average a resample of a large table
leaves out 36.8%, and holds the other 63.2%. We can test its rule in three ways:

- *on the resample* itself, where it makes {count(missed[rows].sum(), "mistake")} in {len(rows)},
counting a row each time that it was drawn;
- *on the original rows*, where it makes {missed.sum()} in {n};
- on the *left-out rows* alone, where it makes {missed[undrawn].sum()} in {undrawn.sum()}.

One resample is a matter of luck, so we need many.""")

# %% [markdown]
# ## 3.2 The bootstrap loop
#
# This loop is the whole of the bootstrap. It draws $B$ resamples, and keeps two tables with a row
# for each resample and a column for each case: how many `times` the case was drawn, and whether the
# resample's rule got it `wrong`. The bootstrap estimates all come from those two, so if you change
# the loop and run the later cells again, they will follow.

# %%
B = 2000 if n_resamples == "auto" else n_resamples
random = np.random.default_rng(seed)
resamples, times, wrong = [], [], []
for _ in range(B):
    rows = draw(random)
    rule = fit_rule(x[rows], actual[rows])
    resamples.append(rows)
    times.append(np.bincount(rows, minlength=n))
    wrong.append(rule(x) != actual)
times, wrong = np.array(times), np.array(wrong)

# %% tags=["prose"]
pair = (X.groupby(y).mean().std() / X.std()).reset_index(drop=True).nlargest(2).index


def picture(b):
    flat = fit_rule(x[resamples[b]][:, pair], actual[resamples[b]])
    two = X.iloc[:, pair]

    def choose(new):
        return prior.index[flat(((new - two.mean()) / two.std()).to_numpy())]

    return plots.regions(two, y, choose, times[b])


slider(
    picture,
    range(min(6, len(resamples))),
    lambda b: f"Resample {b + 1}",
    f"""How much does the rule depend on the rows drawn? So that it can be pictured, a rule is
    refitted to each resample with {names(X.columns[pair])} alone. Larger marks were drawn more
    often, and hollow ones not at all.""",
    alt="A scatter plot with filled and hollow marks, over the regions of one resample's rule.",
    number="3.1",
)

# %% [markdown]
# ## 3.3 Two estimates that flatter
#
# Paper A, by Obiora-Ilouno, Nwoke and Uzuke (2016), proposes averaging the error over the
# resamples. Its text scores each rule on its own resample, and its program is written to score it
# on the original rows. We compute both scores.

# %%
on_resample = (wrong * times).sum(axis=1) / times.sum(axis=1)
on_original = wrong.mean(axis=1)
scores = pd.DataFrame({"on_resample": on_resample, "on_original": on_original})

# %% [markdown]
# Seaborn wants a tidy table, with one score in each row. It then draws a histogram for each way of
# scoring. The bars are one mistake in $n$ wide.

# %%
titled = scores.rename(columns=ESTIMATE_TITLES)
tidy = titled.melt(var_name="scored", value_name="error", ignore_index=False)
colours = [BY_ESTIMATE["palette"][ESTIMATE_TITLES[key]] for key in scores]
by_score = {"hue": "scored", "palette": colours}
edges = np.arange(tidy.error.min() - 0.5 / n, tidy.error.max() + 1 / n, 1 / n)
grid = sns.FacetGrid(tidy, col="scored", height=2.7, **by_score)
grid.map(sns.histplot, "error", bins=edges, stat="percent")
grid.set_titles("Scored {col_name}").set_ylabels("per cent of resamples")
for panel, mean in zip(grid.axes.flat, scores.mean(), strict=True):
    panel.axvline(mean, color="black", linewidth=1)
    panel.axvline(a, color="black", linestyle=":")
    style.as_percent(panel.xaxis)
figure(
    grid,
    """How much does the error vary from one resample to the next? The solid
    lines are the means, and the dotted one is the apparent error.""",
    alt="Two histograms of error rates, each with two vertical lines.",
    number="3.2",
)

# %% tags=["prose"]
say(f"""Over {len(scores):,} resamples, the mean error is {percent(on_resample.mean(), 2)} on the
resample and {percent(on_original.mean(), 2)} on the original rows. The apparent error is
{percent(a, 2)}.""")

# %% [markdown]
# Neither is a fair test. A rule scored on its own resample has seen every row that it is tested on,
# so that score is just another apparent error. It tends to be lower still, since a resample has
# fewer different rows, and fewer rows are easier to fit. A full-size resample holds about 63% of
# the original rows, so most of the test on those is also of the rule's memory.
#
# ## 3.4 Three corrections
#
# The gap between the two scores is itself useful. A resample stands to the table as the table
# stands to the population, so the mean gap, the *optimism*, estimates how much $a$ flatters. Adding
# it to $a$ gives the *optimism-corrected* estimate.

# %%
optimism = np.mean(on_original - on_resample)
corrected = np.clip(a + optimism, 0, 1)

# %% [markdown]
# Or we can use only the fair part of each test. For each row, average its mistakes over the
# resamples that left it out; then average over the rows. This is the *leave-one-out bootstrap*
# error, $E$. It tends to be too high, because each rule has learned from only a part of the rows.
# Efron (1983) balanced it against $a$, which is too low, in the *.632 estimate*:
#
# $$
# e_{.632} = 0.368 \, a + 0.632 \, E. \tag{3.1}
# $$

# %%
fair = pd.DataFrame(wrong, dtype=float).where(times == 0)  # blank where drawn
E = fair.mean().mean()
e632 = 0.368 * a + 0.632 * E


# %% tags=["prose"]
def rate(error):
    """Write an error rate. $E$ does not exist unless some resample leaves out a row."""
    return "undefined" if np.isnan(error) else percent(error, 2)


say(f"""The optimism is {number(100 * optimism, 1)} points, so the corrected estimate is
{rate(corrected)}. $E$ is {rate(E)}, and the .632 estimate is {rate(e632)}.""")

# %% [markdown]
# A rule *overfits* when it learns the accidents of its own rows. If it memorises them, $a = 0$ and
# that mixture is too kind. So Efron and Tibshirani (1997) add a term that grows with the
# overfitting. Let $g$ be the *no-information rate*: the error if the rule's answers were dealt to
# the rows at random. With $E' = \min(E, g)$, the share of the way from $a$ to $g$ that the error
# has gone is
#
# $$
# R = \frac{E' - a}{g - a}, \tag{3.2}
# $$
#
# or 0 unless both $E$ and $g$ exceed $a$. The *.632+ estimate*, their equation 32, is
#
# $$
# e_{.632} + (E' - a) \, \frac{0.368 \times 0.632 \, R}{1 - 0.368 \, R}. \tag{3.3}
# $$
#
# Only the added term uses the capped $E'$. The `ipred` package gives the same figure whenever
# $E \le g$; beyond that it lets $R$ pass 1, and gives a higher one.

# %%
g = np.mean(actual[:, None] != predicted[None, :])  # every answer against every row
capped = min(E, g)
R = (capped - a) / (g - a) if capped > a else 0
e632_plus = e632 + (capped - a) * 0.368 * 0.632 * R / (1 - 0.368 * R)

# %% [markdown]
# The helper `bootstrap` computes all seven estimates at once, and far more quickly. With the same
# seed it draws the same resamples, so its answers should match ours. The helpers fit their own LDA,
# and do not follow a change to our code. Besides this check, we take two things from them: the
# leave-one-out error with its interval, and the coefficients of section 3.7.

# %%
ours = [a, on_resample.mean(), on_original.mean(), corrected, E, e632, e632_plus]
result = bootstrap(X, y, B, stratified, seed, priors=prior)
left_out = leave_one_out(X, y, priors=prior)
low, high = left_out.interval

# %% tags=["prose"]
both = pd.DataFrame({"our loop": ours, "the helper": result.estimates})
tables.table(both.rename(ESTIMATE_TITLES), "Seven estimates of one error rate.", rate, number="3.1")
say(f"""Here $g$ = {percent(g)} and $R$ = {number(R, 3)}, which makes the .632+ estimate
{rate(e632_plus)}. The two columns {agreement(*both.dropna().to_numpy().T)}.""")

# %% [markdown]
# ## 3.5 A classifier of your own
#
# To see why the plus is needed, we want a rule that memorises. The *nearest neighbour* rule gives a
# case the group of the closest row that it was fitted to. The helpers `bootstrap`, `leave_one_out`
# and `cross_validate` take as their `method` any object with `fit` and `predict`, such as this one
# or a classifier from scikit-learn.


# %%
class NearestNeighbour:
    def fit(self, X, y):
        self.rows, self.groups = np.asarray(X), np.asarray(y)
        return self

    def predict(self, X):
        distances = np.linalg.norm(np.asarray(X)[:, None] - self.rows, axis=2)
        return self.groups[distances.argmin(axis=1)]


# %% [markdown]
# We try it on pure noise in two equal groups, where every rule has a true error of 50%.

# %%
noise = np.random.default_rng(seed).normal(size=(100, 5))
halves = np.repeat([1, 2], 50)
memorised = bootstrap(noise, halves, 100, seed=seed, method=NearestNeighbour()).estimates

# %% tags=["prose"]
if memorised["apparent"] == 0:
    cause = """Each row is its own nearest neighbour, so the apparent error is 0%. That drags the
    .632 estimate down to"""
else:
    cause = f"The apparent error is {percent(memorised['apparent'], 0)}, and the .632 estimate"
say(f"""{cause} {percent(memorised[".632"], 0)}, while $E$ is
{percent(memorised["leave_one_out_bootstrap"], 0)}. The .632+ estimate is
{percent(memorised[".632+"], 0)}.""")

# %% [markdown]
# ## 3.6 How many resamples?
#
# A bootstrap estimate is an average of random draws, so it wobbles with the seed. This *Monte Carlo
# error* is the SD of one resample's score over $\sqrt{B}$. It is not the uncertainty that comes
# from having only $n$ rows, which no number of resamples can reduce. For that we have the interval
# around the leave-one-out error.
#
# To watch the estimates settle, we stack the first 10 resamples, the first 12, and so on. For each
# stack, `lineplot` works out the mean and its standard error.

# %%
wobble = scores.sem()
steps = np.unique(np.geomspace(min(10, len(scores)), len(scores), 30).round())
stacks = pd.concat([tidy[tidy.index < b].assign(B=b) for b in steps])
lines = {"style": "scored", "errorbar": ("se", 2), **by_score}
axes = sns.lineplot(stacks.reset_index(), x="B", y="error", **lines)
axes.set(xscale="log", xlabel="resamples B (log scale)", ylabel="mean error")
axes.xaxis.set_major_formatter("{x:,.0f}")
style.as_percent(axes.yaxis)
figure(
    axes,
    """Have the estimates settled? Each line is the mean of the first $B$
    resamples, in a band of two Monte Carlo standard errors on either side.""",
    alt="Mean errors against the number of resamples, inside narrowing bands.",
    number="3.3",
)

# %% tags=["prose"]
say(f"""After {len(scores):,} resamples, the larger Monte Carlo standard error is
{significant(100 * wobble.max(), 1)} points. The helper's 95% interval for the true error is
{points(high - low)} wide.""")

# %% [markdown]
# ## 3.7 How firm are the coefficients?
#
# Each resample also has its own LD1, and the spread of its coefficients shows how precisely the
# table determines them. The helper has kept those of its resamples, with the signs turned to agree
# with the whole table's. The middle 95% of the values is a *percentile interval*.

# %%
standardised = result.coefficients["LD1"] * result.model.deviations
limits = standardised.quantile([0.025, 0.975]).T
whole_table = result.model.coefficients.LD1 * result.model.deviations

# %% [markdown]
# Seaborn knows this interval as `"pi"`, and takes the middle 95% unless told otherwise.

# %%
predictors = plots.labels(X.columns)
axes = style.canvas(height=0.9 + 0.3 * len(predictors))
bars = {"orient": "h", "color": "C0", "marker": "", "linestyle": "", "ax": axes}
sns.pointplot(standardised.set_axis(predictors, axis=1), errorbar="pi", **bars)
axes.plot(whole_table, predictors, "o", color="black")
axes.axvline(0, color="grey", linewidth=1)
axes.set(xlabel="standardised coefficient on LD1", ylim=(len(predictors) - 0.5, -0.5))
figure(
    axes,
    """Which coefficients can we be sure of? The whole table's (dots), and their
    intervals.""",
    alt="A dot and a horizontal bar for each predictor, beside a line at zero.",
    number="3.4",
)

# %% tags=["prose"]
firm = limits.index[limits.prod(axis=1) > 0]
say(f"""The interval excludes zero for {names(firm) or "no predictor"}. One that includes zero need
not mark a useless predictor, since others may carry the same information. Take these intervals as a
guide and not a test: a resample's coefficients tend to be too large, and the turning of signs makes
a function that is mostly noise look firmer than it is.""")

# %% [markdown]
# ## 3.8 Recap
#
# With so many estimates to hand, it is tempting to report the lowest. The choice should be made
# beforehand, on evidence about the estimates themselves, and chapter 5 supplies it. On average,
# leave-one-out is very close to the true error there.

# %% tags=["prose"]
finding(
    "A fair test uses only rows that the rule has not seen.",
    f"""Scored on their own resamples, our loop's rules err {rate(on_resample.mean())} of the time.
    On the rows that those resamples left out, their error is {rate(E)}.""",
)
if np.isclose(e632_plus, result.estimates[".632+"]):
    second_opinion = f"The .632+ estimate, a second opinion, is {percent(e632_plus)}."
else:
    second_opinion = f"""That is for the helper's LDA, whose .632+ estimate is
    {rate(result.estimates[".632+"])}. Our loop's is {rate(e632_plus)}."""
finding(
    "Quote the leave-one-out error, with its interval.",
    f"""For this lesson's {n} rows and {X.shape[1]} predictors it is {percent(left_out.error)}, with
    a 95% interval of {percent(low)} to {percent(high)}. {second_opinion}""",
)

# %% [markdown] tags=["teaching"]
# ## 3.9 Exercises

# %% tags=["teaching"]
chooser = np.random.default_rng([seed, 3])
own_a, own_E, own_g = chooser.integers([2, 20, 42], [10, 36, 51]) / 100
exercises.exercise(
    "3.1",
    "by hand",
    f"""Another rule has $a$ = {own_a:.2f}, $E$ = {own_E:.2f} and $g$ = {own_g:.2f}. What is its
    .632+ estimate?""",
)

# %% tags=["solution"]
# Solution
plain = 0.368 * own_a + 0.632 * own_E
ratio = (own_E - own_a) / (own_g - own_a)
plus = plain + (own_E - own_a) * 0.368 * 0.632 * ratio / (1 - 0.368 * ratio)
exercises.solution(
    f"""Equation (3.1) gives {plain:.4f}. Since $E$ is below $g$, $E' = E$, and equation (3.2) gives
    $R$ = {ratio:.4f}. By equation (3.3), the estimate is **{plus:.4f}**.""",
    plus,
    working=f"""
        plain = 0.368 * {own_a:g} + 0.632 * {own_E:g}
        ratio = ({own_E:g} - {own_a:g}) / ({own_g:g} - {own_a:g})
        plain + ({own_E:g} - {own_a:g}) * 0.368 * 0.632 * ratio / (1 - 0.368 * ratio)
    """,
    mistakes={
        plain: "That is the plain .632 estimate. Add the second term of equation (3.3).",
        ratio: "That is R. Put it into equation (3.3).",
        plus - plain: "That is the added term alone. Add the .632 estimate.",
    },
    hint="Work through equations (3.1), (3.2) and (3.3) in turn.",
)

# %% tags=["teaching"]
first = chooser.integers(len(wrong) // 4, len(wrong) // 2 + 1)
exercises.exercise(
    "3.2",
    "in code",
    f"""Using `on_resample` and `on_original`, find the share of the first {first:,} resamples whose
    error on the resample is strictly below their error on the original rows.""",
)

# %% tags=["solution"]
# Solution
below = np.mean(on_resample[:first] < on_original[:first])
exercises.solution(
    f"""The share is **{below:.4f}**. Optimism is a tendency: it shows in the average over
    resamples, and need not show in each.""",
    below,
    working=f"np.mean(on_resample[:{first}] < on_original[:{first}])",
    mistakes={
        np.mean(on_resample[:first] <= on_original[:first]): "That counts the ties too.",
        np.mean(on_resample[:first] > on_original[:first]): "That is the share above, not below.",
        np.mean(on_resample < on_original): "That uses all the resamples.",
    },
    hint="Section 3.3 computes both scores. Slice them, compare them, and take the mean.",
)

# %% tags=["teaching"]
factor = chooser.choice([25, 100, 400])
exercises.exercise(
    "3.3",
    "interpret",
    f"""A colleague proposes running {factor} times as many resamples, "to pin down the error rate".
    What would become more precise, by how much, and what would not?""",
)

# %% tags=["solution"]
# Solution
exercises.solution(f"""The Monte Carlo error would fall by a factor of $\\sqrt{{{factor}}}$ =
{factor**0.5:.0f}. The estimate would settle on the value for this table, which is not the true
error. The interval for that, {percent(low)} to {percent(high)}, comes from having {n} rows, and
only more rows can narrow it.""")

# %% tags=["prose"]
references("efron-1983", "efron-1997", "obiora-2016")
