# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 4. When does PCA help?
#
# With many variables and few rows, LDA has too much to estimate: $p$ variables have $p(p+1)/2$
# variances and covariances. A popular remedy is to compress the variables first, by *principal
# component analysis* (PCA). Paper B, by Hamid, Zainon and Tan (2016), found that it helps.
# Does it always?

# %% [markdown] tags=["teaching"]
# > **Goals.** Carry out PCA+LDA. Compute a fitted rule's true error. Run a simulation. Say when PCA
# > helps and when it does harm, and why LDA does so badly when $p$ is close to $n$.
# >
# > **Prerequisites.** The Bayes error (chapter 1), leave-one-out (chapter 2), and eigenvectors.

# %%
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtr  # the standard normal distribution function

from analysis import fit, leave_one_out, parameters
from analysis.display import tables
from analysis.display.figures import figure, slider
from analysis.display.output import finding, record, references, say
from analysis.display.words import agreement, count, listing, number, percent, points, tally
from analysis.lessons import exercises, study_plots
from analysis.lessons.study_tables import by_method
from analysis.studies import paper_b
from analysis.studies.populations import DESCRIPTIONS, Setting
from analysis.studies.simulation import simulate
from analysis.studies.summaries import contrast, mean_records, versus

# %% tags=["parameters"]
n_datasets = 100  # simulated in each setting; half as many for paper B's experiment
cells = [  # the pairs [n, p] for paper B's experiment
    [30, 10],
    [30, 20],
    [30, 30],
    [100, 10],
    [100, 20],
    [100, 30],
    [100, 50],
    [100, 70],
    [100, 90],
]
shift = 1.0  # of each variable that differs between the groups, in standard deviations
populations = ["shift", "sparse", "correlated", "hidden"]
distance = 3.0  # between the groups, where that is held fixed
study_size = 40  # n, in every experiment but paper B's
seed = 0

# %% tags=["prose"]
_ = parameters.check(
    n_datasets=n_datasets,
    cells=cells,
    shift=shift,
    populations=populations,
    distance=distance,
    study_size=study_size,
    seed=seed,
)

# %% [markdown]
# ## 4.1 PCA by hand
#
# In this chapter we make up our own tables, so that we know the truth about them. A `Setting` is a
# population together with the size of a table to draw from it. Ours has two equal groups of
# independent standard normal variables, and every variable is shifted in the second group.

# %%
design = [Setting.shifted(n, p, shift) for n, p in cells]
setting = design[0]
random = np.random.default_rng(seed)
X, y = setting.draw(random)

# %% [markdown]
# The *principal components* are new variables, each a weighted sum of the old ones. The first has
# the greatest possible variance, the second the greatest among sums uncorrelated with the first,
# and so on. For standardised variables, the weights are the eigenvectors of the correlation matrix,
# and the variances are its eigenvalues. One variable has a variance of 1, so a common rule keeps
# the components whose eigenvalue is above 1. PCA never looks at the groups.


# %%
def pca(X):
    """The eigenvalues, largest first, and each row's scores on the components that are kept."""
    eigenvalues, axes = np.linalg.eigh(np.corrcoef(X.T))
    eigenvalues, axes = eigenvalues[::-1], axes[:, ::-1]
    kept = min(np.sum(eigenvalues > 1), len(X) - 2)  # LDA can use no more than n - K
    standardised = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
    return eigenvalues, standardised @ axes[:, :kept]


# %% [markdown]
# *PCA+LDA* is then LDA on those scores. The helper does both steps with `method="pca_lda"`.

# %%
eigenvalues, scores = pca(X)
by_hand = fit(scores, y).posterior(scores)
model = fit(X, y, method="pca_lda")

# %% tags=["prose"]
kept = scores.shape[1]
figure(
    study_plots.scree(eigenvalues[: len(X) - 1], kept),
    f"""How many components are worth keeping? A *scree plot* of one simulated table, with {len(X)}
    rows and {X.shape[1]} variables.""",
    alt="Eigenvalues in falling order, with a horizontal line at 1.",
    number="4.1",
)
say(f"""We keep {count(kept, "component")}, with {percent(eigenvalues[:kept].sum() / X.shape[1], 0)}
of the variance. The posteriors by hand and by the helper
{agreement(by_hand, model.posterior(X))}.""")

