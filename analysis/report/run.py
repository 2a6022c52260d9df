"""A whole run: check the input, execute the notebooks, and write the report or the worksheets.

What is slow to import is imported where it is used, so that the kernels start first.
"""

import html
import re
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from analysis import advice
from analysis.parameters import ANALYSING, READING, Parameters, read_file, validate
from analysis.paths import ADMISSIONS, CHAPTERS, RESULTS, SPREADSHEETS
from analysis.report import chapters, folder, injection, kernels, stored, worksheets

# Longest first, so that no core is left alone with a long one at the end.
SCHEDULE = [RESULTS, *(CHAPTERS[number] for number in (4, 5, 6, 7, 1, 3, 2))]
TITLES = {RESULTS: "Results"} | {path: f"Chapter {number}" for number, path in CHAPTERS.items()}
REPORT_FILES = ("report.html", "results.json", "parameters.yml")
FOR_A_PAPER = ("figures/figure-*.svg", "figures/figure-*.png", "tables/table-*.csv")

Notebooks = dict[Path, NotebookNode]  # by their sources


def write_report(parameters: Parameters, output: Path | None, params: Path | None) -> Path:
    output = folder.choose("reports", parameters, output, params)
    sources = [CHAPTERS[number] for number in parameters.chosen_chapters]
    patterns = [*REPORT_FILES, *SPREADSHEETS]
    if parameters.with_results:
        sources.append(RESULTS)
        patterns += FOR_A_PAPER
    patterns += [_executed_name(source) for source in sources]
    kept = ["parameters.yml"] if _repeats(parameters, params, output / "parameters.yml") else []
    notebooks = _load(sources, parameters, parameters.with_exercises)

    with folder.Output(output, "reports", parameters, params, patterns, kept).replacing() as draft:
        analysis: dict[str, Any] = {}

        def analyse_here() -> None:
            if RESULTS not in sources:
                analysis.update(_analyse(parameters, draft))

        executed = _execute(notebooks, parameters, draft, meanwhile=analyse_here)
        if RESULTS in executed:
            analysis = stored.recorded([executed[RESULTS]])
        lessons = stored.recorded(_lessons(executed).values())
        texts = {
            "report.html": _page(executed, parameters, analysis["data"]),
            "results.json": stored.as_json(parameters, analysis, lessons),
            "parameters.yml": parameters.to_yaml(),
        }
        for name in texts.keys() - kept:
            (draft / name).write_bytes(texts[name].encode())
        for source, notebook in executed.items():
            (draft / _executed_name(source)).write_bytes(chapters.as_bytes(notebook.cells))
    _print_shortened_commands(texts["report.html"])
    return output / "report.html"


def write_worksheets(given: Parameters, output: Path | None, params: Path | None) -> Path:
    output = folder.choose("worksheets", given, output, params)
    parameters = worksheets.for_a_class(given)
    sources = [CHAPTERS[number] for number in parameters.chosen_chapters]
    notebooks = _load(sources, given, exercises=True)
    patterns = worksheets.patterns(parameters)

    with folder.Output(output, "worksheets", parameters, params, patterns).replacing() as draft:
        parameters = worksheets.hand_out_table(parameters, draft)
        executed = _execute(notebooks, parameters, draft, meanwhile=lambda: None)
        (draft / worksheets.KEY).write_bytes(_page(executed, parameters, {}, key=True).encode())
        worksheets.write_all(executed, parameters, draft)
    return output


def _print_shortened_commands(page: str) -> None:
    """Print each advised command in full, if the page had to leave folders out of its paths."""
    for code in dict.fromkeys(map(html.unescape, re.findall(r"<code[^>]*>([^<]*)", page))):
        if (command := advice.in_full(code)) != code:
            print(f"The report advises this command, and leaves out its folders:\n  {command}")


def _executed_name(source: Path) -> str:
    return f"{source.stem}.ipynb"


def _repeats(parameters: Parameters, params: Path | None, saved: Path) -> bool:
    """Is this a run of the output folder's own parameter file, which can then stay as it is?"""
    return folder.same_file(saved, params) and validate(read_file(saved)).resolved() == parameters


def _load(sources: list[Path], parameters: Parameters, exercises: bool) -> Notebooks:
    notebooks = {source: chapters.load(source, exercises) for source in sources}
    for source, notebook in notebooks.items():
        injection.refuse_lost_edits(source, notebook, parameters)
    return notebooks


def _execute(
    notebooks: Notebooks, parameters: Parameters, draft: Path, meanwhile: Callable[[], None]
) -> Notebooks:
    jobs = {}
    for source in sorted(notebooks, key=SCHEDULE.index):
        values = injection.injected(source, notebooks[source], parameters)
        files_to = draft if source == RESULTS else None
        jobs[source] = kernels.Job(TITLES[source], notebooks[source], values, files_to)

    def prepare() -> None:
        meanwhile()
        import_module("analysis.report.page.rendering")

    executed = dict(zip(jobs, kernels.run_all(list(jobs.values()), prepare), strict=True))
    return {source: executed[source] for source in notebooks}


def _analyse(parameters: Parameters, draft: Path) -> dict[str, Any]:
    """The spreadsheets and the sections of results.json, for a run of lessons alone."""
    from analysis.reading.read import read_table
    from analysis.results import record, spreadsheets
    from analysis.results.result import analyse

    options = parameters.changed([*READING, "predict"])
    data = read_table(ADMISSIONS, parameters.group, parameters.features, **options)
    print(data)
    analysis = analyse(data, **parameters.pick(ANALYSING))
    spreadsheets.write_all(analysis, draft)
    return record.sections(analysis)


def _lessons(executed: Notebooks) -> dict[int, NotebookNode]:
    return {number: executed[source] for number, source in CHAPTERS.items() if source in executed}


def _page(
    executed: Notebooks, parameters: Parameters, data: dict[str, Any], key: bool = False
) -> str:
    from analysis.report.page.rendering import render

    taken = {"title", "seed", "table"}
    for source, notebook in executed.items():
        taken.update(injection.injected(source, notebook, parameters))
    if "reading" in taken:
        taken.update(parameters.changed(READING))
    used = {name: value for name, value in parameters.public().items() if name in taken}
    return render(executed.get(RESULTS), _lessons(executed), used, data, key)
