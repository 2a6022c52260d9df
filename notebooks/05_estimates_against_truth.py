# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 5. Which estimate should you believe?
#
# We have met many ways to estimate a rule's error. On a real table we cannot tell which is closest,
# because the true error is unknown. In a simulation we can. This chapter puts every estimate beside
# the truth, and then does the same for the interval around it.

# %% [markdown] tags=["teaching"]
# > **Goals.** Judge an estimate by its bias, spread and RMSE. Know which estimates flatter, and
# > when .632+ fails. Check whether an interval keeps its promise.
# >
# > **Prerequisites.** The estimates of chapter 3, and the true error of chapter 4.

# %%
import numpy as np
import pandas as pd
import seaborn as sns
from statsmodels.stats.proportion import proportion_confint

from analysis import bootstrap, cross_validate, fit, leave_one_out, parameters
from analysis.lessons import (
    BY_ESTIMATE,
    ESTIMATE_TITLES,
    agreement,
    count,
    exercises,
    exhibits,
    figure,
    finding,
    label_grid,
    number,
    percent,
    points,
    record,
    references,
    say,
    style,
    tables,
    tally,
)
from analysis.studies.populations import Setting
from analysis.studies.simulation import simulate
from analysis.studies.summaries import accuracy, contrast, mean_records

# %% tags=["parameters"]
n_datasets = 100  # simulated in each setting
study_size = 40  # n
study_ratios = [0.05, 0.2, 0.4, 0.6]  # values of p / n
study_distances = [0.0, 1.0, 2.5, 4.0]  # between the groups; 0 is no signal
study_resamples = 100  # B, for each table
seed = 0

# %% tags=["prose"]
_ = parameters.check(
    n_datasets=n_datasets,
    study_size=study_size,
    study_ratios=study_ratios,
    study_distances=study_distances,
    study_resamples=study_resamples,
    seed=seed,
)

# %% [markdown]
# ## 5.1 One table, then many
#
# Each *setting* has two equal normal groups with $n$ rows in all, $p$ variables, and a Mahalanobis
# distance $\Delta$. We begin with one table from a setting in the middle of the range.

