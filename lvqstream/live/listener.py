"""The thread that classifies a microphone's audio and queues the decisions."""

import math
import os
import queue
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np

from lvqstream.arrays import Floats
from lvqstream.live.inputs import Inputs
from lvqstream.live.loop import CaptureLoop
from lvqstream.live.saving.files import DriveFiles, prepare_folder
from lvqstream.live.timeline import Piece
from lvqstream.model import Model
from lvqstream.stream import Decision, Decisions, Stream

MOST_WAITING = 100_000  # decisions: a day of 1 s windows, or 17 minutes of single frames

_POLL_S = 0.1
_SMOOTHING_S = 0.5


def _compile(model: Model) -> None:
    """Run every kernel once, since the first call can take seconds."""
    stream = Stream(model.replace(window_frames=1))
    stream.push(np.zeros(2 * model.front_end.frame, np.float32), speed=model.speed_range[0])
    stream.finish()


class Listener(CaptureLoop):
    """A running drive whose decisions wait to be fetched by `batches`."""

    def __init__(
        self, model: Model, inputs: Inputs, record: str | os.PathLike[str] | None = None
    ) -> None:
        """Open the inputs and start deciding. With `record`, save the drive in that folder."""
        if record is not None:
            prepare_folder(Path(record))
        _compile(model)
        self.model = model
        self.levels: Floats | None = None
        """The band levels in dB, smoothed for display."""
        self.why: str | None = None
        """Why the latest window was declined."""
        self.estimate = math.nan
        """A value model's nearest prototype to the latest window, even if that was declined."""
        self._waiting: queue.Queue[Decision] = queue.Queue(MOST_WAITING)
        self._abandoned = False
        with ExitStack() as cleanup:
            super().__init__(inputs, cleanup, model.speed_unit, model.front_end.sample_rate)
            self._stream = Stream(model, sample_rate=self.sample_rate)
            self.verdict, self.counts = self._stream.verdict, self._stream.counts
            if record is not None:
                self.files = DriveFiles(Path(record), ["drive"], self.sample_rate, model.speed_unit)
                cleanup.callback(self.files.close)
            self._start(cleanup)

    def batches(self) -> Iterator[list[Decision]]:
        """The decisions made since the last batch, ten times a second even if there are none."""
        ended = False
        while not ended:
            decisions = []
            with suppress(queue.Empty):
                if not (ended := self._ended.is_set()):
                    decisions.append(self._waiting.get(timeout=_POLL_S))
            yield decisions + [self._waiting.get() for _ in range(self._waiting.qsize())]
        self.wait()

    def abandon(self) -> None:
        """Stop, with nobody left to fetch decisions. It never waits, so a finaliser may call it."""
        self._abandoned = True
        self.stop()

    def close(self, *, raise_failure: bool = True) -> None:
        self.abandon()
        super().close(raise_failure=raise_failure)

    def _process(self, piece: Piece) -> None:
        stream = self._stream
        if piece.times_s:
            stream.report_speed(piece.times_s, piece.speeds)
        self._publish(stream.push(piece.samples))
        if stream.levels is not None and np.isfinite(stream.levels).all():
            before = stream.levels if self.levels is None else self.levels
            share = min(1.0, len(piece.samples) / self.sample_rate / _SMOOTHING_S)
            self.levels = before + share * (stream.levels - before)

    def _finish(self) -> None:
        self._publish(self._stream.finish())

    def _publish(self, decisions: Decisions) -> None:
        if not decisions:
            return
        self.verdict, self.counts = self._stream.verdict, self._stream.counts
        self.why, self.estimate = self._stream.why, float(decisions.estimate[-1])
        for decision in decisions:
            # With the queue full, audio waits in the microphone's buffer and is then a dropout.
            while self._waiting.full() and not self._abandoned:
                self._ended.wait(_POLL_S)
            with suppress(queue.Full):
                self._waiting.put_nowait(decision)
