"""A recording in the microphone's place."""

import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.channel_choice import Channel, ChannelChoice
from lvqstream.live.capture.clock import Block, hold_back
from lvqstream.sources.audio import Audio
from lvqstream.sources.audio.decoders import open_decoder
from lvqstream.sources.audio.reader import Decoder, Samples
from lvqstream.sources.track_names import other_name
from lvqstream.stream.frames import as_floats

_BLOCK_S = 0.25


class Replay(ABC):
    """Runs as fast as its samples can be had and used, or if `paced`, by the computer's clock."""

    audio: Audio | None = None  # a file's first chosen channel
    can_wait = False  # for whoever reads the decisions

    def __init__(self, decoder: Decoder, choice: ChannelChoice, first: int, *, paced: bool) -> None:
        """Channel `first` is used if none was chosen. Its own names count as in `classify`."""
        self.name, self.sample_rate = str(decoder.path), decoder.sample_rate
        self._decoder, self._paced, self._stopped = decoder, paced, False
        self._size = max(1, round(_BLOCK_S * self.sample_rate))
        self.notes = deque(self.audio.notes if self.audio else ())
        self.channels = choice.among(decoder.channels, f"{self.name}:")
        if not (choice.numbers or choice.every):
            self.channels.insert(0, choice.named(first))
        for number, name in self.channels:
            if number != choice.tacho:
                self.notes.extend(other_name(Audio.of(decoder, number), name))
        if choice.is_several and not choice.names:
            own = decoder.track_names
            self.channels = [Channel(n, name or own.get(n)) for n, name in self.channels]

    def blocks(self) -> Iterator[Block]:
        for block in self._timed():
            if self._paced:
                hold_back(block)
            if self._stopped:
                return
            yield block

    def stop(self) -> None:
        """Make `blocks` end. Safe in any thread, and in a signal handler."""
        self._stopped = True

    close = stop

    @abstractmethod
    def _arrivals(self) -> Iterator[tuple[Samples, float]]:
        """Frames × all channels, and `time.monotonic()` when they came."""

    def _timed(self) -> Iterator[Block]:
        """By the count of their samples."""
        start_s, count = time.monotonic(), 0
        for samples, _ in self._chosen():
            count += len(samples)
            yield Block(samples, start_s + count / self.sample_rate)

    def _chosen(self) -> Iterator[tuple[Floats, float]]:
        for frames, clock_s in self._arrivals():
            for first in range(0, len(frames), self._size):
                part = frames[first : first + self._size]
                # A row for each channel, which is how they are read from here on.
                yield np.array([as_floats(part[:, n - 1]) for n, _ in self.channels]).T, clock_s


class FileReplay(Replay):
    """Unless a channel is chosen, the file must hold one signal, as in `classify`."""

    def __init__(self, path: Path, choice: ChannelChoice, *, paced: bool) -> None:
        decoder, chosen = open_decoder(path), choice.first(1) if choice.every else choice.numbers
        self.audio = Audio.of(decoder, chosen[0] if chosen else None, choice.tacho)
        super().__init__(decoder, choice, self.audio.channel, paced=paced)
        self.can_wait = not paced

    def _arrivals(self) -> Iterator[tuple[Samples, float]]:
        return ((frames, 0.0) for frames in self._decoder.frames(self._size))
