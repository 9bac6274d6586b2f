"""The LVQ family as scikit-learn estimators, and the reject option around them.

They load on first use, so that `lvqstream.learn.thresholds` does not bring in scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lvqstream.learn.glvq import GLVQ
    from lvqstream.learn.lvq1 import LVQ1
    from lvqstream.learn.reject import RejectOption, performance_scorer
    from lvqstream.learn.relevance import GMLVQ, GRLVQ

__all__ = ["GLVQ", "GMLVQ", "GRLVQ", "LVQ1", "RejectOption", "performance_scorer"]
_MODULES = {
    "GLVQ": "glvq",
    "GMLVQ": "relevance",
    "GRLVQ": "relevance",
    "LVQ1": "lvq1",
    "RejectOption": "reject",
    "performance_scorer": "reject",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
