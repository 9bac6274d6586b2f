"""One channel of an audio file, read in blocks."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lvqstream.errors import LvqstreamError
from lvqstream.sources.audio.channels import only_signal
from lvqstream.sources.audio.decoders import Decoder, Samples, open_decoder


@dataclass(frozen=True)
class Audio:
    """One channel of a file. It holds no open file, so it needs no closing and can be pickled."""

    path: Path
    sample_rate: int
    n_samples: int
    channel: int  # counted from 1
    notes: list[str]  # lines for the user
    _decoder: Decoder

    @property
    def duration_s(self) -> float:
        return self.n_samples / self.sample_rate

    def blocks(self, size: int = 1 << 18) -> Iterator[Samples]:
        """Blocks of at most `size` samples: int16 for 16-bit PCM, else float32 of full scale 1."""
        for frames in self._decoder.frames(size):
            yield np.ascontiguousarray(frames[:, self.channel - 1])


def open_audio(path: Path, channel: int | None = None) -> Audio:
    """Check a file and choose its channel: `channel` (from 1), or else its only signal."""
    decoder = open_decoder(path)
    notes = list(decoder.notes)
    if channel is None:
        channel = 1 if decoder.channels == 1 else only_signal(decoder) + 1
        if channel > 1:
            notes.append(f"{path}: channel 1 is silent; using channel {channel}")
    elif not 1 <= channel <= decoder.channels:
        choice = "only channel 1" if decoder.channels == 1 else f"channels 1 to {decoder.channels}"
        raise LvqstreamError(f"{path}: has no channel {channel}; it has {choice}")
    return Audio(path, decoder.sample_rate, decoder.n_frames, channel, notes, decoder)
