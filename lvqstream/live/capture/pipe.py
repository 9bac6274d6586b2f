"""A WAV that arrives through a pipe, as from arecord, ffmpeg or ssh."""

import io
import queue
import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from lvqstream.channel_choice import ChannelChoice
from lvqstream.errors import LvqstreamError, require
from lvqstream.holding import HOLD_S
from lvqstream.live.capture.clock import Block, CaptureClock
from lvqstream.live.capture.replay import Replay
from lvqstream.sources.audio.decoders import check_limits
from lvqstream.sources.audio.links import OPENING_BYTES, WAV_OPENING
from lvqstream.sources.audio.reader import Samples
from lvqstream.sources.audio.recorders import track_names
from lvqstream.sources.audio.uncompressed import Layout, decode, open_uncompressed
from lvqstream.sources.audio.wav_header import read_layout

_CHUNK_BYTES, _MOST_CHUNKS = 1 << 16, 256
_LONGEST_HEADER = 1 << 20
_POLL_S = 0.1
# For "unknown", recorders state 2 or 4 GB, which sox scales and wraps into an arbitrary number.
_SHORTEST_GUESS_S = 120


class PipeReplay(Replay):
    """A thread reads the pipe, so that arrivals are timed and a silent one holds up no `stop`.

    With a `live_speed` and no `real_time`, it is timed by its arrival, as a microphone is. It may
    come from a recorder, so it never waits for the decisions to be read.
    """

    def __init__(
        self, path: Path | None, choice: ChannelChoice, *, real_time: bool, live_speed: bool
    ) -> None:
        """Waits for the header. Without a `path`, it reads standard input."""
        name = str(path or "standard input")
        # Its descriptor would go to the next file that is opened.
        require(path or sys.__stdin__, "--input - reads standard input, which is closed")
        # Unbuffered, since a thread that waits inside sys.stdin would abort Python at exit.
        self._pipe = io.FileIO(path or 0, closefd=path is not None)
        try:
            head, layout = _read_header(self._pipe, name)
            header = replace(open_uncompressed(Path(name), layout), track_names=track_names(layout))
            check_limits(header)
            super().__init__(header, choice, *choice.first(1), paced=real_time or live_speed)
        except BaseException:
            self._pipe.close()
            raise
        if layout.channels > 1 and not (choice.numbers or choice.every):
            self.notes.append(
                f"{name} has {layout.channels} channels; using channel {choice.first(1)[0]}. "
                "Choose another with --channel, or give --channel all"
            )
        self._layout, self._by_arrival = layout, live_speed and not real_time
        self._chunks: queue.Queue[tuple[bytes, float] | OSError] = queue.Queue(_MOST_CHUNKS)
        threading.Thread(target=self._follow, args=[head[layout.start :]], daemon=True).start()

    def _timed(self) -> Iterator[Block]:
        return self._timed_by_arrival() if self._by_arrival else super()._timed()

    def _timed_by_arrival(self) -> Iterator[Block]:
        clock, start_s, sound_s, told = CaptureClock(self.sample_rate), time.monotonic(), 0.0, False
        for samples, clock_s in self._chosen():
            sound_s += len(samples) / self.sample_rate
            if not told and sound_s > 2 * max(clock_s - start_s, HOLD_S):
                told = True
                self.notes.append(
                    f"{self.name} brings sound faster than it is made, so the speed does not keep "
                    "up with it; for a recording, give --real-time"
                )
            yield from clock.push(samples, clock_s)

    def _arrivals(self) -> Iterator[tuple[Samples, float]]:
        layout, rest, latest, received = self._layout, b"", b"", 0
        # Into a pipe, a recorder must guess the length. It holds only if chunks are to follow.
        is_exact = 0 < layout.stated_bytes < layout.stated_end - layout.start - 1
        most = layout.stated_bytes if is_exact else sys.maxsize
        for chunk, clock_s in iter(self._next_chunk, None):
            latest = latest[-OPENING_BYTES:] + chunk
            if another := re.search(WAV_OPENING, latest, re.DOTALL):
                chunk = chunk[: another.start() - len(latest)]
            chunk = chunk[: most - received]
            rest, received = rest + chunk, received + len(chunk)
            if whole := len(rest) - len(rest) % layout.frame_bytes:
                raw, rest = np.frombuffer(rest, np.uint8, whole), rest[whole:]
                yield decode(raw, layout).reshape(-1, layout.channels), clock_s
            require(not another, f"{self.name}: a second WAV follows; save them to one file first")
        if not self._stopped:
            self._check_length(received // layout.frame_bytes / self.sample_rate)

    def _next_chunk(self) -> tuple[bytes, float] | None:
        while not self._stopped:
            with suppress(queue.Empty):
                if isinstance(arrival := self._chunks.get(timeout=_POLL_S), OSError):
                    raise LvqstreamError(f"{self.name}: cannot read it: {arrival.strerror}")
                return arrival if arrival[0] else None
        return None

    def _check_length(self, heard_s: float) -> None:
        """A stated length is believed if it is short, or whole seconds as with `arecord -d`."""
        require(heard_s, f"{self.name}: ended before any sound came")
        stated_s = self._layout.stated_bytes / self._layout.frame_bytes / self.sample_rate
        is_meant = stated_s < _SHORTEST_GUESS_S or stated_s.is_integer()
        if self._layout.damage == "cut short" and is_meant and heard_s < stated_s:
            self.notes.append(
                f"{self.name}: is cut short; it ended after {heard_s:.2f} s of "
                f"the {stated_s:.2f} s that its header states"
            )

    def _follow(self, first: bytes) -> None:
        with self._pipe:
            try:
                chunk = first or self._pipe.read(_CHUNK_BYTES)
                while self._put((chunk, time.monotonic())) and chunk:
                    chunk = self._pipe.read(_CHUNK_BYTES)
            except OSError as error:
                self._put(error)

    def _put(self, arrival: tuple[bytes, float] | OSError) -> bool:
        while not self._stopped:
            with suppress(queue.Full):
                self._chunks.put(arrival, timeout=_POLL_S)
                return True
        return False


def _read_header(pipe: io.FileIO, name: str) -> tuple[bytes, Layout]:
    """The bytes that were read, which may reach into the sound, and what they say."""
    require(not pipe.isatty(), f"{name} is a terminal; pipe a WAV into it")
    head, layout = b"", None
    while not layout and len(head) < _LONGEST_HEADER and (more := pipe.read(_CHUNK_BYTES)):
        head += more
        layout = read_layout(io.BytesIO(head))
    if layout is None or layout.subtype is None:
        raise LvqstreamError(
            f"{name}: {'is no uncompressed WAV' if head else 'is empty'}; send one, as "
            "from `arecord -t wav` or `ffmpeg -i SOURCE -f wav -`"
        )
    return head, layout
