"""What a little audio cannot tell: how much of a correction is its tyres' and its roads' own."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from lvqstream.arrays import Floats
from lvqstream.model import Model
from lvqstream.sources.manifest import Recording, label_key

# At an end of the range, as new tyres are, a set strays further than training's average says.
_LEAST_SHARED = 0.75
_ALIKE_WINDOWS = 4  # neighbours share a speed and a gear, so this many count as one


class Basis(NamedTuple):
    """What a correction rests on. Groups and roads of unequal weight count as fewer."""

    groups: float
    roads: float
    windows: int

    @classmethod
    def of(cls, recordings: Sequence[Recording], weights: Floats, windows: int) -> "Basis":
        """Without groups, a class is one group. Without a road column, a file is one road."""
        groups = [label_key(each.group or each.label) for each in recordings]
        return cls(_count(groups, weights), _count([*map(_road, recordings)], weights), windows)

    def doubt(self, model: Model) -> float:
        """The variance of the correction's error, over that of a drive's error in training."""
        before, lasting = model.training.doubt, max(model.gate.lasting_share, 1e-3)
        shared = max(model.verdict.shared_share * (1 + before) - before, _LEAST_SHARED)
        noise = (1 - lasting) / lasting * (1 + before) * _ALIKE_WINDOWS / self.windows
        return shared / self.groups + (1 - shared) / self.roads + noise


def _road(recording: Recording) -> Hashable:
    named = (label_key(text) for name, text in recording.extra.items() if label_key(name) == "road")
    return next(named, "") or recording.path


def _count(keys: Sequence[Hashable], weights: Floats) -> float:
    shares: dict[Hashable, float] = defaultdict(float)
    for key, weight in zip(keys, weights.tolist(), strict=True):
        shares[key] += weight
    return 1 / sum(share**2 for share in shares.values())
