"""When to answer: what outcomes cost, and the thresholds for windows and for drives."""

import math
from typing import Literal

import numpy as np

from lvqstream.errors import require
from lvqstream.kernels.decide import Reliability, rank
from lvqstream.model.value import LARGEST, Value

Measure = Literal["rho1", "rho2", "rho3"]
MEASURES: tuple[Measure, ...] = ("rho1", "rho2", "rho3")
REJECT_ALL = 2.0  # a threshold that no reliability reaches
NEVER = LARGEST  # a threshold that no verdict's margin and no residual reaches


class Costs(Value, frozen=True):
    """What a reject and each confusion cost, where a right answer gains 1.

    `errors[true, answered]` has zeros on its diagonal.
    """

    reject: float
    errors: np.ndarray

    def __post_init__(self) -> None:
        self._freeze("errors", 2)
        require(len(self.errors) == self.errors.shape[1], "the table of costs must be square")
        require(not self.errors.diagonal().any(), "a right answer must cost 0")
        in_range = 0 <= self.reject <= LARGEST and np.all(self.errors >= 0)
        require(in_range, "costs must be finite and not negative")

    @classmethod
    def uniform(cls, classes: int, *, reject: float = 3.0, error: float = 15.0) -> "Costs":
        return cls(float(reject), np.where(np.eye(classes), 0.0, error))

    @property
    def is_uniform(self) -> bool:
        return len(np.unique(self.errors[~np.eye(len(self.errors), dtype=bool)])) <= 1

    @property
    def gains(self) -> np.ndarray:
        """What an answer adds to P, as [true, answered]."""
        return np.eye(len(self.errors)) - self.errors


class RejectRule(Value, frozen=True):
    """Accept when the reliability reaches the winning class's threshold (Cordella et al.).

    With δ and δ′ the unsquared distances to the nearest class and the next, and clamped to 0…1:
    ρ1 = 1 − δ/scale, ρ2 = (δ′ − δ)/scale and ρ3 = 1 − δ/δ′.
    """

    measure: Measure
    scale: float
    thresholds: np.ndarray
    residual_limit_db: float = NEVER

    def __post_init__(self) -> None:
        self._freeze("thresholds", 1)
        require(self.measure in MEASURES, f"the measure must be one of {', '.join(MEASURES)}")
        require(0 < self.scale <= LARGEST, "the reliability's scale must be positive")
        require(0 <= self.residual_limit_db <= LARGEST, "the residual limit must not be negative")

    @property
    def reliability(self) -> Reliability:
        return Reliability(MEASURES.index(self.measure) + 1, float(self.scale))

    def rank(self, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The nearest class and the reliability of each row of squared distances."""
        return rank(distances, self.reliability)

    @classmethod
    def accepting_all(cls, classes: int) -> "RejectRule":
        return cls("rho3", 1.0, np.zeros(classes))


class VerdictRule(Value, frozen=True):
    """Give a drive's leading class when its margin reaches that class's threshold.

    The margin is the gap between the two least faded sums of distance, divided by the faded number
    of windows plus `prior_windows`. Evidence fades by 1/e over `memory_windows` of driving.
    """

    thresholds: np.ndarray
    prior_windows: float
    memory_windows: float

    def __post_init__(self) -> None:
        self._freeze("thresholds", 1)
        require(0 <= self.prior_windows <= LARGEST, "the verdict's prior must not be negative")
        require(0 < self.memory_windows <= LARGEST, "the verdict's memory must be positive")

    @classmethod
    def never_deciding(cls, classes: int, prior: float = 0.0, memory: float = 1.0) -> "VerdictRule":
        return cls(np.full(classes, NEVER), prior, memory)

    @property
    def fade(self) -> float:
        return math.exp(-1 / self.memory_windows)
