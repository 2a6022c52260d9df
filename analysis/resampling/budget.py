"""How much work the report spends on each step. The table's shape decides, never its errors.

All figures are in the units of `Method.work`.
"""

FULL_RESAMPLES, FEW_RESAMPLES, FEWEST_RESAMPLES = 2000, 50, 20
BOOTSTRAP, SLOW_BOOTSTRAP, NO_BOOTSTRAP = 2e10, 4e11, 1.5e12
LEAVE_ONE_OUT, SLOW_LEAVE_ONE_OUT = 3e11, 6e10
REPEATS = 1e10
RIVAL = 1e11  # for each method in the comparison
CURVE = 2e10
TOO_SLOW = "refitting it so often would take too long on a table of this size"


def n_resamples(work: float) -> int:
    """For fits of this much work; 0 if even the fewest would take too long."""
    if FEW_RESAMPLES * work > SLOW_BOOTSTRAP:
        return FEWEST_RESAMPLES if FEWEST_RESAMPLES * work <= NO_BOOTSTRAP else 0
    affordable = int(BOOTSTRAP / work) // FEW_RESAMPLES * FEW_RESAMPLES
    return min(max(affordable, FEW_RESAMPLES), FULL_RESAMPLES)


def n_repeats(work: float, n_folds: int, wanted: int) -> int:
    return max(min(wanted, int(REPEATS / work / n_folds)), 1)
