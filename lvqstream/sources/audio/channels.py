"""Finding the one signal in a file of several channels. They are never mixed: each is a wheel."""

import numpy as np

from lvqstream.errors import LvqstreamError
from lvqstream.sources.audio.decoders import Decoder
from lvqstream.status import SILENT_SWING


def only_signal(decoder: Decoder, among: list[int]) -> int:
    """The one of these channel indices with a signal. The others must be silent or copies of it."""
    if len(among) == 1 or (decoder.lossy and _are_coded_copies(decoder, among)):
        return among[0]
    # An editor's 16-bit export adds dither to silence, and to each of two copies.
    # A 24-bit recording may lie wholly below that dither, so look again with no tolerance.
    for tolerance in (SILENT_SWING, 0.0):
        if (index := _only_signal(decoder, among, tolerance)) is not None:
            return among[index]
    return among[0]


def _only_signal(decoder: Decoder, among: list[int], tolerance: float) -> int | None:
    low, high = np.full(len(among), np.inf), np.full(len(among), -np.inf)
    differs = np.zeros(len(among), bool)
    chosen = None
    for frames in decoder.frames(1 << 16):
        step = tolerance * 32768 if frames.dtype == np.int16 else tolerance
        block = np.ascontiguousarray(frames.T[among], np.float32)
        with np.errstate(invalid="ignore", over="ignore"):
            low = np.fmin(low, np.fmin.reduce(block, axis=1))
            high = np.fmax(high, np.fmax.reduce(block, axis=1))
            live = high - low > step
            if not live.any():
                continue
            if chosen is None:
                chosen = int(live.argmax())
            differs |= (np.abs(block - block[chosen]) > step).any(axis=1)
        if (live & differs).any():
            raise LvqstreamError(
                f"{decoder.path}: its {decoder.channels} channels hold different signals; choose "
                f'one with --channel (1 to {decoder.channels}) or the manifest\'s "channel" column'
                ". classify, listen and track also take --channel all"
            )
    return chosen


def _are_coded_copies(decoder: Decoder, among: list[int]) -> bool:
    """Whether all channels hold one microphone, and differ only by a lossy coding's noise."""
    for frames in decoder.frames(1 << 16):
        if len(frames) < 4096 < decoder.n_frames:  # an end too short to tell by
            continue
        block = np.nan_to_num(frames[:, among])
        # The waveform must agree within 15 dB, and its slope within 6 dB: two wheels may share a
        # loud rumble, but not their treble.
        for values, share in ((block, 10**-1.5), (np.diff(block, axis=0), 10**-0.6)):
            noise = np.square(values[:, 1:] - values[:, :1]).sum(axis=0)
            if (noise > share * np.square(values[:, 0]).sum()).any():
                return False
    return True
