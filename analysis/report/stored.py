"""results.json: what the notebooks recorded, rounded so that any processor writes the same."""

import json
from collections.abc import Iterable
from typing import Any

from nbformat import NotebookNode

from analysis.parameters import FORMAT_VERSION, Parameters
from analysis.report import chapters

ANALYSIS_PLACES = 10
LESSON_PLACES = 6  # the simulations fit nearly singular rules, which magnify rounding errors


def recorded(notebooks: Iterable[NotebookNode]) -> dict[str, Any]:
    """What the notebooks passed to `output.record`, by section."""
    sections: dict[str, Any] = {}
    for notebook in notebooks:
        for content in chapters.published(notebook.cells, "results"):
            section, values = content["section"], content["values"]
            if isinstance(sections.get(section), dict):
                values = sections[section] | values
            sections[section] = values
    return sections


def as_json(parameters: Parameters, analysis: dict[str, Any], lessons: dict[str, Any]) -> str:
    results = {"format_version": FORMAT_VERSION, "parameters": parameters.public()}
    results |= rounded(analysis, ANALYSIS_PLACES)
    for name, section in lessons.items():
        results.setdefault(name, rounded(section, LESSON_PLACES))
    return json.dumps(results, indent=1, ensure_ascii=False) + "\n"


def rounded(value: Any, places: int) -> Any:
    """Every number to that many decimal places, less one for each power of ten.

    What is stored has no units, so a number too small to show is a rounding error, and becomes 0.
    """
    if isinstance(value, dict):
        return {key: rounded(each, places) for key, each in value.items()}
    if isinstance(value, list):
        return [rounded(each, places) for each in value]
    if not isinstance(value, float):
        return value
    places -= len(str(abs(int(value)))) - 1
    # A mean of counts often ends in exactly 5. Rounding twice keeps noise from tipping it.
    return round(round(value, places + 3), places) + 0.0  # adding 0.0 turns -0.0 into 0.0
