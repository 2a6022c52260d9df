"""How often each finding of the first screen appears on tables of pure noise."""

import argparse
import html
import re
from collections import Counter
from itertools import product
from unittest import mock

import numpy as np
import pandas as pd

from analysis import InputError, analyse, read_table
from analysis.display import output
from analysis.results.sections import findings

SHAPES = [(40, 4), (60, 20), (100, 8), (250, 12), (40, 150)]
PREDICTORS = {
    "normal": lambda random, shape: random.normal(10, 1, shape).round(3),
    "skewed": lambda random, shape: random.lognormal(0, 1.2, shape).round(3),
    "rare": lambda random, shape: (random.random(shape) < 0.06).astype(int),
    "unlabelled subjects": lambda random, shape: (
        random.normal(10, 1, shape)[np.arange(shape[0]) // 5] + random.normal(0, 0.3, shape)
    ).round(3),
}
STATEMENTS = ("The error rate to quote", "The rule finds", "rows were used")  # they claim nothing


def claims(table):
    """The titles of a table's findings, without their numbers and names."""
    shown = []
    with mock.patch.object(output, "display", lambda bundle, raw: shown.append(bundle)):
        result = analyse(read_table(table), n_resamples=20)
        findings.show(result)
    found = {"The rule beats guessing."} if result.beats_guessing else set()
    for bundle in (each for each in shown if each[output.MIME]["kind"] == "finding"):
        title = html.unescape(bundle[output.MIME]["markdown"]).split("** ")[0].removeprefix("**")
        if "rests on" in title:
            found.add("The result rests on a column.")
        elif "better" in title:
            found.add("Another method does, or may do, better.")
        elif not any(words in title for words in STATEMENTS):
            found.add(re.sub(r"\*[^*]*\*|\d+", "…", title))
    return found


def rates(kind, share, n_tables, seed):
    random, counts = np.random.default_rng(seed), Counter()
    for number in range(n_tables):
        n, p = SHAPES[number % len(SHAPES)]
        table = pd.DataFrame(PREDICTORS[kind](random, (n, p))).add_prefix("x")
        try:
            counts.update(claims(table.assign(group=np.arange(n) >= 5 * round(share * n / 5))))
        except InputError:
            counts["The table is refused."] += 1
    return pd.Series(counts, dtype=float) / n_tables


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--n-tables", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for kind, share in product(PREDICTORS, (0.5, 0.85)):
        found = rates(kind, share, arguments.n_tables, arguments.seed)
        print(f"{kind}, with {share:.0%} in one group:", flush=True)
        print("".join(f"  {rate:6.1%}  {claim}\n" for claim, rate in found.items()), flush=True)
