"""An interval for the true error of a fitted rule, from its left-out mistakes.

Left-out mistakes are not independent trials, because the rules that make them share nearly all
their rows, and because the rows of a cluster go wrong together. Wilson's interval is therefore
given fewer cases than there are. The constants were chosen by simulation; `make coverage` measures
the result on other settings.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from analysis.models.arrays import Array

Z = float(special.ndtri(0.975))
LOWER, UPPER = 4.5, 1.25  # how fast each limit loses cases as the dependence grows
MOST_CROWDED = 0.7  # p / n counts up to here
AT_CHANCE = 0.4  # the dependence among the mistakes of a rule that only guesses


def wilson(error: float, cases: float) -> tuple[float, float]:
    """The 95% score interval for a share of independent cases."""
    centre = cases * error + Z**2 / 2
    margin = Z * (cases * error * (1 - error) + Z**2 / 4) ** 0.5
    low, high = (float((centre + side * margin) / (cases + Z**2)) for side in (-1, 1))
    return low if error > 0 else 0.0, high if error < 1 else 1.0


def independent_cases(flags: Array, clusters: Array | None) -> float:
    """The number of independent rows that would give the mean of `flags` as precisely.

    It is the rows over the design effect. With few mistakes that is poorly known, so the estimate
    starts from one imagined cluster that is wrong throughout. As in Korn and Graubard (1998), the
    ratio of z to t allows for having few clusters.
    """
    if clusters is None:
        return float(len(flags))
    numbers = pd.factorize(clusters)[0]
    sizes, share = np.bincount(numbers), flags.mean()
    if sizes.max() == 1 or len(sizes) == 1:
        return float(len(sizes))
    typical = (sizes**2).sum() / sizes.sum()  # the size of an average row's cluster
    between = (
        ((np.bincount(numbers, flags) - sizes * share) ** 2).sum() * len(sizes) / (len(sizes) - 1)
    )
    effect = (between + typical**2 / 2) / (len(flags) * share * (1 - share) + typical / 2)
    few = (Z / special.stdtrit(len(sizes) - 1, 0.975)) ** 2
    return float(len(flags) / np.clip(effect, 1, typical) * few)


def share_interval(flags: Any, clusters: Any = None) -> tuple[float, float]:
    """Wilson's interval for the share of rows that are flagged, allowing for any clusters."""
    flags = np.asarray(flags, dtype=float)
    cases = independent_cases(flags, None if clusters is None else np.asarray(clusters))
    return wilson(float(flags.mean()), cases)


def effective_cases(
    error: float, n: float, p: float, chance: float, choice_variance: float = 0
) -> tuple[float, float]:
    """The numbers of cases that stand for n independent rows, in the lower and the upper limit.

    A choice that no single row overturns flatters every left-out row alike, and one that hangs in
    the balance turns against each. `choice_variance` allows for both.
    """
    near_chance = min(error / chance, 1)
    dependence = max(min(p / n, MOST_CROWDED), AT_CHANCE * near_chance**2)
    base = 1 + choice_variance * near_chance
    return n / (base + LOWER * dependence), n / (base + UPPER * dependence)


def error_interval(
    error: float, n: float, p: float, chance: float, choice_variance: float = 0
) -> tuple[float, float]:
    """A 95% interval, given the error of a rule that only guesses.

    A left-out error can be far worse than chance, since removing a row moves its group's mean away
    from it. The true error cannot, so such an error counts as chance. And one mistake can
    befall however good a rule, so it does not lift the lower limit from 0.
    """
    for_low, for_high = effective_cases(error, n, p, chance, choice_variance)
    centre = min(error, chance)
    low = wilson(centre, for_low)[0] if error * n > 1.5 else 0.0
    return low, max(wilson(centre, for_high)[1], error)
