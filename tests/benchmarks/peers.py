"""Times the public functions beside MASS, ipred and scikit-learn, on one thread each.

Every peer first has to give our answer on the same resamples. Arguments select cases by name.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from threadpoolctl import threadpool_limits

from analysis import bootstrap, cross_validate, leave_one_out
from analysis.models.arguments import prepare
from analysis.models.covariance import whole_moments
from analysis.models.methods.shrinkage_lda import ShrinkageLDA
from analysis.resampling.plans import Folds

# work, method, n, p, groups, our resamples, the peers' fits, target
CASES = [
    ("bootstrap", "lda", 50, 5, 2, 10_000, 200, 250),
    ("bootstrap", "lda", 1000, 20, 3, 2000, 100, 25),
    ("bootstrap", "lda", 20_000, 50, 2, 500, 20, 8),
    ("leave-one-out", "lda", 200_000, 50, 3, None, None, 10),
    ("leave-one-out", "pca_lda", 100, 30, 2, None, 100, 12),
    ("leave-one-out", "pca_lda", 100, 90, 2, None, 100, 5),
    ("leave-one-out", "pca_lda", 70, 600, 7, None, 70, 5),
    ("leave-one-out", "shrinkage_lda", 70, 600, 7, None, 70, 5),
    ("bootstrap", "pca_lda", 70, 600, 7, 500, 50, 5),
    ("bootstrap", "shrinkage_lda", 70, 600, 7, 500, 20, 5),
    ("bootstrap", "lda", 3000, 10, 100, 200, 20, 5),
    ("bootstrap", "lda", 40, 30, 2, 2000, 100, 5),
    ("bootstrap", "lda", 1000, 200, 2, 200, 20, 5),
    ("bootstrap", "lda", 200_000, 3, 2, 200, 10, 5),
    ("bootstrap", "shrinkage_lda", 5000, 30, 3, 500, 20, 5),
    ("bootstrap", "pca_lda", 5000, 30, 3, 500, 20, 5),
    ("leave-one-out", "lda", 50, 5, 2, None, None, 5),
    ("leave-one-out", "lda", 1000, 20, 3, None, None, 5),
    ("leave-one-out", "shrinkage_lda", 2000, 20, 2, None, 100, 5),
    ("10-fold", "lda", 150, 4, 3, None, 10, 5),
    ("10-fold", "lda", 100_000, 30, 3, None, 10, 5),
    ("10-fold", "lda", 1000, 200, 2, None, 10, 5),
    ("10-fold", "shrinkage_lda", 100_000, 30, 3, None, 10, 5),
    ("10-fold", "pca_lda", 300, 2000, 3, None, 10, 5),
    ("bootstrap", "qda", 150, 4, 3, 10_000, 200, 100),
    ("leave-one-out", "qda", 100_000, 20, 3, None, None, 5),
]


def quickest(run):
    """The least time of several runs, and the answer."""
    times = []
    while sum(times) < 1 or len(times) < 2:
        start = time.perf_counter()
        answer = run()
        times.append(time.perf_counter() - start)
    return min(times), answer


def make_table(n, p, groups):
    """Equal groups, so that scikit-learn's divisor of n, against our n - K, changes no class."""
    random = np.random.default_rng([n, p])
    y = random.permutation(np.arange(n) % groups)
    shared = random.normal(size=(n, 3)) @ random.normal(scale=0.5, size=(3, p))
    return random.normal(size=(n, p)) + shared + random.normal(0, 1.5 / p**0.5, (groups, p))[y], y


def shrinkage_offsets(X, y, weights):
    """What we add to the groups' constants. The peer is given these, untimed, in its own scale."""
    rows = np.repeat(np.arange(len(y)), weights)
    offsets = ShrinkageLDA().metric(whole_moments(prepare(X[rows], y[rows]))).offsets[0]
    offsets *= len(rows) / (len(rows) - len(offsets))
    return np.diff(offsets) if len(offsets) == 2 else offsets


def scikit_learn(X, y, counts, work, method, solver, offsets):
    """The mean over rows of the mistakes made while left out."""
    priors, wrong = np.bincount(y) / len(y), np.zeros(len(y))
    for weights, offset in zip(counts, offsets, strict=True):
        rows = np.repeat(np.arange(len(y)), weights)
        new = slice(None) if work == "bootstrap" else weights == 0
        train, groups, test, options = X[rows], y[rows], X[new], {}
        if method == "pca_lda":
            spread = train.std(axis=0, ddof=1)
            pca = PCA().fit(train / spread)
            kept = min((pca.explained_variance_ > 1).sum(), np.count_nonzero(weights) - len(priors))
            train, test = (each @ (pca.components_[:kept] / spread).T for each in (train, test))
        elif method == "shrinkage_lda" or X.shape[1] > len(y) / 2:
            # In within-group SDs, its shrinkage target and its pseudo-inverse are ours.
            within = (
                train - np.array([train[groups == k].mean(0) for k in range(len(priors))])[groups]
            )
            spread = within.std(axis=0)
            train, test = train / spread, test / spread
            if method == "shrinkage_lda":
                options["shrinkage"] = ledoit_wolf_shrinkage(within / spread, assume_centered=True)
        kind = QuadraticDiscriminantAnalysis if method == "qda" else LinearDiscriminantAnalysis
        rule = kind(solver=solver, priors=priors, **options).fit(train, groups)
        if method == "shrinkage_lda":
            rule.intercept_ += offset
        wrong[new] += (rule.predict(test) != y[new]) * (weights[new] == 0)
    absent = (counts == 0).sum(axis=0)
    return np.mean(wrong[absent > 0] / absent[absent > 0])


