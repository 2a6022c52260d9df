"""The methods written the slow, plain way, one fit at a time, sharing no code with `analysis`."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.covariance import ledoit_wolf_shrinkage

METHODS = ["lda", "pca_lda", "shrinkage_lda"]


def table(n, p, groups=2, seed=0, shift=0.8):
    """Correlated predictors in different units, and groups as equal as n allows."""
    return _draw(np.arange(n) % groups, p, seed, shift)


def uneven(n, p, groups=2, seed=0, shift=0.3):
    """The same, with the last group about twice as large as the first."""
    ends = np.linspace(1, 2, groups).cumsum()
    return _draw(np.searchsorted(ends / ends[-1] * n, np.arange(n), "right"), p, seed, shift)


def _draw(groups, p, seed, shift):
    random = np.random.default_rng(seed)
    y = random.permutation(groups)
    noise = random.normal(size=(len(y), p)) + 0.6 * random.normal(size=(len(y), 1))
    X = noise + shift * random.normal(size=(y.max() + 1, p))[y]
    return X * random.uniform(0.5, 20, p), y


def shares(y):
    return np.bincount(y) / len(y)


def odd_priors(y):
    """Neither equal nor proportional."""
    weights = 1 / np.arange(1, y.max() + 2) ** 1.5
    return weights / weights.sum()


def residuals(X, y):
    means = np.array([X[y == k].mean(axis=0) for k in range(y.max() + 1)])
    return means, X - means[y]


def posterior(X, y, new, priors, method="lda", components=None, clusters=None):
    """Fit to X and y, and give the posterior probabilities of the new rows."""
    if method == "qda":
        groups = (X[y == k] for k in range(len(priors)))
        normals = [multivariate_normal(rows.mean(axis=0), np.cov(rows.T)) for rows in groups]
        densities = np.column_stack([normal.logpdf(new) for normal in normals])
        return softmax(np.log(priors) + densities, axis=1)
    varies = np.ptp(X, axis=0) > 0
    X, new = X[:, varies], new[:, varies]
    if method == "pca_lda":
        centre, sd = X.mean(axis=0), X.std(axis=0, ddof=1)
        _, singular, axes = np.linalg.svd((X - centre) / sd, full_matrices=False)
        count = components or (singular**2 / (len(X) - 1) > 1 + 1e-10).sum()
        rank = np.linalg.matrix_rank(residuals(X / sd, y)[1], tol=1e-6)
        axes = axes[: max(min(count, rank), 1)].T
        X, new = (X - centre) / sd @ axes, (new - centre) / sd @ axes
    means, left = residuals(X, y)
    freedom = len(X) - len(means)
    sd = np.sqrt((left**2).sum(axis=0) / freedom)
    correlation, constants = (left / sd).T @ (left / sd) / freedom, np.log(priors)
    if method == "shrinkage_lda":
        amount = ledoit_wolf_shrinkage(left / sd, assume_centered=True)
        shrunk = (1 - amount) * correlation + amount * np.eye(len(sd))
        trace = np.trace(np.linalg.solve(shrunk, correlation))
        spread = trace / (1 - (1 - amount) * trace / freedom) * freedom / (freedom - 2)
        if clusters is not None:
            spread = clustered_spread(left / sd, y, clusters, shrunk, amount)
        correlation, constants = shrunk, constants + spread / (2 * np.bincount(y))
    values, vectors = np.linalg.eigh(correlation)
    whiten = vectors[:, values >= 1e-8] / np.sqrt(values[values >= 1e-8])
    distances = ((((new[:, None] - means) / sd) @ whiten) ** 2).sum(axis=2)
    return softmax(constants - distances / 2, axis=1)


def clustered_spread(left, y, clusters, shrunk, amount):
    """Each group's T, as the manual defines it, from the standardised residuals."""
    table = pd.DataFrame(left).groupby([y, clusters])
    between, sizes = table.transform("mean").to_numpy(), table.size()
    f = len(y) - y.max() - 1
    f_b = len(sizes) - y.max() - 1

    def new_case(rows, freedom):
        mean_square = np.trace(np.linalg.solve(shrunk, rows.T @ rows)) / freedom
        return mean_square / (1 - (1 - amount) * mean_square / f)

    def each_cluster(a):
        t_c = t_w + a * sizes
        return t_c, 1 / (1 + (1 - amount) * t_c / f)

    def mean(values, unseen):
        pulls = sizes * unseen
        return (pulls * values).groupby(level=0).sum() / pulls.groupby(level=0).sum()

    def surplus(a):
        t_c, unseen = each_cluster(a)
        expected = (t_c * unseen).sum() - mean(t_c * unseen, unseen).sum()
        return expected - np.trace(np.linalg.solve(shrunk, between.T @ between))

    t_w = new_case(left - between, f - f_b)
    a = brentq(surplus, 0, 1e9) if surplus(0) < 0 else 0
    share = (between**2).sum() / (left**2).sum()
    v = 1 / (share**2 / f_b + (1 - share) ** 2 / (f - f_b))
    return mean(*each_cluster(a)).to_numpy() * v / (v - 2)


