"""The colour, marker and dashes of each method and each estimate, the same in every lesson."""

from typing import Any

from analysis.display.style import GREY, INK, Look
from analysis.models.methods import TITLES
from analysis.resampling.bootstrap_estimates import ESTIMATE_TITLES

DASHES = {"-": "", "--": (4, 1.5), "-.": (6, 1.5, 1, 1.5), ":": (1, 1.5)}  # as seaborn writes them
METHOD_LOOKS: dict[str, Look] = {
    "lda": {"color": INK, "marker": "o", "linestyle": "-"},
    "pca_lda": {"color": "#CC79A7", "marker": "s", "linestyle": "--"},
    "shrinkage_lda": {"color": "#009E73", "marker": "D", "linestyle": "-."},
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


def _for_seaborn(column: str, looks: dict[str, Look], titles: dict[str, str]) -> dict[str, Any]:
    """Return the keywords that give each line its look, where that column holds the titles."""
    titled = {titles[key]: look for key, look in looks.items()}
    return {
        "hue": column,
        "style": column,
        "palette": {title: look["color"] for title, look in titled.items()},
        "markers": {title: look["marker"] for title, look in titled.items()},
        "dashes": {title: DASHES[look.get("linestyle", "-")] for title, look in titled.items()},
        "markeredgewidth": 0,
    }


BY_METHOD = _for_seaborn("method", METHOD_LOOKS, TITLES)
BY_ESTIMATE = _for_seaborn("estimate", ESTIMATE_LOOKS, ESTIMATE_TITLES)
