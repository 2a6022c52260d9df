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
import seaborn as sns
from scipy.special import ndtr  # the standard normal distribution function

from analysis import fit, leave_one_out, parameters
from analysis.lessons import (
    BY_METHOD,
    TITLES,
    agreement,
    count,
    exercises,
    exhibits,
    figure,
    finding,
    label_grid,
    listing,
    number,
    percent,
    points,
    record,
    references,
    say,
    slider,
    style,
    tables,
    tally,
)
from analysis.studies import papers
from analysis.studies.populations import DESCRIPTIONS, Setting
from analysis.studies.simulation import simulate
from analysis.studies.summaries import averages, mean_records, versus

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
# the components whose eigenvalue is above 1. PCA never looks at the groups. Every result about PCA
# in this chapter comes from the next cell, so change it, rerun, and see what follows.


# %%
def pca(X, kept=None):
    """Return the eigenvalues, and a column of weights for each component that is kept."""
    scale = X.std(axis=0, ddof=1)
    eigenvalues, axes = np.linalg.eigh(np.cov((X / scale).T))  # of the correlation matrix
    eigenvalues, axes = eigenvalues[::-1], axes[:, ::-1]  # largest first
    if kept is None:
        kept = np.sum(eigenvalues > 1)
    kept = min(max(kept, 1), len(X) - 2)  # LDA needs one, and can use no more than n - 2
    return eigenvalues, axes[:, :kept] / scale[:, None]


# %% [markdown]
# The weights give each row a *score* on each component that is kept, and the variance of those
# scores is the component's eigenvalue. A *scree plot* shows which were kept.

# %%
eigenvalues, weights = pca(X)
variances = (X @ weights).var(axis=0, ddof=1)
scree = pd.DataFrame({"principal component": np.arange(setting.p) + 1, "eigenvalue": eigenvalues})
is_kept = np.isclose(eigenvalues[:, None], variances).any(axis=1)
scree["use"] = np.where(is_kept, "kept", "dropped")

# %%
across = {"x": "principal component", "y": "eigenvalue"}
fills = {"kept": style.INK, "dropped": "white"}
axes = sns.lineplot(scree, **across, color=style.GREY, linewidth=1, zorder=0)
sns.scatterplot(scree, **across, hue="use", palette=fills, edgecolor=style.INK, linewidth=1)
axes.axhline(1, color=style.GREY, linestyle=":", label="eigenvalue 1")
axes.locator_params(axis="x", integer=True)
axes.set_ylim(bottom=0)
axes.legend()
figure(
    axes,
    f"How many components are worth keeping? One table of {len(X)} rows and {setting.p} variables.",
    alt="The eigenvalue of each component, with a horizontal line at 1.",
    number="4.1",
)

# %% [markdown]
# *PCA+LDA* is then LDA on the scores, by equation (1.7) with equal priors. The scores are weighted
# sums, so the result is still a linear rule in the original variables. It chooses group 2 when
# $v^\top x + b > 0$.


# %%
def pca_lda(X, y, kept=None):
    """Return the rule's v and b."""
    weights = pca(X, kept)[1]
    scores = X @ weights
    means = np.array([scores[y == 0].mean(axis=0), scores[y == 1].mean(axis=0)])
    residuals = scores - means[y]
    slopes = np.linalg.solve(residuals.T @ residuals / (len(y) - 2), means[1] - means[0])
    return weights @ slopes, -slopes @ (means[0] + means[1]) / 2


# %% [markdown]
# The helper `fit` has this method too, with the rule of eigenvalues above 1. For any of its linear
# methods, $v$ and $b$ are the difference between the two classification functions.


# %%
def helper_rule(X, y, method):
    functions = fit(X, y, method, priors="equal").classification_functions.to_numpy()
    difference = functions[:, 1] - functions[:, 0]
    return difference[:-1], difference[-1]


v, b = pca_lda(X, y)

# %% tags=["prose"]
say(f"""We keep {count(len(variances), "component")}, with
{percent(variances.sum() / eigenvalues.sum(), 0)} of the variance. Our rule and the helper's
{agreement(np.append(v, b), np.append(*helper_rule(X, y, "pca_lda")))}.""")