def held_out(X, y, folds, rule):
    """Posteriors of each fold's rows, from rule(X, y, new) fitted to the other rows."""
    found = np.empty((len(y), y.max() + 1))
    for fold in np.unique(folds):
        held = folds == fold
        found[held] = rule(X[~held], y[~held], X[held])
    return found


def wilks(X, y):
    within, total = residuals(X, y)[1], X - X.mean(axis=0)
    return np.linalg.det(within.T @ within) / np.linalg.det(total.T @ total)


def forward(X, y, count, terms=None):
    """The columns that enter, term by term, and Wilks' lambda after each term."""
    terms, inside, lambdas = list(terms or [[j] for j in range(X.shape[1])]), [], []
    for _ in range(count):
        best = min(terms, key=lambda term: wilks(X[:, inside + term], y))
        terms.remove(best)
        inside += best
        lambdas.append(wilks(X[:, inside], y))
    return inside, lambdas


def stepwise(X, y):
    """The columns that stay in, and each step's column and F."""

    def f(column, others):
        ratio = wilks(X[:, others], y) / wilks(X[:, [*others, column]], y)
        return (ratio - 1) * (len(y) - y.max() - 1 - len(others)) / y.max()

    inside, steps = [], []
    while True:
        leaving = {j: f(j, [k for k in inside if k != j]) for j in inside}
        entering = {j: f(j, inside) for j in range(X.shape[1]) if j not in inside}
        if leaving and min(leaving.values()) <= 2.71:
            steps.append(min(leaving.items(), key=lambda pair: pair[1]))
            inside.remove(steps[-1][0])
        elif entering and max(entering.values()) >= 3.84:
            steps.append(max(entering.items(), key=lambda pair: pair[1]))
            inside.append(steps[-1][0])
        else:
            return inside, steps


def within_groups(y, n_resamples, seed=0):
    random = np.random.default_rng(seed)
    rows = [np.flatnonzero(y == k) for k in np.unique(y)]
    return np.hstack([random.choice(each, (n_resamples, len(each))) for each in rows])


def bootstrap_estimates(X, y, indices, classify):
    """The seven estimates, for classify(X, y, new) and resamples of any lengths."""
    fitted = classify(X, y, X)
    wrong = np.array([classify(X[i], y[i], X) != y for i in indices])
    absent = np.array([~np.isin(np.arange(len(y)), i) for i in indices])
    a = np.mean(fitted != y)
    own = np.concatenate([w[i] for w, i in zip(wrong, indices, strict=True)]).mean()
    E = np.mean([w[out].mean() for w, out in zip(wrong.T, absent.T, strict=True) if out.any()])
    g = np.mean(fitted[:, None] != y)
    R = (min(E, g) - a) / (g - a) if min(E, g) > a else 0
    plain = 0.368 * a + 0.632 * E
    plus = plain + (min(E, g) - a) * 0.368 * 0.632 * R / (1 - 0.368 * R)
    return [a, own, wrong.mean(), np.clip(a + wrong.mean() - own, 0, 1), E, plain, plus]
