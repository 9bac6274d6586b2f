"""Inference: samples and speed in, decisions and a verdict out."""

from lvqstream.status import STATUSES
from lvqstream.stream.accumulate import AccumulateStage
from lvqstream.stream.decide import DecideStage
from lvqstream.stream.decisions import Decision, Decisions, Verdict
from lvqstream.stream.declines import Declines
from lvqstream.stream.evidence import Evidence
from lvqstream.stream.frames import Framer, Frames
from lvqstream.stream.score import ScoreStage
from lvqstream.stream.stages import Decider
from lvqstream.stream.stream import Stream

__all__ = [
    "STATUSES",
    "AccumulateStage",
    "DecideStage",
    "Decider",
    "Decision",
    "Decisions",
    "Declines",
    "Evidence",
    "Framer",
    "Frames",
    "ScoreStage",
    "Stream",
    "Verdict",
]
