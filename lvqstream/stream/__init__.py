"""Inference: samples and speed in, decisions and a verdict out."""

from lvqstream.status import STATUSES
from lvqstream.stream.decider import Decider
from lvqstream.stream.decisions import Decision, Decisions, Verdict
from lvqstream.stream.frames import Framer, Frames
from lvqstream.stream.speed import HOLD_S
from lvqstream.stream.stream import Stream

__all__ = [
    "HOLD_S",
    "STATUSES",
    "Decider",
    "Decision",
    "Decisions",
    "Framer",
    "Frames",
    "Stream",
    "Verdict",
]
