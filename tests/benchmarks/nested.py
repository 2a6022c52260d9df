"""Times the procedures that choose inside each fit, and what clusters cost, on one thread each."""

import os
import subprocess
import tempfile
import time
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from peers import make_table, quickest, r_has
from scipy.stats import f
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest, SequentialFeatureSelector
from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from analysis import bootstrap, cross_validate, fit, leave_one_out
from analysis.models.methods.pca_lda import COMPONENT_COUNTS


def best_method():
    X, y = make_table(200, 20, 2)
    reducers = [make_pipeline(StandardScaler(), PCA(k)) for k in COMPONENT_COUNTS if k <= 20]
    shrunk = LinearDiscriminantAnalysis("lsqr", shrinkage="auto")
    rules = [LinearDiscriminantAnalysis(), shrunk, QuadraticDiscriminantAnalysis()]
    assert len(reducers) + len(rules) == len(fit(X, y, "best").candidates)
    steps = Pipeline([("reduce", "passthrough"), ("rule", LinearDiscriminantAnalysis())])
    search = GridSearchCV(steps, [{"rule": rules}, {"reduce": reducers}], cv=5)
    theirs = quickest(lambda: cross_val_score(search, X, y, cv=10))[0]
    ours = quickest(lambda: cross_validate(X, y, method="best").error)[0]
    print(f"| `method=best` in 10-fold, 200 x 20 | 20x | {theirs / ours:.0f}x | GridSearchCV |")


def selection(n, p):
    X, y = make_table(n, p, 2)
    ours = quickest(lambda: leave_one_out(X, y, select=5).error)[0] / n
    # Five times its first and cheapest step, with the fewest folds that it allows.
    start, rule = time.perf_counter(), LinearDiscriminantAnalysis()
    SequentialFeatureSelector(rule, n_features_to_select=1, cv=2).fit(X[1:], y[1:])
    peers = {"SequentialFeatureSelector": 5 * (time.perf_counter() - start)}
    if p < n and r_has("klaR"):  # it refuses a wide table
        peers["greedy.wilks"] = klar(X[1:], y[1:])
    fastest = min(peers, key=peers.get)
    title = f"`select=5` in leave-one-out, {n} x {p:,}"
    print(f"| {title} | 100x | {peers[fastest] / ours:.0f}x | {fastest} |")


def screening():
    X, y = make_table(100, 6000, 2)
    peer = make_pipeline(SelectKBest(k=50), LinearDiscriminantAnalysis())
    theirs = quickest(lambda: cross_val_score(peer, X, y, cv=LeaveOneOut()))[0]
    ours = quickest(lambda: leave_one_out(X, y, screen=50).error)[0]
    print(
        f"| `screen=50` in leave-one-out, 100 x 6,000 | 20x | {theirs / ours:.0f}x | SelectKBest |"
    )


def klar(X, y):
    """It stops at a P-value, so it gets one just below our sixth step's, and may stop sooner."""
    steps = fit(X, y, select=6).steps
    levels = f.sf(steps.F, 1, len(y) - 2 - np.arange(6))
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(table := Path(folder, "table.csv"), np.column_stack([y, X]), delimiter=",")
        script = Path(__file__).with_name("selection.R")
        call = ["Rscript", script, table, str(0.999 * levels[5])]
        printed = subprocess.check_output(
            call, text=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        )
    seconds, *columns = printed.split()
    assert [int(column) for column in columns] == list(steps.predictor[: len(columns)])
    assert len(columns) <= 5
    return float(seconds)


def clusters():
    plans = {
        "10-fold": lambda **options: cross_validate(**options).error,
        "bootstrap": lambda **options: bootstrap(n_resamples=500, **options).estimates,
        "leave-one-out": lambda **options: leave_one_out(**options).error,
    }
    for (title, plan), method in product(plans.items(), ["lda", "qda", "shrinkage_lda"]):
        ratios = []
        for n, p, size in [(200, 10, 5), (2000, 20, 5), (5000, 20, 100)]:
            X, y = make_table(n, p, 2)
            labels = np.argsort(np.argsort(y, kind="stable")) // size
            call = partial(plan, X=X, y=y, method=method)
            by_row, by_cluster = (quickest(partial(call, clusters=c))[0] for c in (None, labels))
            refitted = title == "leave-one-out" and method == "shrinkage_lda"
            ratios.append(f"{by_cluster / by_row * (size if refitted else 1):.2f}")
        print(f"| {title} | {method} | {' | '.join(ratios)} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        print("| Work | Target | Ratio | Fastest peer |\n|---|---|---|---|")
        best_method()
        screening()
        selection(200, 20)
        selection(60, 2000)
        print("\n| Plan | Method | 200 x 10, by 5 | 2,000 x 20, by 5 | 5,000 x 20, by 100 |")
        print("|---|---|---|---|---|")
        clusters()
