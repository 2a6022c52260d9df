"""How much work the report spends on each step. The table's shape decides, never its errors.

Limits are in the units of `Method.work`, in which 1e10 takes a second or two.
"""

LEAVE_ONE_OUT = 6e10  # beyond this, k-fold gives nearly the same headline in far less time
RIVAL = 1e11  # for each method in the comparison, which may change the advice
CURVE = 2e10  # the error against the number of predictors is only a figure
REPEATS = 1e10  # repeats of k-fold only steady an estimate that is already there
BOOTSTRAP = 2e10  # the bootstrap is an appendix
SLOW_BOOTSTRAP = 4e11  # but it may take this long to reach FEW_RESAMPLES,
NO_BOOTSTRAP = 1.5e12  # and this long to reach FEWEST_RESAMPLES

FULL_RESAMPLES = 2000  # enough for the limits of a percentile interval
FEW_RESAMPLES = 50  # enough for an estimate of the error
FEWEST_RESAMPLES = 20  # with fewer, some rows would be in every resample

TOO_SLOW = "refitting it so often would take too long on a table of this size"


def n_resamples(work: float) -> int:
    """Return how many resamples to fit, or 0 if even the fewest would take too long."""
    if FEW_RESAMPLES * work > SLOW_BOOTSTRAP:
        return FEWEST_RESAMPLES if FEWEST_RESAMPLES * work <= NO_BOOTSTRAP else 0
    affordable = int(BOOTSTRAP / work) // FEW_RESAMPLES * FEW_RESAMPLES
    return min(max(affordable, FEW_RESAMPLES), FULL_RESAMPLES)


def n_repeats(work: float, n_folds: int, wanted: int) -> int:
    """Return how many of the wanted repeats of k-fold to make. There is always one."""
    return max(min(wanted, int(REPEATS / work / n_folds)), 1)