# %%
n = study_size
widths = sorted({max(round(ratio * n), 1) for ratio in study_ratios})
distances = sorted(set(study_distances))
focus = Setting(n, widths[(len(widths) - 1) // 2], distances[len(distances) // 2])
X, y = focus.draw(np.random.default_rng(seed))

# %% [markdown]
# The experiment fits LDA, and computes that rule's true error by equation (4.1). Then it pretends
# not to know it, and estimates it from the table alone: by the seven estimates of chapter 3, by
# leave-one-out, and by *k-fold* cross-validation, which leaves out one of $k$ = 10 parts at a time.


# %%
def experiment(setting, X, y, seed):
    """Return the true error of LDA, and every estimate of it."""
    result = bootstrap(X, y, study_resamples, seed=seed)
    return {
        "exact": setting.exact_error(result.model),
        **result.estimates.to_dict(),
        "leave_one_out": leave_one_out(X, y).error,
        "k_fold": cross_validate(X, y, n_folds=10, seed=seed).error,
        "singular": result.n_singular / study_resamples,
    }


first = experiment(focus, X, y, seed)

# %% tags=["prose"]
say(f"""For this table, with $n$ = {n}, $p$ = {focus.p} and $\\Delta$ = {focus.distance:g}, the true
error is {percent(first["exact"])}. The apparent error is {percent(first["apparent"])}, the .632+
estimate {percent(first[".632+"])} and leave-one-out {percent(first["leave_one_out"])}. One table
proves nothing, so `simulate` repeats the experiment {n_datasets:,} times in each of
{count(len(widths) * len(distances), "setting")}.""")

# %%
settings = [Setting(n, p, distance) for p in widths for distance in distances]
runs = simulate(settings, experiment, n_datasets, seed)

# %% [markdown]
# Three numbers sum up an estimate. Its *bias* is its mean excess over the true error, so a negative
# bias is optimism. Its *spread* is its standard deviation from table to table. Its *root mean
# squared error* (RMSE) is its typical distance from the truth, and suffers from both. We work them
# out for leave-one-out in our first setting, and let the helper `accuracy` do the rest.

# %%
own = runs[(runs.p == focus.p) & (runs.distance == focus.distance)]
miss = own.leave_one_out - own.exact
bias, spread, rmse = miss.mean(), own.leave_one_out.std(), np.sqrt(np.mean(miss**2))
summary = accuracy(runs, list(ESTIMATE_TITLES))

# %% tags=["prose"]
here = summary.loc[focus.p, focus.distance]
titles = {"bias": "bias", "spread": "spread", "rmse": "RMSE"}
shown = {title: exhibits.with_errors(here[key], here[f"{key}_se"]) for key, title in titles.items()}
tables.table(
    pd.DataFrame(shown).rename(ESTIMATE_TITLES),
    f"""How good is each estimate when $p$ = {focus.p} and $\\Delta$ = {focus.distance:g}? In
    points, with Monte Carlo standard errors in brackets. The mean true error is
    {percent(own.exact.mean())}.""",
    number="5.1",
)

# %% [markdown]
# To draw the estimates we want a *tidy* table, with a row for each estimate of each simulated
# table. The method `melt` makes one.


# %%
def tidy(runs, estimates):
    long = runs.melt(["p", "distance", "exact"], estimates, "estimate")
    return long.assign(estimate=long.estimate.map(ESTIMATE_TITLES), miss=long.value - long.exact)


# %%
two = tidy(own.head(200), ["on_resample", "leave_one_out"])
dots = {"hue": "estimate", "palette": BY_ESTIMATE["palette"], "alpha": 0.5, "linewidth": 0}
grid = sns.relplot(two, x="exact", y="value", col="estimate", height=3.2, legend=False, **dots)
limits = -0.01, two[["exact", "value"]].max(axis=None) + 0.02
for axes in grid.set_titles("{col_name}").set(xlim=limits, ylim=limits).axes.flat:
    axes.plot(limits, limits, color=style.GREY, linewidth=1)
label_grid(grid, "true error", "estimated error", percent="xy")
figure(
    grid,
    """Does a small bias mean a good estimate? Each dot is one table from that setting. A perfect
    estimate would put every dot on the diagonal.""",
    alt="Two scatter plots of estimated against true error, each with a diagonal line.",
    number="5.1",
)

# %% tags=["prose"]
say(f"""Leave-one-out has a bias of {number(100 * bias, 1, sign=True)} points, and on a single table
it typically misses by {points(rmse)}. Even an unbiased estimate needs an interval. Our three
figures and the helper's
{agreement([bias, spread, rmse], here.loc["leave_one_out", list(titles)])}.""")

# %% [markdown]
# ## 5.2 Which estimates flatter?
#
# Paper A, by Obiora-Ilouno, Nwoke and Uzuke (2016), scores each rule on its own resample, and
# welcomes a figure below the apparent error. But an estimate is better when it is closer to the
# truth, not when it is lower. The helper `contrast` averages a difference in each setting, and says
# whether it is clearly not zero.


# %%
def excess(estimate, over="exact"):
    indexed = runs.set_index(["p", "distance"])
    return contrast(indexed[estimate] - indexed[over], ["p", "distance"])


overall = runs[["exact", "apparent", "on_resample", "leave_one_out"]].mean()

# %%
LINES = {"kind": "line", "errorbar": ("se", 2), "err_style": "bars", "err_kws": {"lw": 1}}
PANELS = {"col": "distance", "col_wrap": min(len(distances), 2), "height": 2.7}

five = tidy(runs, ["on_resample", "apparent", "on_original", ".632+", "leave_one_out"])
grid = sns.relplot(five, x="p", y="miss", **PANELS, **LINES, **BY_ESTIMATE)
grid.refline(y=0, linestyle="-", linewidth=0.7, zorder=1)
grid.set_titles("distance {col_name:g}").set(xticks=widths)
label_grid(grid, "number of variables p", "estimate − true error")
figure(
    grid,
    f"""How does bias change with signal and crowding? Below the zero line an estimate is
    optimistic. Each panel is one distance, with {n} rows, and bars span two standard errors each
    way.""",
    alt="One panel for each distance, with a line of bias against p for each of five estimates.",
    number="5.2",
)

# %% tags=["prose"]
say(f"""The apparent error is {tally(excess("apparent"), "setting", "too low", "too high")}. Beside
it, paper A's score on the resample is {tally(excess("on_resample", "apparent"), "setting")}. The
score on the original rows is {tally(excess("on_original"), "setting", "too low", "too high")}.

Over all {len(runs):,} tables, the true error averages {percent(overall.exact, 0)} and leave-one-out
{percent(overall.leave_one_out, 0)}. The apparent error averages {percent(overall.apparent, 0)}, and
the score on the resample {percent(overall.on_resample, 0)}.""")

# %% [markdown]
# ## 5.3 Where .632+ fails
#
# A resample holds only about $0.63\,n$ different rows. So when $p$ is near $0.6\,n$, each resample
# has about as many variables as rows, although the table itself does not. Figure 4.5 shows what
# that does to LDA. The resamples' rules are then far worse than the rule we fitted, and their
# mistakes say little about it. This shows only when there is a signal to lose, so we look at the
# largest distance.

# %%
strong = runs[runs.distance == distances[-1]].groupby("p")
crowding = strong[["exact", "leave_one_out", ".632+", "leave_one_out_bootstrap", "singular"]].mean()

# %% tags=["prose"]
tables.table(
    crowding.set_axis(["true error", "leave-one-out", ".632+", "E", "singular resamples"], axis=1),
    f"""What does crowding do to .632+? Means with {n} rows and $\\Delta$ = {distances[-1]:g}. $E$
    is the leave-one-out bootstrap error, on which .632+ is built. A resample is singular if its
    pooled covariance is.""",
    percent,
    number="5.2",
)
widest = crowding.iloc[-1]
plus_at_widest = f"""With {count(widths[-1], "variable")} for {n} rows, .632+ averages
{percent(widest[".632+"], 0)} when the truth is {percent(widest.exact, 0)}."""
say(plus_at_widest)

# %% [markdown]
# ## 5.4 An interval that keeps its promise
#
# The usual 95% interval for a proportion $e$ of $N$ cases is that of Wilson (1927). With
# $z = 1.96$, its limits are
#
# $$
# \frac{Ne + z^2/2 \pm z \sqrt{Ne(1-e) + z^2/4}}{N + z^2}. \tag{5.1}
# $$


# %%
def wilson_limit(e, N, side, z=1.959963985):
    """Return the lower limit if side is -1, and the upper if it is +1."""
    return (N * e + z**2 / 2 + side * z * np.sqrt(N * e * (1 - e) + z**2 / 4)) / (N + z**2)


# %% [markdown]
# In statsmodels it is `proportion_confint`, which takes the number of mistakes and the number of
# cases. We try both on the leave-one-out error of every simulated table.

# %%
wilson = [wilson_limit(runs.leave_one_out, n, side) for side in (-1, +1)]
by_statsmodels = proportion_confint(runs.leave_one_out * n, n, method="wilson")

# %% tags=["prose"]
say(f"Our limits and those of statsmodels {agreement(wilson, by_statsmodels)}.")

# %% [markdown]
# The formula assumes independent trials. Leave-one-out trials are not independent: their rules
# share all but one row, so an unlucky table makes them fail together. The dependence is strong in
# two situations, when there are many variables for the rows, and when the rule is close to
# guessing. We measure it by
#
# $$
# h = \max\left(\frac{p}{n}, \; 0.4 \, \frac{e^2}{e_0^2}\right), \tag{5.2}
# $$
#
# where $e_0$ is the error of guessing (one half, for two equal groups), $e$ counts up to $e_0$, and
# $p/n$ counts up to 0.7. Then we use equation (5.1) with fewer cases than we have:
#
# $$
# \begin{aligned}
# N &= n/(1 + 4.5 \, h) && \text{lower limit,} \\
# N &= n/(1 + 1.25 \, h) && \text{upper limit.}
# \end{aligned} \tag{5.3}
# $$
#
# The lower limit loses more cases, because leave-one-out is more often far too high than far too
# low. And since even an excellent rule can make one mistake, that limit stays at 0 until there are
# two. The upper limit is never below Wilson's own. **These constants come from simulation, not from
# theory.** They were chosen on other tables than the ones here.


# %%
def widened(error, n, p):
    """Return the two limits, for a leave-one-out error in two equal groups."""
    e = np.minimum(error, 0.5)
    h = np.maximum(np.minimum(p / n, 0.7), 0.4 * (e / 0.5) ** 2)
    low = wilson_limit(e, n / (1 + 4.5 * h), -1)
    high = wilson_limit(e, n / (1 + 1.25 * h), +1)
    return np.where(error * n > 1.5, low, 0), np.maximum(high, wilson_limit(error, n, +1))


# %% [markdown]
# An interval's *coverage* is the share of tables for which it contains the true error. We know the
# true error of every simulated table, so we can count.

# %%
intervals = {"wilson": wilson, "widened": widened(runs.leave_one_out, n, runs.p)}
for kind, (low, high) in intervals.items():
    runs[f"{kind}_covers"] = (low <= runs.exact) & (runs.exact <= high)
    runs[f"{kind}_width"] = high - low
coverage = runs.groupby(["p", "distance"])[["wilson_covers", "widened_covers"]].mean()

# %%
covers = runs.rename(columns={"wilson_covers": "Wilson", "widened_covers": "widened"})
covers = covers.melt(["p", "distance"], ["widened", "Wilson"], "interval")
lines = {"hue": "interval", "style": "interval", "markers": ["o", "^"], "palette": ["k", "C1"]}
grid = sns.relplot(covers, x="p", y="value", **PANELS, **LINES, **lines, markeredgewidth=0)
grid.refline(y=0.95, color=style.GREY, linestyle=":", label="promised")
grid.set_titles("distance {col_name:g}").set(xticks=widths, ylim=(None, 1.01))
label_grid(grid, "number of variables p", "intervals that cover the true error")
figure(
    grid,
    "Do the intervals cover the truth 95% of the time? Bars span two standard errors each way.",
    alt="One panel for each distance, with lines of coverage against p for two intervals.",
    number="5.3",
)

# %% tags=["prose"]
worst = coverage.wilson_covers.idxmin()
covered = f"""Wilson's interval covers the truth in {percent(runs.wilson_covers.mean(), 0)} of all
{len(runs):,} tables, and the widened one in {percent(runs.widened_covers.mean(), 0)}."""
by_hand = widened(first["leave_one_out"], n, focus.p)
say(f"""{covered} Wilson's does worst at $p$ = {worst[0]} and $\\Delta$ = {worst[1]:g}, with
{percent(coverage.wilson_covers[worst], 0)}. In no setting is the widened one below
{percent(coverage.widened_covers.min(), 0)}. The price is width: on average it is
{number(runs.widened_width.mean() / runs.wilson_width.mean())} times as long.

For the table that we began with, it runs from {percent(by_hand[0])} to {percent(by_hand[1])}. That
and the interval of the helper `leave_one_out`
{agreement(by_hand, leave_one_out(X, y).interval)}.""")

# %% [markdown]
# ## 5.5 Every estimate in every setting
#
# These three tables are for reference. All their figures are in points. The columns are the
# apparent error (app.), the scores on the resample (res.) and on the original rows (orig.), the
# optimism-corrected estimate (corr.), $E$, .632, .632+, leave-one-out (LOO) and k-fold (CV).

# %% tags=["prose"]
short = ["app.", "res.", "orig.", "corr.", "E", ".632", ".632+", "LOO", "CV"]
for key, label in zip(titles, ["5.3", "5.4", "5.5"], strict=True):
    values = 100 * summary[key].unstack().set_axis(short, axis=1)
    tables.table(
        values.rename(index="{:g}".format).rename_axis(["p", "Δ"]),
        f"""The {titles[key]} of each estimate. No Monte Carlo standard error exceeds
        {100 * summary[f"{key}_se"].max():.1f}.""",
        formats=1,
        number=label,
        folded=True,
    )

# %% [markdown]
# ## 5.6 A measure of your own
#
# Any other estimate can be put to the same test in one cell. This one is the simplest of all: fit
# the rule to half of the rows, and test it on the other half. The same seed gives the tables of
# table 5.1 again. Replace the estimate with an idea of yours: nothing else depends on this cell.


# %%
def split_half(setting, X, y, seed):
    return {
        "exact": setting.exact_error(fit(X, y)),
        "split in half": np.mean(fit(X[::2], y[::2]).predict(X[1::2]) != y[1::2]),
        "leave-one-out": leave_one_out(X, y).error,
    }


accuracy(simulate([focus], split_half, n_datasets, seed))[["bias", "spread", "rmse"]].round(3)

# %% [markdown]
# ## 5.7 Recap and advice

# %% tags=["prose"]
flatters = (excess("apparent").sign < 0).mean() > 0.5
finding(
    "Testing a rule on its own rows flatters it."
    if flatters
    else "In this run, testing a rule on its own rows does not clearly flatter it.",
    f"""In simulations where the true error averages {percent(overall.exact, 0)}, that test gives
    {percent(overall.apparent, 0)}, and a published resampling recipe gives
    {percent(overall.on_resample, 0)}. Leaving each row out in turn gives
    {percent(overall.leave_one_out, 0)}.""",
    rank=2,
    section="5.2",
)
too_high = excess(".632+").loc[widths[-1], distances[-1]]
finding(
    "The .632+ estimate can be far too high when variables are many for the rows."
    if too_high["sign"] > 0 and too_high["mean"] > 0.04
    else "The most crowded setting here does not show .632+ failing.",
    plus_at_widest,
)
narrow = runs.wilson_covers.mean() < 0.95 - 2 * np.sqrt(0.95 * 0.05 / len(runs))
finding(
    "The usual 95% interval for an error rate is too narrow."
    if narrow
    else "In this run the usual 95% interval is not clearly too narrow.",
    covered,
)
largest = summary.bias.abs().groupby("estimate", observed=True).max()
typical = summary.rmse.unstack()
say(f"""So, for a table of your own whose rows are independent:

1. **Quote leave-one-out, with the widened interval.** Its bias here was at most
{points(largest["leave_one_out"])}. If it costs too much, 10-fold cross-validation will do (at most
{points(largest["k_fold"])}).
2. **Take .632+ as a second opinion, and only with at least four rows to a variable.** Its RMSE was
below leave-one-out's in {(typical[".632+"] < typical.leave_one_out).sum()} of
{count(len(typical), "setting")}. But its bias depends on a signal that you do not know, and it
comes with no interval.
3. **Do not quote the apparent error, or either of paper A's scores.** Their bias reached
{points(largest[["apparent", "on_resample", "on_original"]].max())}.""")
record(
    "estimates_against_truth",
    accuracy=summary.reset_index().to_dict("records"),
    coverage=mean_records(runs, ["p", "distance"], ["wilson_covers", "widened_covers"]),
)

# %% [markdown] tags=["teaching"]
# ## 5.8 Exercises

# %% tags=["teaching"]
chooser = np.random.default_rng([seed, 5])
rows, variables, mistakes = chooser.integers([40, 12, 3], [61, 25, 9])
exercises.exercise(
    "5.1",
    "by hand",
    f"""A rule for two equal groups, with {variables} variables, makes {mistakes} leave-one-out
    mistakes in {rows} rows. What is the upper limit of the widened interval?""",
)

# %% tags=["solution"]
# Solution
rate = mistakes / rows
dependence = max(variables / rows, 0.4 * (rate / 0.5) ** 2)
cases = rows / (1 + 1.25 * dependence)
limit, unwidened = wilson_limit(rate, cases, +1), wilson_limit(rate, rows, +1)
exercises.solution(
    f"""Equation (5.2) gives $h$ = {dependence:.4f}, so $N$ = {cases:.2f}. With $e$ = {rate:.4f},
    equation (5.1) gives **{limit:.4f}**. With all {rows} cases it would be {unwidened:.4f}.""",
    limit,
    working=f"""
        e = {mistakes} / {rows}
        h = max({variables} / {rows}, 0.4 * (e / 0.5) ** 2)
        wilson_limit(e, {rows} / (1 + 1.25 * h), +1)
    """,
    mistakes={
        unwidened: "That is Wilson's own limit. Use the smaller N of equation (5.3).",
        wilson_limit(rate, rows / (1 + 4.5 * dependence), +1): "That N is for the lower limit.",
    },
    hint="Find h by equation (5.2), then N by (5.3), and put N into (5.1) with the plus sign.",
)

# %% tags=["teaching"]
width, tolerance = chooser.choice(widths), chooser.choice([0.035, 0.045, 0.055, 0.065])
exercises.exercise(
    "5.2",
    "in code",
    f"""`runs` has one row for each simulated table. Among those with `p` equal to {width}, in what
    share is `leave_one_out` within {tolerance:g} of the true error, `exact`?""",
)

# %% tags=["solution"]
# Solution
gaps = (runs.leave_one_out - runs.exact)[runs.p == width]
close = np.mean(gaps.abs() <= tolerance)
exercises.solution(
    f"The share is **{close:.4f}**, of {len(gaps):,} tables.",
    close,
    working=f"""
        chosen = runs[runs.p == {width}]
        np.mean((chosen.leave_one_out - chosen.exact).abs() <= {tolerance:g})
    """,
    mistakes={
        np.mean(gaps <= tolerance): "That counts estimates that are far too low. Use abs.",
        1 - close: "That is the share that miss by more.",
    },
    hint="Pick the rows, and find each miss as section 5.1 does. Then compare its size.",
)

# %% tags=["teaching"]
size = chooser.integers(5, 11) * 10
exercises.exercise(
    "5.3",
    "interpret",
    f"""A study of {size} patients and {0.6 * size:.0f} variables reports an apparent error of 0%, a
    leave-one-out error of 10% and a .632+ estimate of 22%. The authors quote 22%, "to be safe".
    What would you advise?""",
)

# %% tags=["solution"]
# Solution
exercises.solution(f"""With $p/n = 0.6$, a resample has about {0.632 * size:.0f} different patients
for {0.6 * size:.0f} variables. That is where .632+ is biased upwards, so 22% is not caution but
another mistake. They should quote 10% with its widened interval, which states the caution honestly.
Shrinkage LDA may well give them a better rule.""")

# %% tags=["prose"]
references("obiora-2016", "wilson-1927")
