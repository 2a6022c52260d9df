format_version: 1
table: ../../../data/admissions.csv
group: group
features: null
exclude: []
id: null
cluster: auto
gaps: auto
predict: null
sheet: null
header: null
separator: null
decimal: null
encoding: null
missing: []
below_limit: null
categorical: []
numeric: []
method: shrinkage_lda
priors: equal
components: null
select: 2
threshold: null
positive: null
seed: 5
n_resamples: 100
stratified: true
n_folds: 10
n_repeats: 5
bayes_prior: 0.7
bayes_distance: 2.0
bayes_correlation: 0.5
n_datasets: 100
cells:
- [30, 10]
- [30, 20]
- [30, 30]
- [100, 10]
- [100, 20]
- [100, 30]
- [100, 50]
- [100, 70]
- [100, 90]
shift: 1.0
populations: [shift, sparse, correlated, hidden]
distance: 3.0
study_size: 40
study_ratios: [0.05, 0.2, 0.4, 0.6]
study_distances: [0.0, 1.0, 2.5, 4.0]
study_resamples: 100
chapters: null
exercises: null
title: null
about: null
