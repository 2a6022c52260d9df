"""The registry of the steps that can come before a method, in the order in which they apply.

A new step is a file in this folder, a line here, and a parameter of the same name.
"""

from analysis.models.steps.base import Step
from analysis.models.steps.logs import Logs
from analysis.models.steps.screening import Screening
from analysis.models.steps.selection import Selection

STEPS: dict[str, type[Step]] = {
    "transform": Logs,
    "screen": Screening,
    "select": Selection,
}
