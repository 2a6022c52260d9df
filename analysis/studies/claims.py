"""A claim of one of the two papers with our verdict on it, and the figures that they print."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import pandas as pd
import yaml

from analysis.paths import DATA


class Verdict(StrEnum):
    REPRODUCED = "reproduced"
    NOISE = "within simulation noise"
    FAILED = "not reproduced"
    UNCHECKABLE = "cannot be checked"


@dataclass(frozen=True, eq=False)
class Claim:
    subject: str
    verdict: Verdict
    reason: str
    evidence: pd.DataFrame
    misprint: bool = False  # only a sign or a subscript is wrong, perhaps in our transcription


def published(paper: str) -> dict[Any, Any]:
    """Return the figures that "paper_a" or "paper_b" prints."""
    return dict(yaml.safe_load((DATA / "published.yml").read_bytes())[paper])
