"""A referee recomputes each interval of the Methods paragraph from its own words and numbers."""

import re

import numpy as np
import oracle
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

from analysis import analyse
from analysis.results.sections.methods import intervals

NUMBER = r"(\d[\d,]*(?:\.\d+)?)"
SPAN = rf"{NUMBER}%? to {NUMBER}%?"
COUNTS = rf"\({NUMBER} of {NUMBER}; (?:{NUMBER} effective cases; )?(?:[^;)]*interval )?{SPAN}"
ROUNDING = 0.0011  # the limits are printed to a tenth of a point, and so are some of their inputs


def numbers(pattern, text):
    [match] = re.finditer(pattern, text)
    return [each and float(each.replace(",", "")) for each in match.groups()]


def wilson(share, cases):
    return np.array(proportion_confint(share * cases, cases, method="wilson"))


def standard(title, text):
    """Check a share and its standard interval, and return the share and its number of cases."""
    value, count, rows, effective, *limits = numbers(rf"{title} {NUMBER}% {COUNTS}", text)
    share, cases = count / rows, effective or rows
    assert value / 100 == pytest.approx(share, abs=ROUNDING)
    assert np.divide(limits, 100) == pytest.approx(wilson(share, cases), abs=ROUNDING)
    return share, cases


def wider(share, cases, divisors, inner):
    low, high = wilson(share, cases / divisors[0])[0], wilson(share, cases / divisors[1])[1]
    return [min(low, inner[0]), max(high, inner[1])]


def recompute_error(text):
    error, cases = standard("error rate was", text)
    divisors = numbers(rf"by {NUMBER} for the more favourable limit and by {NUMBER} for", text)
    centre = error
    if "error of guessing" in text:
        centre = numbers(rf"computed at the error of guessing, {NUMBER}%", text)[0] / 100
    expected = wider(centre, cases, divisors, wilson(error, cases))
    if "lower limit is set to 0" in text:
        expected[0] = 0
    stated = np.divide(numbers(f"the wider interval is {SPAN}", text), 100)
    assert stated == pytest.approx(expected, abs=ROUNDING)
    return stated, divisors


def recompute_measures(text, divisors, measures):
    for title, lead in [("sensitivity", "sensitivity it is"), ("specificity", "for specificity")]:
        share, cases = standard(title, text)
        stated = np.divide(numbers(f"{lead} {SPAN}", text), 100)
        expected = wider(share, cases, divisors[::-1], wilson(share, cases))
        assert stated == pytest.approx(expected, abs=ROUNDING)
        assert stated == pytest.approx(measures.loc[title, ["low", "high"]].array, abs=ROUNDING)
    for title in measures.dropna().index[2:-1]:
        limits = wilson(*standard(title, text))
        assert limits == pytest.approx(measures.loc[title, ["low", "high"]].array, abs=ROUNDING)

    area, error, *limits = numbers(rf"was {NUMBER} \(standard error {NUMBER},.*?val {SPAN}", text)
    normal = np.clip([area - 1.96 * error, area + 1.96 * error], 0, 1)
    assert limits == pytest.approx(normal, abs=ROUNDING)
    cases, *stated = numbers(rf"a share of {NUMBER} cases, {SPAN}", text)
    assert stated == pytest.approx(wider(area, cases, divisors[::-1], normal), abs=2 * ROUNDING)
    assert stated == pytest.approx(measures.loc["AUC", ["low", "high"]].array, abs=ROUNDING)


def table(X, y, **columns):
    return pd.DataFrame(X).add_prefix("v").assign(g=np.array(list("abc"))[y], **columns)


def checked(data, **options):
    result = analyse(data, n_resamples=2, n_repeats=1, **options)
    text = " ".join(" ".join(intervals(result)).split())
    stated, divisors = recompute_error(text)
    assert stated == pytest.approx(result.quoted.interval, abs=ROUNDING)
    if result.measures is not None:
        recompute_measures(text, divisors, result.measures)
    return text


@pytest.mark.parametrize("options", [{}, {"select": 2}, {"threshold": 0.2, "positive": "a"}])
@pytest.mark.parametrize("shift", [0, 0.7, 5])
def test_independent_rows(read, options, shift):
    text = checked(read(table(*oracle.uneven(70, 4, shift=shift)), "g"), **options)
    assert "DeLong" in text and "effective" not in text
    assert text.index("Wilson 1927") < text.index("wider")


@pytest.mark.parametrize("groups", [2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_clusters(read, groups, seed):
    X, y = oracle.uneven(150, 3, groups, seed, shift=0.8)
    animals = np.arange(150) // 10
    X += 5 * np.random.default_rng(seed).normal(size=(15, 3))[animals]
    text = checked(read(table(X, y, animal=animals), "g", cluster="animal"))
    assert "Korn and Graubard 1998" in text and "DeLong" not in text
    assert ("Obuchowski 1997" in text) == (groups == 2)


def test_an_error_far_past_chance(read):
    """Both groups have the same values, so each left-out row is nearer to the other's mean."""
    X = np.random.default_rng(0).normal(size=(20, 2))
    X = np.vstack([X, X[::-1] + 0.01 * np.random.default_rng(1).normal(size=(20, 2))])
    assert "error of guessing" in checked(read(table(X, np.arange(40) // 20), "g"))


def test_one_mistake(read):
    X, y = oracle.uneven(60, 2, shift=8)
    y[0] = 1 - y[0]
    text = checked(read(table(X, y), "g"))
    assert "(1 of 60;" in text and "lower limit is set to 0" in text


def test_an_answer_that_is_never_given_has_no_predictive_value(read):
    text = checked(read(table(*oracle.uneven(70, 2, shift=0)), "g"), threshold=0.999)
    assert "positive predictive" not in text and "negative predictive" in text


def test_a_test_set(read):
    frame = table(*oracle.uneven(120, 3, shift=0.6))
    text = checked(read(frame[:80], "g", new=frame[80:].to_csv(index=False)))
    assert standard("test set the error was", text)[1] == 40
