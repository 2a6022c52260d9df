"""Known populations, simulations on them, and the verdicts on the papers."""

from dataclasses import replace
from functools import partial

import joblib
import numpy as np
import pandas as pd
import pytest

from analysis import bootstrap, fit
from analysis.lessons.excerpt import lesson_table
from analysis.studies import paper_a, paper_b
from analysis.studies.claims import Verdict
from analysis.studies.measures import exact_errors
from analysis.studies.populations import DESCRIPTIONS, Setting
from analysis.studies.simulation import simulate
from analysis.studies.summaries import accuracy

SETTINGS = [Setting(30, 6, 2, name) for name in DESCRIPTIONS]
SETTINGS += [Setting(30, 6, 2, shares=(0.8, 0.2)), Setting(30, 6, 2, tails=4)]
SETTINGS += [Setting(30, 6, 2, "correlated", shares=(1 / 3,) * 3)]


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("method", ["lda", "pca_lda", "shrinkage_lda"])
def test_the_exact_error_matches_a_large_test_set(setting, method):
    random = np.random.default_rng(0)
    model = fit(*setting.draw(random), method)
    X, y = replace(setting, n=300_000).draw(random)
    assert setting.exact_error(model) == pytest.approx(np.mean(model.predict(X) != y), abs=0.004)


@pytest.mark.parametrize("population", DESCRIPTIONS)
def test_a_population_has_its_stated_distance_and_shift(population):
    X, y = Setting(100_000, 5, 3, population).draw(np.random.default_rng(0))
    assert fit(X, y).centroids.LD1.diff()[1] == pytest.approx(3, abs=0.04)
    assert Setting.shifted(10, 5, 0.7, population).means[1, 0] == pytest.approx(0.7)


def test_workers_backends_and_other_settings_change_no_number():
    from distributed import Client, LocalCluster

    def measure(setting, X, y, seed):
        """Like a notebook's, this function cannot be imported by a worker."""
        result = bootstrap(X, y, 20, seed=seed)
        return {"exact": setting.exact_error(result.model), **result.estimates.to_dict()}

    run = partial(simulate, measure=measure, n_datasets=55)
    alone = run(SETTINGS[:1], n_jobs=1)
    same = partial(pd.testing.assert_frame_equal, alone, rtol=0, atol=1e-10)
    same(run(SETTINGS[1::-1], n_jobs=2).tail(55).reset_index(drop=True))
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster), joblib.parallel_config(backend="dask"):
        same(run(SETTINGS[:1]))
    assert not np.allclose(run(SETTINGS[:1], seed=1, n_jobs=1).exact, alone.exact)


def test_accuracy_on_figures_worked_by_hand():
    runs = pd.DataFrame({"p": 1, "distance": 0, "exact": [0.1, 0.3], "guess": [0.4, 0.2]})
    row = accuracy(runs, ["guess"]).iloc[0]
    assert list(row[["bias", "bias_se", "spread", "rmse"]]) == pytest.approx(
        [0.1, 0.2, 0.02**0.5, 0.05**0.5]
    )


def test_a_seed_keeps_its_data_sets():
    """The mean is the one that release 1.0.0 stored for this setting."""
    runs = simulate([Setting.shifted(30, 10, 1)], exact_errors, 100, n_jobs=1)
    assert list(runs.method.unique()) == ["lda", "pca_lda", "shrinkage_lda"]
    assert runs.exact[runs.method == "lda"].mean() == pytest.approx(0.11565696411142723)


def test_paper_a_is_held_to_one_standard(monkeypatch):
    admissions = lesson_table()
    X, y = admissions.features, admissions.groups
    long_run = bootstrap(X, y, 20_000)
    slips = [key for key, claim in paper_a.fit_claims(long_run.model).items() if claim.slip]
    assert slips == ["formula", "signs", "confusion"]
    claims = paper_a.bootstrap_claims(long_run)
    for key in ("means", "coefficients"):
        assert claims[key].verdict == Verdict.FAILED and "single resample" in claims[key].reason
    assert claims["error"].verdict == Verdict.NOISE

    # Figures that really are averages of so many resamples pass.
    short, longer = bootstrap(X, y, 100, seed=1), bootstrap(X, y, 1000, seed=2)
    honest = {
        "table_5_means": {each: list(short.means[each].mean()) for each in y.unique()},
        "table_6_coefficients": list(short.coefficients.LD1.mean()),
        "table_11_coefficients": {"B = 1000": list(longer.coefficients.LD1.mean())},
    }
    monkeypatch.setattr(paper_a, "PAPER", paper_a.PAPER | honest)
    claims = paper_a.bootstrap_claims(long_run)
    assert claims["means"].verdict == claims["coefficients"].verdict == Verdict.NOISE


@pytest.mark.parametrize(
    ("gain", "better", "comparable"),
    [
        (0.01, Verdict.REPRODUCED, Verdict.REPRODUCED),
        (0.05, Verdict.REPRODUCED, Verdict.FAILED),
        (-0.05, Verdict.FAILED, Verdict.FAILED),
        (0.02, Verdict.REPRODUCED, Verdict.NOISE),
        (0, Verdict.NOISE, Verdict.REPRODUCED),
    ],
)
def test_paper_bs_verdicts_follow_the_errors(gain, better, comparable):
    rows = [
        (generator, setting.n, setting.p, dataset, 0.2 + gain + 0.001 * (-1) ** dataset, 0.2)
        for generator, settings in paper_b.GENERATORS.items()
        for setting in settings
        for dataset in range(10)
    ]
    errors = pd.DataFrame(rows, columns=["generator", "n", "p", "dataset", "lda", "pca_lda"])
    errors = errors.set_index(["generator", "n", "p", "dataset"]).sort_index()
    first, _, third, *_, crowded, wide = [each.verdict for each in paper_b.conclusions(errors)]
    assert (first, third, crowded, wide) == (better, comparable, better, better)

    # Both halves of its advice are held to one standard when the generators disagree.
    errors.loc[["hidden"], "lda"] -= 2 * gain
    advice = {each.verdict for each in paper_b.conclusions(errors)[-2:]}
    assert advice == {Verdict.UNCHECKABLE if gain else Verdict.NOISE}
