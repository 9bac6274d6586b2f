"""The frozen values that make a model, and the model file."""

from lvqstream.model.codebook import Basis, Codebook, Layer
from lvqstream.model.front_end import FrontEnd
from lvqstream.model.model import Model, load
from lvqstream.model.rules import Costs, RejectRule, VerdictRule
from lvqstream.model.training import Training, TrainingRecord

__all__ = [
    "Basis",
    "Codebook",
    "Costs",
    "FrontEnd",
    "Layer",
    "Model",
    "RejectRule",
    "Training",
    "TrainingRecord",
    "VerdictRule",
    "load",
]
