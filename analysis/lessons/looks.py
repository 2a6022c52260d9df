"""The colour, marker and dashes of each method and each estimate, the same in every lesson."""

from analysis.display.style import GREY, INK, Look
from analysis.resampling.bootstrap_estimates import ESTIMATE_TITLES

METHODS: dict[str, Look] = {
    "lda": {"color": INK, "marker": "o", "linestyle": "-"},
    "pca_lda": {"color": "#CC79A7", "marker": "s", "linestyle": "--"},
    "shrinkage_lda": {"color": "#009E73", "marker": "D", "linestyle": "-."},
    "qda": {"color": "#E69F00", "marker": "^", "linestyle": ":"},
    "logistic": {"color": "#56B4E9", "marker": "v", "linestyle": "-"},
}
ESTIMATE_LOOKS: dict[str, Look] = {
    "apparent": {"color": GREY, "marker": "o", "linestyle": ":"},
    "on_resample": {"color": "#D55E00", "marker": "v", "linestyle": "-"},
    "on_original": {"color": "#E69F00", "marker": "^", "linestyle": "--"},
    "optimism_corrected": {"color": "#56B4E9", "marker": "P"},
    "leave_one_out_bootstrap": {"color": "#CC79A7", "marker": "X"},
    ".632": {"color": "#009E73", "marker": "D", "linestyle": ":"},
    ".632+": {"color": "#0072B2", "marker": "s", "linestyle": "-."},
    "leave_one_out": {"color": INK, "marker": "o", "linestyle": "-"},
    "k_fold": {"color": GREY, "marker": "*", "linestyle": "--"},
}
ESTIMATES = {key: (ESTIMATE_TITLES[key], look) for key, look in ESTIMATE_LOOKS.items()}
