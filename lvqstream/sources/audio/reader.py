"""What each of the three ways of decoding gives for a file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import NDArray

Samples = NDArray[Any]
Damage = Literal["cut short", "stale header"]


@dataclass(frozen=True)
class Reader:
    """A file's shape, and a way to its samples. It holds no open file, and can be pickled."""

    channels: int
    sample_rate: int
    n_frames: int
    damage: Damage | None
    # Given (size, start, stop) within the file: blocks of at most `size` frames × channels.
    frames: Callable[[int, int, int], Iterator[Samples]]
    stores_floats: bool = False
    lossy: bool = False
    notes: tuple[str, ...] = ()