# %% [markdown]
# ## 4.2 The true error, exactly
#
# In a simulation we need not estimate the error, because we know the population. In group $k$, the
# sum $v^\top x + b$ is normal, with mean $v^\top \mu_k + b$ and standard deviation
# $s = \sqrt{v^\top \Sigma v}$. For equal groups, the rule's *true error* is therefore
#
# $$
# \tfrac12 \Phi\left(\frac{v^\top \mu_1 + b}{s}\right)
# + \tfrac12 \Phi\left(-\frac{v^\top \mu_2 + b}{s}\right). \tag{4.1}
# $$


# %%
def true_error(setting, v, b):
    z = (setting.means @ v + b) / np.sqrt(v @ setting.covariance @ v)
    return (ndtr(z[0]) + ndtr(-z[1])) / 2


# %% [markdown]
# We check it by classifying a great many new cases from the same population.

# %%
new_X, new_y = replace(setting, n=2_000_000 // setting.p).draw(random)
wrong = pd.Series((new_X @ v + b > 0) != new_y)

# %% tags=["prose"]
by_helper = setting.exact_error(fit(X, y, priors="equal"))
say(f"""Equation (4.1) gives {percent(true_error(setting, v, b), 2)}. On {len(wrong):,} new cases
the rule errs {percent(wrong.mean(), 2)} of the time, with a standard error of
{number(100 * wrong.sem())} points. Later chapters call `setting.exact_error(model)`. For plain LDA,
it and our function {agreement(true_error(setting, *helper_rule(X, y, "lda")), by_helper)}.""")

# %% [markdown]
# ## 4.3 Paper B's experiment
#
# The paper compares LDA with PCA+LDA by leave-one-out, in nine *cells*, or pairs of $n$ and $p$. It
# does not say how its data were generated, so **the generator here is our own choice**. We add a
# third method, *shrinkage LDA*, which pulls the estimated correlations towards zero by the formula
# of Ledoit and Wolf (2004). The helper fits the two methods that use no PCA.

# %%
methods = ["lda", "pca_lda", "shrinkage_lda"]


def fit_rule(X, y, method):
    return pca_lda(X, y) if method == "pca_lda" else helper_rule(X, y, method)


# %% [markdown]
# Leave-one-out refits the PCA for every row of every table, and the helper does that faster than a
# loop of ours. **This is the one place where it stands in for our PCA**, and it does so only while
# the two give the same rules. If you have changed `pca`, our own loop runs instead.


# %%
def matches_helper(X, y):
    return np.allclose(np.append(*pca_lda(X, y)), np.append(*helper_rule(X, y, "pca_lda")))


same_as_helper = all(matches_helper(*each.draw(random)) for each in design * 10)


# %%
def left_out_error(X, y, method):
    if same_as_helper or method != "pca_lda":
        return leave_one_out(X, y, method, priors="equal").error
    missed = []
    for i in range(len(y)):
        others = np.arange(len(y)) != i
        v, b = pca_lda(X[others], y[others])
        missed.append((X[i] @ v + b > 0) != y[i])
    return np.mean(missed)


# %% tags=["prose"]
if same_as_helper:
    say(f"They gave the same rule on {len(design) * 10} trial tables, so the helper stands in.")
else:
    say("Our PCA is not the helper's, so our own loop runs. Expect it to take a little longer.")

# %% [markdown]
# Here is the whole experiment, on the one table that we have drawn.


# %%
def experiment(setting, X, y, seed):
    """Return each method's leave-one-out error and true error."""
    records = []
    for method in methods:
        left_out = left_out_error(X, y, method)
        exact = true_error(setting, *fit_rule(X, y, method))
        records.append({"method": method, "left_out": left_out, "exact": exact})
    return records


pd.DataFrame(experiment(setting, X, y, seed)).round(3)

# %% [markdown]
# The paper stops there, with one table in each cell. But another table would give other figures.
# The helper `simulate` draws many tables from each setting, calls our function on each, and gathers
# the records into one tidy data frame, with a row for each. This is the slowest step in the
# lessons, so we draw only half our usual number of tables.

# %%
n_tables = max(n_datasets // 2, 2)
paper = simulate(design, experiment, n_tables, seed)

# %% tags=["prose"]
tables.table(
    exhibits.by_method(paper, "left_out"),
    f"""Mean leave-one-out error, in per cent, with a shift of {shift:g}. Standard errors are in
    brackets. In each cell, all the methods see the same {n_tables:,} tables.""",
    number="4.1",
)
say(f"""Beside LDA's, the error of PCA+LDA is
{tally(versus(paper, "left_out", "pca_lda", "lda"), "cell")}. ("Clearly" will always mean that a 95%
interval for the mean difference excludes zero.)""")

# %% [markdown]
# How much can a single table mislead? We turn each error back into a count of mistakes, find the
# middle 95% of the counts, and put the paper's own count beside them.


# %%
def middle_95(counts):
    return counts.quantile(0.025, "lower"), counts.quantile(0.975, "higher")


published = papers.MISTAKES.melt(var_name="method", value_name="published", ignore_index=False)
counts = paper[paper.method != "shrinkage_lda"].merge(published.reset_index(), how="left")
counts["mistakes"] = (counts.left_out * counts.n).round()
counts["cell"] = "n = " + counts.n.astype(str) + ", p = " + counts.p.astype(str)

# %%
grid = sns.FacetGrid(counts.replace(TITLES), col="method", height=1.2 + 0.35 * len(design))
dots = {"y": "cell", "linestyle": "none", "markersize": 5}
broad = {"linewidth": 7, "alpha": 0.25, "solid_capstyle": "butt"}
bars = {"errorbar": middle_95, "err_kws": broad, "color": style.INK}
grid.map_dataframe(sns.pointplot, x="mistakes", marker="|", label="simulated mean", **dots, **bars)
grid.map_dataframe(sns.pointplot, x="published", errorbar=None, color="C1", label="paper", **dots)
label_grid(grid.set_titles("{col_name}"), "leave-one-out mistakes", "", percent="")
figure(
    grid,
    f"""Could our generator have given paper B's table? Each dot is a count that it publishes, and
    each bar is the middle 95% of {n_tables:,} simulated counts.""",
    alt="For each method and cell, a dot for the published count on a bar of simulated ones.",
    number="4.2",
)

# %% tags=["prose"]
inside = [
    own.published.between(*middle_95(own.mistakes)).all()
    for _, own in counts.dropna(subset="published").groupby(["method", "cell"])
]
if inside:
    say(f"""Of the paper's {len(inside)} counts for these cells, {sum(inside)} lie within the bars.
    The longer the bar, the less one table says.""")
bayes = paper.groupby(["n", "p"]).bayes.first().rename("Bayes error")
tables.table(
    exhibits.by_method(paper, "exact").join(100 * bayes),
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
    rules = {method: fit_rule(X, y, method) for method in methods}
    return [{"method": method, "exact": true_error(setting, *rules[method])} for method in methods]


n = study_size
widths = [2, n // 8, n // 4, n // 2, 3 * n // 4]
settings = [Setting(n, p, distance, each) for each in populations for p in widths]
same_distance = simulate(settings, true_errors, n_datasets, seed)

# %% [markdown]
# Given a tidy table, seaborn's `relplot` draws the mean of `y` at each `x`. We ask it for bars of
# two standard errors each way. `BY_METHOD` gives each method its own colour, marker and dashes.

# %%
LINES = {"kind": "line", "errorbar": ("se", 2), "err_style": "bars", "err_kws": {"lw": 1}}
BAYES = {"y": settings[0].bayes_error, "color": style.GREY, "ls": ":", "label": "Bayes error"}

panels = {"col": "population", "col_wrap": min(len(populations), 2), "height": 2.6}
grid = sns.relplot(same_distance.replace(TITLES), x="p", y="exact", **panels, **LINES, **BY_METHOD)
grid.refline(**BAYES).set_titles("{col_name}").set(ylim=(0, None))
label_grid(grid, "number of variables p", "true error")
figure(
    grid,
    f"""Does PCA help when the problem is equally hard? Mean true error with {n} rows and a distance
    of {distance:g}. Bars span two standard errors each way.""",
    alt="One panel for each population, with lines of true error against p for three methods.",
    number="4.3",
)

# %% [markdown]
# What PCA does to the error shows best where the variables are most crowded.

# %%
crowded = same_distance[same_distance.p == widths[-1]]
mean_errors = crowded.pivot_table("exact", "population", "method", sort=False)
change = mean_errors.pca_lda - mean_errors.lda

# %% tags=["prose"]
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
# groups differ in a direction that has little. Unless they are very far apart, the rule of
# eigenvalues above 1 throws that direction away. PCA ranks directions by variance, and variance is
# not relevance.
#
# ## 4.5 As the variables overtake the rows
#
# The pooled covariance of two groups has $n - 2$ degrees of freedom. As $p$ nears that number, some
# direction will show almost no within-group spread by sheer luck. LDA divides by the spread, so it
# stakes everything on that direction. To see it happen we want a typical table at each $p$, neither
# lucky nor unlucky, so we draw many and take the one whose true error is the median.


# %%
def typical_table(setting):
    drawn = [setting.draw(random) for _ in range(51)]
    return sorted(drawn, key=lambda table: true_error(setting, *fit_rule(*table, "lda")))[25]


random = np.random.default_rng(seed)
frames = [Setting(n, p, distance) for p in (2, n // 4, n // 2, 3 * n // 4, n - 2)]
typical = {each: typical_table(each) for each in frames}


# %% tags=["prose"]
def frame(setting):
    rule, new = fit_rule(*typical[setting], "lda"), replace(setting, n=3 * n).draw(random)
    return exhibits.old_and_new_rows(*rule, typical[setting], new, true_error(setting, *rule))


slider(
    frame,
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

# %%
grid = sns.relplot(sweep.replace(TITLES), x="p", y="exact", height=3.9, **LINES, **BY_METHOD)
grid.ax.plot(theory, color=style.colour(4), linewidth=5, alpha=0.6, zorder=1, label="Deev–Raudys")
grid.refline(**BAYES).refline(x=n - 2, linestyle="-", linewidth=0.7).set(ylim=(0, None))
ticks = [2, n // 4, n // 2, n - 2, 2 * n, 4 * n, 8 * n]
grid.set(xscale="log", xticks=ticks, xticklabels=ticks).ax.minorticks_off()
label_grid(grid, "number of variables p (log scale)", "true error")
figure(
    grid,
    f"""What happens when $p$ passes $n$? Mean true error with {n} rows. The thin vertical line is
    at $p = n - 2$.""",
    alt="Lines of true error against p on a log scale, with a broad theoretical curve for LDA.",
    number="4.5",
)

# %% tags=["prose"]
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
    return [{"components": k, "exact": true_error(setting, *pca_lda(X, y, k))} for k in choices]


settings = [Setting(n, n // 2, distance, each) for each in populations]
by_count = simulate(settings, errors_by_components, n_datasets, seed)

# %%
colours = [style.colour(k) for k in (0, 4, 5, 1)][: len(populations)]  # none is a method's
lines = {"hue": "population", "style": "population", "markers": style.markers(len(populations))}
lines |= {"palette": colours, "dashes": False, "markeredgewidth": 0}
grid = sns.relplot(by_count, x="components", y="exact", height=3.3, **lines, **LINES)
grid.refline(**BAYES).set(xticks=by_count.components.unique(), ylim=(0, None))
label_grid(grid, "components kept", "true error")
figure(
    grid,
    f"How many components should be kept? Mean true error with {n} rows and {n // 2} variables.",
    alt="One line for each population, of true error against the number of components.",
    number="4.6",
)

# %% tags=["prose"]
best = by_count.pivot_table("exact", "population", "components", sort=False).idxmin(axis=1)
say(f"""Of the counts tried, the best is {listing(f"{k} for *{each}*" for each, k in best.items())}.
Where a line is nearly flat, another seed may favour another count.""")

# %% [markdown]
# ## 4.7 A measure of your own
#
# Strictly, the PCA must be refitted each time a case is left out, and `left_out_error` does so. It
# is quicker to do it once on the whole table, but then the left-out case has helped to choose the
# axes on which it is judged. Does that matter?
#
# A new question needs just one cell. Write a function of a setting, its table and a seed, return
# what you measure in a dictionary, and hand the function to `simulate`. Then `averages` gives the
# mean of each measure and its standard error (`sem`). To try another, copy this cell and change the
# copy. Nothing else in the chapter depends on it.


# %%
def pca_once(setting, X, y, seed):
    once = left_out_error(X @ pca(X)[1], y, "lda")
    refitted = left_out_error(X, y, "pca_lda")
    return {"once": once, "refitted": refitted, "difference": once - refitted}


averages(simulate(design[:3], pca_once, n_tables, seed)).round(3)

# %% [markdown]
# PCA done once flatters only if the difference is negative by more than about two standard errors.
# It need not flatter, because PCA does not see the groups. A step that does see them must always be
# refitted, as chapter 7 shows.
#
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
    "PCA never sees the groups. It helps only if they differ in the directions that it keeps.",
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
    carries none of it, and is the only one whose eigenvalue is above 1.""",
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
