"""A verdict that goes on from an earlier drive, unless the drive being heard contradicts it."""

from lvqstream.arrays import Floats, Ints, assign, select
from lvqstream.kernels.reliability import NONE
from lvqstream.model import Model
from lvqstream.stream.accumulate import AccumulateStage
from lvqstream.stream.decisions import Accumulated


class Carried:
    """The earlier evidence with this drive's, and this drive's alone.

    Tyres get swapped between drives, and a week of new ones would outvote a minute of worn ones.
    """

    def __init__(self, model: Model, sums: Floats, driven: Floats) -> None:
        self._both, self._alone = (
            AccumulateStage(model.verdict, model.min_speed, model.quantity) for _ in range(2)
        )
        self._both.restore(sums, driven)
        self._has_value = model.quantity is not None
        self.stage = self._both
        """The one that gave the latest verdict."""

    def push(
        self, distances: Floats, statuses: Ints, speeds: Floats, estimates: Floats, out: Accumulated
    ) -> Accumulated:
        both = self._both.push(distances, statuses, speeds, estimates, out)
        alone = self._alone.push(distances, statuses, speeds, estimates)
        if self._has_value:
            value = both.readings.value
            contradicted = (value < alone.readings.low) | (value > alone.readings.high)
            given, own = both.verdicts.given, alone.verdicts.given
            contradicted |= (given != own) & (given != NONE) & (own != NONE)
        else:
            sure = (both.verdicts.given != NONE) | (alone.verdicts.given != NONE)
            differs = (alone.verdicts.leaders != both.verdicts.leaders) & sure
            contradicted = differs & (alone.verdicts.enough_familiar == 1)
            contradicted &= alone.verdicts.leaders != NONE
        self.stage = self._alone if contradicted[-1] else self._both
        if contradicted.any():
            assign(both, contradicted.nonzero()[0], select(alone, contradicted))
        return both
