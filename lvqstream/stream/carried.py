"""A verdict that goes on from an earlier drive, once the drive being heard agrees with it."""

from lvqstream.arrays import Floats, Ints, assign, select
from lvqstream.kernels.deciding.reliability import NONE
from lvqstream.model import Model
from lvqstream.stream.accumulate import AccumulateStage
from lvqstream.stream.decisions import Accumulated


class Carried:
    """The earlier evidence with this drive's, and this drive's alone.

    Tyres get swapped between drives, and a week of new ones would outvote a minute of worn ones.
    """

    def __init__(self, model: Model, sums: Floats, driven: Floats) -> None:
        self._both, self._alone = AccumulateStage.of(model), AccumulateStage.of(model)
        self._both.restore(sums, driven)
        self._has_value = model.quantity is not None
        self.deciding = self._alone
        """The one that gave the latest verdict."""
        self.kept = self._both
        """The one to go on from. A drive that tells nothing does not cost the earlier ones."""

    def push(
        self, distances: Floats, statuses: Ints, speeds: Floats, estimates: Floats, causes: Ints
    ) -> Accumulated:
        both = self._both.push(distances, statuses, speeds, estimates, causes)
        alone = self._alone.push(distances, statuses, speeds, estimates, causes)
        whole, own = both.verdicts, alone.verdicts
        heard = (own.enough_familiar == 1) & (self._has_value | (own.leaders != NONE))
        agree = heard & (whole.enough_familiar == 1) & (whole.leaders == own.leaders)
        agree &= (whole.given == own.given) | (own.given == NONE)
        for first, second in ((both.readings, alone.readings), (alone.readings, both.readings)):
            agree &= ~((first.value < second.low) | (first.value > second.high))
        self.deciding = self._both if agree[-1] else self._alone
        self.kept = self._alone if heard[-1] and not agree[-1] else self._both
        if agree.any():
            assign(alone, agree.nonzero()[0], select(both, agree))
        return alone
