"""What a little audio cannot tell: how much of a correction is its tyres' and its roads' own."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from lvqstream.arrays import Floats
from lvqstream.model import Model
from lvqstream.sources.manifest import Recording, label_key

# At an end of the range, as new tyres are, a set strays further than training's average says.
_LEAST_SHARED = 0.75
_SHORT_S = 12.0  # so little driving hears few speeds, and adds a whole drive's variance


class SampleSizes(NamedTuple):
    """What a correction rests on. Groups and roads of unequal weight count as fewer."""

    groups: float
    roads: float
    windows: int

    @classmethod
    def of(cls, recordings: Sequence[Recording], weights: Floats, windows: int) -> "SampleSizes":
        """Without groups, a class is one group. Without a road column, a file is one road."""
        groups = [label_key(each.group or each.label) for each in recordings]
        return cls(_count(groups, weights), _count([*map(_road, recordings)], weights), windows)

    def doubt(self, model: Model) -> float:
        """The variance of the correction's error, over that of a drive's error in training."""
        before, seconds = model.training.doubt, self.windows * model.window_s
        shared = max(model.verdict.shared_share * (1 + before) - before, _LEAST_SHARED)
        return shared / self.groups + (1 - shared) / self.roads + _SHORT_S / seconds


def _road(recording: Recording) -> Hashable:
    named = (label_key(text) for name, text in recording.extra.items() if label_key(name) == "road")
    return next(named, "") or recording.path


def _count(keys: Sequence[Hashable], weights: Floats) -> float:
    shares: dict[Hashable, float] = defaultdict(float)
    for key, weight in zip(keys, weights.tolist(), strict=True):
        shares[key] += weight
    return 1 / sum(share**2 for share in shares.values())
