"""What a checked claim is, and the figures that the papers print."""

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
    evidence: pd.DataFrame | None = None  # published beside recomputed
    slip: bool = False  # all is right but a sign, a label or a subscript


def reproduced_if(matches: object) -> Verdict:
    return Verdict.REPRODUCED if matches else Verdict.FAILED


def noise_if(consistent: object) -> Verdict:
    return Verdict.NOISE if consistent else Verdict.FAILED


def published(paper: str) -> dict[Any, Any]:
    return dict(yaml.safe_load((DATA / "published.yml").read_bytes())[paper])
