"""The groups' prior probabilities, from any of the ways to give them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from analysis.inputs.errors import PRIOR_SLACK, InputError, suggest
from analysis.inputs.text import position_of
from analysis.models.arrays import Array

Priors = str | Mapping[Any, float] | Sequence[float] | Array


def find_group(name: object, labels: pd.Index, option: str) -> int:
    """The position of the group that an option names. Case and padding do not matter."""
    if (position := position_of(name, labels)) is None:
        raise InputError(f"{option} names '{name}', which is not a group. {suggest(name, labels)}")
    return position


def as_priors(priors: Priors, labels: pd.Index, sizes: Array) -> Array:
    """(K,) in the order of the labels."""
    if isinstance(priors, str):
        if priors not in (words := ("proportional", "equal")):
            raise InputError(f"There are no priors called {priors!r}. {suggest(priors, words)}")
        return sizes / sizes.sum() if priors == "proportional" else np.ones(len(sizes)) / len(sizes)
    if isinstance(priors, Mapping | pd.Series):
        given = {find_group(name, labels, "priors"): value for name, value in priors.items()}
        if absent := [label for k, label in enumerate(labels) if k not in given]:
            raise InputError(f"priors has no value for group '{absent[0]}'. Give one per group.")
        priors = [given[k] for k in range(len(labels))]
    with suppress(TypeError, ValueError):
        values = np.asarray(priors, dtype=float)
        if values.shape == sizes.shape and values.min() > 0 and abs(values.sum() - 1) < PRIOR_SLACK:
            return values / values.sum()
    raise InputError(f"priors must be {len(labels)} positive numbers that add up to 1.")
