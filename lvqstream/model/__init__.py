"""The frozen values that make a model, and the model file."""

from lvqstream.model.codebook import Basis, Codebook, Layer
from lvqstream.model.file import load
from lvqstream.model.front_end import FrontEnd
from lvqstream.model.gate import Gate
from lvqstream.model.model import Model
from lvqstream.model.quantity import Quantity
from lvqstream.model.rules import Costs, RejectRule, VerdictRule
from lvqstream.model.spread import Spread
from lvqstream.model.training import Training, TrainingRecord

__all__ = [
    "Basis",
    "Codebook",
    "Costs",
    "FrontEnd",
    "Gate",
    "Layer",
    "Model",
    "Quantity",
    "RejectRule",
    "Spread",
    "Training",
    "TrainingRecord",
    "VerdictRule",
    "load",
]
