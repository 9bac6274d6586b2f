"""One channel of an audio file, or a segment of it, read in blocks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from lvqstream.channel_choice import ChannelChoice
from lvqstream.errors import LvqstreamError, require
from lvqstream.sources.audio.channels import only_signal
from lvqstream.sources.audio.decoders import Decoder, Samples, open_decoder

_ROUNDING_S = 1.0  # players show a length to the second, so an end may lie this far past it


@dataclass(frozen=True)
class Audio:
    """One channel of a file. It holds no open file, so it needs no closing and can be pickled."""

    path: Path
    sample_rate: int
    n_samples: int
    channel: int  # counted from 1
    notes: list[str]  # lines for the user
    decoder: Decoder
    first: int = 0  # the file's frame at which a segment starts

    @classmethod
    def of(cls, decoder: Decoder, channel: int | None = None, tacho: int | None = None) -> Self:
        """The decoder's `channel` (from 1), or else its only signal beside the `tacho` channel."""
        path, notes, count = decoder.path, list(decoder.notes), decoder.channels
        require(channel is None or channel > 0, f"{path}: has no channel {channel}; count from 1")
        ChannelChoice((channel,) if channel else (), tacho=tacho).among(count, f"{path}:")
        if channel is None:
            indices = [index for index in range(count) if index + 1 != tacho]
            channel, first = only_signal(decoder, indices) + 1, indices[0] + 1
            if channel > first:
                notes.append(f"{path}: channel {first} is silent; using channel {channel}")
        return cls(path, decoder.sample_rate, decoder.n_frames, channel, notes, decoder)

    @property
    def duration_s(self) -> float:
        return self.n_samples / self.sample_rate

    @property
    def start_s(self) -> float:
        """The time in the file of the first sample."""
        return self.first / self.sample_rate

    @property
    def stop(self) -> int:
        """The file's frame after the last one."""
        return self.first + self.n_samples

    def segment(self, start_s: float | None, end_s: float | None) -> Self:
        """The part between these times in the file. None stands for its start, or its end."""
        start_s, length_s = start_s or 0.0, self.decoder.duration_s
        if not (start_s >= 0 and (end_s is None or end_s > start_s)):
            raise LvqstreamError(f"{self.path}: a segment starts at 0 or later, and before its end")
        # Where the file is known to have broken off, a note says so and what is there is used.
        overruns = end_s is not None and end_s > length_s + _ROUNDING_S and not self.decoder.damage
        if start_s >= length_s or overruns:
            raise LvqstreamError(
                f"{self.path}: the file lasts only {length_s:.1f} s; give a segment's start and "
                "end as times in the file, in seconds or as m:ss"
            )
        first = round(start_s * self.sample_rate)
        stop = round((length_s if end_s is None else min(end_s, length_s)) * self.sample_rate)
        return replace(self, first=first, n_samples=stop - first)

    def blocks(self, size: int = 1 << 18) -> Iterator[Samples]:
        """Blocks of at most `size` samples: int16 for 16-bit PCM, else float32 of full scale 1."""
        for frames in self.decoder.frames(size, self.first, self.stop):
            yield np.ascontiguousarray(frames[:, self.channel - 1])


def open_audio(path: Path, channel: int | None = None) -> Audio:
    """Check a file and choose its channel: `channel` (from 1), or else its only signal."""
    return Audio.of(open_decoder(path), channel)