def r_has(package):
    probe = ["Rscript", "-e", f"library({package})"]
    return shutil.which("Rscript") and not subprocess.run(probe, capture_output=True).returncode


def r_peers(X, y, counts, work, method):
    with tempfile.TemporaryDirectory() as folder:
        for name, values in {"x": X, "y": y, "counts": counts}.items():
            values.astype(float).tofile(Path(folder, name))
        call = ["Rscript", Path(__file__).with_suffix(".R"), folder, work, method, str(X.shape[1])]
        printed = subprocess.check_output(
            call, text=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        )
    lines = (line.split("\t") for line in printed.splitlines())
    return {name: (float(seconds), float(answer)) for name, seconds, answer, _ in lines}


def ours(X, y, work, method, resamples, fits):
    """Our seconds per fit, the plan for the peers, and our answer on that plan."""
    n = len(y)
    if work == "bootstrap":
        seconds, _ = quickest(lambda: bootstrap(X, y, resamples, method=method).estimates)
        random, groups = np.random.default_rng(0), [np.flatnonzero(y == k) for k in np.unique(y)]
        indices = np.hstack([random.choice(rows, (fits, len(rows))) for rows in groups])
        answer = bootstrap(X, y, indices=indices, method=method).estimates[
            "leave_one_out_bootstrap"
        ]
        return seconds / resamples, np.array([np.bincount(i, minlength=n) for i in indices]), answer
    if work == "10-fold":
        seconds, answer = quickest(lambda: cross_validate(X, y, method=method).error)
        sample = prepare(X, y)
        folds = sample.unsort(Folds(sample, 10, 1, 0).of_row[0])
        return seconds / 10, (folds != np.arange(10)[:, None]).astype(int), answer
    seconds, predicted = quickest(lambda: leave_one_out(X, y, method).predicted)
    return seconds / n, 1 - np.eye(fits or 1, n, dtype=int), np.mean((predicted != y)[:fits])


def compare(work, method, n, p, groups, resamples, fits, has_r):
    X, y = make_table(n, p, groups)
    seconds, counts, answer = ours(X, y, work, method, resamples, fits)
    peers = {}
    if has_r and method != "shrinkage_lda":
        peers = r_peers(X, y, counts, work if fits else "shortcut", method)
    offsets = [shrinkage_offsets(X, y, w) if method == "shrinkage_lda" else 0 for w in counts]
    solvers = {"shrinkage_lda": ["lsqr"], "qda": ["svd", "eigen"]}.get(method, ["svd", "lsqr"])
    for solver in solvers if fits else []:
        took, theirs = quickest(
            lambda s=solver: scikit_learn(X, y, counts, work, method, s, offsets)
        )
        peers[f"scikit-learn {solver}"] = took / fits, theirs
    # MASS breaks near-ties at random, and scikit-learn weights the groups' covariances by the
    # priors, so a case or two on the boundary may differ.
    agreeing = {k: took for k, (took, theirs) in peers.items() if abs(theirs - answer) <= 0.005}
    assert agreeing or not peers, f"we got {answer}, and the peers {peers}"
    if not peers:
        return "skipped: needs R"
    fastest = min(peers, key=lambda name: peers[name][0])
    differing = "".join(f"; {name} answers differently" for name in peers.keys() - agreeing.keys())
    return (
        f"{peers[fastest][0] / seconds:.1f}x | {fastest}, {1000 * peers[fastest][0]:.3g} ms a "
        f"fit{differing}"
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    has_r = r_has("MASS") and r_has("ipred")
    if not has_r:
        print("R with MASS and ipred was not found, so only scikit-learn is timed.\n")
    print("| Work | Target | Ratio | Fastest peer |\n|---|---|---|---|")
    for *case, target in CASES:
        title = "{}, {}, {:,} x {:,}, {} groups".format(*case)
        if all(word in title for word in sys.argv[1:]):
            with threadpool_limits(1):
                print(f"| {title} | {target}x | {compare(*case, has_r)} |", flush=True)
