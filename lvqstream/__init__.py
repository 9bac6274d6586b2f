"""Classify sounds heard at varying speed, and decline when that is cheaper than being wrong."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lvqstream.errors import LvqstreamError

if TYPE_CHECKING:
    from lvqstream.learn import GLVQ, GMLVQ, GRLVQ, LVQ1, RejectOption
    from lvqstream.live import listen
    from lvqstream.model import Costs, Model, load
    from lvqstream.sources.manifest import Recording
    from lvqstream.sources.speedlog.log import SpeedOptions
    from lvqstream.stream import Decision, Decisions, Stream, Verdict
    from lvqstream.study.batch import classify_files
    from lvqstream.study.evaluation import evaluate
    from lvqstream.study.recalibration import recalibrate
    from lvqstream.study.settings import Settings
    from lvqstream.study.training import train

__version__ = "0.1.0"
__all__ = [
    "GLVQ",
    "GMLVQ",
    "GRLVQ",
    "LVQ1",
    "Costs",
    "Decision",
    "Decisions",
    "LvqstreamError",
    "Model",
    "Recording",
    "RejectOption",
    "Settings",
    "SpeedOptions",
    "Stream",
    "Verdict",
    "classify_files",
    "evaluate",
    "listen",
    "load",
    "recalibrate",
    "train",
]

# Names are imported on first use, so that inference never pays for scikit-learn.
_ROOMS = {
    "learn": ("GLVQ", "GMLVQ", "GRLVQ", "LVQ1", "RejectOption"),
    "model": ("Costs", "Model", "load"),
    "live": ("listen",),
    "sources.manifest": ("Recording",),
    "sources.speedlog.log": ("SpeedOptions",),
    "stream": ("Decision", "Decisions", "Stream", "Verdict"),
    "study.batch": ("classify_files",),
    "study.evaluation": ("evaluate",),
    "study.recalibration": ("recalibrate",),
    "study.settings": ("Settings",),
    "study.training": ("train",),
}


def __getattr__(name: str) -> Any:
    for room, names in _ROOMS.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{room}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
