# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Results

# %%
from analysis import analyse, read_table
from analysis.display import output
from analysis.paths import ADMISSIONS, locate
from analysis.results import record, spreadsheets
from analysis.results.sections import (
    bootstrap,
    checks,
    comparison,
    error,
    findings,
    functions,
    means,
    methods,
    mistakes,
    new_cases,
    overview,
    predictors,
    reading,
    rows,
    rule,
    thresholds,
)

# %% tags=["parameters"]
table = None  # a file name; None is the bundled table
group = "group"  # the column that holds the groups
features = None  # a list of columns; None takes all that suit
exclude = []  # columns to leave out
id = None  # a column that names rows in the report
cluster = "auto"  # a column whose rows belong together, or "none"
gaps = "auto"  # "drop" incomplete rows, or "fill" them
predict = None  # a file of new cases to classify
about = None  # a paragraph on where the table is from
save_to = None  # a folder for the predictions, figures and tables

method = "auto"  # "lda", "shrinkage_lda", "pca_lda", "qda", "logistic" or "best"
priors = "proportional"  # "equal", or a share for each group, by name
components = None  # for PCA+LDA: a count, a share or "best"; None keeps eigenvalues above 1
transform = None  # "log" takes logs of the measurements that are never negative
screen = None  # keep so many predictors, those of largest F; or "best"
select = None  # a number of predictors, "stepwise" or "best"
threshold = None  # two groups: the probability above which a case is called positive
positive = None  # the group that is called positive; None is the last
seed = 0
n_resamples = "auto"
stratified = True
n_folds = 10
n_repeats = 5

# For a file that is ambiguous. The message that refuses it names the one to set.
sheet = None
header = None
separator = None
decimal = None
encoding = None
missing = []
below_limit = None
categorical = []
numeric = []

# %%
data = read_table(
    locate(table or ADMISSIONS),
    group,
    features,
    exclude=exclude,
    id=id,
    cluster=cluster,
    gaps=gaps,
    predict=predict and locate(predict),
    sheet=sheet,
    header=header,
    separator=separator,
    decimal=decimal,
    encoding=encoding,
    missing=missing,
    below_limit=below_limit,
    categorical=categorical,
    numeric=numeric,
)
print(data)

# %%
result = analyse(
    data,
    method=method,
    priors=priors,
    components=components,
    transform=transform,
    screen=screen,
    select=select,
    threshold=threshold,
    positive=positive,
    seed=seed,
    n_resamples=n_resamples,
    stratified=stratified,
    n_folds=n_folds,
    n_repeats=n_repeats,
)

# %% tags=["prose"]
output.begin(save_to)
overview.show(result, about)
findings.show(result)
overview.show_scores(result)

# %% tags=["prose"]
rows.show(result)
rule.show(result)
predictors.show(result)

# %% tags=["prose"]
error.show(result)
thresholds.show(result)
mistakes.show(result)
new_cases.show(result)

# %% tags=["prose"]
comparison.show(result)
checks.show(result)
methods.show(result)

# %% tags=["prose"]
reading.show(result)
means.show(result)
functions.show(result)
bootstrap.show(result)

# %% tags=["prose"]
output.references(
    *("box-1949", "delong-1988", "efron-1983", "efron-1997", "fisher-1936"),
    *("lachenbruch-1968", "ledoit-2004", "obuchowski-1997", "wilson-1927"),
)

# %% tags=["prose"]
for key, section in record.sections(result).items():
    output.record(key, section)
if save_to:
    spreadsheets.write_all(result, save_to)
