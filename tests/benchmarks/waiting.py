"""What a user waits for, in units of a papermill run that only imports the usual libraries."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import psutil
from peers import make_table, quickest

from analysis import bootstrap, cross_validate, leave_one_out

TOOLS = Path(sys.executable).parent


def measure(folder, *call):
    """Seconds, and the most memory that any one process held, in GB."""
    environment = os.environ | {"PATH": f"{TOOLS}{os.pathsep}{os.environ['PATH']}"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    start, most = time.perf_counter(), 0
    process = psutil.Popen([TOOLS / call[0], *call[1:]], cwd=folder, env=environment, **quiet)
    while process.poll() is None:
        with suppress(psutil.Error):
            most = max(most, *(p.memory_info().rss for p in [process, *process.children(True)]))
        time.sleep(0.05)
    assert process.returncode == (2 if "sead=1" in call else 0), call
    return time.perf_counter() - start, most / 1e9


def normal(n, p, groups=3):
    X, y = make_table(n, p, groups)
    return pd.DataFrame(X.round(5)).add_prefix("x").assign(group=y)


def rare_levels():
    random = np.random.default_rng(0)
    towns = np.concatenate([np.arange(920), random.integers(920, 1250, 10_000 - 920)])
    return normal(10_000, 1, 2).assign(town=[f"town {k}" for k in random.permutation(towns)])


def many_levels():
    towns = np.random.default_rng(0).integers(500, size=5000)
    return normal(5000, 5, 2).assign(town=[f"town {k}" for k in towns])


def in_pairs():
    return normal(600, 700, 2).sort_values("group").assign(pair=np.arange(600) // 2)


def smooth_curves(n, p):
    """Three peaks of random heights, places and widths, with no noise but their rounding."""
    random, y, t = np.random.default_rng(0), np.arange(n) % 3, np.linspace(0, 1, p)
    heights, widths = random.uniform(0.5, 1.5, (3, n, 1)), random.uniform(0.04, 0.1, (3, n, 1))
    places = random.normal([[[0.2]], [[0.5]], [[0.8]]], 0.02, (3, n, 1)) + 0.01 * y[:, None]
    curves = (heights * np.exp(-(((t - places) / widths) ** 2))).sum(axis=0)
    return pd.DataFrame(curves.round(4)).add_prefix("x").assign(group=y)


# title, target in units, what makes the table, and further arguments
COMMANDS = [
    ("`--help`", 0.25, None, ["--help"]),
    ("a refused parameter", 0.25, None, ["--set", "sead=1"]),
    ("the default report", 9, None, []),
    ("400 x 8", 1.5, partial(normal, 400, 8), []),
    ("400 x 20, `method=best`", 6, partial(normal, 400, 20), ["--set", "method=best"]),
    ("400 x 20, `select=best`", 6, partial(normal, 400, 20), ["--set", "select=best"]),
    ("600 x 700", 4, partial(normal, 600, 700, 2), []),
    ("600 x 700, in pairs", 4, in_pairs, ["--cluster", "pair"]),
    ("500 x 300, stepwise", 4, partial(normal, 500, 300, 2), ["--set", "select=stepwise"]),
    (
        "5,000 rows, 500 text levels, `select=3`",
        4,
        many_levels,
        ["--set", "categorical=town", "select=3"],
    ),
    ("10,000 rows, a text column of 1,250 levels", 15, rare_levels, ["--set", "categorical=town"]),
    ("smooth curves, 2,000 x 500", 15, partial(smooth_curves, 2000, 500), []),
    ("smooth curves, 3,000 x 1,000", 30, partial(smooth_curves, 3000, 1000), []),
    ("3,000 x 5,000", 75, partial(normal, 3000, 5000), []),
    ("200 x 20,000", 75, partial(normal, 200, 20_000), []),
    ("1,000,000 x 20", 75, partial(normal, 1_000_000, 20), []),
    ("400,000 x 10, 100 groups", 75, partial(normal, 400_000, 10, 100), []),
]


def commands(folder, words):
    cell = nbformat.v4.new_code_cell("import pandas, seaborn, statsmodels.api")
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), folder / "unit.ipynb")
    call = ["papermill", "unit.ipynb", "out.ipynb", "-k", "python3", "-l", "python"]
    unit = np.median([measure(folder, *call)[0] for _ in range(5)])
    print(f"One unit is {unit:.1f} s.\n\n| Command | Target | Seconds | Units | Memory |")
    print("|---|---|---|---|---|")
    for title, target, table, arguments in COMMANDS:
        if words and not any(word in title for word in words):
            continue
        if table:
            table().to_csv(folder / "table.csv", index=False)
            arguments = ["table.csv", *arguments]
        seconds, memory = measure(folder, "lda-report", *arguments)
        print(
            f"| {title} | {target} | {seconds:.1f} | {seconds / unit:.2f} | {memory:.2f} GB |",
            flush=True,
        )


def growth():
    print(
        "\n| Time for ten times the rows, with 20 predictors | 10,000 up | 100,000 up "
        "|\n|---|---|---|"
    )
    tables = [make_table(n, 20, 3) for n in (10_000, 100_000, 1_000_000)]
    for title, run in {
        "bootstrap, B = 200": lambda X, y: bootstrap(X, y, 200).estimates,
        "leave-one-out": lambda X, y: leave_one_out(X, y).error,
        "10-fold": lambda X, y: cross_validate(X, y).error,
    }.items():
        a, b, c = (quickest(lambda run=run, table=table: run(*table))[0] for table in tables)
        print(f"| {title} | {b / a:.1f}x | {c / b:.1f}x |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        commands(Path(name), sys.argv[1:])  # arguments select commands by name
    if not sys.argv[1:]:
        growth()