# %% [markdown]
# ## 4.2 The true error, exactly
#
# In a simulation we need not estimate the error, because we know the population. Suppose a fitted
# rule chooses group 2 when $v^\top x + b > 0$. In group $k$ that sum is normal, with mean
# $v^\top \mu_k + b$ and standard deviation $s = \sqrt{v^\top \Sigma v}$. For equal groups, the
# rule's *true error* is therefore
#
# $$
# \tfrac12 \Phi\left(\frac{v^\top \mu_1 + b}{s}\right)
# + \tfrac12 \Phi\left(-\frac{v^\top \mu_2 + b}{s}\right). \tag{4.1}
# $$
#
# For the rule that we have just fitted, $v$ and $b$ are the difference between its two
# classification functions. Our population has $\Sigma = I$, so $s$ is the length of $v$.

# %%
functions = model.classification_functions.to_numpy()
*v, b = functions[:, 1] - functions[:, 0]
z = (setting.means @ v + b) / np.linalg.norm(v)
exact = (ndtr(z[0]) + ndtr(-z[1])) / 2

# %% [markdown]
# We check it by classifying a great many new cases from the same population.

# %%
new_X, new_y = replace(setting, n=2_000_000 // setting.p).draw(random)
wrong = model.predict(new_X) != new_y

# %% tags=["prose"]
say(f"""Equation (4.1) gives {percent(exact, 2)}. On {len(wrong):,} new cases the rule errs
{percent(wrong.mean(), 2)} of the time, with a standard error of {number(100 * wrong.sem())} points.
From here on we call `setting.exact_error(model)`; it and our figure
{agreement(exact, setting.exact_error(model))}.""")

# %% [markdown]
# ## 4.3 Paper B's experiment
#
# The paper compares LDA with PCA+LDA by leave-one-out, in nine *cells*, or pairs of $n$ and $p$. It
# does not say how its data were generated, so **the generator here is our own choice**. We add a
# third method, *shrinkage LDA*, which pulls the estimated correlations towards zero by the formula
# of Ledoit and Wolf (2004). Here is the whole experiment, on the one table that we have drawn.

# %%
methods = ["lda", "pca_lda", "shrinkage_lda"]


def experiment(setting, X, y, seed):
    """For each method, the leave-one-out error and the true error."""
    records = []
    for method in methods:
        left_out = leave_one_out(X, y, method=method).error
        exact = setting.exact_error(fit(X, y, method=method))
        records.append({"method": method, "left_out": left_out, "exact": exact})
    return records


pd.DataFrame(experiment(setting, X, y, seed)).round(3)

# %% [markdown]
# The paper stops there, with one table in each cell. But another table would give other figures.
# The helper `simulate` draws many tables from each setting, calls our function on each, and gathers
# the records into one data frame. It uses every core. Even so this is the slowest step in the
# lessons, because leave-one-out refits the PCA for every row, so we draw only half our usual number
# of tables.

# %%
n_tables = max(n_datasets // 2, 2)
paper = simulate(design, experiment, n_tables, seed)

# %% tags=["prose"]
tables.table(
    by_method(paper, "left_out", ["n", "p"]),
    f"""Mean leave-one-out error, in per cent, over {n_tables:,} tables a cell, with a shift of
    {shift:g}. Standard errors are in brackets. All the methods see the same tables.""",
    number="4.1",
)
say(f"""Beside LDA's, the error of PCA+LDA is
{tally(versus(paper, "left_out", "pca_lda", "lda"), "cell")}. ("Clearly" will always mean that a 95%
interval for the mean difference excludes zero.)""")

# %% [markdown]
# How much can a single table mislead? We turn each error back into a count of mistakes, find the
# middle 95% of the counts, and put the paper's own count beside them.

# %%
mistakes = (paper.left_out * paper.n).round().groupby([paper.method, paper.n, paper.p])
counts = mistakes.mean().to_frame("mean")
counts["low"] = mistakes.quantile(0.025, interpolation="lower")
counts["high"] = mistakes.quantile(0.975, interpolation="higher")
counts["published"] = pd.concat(dict(paper_b.MISTAKES))

# %% tags=["prose"]
figure(
    study_plots.published_counts(counts),
    f"""Could our generator have given paper B's table? Each count that it publishes, over the
    middle 95% of {n_tables:,} simulated counts.""",
    alt="For each method and cell, a dot for the published count on a bar of simulated ones.",
    number="4.2",
)
if counts.published.count():
    say(f"""Of the paper's {counts.published.count()} counts for these cells,
    {counts.published.between(counts.low, counts.high).sum()} lie within the bars. The longer the
    bar, the less one table says.""")
bayes = paper.groupby(["n", "p"]).bayes.first().rename("Bayes error")
tables.table(
    by_method(paper, "exact", ["n", "p"]).join(100 * bayes),
    "Mean true error of the same rules, in per cent, beside the least that any rule could have.",
    {"Bayes error": number},
    number="4.2",
)

# %% [markdown]
# Look at the Bayes error. The distance between the groups is the shift times $\sqrt p$, so with any
# shift at all, each new variable brings new information. A design like this mixes the cost of more
# variables with the benefit of an easier problem.
#
# ## 4.4 Other populations
#
# That generator is also kind to PCA. A shift in every variable makes them all correlate across the
# whole table, so the direction that separates the groups tends to *be* the first component. Nothing
# obliges real data to be like that. So we try other populations:
#
# - *shift*, the one that we have been using;
# - *sparse*, in which only three of the variables differ between the groups;
# - *correlated*, in which all differ, and variables $j$ places apart have correlation $0.7^j$;
# - *hidden*, in which all have correlation 0.9, and one shifts up while another shifts down.
#
# To be fair to each, we hold the Mahalanobis distance between the groups fixed. Every population
# then has the same Bayes error, for every $p$. We need only the true errors now.


# %%
def true_errors(setting, X, y, seed):
    return [{"method": each, "exact": setting.exact_error(fit(X, y, each))} for each in methods]


n = study_size
widths = [2, n // 8, n // 4, n // 2, 3 * n // 4]
settings = [Setting(n, p, distance, each) for each in populations for p in widths]
same_distance = simulate(settings, true_errors, n_datasets, seed)

# %% [markdown]
# What PCA does to the error shows best where the variables are most crowded.

# %%
crowded = same_distance[same_distance.p == widths[-1]]
mean_errors = crowded.pivot_table("exact", "population", "method", sort=False)
change = mean_errors.pca_lda - mean_errors.lda

# %% tags=["prose"]
figure(
    study_plots.errors_by_population(same_distance),
    f"""Does PCA help when the problem is equally hard? Mean true error with {n} rows and a distance
    of {distance:g}. Bars span two standard errors each way.""",
    alt="One panel for each population, with lines of true error against p for three methods.",
    number="4.3",
)
effects = [
    f"from {percent(mean_errors.lda[each], 0)} to {percent(mean_errors.pca_lda[each], 0)} when "
    f"{DESCRIPTIONS[each]}"
    for each in dict.fromkeys([change.idxmin(), change.idxmax()])
]
effect = f"""With {n} rows and {widths[-1]} variables, PCA takes the rule's true error
{", and ".join(effects)}."""
say(f"""Beside LDA's, the true error of PCA+LDA is
{tally(versus(same_distance, "exact", "pca_lda", "lda"), "setting")}. That of shrinkage LDA is
{tally(versus(same_distance, "exact", "shrinkage_lda", "lda"), "setting")}. {effect}""")

# %% [markdown]
# In the *hidden* population, nearly all the variance lies in what the variables share, and the
# groups differ in a direction that has little. Unless they are very far apart, PCA throws that
# direction away. It ranks directions by variance, and variance is not relevance.
#
# ## 4.5 As the variables overtake the rows
#
# The pooled covariance of two groups has $n - 2$ degrees of freedom. As $p$ nears that number, some
# direction will show almost no within-group spread by sheer luck. LDA divides by the spread, so it
# stakes everything on that direction. To see it happen we want a typical table at each $p$, neither
# lucky nor unlucky, so we draw many and take the one whose true error is the median.


# %%
def typical_rule(setting):
    models = [fit(*setting.draw(random)) for _ in range(51)]
    return sorted(models, key=setting.exact_error)[25]


random = np.random.default_rng(seed)
frames = [Setting(n, p, distance) for p in (2, n // 4, n // 2, 3 * n // 4, n - 2)]
typical = {each: typical_rule(each) for each in frames}

# %% tags=["prose"]
slider(
    lambda each: study_plots.old_and_new_rows(
        typical[each], each.exact_error(typical[each]), replace(each, n=3 * n).draw(random)
    ),
    frames,
    lambda each: f"p = {each.p} variables, n = {n} rows",
    """What does overfitting look like? As $p$ nears $n$, the fitted rows (top) pile up on their
    group's mean, and new rows from the same population (bottom) do not. Scores beyond the axis are
    drawn at its ends.""",
    alt="Two strips of discriminant scores for fitted rows, above two for new rows.",
    start=3,
    number="4.4",
)

# %% [markdown]
# While $p < n$, the average damage is given closely by a formula due to Deev and to Raudys, which
# Raudys and Young (2004) review. It is the Bayes error $\Phi(-\Delta/2)$ with the distance divided
# by two factors, one for estimating the means and one for the covariance:
#
# $$
# \Phi\left(-\frac{\Delta}{2} \Big/ \sqrt{\left(1 + \frac{4p}{n\Delta^2}\right)
# \frac{n}{n-p}}\right). \tag{4.2}
# $$

# %%
p = np.arange(2, n - 1)
damage = (distance**2 + 4 * p / n) * n / (n - p)  # both factors, times the squared distance
theory = pd.Series(ndtr(-(distance**2) / 2 / np.sqrt(damage)), p)

# %% [markdown]
# Past $n - 2$ the covariance is *singular*: some directions have no spread at all, so it has no
# inverse. Our LDA ignores those directions. We follow the *shift* population, at a fixed distance,
# through that point and far beyond.

# %%
ratios = [0.125, 0.25, 0.5, 0.75, 0.875, 1.05, 1.25, 1.5, 2, 4, 8]
path = sorted({2, n - 2, *(int(ratio * n) for ratio in ratios)})
sweep = simulate([Setting(n, p, distance) for p in path], true_errors, n_datasets, seed)
curve = sweep[sweep.method == "lda"].groupby("p").exact.mean()

# %% tags=["prose"]
figure(
    study_plots.sweep(sweep, theory),
    f"""What happens when $p$ passes $n$? Mean true error with {n} rows. The thin vertical line is
    at $p = n - 2$.""",
    alt="Lines of true error against p on a log scale, with a broad theoretical curve for LDA.",
    number="4.5",
)
course = f"""With {n} rows, LDA's true error is
{listing(f"{percent(curve[p], 0)} at $p$ = {p}" for p in (2, n - 2, 2 * n, 8 * n))}."""
say(f"""{course} Up to $p = 3n/4$, equation (4.2) is within
{points((curve - theory).loc[: 3 * n // 4].abs().max())} of the simulation.""")

# %% [markdown]
# Why should more variables ever help again? Beyond $n$, each direction that the table does span
# gathers spread from many variables, so none has a tiny variance, and ignoring the rest acts as a
# crude shrinkage. The relief does not last. Very far out, every method pays for the noise in so
# many estimated means.
#
# ## 4.6 How many components?
#
# The rule of eigenvalues above 1 is only a convention. With all $p$ components, PCA+LDA is plain
# LDA again; with fewer, it has less to estimate but may lose the signal.


# %%
def errors_by_components(setting, X, y, seed):
    choices = sorted({1, 2, n // 8, n // 4, n // 2})
    models = {k: fit(X, y, "pca_lda", components=k) for k in choices}
    return [{"components": k, "exact": setting.exact_error(models[k])} for k in choices]


settings = [Setting(n, n // 2, distance, each) for each in populations]
by_count = simulate(settings, errors_by_components, n_datasets, seed)

# %% tags=["prose"]
figure(
    study_plots.errors_by_components(by_count),
    f"How many components should be kept? Mean true error with {n} rows and {n // 2} variables.",
    alt="One line for each population, of true error against the number of components.",
    number="4.6",
)
best = by_count.pivot_table("exact", "population", "components", sort=False).idxmin(axis=1)
say(f"""Of the counts tried, the best is {listing(f"{k} for *{each}*" for each, k in best.items())}.
Where a line is nearly flat, another seed may favour another count.""")

# %% [markdown]
# ## 4.7 A measure of your own
#
# Strictly, the PCA must be refitted each time a case is left out, and the helper does so. It is
# quicker to do it once on the whole table, but then the left-out case has helped to choose the axes
# on which it is judged. Does that matter?
#
# A new question needs just one cell. Write a function of a setting, its table and a seed, return
# what you measure in a dictionary, and hand the function to `simulate`. To try another, copy this
# cell and change the copy.


# %%
def pca_once(setting, X, y, seed):
    return {"once": leave_one_out(pca(X)[1], y).error}


shortcut = simulate(design[:3], pca_once, n_tables, seed)
shortcut.groupby(["n", "p"]).once.mean().round(3).reset_index()

# %% tags=["prose"]
paired = shortcut.merge(paper[paper.method == "pca_lda"]).set_index(["n", "p"])
leak = contrast(paired.once - paired.left_out, ["n", "p"])
say(f"""One seed gives the same tables as before, so we can compare the two estimates table by
table. With PCA done once, the estimate is {tally(leak, "cell")}. The largest mean difference is
{points(leak["mean"].abs().max())}. The shortcut need not flatter, because PCA does not see the
groups. A step that does see them must always be refitted, as chapter 7 shows.""")

# %% [markdown]
# ## 4.8 Recap

# %% tags=["prose"]
clear = versus(crowded, "exact", "pca_lda", "lda").query("abs(mean) > 0.01").sign
outcome = {
    (True, True): "can help, or do harm",
    (True, False): "helped here",
    (False, True): "did harm here",
    (False, False): "made no clear difference here",
}[(clear < 0).any(), (clear > 0).any()]
finding(f"Compressing the variables first (PCA) {outcome}.", effect, rank=4, section="4.4")
if curve[n - 2] > curve[2] + 0.05:
    finding("LDA does badly when there are about as many variables as rows.", course)
else:
    finding("At this distance, the number of variables matters little to LDA.", course)
finding(
    "A simulation is only as general as its generator.",
    "PCA keeps the directions that vary most. It helps if the groups happen to differ along them.",
)
record(
    "pca_simulation",
    cells=mean_records(paper, ["n", "p", "method"], ["left_out", "exact"]),
    populations=mean_records(same_distance, ["population", "p", "method"], ["exact"]),
    sweep=mean_records(sweep, ["p", "method"], ["exact"]),
)

# %% [markdown] tags=["teaching"]
# ## 4.9 Exercises

# %% tags=["teaching"]
chooser = np.random.default_rng([seed, 4])
rho, step = chooser.integers(70, 96) / 100, chooser.integers(3, 7) / 10
exercises.exercise(
    "4.1",
    "by hand",
    f"""Two variables have variance 1 and correlation {rho:g} within each group. The group means
    differ by {step:g} in the first and by −{step:g} in the second. The covariance matrix has
    eigenvectors $(1, 1)$ and $(1, -1)$. Find the Mahalanobis distance between the groups. Which
    component carries it?""",
)

# %% tags=["solution"]
# Solution
separation = step * np.sqrt(2 / (1 - rho))
exercises.solution(
    f"""The eigenvalues are {1 + rho:g} and {1 - rho:.2f}. The difference has length
    ${step:g}\\sqrt2$ and lies wholly along the second eigenvector, so
    $\\Delta = {step:g}\\sqrt{{2/{1 - rho:.2f}}}$ = **{separation:.4f}**. The first component
    carries none of it, and is the only one that PCA would keep.""",
    separation,
    working=f"""
        d = np.array([{step:g}, -{step:g}])
        np.sqrt(d @ np.linalg.solve([[1, {rho:g}], [{rho:g}, 1]], d))
    """,
    mistakes={
        separation**2: "That is the squared distance.",
        step * 2**0.5: "That is the ordinary distance, which ignores the correlation.",
        step * np.sqrt(2 / (1 + rho)): "That uses the eigenvalue of the other eigenvector.",
    },
    hint="Use equation (1.3). Along an eigenvector, the variance is that vector's eigenvalue.",
)

# %% tags=["teaching"]
width, own_seed = chooser.integers(20, 28), chooser.integers(1000)
exercises.exercise(
    "4.2",
    "in code",
    f"""Draw one table from `Setting(30, {width}, 3, "sparse")`, using
    `np.random.default_rng({own_seed})`. By how much is the true error of `"lda"` above that of
    `"shrinkage_lda"`? A setting has the methods `draw` and `exact_error`.""",
)

# %% tags=["solution"]
# Solution
sparse = Setting(30, width, 3, "sparse")
drawn = sparse.draw(np.random.default_rng(own_seed))
plain, shrunk = (sparse.exact_error(fit(*drawn, each)) for each in ("lda", "shrinkage_lda"))
exercises.solution(
    f"""The errors are {plain:.4f} and {shrunk:.4f}, so the difference is
    **{number(plain - shrunk, 4)}**.""",
    plain - shrunk,
    working=f"""
        sparse = Setting(30, {width}, 3, "sparse")
        rows, groups = sparse.draw(np.random.default_rng({own_seed}))
        plain, shrunk = fit(rows, groups, "lda"), fit(rows, groups, "shrinkage_lda")
        sparse.exact_error(plain) - sparse.exact_error(shrunk)
    """,
    mistakes={
        shrunk - plain: "Subtract the other way round.",
        plain: "That is LDA's error. Take away that of shrinkage LDA.",
    },
    hint="Draw once, and fit both methods to that table. exact_error applies equation (4.1).",
)

# %% tags=["teaching"]
retained = chooser.integers(85, 96)
exercises.exercise(
    "4.3",
    "interpret",
    f"""A report says: "The components that we kept explain {retained}% of the variance, so little
    information about the groups was lost." Does that follow? How could you check?""",
)

# %% tags=["solution"]
# Solution
exercises.solution(f"""It does not follow. The remaining {100 - retained}% can hold all of the
difference between the groups, as in exercise 4.1. Compare the leave-one-out error of PCA+LDA with
that of a method that drops no direction, such as shrinkage LDA.""")

# %% tags=["prose"]
references("hamid-2016", "ledoit-2004", "raudys-2004")
