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
from analysis.paths import ADMISSIONS, locate
from analysis.report.notebook import Report

# %% tags=["parameters"]
table = None  # a file name or a DataFrame; None is the bundled table
group = "group"  # the column that holds the groups
features = None  # a list of columns; None takes all that suit
exclude = []  # columns to leave out
id = None  # a column that names rows in the report
cluster = "auto"  # a column whose rows belong together, or "none"
gaps = "auto"  # "drop" incomplete rows, or "fill" them
predict = None  # a file or a DataFrame of new cases to classify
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
    locate(ADMISSIONS if table is None else table),
    group,
    features,
    exclude=exclude,
    id=id,
    cluster=cluster,
    gaps=gaps,
    predict=locate(predict),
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
report = Report(result, save_to)

# %%
report.show("findings", about)
report.show("scores")

# %%
report.show("rows")
report.show("rule")
report.show("predictors")

# %%
report.show("error")
report.show("thresholds")
report.show("mistakes")
report.show("new_cases")

# %%
report.show("comparison")
report.show("checks")
report.show("methods")

# %%
report.show("reading")
report.show("means")
report.show("functions")
report.show("bootstrap")

# %%
report.finish(table=table, predict=predict)
