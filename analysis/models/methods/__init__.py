"""The registry of methods. A new method is a file in this folder, and a line here."""

from analysis.errors import InputError, suggest
from analysis.models.methods.base import Method
from analysis.models.methods.lda import LDA
from analysis.models.methods.logistic import Logistic
from analysis.models.methods.pca_lda import PcaLDA
from analysis.models.methods.qda import QDA
from analysis.models.methods.shrinkage_lda import ShrinkageLDA

# The simplest comes first, because `best` breaks ties in this order.
REGISTRY: list[Method] = [
    LDA(),
    PcaLDA(),
    ShrinkageLDA(),
    QDA(),
    Logistic(),
]
TITLES = {method.name: method.title for method in REGISTRY}


def check_name(method: str) -> None:
    choices = ["auto", *TITLES, "best"]
    if method not in choices:
        raise InputError(f"There is no method called {method!r}. {suggest(method, choices)}")
